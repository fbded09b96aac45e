"""The consensus of the whole ensemble, or of a part of it, that six quality indexes rank best."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from engine.analysis.indexes import INDEXES, index_values
from engine.analysis.sampling import sample_rows
from engine.arrays import Array, Flags, Floats
from engine.declaration import Method, Parameter
from engine.ensemble.consensus import ConsensusTree, build_tree
from engine.ensemble.finishing import after_cut, equally, tree_result
from engine.ensemble.overlaps import diversity_of
from engine.ensemble.panel import Panel, assemble_panel
from engine.ensemble.parameters import LIGHTER, ensemble_memory, ensemble_parameters
from engine.ensemble.selection import best, ranks
from engine.ensemble.votes import MEMBERS_DONE
from engine.errors import InputError
from engine.kernels.pool import map_tasks
from engine.results import Candidate, Frame, Frames, Snapshot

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


def run(matrix: Floats, *, part: str, **settings: Any) -> Frames:
    if not matrix.shape[1]:
        raise InputError("The validated ensemble needs features to judge by. Give it the data as well.")
    panel = yield from assemble_panel(matrix, settings)
    k, rows = settings["k"], sample_rows(len(matrix), _SCORED_ROWS)
    scored = matrix[rows]
    yield Frame("Scoring the members", MEMBERS_DONE)
    parts = _parts(panel, ranks(_upward(_scores(scored, panel.labels(rows)))))

    trees: dict[bytes, ConsensusTree] = {}
    cuts = []
    for step, (name, kept) in enumerate(parts.items()):
        ensemble = panel.ensemble(kept)
        if kept.tobytes() not in trees:
            trees[kept.tobytes()] = build_tree(panel.votes, equally(panel.votes, ensemble))
        tree = trees[kept.tobytes()]
        labels = tree.cut(k or tree.longest_lived())
        cuts.append(labels[rows])
        progress = MEMBERS_DONE + (0.95 - MEMBERS_DONE) * (step + 1) / len(parts)
        yield Frame(
            f"Consensus: {_PARTS[name]}", progress, partial(Snapshot, labels=labels, ensemble=ensemble)
        )

    scores = _scores(scored, cuts)
    short = np.array([trees[kept.tobytes()].leaf_count < (k or 1) for kept in parts.values()])
    scores[short] = np.nan
    totals = ranks(_upward(scores)).sum(axis=1)
    order, names = np.lexsort((totals, short)), list(parts)
    chosen = names[order[0]] if part == "best" else part
    candidates = tuple(
        Candidate(
            name=_PARTS[names[index]],
            clusters=int(cuts[index].max()) + 1,
            criteria={"Sum of ranks": float(totals[index])} | _by_label(scores[index]),
            settings={} if short[index] else {"part": names[index]},
            chosen=names[index] == chosen,
        )
        for index in order
    )
    result = tree_result(panel, panel.ensemble(parts[chosen]), trees[parts[chosen].tobytes()], k)
    note = f"The result is the consensus of {parts[chosen].sum()} members: {_PARTS[chosen]}."
    if len(rows) < len(matrix):
        note += f" The candidates were scored on a sample of {len(rows):,} rows."
    return replace(result, candidates=candidates, notes=(*result.notes, note))


def _scores(matrix: Floats, partitions: list[Array]) -> Floats:
    """Partitions x indexes, with NaN where one is not defined."""
    return np.array(
        map_tasks(lambda labels: list(index_values(matrix, labels, _KEYS).values()), partitions), float
    )


def _upward(scores: Floats) -> Floats:
    return scores * np.array([INDEXES[key].direction for key in _KEYS], float)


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


METHOD = Method(
    name="validated",
    label="Validated ensemble",
    summary="Builds ten consensus results and returns the one that scores best; for roughly round clusters.",
    citation="After Naldi, Carvalho and Campello (2013)",
    parameters=ensemble_parameters(
        Parameter(
            name="part",
            label="Candidate",
            help="Which consensus to return: the one with the best ranks, or that of a named set of members.",
            kind="choice",
            default="best",
            choices={"best": "The best ranked", **_PARTS},
            advanced=True,
        )
    ),
    run=run,
    memory=lambda rows, columns, settings: 3 * ensemble_memory(rows, columns, settings) // 2,
    lighter=LIGHTER,
    after_cut=after_cut(equally),
)
