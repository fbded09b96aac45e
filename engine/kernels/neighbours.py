"""Exact nearest neighbours."""

from functools import partial

import numpy as np

from engine.arrays import Floats, Ints
from engine.kernels.compiler import kernel
from engine.kernels.helpers import helper_kernel
from engine.kernels.kdtree import STACK_SIZE, KdTree, build_tree
from engine.kernels.lanes import LANES, below, first_lane, lane_count, spread, store
from engine.kernels.leaf_search import (
    WORK_PER_CALL,
    box_distances,
    lanes_near,
    leaf_blocks,
    map_leaves,
    occupied_lanes,
    point_distances,
    tests_box,
)
from engine.kernels.screen import Screen, make_screen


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
    indices, distances = np.empty(shape, np.int64), np.empty(shape)
    if not len(indices):
        return indices, distances
    tree = asking = build_tree(points, LANES)
    blocks = asking_blocks = leaf_blocks(tree.points)
    screen = asking_screen = make_screen(tree.points, manhattan)
    if queries is not None:
        asking = build_tree(queries, LANES)
        asking_blocks, asking_screen = (
            leaf_blocks(asking.points),
            make_screen(asking.points, manhattan, screen),
        )
    sides = (tree, blocks, screen, asking, asking_blocks, asking_screen)
    search = partial(_search, *sides, queries is None, manhattan, count, indices, distances)
    map_leaves(search, 0, len(asking.leaves), points.shape[1])
    return indices, distances


@kernel
def _search(
    tree: KdTree,
    blocks: Floats,
    screen: Screen,
    asking: KdTree,
    asking_blocks: Floats,
    asking_screen: Screen,
    is_own: bool,
    manhattan: bool,
    count: int,
    indices: Ints,
    distances: Floats,
    first: int,
    end: int,
) -> int:
    """Answer the queries of some leaves. Each scans the rows round it first, to start with a tight bound."""
    start, stop, right, low, high, queries = (
        tree.start,
        tree.stop,
        tree.right,
        tree.low,
        tree.high,
        asking.points,
    )
    heaps, found = np.empty((LANES, count)), np.empty((LANES, count), np.int64)
    bounds, measured = np.empty(LANES), np.empty(LANES)
    homes, stack = np.empty(LANES, np.int64), np.empty(STACK_SIZE, np.int64)
    work = 0
    for leaf in range(first, end):
        if work * (queries.shape[1] + count) > WORK_PER_CALL:
            return leaf
        base, occupied = leaf * LANES, occupied_lanes(len(queries), leaf)
        for lane in range(lane_count(occupied)):
            own = base + lane if is_own else -1
            if lane == 0 or not is_own:
                home = _home(start, stop, right, low, high, queries, base + lane, own, count)
            homes[lane] = home
            for slot in range(count):
                heaps[lane, slot], found[lane, slot] = np.inf, 0
            if is_own:  # below any distance, so that it comes before its duplicates
                _replace_farthest(heaps, found, lane, count, -1.0, own)
            for other in range(start[home] // LANES, (stop[home] + LANES - 1) // LANES):
                _scan(blocks, other, queries, base + lane, own, manhattan, heaps, found, measured)
            bounds[lane] = heaps[lane, 0]
        stack[0], top = 0, 1
        while top:
            top -= 1
            node = stack[top]
            near = lanes_near(
                tree, screen, node, asking_blocks, asking_screen, leaf, occupied, bounds, manhattan
            )
            work += 2 + lane_count(near)
            if near and right[node] >= 0:
                left_first = 1
                if tests_box(tree, screen, right[node]):
                    leftwards = below(
                        box_distances(asking_blocks, leaf, low, high, node + 1, manhattan),
                        box_distances(asking_blocks, leaf, low, high, right[node], manhattan),
                    )
                    left_first = int(2 * lane_count(leftwards & near) > lane_count(near))
                stack[top + left_first], stack[top + 1 - left_first] = node + 1, right[node]
                top += 2
                continue
            while near:
                lane = first_lane(near)
                near &= near - 1
                if not start[homes[lane]] <= start[node] < stop[homes[lane]]:
                    other, nobody = start[node] // LANES, np.int64(-1)
                    _scan(blocks, other, queries, base + lane, nobody, manhattan, heaps, found, measured)
                    bounds[lane] = heaps[lane, 0]
        for lane in range(lane_count(occupied)):
            _write_out(
                heaps, found, lane, tree.order, manhattan, indices, distances, asking.order[base + lane]
            )
    return end


@helper_kernel
def _home(
    start: Ints,
    stop: Ints,
    right: Ints,
    low: Floats,
    high: Floats,
    queries: Floats,
    query: int,
    own: int,
    count: int,
) -> int:
    """The smallest node that lies round the query (round position `own`, if it has one) with `count` rows."""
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
def _scan(
    blocks: Floats,
    leaf: int,
    queries: Floats,
    query: int,
    skipped: int,
    manhattan: bool,
    heaps: Floats,
    found: Ints,
    measured: Floats,
) -> None:
    """Offer a leaf's rows to the query's heap."""
    heap = query % LANES
    lanes = point_distances(blocks, leaf, queries, query, manhattan, heaps[heap, 0])
    nearer = below(lanes, spread(heaps[heap, 0]))
    store(measured, 0, lanes)
    while nearer:
        lane = first_lane(nearer)
        nearer &= nearer - 1
        if measured[lane] < heaps[heap, 0] and leaf * LANES + lane != skipped:
            _replace_farthest(heaps, found, heap, heaps.shape[1], measured[lane], leaf * LANES + lane)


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
    heaps: Floats,
    found: Ints,
    heap: int,
    order: Ints,
    manhattan: bool,
    indices: Ints,
    distances: Floats,
    row: int,
) -> None:
    """Empty a heap into a row of the answer, farthest first, as far as the answer has columns."""
    last = heaps.shape[1] - 1
    for column in range(indices.shape[1] - 1, -1, -1):
        distance = max(heaps[heap, 0], 0.0)
        indices[row, column] = order[found[heap, 0]]
        distances[row, column] = distance if manhattan else np.sqrt(distance)
        _replace_farthest(heaps, found, heap, last, heaps[heap, last], found[heap, last])
        last -= 1
