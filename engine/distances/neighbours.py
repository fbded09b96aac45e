"""Exact nearest neighbours."""

from functools import partial
from typing import NamedTuple

import numpy as np

from engine.compiling.compiler import helper_kernel, kernel
from engine.compiling.simd import LANES, below, first_lane, lane_count, repeat_leaf, store
from engine.distances import ruler
from engine.distances.fans import fan_gaps
from engine.distances.kdtree import STACK_SIZE, KdTree
from engine.distances.leaf_search import (
    EVERY_LANE,
    WORK_PER_CALL,
    Index,
    box_distances,
    build_index,
    distances_among,
    lanes_near,
    map_leaves,
    occupied_lanes,
    tests_box,
)
from engine.distances.prefilter import screened_rows
from engine.support.arrays import Floats, Ints


def nearest_neighbours(
    points: Floats, count: int, *, queries: Floats | None = None, manhattan: bool = False
) -> tuple[Ints, Floats]:
    """The `count` nearest points to each query, and their rising distances: both queries x count.

    Without queries, each point is asked for, and is its own first. Which of several equally near points
    is returned depends on the order of the rows.
    """
    return _neighbours(points, count, count, queries, manhattan)


def neighbour_distance(
    points: Floats, count: int, *, queries: Floats | None = None, manhattan: bool = False
) -> Floats:
    """The last column of the distances of `nearest_neighbours`, without the memory for the others."""
    return _neighbours(points, count, 1, queries, manhattan)[1].ravel()


def _neighbours(
    points: Floats, count: int, kept: int, queries: Floats | None, manhattan: bool
) -> tuple[Ints, Floats]:
    if not 1 <= count <= len(points):
        raise ValueError(f"{len(points)} points cannot give {count} neighbours")
    shape = (len(points if queries is None else queries), kept)
    if len(points) * shape[0] <= ruler.FEW_POINTS**2 and count <= ruler.FEW_NEIGHBOURS:
        plain = ruler.Ruler("manhattan") if manhattan else ruler.EUCLIDEAN
        indices, distances = plain.nearest_of_all(points, count, queries)
        return indices[:, -kept:], distances[:, -kept:]
    indices, distances = np.empty(shape, np.int64), np.empty(shape)
    if not len(indices):
        return indices, distances
    index = build_index(points, manhattan)
    asking = index if queries is None else build_index(queries, manhattan, index)
    search = partial(_search, index, asking, queries is None, int(count), indices, distances)
    map_leaves(search, 0, len(asking.blocks), points.shape[1])
    return indices, distances


class _Scratch(NamedTuple):
    """The state of one leaf's queries, a lane each."""

    heaps: Floats
    """The nearest distances so far, as a heap with the farthest first."""
    found: Ints
    """The position that goes with each of them."""
    bounds: Floats
    homes: Ints
    measured: Floats
    stack: Ints


@kernel
def _search(
    index: Index,
    asking: Index,
    is_own: bool,
    count: int,
    indices: Ints,
    distances: Floats,
    first: int,
    end: int,
) -> int:
    scratch = _Scratch(
        np.empty((LANES, count)),
        np.empty((LANES, count), np.int64),
        np.zeros(LANES),
        np.empty(LANES, np.int64),
        np.empty(LANES),
        np.empty(STACK_SIZE, np.int64),
    )
    work = 0
    for leaf in range(first, end):
        if work * (index.blocks.shape[1] + count) > WORK_PER_CALL:
            return leaf
        _scan_homes(index, asking, leaf, is_own, scratch)
        work += _scan_elsewhere(index, asking, leaf, scratch)
        _write_out(index, asking, leaf, scratch, indices, distances)
    return end


