"""DBSCAN for distances that no k-d tree can search: two passes over all pairs, in linear memory."""

import numpy as np

from engine.compiling.compiler import kernel
from engine.distances.duplicates import distinct_points
from engine.distances.ruler import Ruler
from engine.distances.union_find import new_sets, number_sets, union
from engine.results import NOISE, PENDING, Snapshot
from engine.support.arrays import Floats, Ints
from engine.support.checks import distinct_rows
from engine.support.notes import RemediableError, Remedy

MOST_POINTS = 200_000


def require_scannable(ruler: Ruler, points: Floats) -> None:
    if (
        not ruler.indexed
        and len(points) > MOST_POINTS
        and distinct_rows(points, MOST_POINTS + 1) > MOST_POINTS
    ):
        raise RemediableError(
            f"With this distance DBSCAN compares every pair of rows, so it takes at most {MOST_POINTS:,} "
            "distinct rows. Use the Euclidean distance, or HDBSCAN or k-medoids, which sample.",
            Remedy("Use the Euclidean distance", settings={"metric": "euclidean"}),
        )


class BlockScan:
    """As `DensityScan`. Its leaves are the distinct points."""

    def __init__(self, ruler: Ruler, points: Floats, radius: float, min_points: int) -> None:
        distinct, _, point_of_row = distinct_points(points)
        order = np.lexsort(distinct.T[::-1])  # so that a tie goes to the core row with the lowest values
        self._points, self._point_of_row = distinct[order], np.argsort(order)[point_of_row]
        self._ruler, self._radius, self._min_points = ruler, radius, min_points
        self.leaf_count = len(distinct)
        self._sizes = np.bincount(self._point_of_row)
        self._core, self._parents = np.zeros(len(distinct), np.bool_), new_sets(len(distinct))
        self._reached = 0

    def advance(self, end: int) -> None:
        first, radius = self._reached, self._radius

        def count(rows: slice, block: Floats) -> None:
            self._core[first:][rows] = _rows_within(block, self._sizes, radius) >= self._min_points

        self._ruler.map_blocks(count, self._points[first:end], self._points)
        cores = np.flatnonzero(self._core)
        new = cores[cores >= first]
        self._ruler.map_blocks(
            lambda rows, block: _join(block, new[rows], cores, radius, self._parents),
            self._points[new],
            self._points[cores],
        )
        self._reached = end

    def snapshot(self) -> Snapshot:
        return self._by_row(self._core_labels(PENDING))

    def finish(self) -> Snapshot:
        labels, cores = self._core_labels(NOISE), np.flatnonzero(self._core)
        if len(cores):
            nearest, lengths = self._ruler.nearest(self._points[cores], 1, self._points[~self._core])
            labels[~self._core] = np.where(lengths <= self._radius, labels[cores[nearest]], NOISE).ravel()
        return self._by_row(labels)

    def _core_labels(self, loose: int) -> Ints:
        sets, labels = np.empty(self.leaf_count, np.int64), np.full(self.leaf_count, loose)
        number_sets(self._parents, sets)
        labels[self._core] = np.unique(sets[self._core], return_inverse=True)[1]
        return labels

    def _by_row(self, labels: Ints) -> Snapshot:
        return Snapshot(
            labels=labels.astype(np.int32)[self._point_of_row], core=self._core[self._point_of_row]
        )


@kernel
def _rows_within(block: Floats, sizes: Ints, radius: float) -> Ints:
    counts = np.empty(len(block), np.int64)
    for row in range(len(block)):
        line, total = block[row], 0
        for i in range(len(line)):
            total += sizes[i] if line[i] <= radius else 0
        counts[row] = total
    return counts


@kernel
def _join(block: Floats, rows: Ints, others: Ints, radius: float, parents: Ints) -> None:
    for row in range(len(block)):
        line, own = block[row], rows[row]
        for i in range(len(line)):
            if line[i] <= radius and parents[others[i]] != parents[own]:
                union(parents, own, others[i])
