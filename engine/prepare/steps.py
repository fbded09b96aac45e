"""Every step from feature values to the matrix, fitted on one table and fit to apply to another."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.prepare.features import Features
from engine.prepare.filling import Donors, medians
from engine.prepare.reduction import Reduction
from engine.prepare.scaling import Logs, Scaling
from engine.support.arrays import Floats, Ints
from engine.support.threads import map_chunks
from engine.tables.table import Column

_BLOCK_CELLS = 2**15


@dataclass(frozen=True, eq=False)
class Filler:
    """Looks at the fitted rows only when there is a gap to fill, which there often is not."""

    rule: str
    features: Features
    columns: dict[str, Column]
    rows: Ints

    def fill(self, lines: Floats, gappy: Ints) -> None:
        """`gappy` lists the rows of `lines` that have gaps."""
        if len(gappy) and self.rule == "nearest":
            self._donors.fill(lines, gappy)
        elif len(gappy):
            np.copyto(lines, self._typical[:, None], where=np.isnan(lines))

    @cached_property
    def _donors(self) -> Donors:
        lines = self.features.gather(self.columns, self.rows)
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

    @property
    def features(self) -> Features:
        return self.filler.features

    @property
    def matrix_names(self) -> tuple[str, ...]:
        if self.reduction is not None:
            return tuple(f"Component {index + 1}" for index in range(self.reduction.axes.shape[1]))
        logged = set(self.logs.positions)
        return tuple(
            f"log {name}" if at in logged else name for at, name in enumerate(self.features.line_names)
        )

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
        return matrix, np.ascontiguousarray(values[:, : len(self.features.numeric)])


def fit_scaling(lines: Floats, features: Features, scale: str) -> Scaling:
    """Each category column as a whole gets the variance of the middle numeric one."""
    numeric = Scaling.fit(lines[: len(features.numeric)], scale)
    if not features.blocks:
        return numeric
    varying = numeric.variance[(numeric.variance > 0) & np.isfinite(numeric.variance)]
    target = np.sort(varying)[(len(varying) - 1) // 2] if len(varying) else 1.0
    marks = Scaling.fit(lines[len(features.numeric) :], "none")
    joined = Scaling(
        *(np.r_[a, b] for a, b in zip(vars(numeric).values(), vars(marks).values(), strict=True))
    )
    spread = np.ones(len(lines))
    for block in features.blocks:
        spread[block] = np.sqrt(joined.variance[block].sum() / target) or 1
    return replace(joined, spread=joined.spread * spread, variance=joined.variance / spread**2)
