"""DBSCAN's first search, for core rows, and what it shares with the later two. No neighbours are stored.

Each search takes a range of leaves and returns the first that it did not get to. Rows are neighbours when
their distance is below `limit`. Threads share the arrays of `Findings` without locks: a fact, once written
there, stays true, and missing one only costs time.
"""

from typing import NamedTuple

import numpy as np

from engine.compiling.compiler import helper_kernel, kernel
from engine.compiling.simd import LANES, below, first_lane, lane_count, larger, load_leaf, repeat_leaf
from engine.distances.kdtree import STACK_SIZE
from engine.distances.leaf_search import (
    EVERY_LANE,
    WORK_PER_CALL,
    Index,
    distances_among,
    lanes_near,
    occupied_lanes,
    stack_surroundings,
)
from engine.distances.prefilter import screened_rows
from engine.support.arrays import Flags, Floats, Ints

_LONG_ROW = 128


class Findings(NamedTuple):
    """What the searches know so far. Rows go by their position in the tree."""

    cores: Ints
    """For each leaf, the mask of its core rows."""
    hints: Ints
    """Leaves x slots: the mask of the leaf's non-core rows that have a neighbour in a leaf of that slot."""
    parents: Ints
    """The union-find of core rows. In the end a border row points at its nearest core row."""
    mates: Ints
    """For each core row, the mask of the rows of its leaf that are known to share its cluster."""
    anchors: Ints
    """For each node, the position of one of its core rows, or -1."""
    joined: Flags
    """For each node, whether all its core rows are known to share a cluster."""


def new_findings(index: Index) -> Findings:
    (rows, columns), leaf_count, node_count = (
        index.tree.points.shape,
        len(index.blocks),
        len(index.tree.start),
    )
    return Findings(
        cores=np.zeros(leaf_count, np.int64),
        hints=np.zeros((leaf_count, 2 << columns.bit_length()), np.int64),
        parents=np.empty(rows, np.int64),
        mates=np.empty(rows, np.int64),
        anchors=np.full(node_count, -1, np.int64),
        joined=np.zeros(node_count, np.bool_),
    )


@helper_kernel
def slot_of(known: Findings, leaf: int) -> int:
    return leaf & int(known.hints.shape[1] - 1)


@helper_kernel
def neighbours_in(index: Index, leaf: int, position: int, limit: float) -> int:
    """The mask of the position's neighbours in a leaf."""
    rows = EVERY_LANE
    if index.screen.rows.shape[1] >= _LONG_ROW:
        rows = screened_rows(index.screen, position, limit, index.screen, leaf)
    distances = distances_among(index, leaf, rows, index.tree.points, position, limit)
    mask: int = below(distances, repeat_leaf(limit))
    return mask


@kernel
def find_cores(
    index: Index, known: Findings, limit: float, needed: int, settled: int, first: int, end: int
) -> int:
    """Find the rows that have `needed` neighbours. The leaves before `settled` have been searched."""
    counts, stack, bounds = np.empty(LANES, np.int64), np.empty(STACK_SIZE, np.int64), np.full(LANES, limit)
    leaf, work = first, 0
    while leaf < end and work * index.blocks.shape[1] < WORK_PER_CALL:
        counts.fill(0)
        work += _count_neighbours(index, known, leaf, bounds, needed, settled, counts, stack)
        _join_within(index, known, leaf, limit)
        leaf += 1
    return leaf


@helper_kernel
def _count_neighbours(
    index: Index,
    known: Findings,
    leaf: int,
    bounds: Floats,
    needed: int,
    settled: int,
    counts: Ints,
    stack: Ints,
) -> int:
    """Count for each row of the leaf, nearest leaves first, until it has enough. Returns the work done."""
    tree, hints, limit = index.tree, known.hints, bounds[0]
    short = occupied = occupied_lanes(len(tree.order), leaf)
    top, work, everywhere = stack_surroundings(tree, leaf, stack), 0, 0
    while top and short:
        top -= 1
        node = stack[top]
        other, size = tree.start[node] // LANES, tree.stop[node] - tree.start[node]
        is_leaf = tree.right[node] < 0
        if is_leaf and other < settled and not known.cores[other] | hints[other, slot_of(known, leaf)]:
            continue  # all its rows looked here, and met nothing
        near = lanes_near(index, node, index, leaf, short, bounds)
        work += 1 + lane_count(near)
        if near and not is_leaf:
            if needed <= 2 * LANES or near & ~_lanes_covering(index, leaf, node, limit):
                later_first = int(other < leaf)
                stack[top + later_first], stack[top + 1 - later_first] = tree.right[node], node + 1
                top += 2
                continue
            everywhere |= near
        touching = 0
        while near:
            lane = first_lane(near)
            near &= near - 1
            if is_leaf:
                size = lane_count(neighbours_in(index, other, leaf * LANES + lane, limit))
            counts[lane] += size
            touching |= int(size > int(other == leaf)) << lane
            short &= ~(int(counts[lane] >= needed) << lane)
        hints[leaf, slot_of(known, other)] |= touching
    known.cores[leaf] = occupied & ~short
    for slot in range(hints.shape[1]):
        hints[leaf, slot] = (hints[leaf, slot] | everywhere) & short
    return work


@helper_kernel
def _lanes_covering(index: Index, leaf: int, node: int, limit: float) -> int:
    """The rows of the leaf to which all of the node's rows are neighbours."""
    low, high, columns = index.tree.low, index.tree.high, index.blocks.shape[1]
    farthest = repeat_leaf(0.0)
    for column in range(columns):
        values = load_leaf(index.blocks, (leaf * columns + column) * LANES)
        gap = larger(repeat_leaf(high[node, column]) - values, values - repeat_leaf(low[node, column]))
        farthest = farthest + (gap if index.manhattan else gap * gap)
    mask: int = below(farthest, repeat_leaf(limit))
    return mask


@helper_kernel
def _join_within(index: Index, known: Findings, leaf: int, limit: float) -> None:
    """Join the core rows that are connected inside a leaf, and tell its ancestors that it has some."""
    start, right = index.tree.start, index.tree.right
    parents, mates, anchors = known.parents, known.mates, known.anchors
    base, cores = leaf * LANES, known.cores[leaf]
    for position in range(base, min(base + LANES, len(parents))):
        parents[position] = position
    rest = cores
    while rest:
        root = base + first_lane(rest)
        group = waiting = rest & -rest
        while waiting and group != rest:
            reached = neighbours_in(index, leaf, base + first_lane(waiting), limit) & rest & ~group
            group, waiting = group | reached, waiting & (waiting - 1) | reached
        rest, members = rest & ~group, group
        while members:
            parents[base + first_lane(members)], mates[base + first_lane(members)] = root, group
            members &= members - 1
    node = 0
    while cores:
        if anchors[node] < 0:
            anchors[node] = base + first_lane(cores)
        if right[node] < 0:
            known.joined[node] = mates[anchors[node]] == cores
            break
        node = right[node] if base >= start[right[node]] else node + 1
