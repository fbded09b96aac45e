"""Typed columns as a latent class model sees them: a family of distributions for each, and slots to sum in.

Slot 0 counts all rows and slot 1 takes the gaps. A column of answers has a slot for each answer. Any other
has three: how many rows have a value, the sum of the values, and the sum of their squares.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.distances.duplicates import distinct_points
from engine.distances.space import TypedColumns
from engine.errors import InputError
from engine.support.arrays import Array, Flags, Floats, Ints, Labels
from engine.support.threads import map_tasks

ANSWERS, RATING, COUNT, NUMBER, AMOUNT, LONGITUDE = range(6)
"""A rating is a number with few values, each of which is an answer. An amount is normal in its logarithm."""
EVERY_ROW, GAP = 0, 1

_MOST_RATINGS = 11
_ROWS_PER_RATING = 4
_MOST_DISPERSION = 10
"""A count whose variance is more times its mean would be sliced into classes to suit Poisson's law."""
_AMOUNT_SKEW = 1.5
_LEAST_SPREAD = 1e-3
_FARTHEST = 1e6
_STUDIED_ROWS = 100_000


class Coding(NamedTuple):
    """All but the last two have a value for each column."""

    family: Ints
    origin: Floats
    """An amount's unit, which is added before its logarithm is taken; a longitude's middle."""
    centre: Floats
    scale: Floats
    floor: Floats
    """The least standard deviation of a class, over `scale`."""
    weight: Floats
    first: Ints
    """Where each column's slots begin, and where the last end."""
    answer: Floats
    """For each slot, the answer that it counts."""

    @property
    def is_answered(self) -> Flags:
        return self.family <= RATING

    def parameter_count(self, k: int) -> int:
        free = np.where(self.is_answered, np.maximum(np.diff(self.first) - 1, 0), 2 - (self.family == COUNT))
        return int(k * free.sum() + k - 1)


@dataclass(frozen=True, eq=False)
class CodedRows:
    """The distinct rows, which are called patterns."""

    coding: Coding
    slots: Array
    """Patterns x (1 + columns): the slots that count each."""
    numbers: Floats
    """Patterns x the columns that are not answers; 0 in a gap."""
    counts: Floats
    constants: Floats
    """The part of each pattern's log likelihood that is the same in every class."""
    pattern_of_row: Labels

    def sample(self, size: int) -> "CodedRows":
        """At most `size` patterns, whose counts add up to `size` if any are left out."""
        if len(self.counts) <= size:
            return self
        ends = np.cumsum(self.counts)
        marks = (np.arange(size) + 0.5) * (ends[-1] / size)
        kept, counts = np.unique(np.searchsorted(ends, marks), return_counts=True)
        parts = self.slots[kept], self.numbers[kept], counts.astype(np.float64), self.constants[kept]
        return CodedRows(self.coding, *parts, np.repeat(np.arange(len(kept), dtype=np.int32), counts))


def coded(columns: TypedColumns, coding: Coding | None = None) -> CodedRows:
    """By the `coding` of a fit, or by one that suits these rows."""
    values = columns.held
    coding = coding or _coding_for(values, columns)
    if values.shape[1] != len(coding.family):
        raise InputError("These rows do not have the columns that the classes were fitted to.")
    patterns, _, pattern_of_row = distinct_points(
        np.where(np.isnan(values), np.inf, values).astype(float, "C")
    )
    slots = np.full((len(patterns), patterns.shape[1] + 1), EVERY_ROW, np.uint32)
    numbers = np.zeros((len(patterns), int((~coding.is_answered).sum())))
    constants, place = np.zeros(len(patterns)), 0
    for column, family in enumerate(coding.family):
        cells = np.ascontiguousarray(patterns[:, column])
        first, known = coding.first[column], np.isfinite(cells)
        if family <= RATING:
            slots[:, column + 1] = _answer_slots(cells, coding, column)
            continue
        slots[:, column + 1] = np.where(known, first, GAP)
        read, stretch = _read(cells[known], family, coding.origin[column])
        numbers[known, place] = np.clip(
            (read - coding.centre[column]) / coding.scale[column], -_FARTHEST, _FARTHEST
        )
        constants[known] += coding.weight[column] * (stretch - math.log(coding.scale[column]))
        place += 1
    counts = np.bincount(pattern_of_row).astype(np.float64)
    return CodedRows(coding, slots, numbers, counts, constants, pattern_of_row)


