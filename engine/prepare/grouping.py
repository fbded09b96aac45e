"""One row per customer, from a table with one row per purchase."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
import polars as pl

from engine.errors import InputError
from engine.jobs import report_progress
from engine.prepare import vocabulary
from engine.prepare.column_roles import column_roles
from engine.prepare.expressions import evaluate
from engine.prepare.settings import SUMMARIES, Grouping, Summary
from engine.prepare.tokens import name_text
from engine.support.arrays import Array, Flags, Floats, Ints, Labels
from engine.support.documents import quoted
from engine.support.memory import require_memory
from engine.support.sorting import rough_order
from engine.support.threads import take_rows
from engine.tables.categories import in_order
from engine.tables.column_names import find_columns
from engine.tables.frames import column_from
from engine.tables.retyping import as_type
from engine.tables.table import Column, Table

MOST_SHARES = 200

SINCE_LAST = "days ago"
"""The unit of a recency."""
_GLANCE = 20_000


def grouped(table: Table, per: Grouping, kept: Flags, expected: Collection[str] = ()) -> tuple[Table, Labels]:
    """The new table, and its row for each row of `table`, or -1.

    A share named in `expected` is there even if its category is not, as next month's file may need.
    """
    key = _column(table, per.column)
    groups = _Groups.of(key, kept)
    columns = [replace(_first(key, groups.first), hint="name")]
    for done, summary in enumerate(per.summaries):
        report_progress(f"Making one row per {key.name}", done / len(per.summaries))
        columns += _summarised(table, summary, groups, expected)
    names = [column.name for column in columns]
    if len(set(names)) < len(names):
        raise InputError(f"Two columns would be called {quoted(max(names, key=names.count))}. Rename one.")
    return replace(table, columns=tuple(columns), row_count=groups.count, aside=(), notes=()), groups.of_row


def default_summaries(table: Table, column: str) -> tuple[Summary, ...]:
    """Recency, frequency and spend, as far as the table has them; and what each customer has only one of."""
    key, taken = _column(table, column), {each.name.casefold() for each in table.columns}
    others = [
        (each, role) for each, role in zip(table.columns, column_roles(table), strict=True) if each is not key
    ]
    steady = _steady_columns(key, [each for each, _ in others])
    measures = [each for each, role in others if role.role == "feature" and each.kind == "number"]
    measures = [each for each in measures if each not in steady] or measures
    dates = [each for each, _ in others if each.kind == "date"]
    orders = [each for each, role in others if role.type == "text" and _named(each, vocabulary.ORDERS)]

    def free(name: str, instead: str) -> str:
        return instead if name in taken else name

    summaries = [
        Summary(free("recency", "days_since_last"), "since_last", each.name)
        for each in sorted(dates, key=lambda each: each in steady)[:1]
    ]
    frequency = free("frequency", "purchase_count")
    summaries.append(
        Summary(frequency, "distinct", orders[0].name) if orders else Summary(frequency, "count")
    )
    if amount := _amount(measures):
        summaries.append(Summary(free("spend", "spend_total"), "sum", amount))
    used = {summary.column for summary in summaries}
    return (*summaries, *(Summary(each.name, "first", each.name) for each in steady if each.name not in used))


def likely_key(table: Table) -> str | None:
    """A column of IDs that repeat, in a table with dates."""
    if not any(column.kind == "date" for column in table.columns):
        return None
    pairs = zip(table.columns, column_roles(table), strict=True)
    keys = [
        column
        for column, role in pairs
        if (role.role != "feature" and column.kind != "date" and _named(column, vocabulary.PEOPLE))
        or (role.type == "text" and column.heading is None)
    ]
    counts = ((key.name, cast(int, key.cells.approx_n_unique())) for key in keys)
    return next((name for name, count in counts if 10 <= count <= 0.8 * table.row_count), None)


@dataclass(frozen=True, eq=False)
class _Groups:
    of_row: Labels
    count: int

    @classmethod
    def of(cls, key: Column, kept: Flags) -> "_Groups":
        codes, count = _key_codes(key)
        codes = np.where(kept, codes, -1)
        present = np.bincount(codes + 1, minlength=count + 1)[1:] > 0
        if not present.any():
            raise InputError(f"No row that is kept has a value in {key.name}.")
        return cls(np.append(np.cumsum(present) - 1, -1).astype(np.int32)[codes], int(present.sum()))

    @cached_property
    def first(self) -> Ints:
        return self.first_where(self.of_row >= 0)

    def first_where(self, wanted: Flags) -> Ints:
        """Each group's first wanted row, or else any of its rows."""
        rows = np.flatnonzero(wanted & (self.of_row >= 0))
        first = np.full(self.count, len(wanted))
        np.minimum.at(first, self.of_row[rows], rows)
        return first if (first < len(wanted)).all() else np.where(first < len(wanted), first, self.first)

    def total(self, weights: Floats | Flags | None = None) -> Floats:
        return np.bincount(self.of_row + 1, weights, self.count + 1)[1:].astype(np.float64)

    def extreme(self, numbers: Floats, choose: np.ufunc) -> Floats:
        found = np.full(self.count + 1, np.nan)
        choose.at(found, self.of_row, numbers)
        return found[:-1]


