"""Gaussian mixtures: clusters as overlapping bell-shaped clouds, with k and shape chosen by BIC."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.algorithms.kmeans.notes import fewer_clusters, unsettled
from engine.algorithms.mixture.em import (
    COVARIANCES,
    MixtureFit,
    gaussians_behind,
    improve_mixture,
    least_spreads,
)
from engine.algorithms.mixture.gaussians import Gaussians, memberships_in
from engine.algorithms.mixture.selection import (
    LARGEST_AUTOMATIC_K,
    MOST_TILTED_COLUMNS,
    TILTED,
    ranking_of,
    search_fits,
    snapshot_of,
)
from engine.declaration import Method, Parameter, Settings
from engine.distances.space import Space
from engine.errors import InputError
from engine.methods import citations
from engine.methods.parameters import CLUSTER_COUNT, SEED
from engine.results import Candidate, Frame, Frames, Result
from engine.support.arrays import Floats
from engine.support.checks import distinct_rows
from engine.support.chosen import chosen_k, k_at_limit
from engine.support.labels import by_falling_size
from engine.support.notes import Note

SEARCH_ROWS = 5_000
"""On a table over twice as long, models are compared on this many rows, or on 100 for each cluster."""
_USUAL_K = 30

MAX_ITER = Parameter(
    name="max_iter",
    label="Most rounds",
    help="A fit stops after this many rounds, even if it is still changing.",
    kind="int",
    default=200,
    minimum=1,
    maximum=100_000,
    advanced=True,
)

TOLERANCE = Parameter(
    name="tol",
    label="Tolerance",
    help="A fit stops when a round changes the log likelihood per row by less than this.",
    kind="float",
    default=1e-4,
    maximum=1,
    advanced=True,
)


def _run(
    matrix: Floats, k: int | None, covariance: str | None, restarts: int, max_iter: int, tol: float, seed: int
) -> Frames:
    if covariance in TILTED and matrix.shape[1] > MOST_TILTED_COLUMNS:
        raise InputError(
            f"Tilted clusters can be fitted to at most {MOST_TILTED_COLUMNS} features, not "
            f"{matrix.shape[1]:,}. Choose another cluster shape, or reduce the features."
        )
    sample, size = matrix, max(SEARCH_ROWS, 100 * (k or 0))
    if len(matrix) > 2 * size:
        sample = matrix[np.random.default_rng(seed).choice(len(matrix), size, replace=False)]
        if k and distinct_rows(sample, k) < k:
            sample = matrix
    floor = least_spreads(matrix)
    fits = yield from search_fits(matrix, sample, k, covariance, floor, restarts, max_iter, tol, seed)
    ranking, fit = ranking_of(fits), fits[0]
    if sample is not matrix:
        for fit in improve_mixture(matrix, fits[0].model, fits[0].covariance, floor, 0.0, max_iter, tol):
            message = f"Refining on all rows, round {fit.iterations}"
            yield Frame(message, 1 - 0.5 / fit.iterations, partial(snapshot_of, matrix, fit, ranking))
    return _result(matrix, fit, ranking, k, covariance, len(sample))


def _result(
    matrix: Floats,
    fit: MixtureFit,
    ranking: tuple[Candidate, ...],
    k: int | None,
    shape: str | None,
    compared: int,
) -> Result:
    count, notes = len(fit.model.weights), []
    basis = "the lowest BIC" + (f" on a sample of {compared:,} rows" if compared < len(matrix) else "")
    if k is None:
        notes.append(chosen_k(count, f"which has {basis}"))
        if count == LARGEST_AUTOMATIC_K:
            notes.append(k_at_limit(count))
    if shape is None:
        text = f"Cluster shape was set to “{COVARIANCES[fit.covariance]}”, which has {basis}."
        notes.append(Note(text, "chosen_shape", values={"covariance": fit.covariance}))
    if not fit.converged:
        notes.append(unsettled("The fit was still changing", fit.iterations, "round"))
    memberships, labels = fit.share_out(matrix)
    used = int(np.count_nonzero(np.bincount(labels)))
    if used < count:
        notes.append(fewer_clusters(used, count))
    order = by_falling_size(labels, count)[:used]  # the final order, which the model must share
    weights, means, factors = (part[order] for part in fit.model)
    model = Gaussians(weights / weights.sum(), means, factors)
    if not np.array_equal(order, np.arange(count)):
        del memberships
        memberships, labels = replace(fit, model=model).share_out(matrix)
    return Result(
        labels=labels,
        centers=means,
        memberships=memberships,
        model={"weights": model.weights, "factors": factors},
        candidates=ranking,
        notes=tuple(notes),
        statistics={"bic": fit.bic, "log_likelihood": fit.log_likelihood, "iterations": fit.iterations},
        settings={"k": count, "covariance": fit.covariance},
    )


def likeliest(result: Result, memberships: Floats) -> Result:
    """New rows, each in the cluster of its largest membership."""
    labels, confidence = memberships.argmax(axis=1).astype(np.int32), memberships.max(axis=1)
    return Result(labels=labels, centers=result.centers, memberships=memberships, confidence=confidence)


def _assign(space: Space, result: Result, new: Space) -> tuple[Result, str]:
    assert result.centers is not None and result.memberships is not None
    if result.model:
        model = Gaussians(result.model["weights"], result.centers, result.model["factors"])
    else:  # a project of version 1
        shape, floor = result.settings["covariance"], least_spreads(space.vectors)
        model = gaussians_behind(space.vectors, result.centers, result.memberships, shape, floor)
    return likeliest(result, memberships_in(model, new.vectors)), "each joined its likeliest cluster"


def _model_fits(result: Result, rows: int, columns: int) -> bool:
    assert result.centers is not None and result.memberships is not None
    k, model = len(result.centers), result.model
    if not model:
        return result.memberships.shape[1] == k and result.settings.get("covariance") in COVARIANCES
    return (
        model.keys() == {"weights", "factors"}
        and model["weights"].shape == (k,)
        and model["factors"].shape in ((k, columns, 1), (k, columns, columns))
        and all(each.dtype == np.float64 and np.isfinite(each).all() for each in model.values())
        and bool((model["weights"] > 0).all())
    )


def _account(result: Result) -> str:
    shape = COVARIANCES[result.settings["covariance"]].lower()
    return (
        f"A Gaussian mixture ({shape}) was fitted by expectation-maximisation (Dempster, Laird and Rubin "
        "1977) from a k-means start, with no cluster narrower than the step in which a feature is recorded. "
        "Models were compared by BIC (Schwarz 1978). Each row went to its likeliest cluster."
    )


def _memory(rows: int, columns: int, settings: Settings) -> int:
    k = settings["k"] or _USUAL_K
    tilted = settings["covariance"] in (None, *TILTED) and columns <= MOST_TILTED_COLUMNS
    return int(8 * (2 * rows * (k + 2) + 16 * k * columns * (columns if tilted else 1)))


METHOD = Method(
    name="mixture",
    label="Gaussian mixture",
    summary="For overlapping, oval clusters of different sizes; each row gets its chance of being in each.",
    explanation="It supposes that the rows come from k bell-shaped clouds, and improves their centres, "
    "shapes and sizes in turn. A row's memberships are its chances of coming from each cloud. "
    "Left automatic, k is the one with the best balance of fit and simplicity (BIC).",
    citation=citations.cited(citations.DEMPSTER, citations.SCHWARZ),
    parameters=(
        replace(
            CLUSTER_COUNT,
            help="How many clusters to form. Left automatic, it is the number with the lowest BIC.",
            maximum=1_000,
            suggest=None,
        ),
        Parameter(
            name="covariance",
            label="Cluster shape",
            help="How freely clusters may differ. Freer shapes need more rows. Left automatic, it is the "
            "shape with the lowest BIC.",
            kind="choice",
            choices=COVARIANCES,
            unset="Automatic",
        ),
        Parameter(
            name="restarts",
            label="Starts",
            help="The fit begins from the best of this many runs of k-means.",
            kind="int",
            default=5,
            minimum=1,
            maximum=1_000,
            advanced=True,
        ),
        MAX_ITER,
        TOLERANCE,
        SEED,
    ),
    run=_run,
    assign=_assign,
    holds=("centers", "memberships"),
    model_fits=_model_fits,
    account=_account,
    memory=_memory,
    lighter="Use fewer clusters or rows, a round cluster shape, or k-means.",
)
