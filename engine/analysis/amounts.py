"""The centre, spread and quantiles of columns of numbers in each cluster, in the original units."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.analysis.column_profile import ALL, ColumnProfile, Grouping, Trait, explained
from engine.compiling.compiler import kernel
from engine.jobs import check_cancelled
from engine.prepare.grouping import SINCE_LAST
from engine.support.arrays import Flags, Floats, Ints, Labels
from engine.support.sampling import starts_of
from engine.support.threads import map_chunks
from engine.support.wording import number_text
from engine.tables.retyping import value_text
from engine.tables.table import Column

QUANTILE_LEVELS = (0.0, 0.05, 0.25, 0.5, 0.75, 0.95, 1.0)
_EXACT_CELLS = 2**21
_BLOCK_CELLS = 2**19
_LEAST_SAMPLE = 1000
_BINS = 14
_SKEWED, _SKEWED_LEFT = 0.9, 2
_MEAN_PULLED = 0.15
"""From the median, in widths of the middle half."""
_LONGEST_RATING = 10
_LOW_AND_HIGH = {"date": ("early", "late"), "duration": ("short", "long")}


@dataclass(eq=False, kw_only=True)
class AmountProfile(ColumnProfile):
    """Skewed amounts are given by their medians, and compared on a log scale."""

    means: Floats
    spreads: Floats
    """Sample standard deviations; 0 for a cluster of one row."""
    quantiles: Floats
    """At QUANTILE_LEVELS."""
    sampled: bool
    """Whether the inner quantiles come from a sample of each large cluster."""

    @property
    def varies(self) -> bool:
        return bool(self.spreads[ALL] > 0)

    def text(self, figure: float) -> str:
        if not np.isfinite(figure):
            return ""
        if self.type in ("date", "duration"):
            return value_text(self.column, figure)
        is_count = self.statistic == "median" and self.is_whole and figure % 1 == 0
        figure = (figure + 180) % 360 - 180 if self.type == "longitude" else figure
        text = number_text(figure, max(self._step, is_count))
        return text + "%" * (self.column.unit == "%")

    def spread_text(self, cluster: int) -> str:
        """To follow the figure: the standard deviation, or the middle half."""
        if self.statistic == "mean" and self.type != "date":
            return f"± {self.text(self.spreads[cluster])}"
        return "({} to {})".format(*map(self.text, self.quantiles[cluster, [2, 4]]))

    def trait(self, cluster: int, level: str = "") -> Trait:
        is_recency = self.column.unit == SINCE_LAST and not level
        level = level or _LOW_AND_HIGH.get(self.type, ("low", "high"))[int(self.contrasts[cluster] > 0)]
        own, overall = self.text(self.figures[cluster]), self.text(self.figures[ALL])
        median = "median " * (self.statistic == "median")
        if is_recency:  # "low recency" would read as the opposite of what it means
            short = "long inactive" if level == "high" else "recently active"
            return Trait(f"{short} ({self.called}: {median}{own} days against {overall} overall)", short)
        return Trait(
            f"{level} {self.titled} ({median}{own} against {overall} overall)", f"{level} {self.called}"
        )

    @cached_property
    def histogram(self) -> Floats:
        numbers, grouping = self.column.numbers, self.grouping
        assert numbers is not None
        rows, taken = grouping.sample(_LEAST_SAMPLE)
        everyone = grouping.sample_of_all(2 * _LEAST_SAMPLE)
        values = numbers[np.concatenate([rows, everyone])]
        groups = np.repeat(np.arange(grouping.count + 1), [*taken, len(everyone)])[~np.isnan(values)]
        values = values[~np.isnan(values)]
        if self.type == "longitude":
            values = _unwrapped(values, float(self.means[ALL]))
        # A little beyond the bulk of every cluster, so that one wild value does not flatten the picture.
        bulk = self.quantiles[self.counts >= min(5, self.counts.max())]
        low, high = bulk[:, 1].min(), bulk[:, 5].max()
        low, high = max(bulk[ALL, 0], low - (high - low) / 5), min(bulk[ALL, 6], high + (high - low) / 5)
        width, bins = (high - low) / _BINS or 1, _BINS
        if (values % 1 == 0).all() and high - low < 20 * _BINS:  # as many whole numbers in each bin
            low, width = np.floor(low) - 0.5, np.ceil((high - low + 1) / _BINS)
            bins = int((high - low) // width) + 1
        places = ((values - low) // width).clip(0, bins - 1).astype(np.int64)
        counts = np.bincount(groups * bins + places, minlength=(grouping.count + 1) * bins).reshape(-1, bins)
        shares: Floats = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        return shares

    @cached_property
    def is_whole(self) -> bool:
        numbers = self.column.numbers
        assert numbers is not None
        return self.type == "number" and not (numbers[:100] % 1 > 0).any() and not (numbers % 1 > 0).any()

    @cached_property
    def _step(self) -> float:
        """The least change that the digits must show."""
        spread = float(self.spreads[ALL])
        if self.statistic == "median":
            spread = min(spread, float(self.quantiles[ALL, 4] - self.quantiles[ALL, 2]))
        return spread / 10 or float(abs(self.means[ALL])) / 100


class Moments(NamedTuple):
    """Lines x groups: the clusters, noise, and all of those together."""

    counts: Floats
    means: Floats
    squares: Floats
    """In `units`, so that they cannot overflow."""
    least: Floats
    most: Floats
    units: Floats
    cubes: Floats

    @property
    def spreads(self) -> Floats:
        spreads = np.sqrt(self.squares / np.maximum(self.counts - 1, 1)) * self.units[:, None]
        return np.where(self.counts > 0, spreads, np.nan)

    @property
    def contrasts(self) -> Floats:
        spreads = self.spreads[:, ALL:]
        return np.nan_to_num((self.means - self.means[:, ALL:]) / np.where(spreads > 0, spreads, np.inf))

    @property
    def separation(self) -> Floats:
        means = (self.means[:, :-2] - self.means[:, ALL:]) / self.units[:, None]
        return explained(self.counts[:, :-2], means, self.squares[:, :-2].sum(axis=1))


def moments_of(lines: Floats, groups: Labels, count: int) -> Moments:
    """`groups` are as in a Grouping of `count` clusters."""
    shape, each = (len(lines), count + 2), len(lines)
    counts, means, squares = np.zeros((3, *shape))
    least, most = np.full(shape, np.inf), np.full(shape, -np.inf)
    moments = Moments(counts, means, squares, least, most, np.ones(each), np.zeros(each))
    _add_up(lines, groups, *moments)
    return moments


def amount_profiles(columns: Sequence[tuple[Column, str, bool]], grouping: Grouping) -> list[AmountProfile]:
    """For each column with its type, and whether it is a feature."""
    if not columns:
        return []
    exact = len(columns) * len(grouping.rows) <= _EXACT_CELLS
    size = len(grouping.rows) if exact else max(_LEAST_SAMPLE, _EXACT_CELLS // 4 // len(columns))
    quota = size if exact else max(_LEAST_SAMPLE, size // max(1, grouping.count))
    sample = _Sample(*grouping.sample(quota), grouping.sample_of_all(size))
    blocks = map_chunks(
        lambda start, stop: _profiles(columns[start:stop], grouping, sample),
        len(columns),
        max(1, _BLOCK_CELLS // len(grouping.of_row)),
    )
    return [profile for block in blocks for profile in block]


class _Sample(NamedTuple):
    by_cluster: Ints
    sizes: Ints
    of_all: Ints

    def quantiles(self, lines: Floats) -> Floats:
        """Lines x clusters and all x levels."""
        overall = _quantiles(lines, self.of_all, np.array([len(self.of_all)]))
        return np.concatenate([_quantiles(lines, self.by_cluster, self.sizes), overall], axis=1)


def _profiles(
    columns: Sequence[tuple[Column, str, bool]], grouping: Grouping, sample: _Sample
) -> list[AmountProfile]:
    lines = np.array([column.numbers for column, _, _ in columns], np.float64)
    for line, (_, type, _) in zip(lines, columns, strict=True):
        if type == "longitude":
            line[:] = _unwrapped(line, np.angle(np.nansum(np.exp(1j * np.radians(line))), deg=True))
    moments, quantiles = moments_of(lines, grouping.of_row, grouping.count), sample.quantiles(lines)
    contrasts, separation = moments.contrasts, moments.separation
    skewed = _skewed(moments, quantiles[:, ALL])
    sampled = len(sample.of_all) < len(grouping.rows)
    if skewed.any():
        amounts = lines[skewed]
        if sampled:  # a median that stands for its cluster must be exact
            quantiles[skewed] = _Sample(*grouping.sample(len(grouping.rows)), grouping.rows).quantiles(
                amounts
            )
        low, middle = quantiles[skewed, ALL, 1:2], quantiles[skewed, ALL, 3:4]
        logs = moments_of(np.arcsinh((amounts - low) / (middle - low)), grouping.of_row, grouping.count)
        separation[skewed] = logs.separation
        # The medians are what is shown, so a cluster stands out no further than its median does.
        medians = np.arcsinh((np.insert(quantiles[skewed, :, 3], ALL, np.nan, axis=1) - low) / (middle - low))
        reach = np.nan_to_num(np.abs(medians - medians[:, ALL:]) / logs.spreads[:, ALL:])
        contrasts[skewed] = logs.contrasts.clip(-reach, reach)
    counts, means, spreads, least, most, contrasts = (
        np.delete(each, -2, axis=1)
        for each in (moments.counts, moments.means, moments.spreads, moments.least, moments.most, contrasts)
    )
    quantiles[..., 0], quantiles[..., -1] = (np.where(counts > 0, end, np.nan) for end in (least, most))
    figures = np.where(skewed[:, None], quantiles[..., 3], means)
    contrasts[np.sign(figures - figures[:, ALL:]) != np.sign(contrasts)] = 0  # words must agree with figures
    counts, strengths = counts.astype(np.int64), np.abs(contrasts)
    return [
        AmountProfile(
            column=column,
            type=type,
            is_feature=is_feature,
            grouping=grouping,
            counts=counts[at],
            statistic="median" if skewed[at] else "mean",
            figures=figures[at],
            contrasts=contrasts[at],
            strengths=strengths[at],
            separation=float(separation[at]),
            means=means[at],
            spreads=spreads[at],
            quantiles=quantiles[at],
            sampled=sampled and not skewed[at],
        )
        for at, (column, type, is_feature) in enumerate(columns)
    ]


def _unwrapped(longitudes: Floats, middle: float) -> Floats:
    """Within half a turn of `middle`, so that places on both sides of the date line lie together."""
    turns: Floats = np.round((longitudes - middle) / 360)
    return longitudes - 360 * turns


def _skewed(moments: Moments, quantiles: Floats) -> Flags:
    """Whether a long tail pulls the mean away. A rating, or a column of mostly one value, keeps its mean."""
    count, squares = moments.counts[:, ALL], moments.squares[:, ALL]
    lower, median, upper = quantiles[:, 2:5].T
    span = moments.most[:, ALL] - moments.least[:, ALL]
    is_rating = (span <= _LONGEST_RATING) & (quantiles[:, 1:6] % 1 == 0).all(axis=1)
    least = np.where(moments.cubes > 0, _SKEWED, _SKEWED_LEFT)
    skewed: Flags = (
        (np.abs(moments.cubes) * np.sqrt(count) > least * squares**1.5)
        & (np.abs(moments.means[:, ALL] - median) > _MEAN_PULLED * (upper - lower))
        & (lower < median)
        & (median < upper)
        & ~is_rating
    )
    return skewed


def _quantiles(lines: Floats, rows: Ints, sizes: Ints) -> Floats:
    """`rows` lie group by group. Groups of one size are sorted together, as there may be thousands."""
    quantiles = np.full((len(lines), len(sizes), len(QUANTILE_LEVELS)), np.nan)
    starts = starts_of(sizes)
    for size in np.unique(sizes[sizes > 0]):
        check_cancelled()
        groups = np.flatnonzero(sizes == size)
        block = lines.take(rows[starts[groups, None] + np.arange(size)], axis=1)
        block.sort()  # gaps go last
        last = np.maximum(size - 1 - np.isnan(block).sum(axis=-1, keepdims=True), 0)
        below, part = np.divmod(last * np.array(QUANTILE_LEVELS), 1)
        low, high = (
            np.take_along_axis(block, places.astype(np.int64), -1)
            for places in (below, np.minimum(below + 1, last))
        )
        quantiles[:, groups] = low + part * (high - low)
    return quantiles


@kernel
def _add_up(
    lines: Floats,
    groups: Labels,
    counts: Floats,
    means: Floats,
    squares: Floats,
    least: Floats,
    most: Floats,
    units: Floats,
    cubes: Floats,
) -> None:
    for at in range(len(lines)):
        line, count, mean, square = lines[at], counts[at], means[at], squares[at]
        low, high, origin = least[at], most[at], np.nan
        for row in range(len(line)):
            group, value = groups[row], line[row]
            if group >= 0 and value == value:
                if origin != origin:  # sums of values far from zero lose the digits that differ
                    origin = value
                count[group] += 1
                mean[group] += value - origin
                low[group], high[group] = min(low[group], value), max(high[group], value)
        for group in range(len(count) - 1):
            count[-1] += count[group]
            mean[-1] += mean[group]
            low[-1], high[-1] = min(low[-1], low[group]), max(high[-1], high[group])
        for group in range(len(count)):
            average = origin + mean[group] / max(count[group], 1.0)
            mean[group] = min(max(average, low[group]), high[group]) if count[group] else np.nan
        if high[-1] - low[-1] > 1e-300:
            units[at] = high[-1] - low[-1]
        scale, middle, all_squares, all_cubes = 1 / units[at], mean[-1], 0.0, 0.0
        for row in range(len(line)):
            group, value = groups[row], line[row]
            if group >= 0 and value == value:
                own, overall = (value - mean[group]) * scale, (value - middle) * scale
                square[group] += own * own
                all_squares += overall * overall
                all_cubes += overall * overall * overall
        square[-1], cubes[at] = all_squares, all_cubes
