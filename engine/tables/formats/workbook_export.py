"""Writing xlsx. Numbers are numbers that look as they did; everything else, formulas included, is text."""

import datetime
import io
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from engine.errors import InputError
from engine.jobs import check_cancelled, report_progress
from engine.support.arrays import Array, Flags, Floats
from engine.support.threads import map_tasks
from engine.tables.cells import as_text
from engine.tables.plain_numbers import Numerals, find_numerals

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_575, 16_384, 32_767
_DATE_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
}
_BATCH_CELLS = 50_000
_ROWS_SHARE = 0.8  # of the time; packing takes the rest
_PACKED_CELL_BYTES = 10


class _AllDigits(float):
    """XlsxWriter prints 16 digits, and some numbers need 17."""

    def __format__(self, format_spec: str) -> str:
        return float.__repr__(self).removesuffix(".0")


class _Packed(io.BytesIO):
    """XlsxWriter packs a workbook in one long call, so progress and Stop go through its file."""

    expected_size = 1
    stopped = False

    def write(self, data: Any) -> int:
        if not self.stopped:  # after Stop, the archive still writes its ending
            self.stopped = True
            done = min(1, self.tell() / self.expected_size)
            report_progress("Packing the workbook", _ROWS_SHARE + (1 - _ROWS_SHARE) * done)
            self.stopped = False
        return super().write(data)


def write_workbook(
    path: Path, frame: pl.DataFrame, headings: list[str], numbers: Sequence[Floats | None]
) -> None:
    """`numbers` gives, for each column of numbers, what its cells were read as."""
    if frame.height > _MOST_ROWS or frame.width > _MOST_COLUMNS:
        raise InputError(
            f"An Excel sheet holds at most {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns. Export as CSV."
        )
    report_progress("Writing the workbook", 0)
    columns = map_tasks(
        lambda pair: _Column.of(*pair), zip(frame, find_numerals(frame, numbers), strict=True)
    )
    packed = _Packed()
    packed.expected_size += _PACKED_CELL_BYTES * frame.height * frame.width
    # The rows wait in a scratch folder; an error must not leave it behind.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = _Sheet(book)
        try:
            sheet.write_rows(0, [[heading] for heading in headings])
            step = max(50, _BATCH_CELLS // frame.width)
            for start in range(0, frame.height, step):
                report_progress("Writing the workbook", _ROWS_SHARE * start / frame.height)
                sheet.write_rows(start + 1, [column.values(start, step) for column in columns])
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            sheet.release()
    path.write_bytes(packed.getvalue())


@dataclass(frozen=True, eq=False)
class _Column:
    """Sorted out for the whole column at once, so that an ordinary number costs little for each cell."""

    cells: pl.Series
    numbers: Floats
    """NaN where the cell is not a number."""
    decimals: Array
    """How many to show where they end in 0, and else 0."""
    special: Flags
    """The numbers that need their decimals shown, or may need 17 digits."""

    @classmethod
    def of(cls, cells: pl.Series, numerals: Numerals | None) -> "_Column":
        cells, decimals = _storable(cells), np.zeros(len(cells), np.int8)
        if numerals is not None:
            numbers, decimals = numerals.numbers, numerals.places * numerals.padded
        elif cells.dtype.is_numeric():
            numbers = np.array(cells.cast(pl.Float64).to_numpy())
            numbers[np.isinf(numbers)] = np.nan
            cells = as_text(cells.set(pl.Series(~np.isnan(numbers)), None))
        else:
            numbers = np.full(len(cells), np.nan)
        short = np.round(np.clip(numbers, -1e6, 1e6), 9) == numbers
        return cls(cells, numbers, decimals, ~np.isnan(numbers) & (~short | (decimals > 0)))

    def values(self, start: int, count: int) -> list[Any]:
        """A float for an ordinary number, a pair for one with its decimals, and else the cell."""
        check_cancelled()
        part = slice(start, start + count)
        values: list[Any] = self.numbers[part].tolist()
        if len(others := np.flatnonzero(np.isnan(self.numbers[part]))):
            for row, cell in zip(others.tolist(), self.cells.gather(start + others).to_list(), strict=True):
                values[row] = cell
        rows = np.flatnonzero(self.special[part])
        for row, places in zip(rows.tolist(), self.decimals[part][rows].tolist(), strict=True):
            values[row] = _AllDigits(values[row]), places
        return values


def _storable(cells: pl.Series) -> pl.Series:
    """As text, if a spreadsheet has no exact form for the type."""
    kind = cells.dtype
    if kind.is_integer():
        return as_text(cells) if (cells.cast(pl.Float64).abs() >= 1e15).any() else cells
    if kind == pl.Date or (isinstance(kind, pl.Datetime) and kind.time_zone is None):
        in_range = cells.dt.year().is_between(1901, 9999).all()
        return (
            cells
            if in_range and (kind == pl.Date or (cells.dt.nanosecond() % 10**6 == 0).all())
            else as_text(cells)
        )
    return cells if kind in (pl.Float64, pl.Boolean, pl.Time) else as_text(cells)


class _Sheet:
    def __init__(self, book: Any) -> None:
        self._sheet = book.add_worksheet("Data")
        self._sheet.freeze_panes(1, 0)
        self._format = cache(lambda pattern: book.add_format({"num_format": pattern}))
        waiting_rows = self._sheet.row_data_fh
        read = waiting_rows.read

        def read_unless_stopped(size: int) -> Any:
            check_cancelled()
            return read(size)

        waiting_rows.read = read_unless_stopped  # closing a workbook first copies all its rows

    def release(self) -> None:
        for file in (self._sheet.row_data_fh, self._sheet.fh):
            with suppress(OSError):
                file.close()

    def write_rows(self, first: int, columns: list[list[Any]]) -> None:
        write_number = self._sheet.write_number
        for row, values in enumerate(zip(*columns, strict=True), first):
            check_cancelled()
            for column, value in enumerate(values):
                if type(value) is float:
                    write_number(row, column, value)
                elif value is not None and value != "":
                    self._write(row, column, value)

    def _write(self, row: int, column: int, value: Any) -> None:
        if isinstance(value, tuple):
            number, decimals = value
            self._sheet.write_number(
                row, column, number, self._format("0." + "0" * decimals) if decimals else None
            )
        elif isinstance(value, bool):
            self._sheet.write_boolean(row, column, value)
        elif not isinstance(value, str):
            self._sheet.write_datetime(row, column, value, self._format(_DATE_FORMATS[type(value)]))
        elif len(value) > _LONGEST_TEXT:
            raise InputError(f"Row {row:,} has a text longer than an Excel cell can hold. Export as CSV.")
        elif value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would take it for its markup
            self._sheet.write_rich_string(row, column, value[:1], value[1:2], value[2:])
        else:
            self._sheet.write_string(row, column, value)
