"""Fitting Gaussian mixtures by expectation-maximisation (EM), as plain functions."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.algorithms.kmeans.search import fit_kmeans
from engine.algorithms.mixture.gaussians import Gaussians, Moments, gather_moments, memberships_in
from engine.distances.centres import cluster_means
from engine.jobs import check_cancelled
from engine.support.arrays import Floats, Labels
from engine.support.generators import last

COVARIANCES = {
    "full": "Own size, shape and tilt",
    "tied": "One shape shared by all",
    "diagonal": "Own shape, no tilt",
    "spherical": "Round",
}
_STEP_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class MixtureFit:
    model: Gaussians
    covariance: str
    log_likelihood: float
    rows: int
    iterations: int
    converged: bool

    @property
    def parameter_count(self) -> int:
        k, columns = self.model.means.shape
        triangle = columns * (columns + 1) // 2
        shapes = {"full": k * triangle, "tied": triangle, "diagonal": k * columns, "spherical": k}
        return int(shapes[self.covariance] + k * columns + k - 1)

    @property
    def bic(self) -> float:
        """The Bayesian information criterion; lower is better."""
        return self.parameter_count * math.log(self.rows) - 2 * self.log_likelihood

    def share_out(self, matrix: Floats) -> tuple[Floats, Labels]:
        """The memberships of any rows, and the likeliest cluster of each."""
        memberships = memberships_in(self.model, matrix)
        return memberships, memberships.argmax(axis=1).astype(np.int32)


def column_steps(matrix: Floats) -> Floats:
    """The step in which each column seems to be recorded; for a smooth one, a small part of its spread."""
    ordered = np.sort(matrix[:: -(-len(matrix) // _STEP_ROWS)], axis=0)
    gaps = np.diff(ordered, axis=0)
    steps = np.where(gaps > 0, gaps, np.inf).min(axis=0, initial=np.inf)
    for column in np.flatnonzero(np.isinf(steps)):
        check_cancelled()
        steps[column] = np.ptp(matrix[:, column])
    middle_half = ordered[3 * len(ordered) // 4] - ordered[len(ordered) // 4]
    return np.asarray(np.maximum(steps, 1e-3 * middle_half))


def least_spreads(matrix: Floats) -> Floats:
    """The smallest standard deviation that a cluster may have in each column.

    At this spread a cluster that sits on one tied value has a density of one per step, which is all that the
    data can show. Without a floor its likelihood would be infinite.
    """
    steps = column_steps(matrix)
    return np.where(steps > 0, steps, steps[steps > 0].min() if steps.any() else 1.0) / math.sqrt(2 * math.pi)


def fit_mixture(
    matrix: Floats,
    k: int,
    *,
    covariance: str = "full",
    seed: int = 0,
    start: Labels | None = None,
    floor: Floats | None = None,
    pooling: float = 0.0,
    max_iter: int = 100,
    tol: float = 1e-3,
) -> MixtureFit:
    """One run of EM from the partition `start`, or from k-means. See `improve_mixture`."""
    labels = fit_kmeans(matrix, k, seed=seed).labels if start is None else start
    floor = least_spreads(matrix) if floor is None else floor
    model = gaussians_of(matrix, labels, covariance, floor, pooling)
    return last(improve_mixture(matrix, model, covariance, floor, pooling, max_iter, tol))


def gaussians_of(
    matrix: Floats, labels: Labels, covariance: str, floor: Floats, pooling: float = 0.0
) -> Gaussians:
    """The Gaussians that best describe the clusters of a partition."""
    k, columns = int(labels.max()) + 1, matrix.shape[1]
    blank = np.ones((k, columns, columns if covariance in ("full", "tied") else 1))
    model = Gaussians(np.ones(k), cluster_means(matrix, labels, k), blank)
    return _maximise(model, gather_moments(matrix, model, labels), covariance, floor, pooling)


def gaussians_behind(
    matrix: Floats, means: Floats, memberships: Floats, covariance: str, floor: Floats
) -> Gaussians:
    """The Gaussians that follow from a fit's memberships: those of the round after its last."""
    sizes, is_tilted = memberships.sum(axis=0), covariance in ("full", "tied")
    sums, squares = np.empty(means.shape), np.empty((*means.shape, means.shape[1] if is_tilted else 1))
    for cluster, mean in enumerate(means):
        check_cancelled()
        offsets = matrix - mean
        weighted = offsets * memberships[:, cluster, None]
        sums[cluster] = weighted.sum(axis=0)
        squares[cluster] = weighted.T @ offsets if is_tilted else (weighted * offsets).sum(axis=0)[:, None]
    return _maximise(Gaussians(sizes, means, squares), Moments(0, sizes, sums, squares), covariance, floor, 0)


def improve_mixture(
    matrix: Floats,
    model: Gaussians,
    covariance: str,
    floor: Floats,
    pooling: float,
    max_iter: int,
    tol: float,
) -> Iterator[MixtureFit]:
    """The fit at each round, until the log likelihood per row changes by less than `tol`.

    Each cluster's covariance is drawn towards the shared one as if by `pooling` extra rows.
    """
    previous = -math.inf
    for iteration in range(1, max_iter + 1):
        moments = gather_moments(matrix, model)
        converged = abs(moments.log_likelihood - previous) < tol * len(matrix)
        yield MixtureFit(model, covariance, moments.log_likelihood, len(matrix), iteration, converged)
        if converged:
            return
        previous = moments.log_likelihood
        model = _maximise(model, moments, covariance, floor, pooling)


def _maximise(
    model: Gaussians, moments: Moments, covariance: str, floor: Floats, pooling: float
) -> Gaussians:
    sizes = moments.sizes + 1e-12
    shifts = moments.sums / sizes[:, None]
    independent = moments.squares.shape[2] == 1
    scatter = moments.squares - moments.sums[:, :, None] * (
        shifts[:, :, None] if independent else shifts[:, None, :]
    )
    shared = scatter.sum(axis=0, keepdims=True) / sizes.sum()
    spread = (
        shared if covariance == "tied" else (scatter + pooling * shared) / (sizes + pooling)[:, None, None]
    )
    if covariance == "spherical":
        factors = np.sqrt(np.maximum(spread.mean(axis=1, keepdims=True), np.mean(floor**2)))
    elif independent:
        factors = np.sqrt(np.maximum(spread, floor[:, None] ** 2))
    else:
        factors = _floored_factors(spread, floor)
    filled = np.empty(scatter.shape)
    filled[:] = factors
    return Gaussians(sizes / sizes.sum(), model.means + shifts, filled)


def _floored_factors(covariances: Floats, floor: Floats) -> Floats:
    """Cholesky factors of the likeliest covariances that are in no direction narrower than `floor`."""
    identity = np.eye(len(floor))
    # Only lower triangles are read. The slightly larger diagonal outweighs rounding in the rest.
    scaled = covariances / np.outer(floor, floor) * (1 + 1e-10 * identity)
    try:
        np.linalg.cholesky(scaled - identity)
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(scaled)
        values = np.maximum(values, np.maximum(1.0, 1e-13 * values[:, -1:]))
        scaled = (vectors * values[:, None, :]) @ vectors.transpose(0, 2, 1)
    factors: Floats = np.linalg.cholesky(scaled) * floor[:, None]
    return factors
