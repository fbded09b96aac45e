"""A Table as bytes and back, for projects. All that was inferred is stored, so nothing is guessed again."""

import io
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any, cast, get_args

import numpy as np
import polars as pl

from engine.jobs import check_cancelled
from engine.support.arrays import Floats
from engine.support.documents import Section
from engine.support.stored_notes import note_entries, read_notes
from engine.tables.cells import frame_of
from engine.tables.formats.matrices import read_parquet
from engine.tables.inference.column_types import Interpreter
from engine.tables.limits import MOST_COLUMNS
from engine.tables.options import check_options, read_options
from engine.tables.reading import damage_reported
from engine.tables.source import RawColumn
from engine.tables.table import AsideRow, Codebook, Column, Hint, Kind, Table


def table_to_bytes(table: Table) -> tuple[bytes, dict[str, Any]]:
    """Parquet, and a description for JSON. Codes, and numbers that no cast gives, follow the cells."""
    stored, entries = [column.cells for column in table.columns], []
    for column in table.columns:
        check_cancelled()
        entry = _column_entry(column)
        if column.numbers is not None and (
            column.kind != "number" or not np.array_equal(column.numbers, _cast(column.cells), True)
        ):
            entry["numbers"] = len(stored)
            stored.append(pl.Series(column.numbers))
        if column.coding:
            entry |= {"codes": len(stored), "categories": list(column.coding[1])}
            stored.append(pl.Series(column.coding[0]))
        entries.append(entry)
    buffer = io.BytesIO()
    frame_of(stored).write_parquet(buffer, statistics=False)
    return buffer.getvalue(), {
        "name": table.name,
        "path": table.path and str(table.path),
        "columns": entries,
        "options": {**asdict(table.options), "missing_codes": list(table.options.missing_codes)},
        "sheets": list(table.sheets),
        "assumed": table.assumed,
        "notes": [{**entry, "rows": list(entry["rows"])} for entry in note_entries(table.notes)],
        "aside": [{"place": row.place + 1, "cells": list(row.cells)} for row in table.aside],
    }


def upgrade_description(description: dict[str, Any]) -> dict[str, Any]:
    """From version 1, which stored only cells. Its columns have no kind, so they are read by its rules."""
    with _damage_reported():
        pairs = zip(description["headings"], description["hints"], strict=True)
        return {
            **{key: value for key, value in description.items() if key not in ("headings", "hints")},
            "columns": [{"heading": heading, "hint": hint} for heading, hint in pairs],
            "notes": [{"text": text} for text in description["notes"]],
        }


def table_from_bytes(data: bytes, description: dict[str, Any]) -> Table:
    with _damage_reported():
        stored = Section(description)
        if not description.keys() >= {"name", "columns", "options"}:
            raise ValueError
        options = read_options(stored.section("options"))
        check_options(options)
        series = [column.cells for column in read_parquet(data, options, None, 3 * MOST_COLUMNS).columns]
        entries = stored.sections("columns")
        if len(series) != len(entries) + sum(
            entry.has("numbers") + entry.has("codes") for entry in entries
        ) or not len(series[0]):
            raise ValueError
        raw = list(map(_raw_column, entries, series))
        if entries[0].has("kind"):
            columns = tuple(_read_column(*pair, series) for pair in zip(entries, raw, strict=True))
        else:
            columns, _ = Interpreter(options.decimal or ".", True, options.missing_codes).interpret(raw)
        if len({column.name for column in columns}) < len(columns):
            raise ValueError
        path = Path(stored.text("path")) if stored.has("path") else None
        aside = tuple(
            AsideRow(row.whole("place", maximum=len(series[0]) + 1) - 1, row.texts("cells"))
            for row in stored.sections("aside")
        )
        details = stored.texts("sheets"), stored.text("assumed"), read_notes(stored), aside
        return Table(stored.text("name"), path, columns, len(series[0]), options, *details)


def _damage_reported() -> AbstractContextManager[None]:
    return damage_reported("stored table", "Open an earlier copy, or the original data.")


def _cast(cells: pl.Series) -> Floats:
    if not (cells.dtype == pl.String or cells.dtype.is_numeric()):
        return np.full(len(cells), np.nan)
    return np.array(cells.cast(pl.Float64, strict=False).to_numpy())


def _column_entry(column: Column) -> dict[str, Any]:
    book = column.codebook
    facts = {
        "hint": column.hint,
        "missing_marks": list(column.missing_marks),
        "levels": list(column.levels),
        "label": column.label,
        "unit": column.unit,
        "codebook": book
        and {**vars(book), "labels": [*chain(*book.labels)], "missing": [*chain(*book.missing)]},
    }
    return {
        "name": column.name,
        "kind": column.kind,
        "missing": column.missing,
        "heading": column.heading,
        **{key: value for key, value in facts.items() if value},
    }


def _raw_column(entry: Section, cells: pl.Series) -> RawColumn:
    heading = entry.text("heading") if entry.has("heading") else None
    return RawColumn(heading, cells, cast(Hint, entry.choice("hint", get_args(Hint), "")))


def _read_column(entry: Section, raw: RawColumn, series: Sequence[pl.Series]) -> Column:
    kind, numbers, coding = cast(Kind, entry.choice("kind", get_args(Kind))), None, None
    missing = entry.whole("missing", maximum=len(raw.cells))
    if kind == "number" or entry.has("numbers"):
        numbers = _cast(series[entry.whole("numbers")] if entry.has("numbers") else raw.cells)
        if np.isinf(numbers).any() or np.count_nonzero(np.isnan(numbers)) != missing:
            raise ValueError
    if entry.has("codes"):
        coding = np.array(series[entry.whole("codes")].fill_null(-1), np.int32), entry.texts("categories")
        if not -1 <= coding[0].min() <= coding[0].max() < len(coding[1]):
            raise ValueError
    marks = entry.texts("missing_marks")
    return Column(
        *(entry.text("name"), raw.cells, kind, numbers, missing, raw.heading, raw.hint, marks),
        levels=entry.texts("levels"),
        label=entry.text("label", ""),
        unit=entry.text("unit", ""),
        coding=coding,
        codebook=_read_codebook(entry.section("codebook")) if entry.has("codebook") else None,
    )


def _read_codebook(section: Section) -> Codebook:
    labels, missing = (
        tuple(zip(texts[::2], texts[1::2], strict=True))
        for texts in map(section.texts, ("labels", "missing"))
    )
    return Codebook(labels, missing, section.text("measure", ""), section.text("display", ""))
