"""Which rows are clustered, and why each of the others is not."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from engine.errors import InputError
from engine.jobs import check_cancelled
from engine.prepare.expressions import matching
from engine.prepare.features import AMOUNTS
from engine.prepare.roles import FEWEST_QUESTIONS, questions
from engine.prepare.same_rows import duplicate_rows
from engine.prepare.settings import ColumnSpec, Preparation
from engine.prepare.vocabulary import DEMOGRAPHICS, words_of
from engine.prepare.working import Working
from engine.support.arrays import Flags, Floats, Ints
from engine.support.wording import excerpt
from engine.tables.table import Column, Table

Omitted = dict[str, Ints]
"""Rows by the reason, in words that follow "left out"."""

LACKING = "for lacking most of the features"
INCOMPLETE = "for having a missing value"

_ENOUGH_ANSWERS = 5
_MOST_QUESTIONS = 500


def chosen_rows(working: Working, preparation: Preparation) -> tuple[Flags, Omitted]:
    """The rows that the user's filters and choices keep."""
    kept, omitted = np.ones(working.table.row_count, bool), Omitted()
    for reason, gone in _exclusions(working, preparation):
        if len(rows := np.flatnonzero(gone & kept)):
            omitted[reason] = np.union1d(omitted[reason], rows) if reason in omitted else rows
            kept[rows] = False
            if not kept.any():
                raise InputError(f"No row is left once those are left out {reason}.")
    return kept, omitted


def usable_rows(
    columns: Mapping[str, Column], specs: Sequence[ColumnSpec], kept: Flags, preparation: Preparation
) -> tuple[Ints, Ints, Omitted]:
    """How many features each row lacks, the kept rows that can be used, and those that cannot."""
    gaps, rule = np.zeros(len(kept), np.int64), preparation.missing
    for column in columns.values():
        if column.missing:
            check_cancelled()
            gaps += column.blanks()
    is_place = {spec.type for spec in specs} == {"latitude", "longitude"}  # half of which is none
    allowed = len(specs) // 2
    if preparation.keep_partial and sum(spec.type in AMOUNTS for spec in specs) < len(specs) / 2:
        allowed = max(allowed, len(specs) - _ENOUGH_ANSWERS)  # questions that do not apply are skipped
    usable = gaps <= (0 if rule == "drop" or is_place else allowed)
    rows, unusable = np.flatnonzero(usable & kept), np.flatnonzero(~usable & kept)
    if not len(rows) and rule == "drop":
        raise InputError(
            "Every row has a missing value. Fill missing values, or ignore the emptiest columns."
        )
    if not len(rows):
        raise InputError("Every row lacks most of the features. Ignore the emptiest columns.")
    return gaps, rows, {INCOMPLETE if rule == "drop" else LACKING: unusable} if len(unusable) else {}


def answers_apart(table: Table) -> Ints | None:
    """In a survey of ratings, how many answers of each row differ from the rest: 0, 1, or 2 for more."""
    columns = table.columns[:_MOST_QUESTIONS]
    items = [columns[at] for at in questions(columns) if not DEMOGRAPHICS & set(words_of(columns[at].name))]
    ranks = [_ranks(column) for column in items]
    tops = [np.fmax.reduce(rank[:500], initial=0) for rank in ranks]
    top = np.median(tops) if tops else 0
    ranks = [rank for rank, own in zip(ranks, tops, strict=True) if abs(own - top) <= 1]
    if len(ranks) < FEWEST_QUESTIONS or top < 4:
        return None
    one, two, three = ranks[:3]
    usual = np.where(one == two, one, three)
    apart = sum((rank != usual).astype(np.int16) for rank in ranks)
    return np.where(usual > 0, np.minimum(apart, 2), 2)


def _exclusions(working: Working, preparation: Preparation) -> Iterator[tuple[str, Flags]]:
    table = working.table

    def flags(rows: Sequence[int] | Ints) -> Flags:
        return np.isin(np.arange(table.row_count), rows)

    for condition in preparation.filters:
        if condition not in working.early_filters:
            yield (
                f"by the filter {condition if len(condition) < 200 else excerpt(condition)}",
                ~matching(table, condition),
            )
    for each in preparation.left_out:
        yield each.reason, flags(each.rows)
    if "duplicates" in preparation.drop and preparation.per is None:
        yield "as duplicates", flags(duplicate_rows(table))
    if "straight" in preparation.drop and (apart := answers_apart(table)) is not None:
        yield "for giving one answer throughout", apart == 0


def _ranks(column: Column) -> Floats:
    if column.numbers is not None:
        return column.numbers
    codes = column.categories()[0]
    return np.where(codes < 0, np.nan, codes + 1.0)
