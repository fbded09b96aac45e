"""Logs and scales, fitted once and then applied to any rows. Arrays here are features x rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from engine.support.arrays import Floats, Ints
from engine.support.threads import map_chunks

Answer = TypeVar("Answer")

_SKEWED = 1.0
_BLOCK_CELLS = 2**16


def map_features(function: Callable[[Floats], Answer], features: Floats) -> list[Answer]:
    """Apply `function` to a few features at a time, on all cores."""
    size = _BLOCK_CELLS // max(1, features.shape[1])
    return map_chunks(lambda start, stop: function(features[start:stop]), len(features), max(1, size))


@dataclass(frozen=True, eq=False)
class Scaling:
    """(value / unit - centre) / spread. The unit is a power of two, which keeps squares of 1e150 finite."""

    unit: Floats
    centre: Floats
    spread: Floats
    variance: Floats
    """After scaling."""

    @classmethod
    def fit(cls, features: Floats, scale: str) -> "Scaling":
        """Gaps are passed over."""
        parts = map_features(lambda block: _measure(block, scale), features)
        return cls(*np.concatenate(parts or [np.empty((4, 0))], axis=1))

    def apply(self, features: Floats) -> Floats:
        with np.errstate(over="ignore"):
            scaled = features / self.unit[:, None]
            scaled -= self.centre[:, None]
            scaled /= self.spread[:, None]
        return scaled


def _measure(block: Floats, scale: str) -> Floats:
    low, high = np.fmin.reduce(block, axis=1), np.fmax.reduce(block, axis=1)
    unit = np.ldexp(0.5, np.frexp(np.maximum(high, -low))[1])
    low, high = low / unit, high / unit
    rest = block / unit[:, None]
    rest -= low[:, None]  # exact for a constant, and it takes off an offset such as 1.8e12
    count: Floats | int = block.shape[1]
    if np.isnan(total := rest.sum(axis=1)).any():
        count, total = np.count_nonzero(~np.isnan(rest), axis=1), np.nansum(rest, axis=1)
    mean = total / count
    rest -= mean[:, None]
    if not isinstance(count, int):
        np.nan_to_num(rest, copy=False)
    deviation = np.sqrt(np.einsum("ij,ij->i", rest, rest) / count)
    if scale == "none":
        with np.errstate(over="ignore"):
            return np.array([np.ones_like(unit), 0 * unit, np.ones_like(unit), (deviation * unit) ** 2])
    centre, spread = (low, high - low) if scale == "minmax" else (low + mean, deviation)
    if scale == "robust":
        lower, centre, upper = np.percentile(block / unit[:, None], [25, 50, 75], axis=1)
        # Where most values are equal, take the range that the quartiles of a bell curve would have.
        spread = np.where(upper > lower, upper - lower, 1.349 * deviation)
    spread = np.where(spread > 0, spread, 1)
    return np.array([unit, centre, spread, (deviation / spread) ** 2])


@dataclass(frozen=True, eq=False)
class Logs:
    """log(value + shift) for the features at `positions`."""

    positions: list[int]
    shifts: Floats
    floors: Floats
    """New rows may hold values below any that was fitted, which have no log."""

    @classmethod
    def fit(cls, features: Floats, allowed: Sequence[bool]) -> "Logs":
        """For the allowed features with a long tail to the right and no negative value."""
        shifts = np.concatenate(map_features(_log_shifts, features) or [np.empty(0)])
        positions = np.flatnonzero(~np.isnan(shifts) & np.array(allowed, bool))
        floors = (features[positions].min(axis=1) + shifts[positions]) / 10
        return cls(
            positions.tolist(), shifts[positions], np.maximum(floors, np.finfo(float).smallest_subnormal)
        )

    def apply(self, features: Floats) -> Floats:
        if not self.positions:
            return features
        logged = features.copy()
        shifted = features[self.positions] + self.shifts[:, None]
        logged[self.positions] = np.log(np.maximum(shifted, self.floors[:, None]))
        return logged


def most_variable(features: Floats, count: int, *, logged: bool) -> Ints:
    """The places of the `count` features with the most variance. Gaps are passed over."""
    if logged and np.fmin.reduce(features, axis=None) >= 0:  # all or none, so that variances compare
        features = np.log1p(features)
    with np.errstate(invalid="ignore"):
        variances = np.nan_to_num(Scaling.fit(features, "none").variance)
    return np.argsort(-variances, kind="stable")[:count]


def _log_shifts(block: Floats) -> Floats:
    """NaN for no log. Zeros need a shift; one taken from the data does not depend on the unit."""
    unit, centre, spread, _ = _measure(block, "zscore")
    scores = (block / unit[:, None] - centre[:, None]) / spread[:, None]
    low = block.min(axis=1)
    shifts = np.where(((scores * scores * scores).mean(axis=1) > _SKEWED) & (low >= 0), 0, np.nan)
    for index in np.flatnonzero((shifts == 0) & (low == 0)):
        shifts[index] = np.percentile(block[index][block[index] > 0], 10)
    return shifts
