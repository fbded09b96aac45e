"""The views of a table that compete: which columns count, and on what scale."""

from dataclasses import dataclass, replace

import numpy as np

from engine.algorithms.auto.layout import log_shifts, skewness, usual_shifts
from engine.algorithms.auto.sampling import Drawn
from engine.algorithms.auto.spaces import main_axes
from engine.algorithms.mixture.em import column_steps
from engine.support.arrays import Floats, Ints

VIEWS = {
    "numbers": "Numbers as prepared",
    "logs": "Numbers, with long tails drawn in",
    "all": "All columns",
    "shares": "What each row is made of",
    "axes": "Main axes",
    "variable": "Most variable columns",
}
WIDE = 300
_ALONE = 1 / 6
"""The numbers are looked at without the categories if this share of the columns are measurements."""
_KNEE = 2.5
_FAR_OUT = 5.0
"""In standard deviations: past where a number is drawn in, and how far out one must lie to call for that."""
_BEND = 8.0
_MOST_COORDINATES = 100
_KEPT_AXES = 64
_FEWEST_SHARES = 15
_OFTEN_NIL = 1 / 3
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
    knees: Floats
    """How far from the centre a value may lie before it is drawn in; infinite where none is."""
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
        beyond = np.nonzero(np.abs(rows) > self.knees)
        knees, far = self.knees[beyond[1]], rows[beyond]
        # Softly, since a cut would heap the tail up into a group.
        rows[beyond] = np.copysign(knees * (1 + np.arcsinh(_BEND * (np.abs(far) / knees - 1)) / _BEND), far)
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
    is_wide = len(everything) >= WIDE
    if is_wide and _is_sparse(drawn):
        return [_shares_view(drawn)]
    if is_wide and layout.numbers > layout.categories:
        whole, variable = tamed_lens(drawn, everything), _variable_view(drawn)
        if variable is None:
            return [_view("axes", drawn, everything, replace(whole, directions=np.ones(1)))]
        return [_view("all", drawn, everything, whole), variable]
    views = []
    measurements = np.count_nonzero(layout.smooth)
    if measurements >= max(2, _ALONE * (layout.numbers + layout.categories)) or not layout.categories:
        views.append(_view("numbers", drawn, counted, _plain_lens(drawn, counted)))
        is_far_out = (np.abs(numbers - numbers.mean(axis=0)) > _FAR_OUT * numbers.std(axis=0)).any(axis=0)
        if (layout.amounts & (is_far_out | ~np.isnan(log_shifts(numbers, layout.amounts)))).any():
            views.append(_view("logs", drawn, counted, tamed_lens(drawn, counted)))
    if layout.categories:
        views.append(_view("all", drawn, everything, tamed_lens(drawn, everything)))
    is_basket = 2 * layout.amounts.sum() > len(everything) >= _FEWEST_SHARES and _is_sparse(drawn)
    if is_basket or drawn.is_community:
        views.append(_shares_view(drawn))
    return views


def plain_view(drawn: Drawn) -> View:
    places = np.arange(drawn.matrix.shape[1])
    return _view("all", drawn, places, _plain_lens(drawn, places))


def tamed_lens(drawn: Drawn, places: Ints) -> Lens:
    """Logs of skewed amounts, drawn in where they lie far out. Each keeps its spread, and so its weight."""
    offsets, lens = drawn.matrix[:, places], _plain_lens(drawn, places)
    amounts = np.append(drawn.layout.amounts, np.zeros(len(drawn.layout.blocks), bool))[places]
    shifts = np.nan_to_num(log_shifts(offsets, amounts), nan=np.inf)
    bent = replace(lens, shifts=shifts).bend(offsets)
    knees = np.where(amounts & (bent.std(axis=0) > 0), _KNEE * bent.std(axis=0), np.inf)
    lens = replace(lens, shifts=shifts, centre=bent.mean(axis=0), knees=knees)
    spreads = lens.bend(offsets).std(axis=0)
    return replace(lens, factors=offsets.std(axis=0) / np.where(spreads, spreads, 1))


