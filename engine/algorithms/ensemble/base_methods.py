"""The plain methods from which members are drawn, behind one interface."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.algorithms.hierarchy.linkage import build_linkage
from engine.algorithms.hierarchy.linkage_matrix import cut_tree
from engine.algorithms.kmeans.search import fit_kmeans
from engine.algorithms.mixture.em import fit_mixture
from engine.algorithms.spectral.graph import fit_spectral, nearest_labels
from engine.distances.centres import nearest_centre
from engine.support.arrays import Array, Floats, Labels
from engine.support.checks import distinct_rows
from engine.support.threads import map_chunks


@dataclass(frozen=True, eq=False)
class Fit:
    labels: Array
    assign: Callable[[Floats], Array]
    """Labels rows that it was not fitted to."""
    start: Floats | None = None


@dataclass(frozen=True)
class Algorithm:
    label: str
    fit: Callable[[Floats, int, int], Fit]
    """Takes the rows, k and a seed."""
    most_rows: int = 2_000
    """A larger table is sampled."""
    random_start: bool = False
    """Whether a second run on the same rows is likely to give other clusters."""


def _kmeans(matrix: Floats, k: int, seed: int) -> Fit:
    fit = fit_kmeans(matrix, k, seed=seed)
    return Fit(fit.labels, lambda rows: nearest_centre(rows, fit.centers)[0], fit.start)


def _mixture(matrix: Floats, k: int, seed: int) -> Fit:
    start = fit_kmeans(matrix, k, seed=seed)
    enough_rows = len(matrix) >= 4 * k * matrix.shape[1] and matrix.shape[1] <= 50
    covariance = "full" if enough_rows else "diagonal"
    fit = fit_mixture(matrix, len(start.centers), covariance=covariance, start=start.labels, max_iter=30)

    def assign(rows: Floats) -> Array:
        def likeliest(first: int, stop: int) -> Array:
            return fit.share_out(rows[first:stop])[1]

        return np.concatenate(map_chunks(likeliest, len(rows), 1 + 2**19 // k))

    return Fit(assign(matrix), assign, start.start)


def _tree(linkage: str, matrix: Floats, k: int, seed: int) -> Fit:
    k = distinct_rows(matrix, k)
    return _by_nearest_row(matrix, cut_tree(build_linkage(matrix, linkage), len(matrix), k))


def _spectral(matrix: Floats, k: int, seed: int) -> Fit:
    return _by_nearest_row(matrix, fit_spectral(matrix, k, seed=seed))


def _by_nearest_row(matrix: Floats, labels: Labels) -> Fit:
    return Fit(labels, partial(nearest_labels, matrix, labels))


ALGORITHMS = {
    "kmeans": Algorithm("K-means", _kmeans, 100_000, random_start=True),
    "mixture": Algorithm("Gaussian mixture", _mixture, random_start=True),
    "ward": Algorithm("Ward", partial(_tree, "ward")),
    "spectral": Algorithm("Spectral", _spectral),
    "genie": Algorithm("Genie", partial(_tree, "genie")),
    "average": Algorithm("Average linkage", partial(_tree, "average")),
}
