"""Telling that rows are the same: within a table, or in another one."""

import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from engine.prepare.settings import LeftOut
from engine.support.arrays import Ints
from engine.tables.cells import as_text
from engine.tables.table import Column, Table

_COMPARED_COLUMNS = 64


def duplicate_rows(table: Table) -> Ints:
    """Rows that repeat an earlier one in every column but a row counter."""
    columns = [column for at, column in enumerate(table.columns) if at >= 100 or not only_counts(column)]
    rows = np.arange(table.row_count)
    # Two columns of measurements clear nearly all rows, and the rest then cost little.
    columns[:100] = sorted(columns[:100], key=lambda column: -column.cells.head(200).n_unique())
    hashes = np.zeros(len(rows), np.uint64)
    for start, stop in (
        (0, 2),
        (2, 4),
        *((at, at + _COMPARED_COLUMNS) for at in range(4, len(columns), _COMPARED_COLUMNS)),
    ):
        for column in columns[start:stop]:
            cells = column.cells if column.numbers is None else pl.Series(column.numbers)
            hashes = (
                hashes * np.uint64(1_000_003)
                + (cells if len(rows) == len(cells) else cells.gather(rows)).hash().to_numpy()
            )
        ordered = np.sort(hashes)
        repeats = ordered[1:][ordered[1:] == ordered[:-1]]
        if not len(repeats) or not columns:
            return rows[:0]
        if len(repeats) < len(rows) / 4:
            again = pl.Series(hashes).is_in(pl.Series(repeats).implode()).to_numpy()
            rows, hashes = rows[again], hashes[again]
    return np.compress(~pl.Series(hashes).is_first_distinct().to_numpy(), rows)


def _fingerprint(table: Table, rows: Sequence[int]) -> int | None:
    """Of the first cells of `rows`, to tell whether another table has the same rows there."""
    if max(rows, default=0) >= table.row_count:
        return None
    texts = (
        as_text(column.cells.gather(list(rows))).fill_null("").str.join("\n")[0]
        for column in table.columns[:4]
    )
    return zlib.crc32("\t".join(texts).encode())


def fingerprinted(table: Table, left_out: Sequence[LeftOut]) -> tuple[LeftOut, ...]:
    return tuple(replace(each, fingerprint=_fingerprint(table, each.rows)) for each in left_out)


def still_there(table: Table, left_out: Sequence[LeftOut]) -> tuple[LeftOut, ...]:
    """Those whose rows `table` has at the same places."""
    return tuple(
        each
        for each in left_out
        if (found := _fingerprint(table, each.rows)) is not None and each.fingerprint in (None, found)
    )


def only_counts(column: Column) -> bool:
    return (
        column.numbers is not None
        and bool((np.diff(column.numbers[:1000]) == 1).all())
        and bool((np.diff(column.numbers) == 1).all())
    )
