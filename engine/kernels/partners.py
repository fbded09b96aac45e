"""Finding each point's cheapest partner outside its own group, on a k-d tree.

The spanning tree and Ward's method both ask this. A pair costs its squared or Manhattan distance, changed
by a `term` of each point: for the spanning tree it is raised to the larger term (the core distance), and
for Ward it is divided by the sum of the terms (one over the cluster's size).
"""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints, Labels
from engine.kernels.compiler import inline_kernel, kernel
from engine.kernels.kdtree import STACK_SIZE, KdTree
from engine.kernels.lanes import LANES, Lanes, below, first_lane, lane_count, larger, load, spread, store
from engine.kernels.leaf_search import box_distances, leaf_blocks, point_distances

NOBODY = -1
MIXED = -1.0
"""The group of a node whose points are in several."""


class Search(NamedTuple):
    """Points by their position in the tree. Groups are numbered in floats, to be compared in lanes."""

    tree: KdTree
    blocks: Floats
    term: Floats
    node_term: Floats
    """Of the terms in each node, the one that makes pairs cheapest."""
    group: Floats
    node_group: Floats
    group_limit: Floats
    """Just above the cheapest pair known for each group. Threads race to lower it, which is harmless."""
    partner: Labels
    cost: Floats
    """Of the pair with the partner; where that is NOBODY, a bound below which no pair lies."""
    manhattan: bool
    ward: bool


def new_search(tree: KdTree, terms: Floats, manhattan: bool, ward: bool) -> Search:
    """Every point in a group of its own. `terms` are by source row."""
    count, nodes = len(tree.order), len(tree.start)
    term = np.ones(len(tree.leaves) * LANES)
    term[:count] = terms.take(tree.order)
    search = Search(
        tree=tree,
        blocks=leaf_blocks(tree.points),
        term=term,
        node_term=np.empty(nodes),
        group=np.arange(len(term), dtype=np.float64),
        node_group=np.full(nodes, MIXED),
        group_limit=np.full(count, np.inf),
        partner=np.full(count, NOBODY, np.int32),
        cost=np.zeros(count) if ward else term[:count].copy(),
        manhattan=manhattan,
        ward=ward,
    )
    _gather_terms(tree.start, tree.stop, tree.right, term, search.node_term, -1.0 if ward else 1.0)
    return search


@kernel
def _gather_terms(start: Ints, stop: Ints, right: Ints, term: Floats, node_term: Floats, sign: float) -> None:
    for node in range(len(start) - 1, -1, -1):
        if right[node] >= 0:
            least = min(sign * node_term[node + 1], sign * node_term[right[node]])
        else:
            least = np.inf
            for position in range(start[node], stop[node]):
                least = min(least, sign * term[position])
        node_term[node] = sign * least


@inline_kernel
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
    tree, blocks, term, node_term, group, node_group, group_limit, partner, cost, manhattan, ward = search
    points, start, right, low, high = tree.points, tree.start, tree.right, tree.low, tree.high
    limits, measured, stack = scratch
    measured_bits = measured.view(np.int64)
    base, home = leaf * LANES, tree.leaves[leaf]
    groups, terms = load(group, base), load(term, base)
    lanes = asking
    while lanes:
        lane = first_lane(lanes)
        lanes &= lanes - 1
        limits[lane], partner[base + lane] = group_limit[int(group[base + lane])], NOBODY

    node = top = work = 0
    while node != home:  # the siblings of the path to the leaf, so that the nearest is popped first
        goes_left = base < start[right[node]]
        stack[top] = right[node] if goes_left else node + 1
        node = node + 1 if goes_left else right[node]
        top += 1
    stack[top] = home
    top += 1
    while top:
        top -= 1
        node = stack[top]
        near = asking & _unequal(groups, spread(node_group[node]))
        if not near:
            continue
        distances = box_distances(blocks, leaf, low, high, node, manhattan)
        near &= _cheaper(distances, terms, spread(node_term[node]), load(limits, 0), ward)
        work += 2
        if near and right[node] >= 0:
            left_first = int(_left_is_nearer(low, high, home, node + 1, right[node]))
            stack[top + left_first], stack[top + 1 - left_first] = node + 1, right[node]
            top += 2
            continue
        other = start[node]
        work += lane_count(near)
        while near:
            lane = first_lane(near)
            near &= near - 1
            point = base + lane
            own_group, own_term = group[point], term[point]
            limit = limits[lane] = min(limits[lane], group_limit[int(own_group)])
            reach = limit * (own_term + node_term[node]) if ward else limit
            distances = point_distances(blocks, other // LANES, points, point, manhattan, reach)
            offers = _cheaper(distances, load(term, other), spread(own_term), spread(limit), ward)
            offers &= _unequal(load(group, other), spread(own_group))
            if not offers:
                continue
            if ward:
                store(measured, 0, distances)
                for i in range(np.uint64(LANES)):
                    measured[i] /= own_term + term[np.uint64(other) + i]
            else:
                store(measured, 0, larger(larger(distances, load(term, other)), spread(own_term)))
            best = _cheapest_lane(measured_bits, offers)
            partner[point] = other + best
            limits[lane] = cost[point] = measured[best]
            group_limit[int(own_group)] = min(group_limit[int(own_group)], just_above(measured[best]))

    while asking:
        lane = first_lane(asking)
        asking &= asking - 1
        if cost[base + lane] != limits[lane]:  # another point of the group cut the search short
            partner[base + lane], cost[base + lane] = NOBODY, limits[lane]
    return work


@inline_kernel
def _unequal(first: Lanes, second: Lanes) -> int:
    lanes: int = below(first, second) | below(second, first)
    return lanes


@inline_kernel
def _cheaper(distances: Lanes, terms: Lanes, other_terms: Lanes, limits: Lanes, ward: bool) -> int:
    lanes: int = (
        below(distances, limits * (terms + other_terms))
        if ward
        else below(larger(larger(distances, terms), other_terms), limits)
    )
    return lanes


@kernel
def _cheapest_lane(bits: Ints, offers: int) -> int:
    """Floats that are not negative have the order of their bits, and a minimum of integers vectorises."""
    least = 2**63 - 1
    for lane in range(LANES):
        least = min(least, bits[lane] if offers >> lane & 1 else 2**63 - 1)
    equal = 0
    for lane in range(LANES):
        equal |= np.int64(bits[lane] == least) << lane
    best: int = first_lane(equal & offers)
    return best


@kernel
def _left_is_nearer(low: Floats, high: Floats, home: int, left: int, right: int) -> bool:
    lead = 0.0
    for column in range(low.shape[1]):
        middle = (low[home, column] + high[home, column]) / 2
        lead += max(low[right, column] - middle, middle - high[right, column], 0.0)
        lead -= max(low[left, column] - middle, middle - high[left, column], 0.0)
    return lead > 0
