"""Rows of totals, which would make a cluster of their own."""

import math
import re
import warnings
from collections.abc import Sequence

import numpy as np
import polars as pl

from engine.support.arrays import Flags, Floats
from engine.support.notes import Note
from engine.support.wording import excerpt, some_of
from engine.tables.table import Column

TOTAL = (
    r"(grand |sub-? ?)?(totals?|totale|totaal|sum|summe|somme|suma|gesamt(ergebnis|summe)?|insgesamt)"
    r"( \(?\w+\)?)?"
    r"|جمع( کل| كل)?|(ال)?مجموع|ال[اإ]جمالي|итого|всего|合计|总计|合計|総計|합계|razem|celkem|toplam"
)
_LABEL = rf"(?i)^\s*({TOTAL}|mean|average|avg|moyenne|mittelwert|میانگین|المتوسط)\s*:?\s*$"
_SUBTOTAL = r"(?i)\S (total|ergebnis|summe|totaal|totale|итог|汇总|集計)\s*$|^\s*(sub-? ?)?total \S"
_WORLD = r"world( total)?|global|welt|monde|mundo|جهان|世界"
AGGREGATE = (
    rf"(?i)^\s*({_WORLD}|regions|aggregates?|all (countries|regions|states)|overall"
    rf"|national( average| total)?"
    r"|.* (average|total)|oecd.*|european union.*|eu-? ?\d\d.*|euro ?(area|zone).*|arab (world|states)"
    r"|(high|low|(lower |upper |low & )?middle)[- ]income.*|(least )?develop(ed|ing) countries.*"
    r"|sub-saharan africa.*|(latin america|east asia|europe|middle east) (&|and) .*"
    r"|(south )?asia|africa|europe|oceania|(the )?americas|(south|latin) america"
    r"|north america|__[a-z]\w+)\s*$"
)
_MOST_ROWS = 20  # more rows with such a label make it a category
_MOST_SUBTOTALS = 500
_MOST_PLACES = 10_000
_MOST_STATISTICS = 7
_AS_ROUNDED = 0.005
"""Standard deviations."""


