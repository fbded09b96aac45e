"""Latent classes: a mixture over categories, orders, counts and numbers, with k chosen by BIC."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.algorithms.kmeans.notes import fewer_clusters, unsettled
from engine.algorithms.mixture.latent import (
    COMPARED_PATTERNS,
    LatentFit,
    best_start,
    fit_latent,
    latent_memberships,
    settle,
)
from engine.algorithms.mixture.latent_coding import GAP, CodedRows, coded
from engine.algorithms.mixture.latent_model import FIT_HEADINGS, is_whole, model_of, read_model
from engine.declaration import Method, Parameter, Settings
from engine.distances.columns import plain_columns
from engine.distances.space import Space
from engine.measures.elbow import elbow_k
from engine.methods import citations
from engine.methods.mixture import MAX_ITER, TOLERANCE, likeliest
from engine.methods.parameters import CLUSTER_COUNT, SEED
from engine.results import Candidate, Frame, Frames, Result, Snapshot
from engine.support.chosen import chosen_k, k_at_limit
from engine.support.labels import by_falling_size
from engine.support.notes import Note, RemediableError, Remedy
from engine.support.threads import map_tasks
from engine.support.wording import counted

PATIENCE = 2
"""The search for k ends after this many values in a row that do not lower BIC."""
MOST_CLASSES = 100
_USUAL_CLASSES = 10
_LEVELLED = 1 / 3
"""BIC has levelled off once a further class lowers it by less than this share of what the average one did."""


def _run(
    space: Space, k: int | None, largest_k: int | None, restarts: int, max_iter: int, tol: float, seed: int
) -> Frames:
    if space.metric == "precomputed":
        raise RemediableError(
            "Latent classes need the columns themselves, and this table holds only distances.",
            Remedy("Use k-medoids", method="medoids"),
        )
    yield Frame("Coding the columns", 0.0)
    rows = coded(space.columns or plain_columns(space.vectors))
    fits: list[LatentFit] = []
    notes = _notes_on_gaps(rows)
    if k is None:
        compared, most = rows.sample(COMPARED_PATTERNS), min(largest_k or MOST_CLASSES, len(rows.counts))
        fit_of = partial(fit_latent, compared, seed=seed, starts=restarts, tol=tol, max_iter=max_iter)
        bend = None
        while len(fits) < most and (not fits or len(fits) < _lowest_bic(fits).k + PATIENCE):
            fits += map_tasks(fit_of, range(len(fits) + 1, min(len(fits) + PATIENCE, most) + 1))
            lowest = _lowest_bic(fits)
            picture = partial(_snapshot, replace(lowest, rows=rows), _ranking(fits, lowest))
            yield Frame(f"Trying {len(fits)} classes", 0.8 * len(fits) / (len(fits) + PATIENCE), picture)
            if largest_k is None and (bend := _bend(fits)):
                break
        fit = bend or _lowest_bic(fits)
        sample = f" on a sample of {len(compared.pattern_of_row):,} rows" * (compared is not rows)
        notes += _notes_on_k(fit, fits, largest_k or MOST_CLASSES, sample)
        start = None if compared is rows else fit.sums
    else:
        yield Frame(f"Trying {restarts:,} starts", 0.1)
        start = best_start(rows, k, seed, restarts, tol)
    if start is not None:
        for fit in settle(rows, start, tol, max_iter):
            progress = 1 - 0.2 / fit.iterations
            yield Frame(f"Settling the best start, round {fit.iterations}", progress, partial(_snapshot, fit))
    return _result(fit, fits, notes, max_iter, space.default_metric)


def _notes_on_gaps(rows: CodedRows) -> list[Note]:
    if not (count := int(rows.counts @ (rows.slots == GAP).any(axis=1))):
        return []
    text = (
        f"The classes were fitted with the gaps in {counted(count, 'row')} left as gaps. Filled values serve "
        "only the plots and scores."
    )
    return [Note(text, "gaps_kept", values={"rows": count})]


def _lowest_bic(fits: list[LatentFit]) -> LatentFit:
    return min(fits, key=lambda fit: fit.bic)


def _bend(fits: list[LatentFit]) -> LatentFit | None:
    """The fit at the bend of a BIC that has levelled off but still falls.

    With many rows, any tie between columns within a class pays for another class, so BIC may never turn.
    """
    bics = [fit.bic for fit in fits]
    if len(fits) < _USUAL_CLASSES or _lowest_bic(fits) is not fits[-1]:
        return None
    if (bics[-1 - PATIENCE] - bics[-1]) / PATIENCE > _LEVELLED * (bics[0] - bics[-1]) / (len(fits) - 1):
        return None
    return fits[(elbow_k([fit.k for fit in fits], bics) or len(fits)) - 1]


def _notes_on_k(fit: LatentFit, fits: list[LatentFit], limit: int, sample: str) -> list[Note]:
    further = min(2 * len(fits), MOST_CLASSES)
    remedies = (Remedy(f"Take the lowest BIC of up to {further}", settings={"largest_k": further}),)
    if fit is not _lowest_bic(fits):
        advice = f"It still falls slowly at {len(fits)} classes, as it often does with many rows."
        notes = [chosen_k(fit.k, f"where BIC{sample} stops falling steeply", advice)]
    elif fit.k == limit:
        notes = [chosen_k(fit.k, f"which has the lowest BIC{sample}"), k_at_limit(limit)]
    else:
        return [chosen_k(fit.k, f"which has the lowest BIC{sample}")]
    notes[-1].remedies = remedies * (further > len(fits))
    return notes


def _ranking(fits: list[LatentFit], chosen: LatentFit) -> tuple[Candidate, ...]:
    ranked = sorted(fits, key=lambda fit: (fit.k != chosen.k, fit.bic)) if len(fits) > 1 else []
    return tuple(
        Candidate(
            name="Latent classes",
            clusters=fit.k,
            criteria={"BIC": fit.bic, "Log likelihood": fit.log_likelihood},
            settings={"k": fit.k},
            chosen=fit is ranked[0],
        )
        for fit in ranked
    )


def _snapshot(fit: LatentFit, ranking: tuple[Candidate, ...] = ()) -> Snapshot:
    return Snapshot(labels=fit.labels, memberships=fit.memberships, candidates=ranking)


def _result(fit: LatentFit, fits: list[LatentFit], notes: list[Note], max_iter: int, metric: str) -> Result:
    if not fit.converged:
        notes.append(unsettled("The fit was still changing", max_iter, "round"))
    labels = fit.labels
    used = int(np.count_nonzero(np.bincount(labels)))
    if used < fit.k:
        notes.append(fewer_clusters(used, fit.k))
    ordered = fit.among(by_falling_size(labels, fit.k)[:used])  # the final order, which the model must share
    figures = dict(zip(FIT_HEADINGS, fit.figures, strict=True))
    statistics = {"bic": fit.bic, "aic": figures["AIC"], "log_likelihood": fit.log_likelihood}
    return Result(
        labels=ordered.labels,
        memberships=ordered.memberships,
        candidates=_ranking(fits, fit),
        model=model_of(ordered, fits or [fit]),
        notes=tuple(notes),
        statistics=statistics
        | {"iterations": fit.iterations}
        | ({"entropy": fit.entropy} if fit.k > 1 else {}),
        settings={"k": fit.k, "metric": metric},
    )


def _assign(space: Space, result: Result, new: Space) -> tuple[Result, str]:
    memberships = latent_memberships(new.columns or plain_columns(new.vectors), *read_model(result.model))
    return likeliest(result, memberships), "each joined its likeliest class"


def _account(result: Result) -> str:
    return (
        "A latent class model (Goodman 1974) was fitted by expectation-maximisation (Dempster, Laird and "
        "Rubin 1977), with the columns independent within each class: multinomial for categories, orders "
        "and ratings, Poisson for small counts, log-normal for skewed amounts and normal for other numbers. "
        "It took the columns' own values, unscaled, and left missing ones out of the likelihood. "
        f"Of {result.settings['restarts']:,} random starts, "
        "the most promising were run on (Biernacki, Celeux and Govaert 2003) with SQUAREM acceleration "
        "(Varadhan and Roland 2008), and the best was kept. Each row went to its likeliest class."
    )


def _memory(rows: int, columns: int, settings: Settings) -> int:
    k = settings["k"] or settings["largest_k"] or _USUAL_CLASSES
    return int(rows * (28 * columns + 24 * k + 60) + 8 * 64 * k * 16 * 3 * columns)


METHOD = Method(
    name="latent",
    label="Latent classes",
    summary="For surveys and tables of categories, with gaps; each row gets its chance of each class.",
    explanation="It supposes that the rows come from k classes, each with its own chance of giving each "
    "answer, and its own typical counts and numbers. Gaps are left as they are. It tries many starts and "
    "keeps the likeliest. Left automatic, k is the one with the best balance of fit and simplicity (BIC). "
    "Columns that repeat each other lead to more classes.",
    citation=citations.cited(
        citations.GOODMAN, citations.DEMPSTER, citations.SCHWARZ, citations.BIERNACKI, citations.VARADHAN
    ),
    parameters=(
        replace(
            CLUSTER_COUNT,
            help="How many classes to form. Left automatic, it is chosen by BIC.",
            maximum=MOST_CLASSES,
            suggest=None,
        ),
        Parameter(
            name="largest_k",
            label="Most classes to try",
            help="An automatic k is the one with the lowest BIC, up to this number. Left automatic, a BIC "
            "that has levelled off but never turns gives the k at its bend.",
            kind="int",
            minimum=2,
            maximum=MOST_CLASSES,
            unset="Automatic",
            advanced=True,
        ),
        Parameter(
            name="restarts",
            label="Starts",
            help="How many random starts to try for each k. More are likelier to find the best fit.",
            kind="int",
            default=64,
            minimum=1,
            maximum=1_000,
            advanced=True,
        ),
        replace(MAX_ITER, default=2_000),
        replace(TOLERANCE, default=1e-10),
        SEED,
    ),
    run=_run,
    needs="space",
    assign=_assign,
    holds=("memberships",),
    model_fits=lambda result, rows, columns: is_whole(result.model, result.cluster_count),
    account=_account,
    memory=_memory,
    lighter="Use fewer classes, rows or features.",
)
