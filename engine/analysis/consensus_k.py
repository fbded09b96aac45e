"""Choosing k by how steadily resamples put pairs of rows together (Monti and others 2003).

The score is the proportion of ambiguous pairs, PAC (Senbabaoglu, Michailidis and Li 2014).
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from engine.analysis.run import Run
from engine.distances.space import Space
from engine.jobs import report_progress
from engine.running import measured_for
from engine.support.arrays import Array, Floats, Ints
from engine.support.checks import distinct_rows
from engine.support.sampling import sample_rows
from engine.support.threads import map_tasks, serial_blas

RESAMPLES = 100
SHARE = 0.8
AMBIGUOUS = (0.1, 0.9)
"""A pair is ambiguous if its consensus is above the first and at most the second."""
LEVELS = np.arange(101) / 100
MOST_ROWS = 600
_FEWEST_ROWS = 10
_COUNTS = 9
_MOST_AXES = 50
_STARTS = 3
_PIXELS = 150
_TIE = 0.01


@dataclass(frozen=True, eq=False)
class ConsensusSweep:
    ks: tuple[int, ...]
    curves: Floats
    """For each k, the share of pairs whose consensus is at most each of LEVELS."""
    areas: Floats
    """Under each curve."""
    images: tuple[Floats, ...]
    """The consensus matrices, with like rows side by side and long ones averaged down."""
    rows: int

    @property
    def ambiguous(self) -> Floats:
        low, high = np.searchsorted(LEVELS, AMBIGUOUS)
        return np.asarray(self.curves[:, high] - self.curves[:, low])

    @property
    def gains(self) -> Floats:
        """The relative rise in area from the k before; for the first k, its area."""
        return np.append(self.areas[0], np.diff(self.areas) / np.maximum(self.areas[:-1], 1e-12))

    @property
    def best(self) -> int:
        """The k with the fewest ambiguous pairs. Of those that nearly tie the largest tells most apart."""
        is_close = self.ambiguous <= self.ambiguous.min() + _TIE
        return self.ks[int(np.flatnonzero(is_close)[-1])]


def consensus_of(run: Run, options: object = None) -> ConsensusSweep | None:
    """For nine values of k, under the run's distance: 2 to 10, or those round a larger k of its own."""
    if not run.dataset.matrix.shape[1]:
        return None
    lowest = max(2, min(run.result.cluster_count, MOST_ROWS // 10) - _COUNTS + 3)
    return consensus_sweep(measured_for(run.dataset.space, run.result), range(lowest, lowest + _COUNTS))


def consensus_sweep(space: Space, counts: range, seed: int = 0) -> ConsensusSweep | None:
    """Each resample is clustered by k-means, on principal coordinates unless the distance is Euclidean."""
    space = space.take(sample_rows(len(space), MOST_ROWS, seed))
    if len(space) < _FEWEST_ROWS:
        return None
    with serial_blas():
        is_plain = space.metric == "euclidean" and space.vectors.shape[1] <= _MOST_AXES
        points = np.ascontiguousarray(
            space.vectors if is_plain else space.principal_coordinates(_MOST_AXES)[0]
        )
        most = min(distinct_rows(points, counts.stop), len(points) // 3)
        ks = tuple(k for k in counts if k <= most)
        random, size = np.random.default_rng(seed), round(SHARE * len(points))
        draws = [np.sort(random.choice(len(points), size, replace=False)) for _ in range(RESAMPLES)]

        def summary(k: int) -> tuple[Floats, float, Floats]:
            report_progress(f"Resampling with k = {k}", ks.index(k) / len(ks))
            matrix = consensus_matrix(resampled_labels(points, draws, k))
            pairs = np.sort(matrix[np.triu_indices(len(matrix), 1)])
            return (
                np.searchsorted(pairs, LEVELS, "right") / len(pairs),
                1 - float(pairs.mean()),
                _image(matrix),
            )

        if not ks:
            return None
        curves, areas, images = zip(*map_tasks(summary, ks), strict=True)
    return ConsensusSweep(ks, np.array(curves), np.array(areas), images, len(points))


def resampled_labels(points: Floats, draws: list[Ints], k: int) -> Array:
    """Resamples x rows, with -1 for a row that was not drawn."""
    from engine.algorithms.kmeans.search import best_of_starts

    labels = np.full((len(draws), len(points)), -1, np.int32)
    for number, rows in enumerate(draws):
        labels[number, rows] = best_of_starts(points[rows], k, number, _STARTS).labels
    return labels


def consensus_matrix(labels: Array) -> Floats:
    """How often two rows were in one cluster, among the resamples that held both."""
    drawn = (labels.T >= 0).astype(np.float32)
    held = (labels.T[:, :, None] == np.arange(labels.max() + 1)).reshape(len(drawn), -1).astype(np.float32)
    return np.asarray((held @ held.T).astype(np.float64) / np.maximum(drawn @ drawn.T, 1))


def consensus_frame(run: Run) -> pl.DataFrame | None:
    if (sweep := consensus_of(run)) is None:
        return None
    figures = {"Ambiguous pairs": sweep.ambiguous, "Area": sweep.areas, "Gain in area": sweep.gains}
    return pl.DataFrame({"k": sweep.ks, **{name: values.round(6) for name, values in figures.items()}})


def curve_frame(run: Run) -> pl.DataFrame | None:
    if (sweep := consensus_of(run)) is None:
        return None
    curves = {f"k = {k}": curve.round(6) for k, curve in zip(sweep.ks, sweep.curves, strict=True)}
    return pl.DataFrame({"Consensus": LEVELS, **curves})


def _image(matrix: Floats) -> Floats:
    from scipy.cluster.hierarchy import leaves_list, linkage

    count = len(matrix)
    order = leaves_list(linkage(1 - matrix[np.triu_indices(count, 1)], "average"))
    edges = np.unique(np.linspace(0, count, _PIXELS + 1).astype(int))
    sums = np.add.reduceat(np.add.reduceat(matrix[np.ix_(order, order)], edges[:-1]), edges[:-1], axis=1)
    return np.asarray(sums / np.outer(np.diff(edges), np.diff(edges)))
