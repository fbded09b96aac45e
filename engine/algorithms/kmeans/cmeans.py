"""Fuzzy c-means (Bezdek 1981). A step is one pass over the rows, and keeps no memberships."""

import math
from typing import Any

import numpy as np

from engine.algorithms.kmeans.powers import LOWEST_POWER, log_two, two_to_the
from engine.compiling.compiler import helper_kernel, kernel, vector_kernel
from engine.compiling.simd import WIDTH, if_less, load, multiply_add, repeat, smaller, store, total
from engine.distances.centres import as_floats
from engine.distances.tiles import Shares, fill_tile, four_distances, row_work, typical_row, workspace
from engine.support.arrays import Floats

_GROUP = 16
"""Tiles whose weights are worked out together."""


def fuzzy_memberships(matrix: Floats, centers: Floats, m: float) -> Floats:
    """Rows x clusters. A row on a centre belongs to it alone, or equally to all that lie there."""
    matrix, centers = as_floats(matrix), as_floats(centers)
    memberships = np.empty((len(matrix), len(centers)))
    origin, no_sums = np.zeros(matrix.shape[1]), np.empty((0, 0))

    def fill(_: int, start: int, stop: int) -> None:
        _sweep(matrix[start:stop], origin, centers, float(m), memberships[start:stop], no_sums)

    Shares(len(matrix), fuzzy_row_work(matrix.shape[1], len(centers))).run(fill)
    return memberships


class FuzzyRun:
    """`cost` is the objective at `centers`, which is a new array after each step."""

    def __init__(self, matrix: Floats, start: Floats, m: float, max_iter: int, tol: float) -> None:
        self._matrix, self._m, self._max_iter, self._tol = matrix, float(m), max_iter, tol
        self._origin = typical_row(matrix)
        self._shares = Shares(len(matrix), fuzzy_row_work(matrix.shape[1], len(start)))
        self.centers, self._shifted = start, start - self._origin
        self.iterations = 0
        self.converged = False
        self._weigh()

    @property
    def finished(self) -> bool:
        return self.converged or self.iterations >= self._max_iter

    @property
    def radius(self) -> float:
        """The root of the weighted mean squared distance from rows to centres."""
        weight = float(self._sums[:, -1].sum())
        return math.sqrt(self.cost / weight) if weight else 0.0

    def step(self) -> None:
        before, weights = self._shifted, self._sums[:, -1:]
        self._shifted = np.divide(self._sums[:, :-1], weights, out=before.copy(), where=weights > 0)
        self.centers = self._shifted + self._origin
        self.iterations += 1
        self._weigh()
        shift = np.square(self._shifted - before).sum(axis=1).max()
        self.converged = math.sqrt(shift) <= self._tol * self.radius

    def _weigh(self) -> None:
        matrix, no_memberships = self._matrix, np.empty((0, 0))
        costs = np.zeros(self._shares.count)
        sums = np.zeros((self._shares.count, len(self.centers), matrix.shape[1] + 1))

        def add(share: int, start: int, stop: int) -> None:
            part = matrix[start:stop]
            costs[share] += _sweep(part, self._origin, self._shifted, self._m, no_memberships, sums[share])

        self._shares.run(add)
        self._sums: Floats = sums.sum(axis=0)
        self.cost = float(costs.sum())


def fuzzy_row_work(columns: int, centre_count: int) -> int:
    return 3 * row_work(columns + 8, centre_count)


@vector_kernel
def _raise(values: Floats, exponent: float, raised: Floats) -> None:
    """Powers of values from 0 to 1, to about 14 digits. The library's `pow` would take one at a time."""
    for place in range(len(values)):
        raised[place] = exponent * log_two(values[place]) if values[place] > 0 else LOWEST_POWER
    for place in range(len(values)):  # two short loops overlap better than one long one
        raised[place] = two_to_the(raised[place])


