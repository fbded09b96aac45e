"""The prepared matrix, and how it relates to the table."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints, Labels
from engine.prepare.settings import Preparation
from engine.tables.table import Table


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    preparation: Preparation
    matrix: Floats
    rows: Ints
    feature_names: tuple[str, ...]
    matrix_names: tuple[str, ...]
    values: Floats
    value_names: tuple[str, ...]
    known: Labels | None
    known_names: tuple[str, ...]
    notes: tuple[str, ...]
    description: str

    def row_name(self, index: int) -> str:
        return f"Row {self.rows[index] + 1}"


def prepare(table: Table, preparation: Preparation) -> Dataset:
    roles = list(zip(table.columns, preparation.roles, strict=True))
    features = [column for column, role in roles if role == "feature" and column.numbers is not None]
    values = np.column_stack([column.numbers for column in features])
    rows = np.flatnonzero(~np.isnan(values).any(axis=1))
    values = values[rows]
    matrix = values if preparation.scale == "none" else (values - values.mean(0)) / values.std(0)
    groups = next((column.categories() for column, role in roles if role == "known"), None)
    known, known_names = (groups[0][rows], groups[1]) if groups else (None, ())
    names = tuple(column.name for column in features)
    return Dataset(table, preparation, matrix, rows, names, names, values, names, known, known_names, (), "")


def transform(dataset: Dataset, other: Table) -> Dataset:
    return prepare(other, dataset.preparation)
