"""Auto: tries unlike methods and numbers of clusters, and keeps the grouping with the best evidence."""

import hashlib
from collections.abc import Generator
from dataclasses import replace
from functools import cache
from typing import TypeAlias

import numpy as np

from engine.algorithms.auto.all_rows import extend
from engine.algorithms.auto.ranking import LISTED, Entry
from engine.algorithms.auto.sampling import draw_rows, sample_size, without_strays
from engine.algorithms.auto.search import LARGEST_K, Outcome, search
from engine.algorithms.auto.verdict import verdict
from engine.algorithms.spectral.graph import nearest_labels
from engine.declaration import Method, Parameter, Settings
from engine.errors import InputError
from engine.methods.parameters import CLUSTER_COUNT, SEED
from engine.results import Candidate, Frame, Frames, Result, Snapshot
from engine.support.arrays import Floats, Labels
from engine.support.notes import Note

_Key: TypeAlias = tuple[bytes, tuple[int, ...], int | None, int]

_PICTURE_WORK = 2**26
"""Rows times stand-ins for the live picture, in which each row takes the label of its nearest stand-in."""
_last_search: dict[_Key, Outcome] = {}
"""So that asking for a runner-up does not repeat the search."""


def _run(matrix: Floats, k: int | None, rank: int, seed: int) -> Frames:
    sampled = draw_rows(matrix, k, seed)
    drawn = without_strays(sampled, k)
    key = (hashlib.sha256(drawn.data).digest(), drawn.shape, k, seed)
    outcome = _last_search.get(key) if rank > 1 else None
    if outcome is None:
        outcome = yield from _watched_search(matrix, drawn, k, seed)
        _last_search.clear()
        _last_search[key] = outcome
    if rank > len(outcome.entries):
        raise InputError(
            f"Rank must be at most {len(outcome.entries)}: no more distinct groupings were found."
        )
    yield Frame("Labelling every row", 0.85)
    entry, is_whole = outcome.entries[rank - 1], len(matrix) <= sample_size(matrix.shape[1], k)
    labels, memberships = extend(matrix, drawn, outcome.sample, entry.proposal, is_whole)
    notes = []
    if not is_whole and entry.k > 1:
        text = f"Groupings were compared on a sample of {len(drawn):,} rows, then extended to all."
        notes.append(Note(text, "sampled", values={"rows": len(drawn)}))
    if len(drawn) < len(sampled) and entry.k > 1:
        text = "A few rows lie far from all others. They joined clusters but did not help to shape them."
        notes.append(Note(text, "unusual_rows"))
    if not k and entry.k == LARGEST_K:
        text = f"No k above {LARGEST_K} was tried. Set k yourself to try more."
        notes.append(Note(text, "k_at_limit", values={"k": LARGEST_K}))
    return Result(
        labels=labels,
        memberships=memberships,
        candidates=_candidates(outcome.entries, rank),
        verdict=verdict(outcome, rank, k),
        notes=tuple(notes),
    )


def _watched_search(
    matrix: Floats, drawn: Floats, k: int | None, seed: int
) -> Generator[Frame, None, Outcome]:
    @cache
    def stand_ins() -> Labels:
        step = -(-len(matrix) * len(drawn) * max(1, matrix.shape[1] // 4) // _PICTURE_WORK)
        chosen = np.arange(0, len(drawn), min(step, max(1, len(drawn) // 200)), dtype=np.int32)
        return nearest_labels(drawn[chosen], chosen, matrix)

    def snapshot(entries: list[Entry]) -> Snapshot:
        return Snapshot(labels=entries[0].proposal.labels[stand_ins()], candidates=_candidates(entries, 1))

    return search(drawn, k, seed, snapshot)


def _candidates(entries: list[Entry], chosen: int) -> tuple[Candidate, ...]:
    return tuple(
        Candidate(
            name=entry.proposal.name,
            clusters=entry.k,
            criteria=entry.criteria,
            settings={"rank": rank},
            chosen=rank == chosen,
        )
        for rank, entry in enumerate(entries, 1)
    )


def _memory(rows: int, columns: int, settings: Settings) -> int:
    k = settings["k"] or LARGEST_K
    sample = min(rows, sample_size(columns, k))
    return int(8 * (rows * (2 * k + 3) + sample * (10 * columns + 20 * k + 500)))


METHOD = Method(
    name="auto",
    label="Auto",
    summary="Tries many methods and numbers of clusters, keeps the best, and says why. Start here.",
    explanation="It groups the rows with many unlike methods and numbers of clusters. A grouping scores "
    "well if few rows have their nearest neighbours in another cluster, if its clusters fit the "
    "rows closely, and if other methods agree with it. The best is returned with a verdict on "
    "how clear it is, and the others are listed as candidates.",
    citation="This program's own rule, after the validated consensus of Naldi, Carvalho and Campello (2013).",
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
        SEED,
    ),
    run=_run,
    memory=_memory,
    lighter="Set k to a small number, or use k-means.",
)
