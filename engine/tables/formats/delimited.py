"""CSV, TSV and space-separated text."""

import csv
import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import polars as pl

from engine.errors import InputError
from engine.jobs import check_cancelled, report_progress
from engine.support.notes import Note
from engine.support.threads import map_tasks
from engine.support.wording import counted
from engine.tables.cells import frame_of_rows, is_blank
from engine.tables.formats.dialect import (
    NO_SEPARATOR,
    SEPARATORS,
    WHITESPACE,
    Dialect,
    find_dialect,
    usual_width,
)
from engine.tables.inference.asides import end_of_preamble
from engine.tables.inference.layout import Layout, lay_out
from engine.tables.limits import check_shape
from engine.tables.source import RawColumn, Source
from engine.tables.table import ReadOptions

_LINE_END = r"\r\n|\r|\n"
_ARABIC_COMMAS = re.compile(r"(?:[^،,;\t|\n]*،[^,;\t|\n]*(?:\n|$)){2}")
_NAME_HEADING = re.compile(r"(^|[ _])(id|name)$", re.IGNORECASE)
_MARKUP = re.compile(r'\s*(<(\?xml|!doctype|html|table|meta)|\[\s*[{\[]|\{\s*")', re.IGNORECASE)


def read_delimited(pieces: list[str], options: ReadOptions) -> Source:
    if options.separator is None and _MARKUP.match(pieces[0]):
        raise InputError("It is a web page, XML or JSON, not a table. Save it as CSV or xlsx.")
    if _ARABIC_COMMAS.match(pieces[0]):
        pieces = [piece.replace("،", ",") for piece in pieces]
    if "\r\r\n" in pieces[0][:10_000]:  # a Windows file that was given Windows line ends once more
        pieces = [piece.replace("\r\r\n", "\r\n") for piece in pieces]
    start = end_of_preamble(pieces[0])
    dialect = find_dialect([pieces[0][start:], *pieces[1:]], options.separator)
    if dialect.separator == WHITESPACE and not start:
        pieces = [_without_hash_before_names(pieces[0], dialect), *pieces[1:]]
    sample = dialect.first_rows(pieces[0][:start], whole=True) + dialect.first_rows(pieces[0][start:])
    grid = _grid(pieces, dialect, _width(sample, pieces))
    layout = lay_out(grid, options, even=dialect.separator == WHITESPACE)

    def line_of(row: int) -> int:
        above = grid.head(int(layout.rows[row]))
        return above.height + 1 + sum(int(cells.str.count_matches(_LINE_END).sum()) for cells in above)

    columns, notes = _fitted(layout, sample, dialect, pieces[0], line_of)
    if columns and not pieces[-1].endswith(("\n", "\r")):
        notes += _cut_off_notes(pieces[-1], dialect, layout, grid.height, len(columns))
    name = SEPARATORS.get(dialect.separator, dialect.separator).lower()
    phrase = "one column" if dialect.separator == NO_SEPARATOR else f"separated by {name.removesuffix('s')}s"
    resolved = replace(options, separator=dialect.separator, sheet=None)
    return replace(layout, columns=columns).source(resolved, phrase, *notes)


def _width(sample: list[list[str]], pieces: list[str]) -> int:
    """The rows of a triangle go on growing past the sample."""
    if len(sample) > 50 and all(len(b) == len(a) + 1 for a, b in pairwise(sample[-50:])):
        return max(sum(piece.count("\n") for piece in pieces) + 2, *map(len, sample))
    return max([1, *map(len, sample)])


def _without_hash_before_names(text: str, dialect: Dialect) -> str:
    """NumPy and gnuplot write the header as a comment, whose # would count as a name."""
    comments = re.match(r"(?:#.*\n)*(#)[ \t].*\n", text)
    rows = dialect.first_rows(text) if comments else []
    if comments and len(rows) > (at := comments[0].count("\n")) and len(rows[at - 1]) == len(rows[at]) + 1:
        return text[: comments.start(1)] + text[comments.end(1) :]
    return text


