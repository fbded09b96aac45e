"""K-means, and what fuzzy c-means shares with it: starts, and frames of moving centres."""

from dataclasses import replace
from functools import partial

from engine.algorithms.kmeans.notes import fewer_clusters, unsettled
from engine.algorithms.kmeans.restarts import Position, as_frames
from engine.algorithms.kmeans.true_steps import shows_true_steps, true_steps
from engine.algorithms.kmeans.wide import is_long_and_wide, search_any_width
from engine.declaration import Method, Parameter, Settings
from engine.distances.centres import nearest_centre
from engine.distances.space import Space
from engine.errors import InputError
from engine.methods import citations
from engine.methods.parameters import CLUSTER_COUNT, SEED
from engine.results import Frames, Result, Snapshot
from engine.support.arrays import Floats
from engine.support.checks import checked_matrix, require_distinct_rows
from engine.support.notes import Note


def _suggested_count(matrix: Floats, settings: Settings) -> int | None:
    """Given centres settle k themselves."""
    assert CLUSTER_COUNT.suggest is not None
    return CLUSTER_COUNT.suggest(matrix, settings) if isinstance(settings["init"], str) else None


CENTRE_COUNT = replace(CLUSTER_COUNT, suggest=_suggested_count)

RESTARTS = Parameter(
    name="restarts",
    label="Starts",
    help="How many times to start afresh. The best result is kept, so more starts are safer and slower.",
    kind="int",
    default=10,
    minimum=1,
    maximum=1_000,
    advanced=True,
)

INIT = Parameter(
    name="init",
    label="Starting centres",
    help="Where the centres begin. Spread out suits almost all data; farthest apart favours outliers.",
    kind="choice",
    default="kmeans++",
    choices={"kmeans++": "Spread out (k-means++)", "farthest": "Farthest apart", "random": "Random rows"},
    accepts_array=True,
    advanced=True,
)

MAX_ITER = Parameter(
    name="max_iter",
    label="Most steps",
    help="A start ends after this many steps, even if its centres are still moving.",
    kind="int",
    default=300,
    minimum=1,
    maximum=100_000,
    advanced=True,
)

TOLERANCE = Parameter(
    name="tol",
    label="Tolerance",
    help="A start ends when its centres move less than this, relative to the variance of the data. "
    "At 0 it runs until no row changes cluster.",
    kind="float",
    default=1e-4,
    maximum=1,
    advanced=True,
)


def checked_start(matrix: Floats, k: int | None, init: str | Floats) -> tuple[int, str | Floats]:
    """The number of clusters and `init`, with any given centres checked against the data."""
    if isinstance(init, str):
        assert k is not None
        return k, init
    try:
        centers = checked_matrix(init).copy()
    except InputError as error:
        raise InputError(f"The starting centres (init) cannot be used. {error}") from None
    wanted = (k or len(centers), matrix.shape[1])
    if centers.shape != wanted:
        raise InputError(
            f"The starting centres (init) must be {wanted[0]:,} x {wanted[1]:,}, a row for each cluster and "
            f"a column for each feature, not {len(centers):,} x {centers.shape[1]:,}."
        )
    if k is None:
        require_distinct_rows(matrix, len(centers))
    return len(centers), centers


def planned_count(settings: Settings) -> int:
    """The number of clusters, before any given centres have been checked."""
    init = settings["init"]
    return int(settings["k"] or (len(init) if getattr(init, "ndim", 1) else 1))


def centre_memory(rows: int, columns: int, k: int) -> int:
    """Bytes for the rows that starts are drawn from, and for each task's sums."""
    return 16 * min(rows, max(12_288, 48 * k)) * (columns + 10) + 400 * k * (columns + 2)


def search_notes(found: int, k: int, converged: bool, max_iter: int) -> list[Note]:
    notes = [fewer_clusters(found, k)] if found < k else []
    return notes if converged else [*notes, unsettled("The centres were still moving", max_iter, "step")]


def _run(
    matrix: Floats,
    k: int | None,
    restarts: int,
    init: str | Floats,
    max_iter: int,
    tol: float,
    seed: int,
    watched: bool = False,
) -> Frames:
    k, init = checked_start(matrix, k, init)

    def picture(step: Position) -> Snapshot:
        centers = step.centers if step.lift is None else step.lift(step.centers)
        labels = nearest_centre(matrix, centers)[0] if step.labels is None else step.labels.copy()
        return Snapshot(labels=labels, centers=centers)

    steps = search_any_width(matrix, k, seed, restarts, max_iter, tol, init)
    is_taught = watched and shows_true_steps(matrix, k)
    fit = yield from true_steps(matrix, steps) if is_taught else as_frames(steps, picture)
    return Result(
        labels=fit.labels,
        centers=fit.centers,
        notes=tuple(search_notes(len(fit.centers), k, fit.converged, max_iter)),
        statistics={"iterations": fit.iterations, "inertia": fit.inertia},
        settings={"k": k},
    )


def _assign(space: Space, result: Result, new: Space) -> tuple[Result, str]:
    assert result.centers is not None
    labels = nearest_centre(new.vectors, result.centers)[0]
    return Result(labels=labels, centers=result.centers), "each joined the nearest centre"


def starts_in_words(settings: Settings) -> str:
    if settings.get("init") is None:
        return "centres that the user gave"
    kinds = {
        "kmeans++": "greedy k-means++ start{} (Arthur and Vassilvitskii 2007)",
        "farthest": "farthest-first start{}",
        "random": "random start{}",
    }
    count = settings["restarts"]
    return f"{count:,} {kinds[settings['init']].format('s' * (count > 1))}"


def _account(result: Result) -> str:
    settings = result.settings
    text = f"K-means was run by Lloyd's iteration (Lloyd 1982) from {starts_in_words(settings)}."
    if settings["restarts"] == 1 or settings.get("init") is None:
        return text
    if (
        result.centers is not None
        and is_long_and_wide(len(result.labels), result.centers.shape[1])
        and settings["tol"]
    ):
        return (
            f"{text} The starts, and swaps of centres, were tried on the leading principal axes, and "
            "the best was then improved on all features."
        )
    return (
        f"{text} The best was improved by swaps, in which the least useful centre moves to where it helps "
        "most (this program's own stage), and by moves of single rows (Hartigan and Wong 1979)."
    )


def _memory(rows: int, columns: int, settings: Settings) -> int:
    per_row = 56 + 512 * is_long_and_wide(rows, columns)
    return per_row * rows + centre_memory(rows, columns, planned_count(settings))


METHOD = Method(
    name="kmeans",
    label="K-means",
    summary="Fast, and a good first choice for compact, roundish groups of similar spread.",
    explanation="It places k centres, gives each row to the nearest, and moves each centre to the middle of "
    "its rows, until nothing changes. It starts afresh several times and keeps the tightest "
    "result. It splits groups that are long or curved.",
    citation=citations.cited(citations.LLOYD, citations.ARTHUR, citations.HARTIGAN),
    parameters=(CENTRE_COUNT, RESTARTS, INIT, MAX_ITER, TOLERANCE, SEED),
    run=_run,
    takes_float32=True,
    watched=partial(_run, watched=True),
    assign=_assign,
    holds=("centers",),
    account=_account,
    memory=_memory,
    lighter="Use fewer rows, features or clusters.",
)
