"""Opening a file of any supported format as a Table."""

from pathlib import Path

import numpy as np
import polars as pl

from engine.errors import InputError
from engine.tables.table import Column, ReadOptions, Table

SUFFIXES = {".csv": "Text table"}
ENCODINGS = {"utf-8": "UTF-8"}
SEPARATORS = {",": "Comma"}
_FIND_ALL = ReadOptions()


def read_table(path: Path | str, options: ReadOptions = _FIND_ALL, row_limit: int | None = None) -> Table:
    path = Path(path)
    try:
        return _read(path.read_bytes(), path.name, path, options, row_limit)
    except OSError as error:
        raise InputError(f"{path.name} cannot be opened: {error.strerror}.") from None


def read_pasted(text: str, options: ReadOptions = _FIND_ALL) -> Table:
    return _read(text.encode(), "Pasted cells", None, options, None)


def list_sheets(path: Path | str) -> tuple[str, ...]:
    return read_table(path, row_limit=1).sheets


def _read(data: bytes, name: str, path: Path | None, options: ReadOptions, row_limit: int | None) -> Table:
    frame = pl.read_csv(data, infer_schema=False, n_rows=row_limit, separator=options.separator or ",")
    columns = []
    for cells in frame:
        present = cells.set(cells.is_in(["NA", *options.missing_codes]).fill_null(False), None)
        numbers = present.cast(pl.Float64, strict=False)
        if numbers.null_count() == present.null_count():
            columns.append(Column(cells.name, cells, "number", np.array(numbers), numbers.null_count()))
        else:
            columns.append(Column(cells.name, cells, "category", None, cells.null_count()))
    return Table(name, path, tuple(columns), frame.height, options)
