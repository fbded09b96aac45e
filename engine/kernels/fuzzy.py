"""Fuzzy c-means (Bezdek 1981). A step is one pass over the rows, and keeps no memberships."""

import math

import numpy as np

from engine.arrays import Floats
from engine.kernels.centres import as_floats
from engine.kernels.compiler import kernel, vector_kernel
from engine.kernels.registers import WIDTH, load, multiply_add, repeat, smaller, store, total
from engine.kernels.tiles import Shares, fill_tile, four_distances, row_work, typical_row

_GROUP = 8
"""Tiles whose weights are worked out together."""
_TINY = 1e-300
"""Added to squared distances, so that a row on a centre needs no case of its own."""
_LOWEST_POWER = -400.0
_LOG_SERIES = tuple(2 / math.log(2) / odd for odd in range(19, 0, -2))
_EXP_SERIES = tuple(math.log(2) ** power / math.factorial(power) for power in range(12, -1, -1))
_ROOT_HALF_BITS = int(np.float64(0.5**0.5).view(np.int64))


def fuzzy_memberships(matrix: Floats, centers: Floats, m: float) -> Floats:
    """Rows x clusters. A row on a centre belongs to it alone, or equally to all that lie there."""
    matrix, centers = as_floats(matrix), as_floats(centers)
    memberships = np.empty((len(matrix), len(centers)))
    origin, no_sums = np.zeros(matrix.shape[1]), np.empty((0, 0))

    def fill(_: int, start: int, stop: int) -> None:
        _sweep(matrix[start:stop], origin, centers, float(m), memberships[start:stop], no_sums)

    _shares(matrix, len(centers)).run(fill)
    return memberships


class FuzzyRun:
    """`cost` is the objective at `centers`, which is a new array after each step."""

    def __init__(self, matrix: Floats, start: Floats, m: float, max_iter: int, tol: float) -> None:
        self._matrix, self._m, self._max_iter, self._tol = matrix, float(m), max_iter, tol
        self._origin = typical_row(matrix)
        self._shares = _shares(matrix, len(start))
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


def _shares(matrix: Floats, centre_count: int) -> Shares:
    return Shares(len(matrix), 3 * row_work(matrix.shape[1] + 8, centre_count))


@vector_kernel
def _raise(values: Floats, exponent: float, raised: Floats) -> None:
    """Powers of values from 0 to 1, to about 14 digits. The library's `pow` would take one at a time."""
    for place in range(len(values)):
        bits = np.float64(values[place]).view(np.int64)
        twos = (bits - _ROOT_HALF_BITS) >> 52
        rest = np.int64(bits - (twos << 52)).view(np.float64)
        ratio, series = (rest - 1) / (rest + 1), 0.0
        for term in _LOG_SERIES:
            series = series * (ratio * ratio) + term
        power = exponent * (np.int32(twos) + ratio * series)
        whole, series = np.floor(max(power, _LOWEST_POWER) + 0.5), 0.0
        for term in _EXP_SERIES:
            series = series * (power - whole) + term
        scale = np.int64((np.int32(whole) + 1023) << 52).view(np.float64)
        raised[place] = series * scale if power > _LOWEST_POWER and values[place] > 0 else 0.0


@kernel
def _closeness(tile: Floats, centers: Floats, ratios: Floats, nearest: Floats) -> None:
    """Each row's least squared distance, and that divided by its squared distance to each centre."""
    least = repeat(np.inf)
    for first in range(0, len(centers), 4):
        place = first * WIDTH
        for squared in four_distances(tile, centers, first):
            least = smaller(squared, least)
            store(ratios, place, squared)
            place += WIDTH
    store(nearest, 0, least)
    for place in range(0, len(centers) * WIDTH, WIDTH):
        store(ratios, place, (least + repeat(_TINY)) / (load(ratios, place) + repeat(_TINY)))


@kernel
def _add_weighted(tiles: Floats, weights: Floats, sums: Floats) -> None:
    """Add the rows, times their weights, to the sums of each cluster."""
    tile_size, line = tiles.shape[1], weights.shape[1]
    for first in range(0, len(sums), 4):
        for column in range(sums.shape[1]):
            a = b = c = d = repeat(0.0)
            for tile in range(len(tiles)):
                values, place = load(tiles, tile * tile_size + column * WIDTH), tile * line + first * WIDTH
                a = multiply_add(values, load(weights, place), a)
                b = multiply_add(values, load(weights, place + WIDTH), b)
                c = multiply_add(values, load(weights, place + 2 * WIDTH), c)
                d = multiply_add(values, load(weights, place + 3 * WIDTH), d)
            cluster = first
            for lanes in (a, b, c, d):
                if cluster < len(sums):
                    sums[cluster, column] += total(lanes)
                cluster += 1


@kernel
def _sweep(
    matrix: Floats, origin: Floats, centers: Floats, m: float, memberships: Floats, sums: Floats
) -> float:
    """Fill `memberships`; or, if it is empty, add up rows and weights in `sums` and return the objective.

    With r the ratios, w = r^(1/(m-1)) and s the sum of w: u = w / s, and u^m = u r / s^(m-1).
    """
    columns, used = matrix.shape[1], len(centers) * WIDTH
    line = (len(centers) + 3) // 4 * 4 * WIDTH
    rows = np.empty(len(matrix), np.int64)
    for row in range(len(matrix)):
        rows[row] = row
    tiles, weights = np.empty((_GROUP, (columns + 1) * WIDTH)), np.zeros((_GROUP, line))
    ratios, nearest, share = np.empty(line), np.empty(WIDTH), np.empty(WIDTH)
    raised, damping = (ratios, share) if m == 2 else (np.empty(line), np.empty(WIDTH))
    objective = repeat(0.0)
    for first in range(0, len(matrix), WIDTH):
        tile, count = first // WIDTH % _GROUP, min(WIDTH, len(matrix) - first)
        fill_tile(matrix, rows, first, origin, tiles[tile])
        _closeness(tiles[tile], centers, ratios, nearest)
        if m != 2:
            _raise(ratios[:used], 1 / (m - 1), raised)
        whole = repeat(0.0)
        for place in range(0, used, WIDTH):
            whole = whole + load(raised, place)
        store(share, 0, repeat(1.0) / whole)
        if len(memberships):
            for lane in range(count):
                for cluster in range(len(centers)):
                    memberships[first + lane, cluster] = raised[cluster * WIDTH + lane] * share[lane]
            continue
        for lane in range(count, WIDTH):
            share[lane] = 0
        if m != 2:
            _raise(share, m - 1, damping)
        objective = multiply_add(load(nearest, 0), load(damping, 0), objective)
        factor = load(share, 0) * load(damping, 0)
        for place in range(0, used, WIDTH):
            store(weights, tile * line + place, load(raised, place) * factor * load(ratios, place))
        store(tiles[tile], columns * WIDTH, repeat(1.0))  # a column of ones sums the weights themselves
        if tile == _GROUP - 1 or first + WIDTH >= len(matrix):
            _add_weighted(tiles[: tile + 1], weights, sums)
    return float(total(objective))
