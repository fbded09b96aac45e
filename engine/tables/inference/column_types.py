"""Telling which columns hold numbers, and deriving them.

Projects of version 1 store only cells, and are read by this file with `stand_ins` off. What it gives
then must not change: a new rule belongs in stand_ins.py or in a later step of assembly.py.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from engine.jobs import report_progress
from engine.support.arrays import Flags, Floats
from engine.support.notes import Note, Remedy
from engine.support.threads import map_chunks
from engine.support.wording import counted, excerpt, some_of
from engine.tables.cells import CHUNK_CELLS, as_text, spread_sample
from engine.tables.inference.stand_ins import StandIns
from engine.tables.inference.units_and_scales import read_worded
from engine.tables.numerals import (
    OTHER_DECIMAL,
    UNIT,
    is_error,
    is_missing_mark,
    is_number,
    read_numbers,
)
from engine.tables.source import RawColumn
from engine.tables.table import Column, Kind

_SAMPLE_CELLS = 2000
_MOST_NOTES = 8
# Fewer than for numbers: "None" and "-" are often real categories.
_MISSING_TEXTS = ("", "?", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", "\\N")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|\d{{4}}-\d\d|\d\d?:\d\d(:[\d.]+)?"
    rf"|(\d\d?[- ])?{_MONTH}[- ]\d\d(\d\d)?|{_MONTH}[- ]\d\d?,?[- ]\d{{4}}|\d{{4}}[- ]?q[1-4])"
    r"([ T,]+\d\d?:\d\d.*| ?[ap]m)?",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Reading:
    """The numbers of one column, and what was doubtful in them."""

    numbers: Floats
    missing: int = 0
    unreadable: Sequence[int] = ()
    ambiguous: Sequence[int] = ()
    """Rows whose value depends on a decimal mark that the column itself does not settle."""
    mixed_marks: bool = False
    remark: str = ""
    """How words were turned into numbers, if they were."""
    unit: str = ""
    stood_in: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """The rows that hold each kind of stand-in for a number."""


@dataclass(frozen=True, eq=False)
class Interpreter:
    decimal: str
    decimal_is_sure: bool
    missing_codes: tuple[str, ...]
    stand_ins: StandIns | None = None
    _finished: list[int] = field(default_factory=list)

    def interpret(self, raw: Sequence[RawColumn]) -> tuple[tuple[Column, ...], tuple[Note, ...]]:
        """The columns, and notes on cells that were unreadable or ambiguous."""
        names = _unique_names([column.name or column.heading for column in raw])

        def batch(start: int, stop: int) -> list[tuple[Column, Reading | None]]:
            readings = self._readings(raw[start:stop])
            columns = list(map(self._column, names[start:stop], raw[start:stop], readings))
            self._finished.append(stop - start)
            report_progress("Reading the numbers", 0.6 + 0.4 * sum(self._finished) / len(raw))
            return list(zip(columns, readings, strict=True))

        # Short columns are read many at a time, or 20,000 of them would take a minute.
        size = min(500, CHUNK_CELLS // max(1, len(raw[0].cells)))
        done = [pair for pairs in map_chunks(batch, len(raw), max(1, size)) for pair in pairs]
        read = [(column, reading) for column, reading in done if reading]
        unsettled = [pair for pair in read if pair[1].ambiguous and not pair[1].mixed_marks]
        doubtful = [
            pair for pair in read if pair[1].unreadable or (pair[1].ambiguous and pair[1].mixed_marks)
        ]
        notes = [self._ambiguity(*pair) for pair in unsettled[:1]]  # one choice of mark settles them all
        notes += [note for pair in doubtful[:_MOST_NOTES] for note in self._doubts(*pair)]
        if more := len(doubtful[_MOST_NOTES:]):
            notes.append(Note(f"There are such cells in {counted(more, 'more column')}.", "more_doubts"))
        remarked = dict[str, list[str]]()
        for column, reading in read:
            if reading.remark:
                remarked.setdefault(reading.remark, []).append(column.name)
        for remark, named in list(remarked.items())[:_MOST_NOTES]:
            notes.append(Note(f"{some_of(named)}: {remark}", "read_as", values={"columns": named}))
        if self.stand_ins:
            found = [(column, reading.stood_in) for column, reading in read]
            notes += self.stand_ins.notes(found, self.missing_codes)
        return tuple(column for column, _ in done), tuple(notes)

    def _readings(self, raw: Sequence[RawColumn]) -> list[Reading | None]:
        texts = [column for column in raw if _may_hold_numbers(column)]
        found = dict(zip(texts, self._read_texts([column.cells for column in texts]), strict=True))
        return [found.get(column) or self._read_typed(column) or self._read_worded(column) for column in raw]

    def _read_worded(self, column: RawColumn) -> Reading | None:
        if column.cells.dtype != pl.String or column.hint:
            return None
        worded = read_worded(column.cells, self.missing_codes)
        reading = worded and self._read_texts([worded[0]])[0]
        return replace(reading, remark=worded[1], unit=worded[2]) if worded and reading else None

    def _read_typed(self, column: RawColumn) -> Reading | None:
        if not column.cells.dtype.is_numeric() or column.hint in ("name", "category"):
            return None
        numbers = np.array(column.cells.cast(pl.Float64).to_numpy())
        infinite = np.flatnonzero(np.isinf(numbers))
        numbers[infinite] = np.nan
        self._blank_codes(numbers)
        return Reading(numbers, int(np.count_nonzero(np.isnan(numbers))), infinite.tolist())

    def _read_texts(self, columns: Sequence[pl.Series]) -> list[Reading | None]:
        if not columns:
            return []
        texts, shape = pl.concat(columns, rechunk=False), (len(columns), len(columns[0]))
        numbers = read_numbers(texts, self.decimal).reshape(shape)
        gaps = np.isnan(numbers)
        signs = _signs(texts, gaps)
        if self.decimal_is_sure and not self.missing_codes and not gaps.any():
            return [Reading(line, unit=sign) for line, sign in zip(numbers, signs, strict=True)]
        stood_in: Sequence[Mapping[str, Sequence[int]]] = [{}] * len(columns)
        if self.stand_ins:
            texts, stood_in = self.stand_ins.spelt_out(texts, numbers, self.decimal, self.missing_codes)
        unreadable = self._unreadable(texts, numbers)
        ambiguous, mixed = np.zeros(shape, bool), np.zeros(len(columns), bool)
        other_mark_helps = unreadable.any() and is_number(texts.filter(unreadable.ravel())).any()
        if other_mark_helps or not self.decimal_is_sure:
            ambiguous, mixed = self._settle_marks(texts, numbers)
            unreadable &= np.isnan(numbers)
        readable = shape[1] - np.count_nonzero(np.isnan(numbers), axis=1)
        self._blank_codes(numbers)
        readings: list[Reading | None] = []
        for index, good in enumerate(readable):
            bad = np.flatnonzero(unreadable[index])
            if len(bad) <= good / 4 or len(bad) <= min(3, good - 1):
                missing = int(np.count_nonzero(np.isnan(numbers[index])))
                doubtful = np.flatnonzero(ambiguous[index])[:1].tolist()
                doubts = bad.tolist(), doubtful, bool(mixed[index])
                readings.append(Reading(numbers[index], missing, *doubts, "", signs[index], stood_in[index]))
            else:
                readings.append(None)
        return readings

    def _unreadable(self, texts: pl.Series, numbers: Floats) -> Flags:
        flags = np.isnan(numbers)
        if flags.any():
            rest = texts.filter(flags.ravel())
            declared = rest.str.strip_chars().is_in(list(self.missing_codes)).fill_null(False).to_numpy()
            flags[flags] = ~(is_missing_mark(rest) | declared)
        return flags

    def _settle_marks(self, texts: pl.Series, numbers: Floats) -> tuple[Flags, Flags]:
        """Let each column's own cells choose its decimal mark, where they can. Changes `numbers`."""
        marked = texts.str.contains_any([".", ","]).fill_null(False).to_numpy().reshape(numbers.shape)
        other = numbers.copy()
        other[marked] = read_numbers(texts.filter(marked.ravel()), OTHER_DECIMAL[self.decimal])
        only_other, only_first = np.isnan(numbers) & ~np.isnan(other), np.isnan(other) & ~np.isnan(numbers)
        ambiguous = (numbers != other) & ~np.isnan(numbers) & ~np.isnan(other)
        for_first, for_other = only_first.sum(axis=1), only_other.sum(axis=1)
        np.copyto(numbers, other, where=only_other | (ambiguous & (for_other > for_first)[:, None]))
        mixed = (for_first > 0) & (for_other > 0)
        unsettled = mixed | ((for_first + for_other == 0) & (not self.decimal_is_sure))
        return ambiguous & unsettled[:, None], mixed

    def _blank_codes(self, numbers: Floats) -> None:
        if self.missing_codes:
            codes = read_numbers(pl.Series(self.missing_codes, dtype=pl.String), self.decimal)
            numbers[np.isin(numbers, codes)] = np.nan

    def _column(self, name: str, raw: RawColumn, reading: Reading | None) -> Column:
        def column(kind: Kind, numbers: Floats | None, missing: int, **facts: Any) -> Column:
            facts |= {"label": raw.label, "codebook": raw.codebook}
            return Column(name, raw.cells, kind, numbers, missing, raw.heading, raw.hint, **facts)

        if reading is not None:
            unit = reading.unit or raw.unit
            found = column("number", reading.numbers, reading.missing, unit=unit)
            is_scale = reading.remark and not reading.unit
            return replace(found, levels=found.categories()[1]) if is_scale else found
        texts = as_text(spread_sample(raw.cells, _SAMPLE_CELLS)).drop_nulls().str.strip_chars()
        sample = texts.to_list()
        marks = (*_MISSING_TEXTS, *self.missing_codes, *(() if _na_is_a_code(set(sample)) else ("NA",)))
        if self.stand_ins and any(text.startswith("#") for text in sample):
            marks += tuple(texts.filter(is_error(texts)).unique(maintain_order=True))
        missing = raw.cells.null_count()
        if not raw.cells.dtype.is_temporal():
            missing += int(as_text(raw.cells).str.strip_chars().is_in(list(marks)).sum())
        kind = "date" if raw.cells.dtype.is_temporal() else _kind([t for t in sample if t not in marks], raw)
        return column(kind, None, missing, missing_marks=marks)

    def _doubts(self, column: Column, reading: Reading) -> list[Note]:
        notes = [unreadable_note(column, reading.unreadable, "a number")] if reading.unreadable else []
        return (
            [*notes, self._ambiguity(column, reading)] if reading.ambiguous and reading.mixed_marks else notes
        )

    def _ambiguity(self, column: Column, reading: Reading) -> Note:
        row = reading.ambiguous[0]
        text = (
            f"{column.name}: {excerpt(column.text(row))} in row {row + 1:,} can be read in two ways, "
            f"and was taken to mean {reading.numbers[row]:.15g}. "
        )
        text += (
            "The column has both decimal marks." if reading.mixed_marks else "If not, set the decimal mark."
        )
        remedies = [] if reading.mixed_marks else [other_decimal(self.decimal)]
        return Note(text, "ambiguous_number", "check", column=column.name, rows=[row], remedies=remedies)


