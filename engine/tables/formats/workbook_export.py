"""Writing xlsx. Numbers are numbers that show their decimals; everything else, formulas included, is text."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import rustpy_xlsxwriter

from engine.errors import InputError
from engine.jobs import report_progress
from engine.support.arrays import Floats
from engine.support.threads import map_tasks
from engine.tables.cells import as_text
from engine.tables.dates import DAY_SECONDS, SPREADSHEET_DAYS_TO_1970, read_days
from engine.tables.durations import read_seconds
from engine.tables.formats.library_calls import call_library
from engine.tables.outgoing import Outgoing
from engine.tables.plain_numbers import MOST_DECIMALS, Numerals, find_numerals

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT, _LONGEST_NAME = 1_048_576, 16_384, 32_767, 31
_BATCH_CELLS = 20_000
_ROWS_SHARE = 0.5  # of the time; packing takes the rest


class _Heading(str):
    """The library takes each row as a dict, and headings may repeat."""

    __hash__ = object.__hash__
    __eq__ = object.__eq__


def write_workbook(path: Path, sheets: Sequence[tuple[str, Outgoing]]) -> None:
    report_progress("Writing the workbook", 0)
    entries, formats, frozen = list[tuple[str, Any]](), dict[str, Any](), dict[str, Any]()
    for name, (_, sheet) in zip(_sheet_names([name for name, _ in sheets]), sheets, strict=True):
        frame = sheet.frame
        if frame.height + len(sheet.aside) >= _MOST_ROWS or frame.width > _MOST_COLUMNS:
            raise InputError(
                f"An Excel sheet holds at most {_MOST_ROWS - 1:,} rows and {_MOST_COLUMNS:,} columns. "
                "Export as CSV."
            )
        pairs = zip(frame, find_numerals(frame, sheet.numbers), strict=True)
        columns = map_tasks(lambda pair: _Column.of(*pair), pairs)
        entries.append((name, _records(sheet, columns)))
        if any(column.display != "General" for column in columns):
            formats[name] = [rustpy_xlsxwriter.Format().set_num_format(column.display) for column in columns]
        frozen[name] = {"row": 1} if not sheet.preamble else {}
    packed = io.BytesIO()  # written by Python, whose errors say what went wrong with the disk
    try:
        call_library(
            lambda: rustpy_xlsxwriter.write_worksheets(
                entries, packed, freeze_panes=frozen, column_formats=formats
            )
        )
    except BaseException as error:
        if code := re.search(r"Os \{ code: (\d+)", str(error)):  # a panic over the rows' scratch file
            raise OSError(int(code[1]), "the folder for temporary files is full") from None
        raise
    report_progress("Packing the workbook", 1)
    path.write_bytes(packed.getbuffer())


def _sheet_names(wanted: Sequence[str]) -> list[str]:
    names: list[str] = []
    for stem in wanted:
        name = stem = re.sub(r"[][:*?/\\]", " ", stem)[:_LONGEST_NAME].strip("' ") or "Sheet"
        while name.casefold() in map(str.casefold, names):
            name = (
                f"{stem[: _LONGEST_NAME - 4]} {len(names) + 1}"
                if name == stem
                else f"_{name}"[:_LONGEST_NAME]
            )
        names.append(name)
    return names


def _records(sheet: Outgoing, columns: Sequence["_Column"]) -> Iterator[dict[str, Any]]:
    """The keys are the sheet's first row."""
    first, *above = [*sheet.preamble, sheet.headings]
    width = max(len(columns), *(len(row.cells) for row in sheet.aside), 0)

    def filled(cells: Sequence[Any]) -> list[Any]:
        return [*cells, *[None] * (width - len(cells))]

    keys = [_fitting(cell or "") for cell in filled(first)]
    if len(set(keys)) < width:  # plain texts are quicker keys
        keys = list(map(_Heading, keys))
    for cells in above:
        yield dict(zip(keys, filled(cells), strict=True))
    step = max(10, _BATCH_CELLS // len(columns))
    for rows, aside in sheet.parts(step):
        report_progress("Writing the workbook", _ROWS_SHARE * rows.start / max(1, sheet.frame.height))
        values = zip(*(column.values(rows) for column in columns), strict=True)
        yield from map(dict, map(zip, repeat(keys), values))
        for cells in aside:
            yield dict(zip(keys, filled(list(map(_typed, cells))), strict=True))
    if not sheet.frame.height:
        yield dict.fromkeys(keys)
    report_progress("Packing the workbook", _ROWS_SHARE)


def _typed(text: str) -> float | str | None:
    is_plain = re.fullmatch(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{0,14}[1-9])?", text)
    return float(text) if is_plain else _fitting(text) or None


def _fitting(text: str) -> str:
    if len(text) > _LONGEST_TEXT:
        raise InputError("The table has a text longer than an Excel cell can hold. Export as CSV.")
    return text


@dataclass(frozen=True, eq=False)
class _Column:
    """Sorted out for the whole column at once, so that an ordinary number costs little for each cell."""

    cells: pl.Series
    numbers: Floats
    """NaN where the cell is not a number."""
    display: str = "General"

    @classmethod
    def of(cls, cells: pl.Series, numerals: Numerals | None) -> "_Column":
        kind = cells.dtype
        if kind in (pl.Time, pl.Duration) and not (seconds := read_seconds(cells))[seconds < 0].size:
            return cls(cells, seconds / DAY_SECONDS, "hh:mm:ss" if kind == pl.Time else "[h]:mm:ss")
        if _is_spreadsheet_date(cells):
            display = "yyyy-mm-dd" if kind == pl.Date else "yyyy-mm-dd hh:mm:ss"
            return cls(cells, read_days(cells).numbers + SPREADSHEET_DAYS_TO_1970, display)
        numbers = np.full(len(cells), np.nan)
        if kind == pl.Boolean:
            return cls(cells, numbers)
        if kind == pl.Float64 or (kind.is_integer() and not (cells.cast(pl.Float64).abs() >= 1e15).any()):
            numbers = cells.cast(pl.Float64).to_numpy(writable=True)
            numbers[np.isinf(numbers)] = np.nan
            return cls(as_text(cells.set(pl.Series(~np.isnan(numbers)), None)), numbers)
        cells = as_text(cells)
        if len(rows := (cells.str.len_chars() > _LONGEST_TEXT).arg_true()):
            raise InputError(
                f"Row {rows[0] + 1:,} has a text longer than an Excel cell can hold. Export as CSV."
            )
        return cls(cells, numbers) if numerals is None else cls(cells, numerals.numbers, _display(numerals))

    def values(self, rows: range) -> list[Any]:
        numbers = self.numbers[rows.start : rows.stop]
        values: list[Any] = numbers.tolist()
        if len(others := np.flatnonzero(np.isnan(numbers))):
            for row, cell in zip(
                others.tolist(), self.cells.gather(rows.start + others).to_list(), strict=True
            ):
                values[row] = None if cell == "" else cell
        return values


def _is_spreadsheet_date(cells: pl.Series) -> bool:
    kind = cells.dtype
    if not (kind == pl.Date or (isinstance(kind, pl.Datetime) and kind.time_zone is None)):
        return False
    in_range = cells.dt.year().is_between(1901, 9999).all()
    return bool(in_range and (kind == pl.Date or (cells.dt.nanosecond() % 10**6 == 0).all()))


def _display(numerals: Numerals) -> str:
    """Decimals that end in 0 are shown. 3.0 beside 2.25 is only how a program writes 3."""
    places = numerals.places[~np.isnan(numerals.numbers)]
    padded = numerals.padded[~np.isnan(numerals.numbers)]
    if not padded.any() or places.min() < 0 or places.max() > MOST_DECIMALS:
        return "General"
    return "0." + "0" * int(places.max()) if places[padded].max() == places.max() else "General"
