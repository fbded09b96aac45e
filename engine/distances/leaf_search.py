"""Searching a k-d tree a leaf at a time: what the neighbour search and DBSCAN have in common.

A leaf's rows walk the tree together. Where boxes prune, this is a tree search; in many dimensions, where
they do not, the same walk is a blocked brute force. Distances here are squared unless they are Manhattan,
and are summed in column order without fusing, so a box's bound is never on the wrong side of a distance.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from engine.compiling.compiler import helper_kernel, kernel
from engine.compiling.simd import (
    LANES,
    Lanes,
    aligned_blocks,
    below,
    choose,
    first_lane,
    lane_count,
    larger,
    load_leaf,
    repeat_leaf,
    smaller,
)
from engine.distances.fans import Fans, fans_pay, make_fans
from engine.distances.kdtree import KdTree, build_tree
from engine.distances.prefilter import FEWEST_COLUMNS, Screen, make_screen, screened_lanes
from engine.jobs import check_cancelled
from engine.support.arrays import Floats, Ints
from engine.support.threads import map_chunks

WORK_PER_CALL = 2**21
"""Columns of a leaf that a kernel measures before it returns, so that Stop is seen."""

EVERY_LANE = cast(int, np.int64(2**LANES - 1))  # a plain number would compile each helper twice

_SMALLEST_WIDE_BOX = 8 * LANES
"""In wide data, testing the box of fewer rows than this costs more than it saves."""
_COLUMNS_PER_CHECK = 16
_FEW_ROWS = 4


class Index(NamedTuple):
    """Points in every form that a search reads."""

    tree: KdTree
    blocks: Floats
    fans: Fans
    screen: Screen
    manhattan: bool


def build_index(points: Floats, manhattan: bool, like: Index | None = None, fanned: bool = True) -> Index:
    """Queries are indexed too, `like` the points that they are to meet."""
    tree = build_tree(points, LANES)
    fanned = fanned and not manhattan and like is None and fans_pay(*points.shape)
    if like is None:
        screen = make_screen(tree.points, fanned or (points.shape[1] >= FEWEST_COLUMNS and not manhattan))
    else:
        screen = make_screen(tree.points, len(like.screen.rows) > 0, like.screen)
    return Index(tree, leaf_blocks(tree.points), make_fans(tree, screen, fanned), screen, bool(manhattan))


def leaf_blocks(points: Floats) -> Floats:
    """The points of a tree with leaves of LANES rows, as leaves x columns x lanes."""
    blocks = aligned_blocks(len(points), points.shape[1], np.float64)
    map_chunks(partial(_transpose, points, blocks), len(blocks), 2**12 // points.shape[1])
    return blocks


def map_leaves(search: Callable[[int, int], int], first: int, end: int, columns: int) -> None:
    """Run `search(first, end)` over leaves on all cores. It returns the first leaf it did not get to."""

    def finish(start: int, stop: int) -> None:
        leaf = first + start
        while leaf < first + stop:
            check_cancelled()
            leaf = search(leaf, first + stop)

    map_chunks(finish, end - first, max((end - first) // 16, 512 // columns**3))


@kernel
def _transpose(points: Floats, blocks: Floats, first: int, end: int) -> None:
    for leaf in range(first, end):
        for column in range(points.shape[1]):
            for lane in range(LANES):
                position = leaf * LANES + lane
                # A lane past the last row is infinitely far from everything.
                blocks[leaf, column, lane] = points[position, column] if position < len(points) else np.inf


@helper_kernel
def occupied_lanes(rows: int, leaf: int) -> int:
    return (1 << min(LANES, rows - leaf * LANES)) - 1


@helper_kernel
def stack_surroundings(tree: KdTree, leaf: int, stack: Ints) -> int:
    """Stack nodes that cover the tree: the leaf on top, then ever larger siblings. Returns how many."""
    right, node, top = tree.right, 0, 0
    while right[node] >= 0:
        goes_right = leaf * LANES >= tree.start[right[node]]
        stack[top], node = (node + 1, right[node]) if goes_right else (right[node], node + 1)
        top += 1
    stack[top] = node
    return top + 1


@helper_kernel
def point_distances(
    blocks: Floats, leaf: int, points: Floats, position: int, manhattan: bool, limit: float
) -> Lanes:
    """From a point to each row of a leaf. The sums are left unfinished once none is below `limit`."""
    # The choice is made here, since the compiler would leave it inside the loop.
    if manhattan:
        return _point_sums(blocks, leaf, points, position, np.bool_(True), limit)
    return _point_sums(blocks, leaf, points, position, np.bool_(False), limit)


@helper_kernel
def _point_sums(
    blocks: Floats, leaf: int, points: Floats, position: int, manhattan: np.bool_, limit: float
) -> Lanes:
    columns, total, first = points.shape[1], repeat_leaf(0.0), 0
    while True:  # in one loop, the compiler would make the comparison for every column
        end = min(columns, first + _COLUMNS_PER_CHECK)
        for column in range(first, end):
            value = repeat_leaf(points[np.uint64(position), np.uint64(column)])
            gap = load_leaf(blocks, (leaf * columns + column) * LANES) - value
            total = total + (larger(gap, repeat_leaf(0.0) - gap) if manhattan else gap * gap)
        if end == columns or not below(total, repeat_leaf(limit)):
            return total
        first = end


@helper_kernel
def distances_among(index: Index, leaf: int, rows: int, points: Floats, position: int, limit: float) -> Lanes:
    """As `point_distances`, where only some `rows` matter. A few take less reading than the leaf."""
    if lane_count(rows) > _FEW_ROWS:
        return point_distances(index.blocks, leaf, points, position, index.manhattan, limit)
    found = repeat_leaf(np.inf)
    while rows:
        other, squared = np.uint64(leaf * LANES + first_lane(rows)), 0.0
        for column in range(points.shape[1]):
            gap = index.tree.points[other, column] - points[np.uint64(position), column]
            squared += gap * gap
        found = choose(rows & -rows, repeat_leaf(squared), found)
        rows &= rows - 1
    return found


@helper_kernel
def box_distances(blocks: Floats, leaf: int, low: Floats, high: Floats, node: int, manhattan: bool) -> Lanes:
    """From each row of a leaf to a node's box."""
    if manhattan:
        return _box_sums(blocks, leaf, low, high, node, np.bool_(True))
    return _box_sums(blocks, leaf, low, high, node, np.bool_(False))


