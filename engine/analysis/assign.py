"""Putting the rows of a second table into the clusters of a run."""

from dataclasses import replace

import numpy as np

from engine.algorithms.kmeans.cmeans import fuzzy_memberships
from engine.algorithms.mixture.em import fit_mixture
from engine.analysis.run import Run, make_run
from engine.distances.centres import cluster_means, nearest_centre
from engine.distances.metrics import embed, to_point_distance
from engine.distances.neighbours import nearest_neighbours
from engine.distances.summaries import squares_to_centre
from engine.errors import InputError
from engine.prepare.dataset import transform
from engine.results import NOISE, Result
from engine.support.arrays import Floats, Labels
from engine.support.checks import checked_matrix
from engine.support.memory import require_memory
from engine.support.threads import serial_blas
from engine.support.wording import counted
from engine.tables.table import Table

ASSIGNED = "These rows were assigned to the clusters of"
"""How the first note of an assigned result begins."""

_VOTERS = 5
_FAR = 2.0


def assign_rows(run: Run, other_table: Table) -> Run:
    """A run on `other_table` with the same cluster numbers, names and colours. Clusters may be empty."""
    matrix, result = run.dataset.matrix, run.result
    if not matrix.shape[1]:
        raise InputError("This run used no features, so new rows cannot be assigned to its clusters.")
    dataset = transform(run.dataset, other_table)
    rows = checked_matrix(dataset.matrix)
    if result.method in ("fuzzy", "mixture"):
        require_memory(8 * len(rows) * result.cluster_count, "Assigning these rows", "Split the file.")
    with serial_blas():
        placed, rule = _RULES.get(result.method, _by_neighbours)(matrix, result, rows)
    notes = [f"{ASSIGNED} {run.dataset.table.name}: {rule}."]
    if far := _far_rows(matrix, result, rows, placed.labels):
        notes.append(
            f"The cluster may not suit {counted(far, 'row')}: over twice as far from its centre as any of "
            "the original rows."
        )
    placed = replace(placed, method=result.method, settings=result.settings, notes=tuple(notes))
    return replace(make_run(dataset, placed, run.given, run, "assign"), clusters=run.clusters)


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


def _by_core_row(matrix: Floats, result: Result, rows: Floats) -> tuple[Result, str]:
    assert result.core is not None
    labels = np.full(len(rows), NOISE, np.int32)
    if result.core.any():
        metric = result.settings["metric"]
        nearest, distances = _nearest_labels(matrix[result.core], result.labels[result.core], rows, metric, 1)
        reach = to_point_distance(result.settings["epsilon"], metric) * (1 + 1e-12)
        labels = np.where(distances[:, 0] <= reach, nearest[:, 0], labels)
    return Result(labels=labels), "each joined the nearest core row within Epsilon, or became noise"


def _by_neighbours(matrix: Floats, result: Result, rows: Floats) -> tuple[Result, str]:
    """Votes fall off with the square of distance, so a copy of an original row gets that row's label."""
    metric = result.settings.get("metric", "euclidean")
    voters, distances = _nearest_labels(matrix, result.labels, rows, metric, min(_VOTERS, len(matrix)))
    weights = np.divide(distances[:, :1], distances, out=np.ones_like(distances), where=distances > 0) ** 2
    support = np.column_stack([(weights * (voters == voter[:, None])).sum(axis=1) for voter in voters.T])
    labels = voters[np.arange(len(rows)), support.argmax(axis=1)]
    confidence = np.where(labels == NOISE, 0.0, support.max(axis=1) / weights.sum(axis=1))
    noise = ", or became noise if they are noise" if (result.labels == NOISE).any() else ""
    return Result(labels=labels, confidence=confidence), f"each joined the cluster of its nearest rows{noise}"


_RULES = {
    "kmeans": _by_centre,
    "fuzzy": _by_fuzzy_membership,
    "mixture": _by_probability,
    "dbscan": _by_core_row,
}


def _nearest_labels(
    matrix: Floats, labels: Labels, rows: Floats, metric: str, count: int
) -> tuple[Labels, Floats]:
    points, manhattan = embed(np.vstack([matrix, rows]), metric)  # together, so that both get the same axes
    nearest, distances = nearest_neighbours(
        points[: len(matrix)], count, queries=points[len(matrix) :], manhattan=manhattan
    )
    return labels[nearest], distances


def _far_rows(matrix: Floats, result: Result, rows: Floats, labels: Labels) -> int:
    groups, new_groups = result.labels + np.int32(1), labels + np.int32(1)
    count = max(result.cluster_count, int(labels.max()) + 1) + 1
    means, reach = cluster_means(matrix, groups, count), np.zeros(count)
    np.maximum.at(reach, groups, squares_to_centre(matrix, means, groups))
    far = squares_to_centre(rows, means, new_groups) > _FAR**2 * reach[new_groups]
    return int((far & (labels != NOISE) & (reach[new_groups] > 0)).sum())
