"""From a partition of the sample to labels and memberships for every row."""

from collections.abc import Callable
from functools import partial

import numpy as np

from engine.algorithms.auto.candidates import Proposal
from engine.algorithms.auto.spaces import Sample
from engine.algorithms.kmeans.cmeans import fuzzy_memberships
from engine.algorithms.mixture.em import gaussians_of
from engine.algorithms.mixture.gaussians import memberships_in
from engine.algorithms.spectral.graph import NEIGHBOURS, nearest_labels
from engine.distances.centres import cluster_means
from engine.distances.neighbours import nearest_neighbours
from engine.support.arrays import Floats, Ints, Labels
from engine.support.threads import map_chunks

_CELLS_PER_CHUNK = 2**18
_NEGLIGIBLE = 0.003
"""Clouds are far quicker than votes on a large table, so they win near ties."""


def extend(
    matrix: Floats, drawn: Floats, sample: Sample | None, proposal: Proposal, is_whole: bool
) -> tuple[Labels, Floats]:
    """`is_whole` says that every distinct row of `matrix` is among the `drawn` rows."""
    k = int(proposal.labels.max()) + 1
    if k == 1:
        return np.zeros(len(matrix), np.int32), np.ones((len(matrix), 1))
    share_out = _sharing_rule(drawn, sample, proposal, k)
    labels, memberships = np.empty(len(matrix), np.int32), np.empty((len(matrix), k))

    def fill(start: int, stop: int) -> None:
        memberships[start:stop] = share_out(matrix[start:stop])
        labels[start:stop] = memberships[start:stop].argmax(axis=1)

    map_chunks(fill, len(matrix), min(2**14, _CELLS_PER_CHUNK // matrix.shape[1]))
    if is_whole or not np.bincount(labels, minlength=k).all():
        labels = nearest_labels(drawn, proposal.labels, matrix)
        _put_first(memberships, labels)
    return labels, memberships


def _sharing_rule(
    drawn: Floats, sample: Sample | None, proposal: Proposal, k: int
) -> Callable[[Floats], Floats]:
    """Gaussian clouds, unless the votes of neighbours give back the sample's own labels better."""
    labels = proposal.labels
    if sample is None:
        centers = cluster_means(drawn, labels, k)
        return lambda rows: fuzzy_memberships(rows, centers, 2.0)
    reduced = sample.reduced
    model = proposal.model or gaussians_of(reduced, labels, "full", sample.floor, reduced.shape[1])
    rule: Callable[[Floats], Floats] = partial(memberships_in, model)
    least = _mismatch(rule(reduced), labels) - _NEGLIGIBLE
    for stretch in (np.eye(reduced.shape[1]), sample.stretch):
        if least > 0:
            others = nearest_neighbours(reduced @ stretch, NEIGHBOURS + 1)[0][:, 1:]
            if (mismatch := _mismatch(_votes(others, labels, k), labels)) < least:
                least, rule = mismatch, partial(_neighbours_votes, reduced @ stretch, stretch, labels, k)
    return lambda rows: rule(sample.reduce(rows))


def _mismatch(memberships: Floats, labels: Labels) -> float:
    """The share of rows put in another cluster, plus a little for doubt about the rest."""
    own = memberships[np.arange(len(labels)), labels]
    return float(np.mean(memberships.argmax(axis=1) != labels) + np.mean(1 - own) / 4)


def _neighbours_votes(points: Floats, stretch: Floats, labels: Labels, k: int, rows: Floats) -> Floats:
    return _votes(nearest_neighbours(points, NEIGHBOURS, queries=rows @ stretch)[0], labels, k)


def _votes(neighbours: Ints, labels: Labels, k: int) -> Floats:
    """The second nearest has half the vote of the nearest, the third a third, and so on."""
    count, voters = neighbours.shape
    weights = 1 / np.arange(1, voters + 1)
    cells = labels[neighbours] + k * np.arange(count)[:, None]
    votes = np.bincount(cells.ravel(), np.tile(weights / weights.sum(), count), count * k)
    return np.asarray(votes, np.float64).reshape(count, k)


def _put_first(memberships: Floats, labels: Labels) -> None:
    """Where a row's label is not its largest membership, raise it to be, narrowly."""
    rows = np.flatnonzero(memberships.argmax(axis=1) != labels)
    memberships[rows, labels[rows]] = 1.01 * memberships[rows].max(axis=1)
    memberships[rows] /= memberships[rows].sum(axis=1, keepdims=True)
