"""Making, cutting and laying out trees in SciPy's format, in linear time and without recursion.

Leaves are nodes 0..n-1. Line i of a linkage makes node n + i: its two children, its height, its size.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from engine.compiling.compiler import kernel
from engine.distances.union_find import find
from engine.support.arrays import Array, Floats, Ints, Labels
from engine.support.sorting import rising_order
from engine.support.threads import map_chunks, take_rows

_LINES_PER_TASK = 2**16
_LOOK_AHEAD = 256


class Merges(NamedTuple):
    """Merges in any order, each named by one leaf of either side. The edges of a spanning tree are such."""

    first: Labels
    second: Labels
    heights: Floats

    def head(self, length: int) -> "Merges":
        return Merges(self.first[:length], self.second[:length], self.heights[:length])

    def reordered(self, order: Ints) -> "Merges":
        return Merges(*(take_rows(part, order) for part in self))


def room_for_merges(leaf_count: int) -> Merges:
    return Merges(
        np.empty(leaf_count - 1, np.int32), np.empty(leaf_count - 1, np.int32), np.empty(leaf_count - 1)
    )


def cut_tree(linkage: Floats, leaf_count: int, k: int) -> Labels:
    """Each leaf's cluster when `k` are left. Merges are counted, since heights often tie."""
    return partition_so_far(linkage[: max(0, leaf_count - k)], leaf_count)


def tree_top(linkage: Floats, count: int, leaves: Array) -> tuple[Floats, Labels]:
    """The last merges as a tree of at most `count` branches, and the branch of each of `leaves`."""
    leaf_count = len(linkage) + 1
    count = min(count, leaf_count)
    branches, top = cut_tree(linkage, leaf_count, count), linkage[leaf_count - count :].copy()
    first_new = 2 * leaf_count - count
    for step, side in np.ndindex(len(top), 2):
        node = int(top[step, side])
        if node >= first_new:
            top[step, side] = node - first_new + count
            continue
        while node >= leaf_count:
            node = int(linkage[node - leaf_count, 0])
        top[step, side] = branches[node]
    return top, branches[leaves]


def partition_so_far(linkage: Floats, leaf_count: int) -> Labels:
    """Each leaf's cluster after all the merges of a partial tree, numbered in order of first leaf."""
    labels = np.empty(leaf_count, np.int32)
    _label_leaves(_floats(linkage).reshape(-1, 4), np.full(leaf_count + len(linkage), -1, np.int32), labels)
    return labels


def linkage_from_merges(first: Array, second: Array, heights: Floats, leaf_count: int) -> Floats:
    """The tree of merges that are named by any leaf of each side. Equal heights keep their order."""
    order = rising_order(heights)
    linkage = np.empty((len(order), 4))
    first, second = (np.require(side, np.int32, ["C", "W"]) for side in (first, second))
    merges = Merges(first, second, _floats(heights))
    map_chunks(partial(_fill_lines, linkage, merges, order), len(order), _LINES_PER_TASK)
    tops = np.ones((leaf_count, 2), np.int32)
    tops[:, 0] = np.arange(leaf_count, dtype=np.int32)
    _name_nodes(linkage, tops[:, 0].copy(), tops)
    return linkage


def tree_layout(linkage: Floats, leaf_count: int) -> tuple[Ints, Floats, Ints]:
    """The leaves from left to right, the x of every node, and the position of every node's first leaf.

    A leaf's x is its position, and a merge stands midway between its children. The tree may be partial.
    """
    order = np.empty(leaf_count, np.int64)
    x = np.empty(leaf_count + len(linkage))
    first_position = np.full(len(x), -1, np.int64)
    _lay_out(_floats(linkage).reshape(-1, 4), order, x, first_position)
    return order, x, first_position


def _floats(values: Array) -> Floats:
    return np.require(values, np.float64, ["C", "A", "W"])


@kernel
def _fill_lines(linkage: Floats, merges: Merges, order: Ints, start: int, stop: int) -> None:
    for step in range(start, stop):
        merge = order[step]
        linkage[step, 0], linkage[step, 1] = merges.first[merge], merges.second[merge]
        linkage[step, 2] = merges.heights[merge]


@kernel
def _label_leaves(linkage: Floats, top: Labels, labels: Labels) -> None:
    leaf_count = len(labels)
    tops = 0
    for step in range(len(linkage) - 1, -1, -1):
        own = top[leaf_count + step]
        if own < 0:
            own = tops
            tops += 1
        top[int(linkage[step, 0])] = own
        top[int(linkage[step, 1])] = own
    label_of_top = top[leaf_count:]
    for index in range(tops):
        label_of_top[index] = -1
    count = 0
    for leaf in range(leaf_count):
        own = top[leaf]
        if own >= 0 and label_of_top[own] >= 0:
            labels[leaf] = label_of_top[own]
        else:
            labels[leaf] = count
            if own >= 0:
                label_of_top[own] = count
            count += 1


@kernel
def _name_nodes(linkage: Floats, parents: Array, tops: Labels) -> None:
    """Replace the leaves that name each merge by their nodes. `tops` holds each set's node and size."""
    for block in range(0, len(linkage), _LOOK_AHEAD):
        end = min(block + _LOOK_AHEAD, len(linkage))
        for step in range(block, end):  # climbs that do not wait for each other, to fill the cache
            for side in range(2):
                above = np.uint64(parents[np.uint64(parents[np.uint64(int(linkage[step, side]))])])
                linkage[step, side], linkage[step, 3] = parents[above], tops[above, 1]
        for step in range(block, end):
            first, second = find(parents, int(linkage[step, 0])), find(parents, int(linkage[step, 1]))
            first_size, second_size = tops[first, 1], tops[second, 1]
            root = first if first_size >= second_size else second
            parents[first] = parents[second] = root
            linkage[step, 0] = min(tops[first, 0], tops[second, 0])
            linkage[step, 1] = max(tops[first, 0], tops[second, 0])
            linkage[step, 3] = tops[root, 1] = first_size + second_size
            tops[root, 0] = len(parents) + step


@kernel
def _lay_out(linkage: Floats, order: Ints, x: Floats, first_position: Ints) -> None:
    leaf_count = len(order)
    width = x  # the leaves under each node; x itself is not known before the last pass
    for leaf in range(leaf_count):
        width[leaf] = 1
    for step in range(len(linkage)):
        width[leaf_count + step] = width[int(linkage[step, 0])] + width[int(linkage[step, 1])]
    free = 0
    for node in range(len(x) - 1, -1, -1):
        if first_position[node] < 0:
            first_position[node] = free
            free += int(width[node])
        if node >= leaf_count:
            left, right = int(linkage[node - leaf_count, 0]), int(linkage[node - leaf_count, 1])
            first_position[left] = first_position[node]
            first_position[right] = first_position[node] + int(width[left])
        else:
            order[first_position[node]] = node
            x[node] = first_position[node]
    for step in range(len(linkage)):
        x[leaf_count + step] = (x[int(linkage[step, 0])] + x[int(linkage[step, 1])]) / 2
