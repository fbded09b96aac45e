"""Lone values so far from the rest of their column that they would set its scale, or take a cluster."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.prepare.scaling import map_features
from engine.support.arrays import Flags, Floats

_FEWEST_ROWS = 10
_SAMPLE = 2_000
_SHORT = 60
_DEVIATIONS = 8
GROSS = 50  # times the range of the rest
_PLAINLY_FAR = 5  # times the range of the rest


def wild_limits(lines: Floats, measured: Sequence[bool]) -> Floats | None:
    """For features x rows, the lowest and highest value of each that is not wild; None if none is wild."""
    if lines.shape[1] < _FEWEST_ROWS or not any(measured):
        return None
    limits = np.full((2, len(lines)), [[-np.inf], [np.inf]])
    with np.errstate(over="ignore", invalid="ignore"):
        suspects = np.flatnonzero(np.concatenate(map_features(_may_be_wild, lines)) & measured)
        for at in suspects:
            ordered = np.sort(lines[at])
            ordered = ordered[: np.searchsorted(ordered, np.nan)]
            limits[:, at] = -_upper_limit(-ordered[::-1]), _upper_limit(ordered)
    found = np.flatnonzero(np.isfinite(limits).any(axis=0))
    rows = {at: tuple(np.flatnonzero(beyond(lines[at], limits[:, at]))) for at in found}
    times = Counter(rows.values())
    for at, far in rows.items():
        if len(far) > 1 and times[far] >= max(2, sum(measured) / 4):  # the same rows again: a real group
            limits[:, at] = -np.inf, np.inf
    return limits if np.isfinite(limits).any() else None


def robust_share(line: Floats) -> float:
    """The spread of a column with a wild value, as a share of the standard deviation of the rest.

    It is Rousseeuw and Croux's Qn, kept between a sixth of the range and that deviation. So it is 1 for a
    bell curve, an even spread or a long tail, and less where the values lie in separate heaps.
    """
    ordered = np.sort(line) / 2
    ordered = (ordered - ordered[0]) / ((ordered[-1] - ordered[0]) or 1)
    if (deviation := ordered.std()) <= 1 / 6:
        return 1.0
    sample = ordered[np.linspace(0, len(line) - 1, min(len(line), 100)).astype(np.int64)]
    apart = sample[:, None] - sample
    qn = 2.219 * np.quantile(apart[np.tril_indices(len(sample), -1)], 0.25)
    return min(1.0, float(max(qn, 1 / 6) / deviation)) if qn > 0 else 1.0


def beyond(values: Floats, limits: Floats) -> Flags:
    return np.asarray((values < limits[0]) | (values > limits[1]))


def _most_lone(count: int) -> int:
    """More values than this, far out together, are a group."""
    return 1 if count < 40 else 2 if count < 300 else 3 if count < 1000 else min(4 + count // 5000, 20)


def _may_be_wild(block: Floats) -> Flags:
    """A quick look, which clears most columns without sorting them whole."""
    sample = np.sort(block[:, :: 1 + block.shape[1] // _SAMPLE], axis=1)
    counts, lines = np.count_nonzero(~np.isnan(sample), axis=1), np.arange(len(block))
    trim = np.minimum(_most_lone(block.shape[1]), counts // 2)
    low, high = sample[lines, trim], sample[lines, counts - 1 - trim]
    reach = np.maximum(np.fmax.reduce(block, axis=1) - high, low - np.fmin.reduce(block, axis=1))
    return np.asarray(~(reach <= high - low))


def _upper_limit(ordered: Floats) -> float:
    count, most = len(ordered), _most_lone(len(ordered))
    if count < _FEWEST_ROWS:
        return np.inf
    # In a short table of species, one site with far more than the others is usual, and can do little harm.
    ranges = GROSS if count < _SHORT and ordered[0] == ordered[count // 5] == 0 else 1
    for lone in range(most, 0, -1):
        rest, far = ordered[most:-lone], ordered[-lone:]
        span, gap = rest[-1] - rest[0], far[0] - rest[-1]
        if not gap > ranges * span or (ranges > 1 and not span):
            continue
        if lone > 2 and far[-1] - far[0] <= 3 * span:  # as close together as the rest
            return np.inf
        scaled = (rest - rest[0]) / (far[0] - rest[0])
        deviations = (1 - scaled.mean()) / max(scaled.std(), 1e-100)
        sets_the_scale = deviations**2 > count / 2  # it holds a third of the column's variance
        if deviations > _DEVIATIONS and (sets_the_scale or gap > _PLAINLY_FAR * span):
            return float(rest[-1])
    return np.inf
