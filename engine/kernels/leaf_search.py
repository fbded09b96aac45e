"""Searching a k-d tree a leaf at a time: what the neighbour search and DBSCAN have in common.

A leaf's rows walk the tree together. Where boxes prune, this is a tree search; in many dimensions, where
they do not, the same walk is a blocked brute force. Distances here are squared unless they are Manhattan,
and are summed in column order without fusing, so a box's bound is never on the wrong side of a distance.
"""

from collections.abc import Callable

import numpy as np

from engine.arrays import Floats
from engine.jobs import check_cancelled
from engine.kernels.compiler import inline_kernel, kernel
from engine.kernels.lanes import LANES, Lanes, below, larger, load, spread
from engine.kernels.pool import map_chunks

WORK_PER_CALL = 2**21
"""Columns of a leaf that a kernel measures before it returns, so that Stop is seen."""

_CACHE_LINE = 64
_COLUMNS_PER_CHECK = 16


def leaf_blocks(points: Floats) -> Floats:
    """The points of a tree with leaves of LANES rows, as leaves x columns x lanes."""
    leaf_count, columns = -(-len(points) // LANES), points.shape[1]
    memory = np.empty(leaf_count * columns * LANES + _CACHE_LINE // 8)
    skip = -memory.ctypes.data % _CACHE_LINE // 8  # a load across two cache lines costs double
    blocks = memory[skip : skip - _CACHE_LINE // 8 or None].reshape(leaf_count, columns, LANES)
    map_chunks(lambda first, end: _transpose(points, blocks, first, end), leaf_count, 2**12 // columns)
    return blocks


def map_leaves(search: Callable[[int, int], int], first: int, end: int, columns: int) -> None:
    """Run `search(first, end)` over leaves on all cores. It returns the first leaf it did not get to."""

    def finish(start: int, stop: int) -> None:
        leaf = first + start
        while leaf < first + stop:
            check_cancelled()
            leaf = search(leaf, first + stop)

    map_chunks(finish, end - first, max((end - first) // 16, 128 // columns**2))


@kernel
def _transpose(points: Floats, blocks: Floats, first: int, end: int) -> None:
    for leaf in range(first, end):
        for column in range(points.shape[1]):
            for lane in range(LANES):
                position = leaf * LANES + lane
                # A lane past the last row is infinitely far from everything.
                blocks[leaf, column, lane] = points[position, column] if position < len(points) else np.inf


@inline_kernel
def occupied_lanes(rows: int, leaf: int) -> int:
    return (1 << min(LANES, rows - leaf * LANES)) - 1


@kernel
def point_distances(
    blocks: Floats, leaf: int, points: Floats, position: int, manhattan: bool, limit: float
) -> Lanes:
    """From a point to each row of a leaf. The sums are left unfinished once none is below `limit`."""
    columns = points.shape[1]
    total = spread(0.0)
    for column in range(columns):
        gap = load(blocks, (leaf * columns + column) * LANES) - spread(points[np.uint64(position), column])
        total = total + (larger(gap, spread(0.0) - gap) if manhattan else gap * gap)
        if column % _COLUMNS_PER_CHECK == _COLUMNS_PER_CHECK - 1 and not below(total, spread(limit)):
            break
    return total


@kernel
def box_distances(blocks: Floats, leaf: int, low: Floats, high: Floats, node: int, manhattan: bool) -> Lanes:
    """From each row of a leaf to a node's box; to its farthest corner if `low` and `high` are swapped."""
    columns = low.shape[1]
    total = spread(0.0)
    for column in range(columns):
        values = load(blocks, (leaf * columns + column) * LANES)
        least, most = spread(low[np.uint64(node), column]), spread(high[np.uint64(node), column])
        gap = larger(larger(least - values, values - most), spread(0.0))
        total = total + (gap if manhattan else gap * gap)
    return total
