"""Exact silhouettes (Rousseeuw 1987), without a table of distances."""

import numpy as np

from engine.compiling.compiler import kernel
from engine.compiling.simd import WIDTH, if_less, load, repeat, root, smaller, store
from engine.distances.centres import as_floats
from engine.distances.ruler import EUCLIDEAN, Ruler
from engine.distances.tiles import four_distances, tiled
from engine.jobs import check_cancelled
from engine.support.arrays import Floats, Ints, Labels
from engine.support.threads import map_chunks

_CHUNK_WORK = 100_000_000
_CHUNK_ROWS = 8 * WIDTH
_CACHED_VALUES = 2**14
# The lines of `sums`: the cluster of each row, its distances to the cluster being passed and to its own,
# and its least mean distance to another.
_OWN, _RUNNING, _INSIDE, _OUTSIDE = range(4)


def silhouette_values(
    matrix: Floats, labels: Labels, rows: Ints | None = None, ruler: Ruler = EUCLIDEAN
) -> Floats:
    """The silhouette of each of `rows`, or of every row, measured against all rows.

    It is 0 for a row alone in its cluster, and for all rows if there is one cluster.
    """
    matrix, sizes = as_floats(matrix), np.bincount(labels)
    asked = np.arange(len(matrix)) if rows is None else np.arange(len(matrix))[rows]
    values = np.zeros(len(asked))
    if np.count_nonzero(sizes) < 2:
        return values
    order = np.argsort(labels.astype(np.min_scalar_type(len(sizes))), kind="stable")
    grouped, ends = matrix.take(order, axis=0), sizes.cumsum()
    span = 4 * max(1, _CHUNK_WORK // (4 * _CHUNK_ROWS * (matrix.shape[1] + 16)))

    def keep(part: slice, inside: Floats, outside: Floats) -> None:
        others = sizes[labels[asked[part]]] - 1
        inside = inside / np.maximum(others, 1)
        larger = np.maximum(inside, outside)
        np.divide(outside - inside, larger, out=values[part], where=(others > 0) & (larger > 0))

    def sum_up(part: slice, block: Floats) -> None:
        used = np.flatnonzero(sizes)
        sums = np.add.reduceat(block, (ends - sizes)[used], axis=1)
        own = np.arange(len(block)), np.searchsorted(used, labels[asked[part]])
        inside, sums[own] = sums[own], np.inf
        keep(part, inside, (sums / sizes[used]).min(axis=1))

    def measure(start: int, stop: int) -> None:
        own = labels[asked[start:stop]]
        sums = np.zeros((4, _CHUNK_ROWS))
        sums[_OWN, : len(own)], sums[_OUTSIDE] = own, np.inf
        for first in range(0, len(grouped), span):
            check_cancelled()
            _add_distances(matrix, asked[start:stop], grouped[: first + span], first, ends, sums)
        keep(slice(start, stop), sums[_INSIDE, : len(own)], sums[_OUTSIDE, : len(own)])

    if ruler.metric == "euclidean":
        map_chunks(measure, len(asked), _CHUNK_ROWS)
    else:
        ruler.map_blocks(sum_up, matrix[asked], grouped)
    return values


@kernel
def _add_distances(matrix: Floats, rows: Ints, grouped: Floats, first: int, ends: Ints, sums: Floats) -> None:
    """Carry `sums` on over `grouped[first:]`, whose clusters lie one after another and stop at `ends`."""
    columns = matrix.shape[1]
    tiles = tiled(matrix, rows)
    block, opening = max(1, _CACHED_VALUES // columns // 4) * 4, 0
    for start in range(first, len(grouped), block):
        stop = min(start + block, len(grouped))
        while ends[opening] <= start:
            opening += 1
        for place in range(0, len(rows), WIDTH):
            values, cluster = tiles[place * columns :], opening
            own, running = load(sums, _OWN * _CHUNK_ROWS + place), load(sums, _RUNNING * _CHUNK_ROWS + place)
            inside = load(sums, _INSIDE * _CHUNK_ROWS + place)
            outside = load(sums, _OUTSIDE * _CHUNK_ROWS + place)
            begun, end = ends[cluster - 1] if cluster else 0, ends[cluster]
            for other in range(start, stop, 4):
                passed = other
                for squared in four_distances(values, grouped, other):
                    running, passed = running + root(squared), passed + 1
                    if passed == end and passed <= stop:
                        apart = own - repeat(np.float64(cluster))
                        mean = running / repeat(np.float64(end - begun))
                        inside = if_less(apart * apart, repeat(0.5), running, inside)
                        outside = if_less(apart * apart, repeat(0.5), outside, smaller(mean, outside))
                        running, begun = repeat(0.0), end
                        while cluster + 1 < len(ends) and ends[cluster] == begun:
                            cluster += 1
                        end = ends[cluster]
            store(sums, _RUNNING * _CHUNK_ROWS + place, running)
            store(sums, _INSIDE * _CHUNK_ROWS + place, inside)
            store(sums, _OUTSIDE * _CHUNK_ROWS + place, outside)
