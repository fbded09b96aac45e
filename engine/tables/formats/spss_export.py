"""Writing an SPSS .sav file, with variable labels, value labels and declared missing values."""

import errno
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyreadstat

from engine.errors import InputError
from engine.jobs import check_cancelled, report_progress
from engine.support.arrays import Floats, Ints
from engine.support.memory import require_memory
from engine.support.notes import Note
from engine.support.wording import some_of
from engine.tables.cells import as_text
from engine.tables.dates import DAY_SECONDS, are_times_of_day
from engine.tables.numerals import is_missing_mark, read_numbers
from engine.tables.plain_numbers import IDENTIFIER
from engine.tables.table import Column, Table

_RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
_NAME_BYTES, _LABEL_BYTES, _VALUE_LABEL_BYTES, _TEXT_BYTES = 64, 255, 120, 32_767
_MOST_CODES = 3
_DAYS_FROM_1582_TO_1970 = 141_428  # SPSS counts seconds from the start of the Gregorian calendar


@dataclass(eq=False)
class _Variable:
    name: str
    values: pl.Series
    label: str = ""
    words: dict[Any, str] = field(default_factory=dict)
    missing: list[Any] = field(default_factory=list)
    measure: str = ""
    display: str = ""
    rewritten: bool = False
    """Whether some of its cells said more than their numbers do."""


