"""Writing xlsx. Numbers are numbers that show their decimals; everything else, formulas included, is text."""

import pickle
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from engine.errors import InputError
from engine.jobs import report_progress
from engine.support.arrays import Floats
from engine.support.threads import map_tasks
from engine.tables.cells import as_text
from engine.tables.dates import DAY_SECONDS, SPREADSHEET_DAYS_TO_1970, read_days
from engine.tables.durations import read_seconds
from engine.tables.formats.library_calls import call_apart
from engine.tables.outgoing import Outgoing
from engine.tables.plain_numbers import MOST_DECIMALS, Numerals, find_numerals

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT, _LONGEST_NAME = 1_048_576, 16_384, 32_767, 31
_BATCH_CELLS = 20_000
_ROWS_SHARE = 0.5  # of the time; packing takes the rest


def write_workbook(path: Path, sheets: Sequence[tuple[str, Outgoing]]) -> None:
    report_progress("Writing the workbook", 0)
    outline, contents = [], []
    for name, (_, sheet) in zip(_sheet_names([name for name, _ in sheets]), sheets, strict=True):
        frame = sheet.frame
        if frame.height + len(sheet.aside) >= _MOST_ROWS or frame.width > _MOST_COLUMNS:
            raise InputError(
                f"An Excel sheet holds at most {_MOST_ROWS - 1:,} rows and {_MOST_COLUMNS:,} columns. "
                "Export as CSV."
            )
        pairs = zip(frame, find_numerals(frame, sheet.numbers), strict=True)
        columns = map_tasks(lambda pair: _Column.of(*pair), pairs)
        first, *above = [*sheet.preamble, sheet.headings]
        width = max([len(columns), *(len(row.cells) for row in sheet.aside)])
        first_row = [_fitting(str(cell or "")) for cell in _filled(first, width)]
        outline.append((name, first_row, [column.display for column in columns], not above))
        contents.append(_batches(sheet, columns, above, width))
    try:
        packed = call_apart("workbook_process.py", map(pickle.dumps, chain([outline], *contents)))
    except ValueError as error:
        if code := re.search(r"Os \{ code: (\d+)", str(error)):  # a panic over the rows' scratch file
            raise OSError(int(code[1]), "the folder for temporary files is full") from None
        raise
    report_progress("Packing the workbook", 1)
    path.write_bytes(packed)  # by Python, whose errors say what went wrong with the disk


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


def _batches(
    sheet: Outgoing, columns: Sequence["_Column"], above: Sequence[Sequence[str]], width: int
) -> Iterator[list[list[Any]] | None]:
    """The rows after the first, as workbook_process.py takes them."""

    def one_row(cells: Iterable[Any]) -> list[list[Any]]:
        return [[cell] for cell in _filled(list(cells), width)]

    yield from (one_row(map(str, cells)) for cells in above)
    for rows, aside in sheet.parts(max(10, _BATCH_CELLS // len(columns))):
        report_progress("Writing the workbook", _ROWS_SHARE * rows.start / max(1, sheet.frame.height))
        yield [column.values(rows) for column in columns]
        yield from (one_row(map(_typed, cells)) for cells in aside)
    if not sheet.frame.height:
        yield one_row([])
    report_progress("Packing the workbook", _ROWS_SHARE)
    yield None


def _filled(cells: Sequence[Any], width: int) -> list[Any]:
    return [*cells, *[None] * (width - len(cells))]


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
