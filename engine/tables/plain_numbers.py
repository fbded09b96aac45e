"""Which cells of text can be stored as numbers in a typed file without changing what they say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from engine.jobs import check_cancelled
from engine.support.arrays import Array, Flags, Floats
from engine.support.threads import map_chunks
from engine.tables.cells import CHUNK_CELLS

_PLAIN = r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?$"
_WITH_EXPONENT = _PLAIN.replace("$", "[eE][-+]?[0-9]+$")
IDENTIFIER = r"^(0[0-9]+|-?[0-9]{16,}([.,]0*)?|-0)$"  # a number would drop the zeros, or the digits after 15
_TOO_PRECISE = r"^-?[0.,]*[1-9]([.,]?[0-9]){16}[0-9.,]*[1-9]0*$"  # more than the 17 digits of a float
_LONGEST = 25  # as NumPy writes a float
MOST_DECIMALS = 15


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
        if places.min() == places.max() <= MOST_DECIMALS:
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
    parts = []
    for start in range(0, len(texts), CHUNK_CELLS // 2):
        check_cancelled()
        part = slice(start, start + CHUNK_CELLS // 2)
        parts.append(_facts_of_chunk(texts[part].fill_null(""), read_as[part]))
    return [np.concatenate(each) for each in zip(*parts, strict=True)]


def _facts_of_chunk(texts: pl.Series, read_as: Floats) -> list[Array]:
    """Each pattern is tried only on the cells that could match it."""

    def matching(pattern: str, among: Flags) -> Flags:
        found = np.zeros(len(texts), bool)
        found[among] = texts.filter(pl.Series(among)).str.contains(pattern).to_numpy()
        return found

    if texts.str.contains(",", literal=True).any():
        texts = texts.str.replace(",", ".", literal=True)
    values = texts.cast(pl.Float64, strict=False).to_numpy()
    lengths = texts.str.len_bytes().to_numpy().astype(np.int32)
    marks = texts.str.find(".", literal=True).cast(pl.Int32).fill_null(-1).to_numpy()
    # 1,234 may have been read as a thousand and more. A declared missing code was read as NaN.
    as_read = (values == read_as) | (np.isnan(read_as) & np.isfinite(values))
    plain = matching(_PLAIN, as_read & (lengths <= _LONGEST))
    exponent = matching(_WITH_EXPONENT, as_read & ~plain & (lengths <= _LONGEST))
    plain = (plain | exponent) & ~matching(_TOO_PRECISE, lengths > 17)
    places = np.where(exponent, -1, np.where(marks < 0, 0, lengths - 1 - marks))
    padded = texts.str.ends_with("0").to_numpy() & (places > 0)
    codes = matching(IDENTIFIER, (marks < 0) | (lengths > 16))
    return [np.where(plain, values, np.nan), places, padded, lengths == 0, codes]