def write_spss(path: Path, table: Table, added: Mapping[str, pl.Series], rows: Ints | None) -> list[Note]:
    report_progress("Writing the table", 0)
    variables = [_variable(column, table.options.decimal or ".") for column in table.columns]
    variables += [_added(name, values) for name, values in added.items()]
    named = dict(zip(_legal_names([variable.name for variable in variables]), variables, strict=True))
    frame = pl.DataFrame([_storable(variable).alias(name) for name, variable in named.items()])
    frame = frame if rows is None else frame[rows]
    require_memory(40 * frame.height * frame.width, "Writing an SPSS file", "Export as CSV.")
    labels = {name: each.label or (each.name if each.name != name else "") for name, each in named.items()}

    def given(fact: str) -> dict[str, Any]:
        return {name: getattr(each, fact) for name, each in named.items() if getattr(each, fact)}

    report_progress("Writing the table", 0.2)
    try:
        pyreadstat.write_sav(
            frame,
            path,
            column_labels=[_within(label, _LABEL_BYTES) or None for label in labels.values()],
            variable_value_labels=given("words"),
            missing_ranges=given("missing"),
            variable_measure=given("measure"),
            variable_format=given("display"),
            row_compress=True,
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        if "write" in str(error).lower():  # the library keeps the system's reason to itself
            with path.open("ab") as file:
                file.write(bytes(2**16))
            raise OSError(errno.EIO, os.strerror(errno.EIO)) from error
        raise InputError(f"SPSS's format cannot hold this table ({error}). Export as CSV.") from error
    check_cancelled()
    return _notes(named)


def _notes(named: Mapping[str, _Variable]) -> list[Note]:
    notes = []
    if renamed := [f"{each.name} as {name}" for name, each in named.items() if each.name != name]:
        notes.append(Note(f"SPSS allows fewer names, so the file has {some_of(renamed)}.", "renamed_columns"))
    if rewritten := [each.name for each in named.values() if each.rewritten]:
        text = (
            f"{some_of(rewritten)}: SPSS got the values as they were read, without the words in some cells."
        )
        notes.append(Note(text, "values_as_read", values={"columns": rewritten}))
    return notes


def _variable(column: Column, decimal: str) -> _Variable:
    check_cancelled()
    cells, numbers = column.cells, column.numbers
    variable = _Variable(column.name, cells, column.label)
    if book := column.codebook:
        value = str if cells.dtype == pl.String else _number
        if cells.dtype == pl.String or cells.dtype.is_numeric():
            variable.words = {value(code): words for code, words in book.labels if value(code) is not None}
            ends = [(value(low), value(high)) for low, high in book.missing]
            variable.missing = [low if low == high else {"lo": low, "hi": high} for low, high in ends]
            variable.display = "" if cells.dtype == pl.String else book.display
        variable.measure = book.measure
    if cells.dtype == pl.Duration or (numbers is not None and column.kind == "duration" and not book):
        variable.values, variable.display = _series(numbers), "TIME11"
    elif numbers is not None and column.kind == "date" and cells.dtype == pl.String and not book:
        is_clock, timed = are_times_of_day(numbers), (numbers % 1 > 0).any()
        variable.values = _series(np.rint((numbers + (not is_clock) * _DAYS_FROM_1582_TO_1970) * DAY_SECONDS))
        variable.display = "TIME8" if is_clock else "DATETIME20" if timed else "SDATE10"
    elif column.levels and not book and column.missing == _blank_count(cells):
        codes, names = column.categories()
        values = np.where(codes < 0, np.nan, codes + 1) if numbers is None else numbers
        present, first = np.unique(codes, return_index=True)
        variable.words = {
            float(values[row]): names[code] for code, row in zip(present, first, strict=True) if code >= 0
        }
        variable.values, variable.measure = _series(values), "ordinal"
    elif numbers is not None and not column.levels and not book:
        _as_numbers(variable, column, decimal)
    variable.words = {code: _within(words, _VALUE_LABEL_BYTES) for code, words in variable.words.items()}
    return variable


def _as_numbers(variable: _Variable, column: Column, decimal: str) -> None:
    """A code for no answer stays in its cell, and is declared missing."""
    assert column.numbers is not None
    texts, numbers = as_text(column.cells), column.numbers.copy()
    if not column.cells.dtype.is_float() and texts.str.contains(IDENTIFIER).any():
        variable.values = texts
        return
    if column.kind == "date":
        numbers = read_numbers(texts, decimal)
    gaps = np.flatnonzero(np.isnan(numbers))
    written = read_numbers(texts.gather(gaps), decimal)
    codes = np.unique(written[~np.isnan(written)]).tolist()
    if len(codes) <= _MOST_CODES:
        numbers[gaps], variable.missing = written, codes
    lost = np.isnan(numbers[gaps]) & ~is_missing_mark(texts.gather(gaps))
    variable.rewritten = bool(lost.any() or texts.str.contains("[<>≤≥]").any())
    variable.values = _series(numbers)


def _added(name: str, values: pl.Series) -> _Variable:
    """Clusters are numbers, and "noise" among them is 0 with a label."""
    if values.dtype.is_float():
        return _Variable(name, values, measure="scale", display="F10.6")
    texts = as_text(values)
    numbers = texts.cast(pl.Int32, strict=False)
    words = texts.filter(numbers.is_null()).drop_nulls().unique().to_list()
    if numbers.null_count() == len(numbers) or len(words) > 1 or (words and (numbers == 0).any()):
        return _Variable(name, texts)
    numbers = numbers.set(texts.is_in(words).fill_null(False), 0).cast(pl.Float64)
    return _Variable(
        name,
        numbers,
        words=dict.fromkeys([0.0] * len(words), "".join(words)),
        measure="nominal",
        display="F8.0",
    )


def _storable(variable: _Variable) -> pl.Series:
    values, kind = variable.values, variable.values.dtype
    if kind.is_numeric() and not (kind.is_integer() and (values.cast(pl.Float64).abs() >= 2**53).any()):
        return (as_text(values) if kind == pl.Float32 else values).cast(pl.Float64)
    if kind in (pl.Date, pl.Time) or (isinstance(kind, pl.Datetime) and kind.time_zone is None):
        return values
    texts = as_text(values).fill_null("")
    if (texts.str.len_bytes() > _TEXT_BYTES).any():
        raise InputError(f"{variable.name} has a text longer than SPSS can hold. Export as CSV.")
    return texts


def _legal_names(wanted: Sequence[str]) -> list[str]:
    names, taken, uses = [], set(), dict[str, int]()
    for given in wanted:
        stem = re.sub(r"[^\w.@#$]+", "_", given).strip("._")
        stem = stem if stem[:1].isalpha() and stem.lower() not in _RESERVED else f"v{stem}"
        name = _within(stem, _NAME_BYTES).rstrip("._")
        stem = _within(stem, _NAME_BYTES - 7)
        while name.casefold() in taken:
            uses[stem] = uses.get(stem, 1) + 1
            name = f"{stem}_{uses[stem]}"
        taken.add(name.casefold())
        names.append(name)
    return names


def _within(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def _blank_count(cells: pl.Series) -> int:
    return int(is_missing_mark(as_text(cells)).sum())


def _number(text: str) -> float | None:
    """None for Stata's missing values, such as .a, which can have labels."""
    number: float | None = pl.Series([text]).cast(pl.Float64, strict=False)[0]
    return number


def _series(numbers: Floats | None) -> pl.Series:
    return pl.Series(numbers, dtype=pl.Float64, nan_to_null=True)
