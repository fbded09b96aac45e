"""Rows turned on their side, one to a lane, so that a few points are measured against many rows at once.

A tile holds WIDTH rows, column after column.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from engine.compiling.compiler import helper_kernel, kernel
from engine.compiling.simd import WIDTH, gather, gather_four, load, multiply_add, repeat, repeat_at, store
from engine.jobs import check_cancelled
from engine.support.arrays import Array, Floats, Ints
from engine.support.threads import map_tasks

_MOST_SHARES = 16
_LEAST_WORK = 8_000_000
_MOST_WORK = 100_000_000
_MOST_ROWS = 2**15
_ORIGIN_SAMPLE = 31
_ORIGIN_VALUES = 2**16


@kernel
def workspace(size: int) -> Floats:
    """Zeros that start on a cache line, since lanes that straddle two take twice as long to load."""
    memory = np.zeros(size + 8)
    skipped = -np.int64(memory.ctypes.data) % 64 // 8
    return memory[skipped : skipped + size]


@kernel
def fill_tile(matrix: Floats, rows: Ints, first: int, origin: Floats, tile: Floats) -> None:
    """Copy in the rows numbered from `rows[first]` on, less `origin`. The last row fills any lanes left."""
    turn_rows(matrix, rows, first, origin, 1.0, tile, 0, WIDTH)


@helper_kernel
def turn_rows(
    matrix: Floats, rows: Ints, first: int, origin: Floats, scale: float, target: Array, place: int, step: int
) -> None:
    """As `fill_tile`, times `scale`, with the columns `step` apart from `place` on."""
    columns, column = matrix.shape[1], 0
    while column + 4 <= columns:
        four = gather_four(matrix, rows, first, column)
        for offset in range(4):
            store(target, place + column * step, (four[offset] - repeat_at(origin, column)) * repeat(scale))
            column += 1
    while column < columns:
        values = gather(matrix, rows, first, column)
        store(target, place + column * step, (values - repeat_at(origin, column)) * repeat(scale))
        column += 1


@kernel
def tiled(matrix: Floats, rows: Ints) -> Floats:
    """The tiles of these rows, one after another."""
    columns = matrix.shape[1]
    tiles, origin = workspace((len(rows) + WIDTH - 1) // WIDTH * WIDTH * columns), workspace(columns)
    for first in range(0, len(rows), WIDTH):
        fill_tile(matrix, rows, first, origin, tiles[first * columns :])
    return tiles


@helper_kernel
def four_distances(tile: Floats, points: Floats, first: int) -> tuple[Any, Any, Any, Any]:
    """Squared distances from a tile to four points from `first` on. The last point fills any places left."""
    columns, last = points.shape[1], len(points) - 1
    a, b = first * columns, min(first + 1, last) * columns
    c, d = min(first + 2, last) * columns, min(first + 3, last) * columns
    to_a = to_b = to_c = to_d = repeat(0.0)
    for column in range(columns):
        values = load(tile, column * WIDTH)
        step = values - repeat_at(points, a + column)
        to_a = multiply_add(step, step, to_a)
        step = values - repeat_at(points, b + column)
        to_b = multiply_add(step, step, to_b)
        step = values - repeat_at(points, c + column)
        to_c = multiply_add(step, step, to_c)
        step = values - repeat_at(points, d + column)
        to_d = multiply_add(step, step, to_d)
    return to_a, to_b, to_c, to_d


def typical_row(matrix: Floats) -> Floats:
    """Medians of a few rows: an origin that keeps precision despite offsets and outliers."""
    count = max(3, min(_ORIGIN_SAMPLE, _ORIGIN_VALUES // matrix.shape[1]))
    sample = np.sort(matrix[:: len(matrix) // count + 1], axis=0)
    middle: Array = sample[len(sample) // 2]
    return middle


def row_work(columns: int, point_count: int) -> int:
    """The cost of measuring one row against some points, in multiplications."""
    return (columns + 4) * (point_count + 16)


class Shares:
    """Rows divided among a few tasks by their number alone, so that each task can keep sums of its own."""

    def __init__(self, row_count: int, work_per_row: int, most_rows: int = _MOST_ROWS) -> None:
        self.count = max(1, min(_MOST_SHARES, row_count * work_per_row // _LEAST_WORK, row_count // 64))
        self.count -= self.count % 2 if self.count > 1 else 0
        self._edges = [row_count * share // self.count for share in range(self.count + 1)]
        self._step = min(_MOST_ROWS, max(32, min(most_rows, _MOST_WORK // work_per_row) // 32 * 32))

    def run(self, function: Callable[[int, int, int], object]) -> None:
        """Call `function(share, start, stop)` over all rows, in pieces short enough to obey Stop."""

        def run_share(share: int) -> None:
            stop = self._edges[share + 1]
            for start in range(self._edges[share], stop, self._step):
                check_cancelled()
                function(share, start, min(start + self._step, stop))

        if self.count == 1:
            run_share(0)
        else:
            map_tasks(run_share, range(self.count))
