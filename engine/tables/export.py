"""Writing the source's cells back unchanged, with added columns."""

import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from engine.errors import InputError
from engine.jobs import report_progress
from engine.support.arrays import Floats, Ints
from engine.support.notes import Note
from engine.support.threads import map_tasks
from engine.support.wording import counted
from engine.support.writing import atomic_write
from engine.tables.cells import CHUNK_CELLS, as_text, frame_of
from engine.tables.formats.library_calls import call_library
from engine.tables.numerals import is_number
from engine.tables.plain_numbers import find_numerals
from engine.tables.source import some_of
from engine.tables.table import Table

EXPORT_SUFFIXES = {
    ".csv": "CSV",
    ".tsv": "Tab-separated text",
    ".txt": "Tab-separated text",
    ".xlsx": "Excel workbook",
    ".parquet": "Parquet table",
}
# A lone dash is how people write "none"; it runs nothing.
_FORMULA = r"^\s*(=|[-+@].*[^-+\s])"


def export_table(
    path: Path | str, table: Table, added: Mapping[str, pl.Series], only_rows: Ints | None = None
) -> tuple[Note, ...]:
    """The suffix chooses the format. Each of `added` has a value for every row of `table`. Returns notes."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in EXPORT_SUFFIXES:
        raise InputError(f"{path.name} was not written: its name must end in .csv, .tsv, .xlsx or .parquet.")
    names = [column.name for column in table.columns]
    added_names = _free_names(added, names)
    headings = [column.name if column.heading is None else column.heading for column in table.columns]
    frame = frame_of([*(column.cells for column in table.columns), *added.values()])
    if only_rows is not None:
        frame = frame[only_rows]
    renamed = [f"{old} as {new}" for old, new in zip(added, added_names, strict=True) if old != new]
    text = f"The table's own columns keep their names, so the export has {some_of(renamed)}."
    notes = [Note(text, "renamed_columns")] if renamed else []
    numbers = [
        column.numbers if column.numbers is None or only_rows is None else column.numbers[only_rows]
        for column in table.columns
    ]
    # In a workbook, where each cell has its own type, cluster 1 is a number beside the text "noise".
    numbers += [np.full(frame.height, np.nan) if suffix == ".xlsx" else None] * len(added)
    with atomic_write(path) as temporary:
        if suffix == ".parquet":
            unique = all(headings) and len(set(headings)) == len(headings)
            _write_parquet(temporary, frame, [*(headings if unique else names), *added_names], numbers)
        elif suffix == ".xlsx":
            from engine.tables.formats.workbook_export import write_workbook

            write_workbook(temporary, frame, [*headings, *added_names], numbers)
        else:
            separator = _separator(table) if suffix == ".csv" else "\t"
            notes += _write_text(temporary, frame, [*headings, *added_names], table, separator)
    return tuple(notes)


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


def _write_parquet(path: Path, frame: pl.DataFrame, names: list[str], numbers: list[Floats | None]) -> None:
    report_progress("Writing the table", 0)
    pairs = zip(frame.get_columns(), find_numerals(frame, numbers), strict=True)
    columns = map_tasks(lambda pair: pair[1].typed(pair[0]) if pair[1] else pair[0], pairs)
    typed = pl.DataFrame([cells.alias(name) for cells, name in zip(columns, names, strict=True)])
    report_progress("Writing the table", 0.5)
    buffer = io.BytesIO()  # written by Python, whose errors say what went wrong with the disk
    call_library(lambda: typed.write_parquet(buffer))
    report_progress("Writing the table", 0.9)
    path.write_bytes(buffer.getvalue())


def _write_text(
    path: Path, frame: pl.DataFrame, headings: list[str], table: Table, separator: str
) -> list[Note]:
    harmless = _without_formulas(table)
    header, guarded = disarm_formulas(pl.Series(headings, dtype=pl.String))
    step = max(200, 4 * CHUNK_CELLS // frame.width)
    with path.open("wb") as file:
        file.write("\ufeff".encode())  # without it, Excel does not take the file for UTF-8
        file.write(_csv(frame_of([header.slice(at, 1) for at in range(frame.width)]), separator))
        for start in range(0, frame.height, step):
            report_progress("Writing the table", start / frame.height)
            columns = frame.slice(start, step).get_columns()
            for at, cells in enumerate(columns):
                if cells.dtype.is_float() or cells.dtype.is_decimal():
                    texts = as_text(cells)
                    columns[at] = (
                        texts.str.replace(".", ",", literal=True) if table.options.decimal == "," else texts
                    )
                elif not cells.dtype.is_integer() and cells.name not in harmless:
                    columns[at], count = disarm_formulas(as_text(cells))
                    guarded += count
            file.write(_csv(frame_of(columns), separator))
    note = (
        f"An apostrophe was put before {counted(guarded, 'cell')} that a spreadsheet would run as a formula."
    )
    return [Note(note, "formulas_disarmed", values={"count": guarded})] if guarded else []


def _without_formulas(table: Table) -> set[str]:
    """The positions of columns that need no search. Among numbers, only an unread cell can be a formula."""
    whole, gappy = set(), {}
    for at, column in enumerate(table.columns):
        if column.numbers is not None and column.missing and column.cells.dtype == pl.String:
            gappy[str(at)] = column.cells.filter(np.isnan(column.numbers))
        elif column.numbers is not None:
            whole.add(str(at))
    return whole if gappy and disarm_formulas(pl.concat(gappy.values()))[1] else whole | set(gappy)


def _csv(frame: pl.DataFrame, separator: str) -> bytes:
    buffer = io.BytesIO()
    frame.write_csv(buffer, include_header=False, separator=separator)
    return buffer.getvalue()


def disarm_formulas(texts: pl.Series) -> tuple[pl.Series, int]:
    """The texts with an apostrophe before each formula, and how many there were."""
    rows = texts.str.contains(f"(?s){_FORMULA}").arg_true()
    if len(rows):
        rows = rows.filter(~is_number(texts.gather(rows)))
    return (texts.clone().scatter(rows, "'" + texts.gather(rows)) if len(rows) else texts), len(rows)
