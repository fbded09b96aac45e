"""A spec for each column of a table, and a column as its spec has it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.prepare.roles import suggest_roles
from engine.prepare.settings import CHOSEN, DEGREES, ColumnSpec, Role
from engine.tables.retyping import as_type
from engine.tables.table import Column, Table


def column_specs(table: Table, roles: Iterable[Role] | None = None, **hints: Any) -> tuple[ColumnSpec, ...]:
    """As suggested, but for any `roles`, one for each column. `hints` are suggest_roles'."""
    specs = tuple(
        ColumnSpec(
            column.name,
            choice.role,
            choice.type,
            column.levels * (choice.type == "order"),
            reason=choice.reason,
        )
        for column, choice in zip(table.columns, suggest_roles(table, **hints), strict=True)
    )
    if roles is None:
        return specs
    return tuple(
        changed(spec, column, {"role": role})
        for spec, column, role in zip(specs, table.columns, roles, strict=True)
    )


def changed(spec: ColumnSpec, column: Column, changes: Mapping[str, Any]) -> ColumnSpec:
    """Another type has other levels. A number taken for an ID or a group is one again as a feature."""
    if changes.get("role", spec.role) != spec.role:
        was_label = spec.type == "text" or (spec.role == "known" and spec.type == "category")
        spec = replace(spec, role=changes["role"], reason=CHOSEN)
        if spec.role == "feature" and was_label:
            spec = replace(spec, type=column.kind)
    if changes.get("type", spec.type) != spec.type:
        spec = replace(spec, levels=())
    return replace(spec, **changes) if changes.keys() - {"role"} else spec


def suits(column: Column, spec: ColumnSpec) -> bool:
    try:
        as_type(column, spec.type, spec.levels)
    except InputError:
        return False
    return True


def typed(column: Column, spec: ColumnSpec, *, blank_is_zero: bool = False) -> Column:
    """The column as its spec has it. Numbers and answers have `numbers`; categories and text do not."""
    column = as_type(column, spec.type, spec.levels)
    if (numbers := column.numbers) is None:
        return column
    if (
        (blank_is_zero or spec.blank_is_zero)
        and column.missing
        and spec.type in ("number", "duration", "yesno")
    ):
        numbers = np.nan_to_num(numbers)
    if spec.missing_values:
        numbers = np.where(np.isin(numbers, spec.missing_values), np.nan, numbers)
    if spec.type in DEGREES:
        low, high = DEGREES[spec.type]
        numbers = np.where((numbers < low) | (numbers > high), np.nan, numbers)
    if numbers is column.numbers:
        return column
    codes = np.nan_to_num(numbers - (spec.type == "order"), nan=-1) if column.levels else None
    coding = None if codes is None else (codes.astype(np.int32), column.levels)
    return replace(column, numbers=numbers, missing=int(np.isnan(numbers).sum()), coding=coding)
