"""Exact average, complete and Ward linkage by the nearest-neighbour chain, without the distance matrix.

Only a merged cluster keeps a row of distances to all clusters; a lone point's row is measured when the
chain reaches it. With p merged clusters alive there are at most n - p clusters, so the rows never hold
more than n^2 / 4 numbers, and they usually hold far fewer.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.algorithms.hierarchy.linkage_matrix import Merges, room_for_merges
from engine.algorithms.hierarchy.pair_table import pair_table
from engine.compiling.compiler import kernel
from engine.distances.kdtree import build_tree
from engine.distances.leaf_search import leaf_blocks
from engine.distances.metrics import EARTH_RADIUS
from engine.distances.pairs import ROOT_OF_SQUARES, SQUARES, fill_distances
from engine.distances.ruler import Ruler
from engine.jobs import check_cancelled
from engine.support.arrays import Floats, Ints

_BARRED = 2**63 - 1
"""Above the bits of every distance. Floats that are not negative have the same order as their bits."""
_BLOCK = 512
_NEIGHBOURS_PER_LINE = 8
_CACHED_POINTS = 1_000
_SPARE_ROWS = 8
"""The first rows are lent in turn to the lone points at the end of the chain."""
_WORK_PER_STEP = 30_000_000
_MERGED, _DEPTH, _ROWS_USED, _ROWS_FREE = range(4)
_AVERAGE, _COMPLETE, _WARD = range(3)
_RULES = {"average": _AVERAGE, "complete": _COMPLETE, "ward": _WARD}


class _Measure(NamedTuple):
    rule: int
    formula: int
    weights: Floats
    table: Floats
    """If it has any distances, a point is the number of its line."""
    root: bool
    square: bool
    arcs: bool


class _Clusters(NamedTuple):
    """One entry for each column of the rows. Columns of clusters that were merged away are barred."""

    points: Floats
    blocks: Floats
    leaf: Ints
    size: Floats
    barred: Ints
    row: Ints


class _Rows(NamedTuple):
    values: Floats
    owner: Ints
    born: Ints
    """The merge that wrote the row, counted from 1; 0 for a row that is free or lent."""
    updated: Ints
    """The row has distances to all the clusters made up to this merge."""
    free: Ints


def most_row_bytes(point_count: int) -> int:
    """The memory that the rows of any data fit in."""
    return 8 * point_count * (point_count * 17 // 64 + 2 * _SPARE_ROWS)


def merge_by_rows(
    points: Floats, weights: Floats, linkage: str, ruler: Ruler, row_bytes: int
) -> Iterator[Merges]:
    """The merges so far, until the tree is whole. Raises MemoryError if `row_bytes` prove too few.

    Ward's heights are the rise in the sum of squared errors. Those of angles are twice the distance.
    """
    measure = _measure_for(points, linkage, ruler)
    if len(measure.table) and ruler.table is None:
        points = np.arange(len(points), dtype=np.float64)[:, None]
    count, features = points.shape
    # Neighbours are visited together, so they should share cache lines in every row.
    leaf = (
        build_tree(np.nan_to_num(points), _NEIGHBOURS_PER_LINE).order
        if count > _CACHED_POINTS and not len(measure.table)
        else np.arange(count)
    )
    points = points[leaf]
    unbarred, no_rows = np.zeros(count, np.int64), np.full(count, -1)
    clusters = _Clusters(points, leaf_blocks(points), leaf, weights[leaf], unbarred, no_rows)
    slots = count + _SPARE_ROWS
    values = np.empty(min(row_bytes, most_row_bytes(count)) // 8)
    rows = _Rows(values, np.full(slots, -1), *(np.zeros(slots, np.int64) for _ in range(3)))
    merges, chain, counters = (
        room_for_merges(count),
        np.empty(count, np.int64),
        np.array([0, 0, _SPARE_ROWS, 0]),
    )
    yield merges.head(0)
    while counters[_MERGED] < count - 1:
        width = len(clusters.leaf)
        visits = 1 + _WORK_PER_STEP // (width * (4 + features // 3))
        full = _follow_chain(clusters, rows, chain, counters, merges, visits, measure)
        merged = int(counters[_MERGED])
        yield merges.head(merged)
        if full and count - merged > width * 0.99:
            raise MemoryError
        if full or 64 < count - merged < width * 0.75:
            clusters = _without_barred(clusters, rows, chain[: counters[_DEPTH]], int(counters[_ROWS_USED]))


def _measure_for(points: Floats, linkage: str, ruler: Ruler) -> _Measure:
    is_ward, rule, formula = linkage == "ward", _RULES[linkage], ruler.formula
    if not ruler.indexed:
        table = np.empty((0, 0)) if ruler.table is None else ruler.table
        weights = np.empty(0) if ruler.weights is None else ruler.weights
        return _Measure(rule, formula, weights, table, False, is_ward, False)
    formula, table = SQUARES if is_ward else formula, pair_table(points, ruler.manhattan)
    root, arcs = formula == ROOT_OF_SQUARES and len(table) > 0, ruler.metric == "haversine" and not is_ward
    return _Measure(rule, formula, np.empty(0), table, root, False, arcs)


def _without_barred(clusters: _Clusters, rows: _Rows, chain: Ints, rows_used: int) -> _Clusters:
    """Drop the columns of the clusters that are gone, which shortens every row."""
    width = len(clusters.leaf)
    kept = np.flatnonzero(clusters.barred == 0)
    new_column = np.full(width + 1, -1)
    new_column[kept] = np.arange(len(kept))
    chain[:] = new_column[chain]
    rows.owner[:rows_used] = new_column[rows.owner[:rows_used]]
    step = 1 + _WORK_PER_STEP // (4 * width)
    for start in range(0, rows_used, step):  # in order, since a row moves onto those before it
        check_cancelled()
        _shorten_rows(rows.values, rows.owner, start, min(start + step, rows_used), width, kept)
    points, _, leaf, size, barred, row = clusters
    return _Clusters(points[kept], leaf_blocks(points[kept]), leaf[kept], size[kept], barred[kept], row[kept])


@kernel
def _shorten_rows(values: Floats, owner: Ints, start: int, stop: int, width: int, kept: Ints) -> None:
    for row in range(start, stop):
        if owner[row] >= 0:
            source, target = np.uint64(row * width), np.uint64(row * len(kept))
            for i in range(np.uint64(len(kept))):
                values[target + i] = values[source + np.uint64(kept[i])]


@kernel
def _measure_row(clusters: _Clusters, column: int, measure: _Measure, distances: Floats) -> None:
    """From a lone point to the others. What this gives for merged clusters is overwritten afterwards."""
    points, blocks, leaf, sizes = clusters.points, clusters.blocks, clusters.leaf, clusters.size
    width = len(leaf)
    if len(measure.table):
        for i in range(width):
            distances[i] = measure.table[int(points[column, 0]), int(points[i, 0])]
    else:
        line = distances.reshape(1, width)
        fill_distances(measure.formula, measure.weights, points[column : column + 1], blocks, line)
    if measure.root:
        for i in range(width):
            distances[i] = np.sqrt(distances[i])
    if measure.arcs:
        for i in range(width):
            distances[i] = 2 * EARTH_RADIUS * np.arcsin(min(distances[i] / (2 * EARTH_RADIUS), 1.0))
    if measure.square:
        for i in range(width):
            distances[i] *= distances[i]
    if measure.rule == _WARD:
        size = sizes[column]
        for i in range(width):
            distances[i] *= size * sizes[i] / (size + sizes[i])
    distances[column] = np.inf


@kernel
def _current_row(
    clusters: _Clusters, rows: _Rows, counters: Ints, column: int, depth: int, measure: _Measure
) -> int:
    """The row of the cluster at this depth of the chain, brought up to date."""
    width, row = len(clusters.leaf), clusters.row[column]
    if row < 0:
        row = depth % _SPARE_ROWS
        if rows.owner[row] >= 0:
            clusters.row[rows.owner[row]] = -1
        clusters.row[column], rows.owner[row], rows.updated[row] = row, column, 0
        _measure_row(clusters, column, measure, rows.values[row * width : (row + 1) * width])
    updated = rows.updated[row]
    for other in range(_SPARE_ROWS, counters[_ROWS_USED]):
        if rows.born[other] > updated:
            rows.values[row * width + rows.owner[other]] = rows.values[other * width + column]
    rows.updated[row] = counters[_MERGED]
    return int(row)


@kernel
def _first_smallest(bits: Ints, offset: int, barred: Ints) -> int:
    """The column of the smallest distance in the row at `offset`. A minimum of integers vectorises."""
    best, column = _BARRED, 0
    for block in range(0, len(barred), _BLOCK):
        start, source = np.uint64(block), np.uint64(offset + block)
        smallest = _BARRED
        for i in range(np.uint64(min(_BLOCK, len(barred) - block))):
            smallest = min(smallest, bits[source + i] | barred[start + i])
        if smallest < best:
            best, column = smallest, block
    while bits[offset + column] | barred[column] != best:
        column += 1
    return column


@kernel
def _combine(target: Floats, other: Floats, sizes: Floats, kept: int, gone: int, rule: int) -> None:
    """The Lance-Williams update. Rounding must not bring the union nearer than its nearer part."""
    size, other_size, height = sizes[kept], sizes[gone], target[gone]
    if rule == _COMPLETE:
        for i in range(len(target)):
            target[i] = max(target[i], other[i])
    elif rule == _AVERAGE:
        for i in range(len(target)):
            mean = (size * target[i] + other_size * other[i]) / (size + other_size)
            target[i] = max(mean, min(target[i], other[i]))
    else:
        for i in range(len(target)):
            total = (size + sizes[i]) * target[i] + (other_size + sizes[i]) * other[i] - sizes[i] * height
            target[i] = max(total / (size + other_size + sizes[i]), min(target[i], other[i]))


@kernel
def _follow_chain(
    clusters: _Clusters,
    rows: _Rows,
    chain: Ints,
    counters: Ints,
    merges: Merges,
    visits: int,
    measure: _Measure,
) -> bool:
    """Extend the chain, or merge its last two, up to `visits` times. True if it ran out of rows."""
    width, values = len(clusters.leaf), rows.values
    bits = values.view(np.int64)
    for _ in range(visits):
        merged, depth = counters[_MERGED], counters[_DEPTH]
        if merged == len(merges.heights):
            break
        if counters[_ROWS_FREE] == 0 and (counters[_ROWS_USED] + 1) * width > len(values):
            return True
        if depth == 0:
            chain[0], depth = 0, 1
            while clusters.barred[chain[0]]:
                chain[0] += 1
        tip = chain[depth - 1]
        row = _current_row(clusters, rows, counters, tip, depth - 1, measure)
        nearest = _first_smallest(bits, row * width, clusters.barred)
        height = values[row * width + nearest]
        if depth == 1 or height < values[row * width + chain[depth - 2]]:
            chain[depth] = nearest
            counters[_DEPTH] = depth + 1
            continue

        other = chain[depth - 2]
        other_row = _current_row(clusters, rows, counters, other, depth - 2, measure)
        if other_row >= _SPARE_ROWS and (row < _SPARE_ROWS or other_row < row):
            tip, other, row, other_row = other, tip, other_row, row
        merges.first[merged], merges.second[merged] = clusters.leaf[tip], clusters.leaf[other]
        merges.heights[merged] = height
        counters[_MERGED], counters[_DEPTH] = merged + 1, depth - 2
        target = values[row * width : (row + 1) * width]
        source = values[other_row * width : (other_row + 1) * width]
        _combine(target, source, clusters.size, tip, other, measure.rule)
        clusters.size[tip] += clusters.size[other]
        clusters.barred[other] = _BARRED
        rows.owner[other_row], rows.born[other_row] = -1, 0
        if other_row >= _SPARE_ROWS:
            rows.free[counters[_ROWS_FREE]] = other_row
            counters[_ROWS_FREE] += 1
        if row < _SPARE_ROWS:
            rows.owner[row] = -1
            if counters[_ROWS_FREE]:
                counters[_ROWS_FREE] -= 1
                row = rows.free[counters[_ROWS_FREE]]
            else:
                row = counters[_ROWS_USED]
                counters[_ROWS_USED] += 1
            home = values[row * width : (row + 1) * width]
            for i in range(width):
                home[i] = target[i]
        clusters.row[tip], rows.owner[row] = row, tip
        rows.born[row] = rows.updated[row] = merged + 1
    return False
