"""What the reader of each format hands over: cells and headings, not yet interpreted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from engine.errors import InputError
from engine.support.notes import Note
from engine.support.wording import listed
from engine.tables.cells import as_text, split_rows
from engine.tables.limits import check_shape
from engine.tables.numerals import is_number
from engine.tables.table import Hint, ReadOptions


@dataclass(frozen=True, eq=False)
class RawColumn:
    heading: str | None
    cells: pl.Series
    hint: Hint = ""


@dataclass(frozen=True, eq=False)
class Source:
    columns: Sequence[RawColumn]
    options: ReadOptions
    """With what the reader found out filled in."""
    assumed: tuple[str, ...]
    """Phrases for the line that says how the file was read."""
    notes: tuple[Note, ...] = ()
    sheets: tuple[str, ...] = ()

    @property
    def row_count(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0


def transposed(source: Source) -> Source:
    """Rows become columns. A first column of names becomes the header, and the header a column of names."""
    first, columns = source.columns[0], source.columns
    check_shape(len(columns), source.row_count + 1)
    headings: list[str | None] = [None] * source.row_count
    if len(columns) > 1 and (first.hint == "name" or not is_number(as_text(first.cells)).any()):
        headings, columns = as_text(first.cells).fill_null("").to_list(), columns[1:]
    one_type = len({column.cells.dtype for column in columns}) == 1
    flat = pl.concat(
        [column.cells if one_type else as_text(column.cells) for column in columns], rechunk=True
    )
    turned = list(map(RawColumn, headings, split_rows(flat, source.row_count)))
    if first.heading is not None:
        names = pl.Series([column.heading for column in columns], dtype=pl.String)
        turned.insert(0, RawColumn("" if first is columns[0] else first.heading, names, "name"))
    return replace(source, columns=turned, assumed=(*source.assumed, "rows and columns swapped"))


def some_of(items: Sequence[str], total: int | None = None) -> str:
    """The first few, and how many more there are."""
    more = (total or len(items)) - len(items[:5])
    return listed([*items[:5], f"{more:,} more"] if more else items)


def excerpt(text: str) -> str:
    """A cell or a name in quotation marks, short enough for a message."""
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in text[:200]).split())
    return f'"{line[:30]}…"' if len(line) > 30 else f'"{line}"'


def chosen_sheet(options: ReadOptions, sheets: Sequence[str]) -> str | None:
    if options.sheet is not None and options.sheet not in sheets:
        present = some_of([excerpt(sheet) for sheet in sheets])
        raise InputError(f"It has no sheet {excerpt(options.sheet)}. Choose from {present}.")
    return options.sheet


def self_described(options: ReadOptions) -> ReadOptions:
    """The options that still apply to a format that says where its columns are."""
    return ReadOptions(
        decimal=options.decimal, transpose=options.transpose, missing_codes=options.missing_codes
    )
