"""The role that each column most likely has."""

from dataclasses import dataclass

from engine.prepare.settings import Role
from engine.tables.table import Table


@dataclass(frozen=True)
class RoleChoice:
    role: Role
    reason: str = ""


def suggest_roles(table: Table) -> tuple[RoleChoice, ...]:
    return tuple(
        RoleChoice("feature") if column.kind == "number" else RoleChoice("ignored", "It holds text.")
        for column in table.columns
    )
