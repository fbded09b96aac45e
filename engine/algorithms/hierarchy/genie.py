"""The order in which Genie takes the edges of a minimum spanning tree (Gagolewski, Bartoszuk, Cena 2016).

It takes the shortest edge left, as single linkage does, unless the Gini index of the cluster sizes is above
a threshold; then it takes the shortest edge that touches a cluster of the smallest size.

The index is 1 - 2 S / ((clusters - 1) rows), where S sums the smaller size over all pairs of clusters. A
merge changes S in as many steps as the smaller cluster has rows, so all merges take O(n log n).
"""

from typing import NamedTuple

import numpy as np

from engine.algorithms.hierarchy.linkage_matrix import Merges
from engine.compiling.compiler import kernel
from engine.distances.union_find import find, new_sets
from engine.jobs import check_cancelled
from engine.support.arrays import Ints

_MERGES_PER_CALL = 2**14


class _State(NamedTuple):
    sets: Ints
    size: Ints
    larger: Ints
    """At t, how many clusters have more than t rows."""
    following: Ints
    """A list of the unused edges, which are counted from 1. It starts at index 0."""
    counters: Ints
    """S; the smallest size; and an edge up to which none touches a cluster of that size."""


def genie_order(edges: Merges, sizes: Ints, threshold: float) -> Ints:
    """A permutation of `edges`, which are sorted by length. `sizes` are the rows at each point."""
    count = len(sizes)
    larger = count - np.cumsum(np.bincount(sizes, minlength=int(sizes.sum()) + 1))
    counters = np.array([np.sum(larger * (larger - 1) // 2), 0, 0])
    state = _State(new_sets(count), sizes.copy(), larger, np.arange(1, count + 1), counters)
    order = np.empty(count - 1, np.int64)
    for start in range(0, count - 1, _MERGES_PER_CALL):
        check_cancelled()
        _take_edges(edges, state, float(threshold), order, start, min(start + _MERGES_PER_CALL, count - 1))
    return order


@kernel
def _take_edges(edges: Merges, state: _State, threshold: float, order: Ints, start: int, stop: int) -> None:
    sets, size, larger, following, counters = state
    rows, pair_sum, smallest, searched = len(larger) - 1, counters[0], counters[1], counters[2]
    for step in range(start, stop):
        clusters = len(size) - step
        while larger[smallest] == clusters:
            smallest, searched = smallest + 1, 0
        forced = (clusters - 1) * rows - 2 * pair_sum > threshold * (clusters - 1) * rows
        before = searched if forced else 0
        while True:
            edge = following[before]
            a = find(sets, int(np.int64(edges.first[edge - 1])))
            b = find(sets, int(np.int64(edges.second[edge - 1])))
            if not forced or min(size[a], size[b]) == smallest:
                break
            searched = before = edge
        following[before], order[step] = following[edge], edge - 1
        if edge == searched:
            searched = 0
        large = max(size[a], size[b])
        for t in range(min(size[a], size[b])):
            larger[t] -= 1
            pair_sum += larger[large + t] - larger[t]
            larger[large + t] += 1
        sets[max(a, b)], size[min(a, b)] = min(a, b), size[a] + size[b]
    counters[0], counters[1], counters[2] = pair_sum, smallest, searched
