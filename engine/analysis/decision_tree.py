"""A shallow decision tree, grown best split first by entropy, with cuts at round numbers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, takewhile

import numpy as np

from engine.jobs import check_cancelled
from engine.support.arrays import Floats, Ints
from engine.support.sampling import order_by_label, starts_of

_LEAST_GAIN = 0.02
"""The share of rows that a split must put right, unless a class has no other leaf."""
_FEW_ROWS = 0.005
_AS_GOOD = 2.0
"""Cuts whose log-likelihoods lie this close cannot be told apart, so the roundest is taken."""


@dataclass(frozen=True)
class Split:
    line: int
    value: float
    """Rows up to it go left; for a category, the rows that hold it."""
    gain: float


@dataclass(eq=False)
class Node:
    rows: Ints
    counts: Ints
    """Of each class."""
    depth: int
    split: Split | None = None
    children: list["Node"] = field(default_factory=list)

    @property
    def label(self) -> int:
        return int(self.counts.argmax())

    def walk(self) -> Iterator["Node"]:
        """Children before their parent."""
        for child in self.children:
            yield from child.walk()
        yield self

    def leaves(self) -> list["Node"]:
        return [node for node in self.walk() if not node.children]


def grow_tree(
    lines: Floats, is_category: Sequence[bool], labels: Ints, most_leaves: int, deepest: int
) -> Node:
    """`lines` are columns x rows, with NaN for a gap. A row with a gap goes to neither side of a split."""
    classes = int(labels.max()) + 1

    def node(rows: Ints, depth: int) -> Node:
        check_cancelled()
        made = Node(rows, np.bincount(labels[rows], minlength=classes), depth)
        if depth < deepest and np.count_nonzero(made.counts) > 1:
            splits = (_splits(at, lines[at, rows], labels[rows], kind) for at, kind in enumerate(is_category))
            made.split = tidiest(list(chain(*splits)), made)
        return made

    def sides(split: Split, rows: Ints) -> tuple[Ints, Ints]:
        values = lines[split.line, rows]
        left = values == split.value if is_category[split.line] else values <= split.value
        return rows[left], rows[~left & ~np.isnan(values)]

    def tidiest(splits: list[Split], made: Node) -> Split | None:
        """The best, unless a good one keeps every class whole: a class that is cut needs two branches."""
        splits.sort(key=lambda split: -round(split.gain, 6))
        for split in takewhile(lambda split: split.gain > splits[0].gain / 2, splits):
            left = np.bincount(labels[sides(split, made.rows)[0]], minlength=classes)
            if (np.minimum(left, made.counts - left) <= _FEW_ROWS * made.counts).all():
                return split
        return splits[0] if splits else None

    root = node(np.arange(len(labels)), 0)
    for _ in range(most_leaves - 1):
        leaf = max(root.leaves(), key=lambda leaf: leaf.split.gain if leaf.split else 0)
        if leaf.split is None:
            break
        leaf.children = [node(rows, leaf.depth + 1) for rows in sides(leaf.split, leaf.rows)]
    _prune(root, max(2, _LEAST_GAIN * len(labels)))
    return root


def _prune(root: Node, least_gain: float) -> None:
    for node in root.walk():
        if node.children and not any(child.children for child in node.children):
            gain = sum(child.counts.max() for child in node.children) - node.counts.max()
            elsewhere = {node.label, *(leaf.label for leaf in root.leaves() if leaf not in node.children)}
            if gain < least_gain and all(child.label in elsewhere for child in node.children):
                node.children = []


def _splits(line: int, values: Floats, labels: Ints, is_category: bool) -> list[Split]:
    """One for each category, or the best cut."""
    present = ~np.isnan(values)
    gaps, values, labels = len(values) - int(present.sum()), values[present], labels[present]
    if not len(values) or values.min() == values.max():
        return []
    totals = np.bincount(labels)
    costs = _category_costs(values, labels, totals) if is_category else [_best_cut(values, labels, totals)]
    whole = float(_weighed(len(values)) - _weighed(totals).sum() - gaps)
    return [Split(line, value, whole - cost) for value, cost in costs if whole - cost > 1e-9]


def _category_costs(values: Floats, labels: Ints, totals: Ints) -> list[tuple[float, float]]:
    levels, codes = np.unique(values, return_inverse=True)
    cells = np.bincount(codes * len(totals) + labels, minlength=len(levels) * len(totals))
    inside = cells.reshape(len(levels), -1)
    costs = sum(_weighed(side.sum(axis=1)) - _weighed(side).sum(axis=1) for side in (inside, totals - inside))
    return list(zip(levels.tolist(), np.asarray(costs).tolist(), strict=True))


def _best_cut(values: Floats, labels: Ints, totals: Ints) -> tuple[float, float]:
    """Moving the cut past a row changes the count of one class only, so the cost is a running sum."""
    order = np.argsort(values)
    values, labels, size = values[order], labels[order], len(values)
    earlier = np.empty(size, np.int64)
    earlier[order_by_label(labels)] = np.arange(size) - np.repeat(starts_of(totals), totals)
    weighed = _weighed(np.arange(size + 1))
    step = np.diff(weighed)
    classes = weighed[totals].sum() + np.cumsum(step[earlier] - step[totals[labels] - 1 - earlier])[:-1]
    cuts = np.flatnonzero(values[:-1] < values[1:])
    costs = (weighed[1:size] + weighed[size - 1 : 0 : -1] - classes)[cuts]
    best = int(costs.argmin())
    worse = np.concatenate([[-1], np.flatnonzero(costs > costs[best] + _AS_GOOD), [len(cuts)]])
    after = int(np.searchsorted(worse, best))
    first, last = (best, best) if size < 50 else (worse[after - 1] + 1, worse[after] - 1)
    value = _roundest(float(values[cuts[first]]), float(values[cuts[last] + 1]))
    # A cut with many digits is not worth the few rows that they put right.
    rounder = round(value, 2 - math.floor(math.log10(values[size * 9 // 10] - values[size // 10] or 1e-300)))
    at = int(np.searchsorted(values[cuts], rounder, "right")) - 1
    is_as_good = at >= 0 and rounder < values[-1] and costs[at] <= costs[best] + _FEW_ROWS * size
    return rounder if is_as_good else value, float(costs[best])


def _weighed(counts: Ints | int) -> Floats:
    weighed: Floats = np.multiply(counts, np.log(np.maximum(counts, 1)), dtype=np.float64)
    return weighed


def _roundest(low: float, high: float) -> float:
    """From `low` up to but not `high`, and away from both unless they are neighbouring whole numbers."""
    if low.is_integer() and high - low <= 2 and high.is_integer():
        return low if high - low == 1 else low + 1
    middle, reach = low / 2 + high / 2, high / 4 - low / 4
    if reach > 0:
        coarsest = -math.floor(math.log10(max(abs(low), abs(high)))) - 1
        for digits in range(coarsest, coarsest + 18):
            if abs((value := round(middle, digits)) - middle) <= reach and low <= value < high:
                return value + 0.0
    return low
