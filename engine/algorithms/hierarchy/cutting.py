"""Choosing where to cut a tree when the user has not said."""

from collections.abc import Callable

import numpy as np

from engine.algorithms.hierarchy.leaves import Leaves
from engine.algorithms.hierarchy.linkage_matrix import cut_tree
from engine.jobs import check_cancelled
from engine.measures.silhouette import silhouette_values
from engine.support.arrays import Floats, Labels

MOST_CLUSTERS = 20

_SAMPLE = 1_000
_SIZEABLE_SHARE = 0.02


def k_by_silhouette(leaves: Leaves, linkage: Floats) -> int:
    """The cut with the best mean silhouette, on a sample."""
    points = leaves.points[:_SAMPLE]
    return _best_cut(leaves, linkage, lambda k, labels: float(silhouette_values(points, labels).mean()))


def k_by_gap(leaves: Leaves, linkage: Floats, lengths: Floats) -> int:
    """The cut whose shortest cut edge is longest beside those of the next merges. `lengths` are by merge."""
    top = lengths[::-1][: MOST_CLUSTERS + 1]
    return _best_cut(
        leaves, linkage, lambda k, _: float(top[: k - 1].min()) / max(float(top[k - 1 :].max()), 1e-300)
    )


def _best_cut(leaves: Leaves, linkage: Floats, merit: Callable[[int, Labels], float]) -> int:
    """Cuts that only set outliers apart from one big cluster are the last resort."""
    sizes = leaves.sizes[:_SAMPLE]
    if len(sizes) <= MOST_CLUSTERS and leaves.sizes.min() > 1:  # a few distinct rows, each repeated
        return len(sizes)
    sample = np.arange(len(sizes)) if leaves.first_rows is None else leaves.first_rows[:_SAMPLE]

    def rank(k: int) -> tuple[bool, float]:
        check_cancelled()
        labels = np.unique(cut_tree(linkage, leaves.leaf_count, k)[sample], return_inverse=True)[1]
        sizeable = np.count_nonzero(np.bincount(labels, sizes) >= max(2, _SIZEABLE_SHARE * sizes.sum()))
        return bool(sizeable > 1), merit(k, labels.astype(np.int32)) if labels.any() else -np.inf

    return max(range(2, min(MOST_CLUSTERS, len(sizes) - 1) + 1), key=rank, default=len(sizes))