def find_totals(columns: Sequence[Column], *, plain_only: bool) -> tuple[list[int], list[int]]:
    """The rows that are proved to sum up the others, and those that only have such a label.

    With `plain_only`, subtotals and a named total such as "United States" are taken as data.
    """
    height = len(columns[0].cells)
    labelled = _labelled_rows(columns, _LABEL, _MOST_ROWS)
    subtotals = [] if plain_only else _labelled_rows(columns, _SUBTOTAL, min(_MOST_SUBTOTALS, height // 2))
    numeric = [
        column.numbers for column in columns[:50] if column.numbers is not None and column.kind != "date"
    ]
    if height < 3 or not numeric:
        return [], []
    if not plain_only and (block := _statistics_block(numeric)) and set(labelled + subtotals) <= set(block):
        return list(block), []
    if not labelled and not subtotals:
        ends = [height - 1] if plain_only else [height - 1, 0]
        return [row for row in ends if _is_bare_total(row, numeric, 1 if plain_only else 0.5)][:1], []
    data = np.ones(height, bool)
    data[labelled + subtotals] = False
    subtotals = [row for row in subtotals if data[row - 2 : row].all() and _sums_up(row, numeric, data, [])]
    data = ~np.isin(np.arange(height), labelled + subtotals)
    overall = [_sum_and_mean(numbers[data]) for numbers in numeric]
    proved = sorted({*subtotals, *(row for row in labelled if _sums_up(row, numeric, data, overall))})
    return proved, [row for row in labelled if row not in proved]


def totals_notes(totals: Sequence[int], suspects: Sequence[int]) -> list[Note]:
    notes = []
    if totals:
        text = f"Set aside {_rows(totals)} of the data, for holding totals or averages of the others."
        notes.append(Note(text, "totals", values={"count": len(totals)}))
    if suspects:
        shifted = [row - sum(total < row for total in totals) for row in suspects]
        text = f"Kept {_rows(shifted)}, labelled as a total but not adding up. Leave out what is not data."
        notes.append(Note(text, "doubtful_totals", "check", rows=shifted))
    return notes


def aggregate_notes(columns: Sequence[Column]) -> list[Note]:
    """Regions that lie among their own countries, as the World Bank lists them."""
    for column in columns[:3]:
        if column.kind == "text" and column.cells.dtype == pl.String and len(column.cells) <= _MOST_PLACES:
            rows = column.cells.str.contains(AGGREGATE).arg_true().to_list()
            names = sorted(
                map(column.text, rows), key=lambda name: not re.fullmatch(_WORLD, name.strip().lower())
            )
            if names and re.fullmatch(_WORLD, names[0].strip().lower()):
                text = (
                    f"{some_of(list(map(excerpt, names)))} may sum up other rows. Leave out what is not data."
                )
                return [Note(text, "doubtful_totals", "check", column=column.name, rows=rows)]
    return []


def _rows(rows: Sequence[int]) -> str:
    return f"row{'s' if len(rows) > 1 else ''} {some_of([f'{row + 1:,}' for row in rows[:5]], len(rows))}"


def _labelled_rows(columns: Sequence[Column], label: str, most: int) -> list[int]:
    rows: set[int] = set()
    for column in columns[:3]:
        if column.cells.dtype == pl.String and (column.numbers is None or column.missing):
            found = column.cells.str.contains(label).arg_true()
            if len(found) <= most and (
                column.kind != "category" or len(set(column.cells[found])) == len(found)
            ):
                rows.update(found)
    return sorted(rows)


def _sum_and_mean(numbers: Floats) -> tuple[float, float]:
    with np.errstate(over="ignore", invalid="ignore"):
        total = float(np.nansum(numbers))
    return total, total / max(1, int(np.count_nonzero(~np.isnan(numbers))))


def _sums_up(row: int, numeric: Sequence[Floats], data: Flags, overall: Sequence[Sequence[float]]) -> bool:
    """Whether most of the row's numbers are the sum of the block above, or among their column's `overall`."""
    above = np.flatnonzero(~data[:row])
    block = slice(above[-1] + 1 if len(above) else 0, row)
    matches = []
    for numbers, others in zip(numeric, overall or [()] * len(numeric), strict=True):
        if not np.isnan(value := numbers[row]):
            with np.errstate(over="ignore", invalid="ignore"):
                summaries = *others, np.nansum(numbers[block])
                matches.append(any(abs(value - summary) <= 0.005 * abs(value) for summary in summaries))
    return sum(matches) >= 0.5 * len(matches)


def _statistics_block(numeric: Sequence[Floats]) -> range:
    """The last rows, if each is a mean, a deviation or the like of those above, whatever it is called."""
    height = len(numeric[0])
    if not len(numeric) >= 2 or height > _MOST_PLACES:
        return range(0)
    values = np.column_stack(numeric[:8])
    for size in range(min(_MOST_STATISTICS, height - 10), 0, -1):
        rows, block = values[:-size], values[-size:]
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            spread = np.nanstd(rows, axis=0, ddof=1)
            made = [np.nanmean(rows, axis=0), spread, np.nanstd(rows, axis=0), np.nansum(rows, axis=0)]
            picked = [np.nanmin(rows, axis=0), np.nanmax(rows, axis=0), np.nanmedian(rows, axis=0)]
            near = np.abs(block[:, None] - np.array(made + picked)) < _AS_ROUNDED * spread
        given = ~np.isnan(block) & (spread > 0)
        fits = (near | ~given[:, None]).all(axis=2) & (given.sum(axis=1) >= 2)[:, None]
        # A real row can be the lowest or the median in everything, and in two columns the mean by chance.
        is_proved = fits[:, : len(made)].any() and given.sum() > 2
        if fits.any(axis=1).all() and is_proved and len(set(fits.argmax(axis=1))) == size:
            return range(height - size, height)
    return range(0)


def _is_bare_total(row: int, numeric: Sequence[Floats], share: float) -> bool:
    """Without a label the proof must be strict: that share of its numbers, two at least, are exact sums."""
    filled = [numbers for numbers in numeric if not np.isnan(numbers[row])]

    def is_sum(numbers: Floats) -> bool:
        value, first = numbers[row], np.nan_to_num(numbers[:1000])
        if np.count_nonzero(first) <= 5 or 0 <= first.min() <= value < first.max():
            return False
        total = numbers.sum()
        return bool(abs(2 * value - (np.nansum(numbers) if np.isnan(total) else total)) < 1e-9 * abs(value))

    needed = max(2, math.ceil(share * len(filled)))
    with np.errstate(over="ignore", invalid="ignore"):
        is_possible = any(map(is_sum, filled[needed - 1 :]))  # most tables are cleared by these alone
        return is_possible and sum(map(is_sum, filled)) >= needed
