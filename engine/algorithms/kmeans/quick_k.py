"""A number of clusters for a method that was given none."""

import math

import numpy as np

from engine.algorithms.kmeans.search import fit_kmeans
from engine.measures.silhouette import silhouette_values
from engine.support.arrays import Floats
from engine.support.checks import distinct_rows
from engine.support.threads import map_tasks

_MOST_CLUSTERS = 20
_MOST_ROWS = 2_000
_LEAST_ROWS = 200
_PAIR_WORK = 100_000_000


def quick_k(matrix: Floats, seed: int) -> int:
    """The k from 2 to 20 with the best k-means silhouette on a sample; 1 if all rows are the same."""
    size = min(_MOST_ROWS, max(_LEAST_ROWS, math.isqrt(_PAIR_WORK // matrix.shape[1])))
    sample = matrix
    if len(matrix) > size:
        sample = matrix[np.random.default_rng(seed).choice(len(matrix), size, replace=False)]

    def merit(k: int) -> tuple[bool, float, int]:
        labels = fit_kmeans(sample, k, seed=seed, restarts=3).labels
        # A few far outliers against all the rest have a fine silhouette, and tell the user nothing.
        is_real_split = len(sample) - np.bincount(labels).max() >= max(3, len(sample) // 100)
        return bool(is_real_split), float(silhouette_values(sample, labels).mean()), -k

    most = distinct_rows(sample, min(_MOST_CLUSTERS, max(2, len(sample) // 2)))
    if most < 2:
        return distinct_rows(matrix, 2)
    return -max(map_tasks(merit, range(most, 1, -1)))[-1]
