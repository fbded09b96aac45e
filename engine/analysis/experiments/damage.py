"""Noise and gaps, added on purpose to see how well a method bears them."""

from dataclasses import replace

import numpy as np
import polars as pl

from engine.declaration import Parameter
from engine.prepare.settings import Preparation
from engine.tables.frames import column_from
from engine.tables.table import Column, Table

DAMAGES = {
    parameter.name: parameter
    for parameter in (
        Parameter(
            name="noise",
            label="Added noise",
            help="The share of the feature cells that get a random value from their column's range.",
            kind="float",
            maximum=1,
        ),
        Parameter(
            name="missing",
            label="Missing values",
            help="The share of the feature cells that are emptied.",
            kind="float",
            maximum=0.9,
        ),
    )
}


def damaged(table: Table, preparation: Preparation, kind: str, share: float, seed: int) -> Table:
    """With one seed, a larger share spoils the same cells and more."""
    random = np.random.default_rng(seed)
    features = {spec.name: spec.type for spec in preparation.columns if spec.role == "feature"}

    def spoilt(column: Column) -> Column:
        hit, draws = random.random(table.row_count) < share, random.random(table.row_count)
        if column.numbers is not None and features[column.name] == "number":
            low, high = np.nanmin(column.numbers), np.nanmax(column.numbers)
            others = low + draws * (high - low) if kind == "noise" else np.nan
            return column_from(
                column.name, pl.Series(np.where(hit, others, column.numbers), nan_to_null=True)
            )
        # Any other value is that of a random row, with each distinct one as likely.
        codes = column.categories()[0]
        examples = np.unique(codes, return_index=True)[1][int((codes < 0).any()) :]
        rows = np.where(hit, examples[(draws * len(examples)).astype(int)], np.arange(table.row_count))
        cells = column.cells.gather(rows)
        cells = cells if kind == "noise" else cells.scatter(np.flatnonzero(hit), None)
        if column.numbers is None:
            return replace(
                column,
                cells=cells,
                missing=int(np.count_nonzero((codes[rows] < 0) | hit & (kind != "noise"))),
            )
        numbers = np.where(hit & (kind != "noise"), np.nan, column.numbers[rows])
        return replace(column, cells=cells, numbers=numbers, missing=int(np.isnan(numbers).sum()))

    return replace(table, columns=tuple(spoilt(c) if c.name in features else c for c in table.columns))
