"""Which cells of text can be stored as numbers in a typed file without changing what they say."""

import numpy as np
import polars as pl

from engine.arrays import Floats
from engine.jobs import check_cancelled
from engine.tables.cells import CHUNK_CELLS

_PLAIN = r"^-?(0|[1-9][0-9]*)([.,][0-9]+)?([eE][-+]?[0-9]+)?$"
_IDENTIFIER = r"^(0[0-9]+|-?[0-9]{16,}([.,]0*)?|-0)$"  # a number would drop the zeros, or the digits after 15
_TOO_PRECISE = r"^-?[0.,]*[1-9]([.,]?[0-9]){16}[0-9.,]*[1-9]0*$"  # more than the 17 digits of a float
_LONGEST = 25  # as NumPy writes a float
_MOST_DECIMALS = 15


def plain_numbers(texts: pl.Series, read_as: Floats) -> pl.DataFrame:
    """For each cell its `number`, null unless it is a plain numeral, and its `decimals` if they end in 0.

    A column with a cell such as 00420 holds codes, and has no numbers at all.
    """
    text = pl.col("text")
    value = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    # 1,234 may have been read as a thousand and more. A declared missing code was read as NaN.
    as_read = (value == pl.col("read")) | (pl.col("read").is_nan() & value.is_finite())
    plain = as_read & text.str.contains(_PLAIN) & (text.str.len_bytes() <= _LONGEST)
    plain &= ~text.str.contains(_TOO_PRECISE)
    decimals = pl.when(text.str.ends_with("0")).then(text.str.extract(r"[.,]([0-9]+)$").str.len_bytes())
    parts = []
    for start in range(0, max(1, len(texts)), CHUNK_CELLS):
        check_cancelled()
        chunk = pl.DataFrame(
            {"text": texts.slice(start, CHUNK_CELLS), "read": read_as[start : start + CHUNK_CELLS]}
        )
        parts.append(
            chunk.select(
                number=pl.when(plain).then(value), decimals=decimals, code=text.str.contains(_IDENTIFIER)
            )
        )
    found = pl.concat(parts)
    return found.select(pl.when(~pl.col("code").any()).then("number").alias("number"), "decimals")


def typed_column(cells: pl.Series, read_as: Floats | None) -> pl.Series:
    """The column as numbers if none of its cells is the worse for it, and else as it is."""
    if read_as is None or cells.dtype != pl.String or np.isnan(read_as).all():
        return cells
    numbers, decimals = plain_numbers(cells, read_as)
    if numbers.null_count() > cells.null_count() + (cells == "").sum():
        return cells
    if not cells.str.contains_any([".", ",", "e", "E"]).any():
        return numbers.cast(pl.Int64)
    if not (decimals > 1).any():  # 3.0 is how a float is written, and 1.50 is not
        return numbers
    places = cells.str.extract(r"[.,]([0-9]+)$").str.len_bytes()
    if places.null_count() == numbers.null_count() and places.min() == places.max():
        scale = int(places.drop_nulls()[0])
        if scale <= _MOST_DECIMALS:
            return cells.str.replace(",", ".", literal=True).cast(pl.Decimal(38, scale), strict=False)
    return cells
