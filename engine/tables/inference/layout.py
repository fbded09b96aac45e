"""Cutting the table out of a grid of text: titles above, units, empty rows and footnotes below."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from engine.errors import InputError
from engine.jobs import check_cancelled
from engine.support.arrays import Ints
from engine.support.notes import Note, Remedy
from engine.support.wording import counted, excerpt, listed, some_of
from engine.tables.cells import is_blank, rows_at
from engine.tables.inference.asides import (
    aggregate_count,
    annotation_count,
    find_begin_mark,
    find_end_mark,
    limit_rows,
    stray_block,
)
from engine.tables.inference.header import Top, find_start
from engine.tables.inference.orange import declared_hint, orange_rows, with_prefixes_read
from engine.tables.inference.square import find_square
from engine.tables.numerals import is_missing_mark, is_number
from engine.tables.source import RawColumn, Source
from engine.tables.table import AsideRow, ReadOptions

_FOOTER_ROWS = 40
_MOST_HEADER_ROWS = 3
_FOOTNOTE = re.compile(r"```|# |//|\*|©|\x1a|(sources?|notes?|quelle|منبع)\s*:|\(\d+ rows?", re.IGNORECASE)
_MARKUP = re.compile(r"```\w*|sep=.?|\x1a|[-:= ]+")  # about the file, and untrue of an export
_PLACEHOLDERS = ("Response", "Open-Ended Response")  # SurveyMonkey's, under a question without options
_NO_CELLS = pl.Series(dtype=pl.String)
_KEEP = Remedy("Keep them as data", reading={"keep_rows": True})


@dataclass(frozen=True, eq=False)
class Layout:
    header_row: int
    columns: list[RawColumn]
    rows: Ints
    """The grid's row for each row of data."""
    notes: tuple[Note, ...] = ()
    aside: tuple[AsideRow, ...] = ()
    is_square: bool = False

    def source(self, options: ReadOptions, form: str, *notes: Note) -> Source:
        """`form` says what kind of file it was."""
        header = f"names in row {self.header_row:,}" if self.header_row else "no header"
        options = replace(options, header_row=self.header_row)
        told = (*self.notes, *notes)
        return Source(self.columns, options, (form, header), told, aside=self.aside, is_square=self.is_square)


def lay_out(grid: pl.DataFrame, options: ReadOptions, *, even: bool = False) -> Layout:
    """For `even`, see Top."""
    header_row = options.header_row
    if header_row and header_row > grid.height:
        raise InputError(f"It has no row {header_row:,} to take the names from. Choose another header row.")
    if grid.is_empty():
        return Layout(0, [], np.empty(0, np.int64))
    if square := find_square(grid, header_row):
        return Layout(square.header_row, square.columns, np.empty(0, np.int64), is_square=True)
    mark = find_begin_mark(grid)
    offset = header_row - 1 if header_row else 0 if mark is None else mark + 1
    top = Top.of(grid.slice(offset), even)
    declared = [] if header_row == 0 else orange_rows(top)
    start, has_header = (0, True) if header_row else (top.rows[0], True) if declared else find_start(top)
    has_header &= header_row != 0
    if grid.width == 1 and not has_header and not _titles(grid, start):
        start = 0  # in one column, an empty first line is a missing value like any other
    cut = _Cut(grid, offset + start + has_header)
    cut.note_titles(offset + start)
    columns = [RawColumn(None, _NO_CELLS)] * grid.width
    if declared:
        flags = grid.row(offset + declared[1]) if declared[1:] else [None] * grid.width
        hints = map(declared_hint, grid.row(offset + declared[0]), flags)
        columns = list(map(RawColumn, _headings(grid, offset + start), grid.get_columns(), hints))
        cut.first = offset + declared[-1] + 1
    elif has_header:
        columns = with_prefixes_read(cut.headed_columns(top, offset, annotated=not options.keep_rows))
    body, rows = cut.body(keep_rows=options.keep_rows)
    columns = list(map(RawColumn.holding, columns, body.get_columns()))
    aside = () if options.keep_rows else cut.aside_rows(rows)
    return Layout(offset + start + 1 if has_header else 0, columns, rows, tuple(cut.notes), aside)


