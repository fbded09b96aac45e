"""How runs on one table differ. Rows are paired by their place in the table, so preparation may differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.analysis.run import Run
from engine.measures.agreement import adjusted_rand, match_clusters, overlap
from engine.measures.cross_table import CrossTable, cross_table
from engine.prepare.dataset import Dataset
from engine.results import NOISE
from engine.support.arrays import Floats, Ints
from engine.support.threads import map_tasks
from engine.support.wording import percent_text, score_text
from engine.tables.table import Table


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison:
    slots: Ints
    """For each cluster of `other`: the cluster of `run` whose colour it takes, or a slot past those."""
    shared_rows: Ints
    """The rows of `run`'s dataset that `other` used too. Empty if the runs are on different tables."""
    other_shared_rows: Ints
    """The same rows, as rows of `other`'s dataset."""
    moved_rows: Ints
    """The rows of `run`'s dataset that are not in the matched cluster of `other`; noise matches noise."""
    other_moved_rows: Ints
    ari: float | None
    cross_table: CrossTable | None
    """Clusters of `run` (lines) x clusters of `other` (columns)."""
    summary: str
    """The outcome in a sentence or two."""


def compare(run: Run, other: Run) -> Comparison:
    rows, other_rows = shared_rows(run, other)
    labels, other_labels = run.result.labels[rows], other.result.labels[other_rows]
    slots = match_clusters(other_labels, labels, other.result.cluster_count)
    moved = np.append(slots, NOISE)[other_labels] != labels
    cells = overlap(labels, other_labels) if len(rows) else None
    ari = cells.adjusted_rand() if cells else None
    return Comparison(
        slots=slots,
        shared_rows=rows,
        other_shared_rows=other_rows,
        moved_rows=rows[moved],
        other_moved_rows=other_rows[moved],
        ari=ari,
        cross_table=cross_table(cells) if cells else None,
        summary=_summary(int(moved.sum()), len(rows), ari),
    )


def agreement_matrix(runs: Sequence[Run]) -> Floats:
    """The adjusted Rand index of each pair of runs; NaN for two that share no rows."""
    agreement = np.eye(len(runs))

    def fill(pair: tuple[int, int]) -> None:
        run, other = runs[pair[0]], runs[pair[1]]
        labels, other_labels = run.result.labels, other.result.labels
        if run.dataset is not other.dataset:
            rows, other_rows = shared_rows(run, other)
            labels, other_labels = labels[rows], other_labels[other_rows]
        agreement[pair] = agreement[pair[::-1]] = (
            adjusted_rand(labels, other_labels) if len(labels) else np.nan
        )

    map_tasks(fill, combinations(range(len(runs)), 2))
    return agreement


def shared_rows(run: Run, other: Run) -> tuple[Ints, Ints]:
    """The rows that both used: as rows of the dataset of `run`, and of that of `other`."""
    places = np.full(run.dataset.table.row_count, -1)
    if _same_rows(run.dataset, other.dataset):
        places[other.dataset.rows] = np.arange(len(other.dataset.rows))
    places = places[run.dataset.rows]
    rows = np.flatnonzero(places >= 0)
    return rows, places[rows]


def _same_rows(dataset: Dataset, other: Dataset) -> bool:
    """Derived columns change the working table but not its rows; grouping changes those."""
    groups, other_groups = dataset.group_of_row, other.group_of_row
    alike = groups is other_groups or (
        groups is not None and other_groups is not None and np.array_equal(groups, other_groups)
    )
    return alike and _same_cells(dataset.source, other.source)


def _same_cells(table: Table, other: Table) -> bool:
    """A file that was read again is a new Table with the same cells."""
    return table is other or (
        (table.row_count, len(table.columns)) == (other.row_count, len(other.columns))
        and all(one.cells.equals(two.cells) for one, two in zip(table.columns, other.columns, strict=True))
    )


def _summary(moved: int, shared: int, ari: float | None) -> str:
    if not shared:
        return "These runs share no rows, so they cannot be compared."
    if not moved:
        return "The two runs put every row in the same cluster."
    return (
        f"{moved:,} of {shared:,} rows ({percent_text(moved / shared)}) changed cluster. "
        f"Their agreement (ARI) is {score_text(ari)}, where 1 is complete and 0 is chance."
    )
