"""Putting the rows of a second table into the clusters of a run."""

from dataclasses import replace

import numpy as np

from engine.algorithms.kmeans.cmeans import fuzzy_memberships
from engine.algorithms.mixture.em import fit_mixture
from engine.analysis.edits import carried_over
from engine.analysis.run import Run, make_run
from engine.distances.centres import cluster_means, nearest_centre
from engine.distances.space import Space
from engine.distances.summaries import squares_to_centre
from engine.errors import InputError
from engine.methods import get_method
from engine.methods.assigning import by_neighbours
from engine.prepare.dataset import transform
from engine.results import NOISE, Result
from engine.running import measured_for
from engine.support.arrays import Floats, Labels
from engine.support.checks import checked_matrix
from engine.support.memory import require_memory
from engine.support.notes import Note
from engine.support.threads import serial_blas
from engine.support.wording import counted
from engine.tables.table import Table

ASSIGNED = "These rows were assigned to the clusters of"
"""How the first note of an assigned result begins."""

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
    notes = [Note(f"{ASSIGNED} {name}: {rule}.", "assigned", values={"table": name})]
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
        if result.method in _RULES and not get_method(result.method).assign:
            found, rule = _RULES[result.method](space.vectors, result, new.vectors)
        else:
            found, rule = (get_method(result.method).assign or by_neighbours)(space, result, new)
    return replace(found, method=result.method, settings=result.settings), rule


def _by_centre(matrix: Floats, result: Result, rows: Floats) -> tuple[Result, str]:
    assert result.centers is not None
    labels, _ = nearest_centre(rows, result.centers)
    return Result(labels=labels, centers=result.centers), "each joined the nearest centre"


def _by_fuzzy_membership(matrix: Floats, result: Result, rows: Floats) -> tuple[Result, str]:
    assert result.centers is not None
    memberships = fuzzy_memberships(rows, result.centers, result.settings["m"])
    return _soft(result, memberships), "each got fuzzy memberships from its distances to the centres"


def _by_probability(matrix: Floats, result: Result, rows: Floats) -> tuple[Result, str]:
    """A result does not keep its Gaussians; a few rounds from its own labels bring them back."""
    settings = {key: result.settings[key] for key in ("covariance", "max_iter", "tol")}
    fit = fit_mixture(matrix, result.cluster_count, start=result.labels, **settings)
    return _soft(result, fit.share_out(rows)[0]), "each joined its likeliest cluster"


def _soft(result: Result, memberships: Floats) -> Result:
    labels, confidence = memberships.argmax(axis=1).astype(np.int32), memberships.max(axis=1)
    return Result(labels=labels, centers=result.centers, memberships=memberships, confidence=confidence)


_RULES = {"kmeans": _by_centre, "fuzzy": _by_fuzzy_membership, "mixture": _by_probability}


def _far_rows(matrix: Floats, result: Result, rows: Floats, labels: Labels) -> int:
    groups, new_groups = result.labels + np.int32(1), labels + np.int32(1)
    count = max(result.cluster_count, int(labels.max()) + 1) + 1
    means, reach = cluster_means(matrix, groups, count), np.zeros(count)
    np.maximum.at(reach, groups, squares_to_centre(matrix, means, groups))
    far = squares_to_centre(rows, means, new_groups) > _FAR**2 * reach[new_groups]
    return int((far & (labels != NOISE) & (reach[new_groups] > 0)).sum())
