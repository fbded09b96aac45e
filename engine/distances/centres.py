"""Rows against centres: which is nearest, how far they are, and the means of clusters."""

import sys

import numpy as np

from engine.compiling.compiler import inline_kernel, kernel, vector_kernel
from engine.distances.nearest_centre import SPARE, nearest_with_margin, two_nearest
from engine.distances.tiles import Shares, row_work, typical_row
from engine.support.arrays import Array, Floats, Ints, Labels

_COPIED_CELLS = 2**19
SQUARES, SIZE = -2, -1
"""A tally has a line for each cluster: the sum of its rows less its centre, then these two columns."""


def nearest_centre(matrix: Floats, centers: Floats) -> tuple[Labels, Floats]:
    """Each row's nearest centre, the first of any that tie, and the squared distance to it."""
    matrix, centers = _as_rows(matrix), as_floats(centers)
    labels, squared = np.empty(len(matrix), np.int32), np.empty(len(matrix))
    origin = as_floats(typical_row(matrix if len(matrix) else centers))

    def assign(_: int, start: int, stop: int) -> None:
        block = as_floats(matrix[start:stop])
        labels[start:stop] = nearest_with_margin(block, np.arange(len(block)), centers, origin)[0, :-SPARE]
        own_squared(block, centers, labels[start:stop], squared[start:stop])

    shares_for(matrix, len(centers)).run(assign)
    return labels, squared


def centre_distances(matrix: Floats, centers: Floats, labels: Labels) -> tuple[Floats, Floats]:
    """Each row's distance to its own centre and to the nearest other. Noise has no own centre: infinity."""
    matrix, centers, labels = _as_rows(matrix), as_floats(centers), _as_labels(labels, len(centers))
    own, other = np.empty(len(matrix)), np.empty(len(matrix))

    def measure(_: int, start: int, stop: int) -> None:
        part, found = slice(start, stop), np.empty((3, stop - start + SPARE))
        block = as_floats(matrix[part])
        two_nearest(block, np.arange(len(block)), centers, found)
        nearest, best, second = found[:, :-SPARE]
        np.sqrt(np.where(nearest == labels[part], second, best), out=other[part])
        own_squared(block, centers, labels[part], own[part])
        np.sqrt(own[part], out=own[part])

    shares_for(matrix, len(centers)).run(measure)
    return own, other


def cluster_means(matrix: Floats, labels: Labels, count: int) -> Floats:
    """The mean of each cluster, ignoring noise. A cluster without rows is given the first row."""
    matrix, labels = _as_rows(matrix), _as_labels(labels, count)
    examples = np.zeros(count, np.int64)
    _find_examples(labels, examples)
    anchors = as_floats(matrix[examples])  # sums taken from a cluster's own row lose nothing to an offset
    tally = tally_rows(matrix, anchors, labels)
    return anchors + tally[:, :SQUARES] / np.maximum(tally[:, SIZE:], 1)


def tally_rows(matrix: Floats, centers: Floats, labels: Labels) -> Floats:
    shares = shares_for(matrix, 0)
    tallies = np.zeros((shares.count, len(centers), matrix.shape[1] + 2))
    shares.run(
        lambda share, start, stop: _tally(matrix[start:stop], centers, labels[start:stop], tallies[share])
    )
    tally: Floats = tallies.sum(axis=0)
    return tally


def shares_for(matrix: Floats, centre_count: int) -> Shares:
    """Rows of float32 come in short pieces, since each is copied into float64 for the kernels."""
    most_rows = sys.maxsize if matrix.dtype == np.float64 else _COPIED_CELLS // matrix.shape[1]
    return Shares(len(matrix), row_work(matrix.shape[1], centre_count), most_rows)


def as_floats(values: Floats) -> Floats:
    """In the one layout that the kernels are compiled for."""
    return np.require(values, np.float64, ["C", "W"])


def _as_rows(matrix: Array) -> Array:
    return np.require(matrix, np.float32 if matrix.dtype == np.float32 else np.float64, ["C", "W"])


def _as_labels(labels: Labels, count: int) -> Labels:
    if labels.max(initial=-1) >= count:
        raise ValueError(f"A label is beyond the {count} clusters given.")
    return np.require(labels, np.int32, ["C", "W"])


@inline_kernel
def enter_row(matrix: Floats, row: int, centers: Floats, cluster: int, sign: float, tally: Floats) -> None:
    """Add a row to a cluster's tally, or with a sign of -1 take it out."""
    columns, source, target = matrix.shape[1], np.uint64(row), np.uint64(cluster)
    squared = 0.0
    for column in range(columns):
        step = matrix[source, column] - centers[target, column]
        tally[target, column] += sign * step
        squared += step * step
    tally[target, np.uint64(columns)] += sign * squared
    tally[target, np.uint64(columns + 1)] += sign


@vector_kernel
def _tally(matrix: Floats, centers: Floats, labels: Labels, tally: Floats) -> None:
    for row in range(len(matrix)):
        if labels[row] >= 0:
            enter_row(matrix, row, centers, labels[row], 1.0, tally)


@vector_kernel
def own_squared(matrix: Floats, centers: Floats, labels: Labels, squared: Floats) -> None:
    for row in range(len(matrix)):
        cluster, total = max(labels[row], 0), 0.0
        for column in range(matrix.shape[1]):
            step = matrix[row, column] - centers[cluster, column]
            total += step * step
        squared[row] = total if labels[row] >= 0 else np.inf


@kernel
def _find_examples(labels: Labels, examples: Ints) -> None:
    for row in range(len(labels)):
        if labels[row] >= 0:
            examples[labels[row]] = row
