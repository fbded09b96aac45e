"""DBSCAN's last search, for border rows, and the labels that follow from it."""

import numpy as np

from engine.algorithms.dbscan.cores import Findings, slot_of
from engine.compiling.compiler import helper_kernel, kernel
from engine.compiling.simd import LANES, below, first_lane, lane_count, repeat_leaf, store
from engine.distances.kdtree import STACK_SIZE
from engine.distances.leaf_search import (
    WORK_PER_CALL,
    Index,
    lanes_near,
    point_distances,
    stack_surroundings,
)
from engine.distances.union_find import find
from engine.support.arrays import Flags, Floats, Ints, Labels


@kernel
def attach_borders(index: Index, known: Findings, limit: float, first: int, end: int) -> int:
    """Point each border row at its nearest core row; of equally near ones, that with the lowest values."""
    nearest, measured = np.empty(LANES), np.empty(LANES)
    stack, bounds = np.empty(STACK_SIZE, np.int64), np.full(LANES, limit)
    leaf, work = first, 0
    while leaf < end and work * index.blocks.shape[1] < WORK_PER_CALL:
        nearest.fill(np.inf)
        work += _attach_leaf(index, known, leaf, bounds, nearest, measured, stack)
        leaf += 1
    return leaf


@helper_kernel
def _attach_leaf(
    index: Index, known: Findings, leaf: int, bounds: Floats, nearest: Floats, measured: Floats, stack: Ints
) -> int:
    tree, parents, limit, fringe = index.tree, known.parents, bounds[0], 0
    for slot in range(known.hints.shape[1]):
        fringe |= known.hints[leaf, slot]
    top, work = stack_surroundings(tree, leaf, stack) if fringe else 0, 0
    while top:
        top -= 1
        node = stack[top]
        other, is_leaf = tree.start[node] // LANES, tree.right[node] < 0
        near = known.hints[leaf, slot_of(known, other)] if is_leaf else fringe
        if not near or known.anchors[node] < 0:
            continue
        near = lanes_near(index, node, index, leaf, near, bounds)
        work += 1 + lane_count(near)
        if near and not is_leaf:
            stack[top], stack[top + 1] = node + 1, tree.right[node]
            top += 2
            continue
        while near:
            lane = first_lane(near)
            near &= near - 1
            position = leaf * LANES + lane
            distances = point_distances(index.blocks, other, tree.points, position, index.manhattan, limit)
            touched = below(distances, repeat_leaf(limit)) & known.cores[other]
            store(measured, 0, distances)
            while touched:
                distance, core = measured[first_lane(touched)], other * LANES + first_lane(touched)
                touched &= touched - 1
                if distance < nearest[lane] or (
                    distance == nearest[lane] and _sorts_before(tree.points, core, parents[position])
                ):
                    nearest[lane], parents[position] = distance, core
    return work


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
