"""Numbers that plainly stand for no answer, such as 999 on a scale from 1 to 6."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from engine.jobs import check_cancelled
from engine.support.arrays import Floats
from engine.support.notes import Note, Remedy
from engine.support.wording import counted, listed, some_of
from engine.tables.numerals import read_numbers
from engine.tables.table import Column

_NINES = {float("9" * digits + tail) for digits in range(2, 11) for tail in ("", ".9", ".99")}
_OTHERS = {
    float(code)
    for digits in range(1, 9)
    for code in ("9" * digits + "8", "9" * digits + "7", "8" * (digits + 1), "7" * (digits + 1))
}
_CODES = {sign * code for code in (*_NINES, *_OTHERS, 7.0, 8.0, 9.0) for sign in (1, -1)}
_FEWEST_VALUES = 5
_GLANCE = 200
_MANY_COLUMNS = 100  # among so many, some column's largest count is 99 by chance


@dataclass(frozen=True)
class _Candidate:
    codes: tuple[float, ...]
    """The outermost first."""
    count: int
    gap: float
    """From the column's other values, in units of their range."""
    low: float
    high: float
    is_below_a_scale: bool = False
    """As -1 and -8 are beside 1 to 5, or beside ages."""

    @property
    def is_plain(self) -> bool:
        outer, inner = abs(self.codes[0]), abs(self.codes[-1])
        if self.is_below_a_scale:
            return True
        if outer not in _NINES and self.count < 3:
            return False
        if self.codes[0] < 0 <= self.low:
            return self.gap > 0.5 or inner > 9
        return outer > 9 and self.gap > (2 if self.count > 1 else 4)

    @property
    def is_past_a_scale(self) -> bool:
        """9 after 1 to 5, which only counts if several questions have it."""
        return self.codes[0] == 9 and self.low == 1 and self.high <= self.codes[-1] - 2


def without_codes(columns: Sequence[Column]) -> tuple[list[Column], list[Note]]:
    candidates = {at: found for at, column in enumerate(columns) if (found := _candidates(column))}
    plain = Counter(
        code for found in candidates.values() for code in {each.codes[0] for each in found if each.is_plain}
    )
    scales = sum(any(each.is_past_a_scale for each in found) for found in candidates.values())

    def is_code(each: _Candidate) -> bool:
        sharing = plain[each.codes[0]]
        if len(columns) >= _MANY_COLUMNS and (each.count < 3 or each.gap < 4):
            return each.is_plain and sharing > len(columns) / 50
        return each.is_plain or (sharing > 1 and each.gap > 0.5) or (scales > 2 and each.is_past_a_scale)

    mended, coded = list(columns), {}
    for at, found in candidates.items():
        if codes := {code for each in found if is_code(each) for code in each.codes}:
            mended[at] = with_codes_missing(columns[at], [f"{code:.12g}" for code in sorted(codes)])
            coded[at] = mended[at].missing - columns[at].missing
    if not coded:
        return mended, []
    names = [mended[at].name for at in coded]
    marks = sorted({mark for at in coded for mark in mended[at].missing_marks}, key=float)
    text = (
        f"{some_of(names)}: {listed(marks)} {'lies' if len(marks) == 1 else 'lie'} well outside the other "
        f"values, like a code for no answer, so {counted(sum(coded.values()), 'cell')} counted as missing."
    )
    undo = Remedy(
        f"Keep {listed(marks)} as {'a value' if len(marks) == 1 else 'values'}", {"keep_codes": True}
    )
    facts = {"columns": names, "codes": marks}
    column = names[0] if len(names) == 1 else ""
    return mended, [Note(text, "missing_codes", "check", values=facts, column=column, remedies=[undo])]


def with_codes_missing(column: Column, codes: Sequence[str]) -> Column:
    """For a column of numbers."""
    assert column.numbers is not None
    numbers = np.where(
        np.isin(column.numbers, read_numbers(pl.Series(codes, dtype=pl.String), ".")), np.nan, column.numbers
    )
    missing = int(np.count_nonzero(np.isnan(numbers)))
    return replace(column, numbers=numbers, missing=missing, missing_marks=tuple(codes))


def _candidates(column: Column) -> list[_Candidate]:
    """Each run of one to three usual codes at either end of the column's values."""
    numbers = column.numbers
    if column.kind != "number" or numbers is None or column.hint == "known" or column.levels:
        return []
    high, low = float(np.fmax.reduce(numbers)), float(np.fmin.reduce(numbers))
    at_top, at_bottom = high >= 9 and high in _CODES, low <= -9 and low in _CODES
    if -9 <= low < 0 and (below := _below_a_scale(numbers)):
        return [below]
    if not (at_top or at_bottom):
        return []
    check_cancelled()
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    top = _run_length(values[::-1], 1) if at_top else 0
    bottom = _run_length(values, -1) if at_bottom else 0
    ends = [(slice(-1, -1 - size, -1), slice(bottom, -size)) for size in range(1, top + 1)]
    ends += [(slice(size), slice(size, len(values) - top)) for size in range(1, bottom + 1)]
    found = []
    for end, middle in ends:
        codes, rest = values[end], values[middle]
        if len(rest) > 1 and counts[middle].sum() >= _FEWEST_VALUES and not _are_prices(rest):
            low, high = float(rest[0]), float(rest[-1])
            gap = max(float(codes[-1]) - high, low - float(codes[-1])) / (high - low)
            found.append(_Candidate(tuple(codes.tolist()), int(counts[end].sum()), gap, low, high))
    return found


def _below_a_scale(numbers: Floats) -> _Candidate | None:
    """Panel surveys say why an answer is missing by -1 to -9. Real negative values would pass through 0."""
    first = numbers[:_GLANCE]
    if first[0] % 1 > 0 or (first % 1 > 0).any() or (first == 0).any():
        return None
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    codes, rest, count = values[values < 0], values[values >= 0], int(counts[values < 0].sum())
    if not 3 <= count <= counts.sum() / 3 or len(rest) < len(codes) + 2 or (values % 1).any():
        return None
    is_scale = rest[0] == 1 and rest[-1] == len(rest) <= 11 and -rest[-1] != codes[0]
    if rest[-1] in _NINES or not (is_scale or (rest[0] >= 10 and count >= 2 * len(codes))):
        return None
    return _Candidate(tuple(codes.tolist()), count, 0, float(rest[0]), float(rest[-1]), is_below_a_scale=True)


def _run_length(values: Floats, sign: int) -> int:
    inner = (at for at, value in enumerate(values[:3]) if value not in _CODES or sign * value < 0)
    return next(inner, len(values[:3]))


def _are_prices(values: Floats) -> bool:
    """Beside 19, 49 and 199, or 4.99, a price of 999 is real."""
    ends_in_nine = (values % 10 == 9) | np.isclose(values % 1, 0.99)
    return bool(ends_in_nine.mean() > 0.5)
