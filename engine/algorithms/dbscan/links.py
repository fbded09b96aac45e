"""DBSCAN's second search: joining core rows into clusters."""

import numpy as np

from engine.algorithms.dbscan.cores import Findings, neighbours_in
from engine.compiling.compiler import helper_kernel, kernel
from engine.compiling.simd import LANES, first_lane, lane_count
from engine.distances.kdtree import STACK_SIZE
from engine.distances.leaf_search import (
    WORK_PER_CALL,
    Index,
    lanes_near,
    stack_surroundings,
    tests_box,
)
from engine.distances.union_find import find, union
from engine.support.arrays import Floats, Ints


@kernel
def join_cores(index: Index, known: Findings, limit: float, first: int, end: int) -> int:
    """Join each leaf's core rows to their core neighbours in earlier leaves."""
    stack, bounds = np.empty(STACK_SIZE, np.int64), np.full(LANES, limit)
    leaf, work = first, 0
    while leaf < end and work * index.blocks.shape[1] < WORK_PER_CALL:
        if known.cores[leaf]:
            work += _join_to_earlier(index, known, leaf, bounds, stack)
        leaf += 1
    return leaf


@helper_kernel
def _join_to_earlier(index: Index, known: Findings, leaf: int, bounds: Floats, stack: Ints) -> int:
    """A node that is all in a row's cluster already is passed over, which makes dense data cheap."""
    tree = index.tree
    top, work = stack_surroundings(tree, leaf, stack), 0
    while top:
        top -= 1
        node = stack[top]
        if tree.start[node] >= leaf * LANES or known.anchors[node] < 0:
            continue
        near = known.cores[leaf]
        is_boxed = tests_box(index, node)  # a box is quicker to test than the clusters; a screen is slower
        if is_boxed:
            near = lanes_near(index, node, index, leaf, near, bounds)
        if near and (known.joined[node] or _note_if_joined(known, node, tree.right[node])):
            near &= ~_lanes_with(known, leaf, known.anchors[node])
        if not is_boxed:
            near = lanes_near(index, node, index, leaf, near, bounds)
        work += 1 + lane_count(near)
        if near and tree.right[node] >= 0:
            stack[top], stack[top + 1] = node + 1, tree.right[node]
            top += 2
        elif near:
            _join_leaves(index, known, leaf, near, tree.start[node] // LANES, bounds[0])
    return work


@helper_kernel
def _join_leaves(index: Index, known: Findings, leaf: int, lanes: int, other: int, limit: float) -> None:
    """One link between two groups of mates is enough, so a group stops looking once it has met all."""
    while lanes:
        position = leaf * LANES + first_lane(lanes)
        group, apart = known.mates[position] & lanes, known.cores[other]
        lanes &= ~group
        while group and apart:
            touched = neighbours_in(index, other, leaf * LANES + first_lane(group), limit) & apart
            group &= group - 1
            while touched:
                neighbour = other * LANES + first_lane(touched)
                union(known.parents, position, neighbour)
                apart &= ~known.mates[neighbour]
                touched &= apart


@helper_kernel
def _lanes_with(known: Findings, leaf: int, position: int) -> int:
    """The core rows of a leaf that share the position's cluster. They become mates of the first of them."""
    cores, parents, mates = known.cores, known.parents, known.mates
    root, rest, together = find(parents, position), cores[leaf], 0
    while rest:
        member = leaf * LANES + first_lane(rest)
        group = mates[member]
        if find(parents, member) == root:
            together |= group
        rest &= ~group
    if together and mates[leaf * LANES + first_lane(together)] != together:
        mates[leaf * LANES + first_lane(together)] = together
    return together


@helper_kernel
def _note_if_joined(known: Findings, node: int, right: int) -> bool:
    cores, _, parents, _, anchors, joined = known
    if right < 0:
        leaf = anchors[node] // LANES
        is_joined = _lanes_with(known, leaf, anchors[node]) == cores[leaf]
    else:
        first, second = anchors[node + 1], anchors[right]
        is_joined = (
            (first < 0 or joined[node + 1])
            and (second < 0 or joined[right])
            and (min(first, second) < 0 or find(parents, first) == find(parents, second))
        )
    if is_joined:
        joined[node] = True
    return bool(is_joined)
