"""Distances from some coded rows to many: the one path that serves every distance."""

import numpy as np

from engine.compiling.compiler import helper_kernel, kernel
from engine.compiling.simd import LANES, Lanes, if_less, larger, load_leaf, repeat_leaf, root, smaller, store
from engine.support.arrays import Floats, Ints

SQUARES, ROOT_OF_SQUARES, SIZES, GOWER, GOWER_WITH_GAPS, BRAY_CURTIS, JACCARD = range(7)

_CACHED_VALUES = 2**12


@kernel
def fill_distances(formula: int, weights: Floats, rows: Floats, blocks: Floats, out: Floats) -> None:
    """From each of `rows` to the points in `blocks`, as `leaf_blocks` lays them out. NaN is a gap."""
    width, last, total = out.shape[1], np.empty(LANES), weights.sum()
    span = 1 + _CACHED_VALUES // (LANES * rows.shape[1])
    for start in range(0, len(blocks), span):
        for row in range(len(rows)):
            for leaf in range(start, min(start + span, len(blocks))):
                lanes = _to_leaf(formula, weights, total, rows, row, blocks, leaf)
                if leaf < width // LANES:
                    store(out, row * width + leaf * LANES, lanes)
                else:
                    store(last, 0, lanes)
                    for lane in range(width % LANES):
                        out[row, leaf * LANES + lane] = last[lane]


@helper_kernel
def _to_leaf(
    formula: int, weights: Floats, total: float, rows: Floats, row: int, blocks: Floats, leaf: int
) -> Lanes:
    columns, zero, one = rows.shape[1], repeat_leaf(0.0), repeat_leaf(1.0)
    above = below = zero
    first, own = leaf * columns * LANES, np.uint64(row)
    if formula <= ROOT_OF_SQUARES:
        for column in range(columns):
            gap = load_leaf(blocks, first + column * LANES) - repeat_leaf(rows[own, column])
            above = above + gap * gap
        return above if formula == SQUARES else root(above)
    if formula == SIZES:
        for column in range(columns):
            gap = load_leaf(blocks, first + column * LANES) - repeat_leaf(rows[own, column])
            above = above + larger(gap, zero - gap)
        return above
    if formula == GOWER:
        for column in range(columns):
            gap = load_leaf(blocks, first + column * LANES) - repeat_leaf(rows[own, column])
            above = above + repeat_leaf(weights[column]) * smaller(larger(gap, zero - gap), one)
        return above / repeat_leaf(total)
    endless = repeat_leaf(np.inf)
    if formula == GOWER_WITH_GAPS:
        for column in range(columns):
            gap = load_leaf(blocks, first + column * LANES) - repeat_leaf(rows[own, column])
            counted = if_less(gap, endless, repeat_leaf(weights[column]), zero)
            above, below = above + counted * smaller(larger(gap, zero - gap), one), below + counted
        return if_less(zero, below, above / below, one)
    for column in range(columns):
        values, value = load_leaf(blocks, first + column * LANES), repeat_leaf(rows[own, column])
        gap, weight = values - value, repeat_leaf(weights[column])
        above = above + weight * larger(larger(gap, zero - gap), zero)  # `larger` turns a gap into 0
        below = below + weight * larger(values + value, zero)
    if formula == JACCARD:
        below = (below + above) * repeat_leaf(0.5)
    return if_less(zero, below, above / below, zero)


@kernel
def looked_up(table: Floats, rows: Floats, columns: Ints) -> Floats:
    found = np.empty((len(rows), len(columns)))
    for row in range(len(rows)):
        line = table[int(rows[row, 0])]
        for i in range(len(columns)):
            found[row, i] = line[np.uint64(columns[i])]
    return found


@kernel
def keep_nearest(block: Floats, nearest: Ints, distances: Floats) -> None:
    """The least of each line of `block`, rising. Of equal ones, the first."""
    last = nearest.shape[1] - 1
    for row in range(len(block)):
        line, kept, found = block[row], distances[row], nearest[row]
        for place in range(last + 1):
            kept[place] = np.inf
        for column in range(len(line)):
            if line[column] < kept[last]:
                place = last
                while place > 0 and line[column] < kept[place - 1]:
                    kept[place], found[place] = kept[place - 1], found[place - 1]
                    place -= 1
                kept[place], found[place] = line[column], column
