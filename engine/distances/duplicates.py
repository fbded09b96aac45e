"""The distinct rows of a matrix, in an order that depends on their values and not on the order given."""

import numpy as np

from engine.compiling.compiler import kernel
from engine.support.arrays import Array, Floats, Ints, Labels
from engine.support.sorting import rough_order
from engine.support.threads import map_chunks, take_rows

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


def distinct_points(matrix: Floats) -> tuple[Floats, Labels, Labels]:
    """The distinct rows, the first row of each, and each row's index among them.

    They are sorted by a hash, so any leading part of them is a fair sample.
    """
    rows, columns = matrix.shape
    hashes, step = np.empty(rows, np.uint64), 2**17 // columns
    map_chunks(lambda start, stop: _hash_rows(matrix.view(np.uint64), hashes, start, stop), rows, step)
    order = rough_order(hashes)
    hashes >>= np.uint64(rows.bit_length())
    point_of_row, first_rows = np.empty(rows, np.int32), np.empty(rows, np.int32)
    first_rows = first_rows[: _number_rows(matrix, hashes, order, point_of_row, first_rows)]
    return take_rows(matrix, first_rows), first_rows, point_of_row


@kernel
def _hash_rows(bits: Array, hashes: Array, start: int, stop: int) -> None:
    for row in range(start, stop):
        state = _MIXER
        for column in range(bits.shape[1]):
            value = bits[row, column] if bits[row, column] << np.uint64(1) else np.uint64(0)  # -0 is 0
            for _ in range(2):
                state = (state ^ value) * _MIXER
                state, value = state ^ state >> _HALF, np.uint64(0)
        hashes[row] = state


@kernel
def _number_rows(matrix: Floats, hashes: Array, order: Ints, point_of_row: Labels, first_rows: Labels) -> int:
    count = 0
    for place in range(len(order)):
        row = order[place]
        repeats = place > 0 and hashes[place] == hashes[place - 1]
        if repeats:
            for column in range(matrix.shape[1]):
                repeats &= matrix[row, column] == matrix[order[place - 1], column]
        if not repeats:
            first_rows[count] = row
            count += 1
        point_of_row[row] = count - 1
    return count
