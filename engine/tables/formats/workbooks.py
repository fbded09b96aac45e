"""Excel and OpenDocument workbooks."""

import io
import zipfile
from dataclasses import replace
from datetime import datetime
from functools import cache

import fastexcel
import numpy as np
import polars as pl

from engine.errors import InputError
from engine.jobs import check_cancelled, report_progress
from engine.support.notes import Note
from engine.support.threads import map_tasks
from engine.support.wording import counted, excerpt
from engine.tables.cells import as_text, frame_of
from engine.tables.formats.library_calls import call_library, read_apart
from engine.tables.formats.sheet_markup import Blanks, check_extent, check_open_document_extent, find_blanks
from engine.tables.inference.header import TOP_ROWS
from engine.tables.inference.layout import lay_out
from engine.tables.limits import check_shape, check_size
from engine.tables.source import Source, chosen_sheet
from engine.tables.table import ReadOptions

_LARGE_FILE = 1_500_000
_STAMP = r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?$"
_DAY_OF_BARE_TIMES = "1899-12-31 "
_NO_LONGER_A_DURATION = datetime(1901, 1, 1)
_TRUE_NUMBER = r"^-?((0|[1-9][0-9]{0,14})(\.[0-9]*[1-9])?|[1-9](\.[0-9]+)?e[-+][0-9]+)$"


def read_workbook(data: bytes, options: ReadOptions, row_limit: int | None) -> Source:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(entry.file_size for entry in archive.infolist()), "Its unpacked size")
            if not any(name.startswith(("xl/", "content.xml")) for name in archive.namelist()):
                raise InputError("It is a zip archive or a document, not a workbook. Unpack the table first.")
            for name in archive.namelist():
                if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                    check_extent(archive, name)
                elif name == "content.xml":
                    check_open_document_extent(archive)
    book = call_library(lambda: fastexcel.read_excel(data))
    sheets = tuple(book.sheet_names)
    sheet = chosen_sheet(options, sheets) or (sheets[0] if len(sheets) == 1 else _fullest_sheet(book))
    blanks = Blanks()
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            blanks = find_blanks(archive, sheet)
    layout = lay_out(_grid(data, book, sheet, row_limit and row_limit + TOP_ROWS, blanks), options)
    unsaved = Note(
        f"No result was saved for {counted(blanks.unsaved_formulas, 'formula')}. "
        "Open the workbook in a spreadsheet program and save it again.",
        "unsaved_formulas",
        "check",
        values={"count": blanks.unsaved_formulas},
    )
    layout = replace(
        layout, columns=[replace(column, cells=_typed(column.cells)) for column in layout.columns]
    )
    form = f"Sheet {excerpt(sheet)}" + (f" of {len(sheets):,}" if len(sheets) > 1 else "")
    resolved = replace(options, encoding=None, separator=None, sheet=sheet)
    return replace(layout.source(resolved, form, *[unsaved] * bool(blanks.unsaved_formulas)), sheets=sheets)


def _fullest_sheet(book: fastexcel.ExcelReader) -> str:
    """The first visible sheet that has nearly as many numbers as any."""
    sizes = {}
    for name in book.sheet_names:
        report_progress("Looking for the table", 0.1)
        try:
            sheet, top = _load(book, name, TOP_ROWS, "float")
        except fastexcel.FastExcelError:
            continue  # a chart, for instance
        numbers = sum(cells.count() for cells in top) + 0.01 * top.height * top.width
        sizes[name] = (
            numbers * sheet.total_height / max(1, top.height) * (1 if sheet.visible == "visible" else 1e-9)
        )
    return next(name for name, size in sizes.items() if size >= max(sizes.values()) / 2)


def _load(
    book: fastexcel.ExcelReader, name: str, rows: int | None, kind: fastexcel.DType
) -> tuple[fastexcel.ExcelSheet, pl.DataFrame]:
    sheet = call_library(
        lambda: book.load_sheet(name, header_row=None, skip_rows=0, n_rows=rows, dtypes=kind)
    )
    check_shape(sheet.height, sheet.width)
    return sheet, call_library(sheet.to_polars)


def _grid(
    data: bytes, book: fastexcel.ExcelReader, name: str, rows: int | None, blanks: Blanks
) -> pl.DataFrame:
    """The sheet as text. The library rounds numbers that it turns to text, so they are read again as such."""
    report_progress("Reading the sheet", 0.2)

    @cache
    def load(kind: fastexcel.DType) -> tuple[list[int], pl.DataFrame]:
        if kind == "string" and is_large:  # turning it to text would freeze the window
            settings = {"header_row": None, "skip_rows": 0, "n_rows": rows, "dtypes": kind}
            return [], read_apart("sheet", data, name=name, **settings)[0]
        sheet, frame = _load(book, name, rows, kind)
        report_progress("Reading the sheet", 0.4)
        return [column.absolute_index for column in sheet.selected_columns], frame

    is_large = len(data) > _LARGE_FILE and rows is None
    kinds: list[fastexcel.DType] = ["float", "string"]
    (places, numbers), (_, texts) = map_tasks(load, kinds) if is_large else map(load, kinds)
    columns = []
    for place, text, number in zip(places, texts, numbers, strict=True):
        check_cancelled()
        if errors := {row: error for row, error in blanks.errors.get(place, {}).items() if row < len(text)}:
            text = text.scatter(list(errors), list(errors.values()))
        rewrite = text.cast(pl.Float64, strict=False) != number
        if (huge := number.abs() >= 1e16).any():  # 6e24 is a measure; as text, its 25 digits are an ID
            rewrite |= huge & load("boolean")[1][text.name].is_not_null()
        columns.append(as_text(number).zip_with(rewrite.fill_null(False), text) if rewrite.any() else text)
    return frame_of(columns)


def _typed(cells: pl.Series) -> pl.Series:
    """A column of nothing but numbers, dates or truth values gets its type back. 007 stays text."""
    check_cancelled()
    if cells.null_count() == len(cells):
        return cells
    if cells.str.contains(_TRUE_NUMBER).all():
        numbers = cells.cast(pl.Float64)
        values = numbers.drop_nulls().to_numpy()
        return numbers.cast(pl.Int64) if np.all((values % 1 == 0) & (np.abs(values) < 1e15)) else numbers
    if cells.is_in(["true", "false"]).all():
        return cells == "true"
    stamped = cells.str.contains(_STAMP)
    if not stamped.any():
        return cells
    stamps = cells.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="ms", strict=False)
    is_whole = stamps.null_count() == cells.null_count() and stamped.all()
    if is_whole and cells.str.starts_with(_DAY_OF_BARE_TIMES).all():
        return stamps.dt.time()
    if (stamps < _NO_LONGER_A_DURATION).all():  # the library gives 25:00:01 as a moment in 1900
        # Spreadsheets count a 29 February 1900.
        skipped = (stamps >= datetime(1900, 3, 1)).cast(pl.Int64) * 86_400_000
        lengths = ((stamps - datetime(1899, 12, 31)).dt.total_milliseconds() + skipped).cast(
            pl.Duration("ms")
        )
        return lengths if is_whole else as_text(lengths).fill_null(cells)
    if not is_whole:
        return cells
    return stamps.dt.date() if cells.str.ends_with(" 00:00:00").all() else stamps
