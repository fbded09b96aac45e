"""Tables whose columns stand for the same things as their rows: whole, or as one triangle."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from engine.support.arrays import Flags, Ints
from engine.tables.cells import is_blank, split_rows
from engine.tables.numerals import is_missing_mark, is_number
from engine.tables.source import RawColumn

_MOST_TITLES = 5
_FEWEST = 3


@dataclass(frozen=True, eq=False)
class Square:
    header_row: int
    columns: list[RawColumn]
    """Any names of the rows, then one for each row. Cells of an absent triangle are empty."""


def find_square(grid: pl.DataFrame, header_row: int | None) -> Square | None:
    if not _FEWEST <= grid.height <= grid.width + 4 * _MOST_TITLES or grid.width > 2 * grid.height + 5:
        return None
    filled = np.column_stack([~is_blank(cells).to_numpy() for cells in grid])
    rows = np.flatnonzero(filled.any(axis=1))
    firsts = [(text or "").strip() for text in grid.to_series().gather(rows)]
    for at, row in enumerate(rows[:_MOST_TITLES].tolist()):
        if header_row in (None, row + 1) and len(rows) - at > _FEWEST - 1:
            below = rows[at + 1 :]
            if columns := _under_names(grid.row(row), firsts[at + 1 :], grid[below], filled[below]):
                return Square(row + 1, columns)
    if header_row or len(rows) < _FEWEST:
        return None
    if (
        firsts[0] == str(len(rows) - 1)
        and filled[rows[0]].sum() == 1
        and not is_number(pl.Series(firsts[1:])).all()
    ):
        rows, firsts = rows[1:], firsts[1:]  # PHYLIP starts with the count
    columns = _without_header(firsts, grid[rows], filled[rows])
    return Square(0, columns) if columns else None


def _under_names(
    header: Sequence[str | None], labels: list[str], body: pl.DataFrame, filled: Flags
) -> list[RawColumn]:
    headings = [cell or "" for cell in header]
    while headings and not headings[-1].strip():
        headings.pop()
    count = len(labels)
    if len(headings) not in (count, count + 1) or filled[:, count + 1 :].any() or body.width <= count:
        return []
    corner, names = (headings[0], headings[1:]) if len(headings) > count else ("", headings)
    if is_number(pl.Series([corner])).any():  # a symmetric matrix without names matches itself too
        return []
    across, down, cells = (
        list(map(name_key, names)),
        list(map(name_key, labels)),
        body.get_columns()[1 : count + 1],
    )
    sizes, rising = filled[:, 1:].sum(axis=1), np.arange(1, count + 1)
    if across == down and count >= _FEWEST:
        return _named(corner, names, body.to_series(), _aligned(cells, filled[:, 1:]))
    # Without its diagonal, a triangle needs no first row and no last column, or the other way round.
    gap, blank = pl.Series([None], dtype=pl.String), pl.Series([None] * (count + 1), dtype=pl.String)
    if across[1:] == down[:-1] and np.array_equal(sizes, rising):
        names = [*names, labels[-1]]
        return _named(corner, names, pl.Series(names), [*(pl.concat([gap, each]) for each in cells), blank])
    if across[:-1] == down[1:] and np.array_equal(sizes, rising[::-1]):
        names, cells = [labels[0], *names], _aligned(cells, filled[:, 1:])
        return _named(corner, names, pl.Series(names), [blank, *(pl.concat([each, gap]) for each in cells)])
    return []


def _without_header(labels: list[str], body: pl.DataFrame, filled: Flags) -> list[RawColumn]:
    count, named = len(labels), not is_number(pl.Series(labels)).any()
    cells = body.get_columns()[named : named + count]
    sizes = filled[:, int(named) :].sum(axis=1)
    lower = _is_staircase(sizes) and np.array_equal(
        filled[:, int(named) :].cumprod(axis=1).sum(axis=1), sizes
    )
    whole = named and (sizes == count).all() and len(cells) == count and _has_even_diagonal(cells)
    if not (lower or whole) or (named and len(set(labels)) < count):
        return []
    texts = pl.concat(cells)
    if not (is_number(texts) | is_missing_mark(texts)).all():
        return []
    if not named and not _has_even_diagonal(cells):
        cells, count = [pl.concat([pl.Series([None], dtype=pl.String), each]) for each in cells], count + 1
    cells += [pl.Series([None] * count, dtype=pl.String)] * (count - len(cells))
    return _named("", labels, body.to_series(), cells) if named else [RawColumn(None, each) for each in cells]


def _is_staircase(sizes: Ints) -> bool:
    return len(sizes) > _FEWEST and sizes[0] <= 1 and bool((np.diff(sizes) == 1).all())


def _has_even_diagonal(cells: Sequence[pl.Series]) -> bool:
    diagonal = pl.Series([each[at] for at, each in enumerate(cells)], dtype=pl.String).str.strip_chars()
    return bool(diagonal.str.contains(r"^(0|1|100)([.,]0*)?$").all()) and diagonal.n_unique() == 1


def _aligned(cells: list[pl.Series], filled: Flags) -> list[pl.Series]:
    """Where spaces separate, the rows of an upper triangle have slid to the left."""
    count, sizes = len(cells), filled.sum(axis=1)
    if not (_is_staircase(sizes[::-1]) and filled[:-1, 0].all()):
        return cells
    places = np.arange(count) - (count - sizes)[:, None]
    taken = pl.Series((places * count + np.arange(count)[:, None]).ravel())
    return split_rows(pl.concat(cells).gather(taken.set(taken < 0, None)), count)


def _named(corner: str, names: Sequence[str], labels: pl.Series, cells: list[pl.Series]) -> list[RawColumn]:
    return [RawColumn(corner, labels, "name"), *map(RawColumn, names, cells)]


def name_key(name: str) -> str:
    """R writes the headings "New York" and "1" as New.York and X1."""
    return re.sub(r"^x(?=\d)", "", re.sub(r"[\W_]", "", name.casefold())) or name
