"""The order in which Genie takes the edges of a minimum spanning tree (Gagolewski, Bartoszuk, Cena 2016).

It takes the shortest edge left, as single linkage does, unless the Gini index of the cluster sizes is above
a threshold; then it takes the shortest edge that touches a cluster of the smallest size.
"""

import numpy as np

from engine.arrays import Ints, Labels
from engine.kernels.compiler import kernel
from engine.kernels.dendrogram import Merges
from engine.kernels.union_find import find, new_sets


def genie_order(edges: Merges, sizes: Ints, threshold: float) -> Ints:
    """A permutation of `edges`, which are sorted by length. `sizes` are the rows at each point."""
    larger = len(sizes) - np.cumsum(np.bincount(sizes, minlength=int(sizes.sum()) + 1))
    order, following = np.empty(len(sizes) - 1, np.int64), np.arange(1, len(sizes) + 1)
    _order_edges(
        edges.first, edges.second, new_sets(len(sizes)), sizes.copy(), larger, threshold, following, order
    )
    return order


@kernel
def _order_edges(
    first: Labels,
    second: Labels,
    sets: Ints,
    size: Ints,
    larger: Ints,
    threshold: float,
    following: Ints,
    order: Ints,
) -> None:
    """`larger[t]` counts the clusters of more than t rows. `following` links the unused edges, from 1.

    The Gini index is 1 - 2 S / ((clusters - 1) rows), where S sums the smaller size over all pairs. A merge
    changes `larger`, and with it S, in as many places as the smaller cluster has rows.
    """
    rows, pair_sum = len(larger) - 1, 0
    for count in larger:
        pair_sum += count * (count - 1) // 2
    smallest = searched = 0  # no edge up to `searched` touches a cluster of the smallest size
    for step in range(len(order)):
        clusters = len(size) - step
        while larger[smallest] == clusters:
            smallest, searched = smallest + 1, 0
        forced = (clusters - 1) * rows - 2 * pair_sum > threshold * (clusters - 1) * rows
        before = searched if forced else 0
        while True:
            edge = following[before]
            a, b = find(sets, np.int64(first[edge - 1])), find(sets, np.int64(second[edge - 1]))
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
