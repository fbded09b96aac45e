"""Dates as days since 1 January 1970. A time of day is a fraction."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from engine.jobs import check_cancelled
from engine.support.arrays import Floats
from engine.tables.cells import spread_sample
from engine.tables.durations import read_seconds
from engine.tables.numerals import plain_digits

DAY_SECONDS = 86_400
SPREADSHEET_DAYS_TO_1970 = 25_569
_MOST_FORMS = 5
_TIME = re.compile(
    r"(?P<date>.*?)(?P<gap>^|[ T,]+)\d\d?:\d\d(?P<seconds>:\d\d(\.\d+)?)?"
    r"(?P<half> ?[ap]m)?(?P<zone> ?[-+]\d\d(:?\d\d)?|Z| UTC)?",
    re.IGNORECASE,
)
# In each pattern, the groups are the marks between the parts. < and > stand where day and month may swap.
_FORMS = {
    r"\d{4}([-/.])\d\d?([-/.])\d\d?": "%Y{}%m{}%d",
    r"\d\d?([-/.])\d\d?([-/.])\d{4}": "<{}>{}%Y",
    r"\d\d?([-/.])\d\d?([-/.])\d\d": "<{}>{}%y",
    r"\d\d?([-/ ]?)[a-z]{3,9}([-/ ]?|, )\d{4}": "%d{}%B{}%Y",
    r"\d\d?([-/ ]?)[a-z]{3,9}([-/ ]?)\d\d": "%d{}%B{}%y",
    r"[a-z]{3,9}(\.?[- ])\d\d?(,?[- ])\d{4}": "%B{}%d{}%Y",
    r"[a-z]{3,9}(\.?[- ])\d{4}": "%B{}%Y",
    r"[a-z]{3,9}([- ])\d\d": "%B{}%y",
    r"\d{4}([-/])\d\d": "%Y{}%m",
    r"\d{8}": "%Y%m%d",
}
_QUARTER = r"(?i)^(\d{4})[- ]?q([1-4])$"
_SOLAR = r"^(1[34]\d\d)[-/.](\d\d?)[-/.](\d\d?)"


@dataclass(frozen=True, eq=False)
class Days:
    numbers: Floats
    ambiguous: bool = False
    """Whether day and month could be swapped in every cell."""


def read_days(cells: pl.Series, *, day_first: bool = False) -> Days:
    """`day_first` decides only what the cells leave open."""
    if cells.dtype == pl.Time:
        return Days(read_seconds(cells) / DAY_SECONDS)
    if cells.dtype.is_temporal():
        return Days(_days(cells))
    sample = spread_sample(cells, 200).drop_nulls()
    texts = cells if (plain_digits(sample) == sample).all() else plain_digits(cells)
    sample = plain_digits(sample)
    if 2 * sample.str.contains(_SOLAR).sum() > len(sample):
        return Days(_solar_days(texts))
    if sample.str.contains(_QUARTER).any():
        starts = texts.str.replace(_QUARTER, "${1}-q${2}")
        texts = starts.str.replace_many(["q1", "q2", "q3", "q4"], ["01", "04", "07", "10"])
    numbers, ambiguous = np.full(len(texts), np.nan), False
    rows = np.arange(len(texts))
    for _ in range(_MOST_FORMS):  # the commonest form first, then that of the cells that are left
        check_cancelled()
        forms = Counter(filter(None, map(_form, spread_sample(texts, 60).drop_nulls())))
        if not forms:
            break
        form = forms.most_common(1)[0][0]
        orders = [("%d", "%m"), ("%m", "%d")][:: 1 if day_first else -1]
        both = dict.fromkeys(form.replace("<", a).replace(">", b) for a, b in orders)
        readings = [_parsed(texts, each) for each in both]
        gaps = [np.count_nonzero(np.isnan(reading)) for reading in readings]
        best = int(np.argmin(gaps))
        if len(readings) == 2 and gaps[0] != gaps[1]:
            day_first, ambiguous = day_first != bool(best), False
        elif len(readings) == 2 and len(rows) == len(numbers):
            ambiguous = not np.array_equal(readings[0], readings[1], equal_nan=True)
        numbers[rows] = readings[best]
        left = np.flatnonzero(np.isnan(readings[best]))
        rows, texts = rows[left], texts.gather(left).str.strip_chars()
    return Days(numbers, ambiguous)


def are_times_of_day(days: Floats) -> bool:
    """Times without a date fall within the first day."""
    return not ((days < 0) | (days >= 1)).any()


def compact_days(numbers: Floats) -> Floats:
    """From numbers such as 19970101. NaN for any other."""
    plausible = (numbers >= 1900_01_01) & (numbers <= 2100_12_31) & (numbers == np.rint(numbers))
    whole = np.where(plausible, numbers, 0).astype(np.int32)
    lowest = int(whole.max(initial=0) and whole[plausible].min())
    span = pl.Series(np.arange(lowest, whole.max(initial=0) + 1))  # far fewer than the rows of a long table
    days = _parsed(span.cast(pl.String), "%Y%m%d")
    return np.where(plausible, days[np.maximum(whole - lowest, 0)], np.nan)


def days_from_numbers(numbers: Floats) -> Floats:
    """For numbers that the user calls dates: 19970101, a year, Unix time or a spreadsheet's day count."""
    usual = np.nanquantile(numbers, 0.5, method="lower") if not np.isnan(numbers).all() else 0
    if 1900_01_01 <= usual <= 2100_12_31:
        return compact_days(numbers)
    if 1000 <= usual <= 2200:
        return compact_days(numbers * 10_000 + 101)
    if usual > 10**8:
        return numbers / (DAY_SECONDS * (1000 if usual > 10**11 else 1))
    return numbers - SPREADSHEET_DAYS_TO_1970


def _form(text: str) -> str:
    """The format of one cell, or nothing if it is no date."""
    date, clock = text, ""
    if time := _TIME.fullmatch(text[:60]):
        half, zone = time["half"] or "", time["zone"] or ""
        date = time["date"]
        clock = time["gap"] + ("%I:%M" if half else "%H:%M") + (":%S%.f" if time["seconds"] else "")
        clock += half[:-2] + "%p" * bool(half) + ("%#z" if zone[-1:].isdigit() else zone)
    for pattern, form in _FORMS.items():
        if marks := re.fullmatch(pattern, date, re.IGNORECASE):
            return form.format(*marks.groups()) + clock
    return "" if date else clock


def _parsed(texts: pl.Series, form: str) -> Floats:
    if "%d" not in form:  # a month, or a time of day
        start, start_form = ("1970-01-01 ", "%Y-%m-%d ") if form[1] in "HI" else ("1 ", "%d ")
        texts, form = start + texts, start_form + form
    days = _days(texts.str.to_datetime(form, time_unit="ms", strict=False))
    return np.where(days < -350_000, np.nan, days)  # %Y also takes a year of two digits


def _days(stamps: pl.Series) -> Floats:
    return (stamps.dt.epoch("ms") / (1000 * DAY_SECONDS)).to_numpy(writable=True)


def _solar_days(texts: pl.Series) -> Floats:
    """Iran's calendar, with 8 leap years in 33."""
    parts = texts.str.extract_groups(_SOLAR).struct.unnest().cast(pl.Float64, strict=False)
    year, month, day = (part.to_numpy() for part in parts)
    in_year = 30 * (month - 1) + np.minimum(month - 1, 6) + day
    days = 365 * (year - 1) + np.floor((8 * year + 21) / 33) + in_year - 492_269
    return np.where((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31), days, np.nan)
