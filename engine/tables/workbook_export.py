"""Writing xlsx. Numbers are numbers that look as they did; everything else, formulas included, is text."""

import datetime
import io
import math
import re
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from engine.arrays import Floats
from engine.errors import InputError
from engine.jobs import report_progress
from engine.tables.cells import as_text

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_575, 16_384, 32_767
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:[.,]([0-9]+))?([eE][-+]?[0-9]+)?")
_IDENTIFIER = r"^(0[0-9]+|-?[0-9]{16,})$"  # a spreadsheet would drop the zeros, or the digits after 15
_DATE_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
}
_BATCH_CELLS = 5000


class _AllDigits(float):
    """XlsxWriter prints 16 digits, and some numbers need 17."""

    def __format__(self, format_spec: str) -> str:
        return float.__repr__(self).removesuffix(".0")


def write_workbook(
    path: Path, frame: pl.DataFrame, headings: list[str], numbers: Sequence[Floats | None]
) -> None:
    """`numbers` gives, for each column of numbers, what its cells were read as."""
    if frame.height > _MOST_ROWS or frame.width > _MOST_COLUMNS:
        raise InputError(
            f"An Excel sheet holds at most {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns. Export as CSV."
        )
    columns = [_storable(cells) for cells in frame]
    readings = [
        values if cells.dtype == pl.String and not cells.str.contains(_IDENTIFIER).any() else None
        for cells, values in zip(columns, numbers, strict=True)
    ]
    buffer = io.BytesIO()
    # The rows wait in a scratch folder; an error must not leave it behind.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(buffer, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = _Sheet(book)
        try:
            for at, heading in enumerate(headings):
                sheet.write(0, at, heading, None)
            step = max(2, _BATCH_CELLS // frame.width)
            for start in range(0, frame.height, step):
                report_progress("Writing the workbook", start / frame.height)
                batch = zip(*(cells.slice(start, step).to_list() for cells in columns), strict=True)
                for row, values in enumerate(batch, start):
                    for at, (value, reading) in enumerate(zip(values, readings, strict=True)):
                        sheet.write(row + 1, at, value, None if reading is None else reading[row])
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            sheet.release()
    path.write_bytes(buffer.getbuffer())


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

    def release(self) -> None:
        with suppress(OSError):
            self._sheet.row_data_fh.close()

    def write(self, row: int, column: int, value: Any, reading: float | None) -> None:
        if value is None or value == "":
            return
        if isinstance(value, str):
            self._write_text(row, column, value, reading)
        elif isinstance(value, bool):
            self._sheet.write_boolean(row, column, value)
        elif pattern := _DATE_FORMATS.get(type(value)):
            self._sheet.write_datetime(row, column, value, self._format(pattern))
        elif math.isfinite(value):
            self._sheet.write_number(row, column, _AllDigits(value))
        else:
            self._sheet.write_string(row, column, str(value))

    def _write_text(self, row: int, column: int, text: str, reading: float | None) -> None:
        plain = None if reading is None else _PLAIN_NUMBER.fullmatch(text)
        # A declared missing code was read as NaN, and 1,234 may have been read as a thousand and more.
        if plain and len(text) <= 24 and float(text.replace(",", ".")) == reading:
            keeps_zeros = plain[1] and plain[1].endswith("0") and not plain[2]
            shown = self._format("0." + "0" * len(plain[1])) if keeps_zeros else None
            self._sheet.write_number(row, column, _AllDigits(reading), shown)
        elif len(text) > _LONGEST_TEXT:
            raise InputError(f"Row {row:,} has a text longer than an Excel cell can hold. Export as CSV.")
        elif text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
            self._sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
        else:
            self._sheet.write_string(row, column, text)
