"""What the user chooses about preparing a table."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from engine.errors import InputError

Role: TypeAlias = Literal["feature", "name", "known", "ignored"]

ROLES: dict[Role, str] = {
    "feature": "Feature",
    "name": "Name",
    "known": "Known group",
    "ignored": "Describes",
}
TYPES = {
    "number": "Number",
    "order": "Order",
    "category": "Category",
    "yesno": "Yes or no",
    "duration": "Duration",
    "date": "Date",
    "latitude": "Latitude",
    "longitude": "Longitude",
    "text": "Text",
}
SCALES = {
    "auto": "Automatic",
    "zscore": "Z-score",
    "minmax": "Min-max (0 to 1)",
    "robust": "Robust (median and quartiles)",
    "none": "None",
}
MISSING_RULES = {
    "nearest": "Fill from the nearest rows",
    "median": "Fill with the median",
    "zero": "A blank means 0",
    "drop": "Leave the row out",
}
MATRIX_KINDS = {"distances": "Distances", "similarities": "Similarities", "correlations": "Correlations"}
DROP_RULES = {"duplicates": "No duplicate rows", "straight": "No rows with one answer throughout"}
SUMMARIES = {
    "count": "Number of rows",
    "distinct": "Number of different values",
    "sum": "Sum",
    "mean": "Mean",
    "min": "Lowest",
    "max": "Highest",
    "since_last": "Days since the last",
    "since_first": "Days since the first",
    "shares": "Share of each category",
    "first": "First value",
}
CHOSEN = "You chose this role."
WEIGHT_LIMITS = (1e-6, 1e6)
MOST_CATEGORIES = 200
DEGREES = {"latitude": (-90, 90), "longitude": (-180, 360)}


@dataclass(frozen=True)
class ColumnSpec:
    name: str
    role: Role
    type: str = "number"
    levels: tuple[str, ...] = ()
    """Those of an order or of a yes or no, lowest first."""
    weight: float = 1.0
    """2 counts as much as two copies of the column."""
    reason: str = field(default="", compare=False)
    """Why it has its role."""
    blank_is_zero: bool = False
    missing_values: tuple[float, ...] = ()
    """Numbers that count as missing."""


@dataclass(frozen=True)
class Summary:
    """A column of the table that has one row per customer."""

    name: str
    how: str
    column: str = ""
    """A column's name, or an expression. A count needs none."""


@dataclass(frozen=True)
class LeftOut:
    rows: tuple[int, ...]
    reason: str = "by hand"
    """It follows the words "left out"."""
    fingerprint: int | None = field(default=None, compare=False)
    """In a recipe, of the cells of these rows, so that other rows at their places stay in."""


@dataclass(frozen=True)
class Grouping:
    column: str
    summaries: tuple[Summary, ...] = ()
    """None given means recency, frequency and spend."""
    left_out: tuple[LeftOut, ...] = ()
    """Rows of the source that are not summed up."""


@dataclass(frozen=True)
class Preparation:
    columns: tuple[ColumnSpec, ...] = ()
    """One for each column of the working table."""
    scale: str = "auto"
    missing: str = "nearest"
    log_skewed: bool = False
    components: int | None = None
    filters: tuple[str, ...] = ()
    """Conditions, all of which a row must meet."""
    derived: tuple[tuple[str, str], ...] = ()
    """The name and expression of each new column."""
    per: Grouping | None = None
    most_variable: int | None = None
    left_out: tuple[LeftOut, ...] = ()
    drop: tuple[str, ...] = ()
    """Keys of DROP_RULES."""
    matrix: str = ""
    """A key of MATRIX_KINDS, if each cell compares a row with another."""
    keep_partial: bool = True
    """Whether, in a table of categories and answers, a row that lacks most of them may still be used."""

    @property
    def roles(self) -> tuple[Role, ...]:
        return tuple(spec.role for spec in self.columns)


def check_preparation(preparation: Preparation, column_count: int) -> None:
    if len(preparation.columns) != column_count or not set(preparation.roles) <= set(ROLES):
        raise InputError(f"Each of the {column_count:,} columns needs a role: {', '.join(ROLES)}.")
    for what, chosen, allowed in (
        ("scaling", [preparation.scale], SCALES),
        ("rule for missing values", [preparation.missing], MISSING_RULES),
        ("type of a column", [spec.type for spec in preparation.columns], TYPES),
        ("kind of matrix", filter(None, [preparation.matrix]), MATRIX_KINDS),
    ):
        if not set(chosen) <= allowed.keys():
            raise InputError(f"The {what} must be one of {', '.join(allowed)}.")
    for what, count in (
        ("principal components", preparation.components),
        ("most variable columns", preparation.most_variable),
    ):
        if count is not None and count < 1:
            raise InputError(f"The number of {what} must be at least 1.")
    for spec in preparation.columns:
        if not WEIGHT_LIMITS[0] <= spec.weight <= WEIGHT_LIMITS[1]:
            raise InputError(f"The weight of {spec.name} must be above 0, and at most a million.")
