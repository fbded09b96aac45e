"""Choosing where to cut a tree when the user has not said."""

from collections.abc import Callable

import numpy as np

from engine.algorithms.hierarchy.leaves import Leaves
from engine.algorithms.hierarchy.linkage_matrix import cut_tree, tree_top
from engine.measures.cluster_count import (
    MOST_CLUSTERS,
    USUAL_CLUSTERS,
    Rank,
    best_by_silhouette,
    best_count,
    is_few_and_repeated,
)
from engine.measures.silhouette import silhouette_values
from engine.support.arrays import Floats, Labels

_SAMPLE = 1_000
_SIZEABLE_SHARE = 0.02
_CLEAR_GAP = 2.0


def k_by_silhouette(leaves: Leaves, linkage: Floats) -> int:
    """The cut with the best mean silhouette, on a sample. A low peak counts: wide tables have no other."""
    ruler, points = leaves.ruler, leaves.points[:_SAMPLE]
    if ruler.metric != "euclidean":
        ruler, points = ruler.stored(points)
    return _best_cut(
        leaves,
        linkage,
        lambda k, labels: float(silhouette_values(points, labels, ruler=ruler).mean()),
        lambda rank, rows: best_by_silhouette(rank, rows, least=0.0)[0],
    )


def k_by_gap(leaves: Leaves, linkage: Floats, lengths: Floats) -> int:
    """The cut whose shortest cut edge is longest beside those of the next merges. `lengths` are by merge."""
    top = lengths[::-1]

    def gap(k: int, _: Labels) -> float:
        # Far down a Genie tree, some outlier's long edge would hide every gap above it.
        below = top[k - 1 : USUAL_CLUSTERS + 1 if k <= USUAL_CLUSTERS else 2 * k]
        return float(top[: k - 1].min()) / max(float(below.max()), 1e-300)

    return _best_cut(
        leaves, linkage, gap, lambda rank, rows: best_count(rank, rows, _CLEAR_GAP, smooth=False)
    )


def _best_cut(
    leaves: Leaves,
    linkage: Floats,
    merit: Callable[[int, Labels], float],
    search: Callable[[Callable[[int], Rank], int], int],
) -> int:
    sizes = leaves.sizes[:_SAMPLE]
    if is_few_and_repeated(sizes):
        return len(sizes)
    sample = np.arange(len(sizes)) if leaves.first_rows is None else leaves.first_rows[:_SAMPLE]

    top, branches = tree_top(linkage, MOST_CLUSTERS, sample)

    def rank(k: int) -> Rank:
        labels = np.unique(cut_tree(top, len(top) + 1, k)[branches], return_inverse=True)[1]
        rows = np.bincount(labels, sizes)
        sizeable = np.count_nonzero(rows >= max(2, min(_SIZEABLE_SHARE, 0.5 / k) * sizes.sum()))
        return Rank(bool(sizeable > 1), merit(k, labels.astype(np.int32)) if labels.any() else -np.inf)

    return search(rank, len(sizes))
