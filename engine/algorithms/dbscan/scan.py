"""One DBSCAN pass over a set of points, taken a stretch of leaves at a time."""

from collections.abc import Callable
from functools import partial

import numpy as np

from engine.algorithms.dbscan.block_scan import BlockScan, require_scannable
from engine.algorithms.dbscan.borders import attach_borders, number_clusters, write_labels
from engine.algorithms.dbscan.cores import find_cores, new_findings
from engine.algorithms.dbscan.links import join_cores
from engine.compiling.simd import LANES
from engine.distances.leaf_search import Index, build_index, map_leaves
from engine.distances.ruler import Ruler
from engine.results import NOISE, PENDING, Snapshot
from engine.support.arrays import Floats
from engine.support.threads import map_chunks

_ROWS_PER_TASK = 2**16
_BEYOND_ANY_DISTANCE = 1e150


def scanner(ruler: Ruler, points: Floats) -> Callable[[float, int], "DensityScan | BlockScan"]:
    """Makes a scan of the points, given its radius and MinPts."""
    if ruler.indexed:
        return partial(DensityScan, build_index(points, ruler.manhattan, fanned=False))
    require_scannable(ruler, points)
    return partial(BlockScan, ruler, points)


class DensityScan:
    """Call `advance` up to `leaf_count`, then `finish`."""

    def __init__(self, index: Index, radius: float, min_points: int) -> None:
        radius = min(radius, _BEYOND_ANY_DISTANCE)
        limit = float(np.nextafter(radius if index.manhattan else radius * radius, np.inf))
        self.leaf_count, self._columns = index.blocks.shape[:2]
        self._order, self._known = index.tree.order, new_findings(index)
        self._shared = (index, self._known, limit)
        self._min_points = min_points
        self._reached = 0

    def advance(self, end: int) -> None:
        """Find the core rows of the leaves up to `end`, and join them to the clusters so far."""
        count = partial(find_cores, *self._shared, self._min_points, self._reached)
        map_leaves(count, self._reached, end, self._columns)
        map_leaves(partial(join_cores, *self._shared), self._reached, end, self._columns)
        self._reached = end

    def snapshot(self) -> Snapshot:
        """The clusters of the core rows so far."""
        return self._labelled(PENDING)

    def finish(self) -> Snapshot:
        map_leaves(partial(attach_borders, *self._shared), 0, self.leaf_count, self._columns)
        return self._labelled(NOISE)

    def _labelled(self, loose: int) -> Snapshot:
        order = self._order
        numbers, labels = np.empty(len(order), np.int32), np.full(len(order), PENDING, np.int32)
        core = np.ones(len(order), np.bool_)  # most rows are core, and scattered writes are slow
        number_clusters(self._known, numbers, self._reached)
        write = partial(write_labels, self._known, numbers, order, loose, labels, core)
        map_chunks(write, min(len(order), self._reached * LANES), _ROWS_PER_TASK)
        return Snapshot(labels=labels, core=core & (labels >= 0))