@helper_kernel
def _closeness(tile: Floats, centers: Floats, ratios: Floats, start: int) -> Any:
    """Each row's least squared distance. Its ratios to the squared distances go in from `start` on."""
    least, place = repeat(np.inf), start
    for first in range(0, len(centers), 4):
        for squared in four_distances(tile, centers, first):
            least = smaller(squared, least)
            store(ratios, place, squared)
            place += WIDTH
    for place in range(start, start + len(centers) * WIDTH, WIDTH):
        squared = load(ratios, place)
        store(ratios, place, if_less(least, squared, least / squared, repeat(1.0)))  # 0 / 0 counts as 1
    return least


@kernel
def _add_weighted(tiles: Floats, count: int, weights: Floats, sums: Floats) -> None:
    """Add the rows of `count` tiles, times their weights, to the sums of each cluster."""
    tile_size, line = sums.shape[1] * WIDTH, len(sums) * WIDTH
    for first in range(0, len(sums), 4):
        for column in range(sums.shape[1]):
            a = b = c = d = repeat(0.0)
            for tile in range(count):
                values, place = load(tiles, tile * tile_size + column * WIDTH), tile * line + first * WIDTH
                a = multiply_add(values, load(weights, place), a)
                b = multiply_add(values, load(weights, place + WIDTH), b)
                c = multiply_add(values, load(weights, place + 2 * WIDTH), c)
                d = multiply_add(values, load(weights, place + 3 * WIDTH), d)
            cluster = first
            for lanes in (a, b, c, d):
                if cluster < len(sums):
                    sums[np.uint64(cluster), column] += total(lanes)
                cluster += 1


@kernel
def _sweep(
    matrix: Floats, origin: Floats, centers: Floats, m: float, memberships: Floats, sums: Floats
) -> float:
    """Fill `memberships`; or, if it is empty, add up rows and weights in `sums` and return the objective.

    With r the ratios, w = r^(1/(m-1)) and s the sum of w: u = w / s, and u^m = u r / s^(m-1).
    """
    line, tile_size, group = len(centers) * WIDTH, (matrix.shape[1] + 1) * WIDTH, _GROUP * WIDTH
    tiles, ratios = workspace(_GROUP * tile_size), workspace(_GROUP * line + 3 * WIDTH)
    rows, nearest, share = np.arange(len(matrix)), workspace(group), workspace(group)
    raised, damping = (ratios, share) if m == 2 else (workspace(len(ratios)), workspace(group))
    objective = repeat(0.0)
    for first in range(0, len(matrix), group):
        row_count = min(group, len(matrix) - first)
        count = (row_count + WIDTH - 1) // WIDTH
        for tile in range(count):
            values = tiles[tile * tile_size :]
            fill_tile(matrix, rows, first + tile * WIDTH, origin, values)
            store(values, tile_size - WIDTH, repeat(1.0))  # a column of ones sums the weights themselves
        for tile in range(count):
            store(nearest, tile * WIDTH, _closeness(tiles[tile * tile_size :], centers, ratios, tile * line))
        if m != 2:
            _raise(ratios[: count * line], 1 / (m - 1), raised)
        for tile in range(count):
            whole = repeat(0.0)
            for place in range(tile * line, (tile + 1) * line, WIDTH):
                whole = whole + load(raised, place)
            store(share, tile * WIDTH, repeat(1.0) / whole)
        if len(memberships):
            for row in range(row_count):
                place = row // WIDTH * line + row % WIDTH
                for cluster in range(len(centers)):
                    memberships[first + row, cluster] = (
                        raised[np.uint64(place + cluster * WIDTH)] * share[row]
                    )
            continue
        for row in range(row_count, group):
            share[row] = 0
        if m != 2:
            _raise(share, m - 1, damping)
        for tile in range(count):
            objective = multiply_add(load(nearest, tile * WIDTH), load(damping, tile * WIDTH), objective)
            factor = load(share, tile * WIDTH) * load(damping, tile * WIDTH)
            for place in range(tile * line, (tile + 1) * line, WIDTH):
                store(ratios, place, load(raised, place) * factor * load(ratios, place))
        _add_weighted(tiles, count, ratios, sums)
    return float(total(objective))
