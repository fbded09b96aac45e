"""Starting centres, spread over the data."""

from functools import cached_property

import numpy as np
from numpy.random import Generator

from engine.compiling.compiler import kernel
from engine.compiling.simd import WIDTH, load, multiply_add, repeat, smaller, store, total
from engine.distances.centres import as_floats, nearest_centre
from engine.distances.tiles import four_distances, tiled, workspace
from engine.jobs import check_cancelled
from engine.support.arrays import Floats, Ints
from engine.support.threads import map_tasks

_LEAST_POOL = 4096
_POOL_PER_CENTRE = 16
_THREAD_WORK = 100_000
_WORK_PER_CALL = 100_000_000


class Seeder:
    """Draws starts for k clusters. They have fewer centres only where there are fewer distinct rows."""

    def __init__(self, matrix: Floats, k: int, init: str, random: Generator) -> None:
        self._matrix, self._k, self._init, self._random = matrix, min(k, len(matrix)), init, random

    def draw(self, count: int) -> list[Floats]:
        matrix, k, randoms = self._matrix, self._k, self._random.spawn(count)
        if self._init == "random":
            return [as_floats(matrix[random.choice(len(matrix), k, replace=False)]) for random in randoms]
        if self._init == "farthest":
            return [_farthest_first(matrix, k, random) for random in randoms]
        pool = self._pool
        if pool.points.size * k < _THREAD_WORK:
            return [pool.spread(k, random) for random in randoms]
        return map_tasks(lambda random: pool.spread(k, random), randoms)

    def add_centre(self, centers: Floats) -> Floats:
        """A line with one more centre, placed where it helps most; no line if every row is a centre."""
        pool = self._pool
        return pool.extend(nearest_centre(pool.points, centers)[1], 1, 8, self._random)

    @cached_property
    def _pool(self) -> "_Pool":
        """All rows, or of many a weighted sample that favours rows far from a first set of centres.

        A plain sample would miss small, distant groups.
        """
        matrix, random = self._matrix, self._random
        size = max(_LEAST_POOL, _POOL_PER_CENTRE * self._k)
        if len(matrix) <= 3 * size:
            return _Pool(matrix, np.ones(len(matrix)))
        first_look = _Pool(matrix[random.integers(len(matrix), size=size // 2)], np.ones(size // 2))
        chances = nearest_centre(matrix, first_look.spread(self._k, random))[1]
        chances += chances.mean() or 1.0
        chances /= chances.mean()
        running = chances.cumsum()
        marks = (np.arange(size) + random.random(size)) * (running[-1] / size)
        rows, counts = np.unique(running[:-1].searchsorted(marks), return_counts=True)
        return _Pool(matrix[rows], counts / chances[rows])


class _Pool:
    """Weighted rows for greedy k-means++ (Arthur and Vassilvitskii 2007) to choose from."""

    def __init__(self, points: Floats, weights: Floats) -> None:
        self.points = points = as_floats(points)
        self._tiles = tiled(points, np.arange(len(points))).reshape(-1, points.shape[1] * WIDTH)
        self._weights = self._padded(weights)

    def spread(self, count: int, random: Generator) -> Floats:
        return self.extend(np.full(len(self.points), np.inf), count, 4 if count < 8 else 8, random)

    def extend(self, squared: Floats, count: int, trials: int, random: Generator) -> Floats:
        """Up to `count` centres for rows that are at these squared distances from those there are."""
        nearest, draws, chosen = self._padded(squared), random.random((count, trials)), np.full(count, -1)
        step = max(1, _WORK_PER_CALL // (self._tiles.size * trials))
        for first in range(0, count, step):
            check_cancelled()
            part = slice(first, first + step)
            _choose(self.points, self._tiles, self._weights, nearest, draws[part], chosen[part])
        return self.points.take(chosen[chosen >= 0], axis=0)

    def _padded(self, values: Floats) -> Floats:
        padded = workspace(len(self._tiles) * WIDTH)
        padded[: len(values)] = values
        return padded


def _farthest_first(matrix: Floats, count: int, random: Generator) -> Floats:
    rows = [int(random.integers(len(matrix)))]
    squared = np.full(len(matrix), np.inf)
    while len(rows) < count:
        np.minimum(squared, nearest_centre(matrix, matrix[rows[-1:]])[1], out=squared)
        if squared[farthest := int(squared.argmax())] == 0:
            break
        rows.append(farthest)
    return as_floats(matrix[rows])


@kernel
def _choose(
    points: Floats, tiles: Floats, weights: Floats, nearest: Floats, draws: Floats, chosen: Ints
) -> None:
    """For each line of `draws`, try that many rows, drawn by their error, and keep the most helpful."""
    trials, size = draws.shape[1], len(nearest)
    running, rows = np.empty(len(tiles)), np.empty(trials, np.int64)
    candidates, after = np.empty((trials, points.shape[1])), workspace(trials * size)
    errors = workspace(trials * WIDTH)
    for step in range(len(draws)):
        is_first = nearest[0] == np.inf  # the first centre is any row, so that starts differ
        whole = 0.0
        for tile in range(len(tiles)):
            chances = load(weights, tile * WIDTH)
            whole += total(chances if is_first else chances * load(nearest, tile * WIDTH))
            running[tile] = whole
        if whole == 0:
            return
        for trial in range(trials):
            mark, tile = draws[step, 0 if is_first else trial] * whole, 0
            while running[tile] <= mark and running[tile] < whole:
                tile += 1
            mark -= running[tile - 1] if tile else 0.0
            rows[trial] = tile * WIDTH
            for row in range(tile * WIDTH, (tile + 1) * WIDTH):
                chance = weights[row] * (1.0 if is_first else nearest[row])
                if chance > 0 and mark >= 0:
                    rows[trial] = row
                    mark -= chance
            for column in range(points.shape[1]):
                candidates[trial, column] = points[rows[trial], column]
            store(errors, trial * WIDTH, repeat(0.0))
        for tile in range(len(tiles)):
            weight, so_far = load(weights, tile * WIDTH), load(nearest, tile * WIDTH)
            for first in range(0, trials, 4):
                trial = first
                for squared in four_distances(tiles[tile], candidates, first):
                    closer = smaller(squared, so_far)
                    store(after, trial * size + tile * WIDTH, closer)
                    store(errors, trial * WIDTH, multiply_add(closer, weight, load(errors, trial * WIDTH)))
                    trial += 1
        best = 0
        for trial in range(1, trials):
            if total(load(errors, trial * WIDTH)) < total(load(errors, best * WIDTH)):
                best = trial
        chosen[step] = rows[best]
        for place in range(0, size, WIDTH):
            store(nearest, place, load(after, best * size + place))
