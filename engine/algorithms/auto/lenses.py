"""The views of a table that compete: which columns count, and on what scale."""

from dataclasses import dataclass, replace

import numpy as np

from engine.algorithms.auto.layout import log_shifts, skewness
from engine.algorithms.auto.sampling import Drawn
from engine.algorithms.auto.spaces import main_axes
from engine.algorithms.mixture.em import column_steps
from engine.support.arrays import Floats, Ints

VIEWS = {
    "numbers": "Numbers as prepared",
    "logs": "Numbers, with long tails drawn in",
    "all": "All columns",
    "axes": "Main axes",
    "variable": "Most variable columns",
}
WIDE = 300
_ALONE = 1 / 6
"""The numbers are looked at without the categories if this share of the columns are measurements."""
_CLIP = 3.0
_FAR_OUT = 5.0
"""In standard deviations: where a tamed number is cut off, and how far out a value must be to call for it."""
_MOST_COORDINATES = 100
_KEPT_AXES = 64
_UNEVEN = 0.3
"""The most variable fifth of the columns stands for the rest only if it has this much of the variance."""


@dataclass(frozen=True, eq=False)
class Lens:
    """Takes rows of a Space's vectors to one view. Every field is an array, so that a result can hold it."""

    coordinates: Ints
    origin: Floats
    limits: Floats
    """Two lines: the least and the greatest value of each coordinate, after taking off the origin."""
    shifts: Floats
    """Added before the log is taken; infinite where none is."""
    centre: Floats
    factors: Floats
    axes: Floats
    """Coordinates x axes; empty if the coordinates are kept."""
    directions: Floats
    """A single 1 if each row is scaled to length 1."""

    def place(self, vectors: Floats) -> Floats:
        return self.bend(vectors.take(self.coordinates, axis=1) - self.origin)

    def bend(self, offsets: Floats) -> Floats:
        rows = np.clip(offsets, *self.limits)
        logged = np.flatnonzero(np.isfinite(self.shifts))
        rows[:, logged] = np.log(rows[:, logged] + self.shifts[logged])
        rows -= self.centre
        rows *= self.factors
        if self.directions.any():
            rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
        return np.ascontiguousarray(rows @ self.axes if self.axes.size else rows)


@dataclass(frozen=True, eq=False)
class View:
    name: str
    lens: Lens
    places: Ints
    """The coordinates that it uses, as places in the layout."""
    points: Floats
    """The sample, seen through the lens."""
    steps: Floats | None = None
    """For each of those values, the step in which it was recorded, where a log has made the steps uneven."""


def views_of(drawn: Drawn) -> list[View]:
    """Those that differ on this table, plainest first."""
    layout, numbers = drawn.layout, drawn.numbers
    everything, counted = np.arange(drawn.matrix.shape[1]), np.arange(layout.numbers)
    if len(everything) >= WIDE and layout.numbers > layout.categories:
        variable = _most_variable(drawn)
        name = "variable" if len(variable) < len(everything) else "axes"
        profiles = _view(name, drawn, variable, is_tamed=True, is_profile=True)
        return (
            [_view("all", drawn, everything, is_tamed=True), profiles] if name == "variable" else [profiles]
        )
    views = []
    measurements = np.count_nonzero(layout.smooth)
    if measurements >= max(2, _ALONE * (layout.numbers + layout.categories)) or not layout.categories:
        views.append(_view("numbers", drawn, counted, is_tamed=False))
        is_far_out = (np.abs(numbers - numbers.mean(axis=0)) > _FAR_OUT * numbers.std(axis=0)).any(axis=0)
        if (layout.amounts & (is_far_out | ~np.isnan(log_shifts(numbers, layout.amounts)))).any():
            views.append(_view("logs", drawn, counted, is_tamed=True))
    if layout.categories:
        views.append(_view("all", drawn, everything, is_tamed=True))
    return views


def plain_view(drawn: Drawn) -> View:
    return _view("all", drawn, np.arange(drawn.matrix.shape[1]), is_tamed=False)


