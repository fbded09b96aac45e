"""Finding each point's cheapest partner outside its own group, on a k-d tree.

The spanning tree and Ward's method both ask this. A pair costs its squared or Manhattan distance, changed
by a `term` of each point: for the spanning tree it is raised to the larger term (the core distance), and
for Ward it is divided by the sum of the terms (one over the cluster's size).
"""

from typing import NamedTuple

import numpy as np

from engine.compiling.compiler import helper_kernel, inline_kernel, kernel
from engine.compiling.simd import (
    LANES,
    Lanes,
    below,
    choose,
    first_lane,
    lane_count,
    larger,
    least,
    load_leaf,
    repeat_leaf,
    store,
)
from engine.distances.fans import fan_gaps
from engine.distances.kdtree import STACK_SIZE, KdTree
from engine.distances.leaf_search import (
    EVERY_LANE,
    Index,
    distances_among,
    lanes_near,
    stack_surroundings,
    tests_box,
)
from engine.distances.prefilter import screened_rows, screened_rows_by
from engine.support.arrays import Floats, Ints, Labels
from engine.support.threads import take_rows

_WORK_PER_FAN = 4

NOBODY = -1
MIXED = -1.0
"""The group of a node whose points are in several."""


class Search(NamedTuple):
    """Points by their position in the tree. Groups are numbered in floats, to be compared in lanes."""

    space: Index
    term: Floats
    node_term: Floats
    """Of the terms in each node, the one that makes pairs cheapest."""
    fan_term: Floats
    """The leaves' `node_term`, by their places in the fans."""
    group: Floats
    node_group: Floats
    group_limit: Floats
    """Just above the cheapest pair known for each group; empty while every point is a group.

    Threads race to lower it. A lost update only costs time.
    """
    partner: Labels
    cost: Floats
    """Of the pair with the partner; where that is NOBODY, a bound below which no pair lies."""
    ward: bool
    floored: bool
    """Whether the terms raise costs. Those of plain single linkage are all 0."""


def new_search(index: Index, terms: Floats, ward: bool) -> Search:
    """Every point in a group of its own. `terms` are by source row."""
    tree = index.tree
    count, nodes = len(tree.order), len(tree.start)
    term = np.ones(len(tree.leaves) * LANES)
    term[:count] = take_rows(terms, tree.order)
    search = Search(
        space=index,
        term=term,
        node_term=np.empty(nodes),
        fan_term=np.ones(len(index.fans.low) * LANES),
        group=np.arange(len(term), dtype=np.float64),
        node_group=np.full(nodes, MIXED),
        group_limit=np.empty(0),
        partner=np.full(count, NOBODY, np.int32),
        cost=np.zeros(count) if ward else term[:count].copy(),
        ward=ward,
        floored=not ward and bool(terms.any()),
    )
    _gather_terms(tree.start, tree.stop, tree.right, term, search.node_term, -1.0 if ward else 1.0)
    if len(index.fans.places):
        search.fan_term[index.fans.places] = search.node_term[tree.leaves]
    return search


@kernel
def _gather_terms(start: Ints, stop: Ints, right: Ints, term: Floats, node_term: Floats, sign: float) -> None:
    for node in range(len(start) - 1, -1, -1):
        if right[node] >= 0:
            best = min(sign * node_term[node + 1], sign * node_term[right[node]])
        else:
            best = np.inf
            for position in range(start[node], stop[node]):
                best = min(best, sign * term[position])
        node_term[node] = sign * best


@helper_kernel
def just_above(cost: float) -> float:
    """A limit that lets ties through, so that the winner among them does not depend on a race."""
    return cost * (1 + 1e-15) + 1e-300


@inline_kernel
def new_scratch() -> tuple[Floats, Floats, Ints]:
    return np.empty(LANES), np.empty(LANES), np.empty(STACK_SIZE, np.int64)


@kernel
def find_partners(search: Search, leaf: int, asking: int, scratch: tuple[Floats, Floats, Ints]) -> int:
    """Find partners for the lanes `asking` of a leaf, within their groups' limits. Returns the work done.

    The nodes are visited in an order that depends on the leaf alone, and the first of equal pairs wins.
    """
    index, tree, ward = search.space, search.space.tree, search.ward
    limits, stack = scratch[0], scratch[2]
    reaches = scratch[1] if ward else limits
    base, home = leaf * LANES, tree.leaves[leaf]
    store(limits, 0, repeat_leaf(np.inf))
    _tighten(search, base, asking, limits)

    top, work, found = stack_surroundings(tree, leaf, stack), 0, 0
    while top:
        top -= 1
        node = stack[top]
        near, node_term = asking, repeat_leaf(search.node_term[node])
        if search.node_group[node] != MIXED:
            near &= _unequal(load_leaf(search.group, base), repeat_leaf(search.node_group[node]))
        if search.floored:
            near &= below(larger(load_leaf(search.term, base), node_term), load_leaf(limits, 0))
        if not near:
            continue
        if ward:
            store(reaches, 0, load_leaf(limits, 0) * (load_leaf(search.term, base) + node_term))
        work += 2 if tests_box(index, node) else 1 + lane_count(near) // 8
        near = lanes_near(index, node, index, leaf, near, reaches)
        if not near:
            continue
        right, fan = tree.right[node], index.fans.of_node[node]
        if right >= 0 and fan < 0:
            left_first = int(not tests_box(index, right) or _left_is_nearer(tree, home, node))
            stack[top + left_first], stack[top + 1 - left_first] = node + 1, right
            top += 2
        else:
            if right >= 0:
                work += _WORK_PER_FAN * lane_count(near)
                improved = _scan_fan(search, base, near, fan, tree.start[node], limits)
            else:
                work += lane_count(near)
                improved = _scan(search, base, near, tree.start[node], limits, reaches)
            found |= improved
            if improved and len(search.group_limit):
                _publish(search, base, improved, limits)
                _tighten(search, base, asking, limits)

    while asking:
        lane = first_lane(asking)
        asking &= asking - 1
        point = np.uint64(base + lane)
        is_sure = (found >> lane & 1) & (search.cost[point] == limits[lane])  # or its group cut it short
        search.partner[point] = search.partner[point] if is_sure else NOBODY
        search.cost[point] = limits[lane]
    return work


