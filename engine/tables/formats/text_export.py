"""Writing CSV and TSV, in which no cell runs as a formula."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from engine.jobs import report_progress
from engine.support.notes import Note
from engine.support.wording import counted
from engine.tables.cells import CHUNK_CELLS, as_text, frame_of, split_rows
from engine.tables.numerals import is_number
from engine.tables.outgoing import Outgoing

# A lone dash is how people write "none"; it runs nothing.
_FORMULA = r"^\s*(=|[-+@].*[^-+\s])"
_MILLIONTHS = r"^(-?)(\d)e-6$"  # the only number of six decimals that polars gives an exponent


def write_text(path: Path, table: Outgoing, separator: str, decimal: str) -> list[Note]:
    frame, harmless, guarded = table.frame, _without_formulas(table), 0
    # A program that guesses types from the first rows would take 0 and 1 for whole numbers.
    added = frame.get_columns()[frame.width - table.added :]
    pointed = {cells.name for cells in added if cells.dtype.is_float() and (cells % 1 > 0).any()}

    def lines(columns: Sequence[pl.Series]) -> bytes:
        buffer = io.BytesIO()
        frame_of(columns).write_csv(buffer, include_header=False, separator=separator)
        return buffer.getvalue()

    def text(cells: pl.Series) -> pl.Series:
        nonlocal guarded
        if cells.dtype.is_float() or cells.dtype.is_decimal():
            texts = cells.cast(pl.String) if cells.name in pointed else as_text(cells)
            texts = texts.str.replace(_MILLIONTHS, "${1}0.00000${2}")
            return texts.str.replace(".", ",", literal=True) if decimal == "," else texts
        if cells.dtype.is_integer() or cells.name in harmless:
            return cells
        cells, count = disarm_formulas(as_text(cells))
        guarded += count
        return cells

    def line(cells: Sequence[str]) -> bytes:
        row = [cell or None for cell in cells] + [None] * (frame.width - len(cells))
        return lines(split_rows(text(pl.Series(row, dtype=pl.String)), len(row)))

    with path.open("wb") as file:
        file.write("\ufeff".encode())  # without it, Excel does not take the file for UTF-8
        file.writelines(map(line, (*table.preamble, table.headings)))
        for rows, aside in table.parts(max(200, 4 * CHUNK_CELLS // frame.width)):
            report_progress("Writing the table", rows.start / max(1, frame.height))
            file.write(lines(list(map(text, frame.slice(rows.start, len(rows))))))
            file.writelines(map(line, aside))
    note = (
        f"An apostrophe was put before {counted(guarded, 'cell')} that a spreadsheet would run as a formula."
    )
    return [Note(note, "formulas_disarmed", values={"count": guarded})] if guarded else []


def disarm_formulas(texts: pl.Series) -> tuple[pl.Series, int]:
    """The texts with an apostrophe before each formula, and how many there were."""
    rows = texts.str.contains(f"(?s){_FORMULA}").arg_true()
    if len(rows):
        rows = rows.filter(~is_number(texts.gather(rows)))
    return (texts.clone().scatter(rows, "'" + texts.gather(rows)) if len(rows) else texts), len(rows)


def _without_formulas(table: Outgoing) -> set[str]:
    """The positions of columns that need no search. Among numbers, only an unread cell can be a formula."""
    whole, gappy = set(), {}
    for cells, numbers in zip(table.frame, table.numbers, strict=True):
        if numbers is not None and cells.dtype == pl.String and (gaps := np.isnan(numbers)).any():
            gappy[cells.name] = cells.filter(pl.Series(gaps))
        elif numbers is not None and cells.dtype == pl.String:
            whole.add(cells.name)
    return whole if gappy and disarm_formulas(pl.concat(gappy.values()))[1] else whole | set(gappy)
