"""The table that is clustered: the file's own, with any new columns, or with one row per customer."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from engine.errors import InputError
from engine.prepare.expressions import columns_in, evaluate, matching
from engine.prepare.grouping import default_summaries, grouped
from engine.prepare.same_rows import duplicate_rows, still_there
from engine.prepare.settings import Preparation
from engine.prepare.tokens import ExpressionError
from engine.support.arrays import Labels
from engine.support.documents import quoted
from engine.support.memory import require_memory
from engine.support.wording import excerpt
from engine.tables.column_names import find_columns
from engine.tables.frames import column_from
from engine.tables.table import Column, Table

MOST_DERIVED = 500


@dataclass(frozen=True, eq=False)
class Working:
    source: Table
    table: Table
    """Filters take no rows out of it, but for those that choose the purchases to be summed up."""
    steps: Preparation = field(default_factory=Preparation)
    """What it was made with, with the summaries spelt out."""
    group_of_row: Labels | None = None
    """If it is grouped, its row for each row of the source, or -1."""
    early_filters: tuple[str, ...] = ()
    """Those that chose rows of the source, before grouping."""
    ungrouped: Table | None = None
    """If it is grouped, the source with the new columns that were worked out before that."""
    has_default_summaries: bool = False

    def follows(self, preparation: Preparation) -> bool:
        per = preparation.per
        if per and not per.summaries and self.steps.per and self.has_default_summaries:
            preparation = replace(preparation, per=replace(per, summaries=self.steps.per.summaries))
        return _shaping(self.steps) == _shaping(preparation)

    def table_for(self, text: str) -> Table:
        """The one that an expression is worked out on."""
        return self.ungrouped if self.ungrouped and _applies(self.ungrouped, text) else self.table

    @property
    def made(self) -> frozenset[str]:
        """The names of the columns that were worked out."""
        if self.group_of_row is None:
            return frozenset(name for name, _ in self.steps.derived)
        return frozenset(column.name for column in self.table.columns if not column.hint)


def working_table(data: Table | Working, preparation: Preparation) -> Working:
    """A Working that was made with the same steps is given back as it is.

    An expression is worked out before grouping if the source has its columns, and else after.
    """
    if isinstance(data, Working) and data.follows(preparation):
        return data
    source = data.source if isinstance(data, Working) else data
    if len(preparation.derived) > MOST_DERIVED:
        raise InputError(f"There may be {MOST_DERIVED} new columns at most.")
    per = preparation.per
    if per is None:
        return Working(source, _with_derived(source, preparation.derived), preparation)
    table, later = source, []
    for name, text in preparation.derived:
        if _applies(table, text):
            table = _with_derived(table, [(name, text)])
        else:
            later.append((name, text))
    early = tuple(condition for condition in preparation.filters if _applies(table, condition))
    kept = np.ones(table.row_count, bool)
    for condition in early:
        kept &= matching(table, condition)
        if not kept.any():
            raise InputError(f"No row is left by the filter {excerpt(condition)}.")
    for each in still_there(source, per.left_out):
        kept[list(each.rows)] = False
    if "duplicates" in preparation.drop:
        kept[duplicate_rows(source)] = False
    key = table.columns[find_columns(table, [per.column])[0]].name
    is_default = not per.summaries
    per = replace(per, column=key, summaries=default_summaries(table, key) if is_default else per.summaries)
    groups, group_of_row = grouped(table, per, kept, [spec.name for spec in preparation.columns])
    steps = replace(preparation, per=per)
    return Working(source, _with_derived(groups, later), steps, group_of_row, early, table, is_default)


def derived_column(table: Table, name: str, text: str) -> Column:
    require_memory(24 * table.row_count, "A new column", "Remove another one.")
    values = evaluate(table, text)
    if values.dtype == pl.Float64:
        numbers = values.to_numpy(writable=True)
        return Column(name, values.alias(name), "number", numbers, values.null_count(), name)
    if values.dtype == pl.Boolean:
        values = pl.Series(["no", "yes"]).gather(values.cast(pl.UInt32))
    return replace(column_from(name, values), heading=name)


def _with_derived(table: Table, derived: Iterable[tuple[str, str]]) -> Table:
    for name, text in derived:
        if not name.strip() or not name.isprintable():
            raise InputError(f"The new column {excerpt(text)} needs a name on one line.")
        if any(column.name.casefold() == name.casefold() for column in table.columns):
            raise InputError(f"There is a column {quoted(name)} already. Give the new one another name.")
        table = replace(table, columns=(*table.columns, derived_column(table, name, text)))
    return table


def _applies(table: Table, text: str) -> bool:
    try:
        columns_in(table, text)
    except ExpressionError as error:
        if not error.unknown:
            raise
        return False
    return True


def _shaping(preparation: Preparation) -> object:
    return preparation.derived, preparation.per, preparation.per and (preparation.filters, preparation.drop)