def other_decimal(decimal: str) -> Remedy:
    other = OTHER_DECIMAL[decimal]
    return Remedy(f"Read 1{other}500 as one and a half", reading={"decimal": other})


def unreadable_note(column: Column, rows: Sequence[int], wanted: str) -> Note:
    cells = some_of([f"row {row + 1:,} ({excerpt(column.text(row))})" for row in rows[:5]], len(rows))
    text = f"{column.name}: {counted(len(rows), 'cell')} without {wanted}, taken as missing: {cells}."
    return Note(text, "unreadable_cells", "check", column=column.name, rows=rows)


def _signs(texts: pl.Series, gaps: Flags) -> list[str]:
    """The currency or per cent sign of each column's first number."""
    firsts = texts.gather(gaps.argmin(axis=1) + gaps.shape[1] * np.arange(len(gaps)))
    return firsts.str.extract(f"({UNIT})").fill_null("").to_list()


def _may_hold_numbers(column: RawColumn) -> bool:
    """A long column of words is known by a sample."""
    if column.cells.dtype != pl.String or column.hint in ("name", "category"):
        return False
    if len(column.cells) < 10 * _SAMPLE_CELLS:
        return True
    sample = spread_sample(column.cells, _SAMPLE_CELLS)
    if sample.cast(pl.Float64, strict=False).null_count() < 0.9 * len(sample):
        return True
    return bool(is_number(sample).any() or is_missing_mark(sample).mean() > 0.9)


def _na_is_a_code(values: set[str]) -> bool:
    """Among DE and FR, NA is Namibia."""
    others = values - {"", "NA"}
    return len(others) > 1 and all(
        len(value) == 2 and value.isalpha() and value.isupper() for value in others
    )


def _kind(sample: list[str], raw: RawColumn) -> Kind:
    if raw.hint in ("category", "known"):
        return "category"
    if sample and sum(bool(_DATE.fullmatch(text)) for text in sample[:20]) >= 0.8 * len(sample[:20]):
        return "date"
    distinct = len(set(sample))
    return "category" if distinct <= len(sample) / 2 or distinct < min(len(sample), 10) else "text"


def _unique_names(headings: Sequence[str | None]) -> list[str]:
    names = [" ".join(unicodedata.normalize("NFC", heading or "").split()) for heading in headings]
    taken, uses = set(names), dict[str, int]()
    for index, given in enumerate(names):
        stem = name = given or f"Column {index + 1}"
        if stem in uses or (not given and stem in taken):
            while name in taken:
                uses[stem] = uses.get(stem, 1) + 1
                name = f"{stem} ({uses[stem]})"
        uses.setdefault(stem, 1)
        taken.add(name)
        names[index] = name
    return names
