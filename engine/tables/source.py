"""What the reader of each format hands over: cells and headings, not yet interpreted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from engine.errors import InputError
from engine.support.notes import Note
from engine.support.wording import excerpt, some_of
from engine.tables.table import AsideRow, Codebook, Hint, ReadOptions


@dataclass(frozen=True, eq=False)
class RawColumn:
    heading: str | None
    cells: pl.Series
    hint: Hint = ""
    name: str | None = None
    """To go by, if not the heading."""
    label: str = ""
    unit: str = ""
    codebook: Codebook | None = None

    def holding(self, cells: pl.Series) -> "RawColumn":
        """Several times as fast as `replace`, which tells in a table of 20,000 columns."""
        return RawColumn(self.heading, cells, self.hint, self.name, self.label, self.unit, self.codebook)


@dataclass(frozen=True, eq=False)
class Source:
    columns: Sequence[RawColumn]
    options: ReadOptions
    """With what the reader found out filled in."""
    assumed: tuple[str, ...]
    """Phrases for the line that says how the file was read."""
    notes: tuple[Note, ...] = ()
    sheets: tuple[str, ...] = ()
    aside: tuple[AsideRow, ...] = ()
    is_square: bool = False
    """Whether its columns stand for the same things as its rows."""

    @property
    def row_count(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0


def chosen_sheet(options: ReadOptions, sheets: Sequence[str]) -> str | None:
    if options.sheet is not None and options.sheet not in sheets:
        present = some_of([excerpt(sheet) for sheet in sheets])
        raise InputError(f"It has no sheet {excerpt(options.sheet)}. Choose from {present}.")
    return options.sheet


def self_described(options: ReadOptions) -> ReadOptions:
    """The options that still apply to a format that says where its columns are."""
    return replace(options, encoding=None, separator=None, header_row=None, sheet=None)
