"""One DBSCAN pass over a set of points, taken a stretch of leaves at a time."""

from functools import partial

import numpy as np

from engine.arrays import Floats
from engine.kernels.density import (
    Findings,
    attach_borders,
    find_cores,
    join_cores,
    number_clusters,
    write_labels,
)
from engine.kernels.kdtree import build_tree
from engine.kernels.lanes import LANES
from engine.kernels.leaf_search import leaf_blocks, map_leaves
from engine.kernels.pool import map_chunks
from engine.kernels.screen import make_screen
from engine.results import NOISE, PENDING, Snapshot

_ROWS_PER_TASK = 2**16
_BEYOND_ANY_DISTANCE = 1e150


class DensityScan:
    """Call `advance` up to `leaf_count`, then `finish`."""

    def __init__(self, points: Floats, manhattan: bool, radius: float, min_points: int) -> None:
        self._tree = build_tree(points, LANES)
        self._min_points = min_points
        self._reached = 0
        self.leaf_count = len(self._tree.leaves)
        node_count = len(self._tree.start)
        self._known = Findings(
            cores=np.zeros(self.leaf_count, np.int64),
            fringes=np.zeros(self.leaf_count, np.int64),
            parents=np.empty(len(points), np.int64),
            mates=np.empty(len(points), np.int64),
            anchors=np.full(node_count, -1, np.int64),
            joined=np.zeros(node_count, np.bool_),
        )
        radius = min(radius, _BEYOND_ANY_DISTANCE)
        limit = float(np.nextafter(radius if manhattan else radius * radius, np.inf))
        blocks, screen = leaf_blocks(self._tree.points), make_screen(self._tree.points, manhattan)
        self._shared = (self._tree, blocks, screen, self._known, manhattan, limit)

    def advance(self, end: int) -> None:
        """Find the core rows of the leaves up to `end`, and join them to the clusters so far."""
        columns = self._tree.points.shape[1]
        map_leaves(partial(find_cores, *self._shared, self._min_points), self._reached, end, columns)
        map_leaves(partial(join_cores, *self._shared), self._reached, end, columns)
        self._reached = end

    def snapshot(self) -> Snapshot:
        """The clusters of the core rows so far."""
        return self._labelled(PENDING)

    def finish(self) -> Snapshot:
        map_leaves(partial(attach_borders, *self._shared), 0, self.leaf_count, self._tree.points.shape[1])
        return self._labelled(NOISE)

    def _labelled(self, loose: int) -> Snapshot:
        order = self._tree.order
        numbers, labels = np.empty(len(order), np.int32), np.full(len(order), PENDING, np.int32)
        core = np.ones(len(order), np.bool_)  # most rows are core, and scattered writes are slow
        number_clusters(self._known, numbers, self._reached)
        write = partial(write_labels, self._known, numbers, order, loose, labels, core)
        map_chunks(write, min(len(order), self._reached * LANES), _ROWS_PER_TASK)
        return Snapshot(labels=labels, core=core & (labels >= 0))
