"""Fuzzy c-means: every row belongs in part to every cluster."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.algorithms.kmeans.cmeans import FuzzyRun, fuzzy_memberships, fuzzy_row_work
from engine.algorithms.kmeans.restarts import Position, Search, as_frames
from engine.algorithms.kmeans.search import fit_kmeans
from engine.algorithms.kmeans.seeding import Seeder
from engine.declaration import Method, Parameter, Settings
from engine.distances.centres import centre_distances, nearest_centre
from engine.distances.space import Space
from engine.methods import citations, kmeans
from engine.methods.parameters import SEED
from engine.results import Frames, Result, Snapshot
from engine.support.arrays import Floats
from engine.support.generators import outcome
from engine.support.notes import Note, Remedy, as_notes
from engine.support.sampling import sample_rows
from engine.support.threads import map_chunks

_FLAT = 0.05
"""Memberships are flat when the partition coefficient has come only this far from 1/k towards 1."""
_MERGED = 0.02
"""Two centres have merged when they are this share of a typical row's distance to its centre apart."""
_CHUNK_VALUES = 2**16
_USUAL_FUZZINESS = 2.0
_LOWER_FUZZINESS = (1.5, 1.25, 1.1, 1.05, 1.02)
_TRIAL_ROWS, _TRIAL_ROWS_PER_CLUSTER = 2_000, 20

FUZZINESS = Parameter(
    name="m",
    label="Fuzziness (m)",
    help="Near 1, each row belongs to one cluster; higher values share rows out more. "
    "Left automatic, it is 2, or less where 2 would draw the centres together, as with many features.",
    kind="float",
    unset="Automatic",
    minimum=1,
    maximum=100,
    above_minimum=True,
    limit_reason="Memberships depend on 1/(m - 1), so m must exceed 1. For hard clusters, use k-means.",
)

TOLERANCE = replace(
    kmeans.TOLERANCE,
    help="A start ends when no centre moves by more than this share of the clusters' radius.",
    default=1e-5,
)


def _run(
    matrix: Floats,
    k: int | None,
    m: float | None,
    restarts: int,
    init: str | Floats,
    max_iter: int,
    tol: float,
    seed: int,
) -> Frames:
    k, init = kmeans.checked_start(matrix, k, init)
    notes: list[Note] = []
    if m is None:
        m = _fuzziness_for(matrix, k, restarts, init, seed) if isinstance(init, str) else _USUAL_FUZZINESS
        if m != _USUAL_FUZZINESS:
            text = f"Fuzziness (m) was set to {m:g}, since the usual 2 would draw the centres together."
            notes.append(Note(text, "suggested", values={"m": m}))

    def picture(step: Position) -> Snapshot:
        labels, memberships = (
            nearest_centre(matrix, step.centers)[0],
            fuzzy_memberships(matrix, step.centers, m),
        )
        return Snapshot(labels=labels, centers=step.centers, memberships=memberships)

    starts = _starts(matrix, k, restarts, init, seed)
    step_work = len(matrix) * fuzzy_row_work(matrix.shape[1], k)
    search = Search(lambda start: FuzzyRun(matrix, start, m, max_iter, tol), len(starts), step_work)
    yield from as_frames(search.try_starts(starts), picture)
    yield from as_frames(search.replay(), picture)
    result = _result(matrix, search.best, k, m, max_iter)
    return replace(result, notes=(*notes, *result.notes))


def _fuzziness_for(matrix: Floats, k: int, restarts: int, init: str, seed: int) -> float:
    """The first m, from the usual one down, that leaves the clusters of a sample apart; else the usual."""
    sample = matrix[sample_rows(len(matrix), max(_TRIAL_ROWS, _TRIAL_ROWS_PER_CLUSTER * k), seed)]
    starts = _starts(sample, k, min(restarts, 2), init, seed)
    for m in (_USUAL_FUZZINESS, *_LOWER_FUZZINESS):
        search = Search(partial(FuzzyRun, sample, m=m, max_iter=300, tol=1e-4), len(starts), 0)
        outcome(search.try_starts(starts))
        codes = {note.code for note in as_notes(_result(sample, search.best, k, m, 300).notes)}
        if not codes & {"flat_memberships", "merged_centres"}:
            return m
    return _USUAL_FUZZINESS


def _starts(matrix: Floats, k: int, restarts: int, init: str | Floats, seed: int) -> list[Floats]:
    """The last of several is a k-means result, which finds many groups more surely than drawn rows do."""
    if not isinstance(init, str):
        return [init]
    starts = Seeder(matrix, k, init, np.random.default_rng(seed)).draw(max(1, restarts - 1))
    if restarts > 1:
        starts.append(fit_kmeans(matrix, k, seed=seed, restarts=restarts, max_iter=30, init=init).centers)
    return starts