def _grid(pieces: list[str], dialect: Dialect, width: int) -> pl.DataFrame:
    """Every row of the file as text. One more column gathers what does not fit in `width`."""
    start = pieces[0][:200_000]
    lines = max(start.count("\n"), start.count("\r"))
    check_shape(lines * sum(map(len, pieces)) // max(1, len(start)), width)
    step = 1 + width // 500  # each parse has a cost for every column

    def parse(index: int) -> pl.DataFrame:
        report_progress("Reading the rows", 0.2 + 0.4 * index / len(pieces))
        text = dialect.tidied("".join(pieces[index : index + step]))
        frame = None if dialect.padded else _parse_regular(text, dialect.separator, width)
        return _parse_any(text, dialect, width, pieces[:index]) if frame is None else frame

    frames = map_tasks(parse, range(0, len(pieces), step))
    return frames[0] if len(frames) == 1 else pl.concat(frames, how="diagonal", rechunk=False)


def _parse_regular(text: str, separator: str, width: int) -> pl.DataFrame | None:
    """The quick way, for text that keeps to the rules of CSV. None for other text."""
    mark = f"\\x{ord(separator):02x}"
    if '"' in text:
        cell = rf'(?:(?:"[^"]*")+|[^"\r\n{mark}]*)'
        if not pl.Series([text]).str.contains(rf"^(?:{cell}(?:{mark}|\r?\n))*{cell}$")[0]:
            return None
    elif "\r" in text and pl.Series([text]).str.contains(r"\r(?:[^\n]|$)")[0]:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    names = separator.join(f'"{index}"' for index in range(width))
    try:
        return pl.read_csv(f"{names}\n{text}".encode(), separator=separator, infer_schema=False)
    except pl.exceptions.PolarsError:
        return None


def _parse_any(text: str, dialect: Dialect, width: int, earlier: list[str]) -> pl.DataFrame:
    """As a spreadsheet would, but a quote that swallows the following lines is refused."""
    reader, done = dialect.reader(text), 0
    lines = re.findall(rf"[^\r\n]*(?:{_LINE_END}|$)", text) if '"' in text else []
    rows: list[list[str]] = []
    try:
        for row in reader:
            if reader.line_num > done + 1:
                list(dialect.reader("".join(lines[done : reader.line_num]), strict=True))
            done = reader.line_num
            rows.append(row if len(row) <= width else [*row[:width], "".join(row[width:])])
            if len(rows) % 5000 == 0:
                check_cancelled()
    except csv.Error:
        line = done + 1 + sum(len(re.findall(_LINE_END, piece)) for piece in earlier)
        raise InputError(
            f'Line {line:,} opens a quotation mark (") that is not closed. Close or remove it.'
        ) from None
    return frame_of_rows(rows, width + 1)


def _fitted(
    layout: Layout, sample: list[list[str]], dialect: Dialect, text: str, line_of: Callable[[int], int]
) -> tuple[list[RawColumn], list[Note]]:
    """The columns that the header has. A row with more cells would put values under wrong names."""
    columns, notes = layout.columns, list[Note]()
    if not len(layout.rows):
        return columns, notes
    width = usual = usual_width(sample[int(layout.rows[0]) :])
    if 0 < layout.header_row <= len(sample):
        width = len(sample[layout.header_row - 1])
        # R leaves out the heading of its row names. Unquoted, a comma may be part of a number instead.
        one_short = usual == width + 1 and _has_row_names(columns[0].cells, columns[width].cells)
        if one_short and (dialect.separator != "," or '\n"' in text or not _may_be_split(columns[:usual])):
            shifted = [replace(a, cells=b.cells) for a, b in pairwise(columns)]
            columns, width = [RawColumn("", columns[0].cells, "name"), *shifted], usual
            told = "The header is one name short, so the first column was taken as row names."
            notes.append(Note(told, "header_one_short"))
    elif layout.header_row:
        width = max(usual, *(index + 1 for index, column in enumerate(columns) if column.heading), 0)
    extra = [rows[0] for column in columns[width:] if len(rows := (~is_blank(column.cells)).arg_true())]
    if extra:
        raise InputError(
            f"Line {line_of(min(extra)):,} has more cells than the table's {counted(width, 'column')}. "
            "Put quotes round a cell that holds the separator, or choose another separator or header row."
        )
    columns = columns[:width]
    if dialect.separator == WHITESPACE and len(short := columns[-1].cells.is_null().arg_true()) and width > 1:
        raise InputError(
            f"Line {line_of(short[0]):,} has fewer cells than the table's {width:,} columns, and spaces "
            "do not show which are missing. Write NA in their place, or choose another separator."
        )
    return columns, notes


def _has_row_names(first: pl.Series, last: pl.Series) -> bool:
    return not is_blank(last).all() and first.n_unique() == len(first)


def _may_be_split(columns: list[RawColumn]) -> bool:
    """Whether the extra cell may come from a comma in a number or a name, as in 42,300 or 1,5."""
    if _NAME_HEADING.search(columns[0].heading or ""):
        return True
    tops = [column.cells.head(200).drop_nulls() for column in columns[:200]]
    if tops[1].str.starts_with(" ").all() and not tops[-1].str.starts_with(" ").any():
        return True
    grouped = (
        a.str.contains(r"^\W*[1-9]\d{0,2}$").all() and b.str.contains(r"^\d{3}(\.\d\d)?$").all()
        for a, b in pairwise(tops[1:])
    )
    has_points = any(cells.str.contains(r"\d\.\d").any() for cells in tops)
    return (not has_points and len(columns) < 4) or (any(grouped) and len(columns) < 10)


def _cut_off_notes(text: str, dialect: Dialect, layout: Layout, height: int, width: int) -> list[Note]:
    last_line = text[max(text.rfind("\n"), text.rfind("\r")) + 1 :]
    if len(layout.rows) and layout.rows[-1] == height - 1 and last_line.count('"') % 2 == 0:
        for row in dialect.first_rows(last_line):
            if len(row) < width:
                text = f"The last row has only {len(row):,} of {width:,} cells. The file may be cut off."
                return [Note(text, "cut_off", "check", values={"cells": len(row), "width": width})]
    return []
