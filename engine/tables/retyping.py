"""A column as the type that the user or the preparation chose for it."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from engine.errors import InputError
from engine.support.arrays import Floats
from engine.support.wording import excerpt
from engine.tables.categories import in_order
from engine.tables.cells import as_text, clock_texts, spread_sample
from engine.tables.dates import DAY_SECONDS, are_times_of_day, days_from_numbers, read_days
from engine.tables.inference.codes import with_codes_missing
from engine.tables.inference.scale_words import NO_ANSWER, find_order
from engine.tables.inference.times import seconds_of
from engine.tables.inference.units_and_scales import units_in
from engine.tables.numerals import find_decimal, plain_digits, read_numbers
from engine.tables.table import Coding, Column, Kind

_YES = re.compile(
    r"y(es)?|t(rue)?|1([.,]0+)?|on|present|checked|selected|x|✓|ja?|wahr|oui|vrai|s[iíì]m?"
    r"|verdadero|tak|ano|evet"
    r"|да|ναι|כן|بله|بلی|آری|دارد|نعم|是|はい|예"
)
_NO = re.compile(
    r"no?|f(alse)?|0([.,]0+)?|off|absent|unchecked|not selected|nein|nee|nej|falsch|non|faux"
    r"|n[aã]o|falso|nie|ne"
    r"|hay[ıi]r|нет|όχι|לא|خیر|نه|ندارد|لا|否|いいえ|아니[오요]"
)
_UNTICKED = "not ticked"
_DEGREES = (
    r"(?i)^([NSEW])?\s*(-)?(\d+(?:[.,]\d+)?)\s*[°º:d ]?\s*(?:(\d+(?:[.,]\d+)?)[\s′:m]*)?"
    r"(?:(\d+(?:[.,]\d+)?)[\s\x22″”]*)?([NSEW])?$"
)
_SAME_UNITS = {
    "usd": "$",
    "us$": "$",
    "eur": "€",
    "gbp": "£",
    "٪": "%",
    "％": "%",
    "yr": "year",
    "hr": "hour",
}
_UNIT_SECONDS = {"min": 60, "minute": 60, "h": 3600, "hour": 3600, "day": DAY_SECONDS, "ms": 0.001}


def as_type(column: Column, type: str, levels: Sequence[str] = ()) -> Column:
    """`levels` are those of an order or of a yes or no, lowest first. The cells stay as they are."""
    if type in ("category", "text"):
        kind: Kind = "category" if type == "category" else "text"
        coding = column.coding if column.numbers is None else column.categories()
        same = column.kind == kind and not column.levels
        return column if same else replace(column, kind=kind, numbers=None, coding=coding, levels=())
    if type in ("order", "yesno"):
        codes, names = _yes_no(column, levels) if type == "yesno" else _ordered(column, levels)
        ranked = _with_numbers(column, "number", np.where(codes < 0, np.nan, codes + (type == "order")), type)
        return replace(ranked, levels=names, coding=(codes, names))
    if type == column.kind and column.numbers is not None and not column.levels:
        return column
    if type == "duration":
        return _with_numbers(column, "duration", _seconds(column), type)
    if type == "date":
        return _with_numbers(column, "date", _days(column), type)
    return _with_numbers(column, "number", _numbers(column, in_degrees=type != "number"), type)


def is_yes_no(column: Column) -> bool:
    """Yes and no in many languages, true and false, 0 and 1, or one word that is there or not."""
    if column.kind not in ("number", "category"):
        return False
    if column.numbers is not None and not column.levels:
        first = column.numbers[:200]
        if first[0] % 1 > 0 or ((first != 0) & (first != 1) & ~np.isnan(first)).any():
            return False
    names = [name.lower() for name in column.categories()[1]]
    if len(names) == 1:
        return column.numbers is None and column.missing > 0
    return len(names) == 2 and any(map(_YES.fullmatch, names)) and any(map(_NO.fullmatch, names))


def conformed(column: Column, fitted: Column) -> Column:
    """A column of new rows, read as the one that the clusters were found with was."""
    units = [column.unit]
    if column.kind != "number":  # as a mix of units leaves it
        units = list(units_in(as_text(spread_sample(column.cells, 2000)).drop_nulls().to_list()))
    for unit in units:
        if unit and fitted.unit and _unit_key(unit) != _unit_key(fitted.unit):
            raise InputError(
                f"{column.name} is in {unit} here, but was in {fitted.unit} when the clusters were found. "
                f"Convert it to {fitted.unit}."
            )
    if fitted.kind == column.kind == "date" and fitted.cells.dtype == column.cells.dtype == pl.String:
        return _in_fitted_order(column, fitted)
    if fitted.kind == column.kind == "number":
        if column.missing_marks and not fitted.missing_marks and fitted.numbers is not None:
            column = _with_known_values(column, fitted.numbers)
        if fitted.missing_marks and not column.levels:
            return with_codes_missing(column, fitted.missing_marks)
    return column


def value_text(column: Column, number: float) -> str:
    """A value of a duration or a date, such as a mean, as people write it."""
    if column.kind == "duration" and abs(number) < 1e12:
        rounded = round(number) if abs(number) >= 60 else round(number, 2)
        return str(clock_texts(pl.Series([round(rounded * 10**6)]))[0])
    if column.kind == "date" and abs(number) < 700_000:
        moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(days=number)
        is_clock = column.numbers is not None and are_times_of_day(column.numbers[:1000])
        return f"{moment:%H:%M}" if is_clock else moment.date().isoformat()
    return f"{number:,.6g}"


def _unit_key(unit: str) -> str:
    key = unit.casefold().rstrip(".")
    key = key.removesuffix("s") if len(key) > 2 else key
    return _SAME_UNITS.get(key, key)


def _in_fitted_order(column: Column, fitted: Column) -> Column:
    """A few new dates may not show whether the day comes first, where the fitted ones did."""
    if fitted.numbers is None or not read_days(column.cells).ambiguous:
        return column
    leading = fitted.cells.head(2000).str.extract(r"^\s*(\d\d?)\D").cast(pl.Int8, strict=False)
    dates = pl.Series(np.floor(fitted.numbers[:2000]), nan_to_null=True).cast(pl.Int32).cast(pl.Date)
    if leading.null_count() == len(leading):
        return column
    day_first = (leading == dates.dt.day()).sum() > (leading == dates.dt.month()).sum()
    return _with_numbers(column, "date", read_days(column.cells, day_first=day_first).numbers, "date")


def _with_known_values(column: Column, known: Floats) -> Column:
    """Among a few new rows a real 99 can look like a code."""
    assert column.numbers is not None
    written = _written_numbers(as_text(column.cells))
    real = np.isnan(column.numbers) & (written >= np.fmin.reduce(known)) & (written <= np.fmax.reduce(known))
    return replace(
        column, numbers=np.where(real, written, column.numbers), missing=column.missing - int(real.sum())
    )


def _with_numbers(column: Column, kind: Kind, numbers: Floats, type: str) -> Column:
    missing = int(np.count_nonzero(np.isnan(numbers)))
    if missing == len(numbers) > column.missing:
        example = excerpt(next(text for text in as_text(column.cells) if text and text.strip()))
        wanted = {"order": "one of its levels", "yesno": "a yes or no"}.get(type, f"a {type}")
        raise InputError(f"No cell of {column.name} is {wanted}; one is {example}. Choose another type.")
    return replace(column, kind=kind, numbers=numbers, missing=missing, levels=(), coding=None)


def _ordered(column: Column, levels: Sequence[str]) -> Coding:
    codes, names = column.categories()
    if not levels and column.numbers is None and not column.coding and len(names) <= 100:
        levels = find_order(names)
    if levels and column.numbers is not None and not column.levels:  # 2.0 is the level 2
        by_value = dict(zip(_written_numbers(pl.Series(levels, dtype=pl.String)), levels, strict=True))
        values = _written_numbers(pl.Series(names, dtype=pl.String))
        names = tuple(by_value.get(value, name) for value, name in zip(values, names, strict=True))
    return in_order(codes, names, levels) if levels else (codes, names)


def _yes_no(column: Column, levels: Sequence[str]) -> Coding:
    codes, names = column.categories()
    if not levels:
        given = [name for name in names if not NO_ANSWER.fullmatch(name.lower())]
        yes, no = ([name for name in given if words.fullmatch(name.lower())] for words in (_YES, _NO))
        if len(given) == 1 and not no:
            levels = (_UNTICKED if column.missing else "no", given[0])
        elif yes and no:
            levels = (no[0], yes[0])
        elif len(given) > 2:
            raise InputError(f"{column.name} has {len(given):,} different values, so it is not a yes or no.")
        else:
            levels = [*given, "yes", "no"][:2]
            if column.numbers is None and (levels[0] in yes or levels[1] in no):  # but 1 comes before 2
                levels = levels[::-1]
    sides = {words: level for level in levels for words in (_YES, _NO) if words.fullmatch(level.lower())}
    names = tuple(
        name
        if name in levels
        else next((sides[words] for words in sides if words.fullmatch(name.lower())), name)
        for name in names
    )
    places, levels = in_order(codes, names, levels)
    return (np.where(codes < 0, 0, places).astype(np.int32) if levels[0] == _UNTICKED else places), levels


def _written_numbers(texts: pl.Series) -> Floats:
    return read_numbers(texts, find_decimal(spread_sample(texts, 2000)) or ".")


def _numbers(column: Column, *, in_degrees: bool) -> Floats:
    if column.numbers is not None:  # a date such as 19970101 is that number again
        written = _written_numbers(as_text(column.cells)) if column.kind == "date" else column.numbers
        return column.numbers if np.isnan(written).all() else written
    if column.cells.dtype == pl.Boolean:
        return column.cells.cast(pl.Float64).to_numpy(writable=True)
    texts = as_text(column.cells)
    numbers = _written_numbers(texts)
    if in_degrees:
        numbers = np.where(np.isnan(numbers), _degrees(texts), numbers)
    elif np.isnan(numbers).all() and column.levels:
        numbers = column.categories()[0].astype(np.float64) + 1
    if column.coding:
        numbers[column.coding[0] < 0] = np.nan
    numbers[texts.str.strip_chars().is_in(list(column.missing_marks)).fill_null(True).to_numpy()] = np.nan
    return numbers


def _degrees(texts: pl.Series) -> Floats:
    """From 35°41'24"N or 51.4 W."""
    parts = plain_digits(texts).str.extract_groups(_DEGREES).struct.unnest()
    degrees, minutes, seconds = (
        pl.col(group).str.replace(",", ".").cast(pl.Float64, strict=False) for group in "345"
    )
    south_or_west = pl.concat_str("1", "2", "6", ignore_nulls=True).str.contains("[-SWsw]")
    size = degrees + minutes.fill_null(0) / 60 + seconds.fill_null(0) / 3600
    return (
        parts.select(pl.when(south_or_west).then(-size).otherwise(size)).to_series().to_numpy(writable=True)
    )


def _seconds(column: Column) -> Floats:
    if column.kind == "number" and column.numbers is not None:
        return column.numbers * _UNIT_SECONDS.get(_unit_key(column.unit), 1)
    return seconds_of(column)


def _days(column: Column) -> Floats:
    if column.kind == "number" and column.numbers is not None:
        return days_from_numbers(column.numbers)
    is_dated = column.cells.dtype.is_temporal() and column.cells.dtype != pl.Duration
    return read_days(column.cells if is_dated else as_text(column.cells)).numbers
