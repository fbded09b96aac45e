"""Single passes over the rows that sum up each cluster."""

import numpy as np

from engine.compiling.compiler import kernel
from engine.distances.centres import own_squared
from engine.support.arrays import Floats, Ints, Labels
from engine.support.threads import map_chunks

_CELLS_PER_CHUNK = 2**20


def squares_to_centre(matrix: Floats, centers: Floats, labels: Labels) -> Floats:
    """Each row's squared distance to its own centre, at a cost that does not grow with the clusters."""
    squares = np.empty(len(matrix))
    map_chunks(
        lambda start, stop: own_squared(matrix[start:stop], centers, labels[start:stop], squares[start:stop]),
        len(matrix),
        _CELLS_PER_CHUNK // max(1, matrix.shape[1]),
    )
    return squares


def lowest_rows(keys: Floats, labels: Labels, count: int, wanted: int) -> Ints:
    """The `wanted` rows of each of `count` clusters with the lowest keys, rising; -1 fills short lines."""
    rows = np.full((count, wanted), -1, np.int64)
    _lowest_rows(keys, labels, np.full((count, wanted), np.inf), rows)
    return rows


@kernel
def _lowest_rows(keys: Floats, labels: Labels, lowest: Floats, rows: Ints) -> None:
    for row in range(len(keys)):
        label, place = labels[row], rows.shape[1] - 1
        if label < 0 or not keys[row] < lowest[label, place]:
            continue
        while place > 0 and keys[row] < lowest[label, place - 1]:
            lowest[label, place], rows[label, place] = lowest[label, place - 1], rows[label, place - 1]
            place -= 1
        lowest[label, place], rows[label, place] = keys[row], row