def _plain_lens(drawn: Drawn, places: Ints) -> Lens:
    """Holds new and unusual rows to the sample's range, so that no one value decides their cluster."""
    offsets, ones = drawn.matrix[:, places], np.ones(len(places))
    limits = np.array([offsets.min(axis=0), offsets.max(axis=0)])
    coordinates, origin = drawn.layout.coordinates[places], drawn.origin[places]
    return Lens(
        coordinates,
        origin,
        limits,
        ones * np.inf,
        ones * 0,
        ones * np.inf,
        ones,
        np.empty((0, 0)),
        np.zeros(1),
    )


def _view(name: str, drawn: Drawn, places: Ints, lens: Lens) -> View:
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


def _is_sparse(drawn: Drawn) -> bool:
    """Whether the columns are amounts that are often nil, such as of species, words or goods."""
    types = () if drawn.space.columns is None else drawn.space.columns.types
    nil = (drawn.matrix == drawn.matrix.min(axis=0)).mean(axis=0)
    return "category" not in types and bool(np.median(nil) >= _OFTEN_NIL)


def _shares_view(drawn: Drawn) -> View:
    """What each row is made of, whatever its total. A column that is seldom present counts for little."""
    places = np.arange(drawn.matrix.shape[1])
    lens, shifts = _plain_lens(drawn, places), usual_shifts(drawn.matrix)
    if drawn.is_community:  # all are in one unit, so the plentiful count for more
        slopes = _own_units(drawn, len(places))[0]
        amounts = (drawn.matrix - lens.limits[0]) * slopes
        shifts = amounts[amounts > 0].mean() / slopes - lens.limits[0]
    shifts[lens.limits[0] == lens.limits[1]] = 1 - lens.limits[0].min()
    lens = replace(lens, shifts=shifts, centre=np.log(lens.limits[0] + shifts), directions=np.ones(1))
    return _view("shares", drawn, places, lens)


def _variable_view(drawn: Drawn) -> View | None:
    """The fifth of the numbers that varies most in the table's own unit; None if they vary alike.

    If each row has a long tail, as gene expression has, all columns take one log, above the noise.
    """
    slopes, zeros = _own_units(drawn, drawn.layout.numbers)
    values = (drawn.numbers - zeros) * slopes
    floor = np.median(np.abs(values))
    is_logged = floor > 0 and np.median(skewness(values, axis=1)) > 1
    if is_logged:
        values = np.log(np.maximum(values, 0) + floor)
    spreads = values.std(axis=0)
    top = np.sort(np.argsort(-spreads, kind="stable")[: len(spreads) // 5])
    if not spreads[top].min() or (spreads[top] ** 2).sum() < _UNEVEN * (spreads**2).sum():
        return None
    lens = _plain_lens(drawn, top)
    if is_logged:
        limits = np.maximum(lens.limits, zeros[top])
        lens = replace(lens, limits=limits, shifts=floor / slopes[top] - zeros[top])
    bent = lens.bend(drawn.matrix[:, top])
    held = np.minimum(spreads[top], np.quantile(spreads[top], 0.95))  # a column in another unit cannot rule
    lens = replace(lens, centre=bent.mean(axis=0), factors=held / bent.std(axis=0), directions=np.ones(1))
    return _view("variable", drawn, top, lens)


def _own_units(drawn: Drawn, count: int) -> tuple[Floats, Floats]:
    """For each of the first coordinates, what undoes its scaling: the factor, and where its zero lies."""
    numbers, columns = drawn.matrix[:, :count], drawn.space.columns
    sources = drawn.layout.sources[:count]
    if columns is None or sources.min() < 0:
        return np.ones(len(sources)), -drawn.origin[: len(sources)]
    values = columns.take(drawn.rows).held[:, sources]
    spreads = np.nan_to_num(np.nanstd(values, axis=0))
    slopes = np.where(spreads > 0, spreads, 1) / np.maximum(numbers.std(axis=0), 1e-100)
    return slopes, numbers.mean(axis=0) - np.nan_to_num(np.nanmean(values, axis=0)) / slopes