@helper_kernel
def _scan(search: Search, base: int, lanes: int, other: int, limits: Floats, reaches: Floats) -> int:
    """Offer the leaf at position `other` to some lanes. Returns those that took a partner from it."""
    improved = 0
    while lanes:
        lane = first_lane(lanes)
        lanes &= lanes - 1
        improved |= _offer(search, base, lane, other, EVERY_LANE, reaches[np.uint64(lane)], limits) << lane
    return improved


@helper_kernel
def _scan_fan(search: Search, base: int, lanes: int, fan: int, first: int, limits: Floats) -> int:
    """As `_scan`, for the leaves of a fan that starts at position `first`."""
    screen, terms, improved = search.space.screen, load_leaf(search.fan_term, fan * LANES), 0
    while lanes:
        lane = first_lane(lanes)
        lanes &= lanes - 1
        gaps, limit = fan_gaps(search.space.fans, fan, screen, base + lane), limits[np.uint64(lane)]
        own_term = search.term[np.uint64(base + lane)]
        if search.ward:
            leaves = below(gaps, repeat_leaf(limit) * (terms + repeat_leaf(own_term)))
        else:
            leaves = below(larger(gaps, terms), repeat_leaf(limit))
        while leaves:
            slot, limit = first_lane(leaves), limits[np.uint64(lane)]
            leaves &= leaves - 1
            other, leaf_term = first + slot * LANES, search.fan_term[np.uint64(fan * LANES + slot)]
            reach = limit * (own_term + leaf_term if search.ward else 1.0)
            rows = screened_rows(screen, base + lane, reach, screen, other // LANES)
            if rows and search.ward:
                reaches = repeat_leaf(limit) * (load_leaf(search.term, other) + repeat_leaf(own_term))
                rows = screened_rows_by(screen, base + lane, reaches, other // LANES)
            if rows:
                improved |= _offer(search, base, lane, other, rows, reach, limits) << lane
    return improved


@helper_kernel
def _offer(search: Search, base: int, lane: int, other: int, rows: int, reach: float, limits: Floats) -> int:
    """Offer some `rows` of the leaf at position `other` to one lane. Returns 1 if it took a partner."""
    index, partner, point = search.space, search.partner, np.uint64(base + lane)
    costs = distances_among(index, other // LANES, rows, index.tree.points, base + lane, reach)
    limit = limits[np.uint64(lane)]
    if search.ward:
        stretches = load_leaf(search.term, other) + repeat_leaf(search.term[point])
        if not below(costs, repeat_leaf(limit) * stretches):
            return 0
        costs = costs / stretches
    elif search.floored:
        costs = larger(larger(costs, load_leaf(search.term, other)), repeat_leaf(search.term[point]))
    outside = _unequal(load_leaf(search.group, other), repeat_leaf(search.group[point]))
    costs = choose(outside, costs, repeat_leaf(np.inf))
    lowest = least(costs)
    is_better = lowest < limit
    best = other + first_lane(~below(repeat_leaf(lowest), costs))
    partner[point] += (best - partner[point]) * is_better
    search.cost[point] = lowest if is_better else search.cost[point]
    limits[np.uint64(lane)] = min(lowest, limit)
    return int(np.int64(is_better))


@helper_kernel
def _publish(search: Search, base: int, lanes: int, limits: Floats) -> None:
    while lanes:
        lane = np.uint64(first_lane(lanes))
        lanes &= lanes - 1
        own = np.uint64(int(search.group[np.uint64(base) + lane]))
        search.group_limit[own] = min(search.group_limit[own], just_above(limits[lane]))


@helper_kernel
def _tighten(search: Search, base: int, lanes: int, limits: Floats) -> None:
    while lanes and len(search.group_limit):
        lane = np.uint64(first_lane(lanes))
        lanes &= lanes - 1
        own = np.uint64(int(search.group[np.uint64(base) + lane]))
        limits[lane] = min(limits[lane], search.group_limit[own])


@helper_kernel
def _unequal(first: Lanes, second: Lanes) -> int:
    lanes: int = below(first, second) | below(second, first)
    return lanes


@helper_kernel
def _left_is_nearer(tree: KdTree, home: int, node: int) -> bool:
    low, high, lead = tree.low, tree.high, 0.0
    own, left, right = np.uint64(home), np.uint64(node + 1), np.uint64(tree.right[node])
    for column in range(low.shape[1]):
        middle = (low[own, column] + high[own, column]) / 2
        lead += max(low[right, column] - middle, middle - high[right, column], 0.0)
        lead -= max(low[left, column] - middle, middle - high[left, column], 0.0)
    return lead > 0
