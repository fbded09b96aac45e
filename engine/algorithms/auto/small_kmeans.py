"""K-means for Auto's hundreds of fits on a few thousand rows.

The full k-means pays for its bounds and tiles only on large tables. Here a start is one call that holds no
lock, and it compiles in a fraction of the time, which the first run after an install waits for.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.compiling.compiler import vector_kernel
from engine.support.arrays import Floats, Labels

_MOST_ROUNDS = 40


class Partition(NamedTuple):
    error: float
    labels: Labels
    centres: Floats


def small_kmeans(
    points: Floats,
    k: int,
    seed: int,
    starts: int = 3,
    given: Floats | None = None,
    rounds: int = _MOST_ROUNDS,
) -> Partition:
    """The best of `starts` from greedy k-means++, and one from `given` centres. No cluster is empty."""
    columns, random = np.ascontiguousarray(points.T, np.float64), np.random.default_rng(seed)
    nearest, trial, kept = np.empty((3, len(points)))
    fits = []
    for start in range(starts + (given is not None)):
        centres = np.empty((k, len(columns))) if start < starts else np.array(given, np.float64, order="C")
        if start < starts:
            _seed(columns, random.random((k, 2 + int(math.log(k)))), centres, nearest, trial, kept)
        labels = np.full(len(points), -1, np.int32)
        error = _lloyd(columns, centres, rounds, labels, nearest, trial, np.empty(len(centres)))
        fits.append(Partition(error, labels, centres))
    error, labels, centres = min(fits, key=lambda fit: fit.error)
    is_used = np.bincount(labels, minlength=len(centres)) > 0
    return Partition(error, (np.cumsum(is_used, dtype=np.int32) - 1)[labels], centres[is_used])


def by_direction(vectors: Floats, k: int, seed: int, starts: int = 3) -> Labels:
    """Spectral clusters: k-means on the directions of the first `k` eigenvectors (Ng, Jordan and Weiss)."""
    leading = vectors[:, :k]
    directions = leading / np.maximum(np.linalg.norm(leading, axis=1, keepdims=True), 1e-300)
    # Clusters lie at right angles here, so rows that are so to each other make a good start.
    chosen, likeness = [0], np.zeros(len(directions))
    for _ in range(k - 1):
        likeness = np.maximum(likeness, directions @ directions[chosen[-1]])
        chosen.append(int(likeness.argmin()))
    return small_kmeans(directions, k, seed, starts - 1, directions[chosen]).labels


@vector_kernel
def _squares(columns: Floats, centres: Floats, centre: int, squares: Floats) -> None:
    for row in range(len(squares)):
        squares[row] = 0.0
    for column in range(len(columns)):
        value = centres[centre, column]
        for row in range(len(squares)):
            gap = columns[column, row] - value
            squares[row] += gap * gap


@vector_kernel
def _seed(
    columns: Floats, draws: Floats, centres: Floats, nearest: Floats, trial: Floats, kept: Floats
) -> None:
    count, total = len(nearest), float(len(nearest))
    for row in range(count):
        nearest[row] = 1.0
    for centre in range(len(centres)):
        least, best = np.inf, 0
        for attempt in range(draws.shape[1] if centre else 1):
            drawn, left = 0, draws[centre, attempt] * total - nearest[0]
            while left > 0 and drawn < count - 1:
                drawn += 1
                left -= nearest[drawn]
            for column in range(len(columns)):
                centres[centre, column] = columns[column, drawn]
            _squares(columns, centres, centre, trial)
            error = 0.0
            for row in range(count):
                trial[row] = nearest[row] if centre and nearest[row] < trial[row] else trial[row]
                error += trial[row]
            if error < least:
                least, best, trial, kept = error, drawn, kept, trial
        for column in range(len(columns)):
            centres[centre, column] = columns[column, best]
        total, nearest, kept = least, kept, nearest


@vector_kernel
def _lloyd(
    columns: Floats,
    centres: Floats,
    rounds: int,
    labels: Labels,
    nearest: Floats,
    trial: Floats,
    sizes: Floats,
) -> float:
    count, before = len(labels), np.inf
    while True:
        for row in range(count):
            nearest[row] = np.inf
        for centre in range(len(centres)):
            _squares(columns, centres, centre, trial)
            for row in range(count):
                is_nearer = trial[row] < nearest[row]
                labels[row] = centre if is_nearer else labels[row]
                nearest[row] = trial[row] if is_nearer else nearest[row]
            sizes[centre] = 0.0
        error = 0.0
        for row in range(count):
            error += nearest[row]
            sizes[labels[row]] += 1
        rounds -= 1
        if rounds <= 0 or error >= before * (1 - 1e-4):
            return error
        before = error
        for centre in range(len(centres)):
            for column in range(len(columns) if sizes[centre] else 0):
                centres[centre, column] = 0.0
        for row in range(count):
            own, share = labels[row], 1 / sizes[labels[row]]
            for column in range(len(columns)):
                centres[own, column] += share * columns[column, row]
