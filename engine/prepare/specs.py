"""A spec for each column of a table."""

from collections.abc import Iterable

from engine.prepare.roles import suggest_roles
from engine.prepare.settings import ColumnSpec, Role, with_roles
from engine.tables.table import Table


def column_specs(table: Table, roles: Iterable[Role] | None = None) -> tuple[ColumnSpec, ...]:
    """As suggested, but for any `roles`, of which there is one for each column."""
    specs = tuple(
        ColumnSpec(column.name, choice.role, column.kind, reason=choice.reason)
        for column, choice in zip(table.columns, suggest_roles(table), strict=True)
    )
    return specs if roles is None else with_roles(specs, roles)
