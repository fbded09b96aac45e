"""A Table as bytes and back, for projects. The cells are stored; their numbers are derived again."""

import io
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

from engine.tables.cells import frame_of
from engine.tables.formats.matrices import read_parquet
from engine.tables.inference.column_types import Interpreter
from engine.tables.reading import check_options, damage_reported
from engine.tables.source import RawColumn
from engine.tables.table import Hint, ReadOptions, Table


def table_to_bytes(table: Table) -> tuple[bytes, dict[str, Any]]:
    """Parquet, and a description that JSON can hold."""
    buffer = io.BytesIO()
    frame_of([column.cells for column in table.columns]).write_parquet(buffer, statistics=False)
    return buffer.getvalue(), {
        "name": table.name,
        "path": table.path and str(table.path),
        "headings": [column.heading for column in table.columns],
        "hints": [column.hint for column in table.columns],
        "options": {**asdict(table.options), "missing_codes": list(table.options.missing_codes)},
        "sheets": list(table.sheets),
        "assumed": table.assumed,
        "notes": list(table.notes),
    }


def table_from_bytes(data: bytes, description: dict[str, Any]) -> Table:
    with damage_reported("stored table", "Open an earlier copy, or the original data."):
        stored = description["options"]
        options = ReadOptions(**{**stored, "missing_codes": _texts(stored["missing_codes"])})
        check_options(options)
        source = read_parquet(data, options, None)
        headings, hints, path = description["headings"], description["hints"], description["path"]
        name, assumed = _texts([description["name"], description["assumed"]])
        _texts([text for text in (*headings, options.encoding, options.sheet) if text is not None])
        if not source.row_count or not set(hints) <= set(get_args(Hint)):
            raise ValueError
        raw = [
            RawColumn(heading, column.cells, hint)
            for heading, column, hint in zip(headings, source.columns, hints, strict=True)
        ]
        columns, _ = Interpreter(options.decimal or ".", True, options.missing_codes).interpret(raw)
        sheets, notes = _texts(description["sheets"]), _texts(description["notes"])
        return Table(
            name, Path(path) if path else None, columns, source.row_count, options, sheets, assumed, notes
        )


def _texts(values: object) -> tuple[str, ...]:
    if not isinstance(values, list | tuple) or not all(isinstance(value, str) for value in values):
        raise TypeError
    return tuple(values)
