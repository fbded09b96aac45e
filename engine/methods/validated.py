"""The consensus of the whole ensemble, or of a part of it, that six quality indexes rank best."""

from collections.abc import Generator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from engine.algorithms.ensemble.consensus import THETA_DEFAULT, ConsensusTree, build_tree, lifetime_power
from engine.algorithms.ensemble.frames import sketched
from engine.algorithms.ensemble.member_set import Panel, assemble_panel
from engine.algorithms.ensemble.overlaps import diversity_of
from engine.algorithms.ensemble.result import by_weight, dependable_count, tree_result
from engine.algorithms.ensemble.selection import best, ranks
from engine.algorithms.ensemble.strays import cut_past_strays
from engine.algorithms.ensemble.votes import MEMBERS_DONE
from engine.declaration import Parameter, Settings
from engine.distances.space import Space
from engine.errors import InputError
from engine.measures.indexes import INDEXES, index_values
from engine.methods import citations
from engine.methods.ensemble_parameters import ensemble_method
from engine.results import Candidate, Ensemble, Frame, Frames, Result, Snapshot
from engine.support.arrays import Array, Flags, Floats, Ints
from engine.support.notes import Note
from engine.support.sampling import sample_rows
from engine.support.threads import map_tasks

_KEYS = (
    "simplified_silhouette",
    "alternative_silhouette",
    "calinski_harabasz",
    "pbm",
    "davies_bouldin",
    "dunn",
)
_PARTS = {
    "whole": "All members",
    **{key: f"Best by {INDEXES[key].label}" for key in _KEYS},
    "rank_sum": "Best by sum of ranks",
    "best_rank": "Best by highest rank",
    "diverse": "Best by ranks and diversity",
}
_SCORED_ROWS = 5_000
_BLOCKWISE_ROWS = 1_500
"""Dunn's index measures every pair for each partition, which costs far more unless it is Euclidean."""


def run(space: Space, *, part: str, **settings: Any) -> Frames:
    if not space.vectors.shape[1]:
        raise InputError("The validated ensemble needs features to judge by. Give it the data as well.")
    panel = yield from assemble_panel(space, settings)
    k, lifetimes, notes = settings["k"], None, tuple[str, ...]()
    if k is None:  # the indexes compare candidates fairly only at one k
        k, lifetimes, notes = yield from dependable_count(panel, panel.labelled, settings)
    rows = sample_rows(len(space), _SCORED_ROWS if space.metric == "euclidean" else _BLOCKWISE_ROWS)
    scored, weights = space.take(rows), panel.overlaps.exponential_weights(THETA_DEFAULT)
    yield Frame("Scoring the members", MEMBERS_DONE)
    parts = {
        name: replace(
            panel.ensemble(kept), cluster_weights=weights, weight_name="Dependability", lifetimes=lifetimes
        )
        for name, kept in _parts(panel, ranks(_upward(_scores(scored, panel.labels(rows))))).items()
    }
    trees = yield from _consensus_trees(panel, parts, k)
    candidates = _ranked(trees, scored, rows, k, settings["keep_strays"])
    chosen = next(iter(candidates)) if part == "best" else part
    candidates[chosen] = replace(candidates[chosen], chosen=True)
    tree = replace(trees[chosen], lifetime_power=lifetime_power(THETA_DEFAULT))
    result = tree_result(panel, parts[chosen], tree, settings["k"] or min(k, tree.leaf_count), settings)
    note = f'The result is the candidate "{_PARTS[chosen]}".'
    if len(rows) < len(space):
        note += f" The candidates were scored on a sample of {len(rows):,} rows."
    note = Note(note, "chosen_part", values={"part": chosen})
    return replace(result, candidates=tuple(candidates.values()), notes=(*notes, *result.notes, note))


