"""Ready forms, which write an expression or a condition, and a look at what one would give."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import polars as pl

from engine.errors import InputError
from engine.prepare.expressions import columns_in, matching
from engine.prepare.tokens import name_text, value_literal
from engine.prepare.working import Working, derived_column
from engine.tables.table import Column


@dataclass(frozen=True)
class Form:
    label: str
    fewest: int
    most: float
    """Columns that it takes."""
    types: tuple[str, ...]
    """Of the columns that suit it."""


@dataclass(frozen=True)
class Preview:
    inputs: pl.DataFrame
    """The first rows of the columns that the expression names, as text."""
    values: list[str]
    missing: int
    """In all the rows."""


_AMOUNTS = ("number", "duration")
FORMS = {
    "ratio": Form("Ratio", 2, 2, _AMOUNTS),
    "log": Form("Log", 1, 1, _AMOUNTS),
    "mean": Form("Mean of items", 2, math.inf, (*_AMOUNTS, "order", "yesno")),
    "reversed": Form("Reversed item", 1, 1, ("number", "order")),
    "days_since": Form("Days since", 1, 1, ("date",)),
}
COMPARISONS = {
    "=": "is",
    "<>": "is not",
    ">=": "is at least",
    "<=": "is at most",
    ">": "is above",
    "<": "is below",
    "between": "is between",
    "filled": "is not blank",
    "blank": "is blank",
}


def form_expression(key: str, columns: Sequence[Column], reversed_: Collection[str] = ()) -> tuple[str, str]:
    """A name for the new column, and its expression. `reversed_` names the items that a mean turns round."""
    form = FORMS[key]
    if not form.fewest <= len(columns) <= form.most:
        more = " or more" if form.most > form.fewest else ""
        raise InputError(f"Choose {'one column' if form.fewest == 1 else 'two columns'}{more}.")
    first, texts = columns[0].name, [name_text(column.name) for column in columns]
    if key == "ratio":
        return f"{first}_per_{columns[1].name}", f"{texts[0]} / {texts[1]}"
    if key == "days_since":
        return f"days_since_{first}", f"days_since({texts[0]})"
    low, high = _ends(columns)
    if key == "log":
        return f"log_{first}", f"log({texts[0]})" if low > 0 else f"log({texts[0]} + {1 - low:.15g})"
    if key == "reversed":
        return f"{first}_reversed", f"{low + high:.15g} - {texts[0]}"
    items = [
        f"{low + high:.15g} - {text}" if column.name in reversed_ else text
        for column, text in zip(columns, texts, strict=True)
    ]
    shared = takewhile(
        lambda letters: len(set(letters)) == 1, zip(*(each.name for each in columns), strict=False)
    )
    stem = "".join(letters[0] for letters in shared).rstrip(" _.-0123456789")
    return f"{stem or first}_mean", f"mean({', '.join(items)})"


def condition(column: Column, key: str, values: Sequence[str] = ()) -> str:
    """`key` is one of COMPARISONS. "Is" and "is not" take several values."""
    name = name_text(column.name)
    if key in ("blank", "filled"):
        return f"{name} is {'not ' * (key == 'filled')}null"
    written = [_literal(column, value.strip()) for value in values if value.strip()]
    if len(written) < 1 + (key == "between"):
        raise InputError("Give both ends." if key == "between" else "Give a value.")
    if key == "between":
        return f"{name} between {written[0]} and {written[1]}"
    if len(written) > 1 and key in ("=", "<>"):
        return f"{name} {'not ' * (key == '<>')}in ({', '.join(written)})"
    return f"{name} {key} {written[0]}"


def preview(working: Working, text: str, rows: int = 8) -> Preview:
    table = working.table_for(text)
    column, shown = derived_column(table, "preview", text), range(min(rows, table.row_count))
    named = set(columns_in(table, text))
    inputs = {each.name: [each.text(row) for row in shown] for each in table.columns if each.name in named}
    if column.numbers is None:
        values = [column.text(row) for row in shown]
    else:
        values = ["" if np.isnan(value) else f"{value:,.6g}" for value in column.numbers[: len(shown)]]
    return Preview(pl.DataFrame(inputs), values, column.missing)


def count_kept(working: Working, text: str) -> tuple[int, int]:
    """How many rows meet a condition, and how many there are."""
    table = working.table_for(text)
    return int(matching(table, text).sum()), table.row_count


def _ends(columns: Sequence[Column]) -> tuple[float, float]:
    """Of the scale that the columns share. Worded levels count from 1."""
    ends: list[float] = []
    for column in columns:
        if column.numbers is not None and column.missing < len(column.numbers):
            ends += [np.nanmin(column.numbers), np.nanmax(column.numbers)]
        elif column.levels:
            ends += [1, len(column.levels)]
    if not ends:
        return 0, 1
    return float(min(ends)), float(max(ends))


def _literal(column: Column, value: str) -> str:
    if column.kind == "number" and value not in column.levels:
        try:
            return f"{float(value):.15g}"
        except ValueError:
            pass
    return value_literal(value)
