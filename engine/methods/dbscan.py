"""DBSCAN: clusters are connected regions in which rows lie close together."""

import numpy as np

from engine.algorithms.dbscan.curve import chosen_min_points, neighbour_distances
from engine.algorithms.dbscan.epsilon import suggest_epsilon
from engine.algorithms.dbscan.frames import growth_frames
from engine.algorithms.dbscan.scan import DensityScan
from engine.declaration import Method, Parameter, Settings
from engine.distances.leaf_search import build_index
from engine.distances.metrics import ANGULAR_METRICS, embed, to_point_distance
from engine.distances.prefilter import FEWEST_COLUMNS
from engine.distances.space import Space
from engine.methods.parameters import METRIC
from engine.results import NOISE, Frame, Frames, Result, Snapshot
from engine.support.arrays import Floats

_LIVE_ROWS = 10_000
"""From this size on, the frames show the scan itself."""
_LIVE_STEPS = 24
_VALUES_PER_STEP = 100_000
_ANGLE_ROUNDING = 1e-13
"""Added to the radius between rows of length 1, so that rounding cannot part rows exactly Epsilon apart."""


def _run(matrix: Floats, *, epsilon: float, min_points: int, metric: str) -> Frames:
    yield Frame("Sorting the rows by position", 0.0)
    points, manhattan = embed(matrix, metric)
    radius = to_point_distance(epsilon, metric) + (_ANGLE_ROUNDING if metric in ANGULAR_METRICS else 0.0)
    scan = DensityScan(build_index(points, manhattan), radius, min_points)
    is_live = len(points) >= _LIVE_ROWS
    steps = _LIVE_STEPS if is_live else min(_LIVE_STEPS, 1 + points.size // _VALUES_PER_STEP)
    share = 0.95 if is_live else steps / (steps + 8)
    for step in range(1, steps + 1):
        scan.advance(scan.leaf_count * step // steps)
        message = f"Linking dense rows: {step / steps:.0%}"
        yield Frame(message, share * step / steps, scan.snapshot if is_live else None)
    found = scan.finish()
    if not is_live:
        yield from growth_frames(points, found, share)
    return _result(found, min_points)


def _result(found: Snapshot, min_points: int) -> Result:
    assert found.core is not None
    rows = len(found.labels)
    core, noise = int(np.count_nonzero(found.core)), int(np.count_nonzero(found.labels == NOISE))
    return Result(
        labels=found.labels,
        core=found.core,
        notes=_advice(rows, noise, found.cluster_count, min_points),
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


def _memory(rows: int, columns: int, settings: Settings) -> int:
    """The rows in tree order and in blocks, any screen and embedded copy, the boxes, and the findings."""
    copies = 2 + (columns >= FEWEST_COLUMNS) + (settings["metric"] in ANGULAR_METRICS)
    return rows * ((8 * copies + 2) * columns + 48)


METHOD = Method(
    name="dbscan",
    label="DBSCAN",
    summary="Finds dense groups of any shape, and sets aside rows that belong to none as noise.",
    explanation="A core row has at least MinPts rows, itself included, within a distance of Epsilon. Core "
    "rows that are near each other form a cluster, a border row joins its nearest core row, and "
    "the rest is noise. The number of clusters follows from the data.",
    citation="Ester, Kriegel, Sander and Xu (1996). A density-based algorithm for discovering clusters in "
    "large spatial databases with noise.",
    parameters=(
        Parameter(
            name="epsilon",
            label="Epsilon",
            help="Rows this near to each other are neighbours. A larger value joins clusters and leaves less "
            "noise. It is measured after scaling.",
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
    assign=_by_core_row,
    holds=("core",),
    memory=_memory,
    neighbour_distances=neighbour_distances,
)
