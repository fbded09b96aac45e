"""DBSCAN: clusters are connected regions in which rows lie close together."""

import numpy as np

from engine.algorithms.dbscan.curve import chosen_min_points, neighbour_distances
from engine.algorithms.dbscan.epsilon import suggest_epsilon
from engine.algorithms.dbscan.scan import scanner
from engine.algorithms.dbscan.steps import MOST_ROWS, true_steps
from engine.declaration import Method, Parameter, Settings
from engine.distances.metrics import to_point_distance
from engine.distances.prefilter import FEWEST_COLUMNS
from engine.distances.space import Space
from engine.methods.parameters import METRIC, distance_name
from engine.results import NOISE, Frame, Frames, Result, Snapshot
from engine.support.generators import outcome
from engine.support.notes import Note

_LIVE_ROWS = 10_000
_LIVE_STEPS = 24
_VALUES_PER_STEP = 100_000
_ROUNDING = 1e-13
"""Added to the radius where distances are quotients, so that rows exactly Epsilon apart stay neighbours."""


def _run(space: Space, *, epsilon: float, min_points: int, metric: str) -> Frames:
    yield Frame("Sorting the rows by position", 0.0)
    points = space.points
    scan = scanner(space.ruler, points)(_radius(epsilon, metric), min_points)
    is_live = len(points) >= (_LIVE_ROWS if space.ruler.indexed else MOST_ROWS)
    steps = _LIVE_STEPS if is_live else min(_LIVE_STEPS, 1 + points.size // _VALUES_PER_STEP)
    for step in range(1, steps + 1):
        scan.advance(scan.leaf_count * step // steps)
        message = f"Linking dense rows: {step / steps:.0%}"
        yield Frame(message, 0.95 * step / steps, scan.snapshot if len(points) > MOST_ROWS else None)
    return _result(scan.finish(), min_points)


def _watched(space: Space, *, epsilon: float, min_points: int, metric: str) -> Frames:
    """The steps of a small table, which end in the same answer as the scan."""
    run = _run(space, epsilon=epsilon, min_points=min_points, metric=metric)
    if len(space) > MOST_ROWS:
        return (yield from run)
    yield from true_steps(space.ruler, space.points, _radius(epsilon, metric), epsilon, min_points)
    return outcome(run)


def _radius(epsilon: float, metric: str) -> float:
    is_exact = metric in ("euclidean", "manhattan", "precomputed")
    return to_point_distance(epsilon, metric) + (0.0 if is_exact else _ROUNDING)


def _result(found: Snapshot, min_points: int) -> Result:
    assert found.core is not None
    rows = len(found.labels)
    core, noise = int(np.count_nonzero(found.core)), int(np.count_nonzero(found.labels == NOISE))
    return Result(
        labels=found.labels,
        core=found.core,
        notes=tuple(Note(text, "advice") for text in _advice(rows, noise, found.cluster_count, min_points)),
        statistics={"core_rows": core, "border_rows": rows - core - noise, "noise_rows": noise},
    )


def _advice(rows: int, noise: int, clusters: int, min_points: int) -> tuple[str, ...]:
    if min_points > rows:
        return (f"Every row is noise, since MinPts ({min_points:,}) is more than the number of rows.",)
    if clusters == 0:
        return ("Every row is noise: none has enough rows near it. Raise Epsilon or lower MinPts.",)
    if 2 * noise > rows:
        return (
            f"Most rows ({noise:,} of {rows:,}) are noise. Raise Epsilon or lower MinPts to take in more.",
        )
    if clusters == 1:
        return (
            "There is only one cluster. A smaller Epsilon may split it. If the groups touch, with no gap "
            "between them, k-means or a Gaussian mixture suits them better.",
        )
    return ()


def _by_core_row(space: Space, result: Result, new: Space) -> tuple[Result, str]:
    assert result.core is not None
    labels, cores = np.full(len(new), NOISE, np.int32), np.flatnonzero(result.core)
    if len(cores):
        nearest, distances = space.take(cores).neighbours(1, new)
        reached = distances[:, 0] <= result.settings["epsilon"] * (1 + 1e-12)
        labels = np.where(reached, result.labels[cores[nearest[:, 0]]], labels)
    return Result(labels=labels), "each joined the nearest core row within Epsilon, or became noise"


def _account(result: Result) -> str:
    distances = distance_name(result.settings["metric"])
    return (
        f"DBSCAN (Ester, Kriegel, Sander and Xu 1996) was run on {distances}. MinPts counts the "
        "row itself. A border row joined its nearest core row, not the first to reach it, so the order of "
        "the rows plays no part."
    )


def _memory(rows: int, columns: int, settings: Settings) -> int:
    """The rows in tree order and in blocks, any screen and embedded copy, the boxes, and the findings."""
    copies = 2 + (columns >= FEWEST_COLUMNS) + (settings["metric"] not in ("euclidean", "manhattan"))
    return rows * ((8 * copies + 2) * columns + 48)


METHOD = Method(
    name="dbscan",
    label="DBSCAN",
    summary="Finds dense groups of any shape, and sets aside rows that belong to none as noise.",
    explanation="A core row has at least MinPts rows, itself included, within a distance of Epsilon. Core "
    "rows that are near each other form a cluster, a border row joins its nearest core row, and "
    "the rest is noise. The number of clusters follows from the data.",
    citation="Ester, Kriegel, Sander and Xu (1996). A density-based algorithm for discovering clusters in "
    "large spatial databases with noise. Proceedings of the Second International Conference on Knowledge "
    "Discovery and Data Mining (KDD-96), 226-231.",
    parameters=(
        Parameter(
            name="epsilon",
            label="Epsilon",
            help="Rows this near to each other are neighbours. A larger value joins clusters and leaves less "
            "noise. It is measured after scaling, or in km between places.",
            kind="float",
            above_minimum=True,
            unset="Suggested",
            suggest=suggest_epsilon,
        ),
        Parameter(
            name="min_points",
            label="MinPts",
            help="A row with this many neighbours, itself included, is in the core of a cluster. A larger "
            "value gives fewer, denser clusters and more noise.",
            kind="int",
            minimum=1,
            maximum=100_000,
            unset="Suggested",
            suggest=chosen_min_points,
        ),
        METRIC,
    ),
    run=_run,
    watched=_watched,
    needs="space",
    account=_account,
    assign=_by_core_row,
    holds=("core",),
    memory=_memory,
    neighbour_distances=neighbour_distances,
)
