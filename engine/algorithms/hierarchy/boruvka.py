"""Borůvka's minimum spanning tree: in each round, every group takes its shortest edge to another.

A point keeps its partner for as long as that lies outside its group, and searches again only if it might
still beat the best edge that its group knows.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from engine.algorithms.hierarchy.cheapest_edge import (
    MIXED,
    NOBODY,
    Search,
    find_partners,
    just_above,
    new_scratch,
    new_search,
)
from engine.algorithms.hierarchy.linkage_matrix import Merges, room_for_merges
from engine.compiling.compiler import kernel
from engine.compiling.simd import LANES, lane_count
from engine.distances.leaf_search import WORK_PER_CALL, Index, map_leaves, occupied_lanes
from engine.distances.union_find import find, new_sets, number_sets
from engine.support.arrays import Floats, Ints
from engine.support.threads import map_chunks

_LEAVES_PER_TASK = 2048


def boruvka_edges(index: Index, floors: Floats) -> Iterator[Merges]:
    """The edges after each round. Lengths are Manhattan or squared, and no less than either end's floor."""
    tree = index.tree
    count, columns = tree.points.shape
    search, edges = new_search(index, floors, False), room_for_merges(count)
    sizes, resting = np.ones(count, np.int64), -1
    yield edges.head(0)
    while len(sizes) > 1:
        map_leaves(partial(_search_leaves, search, resting), 0, len(tree.leaves), columns)
        sets, renamed = new_sets(len(sizes)), np.empty(len(sizes), np.int64)
        _join_groups(search, resting, _contenders(search), sets, renamed, edges)
        group_count = number_sets(sets, renamed)
        sizes = _new_sizes(sizes, renamed, np.zeros(group_count, np.int64))
        yield edges.head(count - group_count)
        if group_count > 1:
            resting = int(sizes.argmax())  # one group need not search, since all the others do
            search = search._replace(group_limit=np.full(group_count, np.inf))
            map_chunks(partial(_rename_points, search, renamed), len(tree.leaves), _LEAVES_PER_TASK)
            map_chunks(partial(_review_partners, search), count, _LEAVES_PER_TASK * LANES)
            _group_inner_nodes(tree.right, search.node_group)


def _contenders(search: Search) -> Ints:
    """The few points whose edge may be their group's shortest. In the first round, none is listed."""
    count = len(search.cost) if len(search.group_limit) else 0
    parts = map_chunks(partial(_within_limits, search), count, _LEAVES_PER_TASK * LANES)
    return np.concatenate(parts or [np.empty(0, np.int64)])


@kernel
def _within_limits(search: Search, first: int, end: int) -> Ints:
    group, group_limit, partner, cost = search.group, search.group_limit, search.partner, search.cost
    points, count = np.empty(end - first, np.int64), np.uint64(0)
    for point in range(np.uint64(first), np.uint64(end)):
        points[count] = point
        count += np.uint64(
            (partner[point] != NOBODY) & (cost[point] <= group_limit[np.uint64(int(group[point]))])
        )
    return points[:count]


@kernel
def _search_leaves(search: Search, resting: int, first: int, end: int) -> int:
    group, group_limit, partner, cost = search.group, search.group_limit, search.partner, search.cost
    scratch, work = new_scratch(), 0
    for leaf in range(first, end):
        if work * search.space.blocks.shape[1] > WORK_PER_CALL:
            return leaf
        asking = occupied = occupied_lanes(len(cost), leaf)
        for lane in range(lane_count(occupied) if len(group_limit) else 0):
            point = np.uint64(leaf * LANES + lane)
            own = int(group[point])
            hopeful = (partner[point] == NOBODY) & (cost[point] < group_limit[np.uint64(own)])
            asking ^= int(not (hopeful & (own != resting))) << lane
        if asking:
            work += find_partners(search, leaf, asking, scratch)
    return end


@kernel
def _join_groups(
    search: Search, resting: int, contenders: Ints, sets: Ints, chosen: Ints, edges: Merges
) -> None:
    """Add each group's shortest edge. Edges that would close a ring are all equal, so one is dropped.

    In the first round there are no limits, and each point is its own group's choice.
    """
    group, shortest, partner, cost = search.group, search.group_limit, search.partner, search.cost
    for own in range(len(shortest)):
        shortest[own] = np.inf
    for member in contenders:
        slot = np.uint64(int(group[member]))
        if cost[member] < shortest[slot]:
            shortest[slot], chosen[slot] = cost[member], member
    done, order = len(cost) - len(sets), search.space.tree.order
    for own in range(len(sets)):
        if own != resting and done < len(edges.heights):
            point = np.uint64(chosen[own] if len(shortest) else own)
            other = np.uint64(partner[point])
            first, second = find(sets, own), find(sets, int(group[other]))
            sets[max(first, second)] = min(first, second)
            # Writing every edge and counting the new ones is faster than a branch that guesses.
            edges.first[done], edges.second[done] = order[point], order[other]
            edges.heights[done] = cost[point]
            done += first != second


@kernel
def _new_sizes(sizes: Ints, renamed: Ints, new_sizes: Ints) -> Ints:
    for own in range(len(sizes)):
        new_sizes[renamed[own]] += sizes[own]
    return new_sizes


@kernel
def _rename_points(search: Search, renamed: Ints, first: int, end: int) -> None:
    group, count = search.group, len(search.cost)
    for leaf in range(first, end):
        leading, pure = renamed[int(group[leaf * LANES])], True
        for point in range(np.uint64(leaf * LANES), np.uint64(min(count, (leaf + 1) * LANES))):
            own = renamed[np.uint64(int(group[point]))]
            group[point] = own
            pure &= own == leading
        search.node_group[search.space.tree.leaves[leaf]] = leading if pure else MIXED


@kernel
def _review_partners(search: Search, first: int, end: int) -> None:
    """Drop the partners that have joined the point's own group. The others set the groups' limits."""
    group, group_limit, partner, cost = search.group, search.group_limit, search.partner, search.cost
    for point in range(np.uint64(first), np.uint64(end)):
        if partner[point] != NOBODY:
            own = np.uint64(int(group[point]))
            outside = group[np.uint64(partner[point])] != group[point]
            group_limit[own] = min(group_limit[own], just_above(cost[point]) if outside else np.inf)
            partner[point] = partner[point] if outside else NOBODY


@kernel
def _group_inner_nodes(right: Ints, node_group: Floats) -> None:
    for node in range(len(right) - 1, -1, -1):
        if right[node] >= 0:
            node_group[node] = (
                node_group[node + 1] if node_group[node + 1] == node_group[right[node]] else MIXED
            )
