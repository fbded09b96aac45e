"""DBSCAN's three searches over the leaves of a k-d tree. No list of neighbours is ever stored.

Each takes a range of leaves and returns the first that it did not get to. Threads share the arrays of
`Findings` without locks: a fact, once written there, stays true, and missing one only costs time.
"""

from typing import NamedTuple

import numpy as np

from engine.arrays import Flags, Floats, Ints, Labels
from engine.kernels.compiler import kernel
from engine.kernels.helpers import helper_kernel
from engine.kernels.kdtree import STACK_SIZE, KdTree
from engine.kernels.lanes import LANES, below, first_lane, lane_count, spread, store
from engine.kernels.leaf_search import (
    WORK_PER_CALL,
    box_distances,
    lanes_near,
    occupied_lanes,
    point_distances,
)
from engine.kernels.screen import Screen
from engine.kernels.union_find import find, union


class Findings(NamedTuple):
    """What the searches know so far. Rows go by their position in the tree."""

    cores: Ints
    """For each leaf, the mask of its core rows."""
    fringes: Ints
    """For each leaf, the mask of the rows that have neighbours, but too few."""
    parents: Ints
    """The union-find of core rows. In the end a border row points at its nearest core row."""
    mates: Ints
    """For each core row, the mask of the rows of its leaf that are known to share its cluster."""
    anchors: Ints
    """For each node, the position of one of its core rows, or -1."""
    joined: Flags
    """For each node, whether all its core rows are known to share a cluster."""


@kernel
def find_cores(
    tree: KdTree,
    blocks: Floats,
    screen: Screen,
    known: Findings,
    manhattan: bool,
    limit: float,
    needed: int,
    first: int,
    end: int,
) -> int:
    """Count each row's neighbours (distance below `limit`), nearest leaves first, until it has enough."""
    points, start, stop, right, low, high = (
        tree.points,
        tree.start,
        tree.stop,
        tree.right,
        tree.low,
        tree.high,
    )
    counts, stack = np.empty(LANES, np.int64), np.empty(STACK_SIZE, np.int64)
    bounds, work = np.full(LANES, limit), 0
    for leaf in range(first, end):
        if work * points.shape[1] > WORK_PER_CALL:
            return leaf
        base = leaf * LANES
        short = occupied = occupied_lanes(len(points), leaf)
        counts.fill(0)
        top = _stack_surroundings(start, right, base, stack)
        while top and short:
            top -= 1
            node = stack[top]
            near = lanes_near(tree, screen, node, blocks, screen, leaf, short, bounds, manhattan)
            work += 1 + lane_count(near)
            covering = 0
            if near and right[node] >= 0:
                if needed > 2 * LANES:
                    covering = below(box_distances(blocks, leaf, high, low, node, manhattan), spread(limit))
                if near & ~covering:
                    later_first = int(stop[node] <= base)
                    stack[top + later_first], stack[top + 1 - later_first] = right[node], node + 1
                    top += 2
                    continue
            other, size = start[node] // LANES, stop[node] - start[node]
            while near:
                lane = first_lane(near)
                near &= near - 1
                if not covering:
                    distances = point_distances(blocks, other, points, base + lane, manhattan, limit)
                    size = lane_count(below(distances, spread(limit)))
                counts[lane] += size
                short &= ~(int(counts[lane] >= needed) << lane)
        accompanied = 0
        for lane in range(LANES):
            accompanied |= int(counts[lane] > 1) << lane
        known.cores[leaf], known.fringes[leaf] = occupied & ~short, short & accompanied
        _join_within(tree, blocks, known, manhattan, limit, leaf)
    return end


@helper_kernel
def _stack_surroundings(start: Ints, right: Ints, position: int, stack: Ints) -> int:
    """Stack nodes that cover the tree: the position's leaf on top, then ever larger siblings."""
    node = top = 0
    while right[node] >= 0:
        goes_right = position >= start[right[node]]
        stack[top], node = (node + 1, right[node]) if goes_right else (right[node], node + 1)
        top += 1
    stack[top] = node
    return top + 1


@helper_kernel
def _join_within(
    tree: KdTree, blocks: Floats, known: Findings, manhattan: bool, limit: float, leaf: int
) -> None:
    """Join the core rows that are connected inside a leaf, and tell its ancestors that it has some."""
    points, start, right, parents, mates, anchors = (
        tree.points,
        tree.start,
        tree.right,
        known.parents,
        known.mates,
        known.anchors,
    )
    base, cores = leaf * LANES, known.cores[leaf]
    for position in range(base, min(base + LANES, len(points))):
        parents[position] = position
    rest = cores
    while rest:
        root = base + first_lane(rest)
        group = waiting = rest & -rest
        while waiting and group != rest:
            distances = point_distances(blocks, leaf, points, base + first_lane(waiting), manhattan, limit)
            reached = below(distances, spread(limit)) & rest & ~group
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


