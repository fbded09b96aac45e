"""A Table as bytes and back, for projects."""

import io
from dataclasses import asdict
from typing import Any

import polars as pl

from engine.tables.reading import read_pasted
from engine.tables.table import ReadOptions, Table


def table_to_bytes(table: Table) -> tuple[bytes, dict[str, Any]]:
    buffer = io.BytesIO()
    pl.DataFrame({column.name: column.cells for column in table.columns}).write_parquet(buffer)
    return buffer.getvalue(), {"name": table.name, "options": asdict(table.options)}


def table_from_bytes(data: bytes, description: dict[str, Any]) -> Table:
    codes = tuple(description["options"]["missing_codes"])
    return read_pasted(pl.read_parquet(data).write_csv(), ReadOptions(missing_codes=codes))
