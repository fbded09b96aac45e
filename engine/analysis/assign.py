"""Putting the rows of a second table into the clusters of a run."""

from dataclasses import replace

import numpy as np

from engine.analysis.edits import carried_over
from engine.analysis.run import Run, make_run
from engine.distances.centres import cluster_means
from engine.distances.duplicates import distinct_points
from engine.distances.space import Space
from engine.distances.summaries import squares_to_centre
from engine.errors import InputError
from engine.methods import get_method
from engine.methods.assigning import by_neighbours
from engine.prepare.dataset import transform
from engine.results import NOISE, Result
from engine.running import measured_for
from engine.support.arrays import Floats, Ints, Labels
from engine.support.checks import checked_matrix
from engine.support.memory import require_memory
from engine.support.notes import Note
from engine.support.threads import serial_blas
from engine.support.wording import counted
from engine.tables.table import Table

_FAR = 2.0


def assign_rows(run: Run, other_table: Table) -> Run:
    """A run on `other_table` with the same cluster numbers, names and colours. Clusters may be empty."""
    if run.edits:
        return carried_over(run, assign_rows(run.base, other_table), placed)
    if not run.dataset.matrix.shape[1]:
        raise InputError("This run used no features, so new rows cannot be assigned to its clusters.")
    dataset = transform(run.dataset, other_table)
    result, rule = _placed_by_rule(run.dataset.space, run.result, dataset.space)
    name = run.dataset.table.name
    notes = [
        Note(
            f"These rows were assigned to the clusters of {name}: {rule}.", "assigned", values={"table": name}
        )
    ]
    if far := _far_rows(run.dataset.matrix, run.result, dataset.matrix, result.labels):
        text = (
            f"The cluster may not suit {counted(far, 'row')}: over twice as far from its centre as any of "
            "the original rows."
        )
        notes.append(Note(text, "far_rows", "check", values={"rows": far}))
    result = replace(result, notes=tuple(notes))
    return replace(make_run(dataset, result, run.given, run, "assign"), clusters=run.clusters)


def placed(space: Space, result: Result, new: Space) -> Result:
    """The `new` rows in the clusters that `result` found in `space`."""
    return _placed_by_rule(space, result, new)[0]


def _placed_by_rule(space: Space, result: Result, new: Space) -> tuple[Result, str]:
    space = measured_for(space, result)
    new = space.alike(replace(new, vectors=checked_matrix(new.vectors)))
    if result.memberships is not None:
        require_memory(8 * len(new) * result.cluster_count, "Assigning these rows", "Split the file.")
    with serial_blas():
        found, rule = (get_method(result.method).assign or by_neighbours)(space, result, new)
    found = _with_known_rows(found, result, _twins(space, new))
    return replace(found, method=result.method, settings=result.settings), rule


def _twins(space: Space, new: Space) -> Ints:
    """For each new row, a fitted row with the same values, or -1. The one in the same place comes first."""
    if space.lines is not None:
        nearest, lengths = space.neighbours(1, new)
        return np.where(lengths == 0, nearest, -1).ravel()
    own, others = (each.columns.values if each.columns else each.vectors for each in (space, new))
    both = np.nan_to_num(np.vstack([own, others], dtype=np.float64), copy=False, nan=np.inf)
    _, first_rows, points = distinct_points(both)
    own_points, new_points = points[: len(own)], points[len(own) :]
    twins = np.where(first_rows < len(own), first_rows, -1).astype(np.int64)[new_points]
    shared = min(len(own), len(others))
    in_place = np.flatnonzero(own_points[:shared] == new_points[:shared])
    twins[in_place] = in_place
    return twins


def _with_known_rows(found: Result, fitted: Result, twins: Ints) -> Result:
    """A row that was in the run keeps what the run gave it, even if the method stopped before it settled."""
    known, changes = twins >= 0, {}
    for name in ("labels", "confidence", "memberships"):
        values, originals = getattr(found, name), getattr(fitted, name)
        if values is not None and originals is not None and values.shape[1:] == originals.shape[1:]:
            changes[name] = values = values.copy()
            values[known] = originals[twins[known]]
    return replace(found, **changes)


def _far_rows(matrix: Floats, result: Result, rows: Floats, labels: Labels) -> int:
    matrix, rows = np.asarray(matrix, np.float64), np.asarray(rows, np.float64)
    groups, new_groups = result.labels + np.int32(1), labels + np.int32(1)
    count = max(result.cluster_count, int(labels.max()) + 1) + 1
    means, reach = cluster_means(matrix, groups, count), np.zeros(count)
    np.maximum.at(reach, groups, squares_to_centre(matrix, means, groups))
    far = squares_to_centre(rows, means, new_groups) > _FAR**2 * reach[new_groups]
    return int((far & (labels != NOISE) & (reach[new_groups] > 0)).sum())
