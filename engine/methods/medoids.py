"""K-medoids: each cluster gathers round one of its own rows."""

from dataclasses import replace

import numpy as np

from engine.algorithms.medoids.search import (
    EXACT_ROWS,
    RESTARTS,
    DistinctRows,
    best_cluster_count,
    nearest_medoid,
    search_medoids,
)
from engine.declaration import Method, Parameter, Settings
from engine.distances.space import Space
from engine.measures.cluster_count import MOST_CLUSTERS
from engine.methods.parameters import CLUSTER_COUNT, METRIC, SEED, distance_name
from engine.results import Frame, Frames, Result
from engine.support.chosen import chosen_k, k_at_limit
from engine.support.notes import Note


def _run(space: Space, *, k: int | None, metric: str, restarts: int, exact_rows: int, seed: int) -> Frames:
    yield Frame("Measuring distances", 0.0)
    rows, notes = DistinctRows(space), []
    if k is None:
        yield Frame("Trying each number of clusters", 0.0)
        k = best_cluster_count(rows, seed)
        notes.append(chosen_k(k, "which has the best silhouette"))
        if k == MOST_CLUSTERS:
            notes.append(k_at_limit(k))
    fit = yield from search_medoids(rows, k, seed, restarts, exact_rows)
    if fit.tried < len(rows.points):
        text = (
            f"A sample of {fit.tried:,} rows, and the rows near each medoid, were tried as medoids. Each was "
            f"judged on all {len(space):,} rows."
        )
        notes.append(Note(text, "sampled", values={"rows": fit.tried}))
    return Result(
        labels=fit.labels,
        centers=space.vectors[fit.medoids].astype(np.float64),
        model={"medoids": fit.medoids},
        statistics={"loss": fit.loss},
        settings={"k": k},
        notes=tuple(notes),
    )


def _by_medoid(space: Space, result: Result, new: Space) -> tuple[Result, str]:
    medoids, points = space.take(result.model["medoids"]).points_with(new)
    labels = nearest_medoid(new.ruler, points, medoids)[0]
    return Result(labels=labels, centers=result.centers), "each joined the nearest medoid"


def _model_fits(result: Result, rows: int, columns: int) -> bool:
    medoids = result.model.get("medoids")
    if medoids is None or medoids.dtype.kind != "i" or medoids.shape != (result.cluster_count,):
        return False
    return bool(((medoids >= 0) & (medoids < rows)).all())


def _account(result: Result) -> str:
    distances = distance_name(result.settings["metric"])
    return (
        f"K-medoids (Kaufman and Rousseeuw 1990) was run on {distances}, with FasterPAM's swaps "
        "(Schubert and Rousseeuw 2021), priced a batch of candidates at a time. Of "
        f"{result.settings['restarts']:,} random starts, made on a sample if the table is large, the best "
        "was improved on all rows."
    )


def _memory(rows: int, columns: int, settings: Settings) -> int:
    """The points, as coded and distinct and by column, and the distances to the medoids of two starts."""
    return 8 * rows * (5 * columns + 6 * (settings["k"] or 20) + 12)


METHOD = Method(
    name="medoids",
    label="K-medoids",
    summary="Groups round real, typical rows. It takes any distance, so it suits mixed columns too.",
    explanation="Each cluster has a medoid: the row with the least total distance to the others. A medoid is "
    "swapped for another row whenever that lowers the total distance, until no swap does. Far rows pull on "
    "it less than on a mean.",
    citation="Kaufman and Rousseeuw (1990). Finding Groups in Data: An Introduction to Cluster Analysis. "
    "Wiley, chapter 2. Schubert and Rousseeuw (2021). Fast and eager k-medoids clustering: O(k) runtime "
    "improvement of the PAM, CLARA, and CLARANS algorithms. Information Systems 101, 101804.",
    parameters=(
        replace(CLUSTER_COUNT, maximum=500, suggest=None),
        METRIC,
        Parameter(
            name="restarts",
            label="Starts",
            help="The search is begun this many times from other medoids, and the best is kept.",
            kind="int",
            default=RESTARTS,
            minimum=1,
            maximum=1_000,
            advanced=True,
        ),
        Parameter(
            name="exact_rows",
            label="Largest full search (rows)",
            help="With more distinct rows than this, only a sample of them is tried as medoids.",
            kind="int",
            default=EXACT_ROWS,
            minimum=10,
            maximum=100_000_000,
            advanced=True,
        ),
        SEED,
    ),
    run=_run,
    needs="space",
    assign=_by_medoid,
    model_fits=_model_fits,
    account=_account,
    memory=_memory,
    lighter="Use fewer rows, or a smaller k.",
)
