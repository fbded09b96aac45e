"""A table as it was read: the source's own cells, and the numbers that they stand for."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from engine.support.arrays import Flags, Floats, Labels
from engine.support.notes import Note
from engine.tables.categories import number_categories, text_categories
from engine.tables.cells import as_text

Kind: TypeAlias = Literal["number", "category", "text", "date", "duration"]
Hint: TypeAlias = Literal["", "category", "name", "known", "ignored", "annotation"]
Coding: TypeAlias = tuple[Labels, tuple[str, ...]]
"""A code for each row, -1 where the cell is missing, and the name of each code."""


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None means that the reader finds it out."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None  # counted from 1; 0 means that there is no header
    sheet: str | None = None
    transpose: bool = False
    missing_codes: tuple[str, ...] = ()
    keep_codes: bool = False  # whether 999 or -99, far outside its column, is a value
    keep_rows: bool = False  # whether annotations, detection limits and aggregates are data
    day_first: bool | None = None  # for dates such as 01/02/2024 that their column does not settle
    dash_is_zero: bool | None = None


@dataclass(frozen=True)
class Codebook:
    """What an SPSS, Stata or SAS file declares about a column's values. Values are given as text."""

    labels: tuple[tuple[str, str], ...] = ()
    """Each value with its words."""
    missing: tuple[tuple[str, str], ...] = ()
    """The lowest and highest value of each range that means "missing"."""
    measure: str = ""
    display: str = ""


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    """Tidy, and unique in its table."""
    cells: pl.Series
    kind: Kind
    numbers: Floats | None
    """Of a number, a duration (seconds) or a date (days since 1970). NaN where missing or unreadable."""
    missing: int
    heading: str | None = None
    """The name exactly as in the source; None if the source has no header."""
    hint: Hint = ""
    """What the file itself says that the column is for."""
    missing_marks: tuple[str, ...] = ()
    """The texts that mean "missing": all such in a column of words, and among numbers the codes found."""
    levels: tuple[str, ...] = ()
    """Its values in words, lowest first, if they have an order."""
    label: str = ""
    """What it measures: a variable label, or a survey's question."""
    unit: str = ""
    coding: Coding | None = None
    """Its categories, where the cells alone do not give them."""
    codebook: Codebook | None = None

    def text(self, row: int) -> str:
        if self.codebook and self.coding and self.coding[0][row] >= 0:
            return self.coding[1][int(self.coding[0][row])]
        cell = self.cells[int(row)] if self.cells.dtype == pl.String else as_text(self.cells.slice(row, 1))[0]
        return "" if cell is None else str(cell)

    def categories(self) -> Coding:
        """In the order of the levels or of the value labels, and else sorted."""
        return self.coding or self._categories

    def blanks(self) -> Flags:
        return self.categories()[0] < 0 if self.numbers is None else np.isnan(self.numbers)

    @cached_property
    def _categories(self) -> Coding:
        if self.numbers is None:
            return text_categories(as_text(self.cells), self.missing_marks)
        return number_categories(self.numbers, self.cells)


@dataclass(frozen=True)
class AsideRow:
    """A row of the source that is not data, and comes back in an export."""

    place: int
    """How many rows of data come before it; -1 above the header."""
    cells: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    path: Path | None
    columns: tuple[Column, ...]
    row_count: int
    options: ReadOptions = field(default_factory=ReadOptions)
    """As they were resolved. Those that do not apply to the format stay None."""
    sheets: tuple[str, ...] = ()
    assumed: str = ""
    notes: tuple[Note, ...] = ()
    aside: tuple[AsideRow, ...] = ()
