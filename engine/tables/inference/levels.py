"""Giving worded scales and value labels their words and their order."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from engine.jobs import check_cancelled
from engine.tables.categories import in_order
from engine.tables.cells import as_text, spread_sample
from engine.tables.inference.scale_words import find_order
from engine.tables.table import Coding, Column

_MOST_LEVELS = 30
_MOST_SCALES = 200


def with_levels(columns: Sequence[Column]) -> list[Column]:
    orders = dict[frozenset[str], tuple[str, ...]]()  # questions share their answers

    def order_of(answers: Sequence[str]) -> tuple[str, ...]:
        if (key := frozenset(answers)) not in orders:
            orders[key] = find_order(sorted(key)) if len(key) <= _MOST_LEVELS else ()
        return orders[key]

    shared = Counter(column.codebook.labels for column in columns if column.codebook)
    mended = list(columns)
    for at, column in enumerate(columns):
        if column.codebook and column.codebook.labels and column.kind not in ("date", "duration"):
            check_cancelled()
            if coding := _labelled(column):
                is_battery = shared[column.codebook.labels] > 2 and len(coding[1]) > 3
                is_scale = column.codebook.measure == "ordinal" or is_battery or order_of(coding[1])
                mended[at] = _coded(column, coding, ordered=bool(is_scale))
        elif column.kind == "category" and column.hint != "name":
            check_cancelled()
            if order_of(_sampled_answers(column)) and (levels := order_of(column.categories()[1])):
                mended[at] = _coded(column, in_order(*column.categories(), levels), ordered=True)
    return _completed(mended)


def _sampled_answers(column: Column) -> list[str]:
    """Enough to rule out a scale without going through a long column."""
    texts = filter(None, set(as_text(spread_sample(column.cells, 500)).to_list()))
    given = [text for text in texts if text.strip() not in column.missing_marks]
    return list({unicodedata.normalize("NFKC", text).strip().lower().rstrip(".") for text in given})


def with_declared_gaps(column: Column) -> Column:
    """Values that the file declares to mean "missing" are so."""
    if not column.codebook or not column.codebook.missing:
        return column
    if column.numbers is None:
        marks = (*column.missing_marks, *(low for low, _ in column.codebook.missing))
        gaps = as_text(column.cells).str.strip_chars().is_in(list(marks)).fill_null(True)
        return replace(column, missing_marks=marks, missing=int(gaps.sum()))
    numbers = column.numbers.copy()
    for ends in column.codebook.missing:
        low, high = pl.Series(ends).cast(pl.Float64, strict=False).to_numpy()
        numbers[(numbers >= low) & (numbers <= high)] = np.nan
    return replace(column, numbers=numbers, missing=int(np.count_nonzero(np.isnan(numbers))))


def _labelled(column: Column) -> Coding | None:
    """None where most values have no label, as when only 0 or the ends of a scale do."""
    assert column.codebook
    codes, values = column.categories()
    words = dict(column.codebook.labels)
    if 4 * sum(value in words for value in values) <= 3 * len(values):
        return None
    order = list(dict.fromkeys([*words, *values]))
    if column.numbers is not None:  # a label that nobody chose keeps its place, if it lies among the others
        numbers = dict(
            zip(order, pl.Series(order).cast(pl.Float64, strict=False).fill_null(np.nan), strict=True)
        )
        low, high = np.nanmin(column.numbers), np.nanmax(column.numbers)
        inner = [value for value in order if value in values or low < numbers[value] < high]
        order = sorted(inner, key=numbers.__getitem__)
    else:
        order = [value for value in order if value in values]
    names = [words.get(value, value) for value in order]
    uses = Counter(names)
    names = [
        name if uses[name] == 1 else f"{name} ({value})" for name, value in zip(names, order, strict=True)
    ]
    return in_order(codes, values, order)[0], tuple(names)


def _coded(column: Column, coding: Coding, *, ordered: bool) -> Column:
    column = replace(column, coding=coding, missing=int(np.count_nonzero(coding[0] < 0)))
    if ordered:
        return replace(column, levels=coding[1], kind="category" if column.numbers is None else "number")
    return replace(column, kind="category", numbers=None, levels=())


def _completed(columns: list[Column]) -> list[Column]:
    """A question on which nobody gave some answer takes the whole scale from the others."""
    scales = sorted(
        dict.fromkeys(column.levels for column in columns if column.levels), key=len, reverse=True
    )
    if len(scales) > _MOST_SCALES:
        return columns
    whole = {
        part: next(scale for scale in scales if part == tuple(level for level in scale if level in part))
        for part in scales
    }
    return [
        column
        if whole.get(column.levels, ()) == column.levels
        else _coded(column, in_order(*column.categories(), whole[column.levels]), ordered=True)
        for column in columns
    ]
