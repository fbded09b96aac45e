"""Whether the data has any cluster structure at all.

The warning is given only when every search for structure fails: no feature or principal component has a
valley of low density, and the rows are no more clumped than a single cloud with the same values in each
feature and the same correlations (a Gaussian copula), or than an evenly filled oval.
"""

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal, TypeAlias

import numpy as np
from numpy.random import Generator, default_rng

from engine.algorithms.kmeans.search import fit_kmeans
from engine.distances.neighbours import nearest_neighbours
from engine.distances.pca import leading_components
from engine.distances.space import Space
from engine.measures.geometry import Geometry
from engine.results import Result
from engine.support.arrays import Floats
from engine.support.notes import Note
from engine.support.sampling import sample_rows
from engine.support.threads import map_tasks, serial_blas

WARNING = Note(
    "The data shows no real cluster structure: its rows are no more grouped than a single cloud of random "
    "points. These clusters only divide that cloud.",
    "no_structure",
)

_LEAST_ROWS = 30
_STRONG_SILHOUETTE = 0.7
_FAIR_SILHOUETTE = 0.4
_MANY_CLUSTERS = 100
_VALLEY_ROWS = 20_000
_CLOUD_ROWS = 1_000
_MOST_CELLS = 2**22
_MOST_FEATURES = 16
_MOST_BALL_FEATURES = 3
_COMPONENTS = 6
_CLOUDS = 16
_DEEP_VALLEY = 5.0
_CLUMPED = 3.5
_SLIGHT = 0.01
"""A difference in distances that is too small to matter, however sure it is."""

_CloudMaker: TypeAlias = Callable[[Generator], Floats]

_verdicts: dict[int, bool] = {}
"""By the id of a live matrix: runs share their data, and this is the slow part of scoring one."""


@dataclass(frozen=True)
class Structure:
    kind: Literal["separated", "overlapping", "none"]
    sentence: Note


def structure_of(space: Space, result: Result) -> Structure:
    """The one verdict on a run of any method."""
    geometry = Geometry(space.vectors, result.labels)
    if structure_warning(space.vectors, geometry):
        return Structure("none", WARNING)
    if geometry.divided and geometry.silhouettes[1].mean() > 0.5:
        return Structure("separated", Note("There are gaps between these clusters.", "structure"))
    return Structure("overlapping", Note("These clusters overlap, with no gaps between them.", "structure"))


def structure_warning(matrix: Floats, geometry: Geometry) -> str:
    """Empty unless the data is one cloud. Too few rows to tell, or one cluster found, need no warning."""
    if len(matrix) < _LEAST_ROWS or not geometry.divided:
        return ""
    mostly_clustered = geometry.row_count > 9 * geometry.noise
    # The search looks at too few rows to see hundreds of clusters, so their silhouette counts for more.
    convincing = _STRONG_SILHOUETTE if geometry.count < _MANY_CLUSTERS else _FAIR_SILHOUETTE
    if mostly_clustered and geometry.silhouettes[1].mean() > convincing:
        return ""
    if id(matrix) not in _verdicts:
        with serial_blas():
            _verdicts[id(matrix)] = has_structure(matrix)
        weakref.finalize(matrix, _verdicts.pop, id(matrix), None)
    return "" if _verdicts[id(matrix)] else WARNING


