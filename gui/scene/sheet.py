"""The table with its labels, as the Table page lists it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from engine.analysis.run import Run
from engine.results import NOISE
from engine.support.arrays import Ints
from engine.tables.table import Table


@dataclass(frozen=True, eq=False)
class Sheet:
    """The run's columns come first, then the table's. Rows are rows of the table."""

    table: Table
    run: Run | None
    place: Ints
    """Each row's place in the run's dataset; -1 if it was left out."""
    added: tuple[str, ...]

    @property
    def width(self) -> int:
        return len(self.added) + len(self.table.columns)

    def heading(self, column: int) -> str:
        return (
            self.added[column]
            if column < len(self.added)
            else self.table.columns[column - len(self.added)].name
        )

    def holds_numbers(self, column: int) -> bool:
        own = column - len(self.added)
        return column > 0 if own < 0 else self.table.columns[own].numbers is not None

    def label(self, row: int) -> int | None:
        return (
            None if self.run is None or self.place[row] < 0 else int(self.run.result.labels[self.place[row]])
        )

    def text(self, row: int, column: int) -> str:
        if column >= len(self.added):
            return self.table.columns[column - len(self.added)].text(row)
        label = self.label(row)
        if label is None or self.run is None:
            return ""
        confidence = self.run.result.confidence
        return (
            f"{confidence[self.place[row]]:.2f}"
            if column and confidence is not None
            else self.run.cluster_name(label)
        )

    def order_by(self, column: int, falling: bool) -> Ints:
        """Empty cells come last either way."""
        if column >= len(self.added):
            source = self.table.columns[column - len(self.added)]
            keys = source.cells if source.numbers is None else pl.Series(source.numbers, nan_to_null=True)
        else:
            assert self.run is not None
            result = self.run.result
            labels = np.where(result.labels == NOISE, result.cluster_count, result.labels)
            values = result.confidence if column and result.confidence is not None else labels
            keys = pl.Series(np.where(self.place < 0, np.nan, values[self.place]), nan_to_null=True)
        return keys.arg_sort(descending=falling, nulls_last=True).to_numpy().astype(np.int64)


def sheet_of(table: Table, run: Run | None = None) -> Sheet:
    place = np.full(table.row_count, -1)
    if run is None:
        return Sheet(table, None, place, ())
    place[run.dataset.rows] = np.arange(len(run.dataset.rows))
    return Sheet(table, run, place, ("Cluster", *["Confidence"] * (run.result.confidence is not None)))
