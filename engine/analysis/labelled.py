"""The columns that a run adds to the user's table."""

import numpy as np
import polars as pl

from engine.analysis.run import Run
from engine.jobs import check_cancelled
from engine.support.arrays import Array, Ints


def labelled_columns(run: Run) -> dict[str, pl.Series]:
    """A value for each row of the source table, by heading. Rows that were left out are empty."""
    result, scores, rows = run.result, run.scores, run.dataset.rows
    row_count = run.dataset.table.row_count
    labels = range(-1, result.cluster_count)
    columns = {}

    def add(heading: str, values: Array, of_rows: Ints = rows, words: list[str] | None = None) -> None:
        check_cancelled()
        if len(of_rows) == row_count:
            series = pl.Series(heading, np.ascontiguousarray(values))
        else:
            spread = np.full(row_count, np.nan)
            spread[of_rows] = values
            series = pl.Series(heading, spread, nan_to_null=True)
        columns[heading] = (
            series if words is None else pl.Series(heading, words).gather(series.cast(pl.UInt32))
        )

    add("cluster", result.labels + 1, words=["noise" if label < 0 else str(label + 1) for label in labels])
    if any(run.names):
        add("cluster_name", result.labels + 1, words=[run.cluster_name(label) for label in labels])
    if result.memberships is not None:
        for number, membership in enumerate(result.memberships.T, start=1):
            add(f"membership_{number}", membership)
    if result.confidence is not None:
        add("confidence", result.confidence)
    if result.core is not None:
        add("row_type", np.where(result.labels < 0, 0, 1 + result.core), words=["noise", "border", "core"])
    if 0 < len(scores.silhouette_rows) == run.profiles.sizes.sum():
        add("silhouette", scores.silhouette_values, rows[scores.silhouette_rows])
    return columns
