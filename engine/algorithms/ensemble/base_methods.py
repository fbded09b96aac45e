"""The plain methods from which members are drawn, behind one interface."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from engine.algorithms.hierarchy.linkage import build_linkage
from engine.algorithms.hierarchy.linkage_matrix import cut_tree
from engine.algorithms.kmeans.search import fit_kmeans
from engine.algorithms.medoids.search import fit_medoids
from engine.algorithms.mixture.em import fit_mixture
from engine.algorithms.mixture.latent import fit_latent
from engine.algorithms.spectral.graph import fit_spectral
from engine.distances.centres import nearest_centre
from engine.distances.columns import plain_columns
from engine.distances.space import Space
from engine.support.arrays import Array, Floats, Labels
from engine.support.checks import distinct_rows
from engine.support.threads import map_chunks

_MOST_ROUNDS = 30
_SHARES_PER_CHUNK = 2**19


@dataclass(frozen=True, eq=False)
class Fit:
    labels: Array
    assign: Callable[[Space], Array]
    """Labels rows that it was not fitted to."""
    start: Floats | None = None


Fitter = Callable[[int, int], Fit]
"""Takes k and a seed."""


@dataclass(frozen=True)
class Algorithm:
    label: str
    fitter: Callable[[Space], Fitter]
    """Does what all fits to these rows share."""
    reads: Literal["vectors", "distances", "columns"]
    most_rows: int = 2_000
    """A larger table is sampled."""
    random_start: bool = False
    """Whether a second run on the same rows is likely to give other clusters."""


def _kmeans(space: Space, k: int, seed: int) -> Fit:
    fit = fit_kmeans(space.vectors, k, seed=seed)
    return Fit(fit.labels, lambda rows: nearest_centre(rows.vectors, fit.centers)[0], fit.start)


def _mixture(space: Space, k: int, seed: int) -> Fit:
    matrix = space.vectors
    start = fit_kmeans(matrix, k, seed=seed)
    enough_rows = len(matrix) >= 4 * k * matrix.shape[1] and matrix.shape[1] <= 50
    covariance = "full" if enough_rows else "diagonal"
    fit = fit_mixture(
        matrix, len(start.centers), covariance=covariance, start=start.labels, max_iter=_MOST_ROUNDS
    )

    def assign(rows: Space) -> Array:
        return _in_chunks(lambda first, stop: fit.share_out(rows.vectors[first:stop])[1], len(rows), k)

    return Fit(assign(space), assign, start.start)


def _latent(space: Space, k: int, seed: int) -> Fit:
    columns = space.columns or plain_columns(space.vectors)
    fit = fit_latent(columns, k, seed=seed, starts=1, tol=1e-3, max_iter=_MOST_ROUNDS)

    def assign(rows: Space) -> Array:
        new = rows.columns or plain_columns(rows.vectors)
        return _in_chunks(
            lambda first, stop: fit.share_out(new.take(np.arange(first, stop)))[1], len(rows), k
        )

    return Fit(fit.labels, assign)


def _medoids(space: Space, k: int, seed: int) -> Fit:
    fit = fit_medoids(space, k, seed, restarts=1)
    medoids = np.asarray(fit.medoids, np.int64)
    return Fit(fit.labels, _by_nearest_row(space.take(medoids), fit.labels[medoids]).assign)


def _tree(linkage: str, space: Space) -> Fitter:
    tree = build_linkage(space, linkage)
    return lambda k, seed: _by_nearest_row(space, cut_tree(tree, len(space), distinct_rows(space.points, k)))


def _spectral(space: Space, k: int, seed: int) -> Fit:
    return _by_nearest_row(space, fit_spectral(space, k, seed=seed))


def _afresh(fit: Callable[[Space, int, int], Fit]) -> Callable[[Space], Fitter]:
    return lambda space: partial(fit, space)


def _by_nearest_row(space: Space, labels: Labels) -> Fit:
    return Fit(labels, lambda rows: labels[space.neighbours(1, rows)[0][:, 0]])


def _in_chunks(label: Callable[[int, int], Array], rows: int, k: int) -> Array:
    return np.concatenate(map_chunks(label, rows, 1 + _SHARES_PER_CHUNK // k))


ALGORITHMS = {
    "kmeans": Algorithm("K-means", _afresh(_kmeans), "vectors", 100_000, random_start=True),
    "mixture": Algorithm("Gaussian mixture", _afresh(_mixture), "vectors", random_start=True),
    "ward": Algorithm("Ward", partial(_tree, "ward"), "vectors"),
    "spectral": Algorithm("Spectral", _afresh(_spectral), "distances"),
    "genie": Algorithm("Genie", partial(_tree, "genie"), "distances"),
    "average": Algorithm("Average linkage", partial(_tree, "average"), "distances"),
    "medoids": Algorithm("K-medoids", _afresh(_medoids), "distances", 1_000, random_start=True),
    "latent": Algorithm("Latent classes", _afresh(_latent), "columns", random_start=True),
}
MIXED = ("kmeans", "mixture", "ward", "spectral", "genie", "average")


def usual_algorithms(space: Space, varied: bool) -> tuple[str, ...]:
    """Those that suit the columns and the distance: the fewest that do, or a `varied` mix."""
    if space.metric in ("euclidean", "haversine", "cosine", "correlation"):
        return MIXED if varied else ("kmeans",)
    if space.metric == "gower":
        return ("kmeans", "ward", "medoids", "latent") if varied else ("kmeans", "medoids", "latent")
    return ("spectral", "genie", "average", "medoids") if varied else ("medoids",)
