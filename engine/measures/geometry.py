"""The distances that the indexes and profiles of one partition share, each worked out once."""

import math
from functools import cached_property

import numpy as np

from engine.distances.centres import centre_distances, cluster_means
from engine.distances.space import Space
from engine.distances.summaries import squares_to_centre
from engine.measures.agreement import compact
from engine.measures.dunn import centre_extremes, gap_and_diameter
from engine.measures.silhouette import silhouette_values
from engine.support.arrays import Array, Flags, Floats, Ints, Labels
from engine.support.sampling import order_by_label, sample_rows, sample_runs

# Work is counted as distances x (features + _OVERHEAD).
_OVERHEAD = 4
_EXACT_WORK = 20_000**2 * (16 + _OVERHEAD)
_SAMPLE_WORK = 10**9
_ALWAYS_EXACT_ROWS = 500


class Geometry:
    """The clustered rows of a partition, with noise left out and empty clusters skipped.

    Pairs of rows are measured in the distance of the Space. Centres lie among its vectors.
    """

    def __init__(self, rows: Floats | Space, labels: Array) -> None:
        self.space = rows if isinstance(rows, Space) else Space(rows)
        matrix = np.asarray(self.space.vectors, np.float64)
        self.rows: Ints = np.flatnonzero(labels >= 0)
        """The caller's row for each row here."""
        self.noise = len(labels) - len(self.rows)
        if self.noise:
            matrix, labels = matrix.take(self.rows, axis=0), labels.take(self.rows)
        self.matrix = _near_origin(matrix)
        self.clusters, codes, self.sizes = compact(labels)
        self.labels: Labels = codes.astype(np.int32)
        self.row_count, self.count = len(self.rows), len(self.sizes)
        self._cost = matrix.shape[1] + _OVERHEAD

    @property
    def divided(self) -> bool:
        """Whether there is both a distance between clusters and one within a cluster to measure."""
        return 2 <= self.count < self.row_count and self.matrix.shape[1] > 0

    @property
    def pairs_sampled(self) -> bool:
        """Whether there are too many pairs of rows to measure them all."""
        return self.row_count > _ALWAYS_EXACT_ROWS and self.row_count**2 * self._cost > _EXACT_WORK

    @property
    def margins_sampled(self) -> bool:
        """Whether there are too many rows and centres to measure from each to each."""
        return self.pairs_sampled and self.row_count * self.count * self._cost > _SAMPLE_WORK

    @cached_property
    def points(self) -> Floats:
        if self.space.metric == "euclidean":
            return self.matrix
        return self.space.points[self.rows] if self.noise else self.space.points

    @cached_property
    def order(self) -> Ints:
        return order_by_label(self.labels)

    @cached_property
    def centers(self) -> Floats:
        return cluster_means(self.matrix, self.labels, self.count)

    @cached_property
    def middle(self) -> Floats:
        middle: Floats = np.average(self.centers, axis=0, weights=self.sizes)
        return middle

    @cached_property
    def between(self) -> float:
        """The sum of squares between clusters."""
        return float((np.square(self.centers - self.middle).sum(axis=1) * self.sizes).sum())

    @cached_property
    def own(self) -> Floats:
        """Each row's distance to its own centre."""
        squares = squares_to_centre(self.matrix, self.centers, self.labels)
        only_rounding = squares.sum() <= 1e-26 * self.between
        return np.zeros_like(squares) if only_rounding else np.sqrt(squares)

    @cached_property
    def remoteness(self) -> Floats:
        """How far out each row lies in its cluster. Without a centre, its mean distance to the other rows."""
        if self.space.metric == "euclidean":
            return self.own if self.matrix.size else np.zeros(self.row_count)
        found, most = np.empty(self.row_count), max(20, _SAMPLE_WORK // (self._cost * max(1, self.row_count)))
        for rows in np.split(self.order, self.sizes.cumsum()[:-1])[: self.count]:
            own = self.points[rows]
            others = own[sample_rows(len(own), most)]
            means = self.space.ruler.map_blocks(lambda _, block: block.mean(axis=1), own, others)
            found[rows] = np.concatenate(means)
        return found

    @cached_property
    def within(self) -> float:
        """The sum of squared errors."""
        return float(np.square(self.own).sum())

    @cached_property
    def radii(self) -> Floats:
        radii: Floats = np.bincount(self.labels, self.own) / self.sizes
        return radii

    @cached_property
    def distance_to_middle(self) -> float:
        """Summed over the rows."""
        squares = squares_to_centre(self.matrix, self.middle[None].copy(), np.zeros_like(self.labels))
        return float(np.sqrt(squares).sum())

    @cached_property
    def centre_extremes(self) -> tuple[float, float, Floats]:
        return centre_extremes(self.centers, self.radii)

    @cached_property
    def margins(self) -> tuple[Ints, Floats, Floats]:
        """Rows, with their distances to their own centre and to the nearest other one."""
        if not self.margins_sampled:
            return np.arange(self.row_count), *centre_distances(self.matrix, self.centers, self.labels)
        rows = self._sample(_SAMPLE_WORK // (self.count * self._cost))
        return rows, *centre_distances(self.matrix[rows], self.centers, self.labels[rows])

    @cached_property
    def centre_silhouettes(self) -> Floats:
        """For the rows of `margins`. A row alone in its cluster scores 0."""
        _, own, other = self.margins
        larger = np.maximum(own, other)
        values: Floats = self.accompanied * (other - own) / np.where(larger > 0, larger, 1)
        return values

    @property
    def accompanied(self) -> Flags:
        """Which rows of `margins` are not alone in their cluster."""
        return (self.sizes > 1)[self.labels[self.margins[0]]]

    @cached_property
    def silhouettes(self) -> tuple[Ints, Floats]:
        """Rows, rising, with their silhouettes."""
        if not self.pairs_sampled:
            return np.arange(self.row_count), silhouette_values(
                self.points, self.labels, ruler=self.space.ruler
            )
        # A row needs only its mean distance to each cluster, so every cluster gets an equal share of the
        # rows that are measured to, while the rows that are scored keep the clusters' proportions.
        side = math.isqrt(_SAMPLE_WORK // self._cost)
        quotas = np.full(self.count, max(20, side // self.count))
        targets = self.order[sample_runs(self.sizes, quotas, seed=1)]
        rows = self._sample(min(side, side**2 // len(targets)))
        used = np.union1d(rows, targets)
        asked = np.searchsorted(used, rows)
        return rows, silhouette_values(self.points[used], self.labels[used], asked, self.space.ruler)

    @cached_property
    def gap_and_diameter(self) -> tuple[float, float]:
        if not self.pairs_sampled:
            return gap_and_diameter(self.points, self.labels, self.space.ruler)
        # Small clusters keep two rows each, so that there is always a gap and a diameter to measure.
        size = max(_ALWAYS_EXACT_ROWS, math.isqrt(_SAMPLE_WORK // self._cost))
        rows = self.order[sample_runs(self.sizes, np.maximum(self.sizes * size // self.row_count, 2))]
        return gap_and_diameter(self.points[rows], self.labels[rows], self.space.ruler)

    def _sample(self, size: int) -> Ints:
        """Rows from each cluster in proportion to its size, rising."""
        return np.sort(self.order[sample_rows(self.row_count, max(size, _ALWAYS_EXACT_ROWS))])


def _near_origin(matrix: Floats) -> Floats:
    """Means of rows far from the origin lose the digits that tell the rows apart."""
    if not matrix.size:
        return matrix
    some = matrix[:: max(1, len(matrix) // 32)]
    return matrix - matrix[0] if np.abs(some).max() > 1e3 * np.ptp(some, axis=0).max() else matrix
