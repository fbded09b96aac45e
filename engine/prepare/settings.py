"""What the user chooses about preparing a table."""

from dataclasses import dataclass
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
class Preparation:
    roles: tuple[Role, ...]  # one for each column
    scale: str = "zscore"
    missing: str = "nearest"
    log_skewed: bool = False
    components: int | None = None
