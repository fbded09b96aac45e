"""Approximate Euclidean neighbours among many wide rows, where a k-d tree rules nothing out.

The points are divided into cells round some centres, and each searches only the cells that are nearest to
it. Matrix products in single precision pick the neighbours, whose distances are then measured exactly.
"""

import numpy as np

from engine.compiling.compiler import kernel, vector_kernel
from engine.distances.centres import cluster_means, nearest_centre
from engine.jobs import check_cancelled
from engine.support.arrays import Array, Floats, Ints, Labels
from engine.support.sampling import order_by_label
from engine.support.threads import map_chunks

_POINTS_PER_CELL = 200
_MOST_CELLS = 2_000
_CELLS_SEARCHED = 16
_TRAINING_PER_CELL = 40
_TRAINING_ROUNDS = 4
_QUERIES_PER_TASK = 2_048
_CELLS_PER_PRODUCT = 2**20


def approximate_neighbours(points: Floats, count: int) -> tuple[Labels, Floats]:
    """Each point's `count` nearest, itself first, with rising squared distances. The order must be random."""
    centres = points[: min(_MOST_CELLS, 1 + len(points) // _POINTS_PER_CELL)]
    training = points[: _TRAINING_PER_CELL * len(centres)]
    for _ in range(_TRAINING_ROUNDS):
        used, labels = np.unique(nearest_centre(training, centres)[0], return_inverse=True)
        centres = cluster_means(training, labels.astype(np.int32), len(used))
    cell_of = nearest_centre(points, centres)[0]
    order, sizes = order_by_label(cell_of), np.bincount(cell_of, minlength=len(centres))
    ends = sizes.cumsum()
    # Products are taken from each cell's own centre, so that far groups lose no digits.
    scale = 1 / float(np.abs(training - centres[labels]).mean() or 1)
    nearest, squares = np.empty((len(points), count), np.int32), np.empty((len(points), count))

    def single(rows: Ints, origin: Floats) -> tuple[Array, Array]:
        moved, halves = np.empty((len(rows), points.shape[1]), np.float32), np.empty(len(rows), np.float32)
        _moved(points, rows, origin, scale, moved, halves)
        return moved, halves

    cells = [
        single(order[end - size : end], centre)
        for end, size, centre in zip(ends, sizes, centres, strict=True)
    ]

    def search(start: int, stop: int) -> None:
        rows = order[start:stop]
        found, keys = np.tile(rows[:, None], count), np.full((len(rows), count), np.inf, np.float32)
        wanted = _cells_to_search(points[rows] - centres[0], centres - centres[0], sizes, count)
        for cell in np.argsort(-wanted.sum(axis=0), kind="stable"):
            check_cancelled()
            asking, step = np.flatnonzero(wanted[:, cell]), 1 + _CELLS_PER_PRODUCT // (1 + sizes[cell])
            for part in (asking[first : first + step] for first in range(0, len(asking), step)):
                queries, own_halves = single(rows[part], centres[cell])
                members = order[ends[cell] - sizes[cell] : ends[cell]]
                _offer(queries @ cells[cell][0].T, own_halves, cells[cell][1], members, part, found, keys)
        exact = _squares(points, rows, found)
        rising = exact.argsort(axis=1, kind="stable")
        nearest[rows], squares[rows] = (np.take_along_axis(each, rising, 1) for each in (found, exact))

    map_chunks(search, len(points), _QUERIES_PER_TASK)
    return nearest, squares


def _cells_to_search(queries: Floats, centres: Floats, sizes: Ints, count: int) -> Array:
    """Queries x cells: the nearest, and as many more as it takes to hold `count` points."""
    ranked = (np.square(centres).sum(axis=1) - 2 * queries @ centres.T).argsort(axis=1)
    held_before = sizes[ranked].cumsum(axis=1) - sizes[ranked]
    wanted = np.empty(ranked.shape, np.bool_)
    np.put_along_axis(wanted, ranked, (np.arange(len(sizes)) < _CELLS_SEARCHED) | (held_before < count), 1)
    return wanted


@vector_kernel
def _moved(points: Floats, rows: Ints, origin: Floats, scale: float, moved: Array, halves: Array) -> None:
    for row in range(len(rows)):
        point, line, total = points[rows[row]], moved[row], 0.0
        for column in range(len(origin)):
            value = min(max((point[column] - origin[column]) * scale, -1e15), 1e15)
            line[column] = value
            total += value * value
        halves[row] = total / 2


@kernel
def _offer(
    products: Array, own_halves: Array, halves: Array, members: Ints, asking: Ints, found: Ints, keys: Array
) -> None:
    last = keys.shape[1] - 1
    for row in range(len(asking)):
        line, kept, names, own = products[row], keys[asking[row]], found[asking[row]], own_halves[row]
        for member in range(len(members)):
            key = own + halves[member] - line[member]
            if key < kept[last]:
                place = last
                while place > 0 and key < kept[place - 1]:
                    kept[place], names[place] = kept[place - 1], names[place - 1]
                    place -= 1
                kept[place], names[place] = key, members[member]


@vector_kernel
def _squares(points: Floats, rows: Ints, found: Ints) -> Floats:
    squares = np.empty(found.shape)
    for row in range(len(rows)):
        for place in range(found.shape[1]):
            point, other, total = points[rows[row]], points[found[row, place]], 0.0
            for column in range(len(point)):
                total += (point[column] - other[column]) ** 2
            squares[row, place] = total
    return squares