@helper_kernel
def _scan_homes(index: Index, asking: Index, leaf: int, is_own: bool, scratch: _Scratch) -> None:
    """Fill each query's heap from the rows round it, so that the walk starts with a tight bound."""
    tree, queries, count, home = index.tree, asking.tree.points, scratch.heaps.shape[1], 0
    for lane in range(min(LANES, len(queries) - leaf * LANES)):
        query = leaf * LANES + lane
        own = query if is_own else -1
        if lane == 0 or not is_own:
            home = _home(tree, queries, query, own, count)
        scratch.homes[lane] = home
        for slot in range(count):
            scratch.heaps[lane, slot], scratch.found[lane, slot] = np.inf, 0
        if is_own:  # below any distance, so that it comes before its duplicates
            _replace_farthest(scratch.heaps, scratch.found, lane, count, -1.0, own)
        for other in range(tree.start[home] // LANES, (tree.stop[home] + LANES - 1) // LANES):
            _scan(index, other, EVERY_LANE, queries, query, own, scratch)


@helper_kernel
def _home(tree: KdTree, queries: Floats, query: int, own: int, count: int) -> int:
    """The smallest node of `count` rows round the query, or round position `own` if it has one."""
    start, stop, right, low, high = tree.start, tree.stop, tree.right, tree.low, tree.high
    node = 0
    while right[node] >= 0:
        child = right[node]
        if own >= 0:
            goes_left = own < start[child]
        else:
            lead = 0.0
            for column in range(queries.shape[1]):
                value = queries[query, column]
                lead += max(low[child, column] - value, value - high[child, column], 0.0)
                lead -= max(low[node + 1, column] - value, value - high[node + 1, column], 0.0)
            goes_left = lead > 0
        if goes_left:
            child = node + 1
        if stop[child] - start[child] < count:
            break
        node = child
    return node


@helper_kernel
def _scan_elsewhere(index: Index, asking: Index, leaf: int, scratch: _Scratch) -> int:
    """Walk the tree, first into the child that is nearer to most of the queries. Returns the work done."""
    tree, queries, stack, bounds = index.tree, asking.tree.points, scratch.stack, scratch.bounds
    occupied = occupied_lanes(len(queries), leaf)
    stack[0], top, work = 0, 1, 0
    while top:
        top -= 1
        node = stack[top]
        near = lanes_near(index, node, asking, leaf, occupied, bounds)
        work += 2 + lane_count(near)
        fan = index.fans.of_node[node]
        if near and tree.right[node] >= 0 and fan < 0:
            left_first = 1
            if tests_box(index, tree.right[node]):
                leftwards = below(
                    box_distances(asking.blocks, leaf, tree.low, tree.high, node + 1, index.manhattan),
                    box_distances(
                        asking.blocks, leaf, tree.low, tree.high, tree.right[node], index.manhattan
                    ),
                )
                left_first = int(2 * lane_count(leftwards & near) > lane_count(near))
            stack[top + left_first], stack[top + 1 - left_first] = node + 1, tree.right[node]
            top += 2
            continue
        while near:
            lane = first_lane(near)
            near &= near - 1
            home, query, others = scratch.homes[lane], leaf * LANES + lane, 1
            if fan >= 0:
                others = below(fan_gaps(index.fans, fan, asking.screen, query), repeat_leaf(bounds[lane]))
                work += lane_count(others)
            while others:
                other, rows = tree.start[node] // LANES + first_lane(others), EVERY_LANE
                others &= others - 1
                if fan >= 0:
                    rows = screened_rows(asking.screen, query, bounds[lane], index.screen, other)
                if rows and not tree.start[home] <= other * LANES < tree.stop[home]:
                    _scan(index, other, rows, queries, query, len(tree.order), scratch)
    return work


@helper_kernel
def _scan(
    index: Index, leaf: int, rows: int, queries: Floats, query: int, skipped: int, scratch: _Scratch
) -> None:
    """Offer some of a leaf's rows, but for position `skipped`, to the query's heap."""
    heaps, measured, heap = scratch.heaps, scratch.measured, query % LANES
    lanes = distances_among(index, leaf, rows, queries, query, heaps[heap, 0])
    nearer = below(lanes, repeat_leaf(heaps[heap, 0]))
    store(measured, 0, lanes)
    while nearer:
        lane = first_lane(nearer)
        nearer &= nearer - 1
        if measured[lane] < heaps[heap, 0] and leaf * LANES + lane != skipped:
            _replace_farthest(heaps, scratch.found, heap, heaps.shape[1], measured[lane], leaf * LANES + lane)
    scratch.bounds[heap] = heaps[heap, 0]


@helper_kernel
def _replace_farthest(
    heaps: Floats, found: Ints, heap: int, size: int, distance: float, position: int
) -> None:
    slot, child = 0, 1
    while child < size:
        child += heaps[heap, min(child + 1, size - 1)] > heaps[heap, child]
        if heaps[heap, child] <= distance:
            break
        heaps[heap, slot], found[heap, slot] = heaps[heap, child], found[heap, child]
        slot, child = child, 2 * child + 1
    heaps[heap, slot], found[heap, slot] = distance, position


@helper_kernel
def _write_out(
    index: Index, asking: Index, leaf: int, scratch: _Scratch, indices: Ints, distances: Floats
) -> None:
    """Empty each heap into its row of the answer, farthest first, as far as the answer has columns."""
    heaps, found = scratch.heaps, scratch.found
    for lane in range(min(LANES, len(indices) - leaf * LANES)):
        row, last = asking.tree.order[leaf * LANES + lane], heaps.shape[1] - 1
        for column in range(indices.shape[1] - 1, -1, -1):
            distance = max(heaps[lane, 0], 0.0)
            indices[row, column] = index.tree.order[found[lane, 0]]
            distances[row, column] = distance if index.manhattan else np.sqrt(distance)
            _replace_farthest(heaps, found, lane, last, heaps[lane, last], found[lane, last])
            last -= 1