@helper_kernel
def _box_sums(blocks: Floats, leaf: int, low: Floats, high: Floats, node: int, manhattan: np.bool_) -> Lanes:
    columns, total = low.shape[1], repeat_leaf(0.0)
    for column in range(columns):
        values = load_leaf(blocks, (leaf * columns + column) * LANES)
        least, most = repeat_leaf(low[np.uint64(node), column]), repeat_leaf(high[np.uint64(node), column])
        gap = smaller(larger(values, least), most) - values
        total = total + (larger(gap, repeat_leaf(0.0) - gap) if manhattan else gap * gap)
    return total


@helper_kernel
def tests_box(index: Index, node: int) -> bool:
    size = index.tree.stop[node] - index.tree.start[node]
    return bool(
        index.screen.rows.shape[1] < FEWEST_COLUMNS
        or size >= min(_SMALLEST_WIDE_BOX, index.blocks.shape[1] ** 2)
    )


@helper_kernel
def lanes_near(index: Index, node: int, asking: Index, leaf: int, lanes: int, bounds: Floats) -> int:
    """Those `lanes` of a leaf of `asking` that may be nearer than their bound to some row of the node."""
    tree = index.tree
    if tests_box(index, node):
        gaps = box_distances(asking.blocks, leaf, tree.low, tree.high, node, index.manhattan)
        lanes &= below(gaps, load_leaf(bounds, 0))
    elif tree.right[node] < 0:
        lanes = screened_lanes(asking.screen, leaf, lanes, bounds, index.screen, tree.start[node] // LANES)
    return lanes
