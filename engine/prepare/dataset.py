"""The prepared matrix, and how it relates to the table."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.distances.space import Space
from engine.errors import InputError
from engine.jobs import check_cancelled, report_progress
from engine.prepare import notes as account
from engine.prepare.features import Features
from engine.prepare.reduction import Reduction
from engine.prepare.scaling import Logs
from engine.prepare.settings import MISSING_RULES, ROLES, SCALES, Preparation, Role
from engine.prepare.specs import column_specs
from engine.prepare.steps import Filler, Steps, fit_scaling
from engine.support.arrays import Floats, Ints, Labels
from engine.support.notes import Note, as_notes
from engine.tables.column_names import find_columns
from engine.tables.source import some_of
from engine.tables.table import Column, Table


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    preparation: Preparation
    matrix: Floats
    """Used rows x prepared features: what is clustered."""
    rows: Ints
    """The source row of each used row, rising."""
    feature_names: tuple[str, ...]
    """The source columns that are features."""
    matrix_names: tuple[str, ...]
    values: Floats
    """Used rows x numeric features, in their original units, with gaps filled."""
    value_names: tuple[str, ...]
    known: Labels | None
    """The known group of each used row; -1 where it is missing."""
    known_names: tuple[str, ...]
    notes: tuple[Note, ...]
    description: str
    steps: Steps

    @cached_property
    def space(self) -> Space:
        return Space(self.matrix)

    def row_name(self, index: int) -> str:
        """For the used row at `index`."""
        row = int(self.rows[index])
        name = " ".join(self._name_column.text(row).split()) if self._name_column else ""
        return name or f"Row {row + 1}"

    @cached_property
    def _name_column(self) -> Column | None:
        return next(iter(_with_role(self.table, self.preparation, "name")), None)


def prepare(table: Table, preparation: Preparation) -> Dataset:
    _check(table, preparation)
    report_progress("Preparing the features", 0)
    columns = {column.name: column for column in _with_role(table, preparation, "feature")}
    if empty := [name for name, column in columns.items() if column.missing == table.row_count]:
        raise InputError(f"There are no values in {some_of(empty)}. Choose other features.")
    features = Features.of(list(columns.values()))
    gaps, rows = _usable_rows(columns.values(), table.row_count, preparation.missing)
    lines = features.gather(columns, rows)
    if len(rows) < table.row_count and (blank := np.flatnonzero(np.isnan(lines).all(axis=1))).size:
        name = features.line_names[blank[0]]
        raise InputError(f"{name} has values only in rows that lack most other features. Ignore it.")
    filler = Filler(preparation.missing, features, columns, rows)
    filler.fill(lines, np.flatnonzero(gaps[rows]))
    logs = Logs.fit(lines[: len(features.numeric) if preparation.log_skewed else 0])
    steps = Steps(filler, logs, fit_scaling(logs.apply(lines), features, preparation.scale))
    warnings = account.warnings(steps, preparation, lines)
    matrix, values = steps.scaled(lines)
    if preparation.components is not None:
        reduction = Reduction.fit(matrix, preparation.components)
        steps, matrix = replace(steps, reduction=reduction), reduction.apply(matrix)
    notes = [*account.step_sentences(steps), *warnings]
    return _dataset(table, preparation, steps, matrix, values, gaps, rows, notes)


def transform(dataset: Dataset, other: Table) -> Dataset:
    """The rows of `other`, filled, scaled and reduced just as those of `dataset` were."""
    steps, roles = dataset.steps, list[Role](["ignored"] * len(other.columns))
    for role in ("name", "known"):
        names = [column.name for column in _with_role(dataset.table, dataset.preparation, role)]
        for position in find_columns(other, names, required=False):
            roles[position] = role
    columns = {}
    for name, position in zip(dataset.feature_names, find_columns(other, dataset.feature_names), strict=True):
        columns[name], roles[position] = other.columns[position], "feature"
    preparation = replace(dataset.preparation, columns=column_specs(other, roles))
    gaps, rows = _usable_rows(columns.values(), other.row_count, preparation.missing)
    lines = steps.features.gather(columns, rows)
    steps.filler.fill(lines, np.flatnonzero(gaps[rows]))
    matrix, values = steps.scaled(lines)
    if not np.isfinite(matrix).all():
        raise InputError(f"{other.name} holds values far beyond those that were clustered. Check its units.")
    if steps.reduction is not None:
        matrix = steps.reduction.apply(matrix)
    unseen = steps.features.unseen(columns)
    notes = [f"New categories in {some_of(unseen)} count as unlike all the earlier ones."] if unseen else []
    return _dataset(other, preparation, steps, matrix, values, gaps, rows, notes)


def _check(table: Table, preparation: Preparation) -> None:
    if len(preparation.roles) != len(table.columns) or not set(preparation.roles) <= set(ROLES):
        raise InputError(f"Each of the {len(table.columns):,} columns needs a role: {', '.join(ROLES)}.")
    for what, chosen, allowed in (
        ("scaling", preparation.scale, SCALES),
        ("rule for missing values", preparation.missing, MISSING_RULES),
    ):
        if chosen not in allowed:
            raise InputError(f"The {what} must be one of {', '.join(allowed)}.")
    if preparation.components is not None and preparation.components < 1:
        raise InputError("The number of principal components must be at least 1.")
    if "feature" not in preparation.roles:
        if any(column.kind == "number" and column.missing < table.row_count for column in table.columns):
            raise InputError("No column is a feature. Choose at least one to cluster on.")
        raise InputError(
            "No column holds numbers. Check the separator and the header row, or make categories features."
        )


def _with_role(table: Table, preparation: Preparation, role: Role) -> list[Column]:
    return [column for column, given in zip(table.columns, preparation.roles, strict=True) if given == role]


def _usable_rows(columns: Iterable[Column], row_count: int, rule: str) -> tuple[Ints, Ints]:
    """How many features each row lacks, and the rows that can be used."""
    gaps, count = np.zeros(row_count, np.int64), 0
    for column in columns:
        check_cancelled()
        count += 1
        if column.missing:
            gaps += column.categories()[0] < 0 if column.numbers is None else np.isnan(column.numbers)
    rows = np.flatnonzero(gaps <= (0 if rule == "drop" else count // 2))
    if not len(rows) and rule == "drop":
        raise InputError(
            "Every row has a missing value. Fill missing values, or ignore the emptiest columns."
        )
    if not len(rows):
        raise InputError("Every row lacks most of the features. Ignore the emptiest columns.")
    return gaps, rows


def _dataset(
    table: Table,
    preparation: Preparation,
    steps: Steps,
    matrix: Floats,
    values: Floats,
    gaps: Ints,
    rows: Ints,
    notes: list[str],
) -> Dataset:
    known, known_names = None, tuple[str, ...]()
    if groups := _with_role(table, preparation, "known"):
        codes, names = groups[0].categories()
        present = np.flatnonzero(np.bincount(codes[rows] + 1, minlength=len(names) + 1)[1:])
        renumbered = np.full(len(names) + 1, -1, np.int32)
        renumbered[present] = np.arange(len(present))
        if len(present):
            known, known_names = renumbered[codes[rows]], tuple(names[code] for code in present)
        if len(groups) > 1:
            notes.append(f"Of the columns marked as known groups, only the first is used: {groups[0].name}.")
    return Dataset(
        table,
        preparation,
        matrix,
        rows,
        steps.features.names,
        steps.matrix_names,
        values,
        steps.features.numeric,
        known,
        known_names,
        as_notes([*account.gap_sentences(gaps, rows, preparation.missing), *notes]),
        account.description(steps, preparation, gaps, rows),
        steps,
    )
