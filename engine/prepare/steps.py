"""Every step from feature values to the matrix, fitted on one table and fit to apply to another."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.errors import InputError
from engine.prepare.features import AMOUNTS, Columns, Features
from engine.prepare.filling import Donors, medians
from engine.prepare.places import Place
from engine.prepare.reduction import Reduction
from engine.prepare.scaling import Logs, Scaling
from engine.prepare.settings import Preparation
from engine.prepare.wild import beyond, robust_share, wild_limits
from engine.support.arrays import Floats, Ints
from engine.support.threads import map_chunks

_RAREST = 0.05 * 0.95  # the variance of an answer that one row in twenty gives
_BLOCK_CELLS = 2**15


@dataclass(frozen=True, eq=False)
class Filler:
    """Looks at the fitted rows only when there is a gap to fill, which there often is not."""

    rule: str
    features: Features
    columns: Columns
    rows: Ints
    limits: Floats | None = None
    """The lowest and highest value that each numeric line is held to."""

    def hold(self, lines: Floats) -> tuple[Ints, Ints, Floats]:
        """Hold wild values at their limits. Gives the line, the row and the former value of each."""
        if self.limits is None:
            return np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0)
        limited = np.flatnonzero(np.isfinite(self.limits).any(axis=0))
        which, rows = np.nonzero(beyond(lines[limited], self.limits[:, limited, None]))
        held, former = limited[which], lines[limited[which], rows]
        lines[held, rows] = np.clip(former, self.limits[0, held], self.limits[1, held])
        return held, rows, former

    def fill(self, lines: Floats, gappy: Ints) -> None:
        """`gappy` lists the rows of `lines` that have gaps."""
        if len(gappy) and self.rule == "nearest":
            self._donors.fill(lines, gappy)
        elif len(gappy):
            np.copyto(lines, self._typical[:, None], where=np.isnan(lines))

    @cached_property
    def _donors(self) -> Donors:
        lines = self.features.gather(self.columns, self.rows)
        self.hold(lines)
        return Donors.choose(lines, self.features.line_weights, int(np.count_nonzero(np.isnan(lines))))

    @cached_property
    def _typical(self) -> Floats:
        """The median, or the most common category."""
        lines = self.features.gather(self.columns, self.rows)
        typical = medians(lines)
        for block in self.features.blocks:
            counts = np.nansum(lines[block], axis=1)
            typical[block] = np.arange(len(counts)) == counts.argmax()
        return typical


@dataclass(frozen=True, eq=False)
class Steps:
    filler: Filler
    logs: Logs
    scaling: Scaling
    reduction: Reduction | None = None
    places: tuple[Place, ...] = ()

    @property
    def features(self) -> Features:
        return self.filler.features

    @property
    def limits(self) -> Floats | None:
        return self.filler.limits

    @property
    def matrix_names(self) -> tuple[str, ...]:
        if self.reduction is not None:
            return tuple(f"Component {index + 1}" for index in range(self.reduction.axes.shape[1]))
        names = list(self.features.line_names)
        for at in self.logs.positions:
            names[at] = f"log {names[at]}"
        for place in self.places:
            of = f" ({names[place.lines[0]]})" * (len(self.places) > 1)
            names[min(place.lines)], names[max(place.lines)] = f"East{of}", f"North{of}"
            names += [f"Up{of}"] * (not place.is_flat)
        return tuple(names)

    @property
    def sources(self) -> Ints:
        """The feature that each coordinate codes, before any reduction. A place counts as its latitude."""
        sources = self.features.sources.tolist()
        for place in self.places:
            sources[place.lines[1]] = sources[place.lines[0]]
            sources += [sources[place.lines[0]]] * (not place.is_flat)
        return np.array(sources, np.int64)

    def shapes(self, values: Floats) -> Floats | None:
        """The rows as they were measured, where they are only numbers, for distances that compare shapes."""
        if self.places or self.features.categories:
            return None
        shapes, weights = self.logs.apply(values.T).T, self.features.weights
        return shapes if (weights == 1).all() else shapes * np.sqrt(weights)

    def apply(self, lines: Floats, gappy: Ints) -> tuple[Floats, Floats]:
        """From gathered lines, as rows x features: the matrix, and the numeric values with gaps filled."""
        held, rows, former = self.filler.hold(lines)
        self.filler.fill(lines, gappy)
        matrix, values = self.scaled(lines)
        values[rows, held] = former
        return matrix if self.reduction is None else self.reduction.apply(matrix), values

    def scaled(self, lines: Floats) -> tuple[Floats, Floats]:
        """From filled lines, as rows x features: the matrix before any reduction, and the numeric values.

        The matrix takes over the memory of `lines`, since fresh memory costs more than the arithmetic.
        """
        values = np.empty(lines.shape[::-1])
        matrix, size = lines.reshape(values.shape), max(16, _BLOCK_CELLS // len(lines))

        def turn(start: int, stop: int) -> None:
            values[start:stop] = lines[:, start:stop].T

        def scale(start: int, stop: int) -> None:
            block = np.ascontiguousarray(values[start:stop].T)
            matrix[start:stop] = self.scaling.apply(self.logs.apply(block)).T

        map_chunks(turn, len(values), 4 * size)
        map_chunks(scale, len(values), size)
        for place in self.places:
            coordinates = place.coordinates(*values[:, place.lines].T).T
            matrix[:, sorted(place.lines)] = coordinates[:, :2]
            matrix = matrix if place.is_flat else np.column_stack([matrix, coordinates[:, 2]])
        return matrix, np.ascontiguousarray(values[:, : len(self.features.numeric)])


NO_STEPS = Steps(
    Filler("median", Features(()), {}, np.empty(0, np.int64)),
    Logs([], np.empty(0), np.empty(0)),
    Scaling(*np.empty((4, 0))),
)


def fit_steps(
    features: Features, columns: Columns, rows: Ints, gappy: Ints, preparation: Preparation
) -> tuple[Steps, Floats, Floats, Floats | None]:
    """The steps, what their `apply` gives for these rows, and the limits beyond which a value is wild."""
    lines, count = features.gather(columns, rows), len(features.numeric)
    if len(gappy) == len(rows) and (blank := np.flatnonzero(np.isnan(lines).all(axis=1))).size:
        name = features.names[features.sources[blank[0]]]
        raise InputError(
            f"{name} has values only in rows that are left out, or lack most other features. Ignore it."
        )
    amounts = [spec.type in AMOUNTS for spec in features.numeric_specs]
    limits = wild_limits(lines[:count], amounts)
    filler = Filler(
        preparation.missing, features, columns, rows, limits if preparation.scale == "auto" else None
    )
    held, held_rows, former = filler.hold(lines)
    filler.fill(lines, gappy)
    logs = Logs.fit(lines[:count], amounts) if preparation.log_skewed else NO_STEPS.logs
    steps = _with_scaling(filler, logs, logs.apply(lines), preparation.scale)
    matrix, values = steps.scaled(lines)
    values[held_rows, held] = former
    if preparation.components is not None:
        reduction = Reduction.fit(matrix, preparation.components)
        steps, matrix = replace(steps, reduction=reduction), reduction.apply(matrix)
    return steps, matrix, values, limits


def _with_scaling(filler: Filler, logs: Logs, lines: Floats, scale: str) -> Steps:
    """Each category column as a whole, and each place, gets the variance of the middle numeric feature."""
    features, count = filler.features, len(filler.features.numeric)
    numeric, marks = Scaling.fit(lines[:count], scale), Scaling.fit(lines[count:], "none")
    scaling = Scaling(
        *(np.r_[a, b] for a, b in zip(vars(numeric).values(), vars(marks).values(), strict=True))
    )
    others = np.delete(numeric.variance, [line for pair in features.places for line in pair])
    varying = np.sort(others[(others > 0) & np.isfinite(others)])
    target = varying[(len(varying) - 1) // 2] if len(varying) else 1.0
    # A z-score would put the few rows that give a rare answer far from all others.
    least, spread = _RAREST * (scale == "auto"), np.ones(len(lines))
    for block in features.blocks:
        spread[block] = np.sqrt(max(scaling.variance[block].sum(), 2 * least) / target) or 1
    for at, spec in enumerate(features.numeric_specs):
        if least and spec.type == "yesno":
            spread[at] = max(1, np.sqrt(least) / (scaling.spread[at] * scaling.unit[at]))
    if filler.limits is not None:
        for line in np.flatnonzero(np.isfinite(filler.limits).any(axis=0)):
            spread[line] = robust_share(lines[line])
    weights = features.weights[features.sources]
    spread /= np.sqrt(weights)
    places = []
    for pair in features.places:
        place = Place.fit(pair, *lines[list(pair)])
        if scale != "none" and len(features.names) > 2:
            variance = place.coordinates(*lines[list(pair)]).var(axis=1).sum()
            place = replace(place, spread=float(np.sqrt(variance / target / weights[list(pair)].max())) or 1)
        places.append(place)
    scaling = replace(scaling, spread=scaling.spread * spread, variance=scaling.variance / spread**2)
    return Steps(filler, logs, scaling, places=tuple(places))
