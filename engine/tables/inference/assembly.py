"""The steps that every format shares, from raw columns to a Table."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from engine.errors import InputError
from engine.support.notes import Note
from engine.tables.cells import as_text
from engine.tables.inference.codes import without_codes
from engine.tables.inference.column_types import Interpreter
from engine.tables.inference.decimal_mark import choose_decimal
from engine.tables.inference.levels import with_declared_gaps, with_levels
from engine.tables.inference.stand_ins import StandIns
from engine.tables.inference.swapping import swap_notes, swapped
from engine.tables.inference.times import with_times
from engine.tables.inference.totals import aggregate_notes, find_totals, totals_notes
from engine.tables.source import RawColumn, Source
from engine.tables.table import AsideRow, Column, ReadOptions, Table


def assemble(source: Source, name: str, path: Path | None, row_limit: int | None) -> Table:
    if not source.row_count:
        raise InputError("It has no rows of data. Check that the table was saved in full.")
    if source.options.transpose:
        source = swapped(source)
    raw, aside = source.columns, source.aside
    if row_limit is not None:
        raw = [replace(column, cells=column.cells.head(max(1, row_limit))) for column in raw]
    decimal, is_sure = choose_decimal(source)
    codes = tuple(code.strip() for code in source.options.missing_codes)
    options = replace(source.options, decimal=decimal, missing_codes=codes)
    rules = replace(options, keep_codes=True) if source.is_square else options
    columns, doubts = interpret(raw, rules, decimal_is_sure=is_sure)
    if source.is_square:  # a diagonal is often crossed out, and any other empty pair is refused by name
        doubts = [
            note for note in doubts if note.code not in ("unreadable_cells", "dash_cells", "more_doubts")
        ]
    notes, assumed = list(source.notes), list(source.assumed)
    if options.header_row is not None:  # a table that a person may have laid out
        assumed.insert(-1 - options.transpose, "decimal comma" if decimal == "," else "decimal point")
    if options.header_row is not None and not source.is_square:
        totals, suspects = find_totals(columns, plain_only=options.keep_rows)
        if totals:
            aside = () if options.keep_rows else _with_rows_aside(aside, raw, totals)
            keep = ~np.isin(np.arange(len(raw[0].cells)), totals)
            raw = [replace(column, cells=column.cells.filter(pl.Series(keep))) for column in raw]
            columns, doubts = interpret(raw, rules, decimal_is_sure=is_sure)
        notes = [note for note in notes if not (totals and note.rows)]  # their rows have moved
        notes += totals_notes(totals, suspects) + aggregate_notes(columns) + swap_notes(source, columns)
    line = ", ".join(assumed) + "."
    return Table(
        name, path, columns, len(raw[0].cells), options, source.sheets, line, (*notes, *doubts), aside
    )


def _with_rows_aside(
    aside: Sequence[AsideRow], raw: Sequence[RawColumn], rows: Sequence[int]
) -> tuple[AsideRow, ...]:
    cells = zip(*(as_text(column.cells.gather(list(rows))).fill_null("") for column in raw), strict=True)
    every = sorted([*aside, *map(AsideRow, rows, cells)], key=lambda row: row.place)
    return tuple(replace(row, place=row.place - bisect_left(rows, row.place)) for row in every)


def interpret(
    raw: Sequence[RawColumn], options: ReadOptions, *, decimal_is_sure: bool
) -> tuple[tuple[Column, ...], list[Note]]:
    """What each column holds, and notes on what was doubtful."""
    stand_ins = StandIns(options.dash_is_zero)
    interpreter = Interpreter(options.decimal or ".", decimal_is_sure, options.missing_codes, stand_ins)
    read, doubts = interpreter.interpret(raw)
    columns, on_codes = list(map(with_declared_gaps, read)), list[Note]()
    if not options.keep_codes:
        columns, on_codes = without_codes(columns)
    columns, on_times = with_times(columns, options)
    return tuple(with_levels(columns)), [*doubts, *on_codes, *on_times]
