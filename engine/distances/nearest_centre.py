"""The nearest centre of each row, exactly: float32 settles the clear cases and float64 the rest."""

from typing import Any

import numpy as np

from engine.compiling.compiler import helper_kernel, kernel
from engine.compiling.simd import (
    WIDTH,
    if_less,
    load,
    multiply_add,
    prefetch,
    repeat,
    repeat_at,
    root,
    smaller,
    store,
)
from engine.distances.tiles import fill_tile, four_distances, turn_rows, workspace
from engine.support.arrays import Array, Floats, Ints

SPARE = 2 * WIDTH
"""Output arrays must be this much longer than the list of rows."""
_NARROW_WIDTH = 2 * WIDTH
_LINE = 8
"""The numbers in a cache line."""
_NARROW_ROUNDING = 2.0**-24


@kernel
def _ranked(score: Any, index: Any, nearest: Any, best: Any, second: Any) -> tuple[Any, Any, Any]:
    """Enter one more centre in the race. The earlier centre wins a tie."""
    runner_up = smaller(if_less(score, best, best, score), second)
    return if_less(score, best, index, nearest), smaller(score, best), runner_up


@kernel
def two_nearest(matrix: Floats, rows: Ints, centers: Floats, found: Floats) -> None:
    """Fill the three lines of `found`: the nearest centre, its squared distance and that of the next."""
    tile, origin = workspace(matrix.shape[1] * WIDTH), workspace(matrix.shape[1])
    for first in range(0, len(rows), WIDTH):
        fill_tile(matrix, rows, first, origin, tile)
        nearest, best, second = repeat(0.0), repeat(np.inf), repeat(np.inf)
        for centre in range(0, len(centers), 4):
            four = four_distances(tile, centers, centre)
            for step in range(4):
                if centre + step < len(centers):
                    index = repeat(np.float64(centre + step))
                    nearest, best, second = _ranked(four[step], index, nearest, best, second)
        store(found, first, nearest)
        store(found, found.shape[1] + first, best)
        store(found, 2 * found.shape[1] + first, second)


@kernel
def _narrow_centres(centers: Floats, origin: Floats, factors: Array, norms: Array) -> float:
    """Write -2c and |c|^2 of the centres, shifted and scaled to suit float32, and return the scale."""
    count, columns = centers.shape
    reach = 1e-150
    for centre in range(count):
        for column in range(columns):
            reach = max(reach, abs(centers[centre, column] - origin[column]))
    scale = 1 / reach
    for centre in range(len(norms)):
        norm = 0.0
        for column in range(columns):
            value = (centers[min(centre, count - 1), column] - origin[column]) * scale
            factors[centre * columns + column] = -2 * value
            norm += value * value
        norms[centre] = norm if centre < count else np.inf
    return scale


@helper_kernel
def _fetch_ahead(matrix: Floats, rows: Ints, first: int, sweep: int, column: int) -> None:
    """Ask for one cache line of the next tile's rows. Each sweep over the columns brings in _LINE rows."""
    columns = matrix.shape[1]
    if columns >= _LINE and sweep * _LINE < _NARROW_WIDTH:
        coming = min(first + sweep * _LINE + column % _LINE, len(rows) - 1)
        prefetch(matrix, rows[np.uint64(coming)] * columns + column)


@kernel
def _sieve(matrix: Floats, rows: Ints, centers: Floats, origin: Floats, found: Floats) -> None:
    """As `nearest_with_margin`, in float32. The answer holds only where the margin is above zero."""
    columns, padded = centers.shape[1], (len(centers) + 3) // 4 * 4
    factors, norms = np.empty(padded * columns, np.float32), np.empty(padded, np.float32)
    scale = _narrow_centres(centers, origin, factors, norms)
    tile, answers = workspace(columns * WIDTH).view(np.float32), np.empty(2 * _NARROW_WIDTH, np.float32)
    zero, one = repeat(np.float32(0)), repeat(np.float32(1))
    # A squared distance s errs by under g (|x| + |c|)^2 <= g (8 |x|^2 + 2 s), as |c| <= |x| + sqrt(s).
    rounding = (columns + 8) * _NARROW_ROUNDING
    of_norm, of_distance = repeat(np.float32(8 * rounding)), repeat(np.float32(4 * rounding))
    for first in range(0, len(rows), _NARROW_WIDTH):
        for half in range(0, _NARROW_WIDTH, WIDTH):
            turn_rows(matrix, rows, first + half, origin, scale, tile, half, _NARROW_WIDTH)
        norm = zero
        for column in range(columns):
            values = load(tile, column * _NARROW_WIDTH)
            norm = multiply_add(values, values, norm)
        index = nearest = zero
        best = second = repeat(np.float32(np.inf))
        for centre in range(0, padded, 4):
            a, b = repeat_at(norms, centre), repeat_at(norms, centre + 1)
            c, d = repeat_at(norms, centre + 2), repeat_at(norms, centre + 3)
            for column in range(columns):
                _fetch_ahead(matrix, rows, first + _NARROW_WIDTH, centre // 4, column)
                values, place = load(tile, column * _NARROW_WIDTH), centre * columns + column
                a = multiply_add(values, repeat_at(factors, place), a)
                b = multiply_add(values, repeat_at(factors, place + columns), b)
                c = multiply_add(values, repeat_at(factors, place + 2 * columns), c)
                d = multiply_add(values, repeat_at(factors, place + 3 * columns), d)
            for score in (a, b, c, d):
                nearest, best, second = _ranked(score, index, nearest, best, second)
                index = index + one
        error = multiply_add(norm, of_norm, repeat(np.float32(1e-30)))
        upper = root((best + norm + error) * (one + of_distance))
        lower = root((second + norm - error) * (one - of_distance))
        store(answers, 0, nearest)
        store(answers, _NARROW_WIDTH, lower - upper)
        for lane in range(_NARROW_WIDTH):
            found[0, np.uint64(first + lane)] = answers[lane]
            found[1, np.uint64(first + lane)] = answers[_NARROW_WIDTH + lane] * (1 / scale)


@kernel
def nearest_with_margin(matrix: Floats, rows: Ints, centers: Floats, origin: Floats) -> Floats:
    """Two lines: each row's nearest centre, and a lower bound on how much further any other is."""
    found = np.empty((2, len(rows) + SPARE))
    _sieve(matrix, rows, centers, origin, found)
    places, doubtful = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    count = 0
    for place in range(len(rows)):
        if not found[1, place] > 0:
            places[count], doubtful[count] = place, rows[place]
            count += 1
    exact = np.empty((3, count + SPARE))
    two_nearest(matrix, doubtful[:count], centers, exact)
    for index in range(count):
        found[0, places[index]] = exact[0, index]
        found[1, places[index]] = np.sqrt(exact[2, index]) * (1 - 1e-12) - np.sqrt(exact[1, index])
    return found
