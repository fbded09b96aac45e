"""Cells of any type as text, and as columns."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from engine.support.arrays import Ints

CHUNK_CELLS = 2**17
_GOLDEN_RATIO = 0.6180339887498949


def as_text(cells: pl.Series) -> pl.Series:
    """Every cell as people write it, with all its digits."""
    if cells.dtype == pl.String:
        return cells
    if cells.dtype.is_float():
        return cells.cast(pl.String).str.strip_suffix(".0")
    if cells.dtype == pl.Duration:
        return clock_texts(cells.dt.total_microseconds())
    if cells.dtype == pl.Binary:
        return cells.bin.encode("hex")
    if cells.dtype.is_nested():
        return pl.Series([None if cell is None else str(cell) for cell in cells.to_list()], dtype=pl.String)
    if cells.dtype.is_temporal():
        return cells.dt.to_string().str.replace(r"\.0+(\+|-|$)", "${1}")
    return cells.cast(pl.String)


def clock_texts(microseconds: pl.Series) -> pl.Series:
    """Lengths of time as 25:00:01."""
    size = pl.col("length").abs()
    minutes, seconds = ((size // step % 60).cast(pl.String).str.zfill(2) for step in (60 * 10**6, 10**6))
    fraction = "." + (size % 10**6).cast(pl.String).str.zfill(6)
    text = pl.concat_str(
        pl.when(pl.col("length") < 0).then(pl.lit("-")).otherwise(pl.lit("")),
        pl.concat_str(size // (3600 * 10**6), minutes, seconds, separator=":"),
        fraction.str.strip_chars_end("0").str.strip_suffix("."),
    )
    return microseconds.alias("length").to_frame().select(text).to_series()


def is_blank(texts: pl.Series) -> pl.Series:
    return (texts.str.strip_chars() == "").fill_null(True)


def spread_sample(cells: pl.Series, size: int) -> pl.Series:
    """At most `size` cells from all over the column, the same ones each time."""
    if len(cells) <= size:
        return cells
    golden_steps = np.arange(size) * _GOLDEN_RATIO % 1  # a fixed stride could fall in step with the rows
    return cells.gather(np.unique((golden_steps * len(cells)).astype(np.int64)))


def rows_at(frame: pl.DataFrame, rows: Ints) -> pl.DataFrame:
    """For rising rows that lie close together. A plain gather would first join a long frame's pieces."""
    return frame.slice(int(rows[0]), int(rows[-1] - rows[0]) + 1).gather(rows - rows[0])


def first_texts(cells: pl.Series, count: int) -> list[str]:
    """Those of the first cells that are not empty: a quick look, before a fair sample is worth taking."""
    return [text.strip() for text in as_text(cells.drop_nulls().head(count)).to_list()]


def once_for_each_text(texts: pl.Series, work: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """`work(texts)`, for slow work on a column whose texts repeat."""
    distinct = texts.drop_nulls().unique()
    if not len(distinct) or len(texts) < 1000 or 2 * len(distinct) > len(texts):
        return work(texts)
    done = work(distinct)
    return texts.replace_strict(distinct, done, default=None, return_dtype=done.dtype)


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