@dataclass(eq=False)
class _Cut:
    """Takes from a grid, step by step, what is not data."""

    grid: pl.DataFrame
    first: int
    """The first row that may be data."""
    notes: list[Note] = field(default_factory=list)
    preamble: int = 0
    aside: list[int] = field(default_factory=list)

    def note_titles(self, start: int) -> None:
        if above := _titles(self.grid, start):
            self.preamble = start
            text = f"Set aside {counted(above, 'row')} above the table."
            self.notes.append(Note(text, "rows_above", values={"count": above}))

    def headed_columns(self, top: Top, offset: int, *, annotated: bool) -> list[RawColumn]:
        """With names completed from the rows of words below them. `top` starts at `offset`."""
        grid, header = self.grid, self.first - 1
        names, labels, units = _headings(grid, header), [""] * grid.width, [""] * grid.width
        while top.rows and self.first < min(header + 1 + _MOST_HEADER_ROWS, grid.height):
            row, cells = self.first - offset, [cell or "" for cell in grid.row(self.first)]
            stacked = self.first > 1 and any(grid.row(self.first - 2)[1:])
            unnamed = len({names[at] for at in np.flatnonzero(top.numeric)} - {""}) < top.numeric.sum()
            if stacked and _names_row_labels(names, top, row):
                names = [name or cell for name, cell in zip(names, cells, strict=True)]
            elif self.first == header + 1 and top.completes_names(row):
                names = _joined(names, ["" if cell in _PLACEHOLDERS else cell for cell in cells])
            elif not top.describes_columns(row) or (annotated and not unnamed and _is_annotation(top, row)):
                break
            elif unnamed:
                names = _joined(names, cells)
            else:
                self.aside.append(self.first)
                if top.is_units(row):
                    units = [cell.strip("()[] -–—=:_") for cell in cells]
                elif not any(labels):
                    labels = [cell.strip() for cell in cells]
            self.first += 1
        if extra := [f"{row + 1:,}" for row in range(header + 1, self.first)]:
            rows_are = f"Rows {listed(extra)} describe" if len(extra) > 1 else f"Row {extra[0]} describes"
            text = f"{rows_are} the columns, and {'are' if len(extra) > 1 else 'is'} not data."
            self.notes.append(Note(text, "describing_rows", values={"count": len(extra)}))
        if annotated and top.rows and (count := annotation_count(top, self.first - offset)):
            self._set_aside(
                range(self.first, self.first + count), "annotation_rows", "describing the columns"
            )
            self.first += count
        spread = top.rows and not top.is_full(header - offset) and top.is_sparse_header(header - offset)
        stems = pl.Series(names).replace("", None).forward_fill().to_list() if spread else names
        details = zip(names, stems, labels, units, strict=True)
        return [RawColumn(name, _NO_CELLS, "", stem, label, unit) for name, stem, label, unit in details]

    def body(self, *, keep_rows: bool) -> tuple[pl.DataFrame, Ints]:
        """The rows of data, and their places in the grid."""
        body = self.grid.slice(self.first)
        if (end := find_end_mark(body)) is not None:
            self.aside += range(self.first + end, self.grid.height)
            body = body.head(end)
        keep = np.ones(body.height, bool)
        keep[_blank_rows(body)] = False
        rows = np.flatnonzero(keep)
        if footer := _footer_length(body, rows):
            text = excerpt(" ".join(filter(None, body.row(int(rows[-footer])))))
            text = f"Set aside {counted(footer, 'row')} below the table, from {text}."
            self.notes.append(Note(text, "rows_below", values={"count": footer}))
            self.aside += range(self.first + rows[-footer - 1] + 1, self.first + rows[-1] + 1)
            rows = rows[:-footer]
        limits = []
        if not keep_rows and body.width > 1:
            if count := aggregate_count(body, rows):
                block = range(self.first + rows[-count - 1] + 1, self.first + rows[-1] + 1)
                self._set_aside(block, "aggregate_rows", "summing up the others")
                rows = rows[:-count]
            if limits := limit_rows(body, rows):
                self._set_aside([self.first + row for row in limits], "limit_rows", "holding limits")
                rows = rows[~np.isin(rows, limits)]
        span = int(rows[-1]) + 1 if len(rows) else 0
        gaps = span - len(rows) - sum(row < span for row in limits)
        if gaps and body.width == 1:  # an empty line is then an empty cell
            rows = np.arange(span if footer else body.height)
        elif gaps:
            self.notes.append(
                Note(f"Skipped {counted(gaps, 'empty row')}.", "empty_rows", values={"count": gaps})
            )
        if not keep_rows and not limits and (block := stray_block(rows)):
            labels = [excerpt(next(filter(None, body.row(int(rows[at]))))) for at in block]
            text = f"An empty row sets off the last {counted(len(block), 'row')}: {some_of(labels)}."
            self.notes.append(
                Note(f"{text} Leave out what is not data.", "doubtful_totals", "check", rows=block)
            )
        is_run = not len(rows) or rows[-1] + 1 == len(rows)
        return (body.head(len(rows)) if is_run else body[rows]), rows + self.first

    def aside_rows(self, data: Ints) -> tuple[AsideRow, ...]:
        places = [(-1, row) for row in range(self.preamble)]
        places += [(int(np.searchsorted(data, row)), row) for row in sorted(self.aside)]
        rows = (AsideRow(place, _trimmed(self.grid.row(row))) for place, row in places)
        return tuple(row for row in rows if not _MARKUP.fullmatch("".join(row.cells)))

    def _set_aside(self, rows: Sequence[int], code: str, reason: str) -> None:
        self.aside += rows
        labels = [excerpt(cells[0]) for row in rows if (cells := list(filter(None, self.grid.row(row))))]
        labels.sort(key=lambda label: label.lower() != '"world"')
        text = f"Set aside {counted(len(labels), 'row')} for {reason}: {some_of(labels)}."
        self.notes.append(Note(text, code, "check", values={"count": len(labels)}, remedies=[_KEEP]))


def _trimmed(cells: Sequence[str | None]) -> tuple[str, ...]:
    length = max((at + 1 for at, cell in enumerate(cells) if cell), default=0)
    return tuple(cell or "" for cell in cells[:length])


def _is_annotation(top: Top, row: int) -> bool:
    """Its words repeat, as a survey's questions do not."""
    words = [text for text, numeric in zip(top.texts[row], top.numeric, strict=True) if numeric]
    return len(set(words)) < len(words) and not top.is_units(row) and annotation_count(top, row) > 0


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


def _blank_rows(grid: pl.DataFrame) -> Ints:
    starts_blank = (grid.to_series() < "!").fill_null(True)  # a cheap first sieve
    rows = starts_blank.arg_true().to_numpy().astype(np.int64)
    for start in range(0, grid.width, 200):
        if not len(rows):
            break
        check_cancelled()
        cells = pl.concat([column.gather(rows) for column in grid[:, start : start + 200]])
        rows = rows[is_blank(cells).to_numpy().reshape(-1, len(rows)).all(axis=0)]
    return rows


def _footer_length(body: pl.DataFrame, rows: Ints) -> int:
    """How many of the last rows are remarks: words in the first cell alone, set apart from the data."""
    last = rows[-_FOOTER_ROWS:]
    if len(last) < 2:
        return 0
    tail = rows_at(body[:, :100], last)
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
