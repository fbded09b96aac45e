"""Clustering a polars or pandas frame, prepared as a file would be."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.analysis.own_values import description_for, notes_for
from engine.analysis.pipeline import analyse_table
from engine.declaration import Settings
from engine.prepare.choices import suggested
from engine.results import NOISE, Result
from engine.support.arrays import Array
from engine.support.notes import as_notes
from engine.tables.frames import table_from_frame


def cluster_frame(frame: Any, method: str, settings: Settings) -> Result:
    """The result has a place for every row of `frame`. One that was left out is labelled as noise is."""
    table = table_from_frame(frame)
    run = analyse_table(table, suggested(table), method, settings)
    result, rows = run.result, run.dataset.rows

    def spread(values: Array | None, blank: int) -> Any:
        if values is None or len(rows) == table.row_count:
            return values
        whole = np.full((table.row_count, *values.shape[1:]), blank, values.dtype)
        whole[rows] = values
        return whole

    leaves = result.leaf_of_row
    if leaves is None and result.linkage is not None and len(rows) < table.row_count:
        leaves = np.arange(len(rows), dtype=np.int32)
    return replace(
        result,
        labels=spread(result.labels, NOISE),
        leaf_of_row=spread(leaves, NOISE),
        notes=as_notes(
            (
                *table.notes,
                description_for(run.dataset, result),
                *notes_for(run.dataset, result),
                *result.notes,
            )
        ),
        **{
            name: spread(getattr(result, name), 0)
            for name in ("memberships", "confidence", "core", "unusual")
        },
    )
