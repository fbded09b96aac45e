"""Which cells of text can be stored as numbers in a typed file without changing what they say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from engine.jobs import check_cancelled
from engine.support.arrays import Array, Flags, Floats
from engine.support.threads import map_chunks
from engine.tables.cells import CHUNK_CELLS

_PLAIN = r"^-?(0|[1-9][0-9]*)([.,][0-9]+)?([eE][-+]?[0-9]+)?$"
IDENTIFIER = r"^(0[0-9]+|-?[0-9]{16,}([.,]0*)?|-0)$"  # a number would drop the zeros, or the digits after 15
_TOO_PRECISE = r"^-?[0.,]*[1-9]([.,]?[0-9]){16}[0-9.,]*[1-9]0*$"  # more than the 17 digits of a float
_LONGEST = 25  # as NumPy writes a float
_MOST_DECIMALS = 15


@dataclass(frozen=True, eq=False)
class Numerals:
    """A value for each cell of a column."""

    numbers: Floats
    """NaN unless the cell is a plain numeral. A column with a code such as 00420 has none."""
    places: Array
    """The digits after the decimal mark: 0 for a whole number, and -1 where there is an exponent."""
    padded: Flags
    """Whether the decimals end in 0."""
    empty: Flags

    def typed(self, texts: pl.Series) -> pl.Series:
        """The column as numbers if none of its cells is the worse for it, and else as it is."""
        places = self.places[~self.empty]
        if not len(places) or (np.isnan(self.numbers) & ~self.empty).any():
            return texts
        numbers = pl.Series(self.numbers, nan_to_null=True)
        if not places.any():
            return numbers.cast(pl.Int64)
        if not (self.padded & (self.places > 1)).any():  # 3.0 is how a float is written, and 1.50 is not
            return numbers
        if places.min() == places.max() <= _MOST_DECIMALS:
            return texts.str.replace(",", ".", literal=True).cast(
                pl.Decimal(38, int(places[0])), strict=False
            )
        return texts


def find_numerals(frame: pl.DataFrame, read_as: Sequence[Floats | None]) -> list[Numerals | None]:
    """`read_as` gives, for each column of numbers, what its cells were read as. Other columns get None."""
    texts = [
        (at, cells, numbers)
        for at, (cells, numbers) in enumerate(zip(frame.get_columns(), read_as, strict=True))
        if numbers is not None and cells.dtype == pl.String and len(cells)
    ]
    found: list[Numerals | None] = [None] * frame.width

    def batch(start: int, stop: int) -> None:
        positions, cells, readings = zip(*texts[start:stop], strict=True)
        facts = _facts(pl.concat(cells), np.concatenate(readings))
        numbers, places, padded, empty, codes = (fact.reshape(stop - start, -1) for fact in facts)
        numbers[codes.any(axis=1)] = np.nan
        for index, at in enumerate(positions):
            found[at] = Numerals(numbers[index], places[index], padded[index], empty[index])

    map_chunks(batch, len(texts), CHUNK_CELLS // max(1, frame.height))  # short columns go many at a time
    return found


def _facts(texts: pl.Series, read_as: Floats) -> list[Array]:
    text, read = pl.col("text").fill_null(""), pl.col("read")
    value = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    # 1,234 may have been read as a thousand and more. A declared missing code was read as NaN.
    as_read = (value == read) | (read.is_nan() & value.is_finite())
    length = text.str.len_bytes().cast(pl.Int32)
    plain = as_read & text.str.contains(_PLAIN) & ~text.str.contains(_TOO_PRECISE) & (length <= _LONGEST)
    after_mark = (length - 1 - text.str.find("[.,]")).fill_null(0)
    places = pl.when(text.str.contains("[eE]")).then(-1).otherwise(after_mark).cast(pl.Int32)
    frame, parts = pl.DataFrame({"text": texts, "read": read_as}), []
    for chunk in frame.iter_slices(CHUNK_CELLS // 2):
        check_cancelled()
        parts.append(
            chunk.select(
                number=pl.when(plain).then(value),
                places=places,
                zero=text.str.ends_with("0"),
                empty=length == 0,
                code=text.str.contains(IDENTIFIER),
            )
        )
    numbers, counts, zeros, empty, codes = (fact.to_numpy(writable=True) for fact in pl.concat(parts))
    return [numbers, counts, zeros & (counts > 0), empty, codes]
