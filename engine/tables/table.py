"""A table as it was read: the source's own cells, and the numbers that they stand for."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeAlias

import polars as pl

from engine.support.arrays import Floats, Labels
from engine.support.notes import Note
from engine.tables.categories import number_categories, text_categories
from engine.tables.cells import as_text

Kind: TypeAlias = Literal["number", "category", "text", "date"]
Hint: TypeAlias = Literal["", "category", "name", "known", "ignored"]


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


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    """Tidy, and unique in its table."""
    cells: pl.Series
    kind: Kind
    numbers: Floats | None
    """Only for the kind "number". NaN where a cell is missing or unreadable."""
    missing: int
    heading: str | None = None
    """The name exactly as in the source; None if the source has no header."""
    hint: Hint = ""
    """What the file itself says that the column is for."""
    missing_marks: tuple[str, ...] = ()
    """The texts that mean "missing", in a column that is not of numbers."""

    def text(self, row: int) -> str:
        cell = self.cells[int(row)] if self.cells.dtype == pl.String else as_text(self.cells.slice(row, 1))[0]
        return "" if cell is None else str(cell)

    def categories(self) -> tuple[Labels, tuple[str, ...]]:
        """A code for each row, -1 where the cell is missing, and the name of each code, in sorted order."""
        return self._categories

    @cached_property
    def _categories(self) -> tuple[Labels, tuple[str, ...]]:
        if self.numbers is None:
            return text_categories(as_text(self.cells), self.missing_marks)
        return number_categories(self.numbers, self.cells)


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
