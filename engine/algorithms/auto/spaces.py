"""The sample in one view, made ready for Gaussian clouds and for neighbour graphs."""

import math
from dataclasses import dataclass

import numpy as np

from engine.algorithms.auto.small_kmeans import small_kmeans
from engine.algorithms.mixture.em import column_steps, fit_mixture
from engine.algorithms.spectral.eigenvectors import Graph
from engine.algorithms.spectral.graph import NEIGHBOURS, neighbour_graph
from engine.distances.duplicates import distinct_points
from engine.jobs import check_cancelled
from engine.support.arrays import Flags, Floats
from engine.support.threads import map_tasks

MOST_AXES = 40
_FEWEST_AXES = 4
_DENSE_SHARE = 0.7
"""In the plain graph, links weaken outside this densest share of the rows."""
_LOCAL_CLOUDS = 12
_LOCAL_RIDGE = 0.03


@dataclass(frozen=True, eq=False)
class Linked:
    """The sample under one way of measuring distance."""

    points: Floats
    graph: Graph


@dataclass(frozen=True, eq=False)
class Sample:
    rows: Floats
    """Centred, and divided by `units`."""
    centre: Floats
    units: Floats
    axes: Floats | None
    """The main axes of a table that is too wide for covariances; columns x axes."""
    reduced: Floats
    floor: Floats
    """The least spread of a Gaussian cluster in each column of `reduced`."""
    stretch: Floats
    """Takes `reduced` to the local graph's points, in which small groups of rows are round."""
    plain: Linked
    local: Linked


def view_sample(drawn: Floats, own_steps: Floats | None, seed: int) -> Sample:
    """`own_steps` gives each value its step, where a column's steps are uneven."""
    centre = np.median(drawn, axis=0)
    two_valued = ((drawn == drawn.min(axis=0)) | (drawn == drawn.max(axis=0))).all(axis=0)
    flags = two_valued & _forms_cells(drawn[:, two_valued])
    units = _units(drawn - centre, flags)
    rows = (drawn - centre) / units
    steps = column_steps(rows)[None] if own_steps is None else own_steps / units
    least = np.median(steps, axis=0) / 2  # two bells a step apart then have no dip between them
    # Spreading tied values over their step keeps the empty space between steps from passing for a gap.
    # Where nearly all rows share one value there is little to spread.
    widths = steps * np.where(flags, math.sqrt(3), np.minimum(1, 2 * (rows != 0).mean(axis=0)))
    blurred = rows + np.random.default_rng(seed).uniform(-0.5, 0.5, rows.shape) * widths
    axes = main_axes(rows, min(MOST_AXES, max(_FEWEST_AXES, len(rows) // 10)))
    reduced = rows if axes is None else rows @ axes

    def floor_for(spreads: Floats) -> Floats:
        return np.maximum(spreads if axes is None else np.sqrt(spreads**2 @ axes**2), 1e-6)

    stretch = _local_stretch(reduced, floor_for(least * (1 + flags)), seed)
    stretched = (blurred if axes is None else blurred @ axes) @ stretch
    plain, local = map_tasks(lambda pair: linked(*pair), [(blurred, _DENSE_SHARE), (stretched, 1.0)])
    return Sample(rows, centre, units, axes, reduced, floor_for(least), stretch, plain, local)


def _forms_cells(flags: Floats) -> bool:
    """Whether two-valued columns have so few combinations that each would be a piece of the graph."""
    if not flags.size:
        return False
    pattern = distinct_points(np.ascontiguousarray(flags))[2]
    return bool(np.median(np.bincount(pattern)[pattern]) > NEIGHBOURS / 2)


def _units(centred: Floats, flags: Flags) -> Floats:
    """One unit for all columns, except that a flag's step is made no longer than half of it."""
    spreads = np.abs(centred).mean(axis=0)
    others = spreads[~flags & (spreads > 0)]
    unit = np.sqrt(np.mean(others**2)) if len(others) else spreads.max()
    return np.asarray(np.where(flags, np.maximum(2 * np.ptp(centred, axis=0), unit), unit))


def linked(points: Floats, dense_share: float) -> Linked:
    return Linked(points, neighbour_graph(points, NEIGHBOURS, dense_share))


def _local_stretch(rows: Floats, floor: Floats, seed: int) -> Floats:
    clouds = min(_LOCAL_CLOUDS, max(2, len(rows) // 10))
    start = small_kmeans(rows, clouds, seed, 1).labels
    factor = fit_mixture(
        rows, clouds, covariance="tied", start=start, floor=floor, max_iter=30
    ).model.factors[0]
    variances, directions = np.linalg.eigh(factor @ factor.T)
    stretch: Floats = directions / np.sqrt(variances + _LOCAL_RIDGE * variances.mean())
    return stretch


def main_axes(rows: Floats, count: int) -> Floats | None:
    """By a few rounds of subspace iteration, whose cost grows only in step with the columns."""
    if rows.shape[1] <= count:
        return None
    centred = rows - rows.mean(axis=0)
    basis = np.random.default_rng(0).standard_normal((rows.shape[1], min(rows.shape[1], 2 * count + 10)))
    for _ in range(4):
        check_cancelled()
        basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
    scores = centred @ basis
    return np.ascontiguousarray(basis @ np.linalg.eigh(scores.T @ scores)[1][:, : -count - 1 : -1])
