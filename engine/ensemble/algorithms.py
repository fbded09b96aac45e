"""The plain methods from which members are drawn, behind one interface."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.arrays import Array, Floats
from engine.kernels.centres import nearest_centre
from engine.kernels.lloyd import fit_kmeans


@dataclass(frozen=True, eq=False)
class Fit:
    labels: Array
    assign: Callable[[Floats], Array]
    """Labels rows that it was not fitted to."""
    start: Floats | None = None


@dataclass(frozen=True)
class Algorithm:
    label: str
    fit: Callable[[Floats, int, int], Fit]
    """Takes the rows, k and a seed."""
    most_rows: int = 2_000
    """A larger table is sampled."""


def _kmeans(matrix: Floats, k: int, seed: int) -> Fit:
    fit = fit_kmeans(matrix, k, seed=seed)
    return Fit(fit.labels, lambda rows: nearest_centre(rows, fit.centers)[0], fit.start)


ALGORITHMS = {
    "kmeans": Algorithm("K-means", _kmeans, 100_000),
}