def _key_codes(key: Column) -> tuple[Labels, int]:
    """The column's categories. Among millions of rows, it is quicker to look at each spelling only once."""
    hashes = key.cells.hash().to_numpy()
    order = rough_order(hashes.copy())  # a spelling that this parts is only looked at twice
    ordered = take_rows(hashes, order)
    starts = np.r_[True, ordered[1:] != ordered[:-1]]
    codes, names = _first(key, order[starts]).categories()
    of_row = np.empty(len(order), np.int32)
    of_row[order] = codes[np.cumsum(starts) - 1]
    return of_row, len(names)


def _summarised(table: Table, summary: Summary, groups: _Groups, expected: Collection[str]) -> list[Column]:
    name, how = summary.name, summary.how
    if how not in SUMMARIES or not name.strip():
        raise InputError(f"A summary needs a name, and is one of {', '.join(SUMMARIES)}.")
    if how == "count":
        return [_made(name, groups.total())]
    found = find_columns(table, [summary.column], required=False)
    column = (
        table.columns[found[0]] if found else column_from(summary.column, evaluate(table, summary.column))
    )
    if how == "first":
        first = _first(column, groups.first_where(~column.blanks()))
        if column_roles(replace(table, columns=(column,)))[0].type == "text":
            first = as_type(first, "text")
        return [
            replace(
                first, name=name, heading=name, hint=column.hint if column.hint == "known" else "annotation"
            )
        ]
    if how == "shares":
        return list(_shares(name, column, groups, expected))
    if how == "distinct":
        codes, names = column.categories()
        pairs = (groups.of_row.astype(np.int64) * len(names) + codes)[(codes >= 0) & (groups.of_row >= 0)]
        return [
            _made(
                name,
                np.bincount(
                    pl.Series(pairs).unique().to_numpy() // max(1, len(names)), minlength=groups.count
                )
                * 1.0,
            )
        ]
    since = how.startswith("since")
    column = as_type(column, "date" if since else "number") if since or column.numbers is None else column
    assert column.numbers is not None
    numbers = column.numbers
    if since:
        latest = np.floor(groups.extreme(numbers, np.fmax))
        day = latest if how == "since_last" else np.floor(groups.extreme(numbers, np.fmin))
        return [
            replace(
                _made(name, np.fmax.reduce(latest) - day), unit=SINCE_LAST if how == "since_last" else "days"
            )
        ]
    if how in ("min", "max"):
        values = groups.extreme(numbers, np.fmin if how == "min" else np.fmax)
    else:
        counts = groups.total(~np.isnan(numbers))
        values = groups.total(np.nan_to_num(numbers)) / np.where(
            counts > 0, counts if how == "mean" else 1, np.nan
        )
    return [replace(_made(name, values), unit=column.unit)]


