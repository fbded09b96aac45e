"""Suggesting Epsilon: the knee of the neighbour curve, moved to where the clusters near it hold steady."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.algorithms.dbscan.block_scan import BlockScan, require_scannable
from engine.algorithms.dbscan.curve import (
    CURVE_ROWS,
    MOST_NEIGHBOURS,
    EvenSamples,
    chosen_min_points,
    distance_curve,
    thinned_size,
)
from engine.algorithms.dbscan.scan import DensityScan, scanner
from engine.declaration import Settings
from engine.distances.metrics import ANGULAR_METRICS, to_metric_distance
from engine.distances.ruler import Ruler
from engine.distances.space import Space, as_space
from engine.support.arrays import Floats

_OUTLYING_SHARE = 0.01
_STEP = 1.1
_STEPS_DOWN, _STEPS_UP = 6, 14
_LEAST_MERIT = 0.05
_LEAST_SHARE = 0.5
_SIZEABLE_SHARE = 0.005
_TRIAL_MIN_POINTS = 8
_FEW_DISTINCT_ROWS = 10
_ROUNDING = 1e-9
_DIGITS = 3
_STORED_ROWS = 2_500
_LONG_TABLE = 20_000
_LONG_MIN_POINTS = 8
_MINIATURE = 100
_STRETCH_ROWS = 512


class _Trial(NamedTuple):
    """What one Epsilon gives."""

    clustered: float
    """The share of the rows that are in a cluster."""
    together: float
    """The share of all pairs of rows that are in the same cluster."""
    apart: float
    """Their share in two different clusters of some size; 0 if those hold less than half of the rows."""


def suggest_epsilon(rows: Floats | Space, settings: Settings) -> float:
    space = as_space(rows).with_metric(settings.get("metric"))
    ruler, samples = space.ruler, EvenSamples(space.points)
    require_scannable(ruler, space.points)
    min_points, is_long = chosen_min_points(space, settings), len(space) > _LONG_TABLE
    # Rows that are alike can differ by rounding once they are scaled to length 1.
    negligible = _ROUNDING if space.metric in ANGULAR_METRICS else 0.0
    curve = distance_curve(samples, ruler, min_points, _LONG_MIN_POINTS if is_long else MOST_NEIGHBOURS)
    least = _spacing(samples.take(CURVE_ROWS), ruler, negligible) if np.median(curve) <= negligible else 0.0
    if is_long and not least:
        radius = _tried_in_miniature(samples, ruler, min_points, curve)
    else:
        radius = _tried_on_thinned(samples, ruler, min_points, max(_knee(curve), least), least)
    return _rounded_up(to_metric_distance(radius, space.metric))


def _knee(curve: Floats) -> float:
    """The distance farthest below the curve's chord. A few far outliers would drag it to the very end."""
    usual = curve[: len(curve) - math.ceil(_OUTLYING_SHARE * (len(curve) - 1))]
    sag = np.linspace(usual[0], usual[-1], len(usual)) - usual
    return float(usual[-1 - np.argmax(sag[::-1])])


def _spacing(points: Floats, ruler: Ruler, negligible: float) -> float:
    """The least radius for data in which most rows are repeated, such as ratings.

    A few distinct rows are a cluster each. Many form a grid, and the radius must reach across one step.
    """
    distinct = np.unique(np.round(points / negligible) * negligible if negligible else points, axis=0)
    gaps = distance_curve(EvenSamples(distinct), ruler, 2)
    gaps = gaps[gaps > 0] if gaps.any() else gaps
    spacing = gaps[0] / 2 if len(distinct) <= _FEW_DISTINCT_ROWS else np.median(gaps) * (1 + _ROUNDING)
    return float(spacing) or 1.0


def _tried_on_thinned(
    samples: EvenSamples, ruler: Ruler, min_points: int, knee: float, least: float
) -> float:
    rows = len(samples)
    trial_rows, needed = thinned_size(rows, min_points, _TRIAL_MIN_POINTS)
    if not ruler.indexed and trial_rows > _STORED_ROWS:
        trial_rows, needed = _STORED_ROWS, round(min_points * _STORED_ROWS / rows)
    if trial_rows > max(CURVE_ROWS, 20 * rows ** (2 / 3)) or needed < min(min_points, 2):
        return knee  # MinPts is too low to thin the rows, and the trials would cost many runs
    return _steadiest_radius(samples.take(trial_rows), ruler, needed, knee, least)


def _tried_in_miniature(samples: EvenSamples, ruler: Ruler, min_points: int, curve: Floats) -> float:
    """A small sample has the same shapes, with every radius stretched by as much as its rows lie apart."""
    sample = samples.take(max(CURVE_ROWS, len(samples) // _MINIATURE) if ruler.indexed else _STORED_ROWS)
    needed = min(max(min_points, 2), _TRIAL_MIN_POINTS)
    own = distance_curve(EvenSamples(sample), ruler, needed, asking=_STRETCH_ROWS)
    stretch = max(1.0, float(np.median(own) / np.median(curve)))
    return _steadiest_radius(sample, ruler, needed, stretch * _knee(curve), 0.0) / stretch


def _steadiest_radius(sample: Floats, ruler: Ruler, needed: int, knee: float, least: float) -> float:
    """Of the radii round the knee, that which parts the most rows and changes least over a step."""
    scan_at = scanner(ruler, sample) if ruler.indexed else scanner(*ruler.stored(sample))

    def radius(step: int) -> float:
        return max(least, knee * _STEP**step)

    trial = cache(lambda step: _try(scan_at(radius(step), needed), needed))
    lowest = 0
    while lowest > -_STEPS_DOWN and trial(lowest).clustered >= _LEAST_SHARE:  # clusters only shrink below
        lowest -= 1
    best, best_merit = knee, _LEAST_MERIT
    for step in range(lowest, _STEPS_UP + 1):
        if 1 - trial(step).together <= best_merit:  # clusters only grow from here on
            break
        if trial(step).apart > best_merit:
            merit = trial(step).apart * (trial(step - 1).together / trial(step + 1).together) ** 2
            if merit > best_merit:
                best, best_merit = radius(step), merit
    return best


def _try(scan: DensityScan | BlockScan, min_points: int) -> _Trial:
    scan.advance(scan.leaf_count)
    labels = scan.finish().labels
    sizes = np.sort(np.bincount(labels + 1)[1:])  # sums in the same order for any order of the rows
    shares = sizes / len(labels)
    sizeable = shares[(sizes >= 2 * min_points) & (shares >= _SIZEABLE_SHARE)]
    apart = sizeable.sum() ** 2 - sizeable @ sizeable if sizeable.sum() >= _LEAST_SHARE else 0.0
    return _Trial(float(sizes.sum() / len(labels)), float(shares @ shares), float(apart))


def _rounded_up(distance: float) -> float:
    """Just above the distance, so that rows tied at it stay neighbours whatever their rounding."""
    distance = max(distance, 1e-300) * (1 + _ROUNDING)
    exponent = math.floor(math.log10(distance)) - _DIGITS + 1
    return float(f"{math.ceil(distance / 10.0**exponent)}e{exponent}")
