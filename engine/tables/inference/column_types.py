"""Telling what each column holds, and deriving its numbers."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from engine.jobs import report_progress
from engine.support.arrays import Flags, Floats
from engine.support.notes import Note
from engine.support.threads import map_chunks
from engine.support.wording import counted
from engine.tables.cells import CHUNK_CELLS, as_text, spread_sample
from engine.tables.inference.units_and_scales import read_worded
from engine.tables.numerals import OTHER_DECIMAL, is_missing_mark, is_number, read_numbers
from engine.tables.source import RawColumn, excerpt, some_of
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


@dataclass(frozen=True, eq=False)
class Interpreter:
    decimal: str
    decimal_is_sure: bool
    missing_codes: tuple[str, ...]
    _finished: list[int] = field(default_factory=list)

    def interpret(self, raw: Sequence[RawColumn]) -> tuple[tuple[Column, ...], tuple[Note, ...]]:
        """The columns, and notes on cells that were unreadable or ambiguous."""
        names = _unique_names([column.heading for column in raw])

        def batch(start: int, stop: int) -> list[tuple[Column, list[Note], str]]:
            readings = self._readings(raw[start:stop])
            done = list(map(self._column, names[start:stop], raw[start:stop], readings))
            self._finished.append(stop - start)
            report_progress("Reading the numbers", 0.6 + 0.4 * sum(self._finished) / len(raw))
            return done

        # Short columns are read many at a time, or 20,000 of them would take a minute.
        size = min(500, CHUNK_CELLS // max(1, len(raw[0].cells)))
        done = [pair for pairs in map_chunks(batch, len(raw), max(1, size)) for pair in pairs]
        notes = [note for _, notes, _ in done for note in notes]
        if len(notes) > _MOST_NOTES + 1:
            notes[_MOST_NOTES:] = [
                Note(f"{len(notes) - _MOST_NOTES:,} more columns have such cells.", "more_doubts")
            ]
        remarked = dict[str, list[str]]()
        for column, _, remark in done:
            remarked.setdefault(remark, []).append(column.name)
        remarks = [
            Note(f"{some_of(names)}: {remark}", "read_as", values={"columns": names})
            for remark, names in remarked.items()
            if remark
        ]
        return tuple(column for column, _, _ in done), (*notes, *remarks[:_MOST_NOTES])

    def _readings(self, raw: Sequence[RawColumn]) -> list[Reading | None]:
        texts = [column for column in raw if _may_hold_numbers(column)]
        found = dict(zip(texts, self._read_texts([column.cells for column in texts]), strict=True))
        return [found.get(column) or self._read_typed(column) or self._read_worded(column) for column in raw]

    def _read_worded(self, column: RawColumn) -> Reading | None:
        if column.cells.dtype != pl.String or column.hint:
            return None
        worded = read_worded(column.cells, self.missing_codes)
        reading = worded and self._read_texts([worded[0]])[0]
        return replace(reading, remark=worded[1]) if worded and reading else None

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
                readings.append(Reading(numbers[index], missing, bad.tolist(), doubtful, bool(mixed[index])))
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

    def _column(self, name: str, raw: RawColumn, reading: Reading | None) -> tuple[Column, list[Note], str]:
        if reading is not None:
            column = Column(
                name, raw.cells, "number", reading.numbers, reading.missing, raw.heading, raw.hint
            )
            return column, _doubts(column, reading), reading.remark
        sample = as_text(spread_sample(raw.cells, _SAMPLE_CELLS)).drop_nulls().to_list()
        sample = [text.strip() for text in sample]
        marks = (*_MISSING_TEXTS, *self.missing_codes, *(() if _na_is_a_code(set(sample)) else ("NA",)))
        missing = raw.cells.null_count()
        if not raw.cells.dtype.is_temporal():
            missing += int(as_text(raw.cells).str.strip_chars().is_in(list(marks)).sum())
        kind = "date" if raw.cells.dtype.is_temporal() else _kind([t for t in sample if t not in marks], raw)
        return Column(name, raw.cells, kind, None, missing, raw.heading, raw.hint, marks), [], ""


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


def _doubts(column: Column, reading: Reading) -> list[Note]:
    notes = []
    if rows := reading.unreadable:
        cells = some_of([f"row {row + 1:,} ({excerpt(column.text(row))})" for row in rows[:5]], len(rows))
        text = f"{column.name}: {counted(len(rows), 'cell')} without a number, taken as missing: {cells}."
        notes.append(Note(text, "unreadable_cells", "check", column=column.name, rows=rows))
    for row in reading.ambiguous:
        remedy = (
            "The column has both decimal marks" if reading.mixed_marks else "If not, set the decimal mark"
        )
        text = (
            f"{column.name}: {excerpt(column.text(row))} in row {row + 1:,} can be read in two ways, "
            f"and was taken to mean {reading.numbers[row]:.15g}. {remedy}."
        )
        notes.append(Note(text, "ambiguous_number", "check", column=column.name, rows=[row]))
    return notes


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
