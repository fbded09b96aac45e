"""What the user chooses about preparing a table."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

Role: TypeAlias = Literal["feature", "name", "known", "ignored"]

ROLES: dict[Role, str] = {
    "feature": "Feature",
    "name": "Name",
    "known": "Known group",
    "ignored": "Ignored",
}
SCALES = {
    "zscore": "Z-score",
    "minmax": "Min-max (0 to 1)",
    "robust": "Robust (median and quartiles)",
    "none": "None",
}
MISSING_RULES = {
    "nearest": "Fill from the nearest rows",
    "median": "Fill with the median",
    "drop": "Leave the row out",
}


@dataclass(frozen=True)
class ColumnSpec:
    name: str
    role: Role
    type: str = "number"
    levels: tuple[str, ...] = ()
    """Those of an order, lowest first."""
    weight: float = 1.0
    reason: str = field(default="", compare=False)
    """Why it has its role."""


@dataclass(frozen=True)
class Preparation:
    columns: tuple[ColumnSpec, ...] = ()
    """One for each column of the table."""
    scale: str = "zscore"
    missing: str = "nearest"
    log_skewed: bool = False
    components: int | None = None

    @property
    def roles(self) -> tuple[Role, ...]:
        return tuple(spec.role for spec in self.columns)


def with_roles(specs: Iterable[ColumnSpec], roles: Iterable[Role]) -> tuple[ColumnSpec, ...]:
    """A column that gets another role loses the reason for its old one."""
    pairs = zip(specs, roles, strict=True)
    return tuple(spec if spec.role == role else replace(spec, role=role, reason="") for spec, role in pairs)
