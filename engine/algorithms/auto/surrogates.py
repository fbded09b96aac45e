"""Tables like the user's own, but without groups."""

import math
from statistics import NormalDist

import numpy as np
from numpy.random import Generator

from engine.algorithms.auto.layout import value_counts
from engine.distances.pca import leading_components
from engine.support.arrays import Floats, Ints

_STRETCHES = 40
_HEAP = 0.08
"""A value that this share of the rows have is a heap."""


class Surrogates:
    """Each keeps every column's values and the correlations of their ranks (a Gaussian copula).

    Only the valleys in a column of many values are filled in, since those are what groups look like.
    """

    def __init__(self, numbers: Floats, coding: Floats, blocks: Ints, codes: Ints) -> None:
        count = len(numbers)
        self.table = np.hstack([numbers, coding])
        keys = np.hstack([numbers, _level_scores(self.table, codes)])
        order = np.argsort(keys, axis=0, kind="stable")
        self._key_of = np.append(np.arange(numbers.shape[1]), numbers.shape[1] + blocks)
        self._values = np.take_along_axis(self.table, order[:, self._key_of], axis=0)
        self._smooth = np.flatnonzero(value_counts(numbers)[1])
        for column in self._smooth:
            self._values[:, column] = _without_valleys(self._values[:, column])
        bell = np.array([NormalDist().inv_cdf((rank + 0.5) / count) for rank in range(count)])
        ties = [np.unique(column, return_inverse=True)[1] for column in np.sort(keys, axis=0).T]
        scores = np.column_stack([(np.bincount(tie, bell) / np.bincount(tie))[tie] for tie in ties])
        self._scores = scores / np.maximum(scores.std(axis=0), 1e-9)
        self._wanted = self._correlations(order)

    def make(self, random: Generator) -> Floats:
        noise = random.standard_normal(self._scores.shape)
        noise, hidden = np.linalg.qr(noise - noise.mean(axis=0))[0], self._wanted
        for _ in range(5):  # ties weaken a correlation, so the hidden one is raised until they match
            variances, directions = np.linalg.eigh(hidden)
            order = np.argsort(
                noise @ (directions * np.sqrt(np.maximum(variances, 1e-4)) @ directions.T), axis=0
            )
            hidden = hidden + self._wanted - self._correlations(order)
        values, count = self._values.copy(), len(order)
        for column in self._smooth:  # drawn afresh, since evenly spaced values would lack chance gaps
            places = np.sort(random.uniform(0, count - 1, count))
            values[:, column] = np.interp(places, np.arange(count), values[:, column])
        return _placed(values, order[:, self._key_of])

    def _correlations(self, order: Ints) -> Floats:
        scores = _placed(self._scores, order)
        return np.asarray(scores.T @ scores / len(scores))


def _placed(ordered: Floats, order: Ints) -> Floats:
    values = np.empty(ordered.shape)
    np.put_along_axis(values, order, ordered, axis=0)
    return values


def _level_scores(table: Floats, codes: Ints) -> Floats:
    """Puts each category's levels in order along the table's main axis, so that it has ranks too."""
    scores = np.empty(codes.shape)
    if codes.size:
        along = leading_components(table, 1).place(table)[:, 0]
        for column, levels in enumerate(codes.T):
            scores[:, column] = (np.bincount(levels, along) / np.maximum(np.bincount(levels), 1))[levels]
    return scores


def _without_valleys(ordered: Floats) -> Floats:
    """The nearest rising values whose density has one peak (Grenander's estimate, from the best peak)."""
    _, value, counts = np.unique(ordered, return_inverse=True, return_counts=True)
    is_free = counts[value] < max(_HEAP * len(ordered), 4)
    # A heap such as zero stays, unless a gap wider than the other values' spread sets it apart.
    heaps, free = np.unique(ordered[~is_free]), ordered[is_free]
    if len(heaps) == 1 and len(free) > 2 and np.abs(free - heaps).min() > free.std():
        is_free, free = np.ones_like(is_free), ordered
    if len(free) < 12:
        return ordered
    stretches = min(_STRETCHES, len(free) // 4)
    places, knots = np.linspace(0, stretches, len(free)), np.arange(stretches + 1)
    edges = np.interp(knots, places, free)
    widths = np.diff(edges) + 1e-3 * np.ptp(edges) / stretches
    peak = int(np.argmin(_falling_fit(widths)[1] + _falling_fit(widths[::-1])[1][::-1]))
    fit = np.append(_falling_fit(widths[:peak])[0], _falling_fit(widths[peak:][::-1])[0][::-1])
    moved = edges[0] + np.append(0, np.cumsum(fit))
    in_tail = (places < 1) | (places > stretches - 1)
    filled = ordered.copy()
    filled[is_free] = np.where(
        in_tail, free + np.interp(places, knots, moved - edges), np.interp(places, knots, moved)
    )
    return np.sort(filled)


def _falling_fit(values: Floats) -> tuple[Floats, Floats]:
    """The nearest sequence that never rises, and the sum of its logs for each start of `values`."""
    means: list[float] = []
    sizes: list[int] = []
    sums, costs = [0.0], [0.0]
    for value in values.tolist():
        size = 1
        while means and means[-1] < value:
            value, size = (value * size + means.pop() * sizes[-1]) / (size + sizes[-1]), size + sizes.pop()
            sums.pop()
        means.append(value)
        sizes.append(size)
        sums.append(sums[-1] + size * math.log(value + 1e-300))
        costs.append(sums[-1])
    return np.repeat(means, np.array(sizes, int)), np.array(costs)
