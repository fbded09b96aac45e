"""Changes to a Preparation that keep it true to its table."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.prepare.expressions import columns_in
from engine.prepare.matrices import Square, suggested_matrix
from engine.prepare.same_rows import fingerprinted
from engine.prepare.settings import (
    CHOSEN,
    DROP_RULES,
    MATRIX_KINDS,
    ROLES,
    ColumnSpec,
    LeftOut,
    Preparation,
    check_preparation,
)
from engine.prepare.specs import changed, column_specs, typed
from engine.prepare.stored import STEP_KEYS, read_details, read_steps
from engine.prepare.working import Working, working_table
from engine.support.documents import Section
from engine.support.notes import Remedy
from engine.support.wording import counted
from engine.tables.column_names import find_columns
from engine.tables.table import Table

_ADDED_TO = ("filters", "derived", "left_out", "drop")
_RESTATES = re.compile(r"(mean|sum|ln|log\w*)\s*\([^()]*\)", re.IGNORECASE)
_RESTATED = "A new column takes its place."


def suggested(source: Table) -> Preparation:
    """What a table gets when it is opened."""
    steps = Preparation(matrix=suggested_matrix(source))
    return replace(steps, columns=suggested_specs(Working(source, source), steps))


def suggested_specs(
    working: Working, steps: Preparation, *, numbers_only: bool = False
) -> tuple[ColumnSpec, ...]:
    table = working.table
    specs = column_specs(
        table, numbers_only=numbers_only, blank_is_zero=steps.missing == "zero", made=working.made
    )
    if not steps.matrix or (square := Square.of(table)) is None:
        restated = _restated(table, steps)
        return tuple(
            replace(spec, role="ignored", reason=_RESTATED)
            if spec.role == "feature" and spec.name in restated
            else spec
            for spec in specs
        )
    compared, reason = set(square.places.tolist()), f"It holds {steps.matrix} between rows."
    return tuple(
        ColumnSpec(spec.name, "feature", reason=reason)
        if at in compared
        else ColumnSpec(spec.name, "name", "text", reason="It names the rows.")
        if at == 0
        else replace(spec, role="known" if spec.role == "known" else "ignored")
        for at, spec in enumerate(specs)
    )


def with_steps(data: Table | Working, preparation: Preparation, **fields: Any) -> tuple[Working, Preparation]:
    """Columns that stay keep their specs, and new ones get the suggested."""
    old, steps = preparation, replace(preparation, **fields)
    same_key = (old.per and old.per.column) == (steps.per and steps.per.column)
    if not same_key:  # purchases that were left out stay out of the customers' sums
        source = data.source if isinstance(data, Working) else data
        apart = old.per.left_out if old.per else fingerprinted(source, old.left_out)
        steps = replace(
            steps, left_out=() if steps.per else apart, per=steps.per and replace(steps.per, left_out=apart)
        )
    elif old.per and steps.per:
        steps = replace(steps, per=replace(steps.per, left_out=old.per.left_out))
    earlier = {spec.name: spec for spec in steps.columns} if same_key else {}
    working = working_table(data, replace(steps, columns=()))
    if same_key and steps.per and steps.left_out and isinstance(data, Working):
        steps = replace(steps, left_out=_followed(steps.left_out, data, working))
    afresh = old.matrix != steps.matrix or (old.missing == "zero") != (steps.missing == "zero")
    if not afresh and list(earlier) == [column.name for column in working.table.columns]:
        return working, replace(steps, per=working.steps.per)
    specs = []
    for spec in suggested_specs(working, steps):
        kept = earlier.get(spec.name, spec)
        if (
            (afresh or _RESTATED in (kept.reason, spec.reason))
            and kept.reason != CHOSEN
            and kept.role != spec.role
        ):
            kept = replace(kept, role=spec.role, reason=spec.reason, type=spec.type, levels=spec.levels)
        specs.append(kept)
    return working, replace(steps, columns=tuple(specs), per=working.steps.per)


def with_columns(
    table: Table, preparation: Preparation, changes: Mapping[str, Mapping[str, Any]]
) -> Preparation:
    """`changes` gives fields of ColumnSpec by column. Only one column can be the name, or the known group."""
    before, specs = preparation.columns, list(preparation.columns)
    for at, fields in zip(find_columns(table, changes), changes.values(), strict=True):
        if fields.get("role") in ("name", "known"):
            specs = [
                replace(spec, role="ignored", reason=CHOSEN)
                if spec.role == fields["role"] and place != at
                else spec
                for place, spec in enumerate(specs)
            ]
        specs[at] = changed(specs[at], table.columns[at], fields)
    preparation = replace(preparation, columns=tuple(specs))
    check_preparation(preparation, len(table.columns))
    for at in find_columns(table, changes):
        if (specs[at].type, specs[at].levels) != (before[at].type, before[at].levels):
            specs[at] = replace(specs[at], levels=typed(table.columns[at], specs[at]).levels)
    return replace(preparation, columns=tuple(specs))


def with_remedy(
    data: Table | Working, preparation: Preparation, remedy: Remedy
) -> tuple[Working, Preparation]:
    """Its steps and columns. Its way of reading, method and settings are for the caller."""
    section = Section({key: value for key, value in remedy.steps.items() if value != ""})
    section.allow_only(STEP_KEYS)
    given = read_steps(section)
    fields = {key: getattr(given, key) for key in remedy.steps}
    fields |= {
        key: tuple(dict.fromkeys((*getattr(preparation, key), *fields[key])))
        for key in _ADDED_TO
        if key in fields
    }
    working, preparation = with_steps(data, preparation, **fields)
    changes = {}
    for at, entries in zip(find_columns(working.table, remedy.columns), remedy.columns.values(), strict=True):
        spec, section = preparation.columns[at], Section(entries)
        changes[spec.name] = details = read_details(section)
        if section.has("role"):
            details["role"] = section.choice("role", ROLES)
        if "missing_values" in details:
            details["missing_values"] += spec.missing_values
    return working, with_columns(working.table, preparation, changes)


def chips(preparation: Preparation) -> list[tuple[str, dict[str, Any]]]:
    """Each step that the user added, in a few words, with the fields for `with_steps` that take it away."""

    def without(key: str, item: object) -> dict[str, Any]:
        return {key: tuple(each for each in getattr(preparation, key) if each != item)}

    found = [(condition, without("filters", condition)) for condition in preparation.filters]
    found += [
        (f"{counted(len(each.rows), 'row')} left out", without("left_out", each))
        for each in preparation.left_out
    ]
    found += [(DROP_RULES[rule], without("drop", rule)) for rule in preparation.drop]
    found += [(f"{name} = {text}", without("derived", (name, text))) for name, text in preparation.derived]
    if preparation.per:
        found.append((f"One row per {preparation.per.column}", {"per": None}))
    if preparation.most_variable:
        found.append((f"{preparation.most_variable:,} most variable", {"most_variable": None}))
    if preparation.matrix:
        found.append((f"A table of {MATRIX_KINDS[preparation.matrix].lower()}", {"matrix": ""}))
    return found


def _restated(table: Table, steps: Preparation) -> set[str]:
    """The items of a scale, and a column whose log was taken, which would otherwise count twice."""
    names = set[str]()
    for _, text in steps.derived:
        if _RESTATES.fullmatch(text.strip()):
            with suppress(InputError):  # it was worked out before grouping
                sources = list(columns_in(table, text))
                if (len(sources) == 1) == text.strip().lower().startswith("l"):
                    names.update(sources)
    return names


def _followed(left_out: tuple[LeftOut, ...], old: Working, new: Working) -> tuple[LeftOut, ...]:
    """The same customers, whose rows move when a filter takes others away."""
    if old is new or old.group_of_row is None or new.group_of_row is None:
        return left_out
    moved = np.full(old.table.row_count + 1, -1)
    np.maximum.at(moved, old.group_of_row, new.group_of_row)
    followed = (
        replace(each, rows=tuple(int(row) for row in moved[list(each.rows)] if row >= 0)) for each in left_out
    )
    return tuple(each for each in followed if each.rows)
