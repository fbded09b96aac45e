"""What the user should look at before trusting the clusters, each with ways to mend it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import numpy as np

from engine.prepare.column_roles import SPARSE
from engine.prepare.expressions import columns_in
from engine.prepare.features import AMOUNTS, Columns
from engine.prepare.grouping import likely_key
from engine.prepare.notes import FILLED, filled_sentence, omitted_sentence
from engine.prepare.rows import LACKING, Omitted, answers_apart
from engine.prepare.same_rows import duplicate_rows, only_counts
from engine.prepare.settings import Preparation
from engine.prepare.steps import Steps
from engine.prepare.tokens import ExpressionError
from engine.prepare.wild import GROSS, beyond
from engine.support.arrays import Floats, Ints
from engine.support.notes import Note, Remedy
from engine.support.wording import counted, excerpt, some_of
from engine.tables.retyping import value_text
from engine.tables.table import Column, Table

MOST_ROWS_NAMED = 10_000
HELD_BACK = "It does not shape the clusters."

_MOST_OF_A_KIND = 3
_MANY_FEATURES = 30
_SAMPLE = 2_000
_MOST_PAIRED = 300


def omitted_notes(omitted: Omitted) -> list[Note]:
    zero = [Remedy("Blank means 0", steps={"missing": "zero"})]
    return [
        Note(
            omitted_sentence(reason, len(rows)),
            "left_out",
            "check" if reason == LACKING else "info",
            rows=rows[:MOST_ROWS_NAMED],
            remedies=zero * (reason == LACKING and len(rows) > 10),
        )
        for reason, rows in omitted.items()
    ]


def gap_notes(columns: Columns, gaps: Ints, rows: Ints, rule: str) -> list[Note]:
    gappy = rows[gaps[rows] > 0]
    if not len(gappy):
        return []
    named = {
        name: column for name, column in columns.items() if column.missing and column.blanks()[gappy].any()
    }
    remedies = [Remedy("Leave them out", steps={"missing": "drop"})] * (len(gappy) < len(rows))
    if len(named) == 1:
        (name,) = named
        blank = f"{name} is blank in {counted(len(gappy), 'row')}"
        text = f"{blank}, filled {FILLED[rule]}."
        zero = Remedy("Blank means 0", columns={name: {"blank_is_zero": True}})
    else:
        blank = f"There are blanks in {counted(len(gappy), 'row')}: in {some_of(list(named))}"
        name, text = "", f"{filled_sentence(gaps[gappy], rule)[:-1]}: in {some_of(list(named))}."
        zero = Remedy("Blank means 0", steps={"missing": "zero"})
    remedies[:0] = [zero] * any(map(_could_be_zero, named.values()))
    is_default = rule == Preparation.missing
    return [
        Note(
            text,
            "gaps",
            "check" if is_default else "info",
            values={"blank": blank},
            column=name,
            rows=gappy[:MOST_ROWS_NAMED],
            remedies=remedies,
        )
    ]


def wild_notes(
    names: Column | None, steps: Steps, columns: Columns, values: Floats, rows: Ints, limits: Floats | None
) -> list[Note]:
    """`limits` may be other than those of `steps`: only automatic scaling holds a wild value back."""
    if limits is None:
        return []
    cells: list[tuple[str, int, float, float]] = []
    quiet = cells.copy()
    for at in np.flatnonzero(np.isfinite(limits).any(axis=0)):
        line, name = values[:, at], steps.features.numeric[at]
        # Among genes, species or words, a few rows with far more than the rest are no slip.
        is_usual = len(steps.features.numeric) > _MANY_FEATURES or (line[:_SAMPLE] == 0).mean() > 0.2
        span = np.ptp(np.clip(line, *limits[:, at]) / 2)
        for place in np.flatnonzero(beyond(line, limits[:, at])):
            value, edge = float(line[place]), float(np.clip(line[place], *limits[:, at]))
            is_gross = abs(value - edge) / 2 / GROSS > span > 0
            (cells if is_gross or not is_usual else quiet).append((name, int(rows[place]), value, edge))
    is_held = steps.limits is not None
    notes = [_wild_note(names, columns, *cell, is_held=is_held) for cell in cells[:_MOST_OF_A_KIND]]
    if rest := cells[_MOST_OF_A_KIND:]:
        places = some_of([f"{name} in row {row + 1:,}" for name, row, _, _ in rest[:5]], len(rest))
        text = f"There {'is' if len(rest) == 1 else 'are'} {counted(len(rest), 'more such value')}: {places}."
        notes.append(Note(text, "wild_more", "check", rows=sorted({row for _, row, _, _ in rest})))
    if quiet and is_held:
        held = some_of(list(dict.fromkeys(name for name, *_ in quiet)))
        notes.append(Note(f"A lone, far value does not set the scale of {held}.", "held"))
    return notes


def table_notes(table: Table, preparation: Preparation, rows: Ints) -> Iterator[Note]:
    """About the table as a whole."""
    key = likely_key(table) if preparation.per is None else None
    if key:
        text = f"{key} repeats, as in a list of purchases: make one row per {key} to cluster those."
        yield Note(
            text,
            "purchases",
            "check",
            column=key,
            remedies=[Remedy(f"One row per {key}", steps={"per": key})],
        )
    pairs = zip(table.columns, preparation.columns, strict=True)
    sparse = [column for column, spec in pairs if spec.reason == SPARSE.reason and column.kind == "number"]
    if len(sparse) > 1 and not any(np.any(column.numbers == 0) for column in sparse):
        text = f"{some_of([column.name for column in sparse])} are mostly blank, and are not features."
        yield Note(
            text, "mostly_blank", "check", remedies=[Remedy("Blank means 0", steps={"missing": "zero"})]
        )
    if (
        not key
        and "duplicates" not in preparation.drop
        and preparation.per is None
        and len(found := _among(_unlikely_duplicates(table, preparation), rows))
    ):
        first = f"Row {found[0] + 1:,}"
        text = f"{first} and {len(found) - 1:,} more are duplicates of earlier rows."
        yield _rows_note(
            text if len(found) > 1 else f"{first} is a duplicate of an earlier row.", "duplicates", found
        )
    if "straight" not in preparation.drop and (apart := answers_apart(table)) is not None:
        # Honest answers that all agree are rarer than those that all but one agree.
        straight = rows[apart[rows] == 0]
        if len(straight) > np.count_nonzero(apart[rows] == 1):
            yield _rows_note(
                f"{counted(len(straight), 'respondent')} gave the same answer to every question.",
                "straight",
                straight,
            )


def source_notes(table: Table, preparation: Preparation) -> Iterator[Note]:
    """A log or a scale's mean is usually meant to take the place of what it is made from."""
    features = {spec.name for spec in preparation.columns if spec.role == "feature"}
    made: dict[str, list[str]] = {}
    for name, text in preparation.derived:
        if name in features:
            with suppress(ExpressionError):  # it was worked out before grouping
                made[name] = [each for each in columns_in(table, text) if each in features]
    if twice := list(dict.fromkeys(chain(*made.values()))):
        new = some_of([name for name, sources in made.items() if sources and name not in twice])
        text = f"{some_of(twice)} {'counts' if len(twice) == 1 else 'count'} twice: as such, and in {new}."
        remedy = Remedy("Use only the new columns", columns={name: {"role": "ignored"} for name in twice})
        yield Note(text, "counted_twice", "check", remedies=[remedy])


