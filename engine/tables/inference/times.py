"""Which columns hold dates or durations, and their numbers."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from engine.support.arrays import Floats
from engine.support.notes import Note, Remedy
from engine.support.threads import map_tasks
from engine.support.wording import excerpt
from engine.tables.cells import as_text, first_texts, spread_sample
from engine.tables.dates import DAY_SECONDS, are_times_of_day, compact_days, read_days
from engine.tables.durations import read_seconds
from engine.tables.inference.column_types import unreadable_note
from engine.tables.numerals import is_missing_mark
from engine.tables.table import Column, Kind, ReadOptions

_MOST_NOTES = 8
_FEWEST_COMPACT_DATES = 3
_LOOKS_TIMED = re.compile(r"\d:\d\d|^-?P\d*D?T\d|^\d[\d.,]* ?[dhm][a-z]*,? ?\d[\d.,]* ?[hms]", re.IGNORECASE)
_CLOCK_NAME = re.compile(
    r"start|begin|\bend|arriv|depart|clock|stamp|opens|closes|check.?(in|out)|of.day|bed.?time|wake"
    r"|uhrzeit|\bheure\b|\bhora\b",
    re.IGNORECASE,
)
_LENGTH_NAME = re.compile(
    r"dur[aé]|dauer|elapsed|length|spent|total|\blap|split|pace|wait|delay|finish|chip|swim"
    r"|bike|run|hours|\bmin",
    re.IGNORECASE,
)
_HOURS_NAME = re.compile(r"hour|hrs|\bh+:mm\b(?!:)|sleep|stunden", re.IGNORECASE)


def with_times(columns: Sequence[Column], options: ReadOptions) -> tuple[list[Column], list[Note]]:
    timed = [at for at, column in enumerate(columns) if _may_be_timed(column)]
    done = map_tasks(lambda at: _timed(columns[at], options), timed)
    # Beside a race's splits, a time of 13:05:00 is a duration too.
    has_durations = any(column.kind == "duration" for column, _ in done)
    mended, notes = list(columns), list[Note]()
    for at, (column, told) in zip(timed, done, strict=True):
        is_clock = column.kind == "date" and column.numbers is not None and are_times_of_day(column.numbers)
        if has_durations and is_clock and not _CLOCK_NAME.search(column.name) and not column.codebook:
            with_seconds = column.cells.dtype == pl.Time or all(
                text.count(":") == 2 for text in _sample(column)
            )
            again = _as_kind(columns[at], "duration", seconds_of(columns[at])) if with_seconds else None
            column, told = again if again and again[0].kind == "duration" else (column, told)
        mended[at] = column
        notes += told
    return mended, notes[:_MOST_NOTES]


def seconds_of(column: Column) -> Floats:
    cells = column.cells if column.cells.dtype in (pl.Time, pl.Duration) else as_text(column.cells)
    return read_seconds(cells, hours_first=bool(_HOURS_NAME.search(column.name)))


def _may_be_timed(column: Column) -> bool:
    if column.hint in ("name", "category", "known") or column.missing == len(column.cells):
        return False
    if column.numbers is not None:
        first = column.numbers[np.isnan(column.numbers).argmin() if column.missing else 0]
        return bool(1900_01_01 <= first <= 2100_12_31)
    if column.kind == "date":
        return True
    texts = [text for text in first_texts(column.cells, 40) if text not in column.missing_marks]
    return 4 * sum(bool(_LOOKS_TIMED.search(text[:40])) for text in texts) > len(texts)


def _sample(column: Column) -> list[str]:
    texts = as_text(spread_sample(column.cells, 40)).drop_nulls().str.strip_chars().to_list()
    return [text for text in texts if text not in column.missing_marks]


def _timed(column: Column, options: ReadOptions) -> tuple[Column, list[Note]]:
    if column.numbers is not None:
        days = compact_days(column.numbers)
        dated = np.count_nonzero(~np.isnan(days))
        is_date = dated >= max(_FEWEST_COMPACT_DATES, 0.98 * (len(days) - column.missing))
        return _as_kind(column, "date", days) if is_date else (column, [])
    sample = pl.Series(_sample(column), dtype=pl.String)
    if 2 * np.count_nonzero(~np.isnan(read_seconds(sample))) > len(sample) and not _is_time_of_day(
        column, sample
    ):
        return _as_kind(column, "duration", seconds_of(column))
    # Where nothing settles it, points and a decimal comma are Europe's, and the rest America's.
    european = options.decimal == "," or options.separator == ";" or sample.str.contains(r"^\d\d?\.").any()
    day_first = european if options.day_first is None else options.day_first
    cells = column.cells if column.cells.dtype.is_temporal() else as_text(column.cells)
    read = read_days(cells, day_first=day_first)
    dated_column, notes = _as_kind(column, "date", read.numbers)
    if read.ambiguous and options.day_first is None and dated_column.kind == "date":
        taken, other = ("day", "month") if day_first else ("month", "day")
        example = excerpt(column.text(int(np.isnan(read.numbers).argmin())))
        text = (
            f"{column.name}: dates such as {example} can be read in two ways, and the {taken} was put first."
        )
        swap = Remedy(f"Put the {other} first", reading={"day_first": not day_first})
        notes.append(Note(text, "ambiguous_date", "check", column=column.name, remedies=[swap]))
    return dated_column, notes


def _is_time_of_day(column: Column, sample: pl.Series) -> bool:
    """14:30:00 is one unless the name says otherwise; 1:02:33 is one only if the name says so."""
    if column.cells.dtype == pl.Duration or not sample.str.contains(":").any():
        return False
    cells = column.cells if column.cells.dtype == pl.Time else as_text(column.cells)
    latest = np.fmax.reduce(read_seconds(cells, hours_first=True))
    if latest >= DAY_SECONDS or _LENGTH_NAME.search(column.name) or _HOURS_NAME.search(column.name):
        return False
    return bool(_CLOCK_NAME.search(column.name) or latest >= DAY_SECONDS / 2)


def _as_kind(column: Column, kind: Kind, numbers: Floats) -> tuple[Column, list[Note]]:
    """The column stays one of words if more than a fifth of its cells are unreadable."""
    gaps = np.flatnonzero(np.isnan(numbers))
    texts = as_text(column.cells.gather(gaps))
    marked = texts.str.strip_chars().is_in(list(column.missing_marks)).fill_null(True).to_numpy()
    unreadable = gaps[~(marked | is_missing_mark(texts))].tolist()
    if len(gaps) == len(numbers) or len(unreadable) > max(1, (len(numbers) - len(gaps)) / 4):
        return (replace(column, kind="text") if column.kind == "date" else column), []
    notes = [unreadable_note(column, unreadable, f"a {kind}")] if unreadable else []
    return replace(column, kind=kind, numbers=numbers, missing=len(gaps), missing_marks=()), notes