def _consensus_trees(
    panel: Panel, parts: dict[str, Ensemble], k: int
) -> Generator[Frame, None, dict[str, ConsensusTree]]:
    """Parts that have the same members share a tree."""
    trees: dict[str, ConsensusTree] = {}
    for name, ensemble in parts.items():
        twins = (trees[other] for other in trees if np.all(parts[other].kept == ensemble.kept))
        trees[name] = next(twins, None) or build_tree(panel.votes, by_weight(panel.votes, ensemble))
        progress = MEMBERS_DONE + 0.25 * len(trees) / len(parts)
        yield Frame(f"Consensus: {_PARTS[name]}", progress, partial(_picture, trees[name], ensemble, k))
    return trees


def _picture(tree: ConsensusTree, ensemble: Ensemble, k: int) -> Snapshot:
    return Snapshot(labels=tree.cut(k), ensemble=sketched(ensemble, k))


def _ranked(
    trees: dict[str, ConsensusTree], scored: Space, rows: Ints, k: int, keep_strays: bool
) -> dict[str, Candidate]:
    """Best first. A part whose members make fewer than `k` groups comes last, and cannot be asked for."""
    names, counts = list(trees), np.array([min(k, tree.leaf_count) for tree in trees.values()])

    def labels_of(tree: ConsensusTree) -> Array:
        cut = Result(labels=tree.cut(k), linkage=tree.linkage, leaf_of_row=tree.leaf_of_row)
        return (cut if keep_strays else cut_past_strays(cut, tree.votes)).labels[rows]

    scores = _scores(scored, map_tasks(labels_of, trees.values()))
    scores[counts < k] = np.nan
    totals = ranks(_upward(scores)).sum(axis=1)
    return {
        names[index]: Candidate(
            name=_PARTS[names[index]],
            clusters=int(counts[index]),
            criteria={"Sum of ranks": float(totals[index])} | _by_label(scores[index]),
            settings={"part": names[index]} if counts[index] == k else {},
        )
        for index in np.lexsort((totals, counts < k))
    }


def _scores(space: Space, partitions: list[Array]) -> Floats:
    """Partitions x indexes, with NaN where one is not defined."""
    values = map_tasks(lambda labels: list(index_values(space, labels, _KEYS).values()), partitions)
    return np.array(values, np.float64)


def _upward(scores: Floats) -> Floats:
    return np.asarray(scores * [INDEXES[key].direction for key in _KEYS])


def _by_label(scores: Floats) -> dict[str, float | None]:
    return {
        INDEXES[key].label: None if np.isnan(value) else float(value)
        for key, value in zip(_KEYS, scores, strict=True)
    }


def _parts(panel: Panel, member_ranks: Floats) -> dict[str, Flags]:
    """The members of each part, in the order of `_PARTS`."""
    total, size = member_ranks.sum(axis=1), max(2, len(member_ranks) // 4)
    likeness = 1 - diversity_of(panel.overlaps.member_jaccard())
    costs = (*member_ranks.T, total, member_ranks.min(axis=1), total * likeness)
    return dict(zip(_PARTS, [np.ones(len(total), bool), *(best(-cost, size) for cost in costs)], strict=True))


def _consensus(settings: Settings) -> str:
    return (
        "After Naldi, Carvalho and Campello (2013), the whole ensemble and nine selections of it each gave a "
        "consensus, by the weights of Huang, Wang and Lai (2018), and six validity indexes ranked them. "
        "The rules are this program's reconstruction."
    )


METHOD = ensemble_method(
    Parameter(
        name="part",
        label="Candidate",
        help="Which consensus to return: the one with the best ranks, or that of a named set of members.",
        kind="choice",
        default="best",
        choices={"best": "The best ranked", **_PARTS},
        advanced=True,
    ),
    name="validated",
    label="Validated ensemble",
    summary="Builds ten consensus results and returns the one that scores best; for roughly round clusters.",
    explanation="It clusters the rows many times, and combines all the results and nine selections of them. "
    "Six indexes of cluster quality rank these ten candidates, and the best is returned. The "
    "indexes all prefer round clusters.",
    citation=citations.cited(
        citations.NALDI, citations.HUANG, "The rules are reconstructed from the paper's outline."
    ),
    run=run,
    consensus=_consensus,
    weighing=by_weight,
    heavy=True,
)