def feature_notes(steps: Steps, preparation: Preparation, values: Floats) -> Iterator[Note]:
    features = steps.features
    steady = np.flatnonzero(steps.scaling.variance[: len(features.numeric)] == 0)
    flat = [
        features.numeric[at] for at in steady if len(values) > 1 and (values[:, at] == values[0, at]).all()
    ]
    if flat:
        text = f"The rows in use do not differ in {some_of(flat)}, which cannot tell clusters apart."
        yield Note(
            text,
            "constant",
            "check",
            remedies=[Remedy("Do not use", columns={name: {"role": "ignored"} for name in flat})],
        )
    if preparation.log_skewed and not steps.logs.positions:
        yield Note(
            "No log was taken: no feature is both skewed to the right and free of negative values.", "no_logs"
        )
    amounts = [at for at, spec in enumerate(features.numeric_specs) if spec.type in AMOUNTS]
    if len(values) >= 30 and 1 < len(amounts) <= _MOST_PAIRED and preparation.components is None:
        copies = _near_copies(values[:: 1 + len(values) // _SAMPLE, amounts])
        names = [
            (features.numeric[amounts[copy]], features.numeric[amounts[first]]) for copy, first in copies
        ]
        if 0 < len(names) <= max(5, len(amounts) / 2):  # in a series over time, each follows the last
            (copy, first), others = names[0], [name for name, _ in names[1:]]
            more = (
                f"; {some_of(others)} also {'repeats' if len(others) == 1 else 'repeat'} another column"
                if others
                else ""
            )
            label = "Do not use the copies" if others else f"Do not use {copy}"
            remedy = Remedy(label, columns={name: {"role": "ignored"} for name, _ in names})
            text = f"{copy} is nearly a copy of {first}, so the same thing counts twice{more}."
            yield Note(text, "near_copy", "check", column=copy, remedies=[remedy])


def _could_be_zero(column: Column) -> bool:
    """Whether 0 would mean "none": not among ratings from 1, nor where values fall on both sides of it."""
    if column.kind == "date" or column.numbers is None or column.levels:
        return False
    first = column.numbers[:_SAMPLE]
    given = first[~np.isnan(first)]
    is_rating = np.isin(given, range(1, 11)).all() and np.mean(given) > 2.5 if len(given) else False
    return not is_rating and int(np.count_nonzero(given < 0)) <= len(given) / 10


def _wild_note(
    names: Column | None, columns: Columns, name: str, row: int, value: float, edge: float, *, is_held: bool
) -> Note:
    def written(number: float) -> str:
        plain = columns[name].kind == "number" and 1e5 <= abs(number) < 1e15
        return f"{number:,.0f}" if plain else value_text(columns[name], number)

    called = f" ({excerpt(names.text(row))[1:-1]})" if names and names.text(row).strip() else ""
    side = "highest" if value > edge else "lowest"
    effect = HELD_BACK if is_held else "It can hide the clusters."
    remedies = [
        Remedy("Treat as missing", columns={name: {"missing_values": [value]}}),
        Remedy(
            "Leave the row out",
            steps={"left_out": [{"rows": [row], "reason": f"for a wild value in {name}"}]},
        ),
        *[Remedy("Scale automatically", steps={"scale": "auto"})] * (not is_held),
    ]
    text = (
        f"{name} is {written(value)} in row {row + 1:,}{called}; the next {side} is {written(edge)}. {effect}"
    )
    return Note(text, "wild", "check", values={"value": value}, column=name, rows=[row], remedies=remedies)


def _rows_note(text: str, rule: str, rows: Ints) -> Note:
    remedy = Remedy("Leave them out" if len(rows) > 1 else "Leave it out", steps={"drop": [rule]})
    return Note(text, rule, "check", rows=rows[:MOST_ROWS_NAMED], remedies=[remedy])


def _among(found: Ints, rows: Ints) -> Ints:
    return found[np.isin(found, rows)] if len(found) else found


def _unlikely_duplicates(table: Table, preparation: Preparation) -> Ints:
    """Rows of a few coarse answers repeat by chance. Only an ID or fine measurements show a real repeat."""
    chance = table.row_count**2 / 2
    for column, spec in list(zip(table.columns, preparation.columns, strict=True))[:100]:
        if only_counts(column):
            continue
        first = column.cells.head(_SAMPLE).drop_nulls()
        distinct = first.n_unique()
        if spec.role == "name" and distinct > len(first) / 2:
            chance /= table.row_count**2
        if distinct > min(20, len(first) / 2):
            chance /= distinct
        elif distinct > 2 and column.numbers is not None:
            chance /= distinct**0.5  # answers go together, so each tells less than it could
    return duplicate_rows(table) if chance < 0.002 else np.empty(0, np.int64)


def _near_copies(values: Floats) -> list[tuple[int, int]]:
    """Each column with an earlier one that it follows. Far groups correlate too, but not in rank."""
    with np.errstate(all="ignore"):
        ranks = np.array(
            [
                np.searchsorted(np.sort(line), line) + np.searchsorted(np.sort(line), line, "right")
                for line in values.T
            ]
        )
        alike = (np.abs(_correlations(values.T)) >= 0.98) & (np.abs(_correlations(ranks)) >= 0.995)
    alike = np.tril(alike, -1)
    return [(int(copy), int(alike[copy].argmax())) for copy in np.flatnonzero(alike.any(axis=1))]


def _correlations(lines: Floats) -> Floats:
    scores = (lines - lines.mean(axis=1, keepdims=True)) / lines.std(axis=1, keepdims=True)
    return np.asarray(scores @ scores.T / lines.shape[1])
