"""The steps that every format shares, from raw columns to a Table."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from engine.errors import InputError
from engine.support.notes import Note
from engine.tables.cells import spread_sample
from engine.tables.inference.column_types import Interpreter
from engine.tables.inference.totals import find_totals
from engine.tables.numerals import find_decimal
from engine.tables.source import RawColumn, Source, some_of, transposed
from engine.tables.table import Table


def assemble(source: Source, name: str, path: Path | None, row_limit: int | None) -> Table:
    if not source.row_count:
        raise InputError("It has no rows of data. Check that the table was saved in full.")
    if source.options.transpose:
        source = transposed(source)
    raw = source.columns
    if row_limit is not None:
        raw = [replace(column, cells=column.cells.head(max(1, row_limit))) for column in raw]
    decimal, is_sure = _decimal(source)
    codes = tuple(code.strip() for code in source.options.missing_codes)
    columns, doubts = Interpreter(decimal, is_sure, codes).interpret(raw)
    notes, assumed = list(source.notes), list(source.assumed)
    if source.options.header_row is not None:  # a table that a person may have laid out
        assumed.insert(-1 - source.options.transpose, "decimal comma" if decimal == "," else "decimal point")
        totals, suspects = find_totals(columns)
        if totals:
            keep = ~np.isin(np.arange(len(raw[0].cells)), totals)
            raw = [replace(column, cells=column.cells.filter(keep)) for column in raw]
            columns, doubts = Interpreter(decimal, is_sure, codes).interpret(raw)
            text = f"Skipped {_rows(totals)} of the data, for holding totals or averages of the others."
            notes.append(Note(text, "totals", values={"count": len(totals)}))
        if suspects:
            shifted = [row - sum(total < row for total in totals) for row in suspects]
            text = f"Kept {_rows(shifted)}, labelled as a total but not adding up. Remove what is not data."
            notes.append(Note(text, "doubtful_totals", "check", rows=shifted))
    options = replace(source.options, decimal=decimal, missing_codes=codes)
    line = ", ".join(assumed) + "."
    return Table(name, path, columns, len(raw[0].cells), options, source.sheets, line, (*notes, *doubts))


def _decimal(source: Source) -> tuple[str, bool]:
    """The decimal mark, and whether it is more than a guess."""
    if source.options.decimal is not None:
        return source.options.decimal, True
    sample = _sample(source.columns)
    if found := find_decimal(sample):
        return found, True
    # Only numbers like 1,234 or 1.234 are left. Commas are decimal where semicolons separate.
    semicolons = source.options.separator == ";"
    if sample.str.contains(r"^\W*\d+,\d{3}\W*$").any():
        return "," if semicolons else ".", False
    return ".", not semicolons


def _sample(columns: Sequence[RawColumn]) -> pl.Series:
    texts = [
        column.cells for column in columns[:: 1 + len(columns) // 200] if column.cells.dtype == pl.String
    ]
    return pl.concat(
        [pl.Series(dtype=pl.String), *(spread_sample(cells, 300) for cells in texts)], rechunk=True
    )


def _rows(rows: Sequence[int]) -> str:
    return f"row{'s' if len(rows) > 1 else ''} {some_of([f'{row + 1:,}' for row in rows])}"
