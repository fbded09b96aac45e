"""Making, cutting and laying out trees in SciPy's format, in linear time and without recursion.

Leaves are nodes 0..n-1. Line i of a linkage makes node n + i: its two children, its height, its size.
"""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Floats, Ints, Labels
from engine.kernels.compiler import kernel
from engine.kernels.union_find import find, new_sets


class Merges(NamedTuple):
    """Merges in any order, each named by one leaf of either side. The edges of a spanning tree are such."""

    first: Labels
    second: Labels
    heights: Floats

    def head(self, length: int) -> "Merges":
        return Merges(self.first[:length], self.second[:length], self.heights[:length])

    def reordered(self, order: Ints) -> "Merges":
        return Merges(self.first.take(order), self.second.take(order), self.heights.take(order))


def room_for_merges(leaf_count: int) -> Merges:
    return Merges(
        np.empty(leaf_count - 1, np.int32), np.empty(leaf_count - 1, np.int32), np.empty(leaf_count - 1)
    )


def cut_tree(linkage: Floats, leaf_count: int, k: int) -> Labels:
    """Each leaf's cluster when `k` are left. Merges are counted, since heights often tie."""
    return partition_so_far(linkage[: max(0, leaf_count - k)], leaf_count)


def partition_so_far(linkage: Floats, leaf_count: int) -> Labels:
    """Each leaf's cluster after all the merges of a partial tree, numbered in order of first leaf."""
    labels = np.empty(leaf_count, np.int32)
    _label_leaves(_lines(linkage), np.full(leaf_count + len(linkage), -1, np.int32), labels)
    return labels


def linkage_from_merges(first: Array, second: Array, heights: Floats, leaf_count: int) -> Floats:
    """The tree of merges that are named by any leaf of each side. Equal heights keep their order."""
    order = rising_order(heights)
    linkage = np.empty((len(order), 4))
    linkage[:, 0] = np.take(first, order)
    linkage[:, 1] = np.take(second, order)
    linkage[:, 2] = np.take(heights, order)
    _name_nodes(
        linkage, new_sets(leaf_count), np.arange(leaf_count, dtype=np.int32), np.ones(leaf_count, np.int32)
    )
    return linkage


def tree_layout(linkage: Floats, leaf_count: int) -> tuple[Ints, Floats, Ints]:
    """The leaves from left to right, the x of every node, and the position of every node's first leaf.

    A leaf's x is its position, and a merge stands midway between its children. The tree may be partial.
    """
    order = np.empty(leaf_count, np.int64)
    x = np.empty(leaf_count + len(linkage))
    first_position = np.full(len(x), -1, np.int64)
    _lay_out(_lines(linkage), order, x, first_position)
    return order, x, first_position


def rising_order(values: Array) -> Ints:
    """A stable argsort, made of NumPy's unstable sorts, which are several times faster."""
    order = np.argsort(values)
    in_order = np.take(values, order)
    rises = in_order[1:] != in_order[:-1]
    if rises.all():
        return order
    order[1:] += np.cumsum(rises) << 32
    order.sort()
    return order & (2**32 - 1)


def _lines(linkage: Floats) -> Floats:
    return np.require(linkage, np.float64, ["C", "A", "W"]).reshape(-1, 4)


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
def _name_nodes(linkage: Floats, parent: Ints, node: Labels, size: Labels) -> None:
    """Replace the leaves that name each merge by the nodes that hold them, and fill in the sizes."""
    for step in range(len(linkage)):
        first, second = find(parent, int(linkage[step, 0])), find(parent, int(linkage[step, 1]))
        root = parent[max(first, second)] = min(first, second)
        linkage[step, 0] = min(node[first], node[second])
        linkage[step, 1] = max(node[first], node[second])
        linkage[step, 3] = size[root] = size[first] + size[second]
        node[root] = len(parent) + step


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
