"""The ways in which Auto looks at its sample."""

import math
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.graphs import NEIGHBOURS, neighbour_graph
from engine.jobs import check_cancelled
from engine.kernels.graph_spectrum import Graph
from engine.kernels.pool import map_tasks
from engine.mixtures import fit_mixture, least_spreads

MOST_AXES = 40
_LOCAL_CLOUDS = 12
_LOCAL_RIDGE = 0.03


@dataclass(frozen=True, eq=False)
class View:
    """The sample under one way of measuring distance."""

    points: Floats
    graph: Graph


@dataclass(frozen=True, eq=False)
class Sample:
    rows: Floats
    """Centred, and divided by one common unit."""
    centre: Floats
    unit: float
    axes: Floats | None
    """The main axes of a table that is too wide for covariances; columns x axes."""
    reduced: Floats
    floor: Floats
    """The least spread of a Gaussian cluster in each column of `reduced`."""
    stretch: Floats
    """Takes `reduced` to the local view, in which small groups of rows are round whatever the correlations."""
    plain: View
    local: View

    def reduce(self, matrix: Floats) -> Floats:
        """Any rows of the table, in the terms of `reduced`."""
        rows = (matrix - self.centre) / self.unit
        return rows if self.axes is None else rows @ self.axes


def view_sample(drawn: Floats, seed: int) -> Sample:
    centre = np.median(drawn, axis=0)
    unit = float(np.abs(drawn - centre).mean())
    rows = (drawn - centre) / unit
    blur = _blur(rows)
    # Spreading tied values over their step keeps the empty space between steps from passing for a gap.
    blurred = rows + np.random.default_rng(seed).uniform(-1, 1, rows.shape) * math.sqrt(3) * blur
    axes = _main_axes(rows, min(MOST_AXES, max(2, len(rows) // 10)))
    reduced = rows if axes is None else rows @ axes
    floor = blur if axes is None else np.maximum(np.sqrt(blur**2 @ axes**2), least_spreads(reduced))
    floor = np.maximum(floor, 1e-6)

    stretch = _local_stretch(reduced, floor, seed)
    plain, local = map_tasks(view_of, [blurred, (blurred if axes is None else blurred @ axes) @ stretch])
    return Sample(rows, centre, unit, axes, reduced, floor, stretch, plain, local)


def view_of(points: Floats) -> View:
    return View(points, neighbour_graph(points, NEIGHBOURS))


def _local_stretch(rows: Floats, floor: Floats, seed: int) -> Floats:
    clouds = min(_LOCAL_CLOUDS, max(2, len(rows) // 10))
    factor = fit_mixture(rows, clouds, covariance="tied", seed=seed, floor=floor).model.factors[0]
    variances, directions = np.linalg.eigh(factor @ factor.T)
    stretch: Floats = directions / np.sqrt(variances + _LOCAL_RIDGE * variances.mean())
    return stretch


def _blur(rows: Floats) -> Floats:
    """The spread that each column's steps hide. A rare flag hides little: nearly all rows agree on it."""
    off_middle = (rows != 0).mean(axis=0)
    blur: Floats = least_spreads(rows) * np.minimum(1, 2 * off_middle)
    return blur


def _main_axes(rows: Floats, count: int) -> Floats | None:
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
