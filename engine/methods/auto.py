"""Auto: tries views, methods and numbers of clusters, and keeps the grouping with the best evidence."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from engine.algorithms.auto.all_rows import as_seen, fit_model, is_sound, place
from engine.algorithms.auto.candidates import CATEGORY_DIVIDERS, DIVIDERS, GROUPINGS, Proposal
from engine.algorithms.auto.choice import choice_text
from engine.algorithms.auto.lenses import VIEWS
from engine.algorithms.auto.ranking import LISTED, Entry
from engine.algorithms.auto.sampling import Drawn, draw, sample_size
from engine.algorithms.auto.search import LARGEST_K, SHOWN, Outcome, search
from engine.algorithms.auto.structure import Evidence
from engine.algorithms.spectral.graph import nearest_labels
from engine.declaration import Method, Parameter, Settings
from engine.distances.centres import as_floats, nearest_centre
from engine.distances.space import Space
from engine.errors import InputError
from engine.methods.assigning import by_neighbours
from engine.methods.citations import NALDI
from engine.methods.parameters import CLUSTER_COUNT, SEED
from engine.results import Candidate, Frame, Frames, Result, Snapshot
from engine.support.arrays import Flags, Labels
from engine.support.chosen import k_at_limit
from engine.support.labels import by_falling_size
from engine.support.notes import Note, Remedy, as_notes
from engine.support.sampling import sample_rows
from engine.support.wording import counted

_PICTURE_WORK = 2**26
"""Rows times stand-ins for the live picture, in which each row takes the label of its nearest stand-in."""


def _run(space: Space, k: int | None, rank: int, view: str, grouping: str, seed: int) -> Frames:
    drawn = draw(space, k, seed)
    rare = len(drawn.far.balls)

    @cache
    def stand_ins() -> Labels:
        vectors = space.vectors
        chosen = sample_rows(
            len(drawn.rows), max(100, _PICTURE_WORK // len(vectors) // max(1, vectors.shape[1] // 4))
        )
        if len(chosen) == len(vectors):
            return nearest_labels(as_floats(vectors[drawn.rows]), chosen.astype(np.int32), as_floats(vectors))
        return chosen.astype(np.int32)[nearest_centre(vectors, vectors[drawn.rows[chosen]])[0]]

    def picture(entries: list[Entry]) -> Snapshot:
        own = entries[0].proposal
        labels = np.where(drawn.far.rare < 0, own.labels[stand_ins()], own.k + drawn.far.rare)
        return Snapshot(labels=labels, candidates=_candidates(entries, rare, 1))

    def is_wanted(proposal: Proposal) -> bool:
        return view in ("best", proposal.view) and grouping in ("best", proposal.grouping)

    outcome = yield from search(drawn, k and k - rare, seed, is_wanted, picture, max(rank, SHOWN))
    yield Frame("Comparing with tables that have no groups", 0.85)
    evidence = Evidence(drawn, list(outcome.views.values()) if outcome.samples else None)
    if grouping == "best" and outcome.levels and evidence.shows_nothing(outcome.entries[0].proposal.labels):
        dividers = DIVIDERS + (CATEGORY_DIVIDERS if drawn.layout.categories else ())
        outcome = outcome.among(dividers, is_wanted, max(rank, SHOWN))
    if rare and not k and not evidence.has_groups:
        outcome = outcome.with_undivided_first()
    if rank > len(outcome.entries):
        raise InputError(
            f"Rank must be at most {len(outcome.entries)}: no more distinct groupings were found."
        )
    chosen, unusual = outcome.entries[rank - 1].proposal, _unusual_rows(drawn)
    model = fit_model(drawn, outcome.views[chosen.view], outcome.samples.get(chosen.view), chosen.labels)
    labels, memberships = place(model, space.vectors)
    model["order"] = by_falling_size(labels, chosen.k + rare)
    verdict = evidence.structure(labels).sentence
    notes = [verdict, *_notes(drawn, outcome, rank, k, int(unusual.sum()))]
    if not is_wanted(chosen):
        text = "The view and method that were set give no grouping of this table, so Auto chose for itself."
        notes.append(Note(text, "choice_ignored", "check"))
    return Result(
        labels=labels,
        memberships=memberships,
        unusual=unusual if unusual.any() else None,
        candidates=_candidates(outcome.entries, rare, rank),
        verdict=verdict,
        notes=tuple(notes),
        model=model,
        settings={"metric": "braycurtis"} if drawn.is_community and chosen.view == "shares" else {},
    )


def _unusual_rows(drawn: Drawn) -> Flags:
    """A row with a filled number may lie far out only by that guess, which is no finding."""
    unusual, columns = drawn.far.unusual.copy(), drawn.space.columns
    if columns is not None:
        numbers = columns.values[unusual][:, np.array(columns.types) == "number"]
        unusual[unusual] = ~np.isnan(numbers).any(axis=1)
    return unusual


def _notes(drawn: Drawn, outcome: Outcome, rank: int, k: int | None, unusual: int) -> Iterator[Note]:
    chosen, rare = outcome.entries[rank - 1].proposal, len(drawn.far.balls)
    if k != 1 and chosen.k + rare > 1:
        settings: dict[str, int | str] = {"k": chosen.k + rare, "rank": 1}
        if outcome.samples and chosen.k > 1:
            settings |= {"view": chosen.view, "grouping": chosen.grouping}
        remedy = Remedy("Use these as settings", method="auto", settings=settings)
        yield Note(choice_text(drawn, outcome, rank), "auto_choice", values=settings, remedies=[remedy])
    if rare:
        rows = counted(int((drawn.far.rare >= 0).sum()), "row")
        yield Note(
            f"{rows} far from the rest form {counted(rare, 'small cluster')} of their own.",
            "rare_groups",
            values={"groups": rare},
        )
    if unusual:
        text = "1 row is unusual: it lies" if unusual == 1 else f"{unusual:,} rows are unusual: each lies"
        text += " far from nearly all others, so it joined the nearest cluster without shaping it."
        yield Note(text, "unusual_rows", values={"count": unusual})
    if not drawn.is_whole and chosen.k > 1:
        text = f"Groupings were compared on a sample of {len(drawn.rows):,} rows, then extended to all."
        yield Note(text, "sampled", values={"rows": len(drawn.rows)})
    if not k and chosen.k == LARGEST_K:
        yield k_at_limit(LARGEST_K)


def _candidates(entries: list[Entry], rare: int, chosen: int) -> tuple[Candidate, ...]:
    return tuple(
        Candidate(
            name=entry.name,
            clusters=entry.proposal.k + rare,
            criteria=entry.criteria,
            settings={"rank": rank},
            chosen=rank == chosen,
        )
        for rank, entry in enumerate(entries, 1)
    )


def _assign(space: Space, result: Result, new: Space) -> tuple[Result, str]:
    if not result.model:  # a project of format 1 kept none
        return by_neighbours(space, result, new)
    labels, memberships = place(result.model, new.vectors)
    found = Result(labels=labels, memberships=memberships, confidence=memberships.max(axis=1))
    return found, "each joined the cluster whose rows it is most like"


def _model_fits(result: Result, rows: int, columns: int) -> bool:
    return not result.model or is_sound(result.model, columns, result.cluster_count)


def _account(result: Result) -> str:
    choice = next((note for note in as_notes(result.notes) if note.code == "auto_choice"), "")
    if isinstance(choice, Note) and "grouping" not in choice.values:  # too few rows for a contest
        return choice
    return (
        "Several methods, views of the columns and numbers of clusters were compared by this program's own "
        f"rule, after the validated consensus of Naldi, Carvalho and Campello (2013). {choice}"
    ).strip()


def _memory(rows: int, columns: int, settings: Settings) -> int:
    k = settings["k"] or LARGEST_K
    sample = min(rows, sample_size(columns, k))
    return int(8 * (rows * (2 * k + 3) + sample * (10 * columns + 20 * k + 500)))


METHOD = Method(
    name="auto",
    label="Auto",
    summary="Tries many methods and numbers of clusters, keeps the best, and says why. Start here.",
    explanation="It looks at the table in several ways, such as logs of skewed amounts or the numbers "
    "without the categories, and groups the rows with many unlike methods and numbers of clusters. A "
    "grouping scores well if few rows have their nearest neighbours in another cluster, if it accounts "
    "for many columns, and if other methods agree with it. The best is returned with a verdict on "
    "whether the groups are real, and runners-up that differ from it are listed.",
    citation=NALDI,
    account=_account,
    parameters=(
        replace(CLUSTER_COUNT, maximum=200, suggest=None),
        Parameter(
            name="rank",
            label="Rank",
            help="Which grouping in the ranked list to return: 1 is the winner, 2 the first runner-up.",
            kind="int",
            default=1,
            minimum=1,
            maximum=LISTED,
            advanced=True,
        ),
        Parameter(
            name="view",
            label="View",
            help="Which columns count, and on what scale. Left alone, the views that suit the table compete.",
            kind="choice",
            default="best",
            choices={"best": "The best", **VIEWS},
            advanced=True,
        ),
        Parameter(
            name="grouping",
            label="Grouped by",
            help="The method whose clusters are returned. Left alone, the methods compete.",
            kind="choice",
            default="best",
            choices={"best": "The best", **GROUPINGS},
            advanced=True,
        ),
        SEED,
    ),
    run=_run,
    needs="space",
    takes_float32=True,
    assign=_assign,
    model_fits=_model_fits,
    own_view=lambda result, vectors: as_seen(result.model, vectors) if result.model else None,
    memory=_memory,
    lighter="Set k to a small number, or use k-means.",
)
