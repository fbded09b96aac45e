"""K-means as a plain function."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Labels
from engine.kernels.centres import cluster_means, nearest_centre


@dataclass(frozen=True, eq=False)
class KMeansFit:
    labels: Labels
    centers: Floats
    inertia: float
    iterations: int
    start: Floats


def fit_kmeans(
    matrix: Floats,
    k: int,
    *,
    seed: int,
    restarts: int = 1,
    max_iter: int = 100,
    tol: float = 1e-4,
    init: str | Floats = "kmeans++",
) -> KMeansFit:
    random = np.random.default_rng(seed)
    fits = []
    for _ in range(restarts):
        start = centers = _spread(matrix, k, random) if isinstance(init, str) else init
        labels, squared = nearest_centre(matrix, centers)
        iterations, shift = 0, np.inf
        while iterations < max_iter and shift > tol * matrix.var(axis=0).mean():
            moved = cluster_means(matrix, labels, len(centers))
            shift, centers, iterations = ((moved - centers) ** 2).sum(), moved, iterations + 1
            labels, squared = nearest_centre(matrix, centers)
        used, labels = np.unique(labels, return_inverse=True)
        fits.append(KMeansFit(labels.astype(np.int32), centers[used], squared.sum(), iterations, start))
    return min(fits, key=lambda fit: fit.inertia)


def _spread(matrix: Floats, k: int, random: np.random.Generator) -> Floats:
    rows = [random.integers(len(matrix))]
    squared = nearest_centre(matrix, matrix[rows])[1]
    while len(rows) < k and squared.any():
        rows.append(random.choice(len(matrix), p=squared / squared.sum()))
        squared = np.minimum(squared, nearest_centre(matrix, matrix[rows[-1:]])[1])
    return matrix[rows]
