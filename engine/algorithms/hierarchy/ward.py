"""Exact Ward linkage in linear memory, on a k-d tree of the clusters' centres.

Two clusters that are each other's nearest can merge at once, whatever else does: a merge never brings a
cluster nearer to a third. So rounds search on all cores and merge every such pair. Where rounds find few
pairs, as along a chain or round a hub, the nearest-neighbour chain takes over for a while.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.algorithms.hierarchy.cheapest_edge import NOBODY, Search, find_partners, new_scratch, new_search
from engine.algorithms.hierarchy.linkage_matrix import Merges, room_for_merges
from engine.compiling.compiler import helper_kernel, kernel
from engine.compiling.simd import LANES
from engine.distances.fans import copy_boxes
from engine.distances.leaf_search import WORK_PER_CALL, build_index, map_leaves
from engine.distances.prefilter import round_rows
from engine.distances.tiles import typical_row
from engine.support.arrays import Floats, Ints

_REBUILD_SHARE = 0.8
_CHAIN_SHARE = 0.75
_POOR_ROUND = 1 / 200


class _Clusters(NamedTuple):
    """By position in the tree. Times are counted in merges."""

    leaf: Ints
    size: Floats
    """0 for a cluster that was merged away."""
    height: Floats
    changed: Ints
    searched: Ints


def ward_merges(points: Floats, weights: Floats) -> Iterator[Merges]:
    """The merges so far, until the tree is whole. A height is the rise in the sum of squared errors."""
    count, columns = points.shape
    merges, done = room_for_merges(count), 0
    # Centres far from zero would lose digits with every merge.
    centres = points - typical_row(points)
    search, clusters = _arranged(centres, np.arange(count), weights, np.zeros(count))
    yield merges.head(0)
    while done < count - 1:
        alive, before = count - done, done
        if LANES < alive < _REBUILD_SHARE * len(clusters.size):
            search, clusters = _rebuilt(search, clusters)
        map_leaves(partial(_search_leaves, search, clusters, done), 0, len(search.space.tree.leaves), columns)
        done = _merge_mutual_pairs(search, clusters, merges, done)
        yield merges.head(done)
        if done - before <= alive * _POOR_ROUND:
            goal = count - max(1, int(_CHAIN_SHARE * len(clusters.size)) - 1 if alive > LANES else 1)
            chain, depth = np.empty(alive, np.int64), 0
            while done < goal:
                done, depth = _follow_chain(search, clusters, merges, chain, depth, done, goal)
                yield merges.head(done)


def _arranged(centres: Floats, leaf: Ints, size: Floats, height: Floats) -> tuple[Search, _Clusters]:
    index = build_index(centres, False)
    order = index.tree.order
    times = (np.zeros(len(leaf), np.int64) for _ in range(2))
    clusters = _Clusters(leaf.take(order), size.take(order), height.take(order), *times)
    return new_search(index, 1 / size, True), clusters


def _rebuilt(old_search: Search, old: _Clusters) -> tuple[Search, _Clusters]:
    """A tree of the living clusters alone, who keep the partners that are still good."""
    alive = np.flatnonzero(old.size)
    centres = old_search.space.tree.points.take(alive, axis=0)
    search, clusters = _arranged(centres, old.leaf.take(alive), old.size.take(alive), old.height.take(alive))
    old_position = alive.take(search.space.tree.order)
    new_position = np.full(len(old.size) + 1, NOBODY, np.int32)
    new_position[old_position] = np.arange(len(alive))
    partner = old_search.partner.take(old_position)
    is_good = old.changed.take(partner) <= old.searched.take(old_position)
    search.partner[:] = np.where(is_good, new_position.take(partner), NOBODY)
    search.cost[:] = old_search.cost.take(old_position)
    return search, clusters


@helper_kernel
def _is_stale(partner: int, changed: Ints, searched: int) -> bool:
    return bool(partner == NOBODY or changed[partner] > searched)


@kernel
def _search_leaves(search: Search, clusters: _Clusters, now: int, first: int, end: int) -> int:
    partner = search.partner
    _, size, _, changed, searched = clusters
    scratch, work = new_scratch(), 0
    for leaf in range(first, end):
        if work * search.space.blocks.shape[1] > WORK_PER_CALL:
            return leaf
        asking = 0
        for point in range(leaf * LANES, min(len(size), (leaf + 1) * LANES)):
            if size[point] and _is_stale(partner[point], changed, searched[point]):
                asking |= 1 << point % LANES
                searched[point] = now
        if asking:
            work += find_partners(search, leaf, asking, scratch)
    return end


@kernel
def _merge_mutual_pairs(search: Search, clusters: _Clusters, merges: Merges, done: int) -> int:
    """Merge each cluster with its partner, if that knows of nothing cheaper."""
    partner, cost = search.partner, search.cost
    _, size, _, changed, searched = clusters
    for point in range(len(size)):
        other = int(np.int64(partner[point]))
        if size[point] and not _is_stale(other, changed, searched[point]) and cost[other] >= cost[point]:
            _merge(search, clusters, merges, done, point, other)
            done += 1
    return done


@kernel
def _follow_chain(
    search: Search, clusters: _Clusters, merges: Merges, chain: Ints, depth: int, done: int, goal: int
) -> tuple[int, int]:
    """Step from partner to partner while the cost falls, then merge. Returns `done` and `depth`."""
    partner, cost = search.partner, search.cost
    _, size, _, changed, searched = clusters
    scratch, work = new_scratch(), 0
    while done < goal and work * (search.space.blocks.shape[1] + 8) < WORK_PER_CALL:
        if depth == 0:
            chain[0], depth = 0, 1
            while size[chain[0]] == 0:
                chain[0] += 1
        tip = chain[depth - 1]
        if size[tip] == 0:
            depth -= 1
        elif _is_stale(partner[tip], changed, searched[tip]):
            searched[tip] = done
            work += find_partners(search, tip // LANES, 1 << tip % LANES, scratch)
        elif cost[partner[tip]] >= cost[tip] or depth == len(chain):
            chain[depth - 1] = _merge(search, clusters, merges, done, tip, int(np.int64(partner[tip])))
            done, depth = done + 1, max(1, depth - 1)
        else:
            chain[depth] = partner[tip]
            depth += 1
    return done, depth


@helper_kernel
def _merge(search: Search, clusters: _Clusters, merges: Merges, done: int, point: int, other: int) -> int:
    """Put the union in the larger cluster's position, which is returned, and stretch the boxes round it."""
    leaf, size, height, changed, _ = clusters
    tree, blocks = search.space.tree, search.space.blocks
    centres, low, high = tree.points, tree.low, tree.high
    cost = search.cost[point]
    kept, gone = (point, other) if size[point] >= size[other] else (other, point)
    height[kept] = max(cost, height[kept], height[gone])  # rounding must not make a height fall
    merges.first[done], merges.second[done], merges.heights[done] = leaf[kept], leaf[gone], height[kept]
    size[kept] += size[gone]
    share = size[gone] / size[kept]
    size[gone], search.term[kept] = 0, 1 / size[kept]
    changed[kept] = changed[gone] = done + 1
    search.partner[kept], search.cost[kept] = NOBODY, cost
    home, inside = tree.leaves[kept // LANES], True
    for column in range(centres.shape[1]):
        value = centres[kept, column] + share * (centres[gone, column] - centres[kept, column])
        centres[kept, column] = blocks[kept // LANES, column, kept % LANES] = value
        blocks[gone // LANES, column, gone % LANES] = np.inf
        inside &= low[home, column] <= value <= high[home, column]
    if len(search.space.screen.rows):
        round_rows(centres, search.space.screen, kept, kept + 1)
        search.space.screen.half_squares[gone] = np.inf
    node = 0
    while not inside:
        for column in range(centres.shape[1]):
            low[node, column] = min(low[node, column], centres[kept, column])
            high[node, column] = max(high[node, column], centres[kept, column])
        inside = node == home
        node = node + 1 if kept < tree.start[tree.right[node]] else tree.right[node]
    if len(search.space.fans.places):
        copy_boxes(tree, search.space.screen, search.space.fans, kept // LANES, kept // LANES + 1)
    return kept
