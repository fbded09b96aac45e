"""What a tree stands on: the distinct rows, or fewer points that each stand for the rows near them."""

from dataclasses import dataclass, replace

import numpy as np

from engine.algorithms.hierarchy.linkage_matrix import Merges, linkage_from_merges
from engine.distances.centres import cluster_means
from engine.distances.duplicates import distinct_points
from engine.distances.ruler import Ruler
from engine.distances.space import Space, as_space
from engine.support.arrays import Floats, Ints, Labels
from engine.support.threads import take_rows


@dataclass(frozen=True, eq=False)
class Leaves:
    """The points' order depends on their values alone, so ties fall the same way for any order of rows."""

    points: Floats
    sizes: Ints
    """How many rows each point stands for."""
    point_of_row: Labels
    first_rows: Labels | None
    """Each point's first row; None for pre-clusters, which are the tree's leaves in place of the rows."""
    ruler: Ruler

    @property
    def leaf_of_row(self) -> Labels | None:
        return self.point_of_row if self.first_rows is None else None

    @property
    def leaf_count(self) -> int:
        return len(self.points if self.first_rows is None else self.point_of_row)

    def by_row(self, leaf_labels: Labels) -> Labels:
        return leaf_labels.take(self.point_of_row) if self.first_rows is None else leaf_labels

    def linkage(self, merges: Merges) -> Floats:
        """The tree of merges between points, in SciPy's format. Equal rows join first, at height 0."""
        first, second, heights = merges
        if self.first_rows is not None:
            first, second = take_rows(self.first_rows, first), take_rows(self.first_rows, second)
            if len(self.points) < self.leaf_count:
                original = self.first_rows.take(self.point_of_row)
                copies = np.flatnonzero(original != np.arange(len(original)))
                first, second = np.concatenate((original[copies], first)), np.concatenate((copies, second))
                heights = np.concatenate((np.zeros(len(copies)), heights))
        return linkage_from_merges(first, second, heights, self.leaf_count)


def distinct_leaves(rows: Floats | Space, metric: str | None = None) -> Leaves:
    space = as_space(rows, metric)
    return leaves_of(space.points, space.ruler)


def leaves_of(matrix: Floats, ruler: Ruler) -> Leaves:
    points, first_rows, point_of_row = distinct_points(matrix)
    sizes = np.ones(len(points), np.int64) if len(points) == len(matrix) else np.bincount(point_of_row)
    return Leaves(points, sizes, point_of_row, first_rows, ruler)


def sampled_leaves(leaves: Leaves, count: int) -> Leaves:
    """A sample of the points, each standing for the rows that are nearest to it."""
    sample = leaves.points[:count]
    others = leaves.ruler.nearest(sample, 1, leaves.points[count:])[0]
    nearest = np.concatenate((np.arange(len(sample)), others.ravel()), dtype=np.int32)
    point_of_row = nearest.take(leaves.point_of_row)
    return replace(
        leaves, points=sample, sizes=np.bincount(point_of_row), point_of_row=point_of_row, first_rows=None
    )


def centred_leaves(leaves: Leaves, matrix: Floats) -> Leaves:
    """Each point moved to the mean of its rows."""
    return replace(leaves, points=cluster_means(matrix, leaves.point_of_row, len(leaves.points)))
