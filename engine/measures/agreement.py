"""How far two partitions of the same rows agree. Noise counts as one more group, as in scikit-learn."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from engine.errors import InputError
from engine.jobs import check_cancelled
from engine.support.arrays import Array, Ints

Mean: TypeAlias = Literal["arithmetic", "geometric", "max"]

_DENSE_CELLS = 2**22


@dataclass(frozen=True, eq=False)
class Overlap:
    """The filled cells of a contingency table. Count it once to get several scores."""

    first_labels: Array
    """The labels that occur in the first partition, rising: the lines of the table."""
    second_labels: Array
    first_sizes: Ints
    second_sizes: Ints
    first: Ints
    """For each filled cell, its line."""
    second: Ints
    counts: Ints

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    def table(self) -> Ints:
        table = np.zeros((len(self.first_sizes), len(self.second_sizes)), np.int64)
        table[self.first, self.second] = self.counts
        return table

    def adjusted_rand(self) -> float:
        both, first, second = self._pairs()
        if both == first == second:
            return 1.0
        pairs = math.comb(self.total, 2)
        return 2 * (both * pairs - first * second) / ((first + second) * pairs - 2 * first * second)

    def fowlkes_mallows(self) -> float:
        both, first, second = self._pairs()
        return math.sqrt(both / first * both / second) if both else 0.0

    def nmi(self, mean: Mean = "arithmetic") -> float:
        if len(self.counts) == len(self.first_sizes) == len(self.second_sizes):
            return 1.0
        if min(len(self.first_sizes), len(self.second_sizes)) == 1:
            return 0.0
        first, second = _entropy(self.first_sizes), _entropy(self.second_sizes)
        means = {
            "arithmetic": (first + second) / 2,
            "geometric": math.sqrt(first * second),
            "max": max(first, second),
        }
        return max(0.0, first + second - _entropy(self.counts)) / means[mean]

    def f_measure(self) -> float:
        best = np.zeros(len(self.first_sizes))
        sizes = self.first_sizes[self.first] + self.second_sizes[self.second]
        np.maximum.at(best, self.first, 2 * self.counts / sizes)
        return float((best * self.first_sizes).sum() / self.total)

    def accuracy(self) -> float:
        return self._most_matched_rows() / self.total

    def _pairs(self) -> tuple[int, int, int]:
        """Pairs of rows that are together in both partitions, in the first and in the second."""
        both, first, second = (
            int((sizes * (sizes - 1)).sum()) // 2
            for sizes in (self.counts, self.first_sizes, self.second_sizes)
        )
        return both, first, second

    def _most_matched_rows(self) -> int:
        greedy = int(self.counts[_greedy_cells(self.first, self.second, self.counts)].sum())
        for groups in (self.first, self.second):
            largest = np.zeros(groups.max() + 1, np.int64)
            np.maximum.at(largest, groups, self.counts)
            if greedy == largest.sum():  # no matching can do better, so SciPy need not be loaded
                return greedy
        lines, columns = len(self.first_sizes), len(self.second_sizes)
        if lines * columns <= _DENSE_CELLS:
            from scipy.optimize import linear_sum_assignment

            table = self.table()
            return int(table[linear_sum_assignment(table, maximize=True)].sum())
        from scipy import sparse

        # Each line gets a spare column worth nothing, so that a full matching exists.
        gains = sparse.csr_array((self.counts + 1.0, (self.first, self.second)))
        gains = gains if lines <= columns else gains.T
        gains = sparse.hstack([gains, sparse.eye_array(gains.shape[0])], format="csr")
        matching = sparse.csgraph.min_weight_full_bipartite_matching(gains, maximize=True)
        return int(gains[matching].sum() - gains.shape[0])


def overlap(first: ArrayLike, second: ArrayLike) -> Overlap:
    first, second = np.asarray(first), np.asarray(second)
    if first.ndim != 1 or first.shape != second.shape or not len(first):
        raise InputError("Two partitions can be compared only if they label the same rows.")
    first_labels, first_codes, first_sizes = compact(first)
    second_labels, second_codes, second_sizes = compact(second)
    width = len(second_labels)
    cells = first_codes * width + second_codes
    if len(first_labels) * width <= max(2**12, 2 * len(cells)):
        counts = np.bincount(cells)
        filled = np.flatnonzero(counts)
        counts = counts[filled]
    else:
        filled, counts = np.unique(cells, return_counts=True)
    return Overlap(
        first_labels, second_labels, first_sizes, second_sizes, filled // width, filled % width, counts
    )


def compact(labels: Array) -> tuple[Array, Ints, Ints]:
    """The labels that occur, rising; each row's position among them; and their sizes."""
    if labels.dtype.kind in "iu" and len(labels):
        low, high = int(labels.min()), int(labels.max())
        if -(2**20) < low <= high < len(labels) + 2**10:
            codes = np.subtract(labels, low, dtype=np.int64, casting="unsafe")
            sizes = np.bincount(codes)
            present = np.flatnonzero(sizes)
            if len(present) < len(sizes):
                codes = (np.cumsum(sizes > 0) - 1).take(codes)
            return present + low, codes, sizes[present]
    return np.unique(labels, return_inverse=True, return_counts=True)


