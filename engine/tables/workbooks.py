"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from dataclasses import replace
from functools import cache

import fastexcel
import numpy as np
import polars as pl

from engine.errors import InputError
from engine.jobs import check_cancelled, report_progress
from engine.memory import require_memory
from engine.tables.cells import as_text, frame_of
from engine.tables.header import TOP_ROWS
from engine.tables.layout import lay_out
from engine.tables.limits import check_shape, check_size
from engine.tables.source import Source, chosen_sheet, excerpt
from engine.tables.table import ReadOptions

_DECLARED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_USED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*><(?:v|f|is)')
_SURELY_FITS = 2 * 10**7
_BYTES_PER_CELL = 64
_STAMP = r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?$"
_DAY_OF_BARE_TIMES = "1899-12-31 "
_TRUE_NUMBER = r"^-?((0|[1-9][0-9]{0,14})(\.[0-9]*[1-9])?|[1-9](\.[0-9]+)?e[-+][0-9]+)$"


def read_workbook(data: bytes, options: ReadOptions, row_limit: int | None) -> Source:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(entry.file_size for entry in archive.infolist()), "Its unpacked size")
            if not any(name.startswith(("xl/", "content.xml")) for name in archive.namelist()):
                raise InputError("It is a zip archive or a document, not a workbook. Unpack the table first.")
            for name in archive.namelist():
                if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                    _check_extent(archive, name)
    book = fastexcel.read_excel(data)
    sheets = tuple(book.sheet_names)
    sheet = chosen_sheet(options, sheets) or (sheets[0] if len(sheets) == 1 else _fullest_sheet(book))
    layout = lay_out(_grid(book, sheet, row_limit and row_limit + TOP_ROWS), options.header_row)
    return Source(
        [replace(column, cells=_typed(column.cells)) for column in layout.columns],
        replace(options, encoding=None, separator=None, header_row=layout.header_row, sheet=sheet),
        (f"Sheet {excerpt(sheet)}" + (f" of {len(sheets):,}" if len(sheets) > 1 else ""), layout.assumed),
        layout.notes,
        sheets,
    )


def _check_extent(archive: zipfile.ZipFile, name: str) -> None:
    """The library holds every cell up to the last in use, so one stray cell can exhaust the memory."""
    with archive.open(name) as sheet:
        block = sheet.read(2**20)
        declared = _extent(_DECLARED_CORNER.findall(block))
        if declared[0] * declared[1] < _SURELY_FITS:
            return
        rows = columns = 0
        while block:  # formatting alone can stretch the declared extent
            check_cancelled()
            found = _extent(_USED_CELL.findall(block))
            rows, columns, block = max(rows, found[0]), max(columns, found[1]), sheet.read(2**20)
    require_memory(
        _BYTES_PER_CELL * rows * columns,
        f"A sheet that reaches row {rows:,} and column {columns:,}",
        "Delete stray cells far from the table, or save it as CSV.",
    )


def _extent(cells: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    """The last row and column among cells named like AB12."""
    letters = max({column for column, _ in cells}, key=lambda column: (len(column), column), default=b"")
    width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
    return max((int(row) for _, row in cells), default=0), width


def _fullest_sheet(book: fastexcel.ExcelReader) -> str:
    """The first visible sheet that has nearly as many numbers as any."""
    sizes = {}
    for name in book.sheet_names:
        report_progress("Looking for the table", 0.1)
        try:
            sheet = book.load_sheet(name, header_row=None, n_rows=TOP_ROWS, dtypes="float")
        except fastexcel.FastExcelError:
            continue  # a chart, for instance
        top = sheet.to_polars()
        numbers = sum(cells.count() for cells in top) + 0.01 * top.height * top.width
        sizes[name] = (
            numbers * sheet.total_height / max(1, top.height) * (1 if sheet.visible == "visible" else 1e-9)
        )
    return next(name for name, size in sizes.items() if size >= max(sizes.values()) / 2)


def _grid(book: fastexcel.ExcelReader, name: str, rows: int | None) -> pl.DataFrame:
    """The sheet as text. The library rounds numbers that it turns to text, so they are read again as such."""

    @cache
    def load(kind: fastexcel.DType) -> pl.DataFrame:
        report_progress("Reading the sheet", 0.2 if kind == "string" else 0.4)
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, n_rows=rows, dtypes=kind)
        check_shape(sheet.height, sheet.width)
        return sheet.to_polars()

    columns = []
    for text, number in zip(load("string"), load("float"), strict=True):
        rewrite = text.cast(pl.Float64, strict=False) != number
        if (huge := number.abs() >= 1e16).any():  # 6e24 is a measure; as text, its 25 digits are an ID
            rewrite |= huge & load("boolean")[text.name].is_not_null()
        columns.append(as_text(number).zip_with(rewrite.fill_null(False), text) if rewrite.any() else text)
    return frame_of(columns)


def _typed(cells: pl.Series) -> pl.Series:
    """A column of nothing but numbers, dates or truth values gets its type back. 007 stays text."""
    if cells.null_count() == len(cells):
        return cells
    if cells.str.contains(_TRUE_NUMBER).all():
        numbers = cells.cast(pl.Float64)
        values = numbers.drop_nulls().to_numpy()
        return numbers.cast(pl.Int64) if np.all((values % 1 == 0) & (np.abs(values) < 1e15)) else numbers
    if cells.is_in(["true", "false"]).all():
        return cells == "true"
    if not cells.str.contains(_STAMP).all():
        return cells
    stamps = cells.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="ms", strict=False)
    if stamps.null_count() > cells.null_count():
        return cells
    if cells.str.starts_with(_DAY_OF_BARE_TIMES).all():
        return stamps.dt.time()
    return stamps.dt.date() if cells.str.ends_with(" 00:00:00").all() else stamps
