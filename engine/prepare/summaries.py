"""A column at a glance: a few bars and a few words."""

from dataclasses import dataclass

import numpy as np

from engine.errors import InputError
from engine.prepare.settings import ColumnSpec
from engine.prepare.specs import typed
from engine.support.arrays import Floats
from engine.support.wording import percent_text
from engine.tables.retyping import value_text
from engine.tables.table import Column

_BARS = 12
_MOST_SHARES = 8
_SAMPLE = 50_000


@dataclass(frozen=True)
class ColumnSummary:
    bars: tuple[float, ...]
    """Shares of the filled rows: of a histogram's bins, or of the levels or the commonest categories."""
    is_histogram: bool
    text: str
    missing: int


def summarise(column: Column, spec: ColumnSpec) -> ColumnSummary:
    if spec.type == "text" or column.missing == len(column.cells):
        examples = dict.fromkeys(
            filter(None, (column.text(row).strip()[:30] for row in range(min(3, len(column.cells)))))
        )
        return ColumnSummary((), False, ", ".join(examples) + ", …" * bool(examples), column.missing)
    try:
        column = typed(column, spec)
    except InputError as error:
        return ColumnSummary((), False, str(error), column.missing)
    if column.missing == len(column.cells):
        return ColumnSummary((), False, "", column.missing)
    if column.numbers is None or column.levels:
        return _of_categories(column)
    return _of_numbers(
        column, column.numbers[~np.isnan(column.numbers)] if column.missing else column.numbers
    )


def _of_categories(column: Column) -> ColumnSummary:
    codes, names = column.categories()
    counts = np.bincount(codes + 1, minlength=len(names) + 1)[1:]
    shares, commonest = counts / counts.sum(), np.argsort(-counts, kind="stable")
    bars = shares if column.levels and len(names) <= _BARS else shares[commonest[:_MOST_SHARES]]
    told = np.sort(commonest[:2]) if column.levels else commonest[:2]  # as the bars lie
    text = ", ".join(
        f"{names[at][:40]}{':' * names[at][-1:].isdigit()} {percent_text(shares[at])}" for at in told
    )
    more = f" ({len(names):,} in all)" * (len(names) > _MOST_SHARES)
    return ColumnSummary(tuple(bars.tolist()), False, text + more, column.missing)


def _of_numbers(column: Column, values: Floats) -> ColumnSummary:
    def written(value: float) -> str:
        if column.kind != "number":
            return value_text(column, value)
        is_round = value.is_integer() or (abs(value) >= 100 and high - low >= 20)
        return f"{value:,.0f}" if is_round and abs(value) < 1e15 else f"{value:,.{digits}g}"

    low, high = float(values.min()), float(values.max())
    digits = 3 if high - low > abs(high) / 10 else 6
    sample = np.sort(values[:: 1 + len(values) // _SAMPLE])
    median = float(sample[(len(sample) - 1) // 2] / 2 + sample[len(sample) // 2] / 2)
    text = f"{written(low)} to {written(high)}, median {written(median)}"
    trim = len(sample) // 200  # so that a wild value does not flatten the bars
    first, last = sample[trim] / 2, sample[-1 - trim] / 2
    is_whole = last - first < _BARS / 2 and not (sample % 1).any()
    count = int(2 * (last - first)) + 1 if is_whole else _BARS
    places = (sample / 2 - first) / ((last - first) or 1) * count
    bars = np.bincount(np.clip(places, 0, count - 1).astype(np.int64), minlength=count) / len(sample)
    return ColumnSummary(tuple(bars.tolist()), True, text, column.missing)