def _shares(name: str, column: Column, groups: _Groups, expected: Collection[str]) -> Iterator[Column]:
    codes, values = column.categories()
    prefix = f"{name}: "
    known = [each.removeprefix(prefix) for each in expected if each.startswith(prefix)]
    places = in_order(np.arange(len(values), dtype=np.int32), values, known)[0]
    levels = [*known, *(value for value, place in zip(values, places, strict=True) if place < 0)]
    if len(levels) > MOST_SHARES:
        raise InputError(
            f"{column.name} has {len(levels):,} categories, and shares take {MOST_SHARES} at most."
        )
    require_memory(24 * len(levels) * groups.count, "Working out these shares", "Choose fewer summaries.")
    codes = in_order(codes, values, levels)[0]
    cells = (groups.of_row.astype(np.int64) * len(levels) + codes)[(codes >= 0) & (groups.of_row >= 0)]
    counts = np.bincount(cells, minlength=groups.count * len(levels)).reshape(groups.count, len(levels))
    totals = np.where(counts.any(axis=1), counts.sum(axis=1), np.nan)
    for level, count in zip(levels, counts.T, strict=True):
        yield _made(prefix + level, count / totals)


def _made(name: str, values: Array) -> Column:
    cells = pl.Series(name, values, nan_to_null=True)
    is_whole = bool(((values == np.rint(values)) & (np.abs(values) < 2**53) | np.isnan(values)).all())
    cells = cells.cast(pl.Int64) if is_whole else cells.round_sig_figs(13)  # 0.1 + 0.2 reads as 0.3
    return Column(
        name, cells, "number", cells.cast(pl.Float64).to_numpy(writable=True), cells.null_count(), name
    )


def _first(column: Column, rows: Ints) -> Column:
    numbers = None if column.numbers is None else column.numbers[rows]
    coding = column.coding and (column.coding[0][rows], column.coding[1])
    taken = replace(
        column, cells=column.cells.gather(rows), numbers=numbers, coding=coding, heading=column.name
    )
    return replace(taken, missing=column.missing and int(taken.blanks().sum()))


def _steady_columns(key: Column, columns: list[Column]) -> list[Column]:
    """Those whose value never changes within a key, judged on all the rows of some thousand keys."""
    codes = key.cells.hash().to_numpy()
    rows = np.flatnonzero((codes % (1 + len(codes) // _GLANCE) == 0) & key.cells.is_not_null().to_numpy())
    rows = rows[np.argsort(codes[rows], kind="stable")]
    same_key = np.flatnonzero(codes[rows[1:]] == codes[rows[:-1]])
    earlier, later = rows[same_key], rows[same_key + 1]
    if len(earlier) < 5:
        return []
    return [
        column
        for column in columns
        if column.missing < len(codes) and (column.cells.gather(earlier) == column.cells.gather(later)).all()
    ]


def _amount(measures: list[Column]) -> str:
    """The column, or the product of two, that holds what a purchase cost."""

    def named(words: frozenset[str]) -> list[Column]:
        return [column for column in measures if _named(column, words)]

    prices, quantities = named(vocabulary.PRICES), named(vocabulary.QUANTITIES)
    totals = [each for each in named(vocabulary.AMOUNTS) if each not in quantities]
    if totals:
        return totals[0].name
    if prices and quantities and prices[0] is not quantities[0]:
        return f"{name_text(quantities[0].name)} * {name_text(prices[0].name)}"
    with_cents = [
        each for each in measures if each.numbers is not None and (each.numbers[:_GLANCE] % 1 > 0).any()
    ]
    return next((each.name for each in [*prices, *with_cents[::-1], *measures[::-1]]), "")


def _named(column: Column, words: frozenset[str]) -> bool:
    return bool(words & set(vocabulary.words_of(column.name)))


def _column(table: Table, name: str) -> Column:
    return table.columns[find_columns(table, [name])[0]]
