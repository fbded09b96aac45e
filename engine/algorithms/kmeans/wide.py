"""K-means on wide tables, which searches in far fewer dimensions than there are columns.

A short table loses nothing: its rows span no more dimensions than they number. A long one is searched on
its leading axes, and the answer is then improved on all the columns.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.algorithms.kmeans.hamerly import LloydRun
from engine.algorithms.kmeans.restarts import Position, Steps, retold
from engine.algorithms.kmeans.search import KMeansFit, search_kmeans
from engine.distances.centres import as_floats, cluster_means
from engine.distances.tiles import typical_row
from engine.support.arrays import Array, Floats
from engine.support.sampling import sample_rows
from engine.support.threads import map_chunks, map_tasks

_LEAST_COLUMNS = 128
_LEAST_WORK = 2_000_000
_SHORT_ROWS, _SHORT_ROWS_FOR_ONE_START = 1_500, 400
_MOST_NORM_RATIO = 1e4
"""Products of rows keep too few digits if one is this many times the usual squared length."""
_LONG_ROWS = 10_000
_SAMPLED_ROWS = 4_096
_FEWEST_AXES, _MOST_AXES = 24, 64
_ABOVE_NOISE = 2
_CELLS_PER_BLOCK = 2**18
_GAIN_PER_TOLERANCE = 3
"""On a long table, steps end when one lowers the error by less than this many times the tolerance."""


@dataclass(frozen=True, eq=False)
class _Reduced:
    points: Floats
    lift: Callable[[Floats], Floats]
    """From these coordinates back to the table's."""


def is_long_and_wide(rows: int, columns: int) -> bool:
    return columns >= _LEAST_COLUMNS and rows >= _LONG_ROWS


def search_any_width(
    matrix: Array, k: int, seed: int, restarts: int, max_iter: int, tol: float, init: str | Floats
) -> Steps[KMeansFit]:
    """As `search_kmeans`. A wide matrix may be of float32, and is then never copied whole."""
    (rows, columns), is_drawn = matrix.shape, isinstance(init, str)
    if is_long_and_wide(rows, columns):
        if is_drawn and tol and max_iter > 1:
            return (yield from _search_long(matrix, k, seed, restarts, max_iter, tol, init))
        return (yield from search_kmeans(matrix, k, seed, restarts, max_iter, tol, init))
    matrix, short = as_floats(matrix), _SHORT_ROWS if is_drawn and restarts > 1 else _SHORT_ROWS_FOR_ONE_START
    is_short = (
        1 < rows <= short and columns >= max(_LEAST_COLUMNS, 4 * rows) and matrix.size * k > _LEAST_WORK
    )
    if not is_short or (reduced := _spanned(matrix, matrix[:0] if isinstance(init, str) else init)) is None:
        return (yield from search_kmeans(matrix, k, seed, restarts, max_iter, tol, init))
    points, start = reduced.points[:rows], init if is_drawn else reduced.points[rows:]
    tol *= points.shape[1] / columns  # it is relative to the mean variance of a column
    fit = yield from _lifted(search_kmeans(points, k, seed, restarts, max_iter, tol, start), reduced, 1.0)
    return replace(fit, centers=reduced.lift(fit.centers))


def _search_long(
    matrix: Array, k: int, seed: int, restarts: int, max_iter: int, tol: float, init: str | Floats
) -> Steps[KMeansFit]:
    reduced, gain = _on_leading_axes(matrix, seed), _GAIN_PER_TOLERANCE * tol
    search = search_kmeans(reduced.points, k, seed, restarts, max_iter, tol, init, least_gain=gain)
    rough = yield from _lifted(search, reduced, 0.8)
    del reduced, search
    if len(rough.centers) < k:  # rows that differ only off the leading axes
        return (yield from search_kmeans(matrix, k, seed, restarts, max_iter, tol, init))
    run = LloydRun(matrix, cluster_means(matrix, rough.labels, k), max_iter, tol, gain)
    while True:
        progress = 1 - 0.2 / (run.iterations + 1)
        yield Position("On all the features", run.iterations, progress, run.centers, run.labels)
        if run.finished:
            return KMeansFit(
                run.labels, run.centers, run.cost, rough.iterations + run.iterations, run.start, run.converged
            )
        run.step()