def has_structure(matrix: Floats) -> bool:
    sample = matrix[sample_rows(len(matrix), min(_VALLEY_ROWS, max(500, _MOST_CELLS // matrix.shape[1])))]
    sample = sample[:, (sample != sample[0]).any(axis=0)]
    if not sample.size:
        return False
    sample -= sample[0]
    sample /= np.abs(sample).max()
    if any(_valley_depth(feature) > _DEEP_VALLEY for feature in sample.T[:100]):
        return True
    sample = _untied(sample)
    components = leading_components(sample, min(_COMPONENTS, sample.shape[1])).place(sample)
    if any(_valley_depth(component) > _DEEP_VALLEY for component in components.T):
        return True
    points = sample if sample.shape[1] <= _MOST_FEATURES else components
    points = points[sample_rows(len(points), _CLOUD_ROWS)]
    if points.shape[1] == 1 or not _tighter_than(points, _copula_like(points), _CLUMPED):
        return False
    return points.shape[1] > _MOST_BALL_FEATURES or _tighter_than(points, _ball_like(points), _CLUMPED / 2)


def _untied(values: Floats) -> Floats:
    """Rounding to whole numbers makes gaps that mean nothing, so spread each value over its step."""
    gaps = np.diff(np.sort(values, axis=0), axis=0)
    steps = np.where(gaps > 0, gaps, np.inf).min(axis=0, initial=np.inf)
    steps = np.where(np.isfinite(steps) & ((gaps > 0).sum(axis=0) > 1), steps, 0)
    spread: Floats = values + steps * default_rng(0).uniform(-0.5, 0.5, values.shape)
    return spread


def _valley_depth(values: Floats) -> float:
    """How far a stretch falls below the fullest ones on both of its sides, in standard errors."""
    values = np.sort(_untied(values))
    trim = len(values) // 200
    low, high = values[trim], values[-1 - trim]
    below = np.searchsorted(values, np.linspace(low, high, 65))
    below[-1] = np.searchsorted(values, high, "right")
    deepest = 0.0
    for width in (2, 4, 8, 16):
        counts = below[width:] - below[:-width] + 1e-9
        left, right = np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1]
        peak, floor = np.minimum(left[: -2 * width], right[2 * width :]), counts[width:-width]
        middle = (peak + floor) / 2
        deviance = 2 * (peak * np.log(peak / middle) + floor * np.log(floor / middle))
        deepest = max(deepest, float(deviance.max(where=peak > floor, initial=0)))
    return float(np.sqrt(deepest))


def _tighter_than(points: Floats, make_cloud: _CloudMaker, deviations: float) -> bool:
    clouds = np.array(
        map_tasks(lambda seed: _looseness(make_cloud(default_rng(seed))), range(1, _CLOUDS + 1))
    )
    gains = clouds.mean(axis=0) - _looseness(points)
    return bool((gains > deviations * np.hypot(clouds.std(axis=0, ddof=1), _SLIGHT)).any())


def _copula_like(points: Floats) -> _CloudMaker:
    """Makes clouds with the same values in each feature, and the same correlations between their ranks."""
    order = np.argsort(points, axis=0)
    ordered = np.take_along_axis(points, order, axis=0)
    bell = np.array([NormalDist().inv_cdf((rank + 0.5) / len(points)) for rank in range(len(points))])
    scores = np.empty(points.shape)
    np.put_along_axis(scores, order, bell[:, None], axis=0)

    def make(random: Generator) -> Floats:
        cloud, normal = np.empty(points.shape), _shaped_like(scores, random.standard_normal(points.shape))
        np.put_along_axis(cloud, np.argsort(normal, axis=0), ordered, axis=0)
        return cloud

    return make


def _ball_like(points: Floats) -> _CloudMaker:
    """Makes evenly filled ovals. In few dimensions, a sharp edge alone makes data tighter than a copula."""

    def make(random: Generator) -> Floats:
        # Dropping two coordinates of points on a sphere leaves them evenly spread in a ball.
        sphere = random.standard_normal((len(points), points.shape[1] + 2))
        return _shaped_like(points, sphere[:, 2:] / np.linalg.norm(sphere, axis=1, keepdims=True))

    return make


def _shaped_like(model: Floats, cloud: Floats) -> Floats:
    """`cloud` with exactly the covariance of `model`."""
    shaped: Floats = np.linalg.qr(cloud - cloud.mean(axis=0))[0] @ np.linalg.qr(model - model.mean(axis=0))[1]
    return shaped


def _looseness(points: Floats) -> Floats:
    """Log distances: to near neighbours, which are short in thin shapes, and to k-means centres."""
    to_neighbours = np.log(nearest_neighbours(points, 13)[1][:, [2, 5, 12]] + 1e-12).mean(axis=0)
    errors = np.array([fit_kmeans(points, k, seed=0, restarts=3).inertia for k in (2, 4, 8)])
    return np.concatenate([to_neighbours, np.log(errors + 1e-24) / 2])
