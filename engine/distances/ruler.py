"""A distance that has been fitted to a table, and measures between its coded rows, or points."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from engine.distances.metrics import ANGULAR_METRICS, INDEXED_METRICS, to_metric_distance
from engine.support.arrays import Floats, Ints
from engine.support.threads import map_chunks

Answer = TypeVar("Answer")

FEW_POINTS = 1_000
"""Measuring every pair of so few takes milliseconds, and spares a first run compiling the k-d tree."""

_CELLS_PER_BLOCK = 2**18
_WORK_PER_BLOCK = 2**25
FEW_NEIGHBOURS = 50


@dataclass(frozen=True, eq=False)
class Ruler:
    metric: str
    weights: Floats | None = None
    """For each coordinate of a point."""
    ranges: Floats | None = None
    """What Gower's distance divides each coordinate by."""
    gaps: bool = False
    table: Floats | None = None
    """The user's own distances. A point is then the number of its line."""

    @property
    def indexed(self) -> bool:
        """Whether the distance rises with a Euclidean or Manhattan one, so that a k-d tree can search it."""
        return self.metric in INDEXED_METRICS

    @property
    def manhattan(self) -> bool:
        return self.metric == "manhattan"

    @property
    def as_searched(self) -> "Ruler":
        """What a k-d tree compares in place of this distance: squares, or the Manhattan distance."""
        return Ruler("squares") if self.indexed and not self.manhattan else self

    @property
    def formula(self) -> int:
        from engine.distances import pairs  # importing the engine should not load the compiler

        return {
            "euclidean": pairs.ROOT_OF_SQUARES,
            "haversine": pairs.ROOT_OF_SQUARES,
            "manhattan": pairs.SIZES,
            "gower": pairs.GOWER_WITH_GAPS if self.gaps else pairs.GOWER,
            "braycurtis": pairs.BRAY_CURTIS,
            "jaccard": pairs.JACCARD,
        }.get(self.metric, pairs.SQUARES)

    def stored(self, points: Floats) -> tuple["Ruler", Floats]:
        """A ruler that looks up the distances between a few points, and those points as it takes them."""
        table = self.between(points, points)
        return Ruler("precomputed", table=table), np.arange(len(points), dtype=np.float64)[:, None]

    def towards(self, targets: Floats) -> Callable[[Floats], Floats]:
        """A function that gives the distances from some points to all of `targets`, on the calling thread."""
        from engine.distances import pairs
        from engine.distances.leaf_search import leaf_blocks

        if (table := self.table) is not None:
            columns = targets[:, 0].astype(np.int64)
            return lambda points: pairs.looked_up(table, np.ascontiguousarray(points), columns)
        formula = self.formula
        blocks = leaf_blocks(np.ascontiguousarray(targets))
        weights = np.empty(0) if self.weights is None else self.weights

        def measure(points: Floats) -> Floats:
            found = np.empty((len(points), len(targets)))
            pairs.fill_distances(formula, weights, np.ascontiguousarray(points), blocks, found)
            return found / 2 if self.metric in ANGULAR_METRICS else to_metric_distance(found, self.metric)

        return measure

    def map_blocks(
        self, use: Callable[[slice, Floats], Answer], points: Floats, targets: Floats
    ) -> list[Answer]:
        """Call `use` with each stretch of `points` and its distances to `targets`, on all cores."""
        measure = self.towards(targets)
        size = min(_CELLS_PER_BLOCK // max(1, len(targets)), _WORK_PER_BLOCK // max(1, targets.size))
        return map_chunks(
            lambda start, stop: use(slice(start, stop), measure(points[start:stop])),
            len(points),
            max(4, size),
        )

    def between(self, points: Floats, targets: Floats) -> Floats:
        found = np.empty((len(points), len(targets)))
        self.map_blocks(found.__setitem__, points, targets)
        return found

    def nearest(self, points: Floats, count: int, queries: Floats | None = None) -> tuple[Ints, Floats]:
        """As `nearest_neighbours`, in this distance."""
        from engine.distances.neighbours import nearest_neighbours

        if not self.indexed:
            return self.nearest_of_all(points, count, queries)
        nearest, lengths = nearest_neighbours(points, count, queries=queries, manhattan=self.manhattan)
        return nearest, to_metric_distance(lengths, self.metric)

    def nearest_of_all(self, points: Floats, count: int, queries: Floats | None) -> tuple[Ints, Floats]:
        """As `nearest`, by measuring every pair."""
        from engine.distances.pairs import keep_nearest

        if not 1 <= count <= len(points):
            raise ValueError(f"{len(points)} points cannot give {count} neighbours")
        asking = points if queries is None else queries
        nearest, lengths = np.empty((len(asking), count), np.int64), np.empty((len(asking), count))

        def keep(rows: slice, block: Floats) -> None:
            if queries is None:
                np.fill_diagonal(block[:, rows], -1.0)  # so that each comes before its duplicates
            keep_nearest(block, nearest[rows], lengths[rows])

        self.map_blocks(keep, asking, points)
        return nearest, np.maximum(lengths, 0.0, out=lengths)

    def reach(self, points: Floats, count: int, queries: Floats | None = None) -> Floats:
        """From each query to its `count`-th nearest point, in the terms of `to_point_distance`."""
        from engine.distances.neighbours import neighbour_distance
        from engine.distances.pairs import keep_nearest

        if self.indexed:
            return neighbour_distance(points, count, queries=queries, manhattan=self.manhattan)

        def furthest_kept(_: slice, block: Floats) -> Floats:
            if count > FEW_NEIGHBOURS:
                return np.partition(block, count - 1)[:, count - 1].copy()
            lengths = np.empty((len(block), count))
            keep_nearest(block, np.empty(lengths.shape, np.int64), lengths)
            return lengths[:, -1].copy()

        return np.concatenate(self.map_blocks(furthest_kept, points if queries is None else queries, points))


EUCLIDEAN = Ruler("euclidean")
