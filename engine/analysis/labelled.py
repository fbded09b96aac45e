"""The columns that a run adds to the user's table, and the export of the two together."""

from pathlib import Path

import numpy as np
import polars as pl

from engine.analysis.frames import result_sheets
from engine.analysis.run import Run
from engine.jobs import check_cancelled
from engine.support.arrays import Array, Ints
from engine.support.notes import Note
from engine.tables.export import export_table


def export_run(
    path: Path, run: Run, only_rows: Ints | None = None, onto_source: bool = False
) -> tuple[Note, ...]:
    """`only_rows` are rows of the working table. Where that has one row per customer, `onto_source` gives
    each purchase its customer's labels instead."""
    dataset, added = run.dataset, labelled_columns(run)
    table, groups = dataset.table, dataset.group_of_row
    if onto_source and groups is not None:
        places = pl.Series(groups)
        places = places.set(places < 0, None)
        table, added = dataset.source, {name: column.gather(places) for name, column in added.items()}
        only_rows = None if only_rows is None else np.flatnonzero(np.isin(groups, only_rows))
    sheets = result_sheets(run) if path.suffix.lower() == ".xlsx" else None
    return export_table(path, table, added, only_rows, sheets)


def labelled_columns(run: Run) -> dict[str, pl.Series]:
    """A value for each row of the working table, by heading. Rows that were left out are empty."""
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
    if result.unusual is not None and result.unusual.any():
        unusual = rows[result.unusual]
        add("unusual", np.zeros(len(unusual), np.int32), unusual, ["yes"])
    if run.findings.stability is not None:
        add("firmness", run.findings.stability.firmness)
    if 0 < len(scores.silhouette_rows) == run.profiles.sizes.sum():
        add("silhouette", scores.silhouette_values, rows[scores.silhouette_rows])
    return columns
