"""What each coordinate of a Space stands for, in an order that does not depend on the table's."""

from dataclasses import dataclass

import numpy as np

from engine.distances.space import Space
from engine.support.arrays import Flags, Floats, Ints

_FEW_VALUES = 10
"""A column with no more values than this is a rating or a count. The gaps between them mean nothing."""
BINS = 5
_SKEWED = 1.0
_MOST_FLAGS = 500
_SURELY_MET = 8
"""Two ticks that would meet in this many rows by chance, and never do, are levels of one category."""


@dataclass(frozen=True, eq=False)
class Layout:
    coordinates: Ints
    """Those of the Space that vary in the sample: the numbers, then the categories' coding."""
    sources: Ints
    """The typed column behind each; -1 if there is none."""
    amounts: Flags
    """For each number, whether a logarithm could suit it. It does not suit an order or a place."""
    smooth: Flags
    """For each number, whether it is a measurement."""
    blocks: Ints
    """For each of the other coordinates, its category, from 0."""

    @property
    def numbers(self) -> int:
        return len(self.amounts)

    @property
    def categories(self) -> int:
        return int(self.blocks.max(initial=-1)) + 1


def lay_out(space: Space, sample: Floats, row_keys: Floats) -> Layout:
    """`sample` holds centred rows of the space's vectors. Without typed columns, two values are a tick."""
    counts, smooth = value_counts(sample)
    order = np.argsort(_rounded(np.sin(row_keys / (row_keys.std() or 1)) @ sample), kind="stable")
    order = order[counts[order] > 1]
    sources, types = np.full(len(order), -1), np.full(len(order), "number")
    if space.columns is not None and space.sources is not None:
        sources = space.sources[order]
        types = np.array(space.columns.types)[sources]
    is_tick = (types == "yesno") | (np.isin(types, ("number", "order")) & (counts[order] == 2))
    is_number = ~is_tick & (types != "category")
    owners = np.where(types == "category", sources, -1)
    owners[is_tick] = -1 - _tick_sets(sample[:, order[is_tick]] > 0)
    _, first, block = np.unique(owners[~is_number], return_index=True, return_inverse=True)
    arranged = np.argsort(~is_number, kind="stable")
    return Layout(
        order[arranged],
        sources[arranged],
        (types == "number")[is_number] & (space.metric == "euclidean"),
        smooth[order[is_number]] & (types != "order")[is_number],
        np.argsort(np.argsort(first))[block],
    )


def value_counts(values: Floats) -> tuple[Ints, Flags]:
    """How many values each column has, and whether it is a measurement rather than a rating or a count.

    A few values are a measurement if one is a heap, such as a detection limit, and the rest seldom repeat.
    """
    ordered = np.sort(values, axis=0)
    counts = 1 + np.count_nonzero(np.diff(ordered, axis=0), axis=0)
    others = np.count_nonzero(ordered != ordered[len(ordered) // 2], axis=0)
    return counts, (counts > _FEW_VALUES) | ((counts > 3) & (counts > 0.7 * others))


def _tick_sets(ticks: Flags) -> Ints:
    """Numbers the ticks, giving one number to those that are a category spelt out in columns."""
    sets = np.arange(ticks.shape[1])
    if not 1 < len(sets) <= _MOST_FLAGS:
        return sets
    counted = ticks.astype(np.float32)
    together = counted.T @ counted
    apart = (together == 0) & (np.outer(together.diagonal(), together.diagonal()) >= _SURELY_MET * len(ticks))
    for tick in sets[1:].copy():
        for other in np.unique(sets[:tick][apart[tick, :tick]]):
            if not together[tick, sets == other].any():
                sets[tick] = other
                break
    return sets


def _rounded(values: Floats) -> Floats:
    return np.asarray(np.round(values / (np.abs(values).max() or 1), 9))


def level_codes(coding: Floats, blocks: Ints) -> Ints:
    """Rows x categories: each row's level, told from the coding."""
    codes = np.empty((len(coding), int(blocks.max(initial=-1)) + 1), np.int64)
    for block in range(codes.shape[1]):
        own = coding[:, blocks == block]
        mixed = (own * np.sqrt(np.arange(2, own.shape[1] + 2) + np.pi)).sum(axis=1)
        codes[:, block] = np.unique(mixed, return_inverse=True)[1]
    return codes


def binned(numbers: Floats) -> Ints:
    """Each number's fifth; a column with few values keeps them."""
    codes = np.empty(numbers.shape, np.int64)
    for column, values in enumerate(numbers.T):
        levels, codes[:, column] = np.unique(values, return_inverse=True)
        if len(levels) > BINS:
            edges = np.sort(values)[np.arange(1, BINS) * len(values) // BINS]
            codes[:, column] = np.unique(np.searchsorted(edges, values), return_inverse=True)[1]
    return codes


def skewness(values: Floats, axis: int = 0) -> Floats:
    centred = values - values.mean(axis=axis, keepdims=True)
    centred /= np.maximum(np.abs(centred).max(axis=axis, keepdims=True), 1e-300)
    squares = centred * centred
    return np.asarray(
        (squares * centred).mean(axis=axis) / np.maximum(squares.mean(axis=axis), 1e-100) ** 1.5
    )


def log_shifts(numbers: Floats, amounts: Flags) -> Floats:
    """What to add to each long-tailed amount before taking its log; NaN for the other columns."""
    shifts = np.full(numbers.shape[1], np.nan)
    skewed = amounts & (skewness(numbers) > _SKEWED)
    shifts[skewed] = usual_shifts(numbers[:, skewed])
    return shifts


def usual_shifts(numbers: Floats) -> Floats:
    """Each makes the least value the usual distance from it, so neither the unit nor the zero matters."""
    ordered = np.sort(numbers, axis=0)
    middle = ((ordered == ordered[0]).sum(axis=0) + len(ordered) - 1) // 2
    return np.asarray(ordered[middle, np.arange(len(middle))] - 2 * ordered[0])
