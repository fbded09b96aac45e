"""The smallest and largest distances within and between clusters, without a table of all pairs."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.kernels.compiler import kernel, vector_kernel
from engine.kernels.pool import map_chunks

_BLOCK = 256
_WORK_PER_CHUNK = 2**24


def gap_and_diameter(points: Floats, sizes: Ints) -> tuple[float, float]:
    """The smallest distance between two clusters and the largest within one. Rows lie cluster by cluster."""
    columns = np.ascontiguousarray(points.T)
    ends = np.repeat(np.cumsum(sizes), sizes)
    parts = map_chunks(
        lambda start, stop: _gap_and_diameter(points, columns, ends, start, stop), len(points), _chunk(points)
    )
    return min(gap for gap, _ in parts) ** 0.5, max(diameter for _, diameter in parts) ** 0.5


def centre_extremes(centers: Floats, radii: Floats) -> tuple[float, float, Floats]:
    """The least and greatest distance of two centres, and each one's worst ratio of radii to distance."""
    columns = np.ascontiguousarray(centers.T)
    found = np.empty((len(centers), 3))
    map_chunks(
        lambda start, stop: _centre_extremes(centers, columns, radii, start, stop, found),
        len(centers),
        _chunk(centers),
    )
    return float(found[:, 0].min()), float(found[:, 1].max()), found[:, 2]


def _chunk(points: Floats) -> int:
    return _WORK_PER_CHUNK // (len(points) * (points.shape[1] + 4))


@vector_kernel
def _squared_distances(point: Floats, columns: Floats, start: int, count: int, squares: Floats) -> None:
    for other in range(count):
        squares[other] = 0.0
    for feature in range(len(point)):
        value, line = point[feature], columns[feature, start : start + count]
        for other in range(count):
            squares[other] += (line[other] - value) ** 2


@kernel
def _gap_and_diameter(
    points: Floats, columns: Floats, ends: Ints, start: int, stop: int
) -> tuple[float, float]:
    # One running extreme for each place in a block, so that the comparisons vectorise.
    squares, least, most = np.empty(_BLOCK), np.empty(_BLOCK), np.empty(_BLOCK)
    for place in range(_BLOCK):
        least[place], most[place] = np.inf, 0.0
    for row in range(start, stop):
        for block in range(row + 1, ends[row], _BLOCK):
            count = min(_BLOCK, ends[row] - block)
            _squared_distances(points[row], columns, block, count, squares)
            for place in range(count):
                most[place] = squares[place] if squares[place] > most[place] else most[place]
        for block in range(ends[row], len(points), _BLOCK):
            count = min(_BLOCK, len(points) - block)
            _squared_distances(points[row], columns, block, count, squares)
            for place in range(count):
                least[place] = squares[place] if squares[place] < least[place] else least[place]
    gap, diameter = np.inf, 0.0
    for place in range(_BLOCK):
        gap, diameter = min(gap, least[place]), max(diameter, most[place])
    return gap, diameter


@kernel
def _centre_extremes(
    centers: Floats, columns: Floats, radii: Floats, start: int, stop: int, found: Floats
) -> None:
    squares = np.empty(_BLOCK)
    for centre in range(start, stop):
        least, most, worst = np.inf, 0.0, 0.0
        for block in range(0, len(centers), _BLOCK):
            count = min(_BLOCK, len(centers) - block)
            _squared_distances(centers[centre], columns, block, count, squares)
            for place in range(count):
                square, reach = squares[place], radii[centre] + radii[block + place]
                if block + place != centre:
                    least, most = min(least, square), max(most, square)
                    if reach * reach > worst * square:
                        worst = reach * reach / square
        found[centre, 0], found[centre, 1], found[centre, 2] = np.sqrt(least), np.sqrt(most), np.sqrt(worst)
