"""Cutting the table out of a grid of text: titles above, units, empty rows and footnotes below."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from engine.errors import InputError
from engine.jobs import check_cancelled
from engine.support.arrays import Ints
from engine.support.notes import Note
from engine.support.wording import counted, listed
from engine.tables.cells import is_blank
from engine.tables.inference.header import Top, find_start
from engine.tables.numerals import is_missing_mark, is_number
from engine.tables.source import RawColumn, excerpt
from engine.tables.table import Hint

_FOOTER_ROWS = 40
_MOST_HEADER_ROWS = 3
_FOOTNOTE = re.compile(r"```|# |//|\*|©|\x1a|(sources?|notes?|quelle|منبع)\s*:|\(\d+ rows?", re.IGNORECASE)
_ORANGE_TYPES = {"c", "continuous", "d", "discrete", "s", "string", "text", "t", "time"}
_ORANGE_FLAGS = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=\S*)\s*)*")
_ORANGE_HINTS: dict[str, Hint] = {"c": "known", "i": "ignored", "w": "ignored", "m": "ignored"}


@dataclass(frozen=True, eq=False)
class Layout:
    header_row: int
    columns: list[RawColumn]
    rows: Ints
    """The grid's row for each row of data."""
    notes: tuple[Note, ...]

    @property
    def assumed(self) -> str:
        return f"names in row {self.header_row:,}" if self.header_row else "no header"


def lay_out(grid: pl.DataFrame, header_row: int | None, *, even: bool = False) -> Layout:
    """`header_row` is counted from 1, is 0 for no header, and is None to find it. For `even`, see Top."""
    if header_row and header_row > grid.height:
        raise InputError(f"It has no row {header_row:,} to take the names from. Choose another header row.")
    if grid.is_empty():
        return Layout(0, [], np.empty(0, np.int64), ())
    offset = header_row - 1 if header_row else 0
    top = Top.of(grid.slice(offset), even)
    start, has_header = (0, True) if header_row or _is_orange(top) else find_start(top)
    has_header &= header_row != 0
    if grid.width == 1 and not has_header and not _titles(grid, start):
        start = 0  # in one column, an empty first line is a missing value like any other
    notes = (
        [Note(f"Skipped {counted(above, 'row')} above the table.", "rows_above", values={"count": above})]
        if (above := _titles(grid, offset + start))
        else []
    )
    headings: list[str | None] = [None] * grid.width
    hints: list[Hint] = [""] * grid.width
    first = offset + start + has_header
    if has_header:
        headings = [*_headings(grid, offset + start)]
        if start == 0 and _is_orange(top):
            hints, first = list(map(_orange_hint, grid.row(offset + 1), grid.row(offset + 2))), first + 2
        elif top.rows:
            names, below = _completed(grid, offset + start, top, offset)
            headings = [*names]
            if extra := [f"{row + 1:,}" for row in range(first, below)]:
                rows_are = f"Rows {listed(extra)} describe" if len(extra) > 1 else f"Row {extra[0]} describes"
                text = f"{rows_are} the columns, and {'are' if len(extra) > 1 else 'is'} not data."
                notes.append(Note(text, "describing_rows", values={"count": len(extra)}))
            first = below
    body, rows = _without_gaps_and_footer(grid.slice(first), notes)
    columns = list(map(RawColumn, headings, body.get_columns(), hints))
    return Layout(offset + start + 1 if has_header else 0, columns, rows + first, tuple(notes))


def _titles(grid: pl.DataFrame, start: int) -> int:
    return start - len(_blank_rows(grid.head(start)))


def _headings(grid: pl.DataFrame, row: int) -> list[str]:
    """Where names are blank or repeat, a row of group names just above completes them."""
    names = [cell or "" for cell in grid.row(row)]
    groups = [(cell or "").strip() for cell in grid.row(row - 1)] if row else []
    if sum(map(bool, groups[1:])) == 0:
        return names
    given = [name for name in names if name]
    if len(set(given)) < len(given):
        return _joined(groups, names)
    return [name or above for name, above in zip(names, groups, strict=True)]


def _completed(grid: pl.DataFrame, header: int, top: Top, offset: int) -> tuple[list[str], int]:
    """The names, completed from rows of words below them, and the first row of data."""
    names, row = _headings(grid, header), header + 1
    for _ in range(_MOST_HEADER_ROWS):
        stacked = row > 1 and any(grid.row(row - 2)[1:])
        if stacked and _names_row_labels(names, top, row - offset):
            names = [name or cell or "" for name, cell in zip(names, grid.row(row), strict=True)]
        elif not top.describes_columns(row - offset):
            break
        elif len({names[at] for at in np.flatnonzero(top.numeric)} - {""}) < top.numeric.sum():
            names = _joined(names, [cell or "" for cell in grid.row(row)])
        row += 1
    return names, row


