"""Choosing where to cut a tree when the user has not said."""

from collections.abc import Callable
from functools import cache

import numpy as np

from engine.algorithms.hierarchy.leaves import Leaves
from engine.algorithms.hierarchy.linkage_matrix import cut_tree, tree_top
from engine.jobs import check_cancelled
from engine.measures.silhouette import silhouette_values
from engine.support.arrays import Floats, Labels

MOST_CLUSTERS = 100

_FIRST_RANGE = 20
_SAMPLE = 1_000
_SIZEABLE_SHARE = 0.02
_LEAST_ROWS_EACH = 5
_CLEAR_SILHOUETTE = 0.5
_CLEAR_GAP = 2.0


def k_by_silhouette(leaves: Leaves, linkage: Floats) -> int:
    """The cut with the best mean silhouette, on a sample."""
    ruler, points = leaves.ruler, leaves.points[:_SAMPLE]
    if ruler.metric != "euclidean":
        ruler, points = ruler.stored(points)
    return _best_cut(
        leaves,
        linkage,
        lambda k, labels: float(silhouette_values(points, labels, ruler=ruler).mean()),
        _CLEAR_SILHOUETTE,
        8,
    )


def k_by_gap(leaves: Leaves, linkage: Floats, lengths: Floats) -> int:
    """The cut whose shortest cut edge is longest beside those of the next merges. `lengths` are by merge."""
    top = lengths[::-1][: MOST_CLUSTERS + 1]
    return _best_cut(
        leaves,
        linkage,
        lambda k, _: float(top[: k - 1].min()) / max(float(top[k - 1 :].max()), 1e-300),
        _CLEAR_GAP,
        1,
    )


def _best_cut(
    leaves: Leaves, linkage: Floats, merit: Callable[[int, Labels], float], clear: float, stride: int
) -> int:
    """Cuts that only set outliers apart from one big cluster are the last resort."""
    sizes = leaves.sizes[:_SAMPLE]
    if len(sizes) <= _FIRST_RANGE and leaves.sizes.min() > 1:  # a few distinct rows, each repeated
        return len(sizes)
    sample = np.arange(len(sizes)) if leaves.first_rows is None else leaves.first_rows[:_SAMPLE]

    top, branches = tree_top(linkage, MOST_CLUSTERS, sample)

    @cache
    def rank(k: int) -> tuple[bool, float]:
        check_cancelled()
        labels = np.unique(cut_tree(top, len(top) + 1, k)[branches], return_inverse=True)[1]
        sizeable = np.count_nonzero(
            np.bincount(labels, sizes) >= max(2, min(_SIZEABLE_SHARE, 0.5 / k) * sizes.sum())
        )
        return bool(sizeable > 1), merit(k, labels.astype(np.int32)) if labels.any() else -np.inf

    best = max(range(2, min(_FIRST_RANGE, len(sizes) - 1) + 1), key=rank, default=len(sizes))
    most = min(MOST_CLUSTERS, len(sizes) // _LEAST_ROWS_EACH)
    if most <= _FIRST_RANGE:
        return best
    # Many clusters must be clearly better, since any fine cut of a cloud is about as good as the next.
    finer = max(range(_FIRST_RANGE + 1, most + 1, stride), key=rank)
    finer = max(range(max(_FIRST_RANGE, finer - stride), min(most, finer + stride) + 1), key=rank)
    is_clear = rank(finer)[1] > clear or best == _FIRST_RANGE
    return finer if is_clear and rank(finer) > rank(best) else best
