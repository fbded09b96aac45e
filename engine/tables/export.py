"""Writing the source's cells back unchanged, with added columns."""

import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from engine.errors import InputError
from engine.jobs import report_progress
from engine.support.arrays import Ints
from engine.support.notes import Note
from engine.support.threads import map_tasks
from engine.support.wording import counted, some_of
from engine.support.writing import atomic_write
from engine.tables.cells import frame_of
from engine.tables.formats.library_calls import call_library
from engine.tables.formats.text_export import write_text
from engine.tables.outgoing import Outgoing
from engine.tables.plain_numbers import find_numerals
from engine.tables.table import Table

EXPORT_SUFFIXES = {
    ".csv": "CSV",
    ".tsv": "Tab-separated text",
    ".txt": "Tab-separated text",
    ".xlsx": "Excel workbook",
    ".sav": "SPSS file",
    ".parquet": "Parquet table",
}
FRAME_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
_ADDED_DECIMALS = 6


def export_table(
    path: Path | str,
    table: Table,
    added: Mapping[str, pl.Series],
    only_rows: Ints | None = None,
    extra_sheets: Mapping[str, pl.DataFrame] | None = None,
) -> tuple[Note, ...]:
    """The suffix chooses the format. Each of `added` has a value for every row of `table`. Returns notes.

    `extra_sheets` follow the table in a workbook, and are left out of any other format.
    """
    path = Path(path)
    suffix = _suffix(path, EXPORT_SUFFIXES, ".csv, .tsv, .xlsx, .sav or .parquet")
    names = [column.name for column in table.columns]
    added_names = _free_names(added, names)
    renamed = [f"{old} as {new}" for old, new in zip(added, added_names, strict=True) if old != new]
    text = f"The table's own columns keep their names, so the export has {some_of(renamed)}."
    notes = [Note(text, "renamed_columns")] if renamed else []
    added = dict(zip(added_names, map(_rounded, added.values()), strict=True))
    if suffix in (".sav", ".parquet") and table.aside and only_rows is None:
        count = counted(sum(bool(row.cells) for row in table.aside), "row")
        notes.append(
            Note(f"This format has no place for the {count} set aside. CSV and Excel do.", "aside_left_out")
        )
    with atomic_write(path) as temporary:
        if suffix == ".sav":
            from engine.tables.formats.spss_export import write_spss

            notes += write_spss(temporary, table, added, only_rows)
        elif suffix == ".parquet":
            _write_parquet(temporary, _outgoing(table, added, only_rows, suffix), [*names, *added])
        elif suffix == ".xlsx":
            sheets = {name: Outgoing.of(frame) for name, frame in (extra_sheets or {}).items() if frame.width}
            _write_workbook(
                temporary, [("Data", _outgoing(table, added, only_rows, suffix)), *sheets.items()]
            )
        else:
            separator = _separator(table) if suffix == ".csv" else "\t"
            outgoing = _outgoing(table, added, only_rows, suffix)
            notes += write_text(temporary, outgoing, separator, table.options.decimal or ".")
    return tuple(notes)


def export_frame(path: Path | str, frame: pl.DataFrame) -> tuple[Note, ...]:
    """A plain table of numbers and text, such as those behind a view. Text stays text."""
    path = Path(path)
    suffix = _suffix(path, FRAME_SUFFIXES, ".csv, .tsv or .xlsx")
    outgoing = Outgoing.of(frame)
    with atomic_write(path) as temporary:
        if suffix != ".xlsx":
            return tuple(write_text(temporary, outgoing, "," if suffix == ".csv" else "\t", "."))
        _write_workbook(temporary, [("Data", outgoing)])
    return ()


def _suffix(path: Path, allowed: Iterable[str], in_words: str) -> str:
    if path.suffix.lower() not in allowed:
        raise InputError(f"{path.name} was not written: its name must end in {in_words}.")
    return path.suffix.lower()


def _rounded(values: pl.Series) -> pl.Series:
    if not values.dtype.is_float():
        return values
    rounded = values.cast(pl.Float64).round(_ADDED_DECIMALS).fill_nan(None)
    return rounded.set(rounded == 0, 0.0)  # not -0


def _outgoing(table: Table, added: Mapping[str, pl.Series], rows: Ints | None, suffix: str) -> Outgoing:
    headings = [column.name if column.heading is None else column.heading for column in table.columns]
    frame = frame_of([*(column.cells for column in table.columns), *added.values()])
    # 19970101 is a number to a spreadsheet, though it was read as a date.
    numbers = [
        column.numbers
        if column.kind == "number" or column.numbers is None
        else np.full(table.row_count, np.nan)
        for column in table.columns
    ]
    # In a workbook, where each cell has its own type, cluster 1 is a number beside the text "noise".
    numbers += [np.full(table.row_count, np.nan) if suffix == ".xlsx" else None] * len(added)
    if rows is None:
        return Outgoing([*headings, *added], frame, numbers, table.aside, len(added))
    numbers = [None if each is None else each[rows] for each in numbers]
    return Outgoing([*headings, *added], frame[rows], numbers, added=len(added))


def _write_workbook(path: Path, sheets: Sequence[tuple[str, Outgoing]]) -> None:
    from engine.tables.formats.workbook_export import write_workbook

    write_workbook(path, sheets)


def _free_names(wanted: Iterable[str], existing: Sequence[str]) -> list[str]:
    taken, names = {name.casefold() for name in existing}, []
    for stem in wanted:
        name, number = stem, 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem}_{number}"
        taken.add(name.casefold())
        names.append(name)
    return names


def _separator(table: Table) -> str:
    """The source's own, unless a spreadsheet would not know it or the cells were pasted."""
    if table.options.separator in (",", ";", "|") or (table.options.separator == "\t" and table.path):
        return table.options.separator
    return ";" if table.options.decimal == "," else ","


def _write_parquet(path: Path, table: Outgoing, unique_names: Sequence[str]) -> None:
    usable = all(table.headings) and len(set(table.headings)) == len(table.headings)
    frame, names = table.frame, table.headings if usable else unique_names
    report_progress("Writing the table", 0)
    pairs = zip(frame.get_columns(), find_numerals(frame, table.numbers), strict=True)
    columns = map_tasks(lambda pair: pair[1].typed(pair[0]) if pair[1] else pair[0], pairs)
    typed = pl.DataFrame([cells.alias(name) for cells, name in zip(columns, names, strict=True)])
    report_progress("Writing the table", 0.5)
    buffer = io.BytesIO()  # written by Python, whose errors say what went wrong with the disk
    call_library(lambda: typed.write_parquet(buffer))
    report_progress("Writing the table", 0.9)
    path.write_bytes(buffer.getvalue())
