"""Choosing a mixture's number of clusters and their shape by BIC."""

import math
from collections.abc import Generator
from functools import partial

import numpy as np

from engine.algorithms.kmeans.search import fit_kmeans
from engine.algorithms.mixture.em import (
    COVARIANCES,
    MixtureFit,
    gaussians_of,
    improve_mixture,
)
from engine.results import Candidate, Frame, Snapshot
from engine.support.arrays import Floats, Labels
from engine.support.checks import distinct_rows
from engine.support.threads import map_tasks

LARGEST_AUTOMATIC_K = 100
PATIENCE = 3
"""The search for k ends after this many values in a row that do not lower BIC."""
MOST_TILTED_COLUMNS = 500
TILTED = ("full", "tied")
_LISTED = 12
_ALWAYS_FINISHED = 12
"""With more features than this, tilted shapes cost so much that hopeless fits are given up."""
_HOPED_ROUNDS = 30


def search_fits(
    matrix: Floats,
    sample: Floats,
    k: int | None,
    covariance: str | None,
    floor: Floats,
    restarts: int,
    max_iter: int,
    tol: float,
    seed: int,
) -> Generator[Frame, None, list[MixtureFit]]:
    """A fit to the sample for each k and shape worth trying, lowest BIC first."""
    fits: list[MixtureFit] = []
    counts = (
        [k] if k else range(1, distinct_rows(sample, min(LARGEST_AUTOMATIC_K, len(sample) // 3 or 1)) + 1)
    )
    for count in counts:
        start = fit_kmeans(sample, count, seed=seed, restarts=restarts if count > 1 else 1).labels
        kinds = [covariance] if covariance else _affordable_shapes(start, sample.shape[1])
        if k:
            fits = yield from _watched_fits(matrix, sample, start, kinds, floor, max_iter, tol)
            break
        cheap = [kind for kind in kinds if kind not in TILTED or sample.shape[1] <= _ALWAYS_FINISHED]
        fit = partial(_fit_unless_beaten, sample, start, floor, max_iter, tol)
        fits += filter(None, map_tasks(partial(fit, math.inf), cheap))
        lowest = min((each.bic for each in fits), default=math.inf)
        fits += filter(None, map_tasks(partial(fit, lowest), [kind for kind in kinds if kind not in cheap]))
        fits.sort(key=lambda fit: fit.bic)
        picture = partial(snapshot_of, matrix, fits[0], ranking_of(fits))
        yield Frame(f"Trying k = {count}", 0.5 * count / (count + PATIENCE), picture)
        if count >= len(fits[0].model.weights) + PATIENCE:
            break
    return fits


def _fit_unless_beaten(
    sample: Floats, start: Labels, floor: Floats, max_iter: int, tol: float, lowest: float, kind: str
) -> MixtureFit | None:
    """None if many more rounds like the last would still not bring its BIC down to `lowest`."""
    previous = math.inf
    for fit in improve_mixture(
        sample, gaussians_of(sample, start, kind, floor), kind, floor, 0.0, max_iter, tol
    ):
        if not fit.converged and fit.bic - _HOPED_ROUNDS * (previous - fit.bic) > lowest:
            return None
        previous = fit.bic
    return fit


def _watched_fits(
    matrix: Floats, sample: Floats, start: Labels, kinds: list[str], floor: Floats, max_iter: int, tol: float
) -> Generator[Frame, None, list[MixtureFit]]:
    fits = []
    for done, kind in enumerate(kinds):
        model = gaussians_of(sample, start, kind, floor)
        for fit in improve_mixture(sample, model, kind, floor, 0.0, max_iter, tol):
            progress = 0.5 * (done + 1 - 1 / fit.iterations) / len(kinds)
            message = f"{COVARIANCES[kind]}: round {fit.iterations}"
            yield Frame(message, progress, partial(snapshot_of, matrix, fit, ()))
        fits.append(fit)
    return sorted(fits, key=lambda fit: fit.bic)


def _affordable_shapes(start: Labels, columns: int) -> list[str]:
    """A covariance from too few rows is flat in some direction, and its likelihood means nothing."""
    sizes = np.bincount(start)
    enough = {"full": np.median(sizes) > 2 * columns, "tied": len(start) - len(sizes) > 2 * columns}
    return [
        kind
        for kind in COVARIANCES
        if kind not in TILTED or (enough[kind] and columns <= MOST_TILTED_COLUMNS)
    ]


def ranking_of(fits: list[MixtureFit]) -> tuple[Candidate, ...]:
    if len(fits) == 1:
        return ()
    return tuple(
        Candidate(
            name=COVARIANCES[fit.covariance],
            clusters=len(fit.model.weights),
            criteria={"BIC": fit.bic, "Log likelihood": fit.log_likelihood},
            settings={"k": len(fit.model.weights), "covariance": fit.covariance},
            chosen=fit is fits[0],
        )
        for fit in fits[:_LISTED]
    )


def snapshot_of(matrix: Floats, fit: MixtureFit, ranking: tuple[Candidate, ...]) -> Snapshot:
    memberships, labels = fit.share_out(matrix)
    return Snapshot(labels=labels, centers=fit.model.means, memberships=memberships, candidates=ranking)