def _names_row_labels(names: list[str], top: Top, row: int) -> bool:
    """Below a header of several rows, pandas gives the names of its row labels a row of their own."""
    if row >= top.body[0] or not top.words[row, 0] or top.filled[row, top.numeric].any():
        return False
    return not any(names[at] for at in np.flatnonzero(top.filled[row]))


def _joined(groups: list[str], names: list[str]) -> list[str]:
    """A group's name stands above the first of its columns, or above each."""
    group, headings = "", []
    for name, above in zip(names, groups, strict=True):
        group = above or group
        headings.append(f"{group} {name}".strip() if name else above)
    return headings


def _is_orange(top: Top) -> bool:
    """Orange's .tab files have a row of types and a row of roles below the names."""
    if len(top.texts) < 3:
        return False
    types = [text for text in top.texts[1] if text]
    known = sum(text in _ORANGE_TYPES for text in types)
    spelt_out = any(len(text) > 1 and text in _ORANGE_TYPES for text in types) or not top.words[2].all()
    well_formed = all(text in _ORANGE_TYPES or " " in text for text in types)
    return known > 1 and spelt_out and well_formed and all(map(_ORANGE_FLAGS.fullmatch, top.texts[2]))


def _orange_hint(kind: str | None, flags: str | None) -> Hint:
    kind = (kind or "").strip()
    role = next((flag[0] for flag in (flags or "").split() if "=" not in flag), "")
    if kind in ("s", "string", "text") and role in ("m", ""):
        return "name"
    discrete = kind in ("d", "discrete") or " " in kind
    if role == "c" and kind in ("c", "continuous"):
        return "ignored"
    return _ORANGE_HINTS.get(role, "category" if discrete else "")


def _without_gaps_and_footer(body: pl.DataFrame, notes: list[Note]) -> tuple[pl.DataFrame, Ints]:
    keep = np.ones(body.height, bool)
    keep[_blank_rows(body)] = False
    rows = np.flatnonzero(keep)
    if footer := _footer_length(body, rows):
        text = excerpt(" ".join(filter(None, body.row(int(rows[-footer])))))
        text = f"Skipped {counted(footer, 'row')} below the table, from {text}."
        notes.append(Note(text, "rows_below", values={"count": footer}))
        keep[rows[-footer] :], rows = False, rows[:-footer]
    gaps = int(rows[-1] + 1 - len(rows)) if len(rows) else 0
    if not gaps:
        return body.head(len(rows)), rows
    if body.width == 1:  # an empty line is then an empty cell
        rows = np.arange(rows[-1] + 1 if footer else body.height)
        return body.head(len(rows)), rows
    notes.append(Note(f"Skipped {counted(gaps, 'empty row')}.", "empty_rows", values={"count": gaps}))
    return body.filter(keep), rows


def _blank_rows(grid: pl.DataFrame) -> Ints:
    columns = grid.get_columns()
    starts_blank = (columns[0] < "!").fill_null(True)  # a cheap first sieve
    rows = starts_blank.arg_true().to_numpy().astype(np.int64)
    for start in range(0, len(columns), 200):
        if not len(rows):
            break
        check_cancelled()
        cells = pl.concat([column.gather(rows) for column in columns[start : start + 200]])
        rows = rows[is_blank(cells).to_numpy().reshape(-1, len(rows)).all(axis=0)]
    return rows


def _footer_length(body: pl.DataFrame, rows: Ints) -> int:
    """How many of the last rows are remarks: words in the first cell alone, set apart from the data."""
    last = rows[-_FOOTER_ROWS:]
    if len(last) < 2:
        return 0
    tail = body[:, :100][last]
    first = tail.to_series()
    numbers = is_number(first)
    remarks = ~numbers & ~is_missing_mark(first)
    texts = tail.rows()
    length = 0
    for at in range(len(last) - 1, 0, -1):
        marked = remarks[at] and _FOOTNOTE.match(texts[at][0].strip())
        if not remarks[at] or (
            any(cell and cell.strip() for cell in texts[at][1:]) and texts[at][0][:2] != "# "
        ):
            break
        set_apart = last[at] - last[at - 1] > 1 or numbers[at - 1]
        if marked or (set_apart and body.width > 1):
            length = len(last) - at
    return max(length, _legend_length(tail, last))


def _legend_length(tail: pl.DataFrame, rows: Ints) -> int:
    """Rows such as "Source:, Census": past an empty row, without a number, and emptier than the data."""
    gaps = np.flatnonzero(np.diff(rows) > 1)
    if not len(gaps):
        return 0
    cells, shape = pl.concat(tail.get_columns()), (tail.width, tail.height)
    counts = is_number(cells).reshape(shape).sum(axis=0)
    filled = (~is_blank(cells)).to_numpy().reshape(shape).sum(axis=0)
    for gap in gaps:
        if counts[gap] and not counts[gap + 1 :].any() and filled[gap + 1 :].max() < filled[gap]:
            return int(len(rows) - gap - 1)
    return 0
