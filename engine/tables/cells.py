"""Cells of any type as text, and as columns."""

from collections.abc import Sequence

import numpy as np
import polars as pl

CHUNK_CELLS = 2**17


def as_text(cells: pl.Series) -> pl.Series:
    """Every cell as people write it, with all its digits."""
    if cells.dtype == pl.String:
        return cells
    if cells.dtype.is_float():
        return cells.cast(pl.String).str.strip_suffix(".0")
    if cells.dtype == pl.Duration:
        return cells.dt.to_string("polars")
    if cells.dtype == pl.Binary:
        return cells.bin.encode("hex")
    if cells.dtype.is_nested():
        return pl.Series([None if cell is None else str(cell) for cell in cells.to_list()], dtype=pl.String)
    if cells.dtype.is_temporal():
        return cells.dt.to_string().str.replace(r"\.0+(\+|-|$)", "${1}")
    return cells.cast(pl.String)


def is_blank(texts: pl.Series) -> pl.Series:
    return (texts.str.strip_chars() == "").fill_null(True)


def spread_sample(cells: pl.Series, size: int) -> pl.Series:
    """At most `size` cells from all over the column, the same ones each time."""
    if len(cells) <= size:
        return cells
    golden_steps = np.arange(size) * 0.6180339887498949 % 1  # a fixed stride could fall in step with the rows
    return cells.gather(np.unique((golden_steps * len(cells)).astype(np.int64)))


def split_rows(flat: pl.Series, width: int) -> list[pl.Series]:
    """The columns of a table whose cells are given row after row."""
    height = len(flat) // width
    by_column = flat.gather(np.arange(height * width).reshape(height, width).T.ravel())
    return [by_column.slice(index * height, height) for index in range(width)]


def frame_of(columns: Sequence[pl.Series]) -> pl.DataFrame:
    """The columns side by side, named by position, since a source's own names may repeat."""
    return pl.DataFrame([cells.alias(str(index)) for index, cells in enumerate(columns)])


def frame_of_rows(rows: Sequence[Sequence[str | None]], width: int) -> pl.DataFrame:
    """Rows of at most `width` texts. Short rows end in empty cells."""
    flat: list[str | None] = []
    for row in rows:
        flat += row
        flat += [None] * (width - len(row))
    return frame_of(split_rows(pl.Series(flat, dtype=pl.String).replace("", None), width))
