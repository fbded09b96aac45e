"""A quick, rough test of which rows might have a Euclidean neighbour in a leaf, for wide data.

In many dimensions boxes prune little. A product of matrices in single precision, by
|a - b|^2 = |a|^2 + |b|^2 - 2ab, is several times faster than exact distances. It allows for its own
rounding, so it never drops a neighbour; the few rows that it lets through are then measured exactly.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiling.compiler import helper_kernel, kernel
from engine.compiling.simd import (
    LANES,
    Lanes,
    aligned_blocks,
    below,
    first_lane,
    load_leaf,
    multiply_add,
    repeat_leaf,
    widened,
)
from engine.support.arrays import Floats
from engine.support.threads import map_chunks

FEWEST_COLUMNS = 10

_SAMPLE_ROWS = 64
ROUNDING = 2.0**-22
"""Four times the relative error of one step in single precision."""
NEGLIGIBLE = 1e-15
_TOO_LARGE = 1e30


class Screen(NamedTuple):
    """Points less `origin`, times `scale`, in single precision. It has no columns where it would not pay."""

    rows: NDArray[np.float32]
    blocks: NDArray[np.float32]
    """The same numbers, as leaves x columns x lanes."""
    half_squares: NDArray[np.float32]
    """Half of each row's squared length, less its share of the rounding."""
    origin: Floats
    scale: float


def make_screen(points: Floats, wanted: bool, like: Screen | None = None) -> Screen:
    """The screen of a tree's points. Queries need the origin and scale of the screen they are to meet."""
    rows, columns = points.shape
    if not wanted:
        rows = columns = 0
    origin, scale = np.zeros(0), 1.0
    if like is not None:
        origin, scale = like.origin, like.scale
    elif columns:
        sample = points[:: 1 + rows // _SAMPLE_ROWS]
        origin = np.median(sample, axis=0)  # medians, so that a far outlier blurs only itself
        sizes = np.abs(sample - origin).max(axis=1)
        scale = 1 / max(float(np.median(sizes) or sizes.max() or 1), 1e-150)
    blocks = aligned_blocks(rows, columns, np.float32)
    half_squares = np.full(len(blocks) * LANES, np.inf, np.float32)
    screen = Screen(np.empty((rows, columns), np.float32), blocks, half_squares, origin, scale)
    blocks[-1:] = 0
    map_chunks(partial(round_rows, points, screen), rows, LANES * (1 + 2**12 // points.shape[1]))
    return screen


@kernel
def round_rows(points: Floats, screen: Screen, first: int, end: int) -> None:
    """Bring these rows of the screen up to date with `points`."""
    rows, blocks, half_squares, origin, scale = screen
    for row in range(first, end):
        square = 0.0
        for column in range(len(origin)):
            value = (points[row, column] - origin[column]) * scale
            square += value * value
            if not NEGLIGIBLE < abs(value) < np.sqrt(_TOO_LARGE):
                value = 0.0
            rows[row, column] = blocks[row // LANES, column, row % LANES] = value
        shrunk = square * (1 - (len(origin) + 8) * ROUNDING) / 2 - NEGLIGIBLE
        half_squares[row] = shrunk if square < _TOO_LARGE else -np.inf  # which passes every test


@helper_kernel
def screened_lanes(asking: Screen, leaf: int, lanes: int, bounds: Floats, asked: Screen, other: int) -> int:
    """Those of a leaf's `lanes` whose squared distance to some row of `other` may be below their bound."""
    rows, blocks, base = asking.rows, asked.blocks, np.uint64(leaf * LANES)
    columns, passed = rows.shape[1], 0
    negated_squares = repeat_leaf(np.float32(0)) - load_leaf(asked.half_squares, other * LANES)
    while lanes:
        # Four rows at a time share each load of the block. A short last group repeats a row.
        a = np.uint64(first_lane(lanes))
        lanes &= lanes - 1
        b = np.uint64(first_lane(lanes)) if lanes else a
        lanes &= lanes - 1
        c = np.uint64(first_lane(lanes)) if lanes else a
        lanes &= lanes - 1
        d = np.uint64(first_lane(lanes)) if lanes else a
        lanes &= lanes - 1
        sum_a = sum_b = sum_c = sum_d = negated_squares
        for column in range(columns):
            values = load_leaf(blocks, (other * columns + column) * LANES)
            sum_a = multiply_add(values, repeat_leaf(rows[base + a, column]), sum_a)
            sum_b = multiply_add(values, repeat_leaf(rows[base + b, column]), sum_b)
            sum_c = multiply_add(values, repeat_leaf(rows[base + c, column]), sum_c)
            sum_d = multiply_add(values, repeat_leaf(rows[base + d, column]), sum_d)
        passed |= _passes(asking, base, a, bounds, sum_a) | _passes(asking, base, b, bounds, sum_b)
        passed |= _passes(asking, base, c, bounds, sum_c) | _passes(asking, base, d, bounds, sum_d)
    return passed


@helper_kernel
def screened_rows(asking: Screen, position: int, bound: float, asked: Screen, leaf: int) -> int:
    """Those rows of a leaf whose squared distance to `position` may be below `bound`."""
    return _high_enough(asking, np.uint64(position), bound, _row_sums(asking, position, asked, leaf))


@helper_kernel
def screened_rows_by(screen: Screen, position: int, bounds: Lanes, leaf: int) -> int:
    """As `screened_rows`, with a bound for each row of the leaf."""
    halves = bounds * repeat_leaf(screen.scale * screen.scale * (0.5 + ROUNDING))
    least = repeat_leaf(np.float64(screen.half_squares[np.uint64(position)])) - halves
    mask: int = below(least, widened(_row_sums(screen, position, screen, leaf)))
    return mask


@helper_kernel
def _row_sums(asking: Screen, position: int, asked: Screen, leaf: int) -> Lanes:
    rows, blocks, row = asking.rows, asked.blocks, np.uint64(position)
    columns, zero = rows.shape[1], repeat_leaf(np.float32(0))
    sums, others = zero - load_leaf(asked.half_squares, leaf * LANES), zero
    for column in range(columns):  # two sums take turns, so that neither waits for its last step
        values = load_leaf(blocks, (leaf * columns + column) * LANES)
        sums, others = others, multiply_add(values, repeat_leaf(rows[row, column]), sums)
    return sums + others


@helper_kernel
def _passes(asking: Screen, base: np.uint64, lane: np.uint64, bounds: Floats, sums: Lanes) -> int:
    """The lane's bit, if any of its `sums` is high enough."""
    return int(_high_enough(asking, base + lane, bounds[lane], sums) != 0) << int(lane)


@helper_kernel
def _high_enough(asking: Screen, row: np.uint64, bound: float, sums: Lanes) -> int:
    """The mask of the `sums` (each ab - |b|^2 / 2) that may stand for a squared distance below `bound`."""
    half_bound = asking.scale * asking.scale * (0.5 + ROUNDING) * bound
    mask: int = below(repeat_leaf(np.float32(asking.half_squares[row] - half_bound)), sums)
    return mask
