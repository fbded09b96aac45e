"""A dendrogram laid out for drawing, at any size."""

from dataclasses import dataclass

import numpy as np

from engine.algorithms.hierarchy.linkage_matrix import tree_layout
from engine.results import Snapshot
from engine.support.arrays import Floats, Ints, Labels

_MOST_MERGES_DRAWN = 4000


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes are numbered as in SciPy: the leaves, then the merges. A leaf's x is its place in `order`."""

    linkage: Floats
    order: Ints
    x: Floats
    heights: Floats
    """As drawn."""
    is_stretched: bool
    """An ensemble's merges crowd just under 1, so they are drawn by their number of nines: 0.99 at 2."""
    first: Ints
    """The place of each node's first leaf."""
    sizes: Ints
    leaf_of_row: Labels
    row_of_leaf: Ints

    @property
    def leaf_count(self) -> int:
        return len(self.order)

    @property
    def is_whole(self) -> bool:
        return len(self.linkage) == self.leaf_count - 1

    def cut_height(self, clusters: int) -> float:
        """Midway between the last merge that is made and the first that is not."""
        if clusters <= 1:
            return float(self.heights[-1] * 1.03)
        return float(self.heights[-clusters] + self.heights[-clusters + 1]) / 2

    def clusters_at(self, height: float) -> int:
        return self.leaf_count - int(np.searchsorted(self.heights[self.leaf_count :], height, "right"))

    def merges_in_view(self, left: float, right: float, smallest: float) -> Ints:
        """The highest merges that reach into the view and hold at least `smallest` leaves."""
        sizes, first = self.sizes[self.leaf_count :], self.first[self.leaf_count :]
        merges = np.flatnonzero(sizes >= smallest)
        merges = merges[(first[merges] <= right + 1) & (first[merges] + sizes[merges] >= left)]
        return merges[-_MOST_MERGES_DRAWN:] + self.leaf_count

    def forks(self, merges: Ints) -> tuple[Ints, Ints, Floats]:
        """Each child of `merges`, its parent, and how low its stem reaches: to 0 unless it is among them."""
        children = self.linkage[merges - self.leaf_count, :2].astype(np.int64).ravel()
        return children, np.repeat(merges, 2), np.where(np.isin(children, merges), self.heights[children], 0)

    def branch_at(self, merges: Ints, x: float, height: float) -> int | None:
        """The highest of `merges` that lies under a point."""
        spans = (self.first[merges] - 0.5 <= x) & (x <= self.first[merges] + self.sizes[merges] - 0.5)
        under = merges[spans & (self.heights[merges] <= height)]
        return int(under[-1]) if len(under) else None

    def rows_under(self, node: int) -> Ints:
        inside = np.zeros(self.leaf_count, np.bool_)
        inside[self.order[self.first[node] : self.first[node] + self.sizes[node]]] = True
        return np.flatnonzero(inside[self.leaf_of_row])


def tree_of(snapshot: Snapshot) -> Tree | None:
    linkage, leaf_count = snapshot.linkage, snapshot.leaf_count
    if linkage is None or leaf_count < 2:
        return None
    order, x, first = tree_layout(linkage, leaf_count)
    rows = np.arange(len(snapshot.labels))
    leaf_of_row = rows.astype(np.int32) if snapshot.leaf_of_row is None else snapshot.leaf_of_row
    row_of_leaf = np.zeros(leaf_count, np.int64)
    row_of_leaf[leaf_of_row] = rows
    heights = np.concatenate([np.zeros(leaf_count), linkage[:, 2]])
    if stretched := bool(snapshot.ensemble is not None and 0.9 < heights[-1] < 1 + 1e-9):
        gaps = 1 - heights
        heights = -np.log10(gaps.clip(gaps[gaps > 1e-9].min() / 10))
    sizes = np.concatenate([np.ones(leaf_count, np.int64), linkage[:, 3].astype(np.int64)])
    return Tree(linkage, order, x, heights, stretched, first, sizes, leaf_of_row, row_of_leaf)