def _result(matrix: Floats, run: FuzzyRun, k: int, m: float, max_iter: int) -> Result:
    labels = nearest_centre(matrix, run.centers)[0]
    sizes = np.bincount(labels, minlength=len(run.centers))
    order = np.argsort(-sizes, kind="stable")  # the final order, so that memberships need no second copy
    centers, labels = run.centers[order], order.argsort().astype(np.int32).take(labels)
    memberships = fuzzy_memberships(matrix, centers, m)
    coefficient, entropy = _crispness(memberships)
    statistics = {
        "iterations": run.iterations,
        "objective": run.cost,
        "partition_coefficient": coefficient,
        "partition_entropy": entropy,
    }
    closest = float(centre_distances(centers, centers, np.arange(len(centers), dtype=np.int32))[1].min())
    if 0 < closest < np.inf and np.isfinite(xie_beni := run.cost / len(matrix) / closest / closest):
        statistics["xie_beni"] = xie_beni
    notes = kmeans.search_notes(int(np.count_nonzero(sizes)), k, run.converged, max_iter)
    lower = float(f"{1 + min(m - 1, 2) / 4:.4g}")
    advice, remedies = (
        f"Lower Fuzziness (m), say to {lower:g}",
        [Remedy(f"Use m = {lower:g}", settings={"m": lower})],
    )
    if len(centers) > 1 and coefficient * len(centers) - 1 < _FLAT * (len(centers) - 1):
        text = (
            "The memberships are almost flat: each row belongs about equally to every cluster, so the "
            f"clusters mean little. {advice}, or use fewer features."
        )
        notes.insert(0, Note(text, "flat_memberships", "check", remedies=remedies))
    elif closest <= _MERGED * run.radius:
        text = f"Some centres have merged, so their clusters are alike. {advice}, or use a smaller k."
        notes.insert(0, Note(text, "merged_centres", "check", remedies=remedies))
    return Result(
        labels=labels,
        centers=centers,
        memberships=memberships,
        notes=tuple(notes),
        statistics=statistics,
        settings={"k": k, "m": m},
    )


def _crispness(memberships: Floats) -> tuple[float, float]:
    """The partition coefficient, and the partition entropy in natural logarithms."""
    values = memberships.ravel()

    def add(start: int, stop: int) -> tuple[float, float]:
        part = values[start:stop]
        return float(part @ part), -float(part @ np.log(np.maximum(part, 1e-300)))

    coefficient, entropy = np.sum(map_chunks(add, len(values), _CHUNK_VALUES), axis=0) / len(memberships)
    return float(coefficient), max(0.0, float(entropy))


def _assign(space: Space, result: Result, new: Space) -> tuple[Result, str]:
    assert result.centers is not None
    memberships = fuzzy_memberships(new.vectors, result.centers, result.settings["m"])
    labels, confidence = nearest_centre(new.vectors, result.centers)[0], memberships.max(axis=1)
    placed = Result(labels=labels, centers=result.centers, memberships=memberships, confidence=confidence)
    return placed, "each got fuzzy memberships from its distances to the centres"


def _account(result: Result) -> str:
    settings = result.settings
    is_several = settings["restarts"] > 1 and settings.get("init") is not None
    return (
        f"Fuzzy c-means (Bezdek 1981) was run with m = {settings['m']:g} from "
        f"{kmeans.starts_in_words(settings)}"
        f"{', the last of them improved by k-means, and the best was kept' * is_several}. Each row went to "
        "the cluster of its largest membership."
    )


def _memory(rows: int, columns: int, settings: Settings) -> int:
    k = kmeans.planned_count(settings)
    return rows * (8 * k + 56) + kmeans.centre_memory(rows, columns, k)


METHOD = Method(
    name="fuzzy",
    label="Fuzzy c-means",
    summary="For groups that overlap: each row gets a share of every cluster, so in-between rows stand out.",
    explanation="Like k-means, but each row gets a membership of every cluster, larger for nearer centres "
    "and adding up to 1. Each centre moves to the mean of all rows, weighted by membership. A "
    "row's cluster is the one in which its membership is largest.",
    citation=citations.cited(citations.BEZDEK, citations.ARTHUR),
    parameters=(
        kmeans.CENTRE_COUNT,
        FUZZINESS,
        replace(kmeans.RESTARTS, default=3),
        kmeans.INIT,
        kmeans.MAX_ITER,
        TOLERANCE,
        SEED,
    ),
    run=_run,
    assign=_assign,
    holds=("centers",),
    account=_account,
    memory=_memory,
)
