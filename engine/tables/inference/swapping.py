"""Swapping rows and columns, for tables that have a sample in each column."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from engine.support.notes import Note, Remedy
from engine.support.wording import counted, excerpt, some_of
from engine.tables.cells import as_text, split_rows
from engine.tables.limits import check_shape
from engine.tables.numerals import is_missing_mark, is_number
from engine.tables.source import RawColumn, Source
from engine.tables.table import Column

_GENES = re.compile(r"\b(gene|probe(set)?|id.ref|transcript|ensembl|otu|asv)s?(\b|_|id)", re.IGNORECASE)
_SWAP = Remedy("Swap rows and columns", reading={"transpose": True})


def swapped(source: Source) -> Source:
    """A column of names becomes the header, the header a column of names, and annotation rows columns."""
    columns, height = source.columns, source.row_count
    check_shape(len(columns), height + 1)
    worded = _worded(columns)
    leading = list(range(worded.index(False))) if False in worded else [0] * (len(columns) > 1)
    names_at = max(leading, key=lambda at: columns[at].cells.n_unique(), default=None)
    kept = [at for at in range(len(columns)) if at != names_at and (not worded[at] or all(worded))]
    headings = (
        [None] * height if names_at is None else as_text(columns[names_at].cells).fill_null("").to_list()
    )
    cells = [columns[at].cells for at in kept]
    one_type = len({each.dtype for each in cells}) == 1
    flat = pl.concat(cells if one_type else map(as_text, cells), rechunk=True)
    turned = [*_annotations(source, kept), *map(RawColumn, headings, split_rows(flat, height))]
    if columns[0].heading is not None:
        names = pl.Series([columns[at].heading for at in kept], dtype=pl.String)
        corner = columns[names_at].heading if names_at is not None and len(leading) == 1 else ""
        turned.insert(0, RawColumn(corner, names, "name"))
    notes = [note for note in source.notes if note.code != "annotation_rows" and not note.rows]
    if left := [columns[at].heading or "" for at in range(len(columns)) if at != names_at and at not in kept]:
        text = f"Left out {counted(len(left), 'column')} of words, which would not make rows of numbers"
        notes.append(Note(f"{text}: {some_of(list(map(excerpt, dict.fromkeys(left))))}.", "worded_columns"))
    assumed = (*source.assumed, "rows and columns swapped")
    return replace(source, columns=turned, assumed=assumed, notes=tuple(notes), aside=())


def swap_notes(source: Source, columns: Sequence[Column]) -> list[Note]:
    """Tables of genes have a sample in each column, and either may be what the user wants to cluster."""
    samples = sum(column.kind == "number" for column in columns)
    genes = any(column.kind == "text" and _GENES.search(column.name) for column in columns[:3])
    annotated = any(note.code == "annotation_rows" for note in source.notes)
    if (
        source.options.transpose
        or samples < 6
        or not (annotated or (genes and source.row_count > 10 * samples))
    ):
        return []
    text = (
        f"Each of the {samples:,} columns of numbers looks like a sample. It is the rows that are clustered, "
        "so swap rows and columns to cluster the samples."
    )
    return [Note(text, "samples_in_columns", "check", remedies=[_SWAP])]


def _worded(columns: Sequence[RawColumn]) -> list[bool]:
    """Whether each column has words and hardly a number."""
    tops = pl.concat([as_text(column.cells.head(50)) for column in columns], rechunk=True)
    numbers = is_number(tops).reshape(len(columns), -1).sum(axis=1)
    given = (~is_missing_mark(tops)).reshape(len(columns), -1).sum(axis=1)
    named = np.array([column.hint == "name" for column in columns])
    return [bool(flag) for flag in named | (10 * numbers < given)]


def _annotations(source: Source, kept: Sequence[int]) -> list[RawColumn]:
    """The rows set aside at the top that say something of most columns."""
    found = []
    for row in source.aside:
        cells = [row.cells[at] if at < len(row.cells) else "" for at in kept]
        if row.place <= 0 and 2 * sum(map(bool, cells)) > len(cells):
            heading = next(filter(None, row.cells)).lstrip("!#")
            found.append(RawColumn(heading, pl.Series(cells).replace("", None), "annotation"))
    return found