def tamed_lens(drawn: Drawn, places: Ints) -> Lens:
    """Logs of skewed amounts, cut off where they lie far out. Each keeps its spread, and so its weight."""
    offsets, lens = drawn.matrix[:, places], _plain_lens(drawn, places)
    amounts = np.append(drawn.layout.amounts, np.zeros(len(drawn.layout.blocks), bool))[places]
    shifts = np.nan_to_num(log_shifts(offsets, amounts), nan=np.inf)
    logged, lens = np.isfinite(shifts), replace(lens, shifts=shifts)
    bent = lens.bend(offsets)
    limits = bent.mean(axis=0) + np.outer([-_CLIP, _CLIP], bent.std(axis=0))
    limits[:, logged] = np.exp(limits[:, logged]) - shifts[logged]
    lens = replace(lens, limits=np.where(amounts, np.clip(limits, *lens.limits), lens.limits))
    bent = lens.bend(offsets)
    spreads = bent.std(axis=0)
    return replace(
        lens, centre=bent.mean(axis=0), factors=offsets.std(axis=0) / np.where(spreads, spreads, 1)
    )


def _plain_lens(drawn: Drawn, places: Ints) -> Lens:
    """Holds new and unusual rows to the sample's range, so that no one value decides their cluster."""
    offsets, ones = drawn.matrix[:, places], np.ones(len(places))
    limits = np.array([offsets.min(axis=0), offsets.max(axis=0)])
    coordinates, origin = drawn.layout.coordinates[places], drawn.origin[places]
    return Lens(coordinates, origin, limits, ones * np.inf, ones * 0, ones, np.empty((0, 0)), np.zeros(1))


def _view(name: str, drawn: Drawn, places: Ints, *, is_tamed: bool, is_profile: bool = False) -> View:
    lens = (tamed_lens if is_tamed else _plain_lens)(drawn, places)
    lens = replace(lens, directions=np.array([float(is_profile)]))
    points = lens.bend(drawn.matrix[:, places])
    axes = None
    if name == "variable":
        axes = _axes_above_noise(points)
    elif len(places) > _MOST_COORDINATES:
        axes = main_axes(points, min(_KEPT_AXES, len(points) - 1))
    if axes is None:
        return View(name, lens, places, points, _bent_steps(lens, drawn.matrix[:, places]))
    return View(name, replace(lens, axes=axes), places, points @ axes)


def _bent_steps(lens: Lens, offsets: Floats) -> Floats | None:
    logged = np.isfinite(lens.shifts)
    if not logged.any() or lens.directions.any():
        return None
    return np.asarray(column_steps(offsets) * lens.factors / np.where(logged, offsets + lens.shifts, 1))


def _axes_above_noise(points: Floats) -> Floats | None:
    """Those with more variance than the same axis has once each column is shuffled (Horn's analysis)."""
    shuffled, count = np.random.default_rng(0).permuted(points, axis=0), min(40, len(points) - 1)
    axes, chance = main_axes(points, count), main_axes(shuffled, count)
    if axes is None or chance is None:
        return None
    is_real = (points @ axes).var(axis=0) > (shuffled @ chance).var(axis=0)
    return np.ascontiguousarray(axes[:, : max(5, int(np.argmin(np.append(is_real, False))))])


def _most_variable(drawn: Drawn) -> Ints:
    """The fifth of the numbers that varies most in the table's own units; all if they vary alike."""
    values, columns = drawn.numbers, drawn.space.columns
    sources = drawn.layout.sources[: drawn.layout.numbers]
    if columns is not None and sources.min() >= 0:
        values = columns.values[np.ix_(drawn.rows, sources)].astype(np.float64)
        values = np.where(np.isnan(values), np.nan_to_num(np.fmin.reduce(values, axis=0)), values)
        if np.median(skewness(values, axis=1)) > 1:
            values = np.arcsinh(values / np.median(np.abs(values[values != 0])))
    variances = values.var(axis=0)
    top = np.argsort(-variances, kind="stable")[: len(variances) // 5]
    if variances[top].sum() < _UNEVEN * variances.sum():
        return np.arange(drawn.matrix.shape[1])
    return np.sort(top)