def _lifted(steps: Steps[KMeansFit], reduced: _Reduced, share: float) -> Steps[KMeansFit]:
    """The steps, as that `share` of the progress."""
    return retold(steps, lambda at: [replace(at, progress=share * at.progress, lift=reduced.lift)])


def _spanned(matrix: Floats, centers: Floats) -> _Reduced | None:
    """The rows, and then `centers`, in as many dimensions as they number, at the same distances."""
    rows, count = len(matrix), len(matrix) + len(centers)
    origin = typical_row(matrix)

    def products(start: int, stop: int) -> Floats:
        block = np.empty((count, stop - start))
        np.subtract(matrix[:, start:stop], origin[start:stop], out=block[:rows])
        np.subtract(centers[:, start:stop], origin[start:stop], out=block[rows:])
        return block @ block.T

    gram = sum(
        map_chunks(products, matrix.shape[1], max(2 * count, _CELLS_PER_BLOCK // 2 // count)), np.zeros(1)
    )
    lengths = gram.diagonal()
    if not 0 < lengths.max() <= _MOST_NORM_RATIO * np.median(lengths):
        return None
    rounding = 1e-12 * lengths.max()
    points = np.linalg.cholesky(gram + rounding * np.eye(count))
    first_copy = (lengths[:, None] + lengths - 2 * gram <= rounding).argmax(axis=1)

    def lift(places: Floats) -> Floats:
        weights = np.linalg.solve(points.T, places.T).T
        own = np.ascontiguousarray(weights[:, :rows])
        parts = map_chunks(
            lambda start, stop: own @ matrix[:, start:stop], matrix.shape[1], _CELLS_PER_BLOCK // rows
        )
        rest = np.outer(1 - weights.sum(axis=1), origin) + weights[:, rows:] @ centers
        return np.asarray(np.hstack(parts) + rest)

    return _Reduced(points[first_copy], lift)  # copies of a row stay exact copies


def _on_leading_axes(matrix: Array, seed: int) -> _Reduced:
    origin, reach, axes = _leading_axes(matrix[sample_rows(len(matrix), _SAMPLED_ROWS, seed)], seed)
    points, shift = np.empty((len(matrix), axes.shape[1])), origin @ axes
    is_near_zero = np.abs(origin).max() <= reach  # else the products would lose digits to the offset

    def place(start: int, stop: int) -> None:
        block = matrix[start:stop]
        points[start:stop] = block @ axes - shift if is_near_zero else (block - origin) @ axes

    map_chunks(place, len(matrix), 1 + _CELLS_PER_BLOCK // matrix.shape[1])
    return _Reduced(points, lambda centers: centers @ axes.T + origin)


def _leading_axes(sample: Array, seed: int) -> tuple[Array, float, Array]:
    """An origin, a long row's distance from it, and the axes that stand above the noise.

    They are found by a few rounds of subspace iteration. The sample is overwritten.
    """
    origin, precision = typical_row(sample), sample.dtype
    sample -= origin
    # Rows are cut to one length at most, so that a wild one neither takes the axes nor overflows.
    lengths = np.sqrt(np.einsum("ij,ij->i", sample, sample, dtype=np.float64))
    reach = float(3 * np.median(lengths) or lengths.max() or 1.0)
    sample *= (1 / np.maximum(lengths, reach)).astype(precision)[:, None]
    sample = sample.astype(np.float32, copy=False)
    sample -= sample.mean(axis=0)
    parts = np.array_split(sample, 4)

    def spread_along(axes: Array) -> Array:
        return np.asarray(sum(map_tasks(lambda part: part.T @ (part @ axes), parts)))

    axes = np.random.default_rng(seed).standard_normal((sample.shape[1], _MOST_AXES), np.float32)
    for _ in range(2):
        axes = np.linalg.qr(spread_along(axes))[0]
    scores = sample @ axes
    variances, turn = np.linalg.eigh((scores.T @ scores).astype(np.float64))
    noise = (np.vdot(sample, sample) - variances.sum()) / (sample.shape[1] - _MOST_AXES)
    strong = int((variances > _ABOVE_NOISE * noise).sum())
    return origin, reach, (axes @ turn[:, -max(strong, _FEWEST_AXES) :]).astype(precision)