def adjusted_rand(first: ArrayLike, second: ArrayLike) -> float:
    return overlap(first, second).adjusted_rand()


def nmi(first: ArrayLike, second: ArrayLike, mean: Mean = "arithmetic") -> float:
    """Mutual information over the `mean` of the two entropies."""
    return overlap(first, second).nmi(mean)


def fowlkes_mallows(first: ArrayLike, second: ArrayLike) -> float:
    return overlap(first, second).fowlkes_mallows()


def f_measure(known: ArrayLike, labels: ArrayLike) -> float:
    """The best F of each known group with any cluster, weighted by the group's size. The order matters."""
    return overlap(known, labels).f_measure()


def accuracy(known: ArrayLike, labels: ArrayLike) -> float:
    """The share of rows that are right under the best one-to-one matching of groups and clusters."""
    return overlap(known, labels).accuracy()


def match_clusters(labels: Array, reference: Array, count: int = 0) -> Ints:
    """A distinct colour slot for each cluster of `labels`: that of its best match in `reference`.

    The largest overlaps are paired first, and clusters left over take the lowest free slots. Negative
    labels are ignored. Give `count` where the rows are a sample that may miss the last clusters.
    """
    slots = np.full(max(count, int(labels.max(initial=-1)) + 1), -1, np.int64)
    both = (labels >= 0) & (reference >= 0)
    if both.any():
        cells = overlap(labels[both], reference[both])
        paired = _greedy_cells(cells.first, cells.second, cells.counts)
        slots[cells.first_labels[cells.first[paired]]] = cells.second_labels[cells.second[paired]]
    left_over = np.flatnonzero(slots < 0)
    free = np.ones(len(slots), np.bool_)
    free[slots[(slots >= 0) & (slots < len(slots))]] = False
    slots[left_over] = np.flatnonzero(free)[: len(left_over)]
    return slots


def _greedy_cells(first: Ints, second: Ints, counts: Ints) -> Ints:
    """The cells that are taken by always choosing the largest whose line and column are still free."""
    live = np.arange(len(counts))
    worth = (counts << 32) + (live * 2654435761) % 2**32  # scattered ties keep the rounds few
    taken = []
    while len(live):
        check_cancelled()
        best, free = np.ones(len(live), np.bool_), np.ones(len(live), np.bool_)
        sides = (first[live], second[live])
        for groups in sides:
            top = np.zeros(groups.max() + 1, np.int64)
            np.maximum.at(top, groups, worth)
            best &= worth == top[groups]
        for groups in sides:
            free &= np.bincount(groups, best)[groups] == 0
        taken.append(live[best])
        live, worth = live[free], worth[free]
    return np.concatenate(taken)


def _entropy(sizes: Ints) -> float:
    shares = sizes / sizes.sum()
    return float(-(shares * np.log(shares)).sum())