def in_own_units(coding: Coding, column: int, numbers: Floats) -> Floats:
    """The values that a column's coded `numbers` stand for."""
    read, origin = numbers * coding.scale[column] + coding.centre[column], coding.origin[column]
    if coding.family[column] == AMOUNT:
        return np.asarray(origin * np.expm1(read))
    return _turned(read, -origin) if coding.family[column] == LONGITUDE else read


def _answer_slots(cells: Floats, coding: Coding, column: int) -> Array:
    """A rating that the fit never saw counts as the nearest one, and any other new answer as a gap."""
    first = coding.first[column]
    answers = coding.answer[first : coding.first[column + 1]]
    if not len(answers):
        return np.full(len(cells), GAP)
    nearest = np.searchsorted((answers[1:] + answers[:-1]) / 2, cells)
    known = np.isfinite(cells) if coding.family[column] == RATING else answers[nearest] == cells
    return np.where(known, first + nearest, GAP)


def _read(cells: Floats, family: int, origin: float) -> tuple[Floats, Floats | float]:
    """The values on the scale on which they are modelled, and what that adds to their log likelihood."""
    if family == COUNT:
        from scipy.special import gammaln

        return (cells := np.maximum(cells, 0)), -gammaln(cells + 1)
    if family == AMOUNT:
        logs = np.log1p(np.maximum(cells, 0) / origin)
        return logs, -logs - math.log(origin)
    return (_turned(cells, origin) if family == LONGITUDE else cells), 0.0


def _turned(degrees: Floats, middle: float) -> Floats:
    return (degrees - middle + 180) % 360 - 180


def _coding_for(values: Floats, columns: TypedColumns) -> Coding:
    studies = map_tasks(lambda at: _study(values[:, at], columns.types[at]), range(values.shape[1]))
    family, origin, centre, scale, floor, answers = zip(*studies, strict=True)
    figures = [np.array(each, np.float64) for each in (origin, centre, scale, floor, columns.weights)]
    first = np.cumsum([2, *map(len, answers)], dtype=np.int64)
    return Coding._make(
        [np.array(family, np.int64), *figures, first, np.concatenate([np.zeros(2), *answers])]
    )


def _study(cells: Floats, kind: str) -> tuple[int, float, float, float, float, Floats]:
    """One column's part of a Coding."""
    cells = np.sort(cells[~np.isnan(cells)])
    starts = np.flatnonzero(np.append(True, cells[1:] != cells[:-1])[: len(cells)])
    answers, three = cells[starts], np.zeros(3)
    if kind in ("category", "order", "yesno"):
        return ANSWERS, 0, 0, 1, 0, answers
    is_whole = kind == "number" and bool((answers == np.rint(answers)).all())
    if len(answers) <= (np.clip(len(cells) // _ROWS_PER_RATING, 2, _MOST_RATINGS) if is_whole else 1):
        return RATING, 0, 0, 1, 0, answers
    commonest = np.diff(starts, append=len(cells)).max() / len(cells)
    cells = cells[:: 1 + len(cells) // _STUDIED_ROWS] if commonest < 0.5 else cells
    mean, spread = cells.mean(), cells.std()
    skew = (((cells - mean) / spread) ** 2 @ ((cells - mean) / spread)) / len(cells)
    family, origin = NUMBER, 0.0
    if is_whole and 0 <= answers[0] <= 1 and skew > 0 and spread**2 <= _MOST_DISPERSION * mean:
        return COUNT, 0, 0, 1, 0, three
    if kind == "longitude":
        family, origin = LONGITUDE, math.degrees(np.angle(np.exp(1j * np.radians(cells)).sum()))
    elif kind == "number" and answers[0] >= 0 and skew > _AMOUNT_SKEW:
        positive = cells[cells > 0]
        family, origin = AMOUNT, float(positive[len(positive) // 20])
    read = _read(cells, family, origin)[0]
    # A class that sits on a tied value gains no more than it would from an answer that is as common.
    return family, origin, read.mean(), read.std() or 1.0, max(commonest, _LEAST_SPREAD), three
