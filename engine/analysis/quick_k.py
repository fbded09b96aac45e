"""A number of clusters for a method that was given none."""

import numpy as np

from engine.arrays import Floats
from engine.kernels.lloyd import fit_kmeans
from engine.kernels.silhouette import silhouette_values


def quick_k(matrix: Floats, seed: int) -> int:
    sample = matrix[np.random.default_rng(seed).permutation(len(matrix))[:1000]]
    fits = [fit_kmeans(sample, k, seed=seed, restarts=3) for k in range(2, 11)]
    return len(max(fits, key=lambda fit: silhouette_values(sample, fit.labels).mean()).centers)