@kernel
def join_cores(
    tree: KdTree,
    blocks: Floats,
    screen: Screen,
    known: Findings,
    manhattan: bool,
    limit: float,
    first: int,
    end: int,
) -> int:
    """Join each leaf's core rows to their core neighbours in earlier leaves.

    A node that is all in the row's cluster already is passed over, which makes dense data cheap.
    """
    points, start, right = tree.points, tree.start, tree.right
    cores, _, parents, mates, anchors, joined = known
    stack = np.empty(STACK_SIZE, np.int64)
    bounds, work = np.full(LANES, limit), 0
    for leaf in range(first, end):
        if work * points.shape[1] > WORK_PER_CALL:
            return leaf
        base = leaf * LANES
        top = _stack_surroundings(start, right, base, stack) if cores[leaf] else 0
        while top:
            top -= 1
            node = stack[top]
            if start[node] >= base or anchors[node] < 0:
                continue
            near = lanes_near(tree, screen, node, blocks, screen, leaf, cores[leaf], bounds, manhattan)
            if near and (
                joined[node] or _note_if_joined(cores, parents, mates, anchors, joined, right, node)
            ):
                near &= ~_lanes_with(cores, parents, mates, leaf, anchors[node])
            work += 1 + lane_count(near)
            if near and right[node] >= 0:
                stack[top], stack[top + 1] = node + 1, right[node]
                top += 2
                continue
            other = start[node] // LANES
            while near:
                position = base + first_lane(near)
                group, apart = mates[position] & near, cores[other]
                near &= ~group
                while group and apart:
                    distances = point_distances(
                        blocks, other, points, base + first_lane(group), manhattan, limit
                    )
                    group &= group - 1
                    touched = below(distances, spread(limit)) & apart
                    while touched:
                        neighbour = other * LANES + first_lane(touched)
                        union(parents, position, neighbour)
                        apart &= ~mates[neighbour]
                        touched &= apart
    return end


@helper_kernel
def _lanes_with(cores: Ints, parents: Ints, mates: Ints, leaf: int, position: int) -> int:
    """The core rows of a leaf that share the position's cluster. They become mates of the first of them."""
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
def _note_if_joined(
    cores: Ints, parents: Ints, mates: Ints, anchors: Ints, joined: Flags, right: Ints, node: int
) -> bool:
    if right[node] < 0:
        leaf = anchors[node] // LANES
        is_joined = _lanes_with(cores, parents, mates, leaf, anchors[node]) == cores[leaf]
    else:
        first, second = anchors[node + 1], anchors[right[node]]
        is_joined = (
            (first < 0 or joined[node + 1])
            and (second < 0 or joined[right[node]])
            and (min(first, second) < 0 or find(parents, first) == find(parents, second))
        )
    if is_joined:
        joined[node] = True
    return bool(is_joined)


@kernel
def attach_borders(
    tree: KdTree,
    blocks: Floats,
    screen: Screen,
    known: Findings,
    manhattan: bool,
    limit: float,
    first: int,
    end: int,
) -> int:
    """Point each border row at its nearest core row; of equally near ones, that with the lowest values."""
    points, start, right = tree.points, tree.start, tree.right
    cores, fringes, parents, _, anchors, _ = known
    nearest, measured, stack = np.empty(LANES), np.empty(LANES), np.empty(STACK_SIZE, np.int64)
    bounds, work = np.full(LANES, limit), 0
    for leaf in range(first, end):
        if work * points.shape[1] > WORK_PER_CALL:
            return leaf
        nearest.fill(np.inf)
        top = _stack_surroundings(start, right, leaf * LANES, stack) if fringes[leaf] else 0
        while top:
            top -= 1
            node = stack[top]
            if anchors[node] < 0:
                continue
            near = lanes_near(tree, screen, node, blocks, screen, leaf, fringes[leaf], bounds, manhattan)
            work += 1 + lane_count(near)
            if near and right[node] >= 0:
                stack[top], stack[top + 1] = node + 1, right[node]
                top += 2
                continue
            other = start[node] // LANES
            while near:
                lane = first_lane(near)
                near &= near - 1
                position = leaf * LANES + lane
                distances = point_distances(blocks, other, points, position, manhattan, limit)
                touched = below(distances, spread(limit)) & cores[other]
                if touched:
                    store(measured, 0, distances)
                while touched:
                    distance, core = measured[first_lane(touched)], other * LANES + first_lane(touched)
                    touched &= touched - 1
                    if distance < nearest[lane] or (
                        distance == nearest[lane] and _sorts_before(points, core, parents[position])
                    ):
                        nearest[lane], parents[position] = distance, core
    return end


@helper_kernel
def _sorts_before(points: Floats, first: int, second: int) -> bool:
    for column in range(points.shape[1]):
        if points[first, column] != points[second, column]:
            return bool(points[first, column] < points[second, column])
    return False


@kernel
def number_clusters(known: Findings, numbers: Labels, end: int) -> None:
    """Give the root of each cluster in the leaves before `end` its number, from 0."""
    cores, parents, count = known.cores, known.parents, 0
    for leaf in range(end):
        rest = cores[leaf]
        while rest:
            position = leaf * LANES + first_lane(rest)
            rest &= ~known.mates[position]
            if parents[position] == position:
                numbers[position] = count
                count += 1


@kernel
def write_labels(
    known: Findings,
    numbers: Labels,
    order: Ints,
    loose: int,
    labels: Labels,
    core: Flags,
    first: int,
    end: int,
) -> None:
    """Label the source rows of some positions. A row in no cluster gets the label `loose`."""
    cores, parents = known.cores, known.parents
    for position in range(first, end):
        root = find(parents, position)
        labels[order[position]] = numbers[root] if cores[root // LANES] >> root % LANES & 1 else loose
        if not cores[position // LANES] >> position % LANES & 1:
            core[order[position]] = False
