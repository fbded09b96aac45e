"""A number of clusters for a method that was given none."""

import math
from typing import NamedTuple

import numpy as np

from engine.algorithms.kmeans.search import fit_kmeans
from engine.distances.centres import as_floats
from engine.measures.cluster_count import USUAL_CLUSTERS, Rank, best_by_silhouette
from engine.measures.silhouette import silhouette_values
from engine.support.arrays import Floats
from engine.support.checks import distinct_rows

_MOSTLY_DISTINCT = 0.9
_MOST_ROWS = 2_000
_LEAST_ROWS = 200
_PAIR_WORK = 100_000_000


class Guess(NamedTuple):
    k: int
    is_clear: bool = False


def quick_k(matrix: Floats, seed: int) -> int:
    return guess_k(matrix, seed).k


def guess_k(matrix: Floats, seed: int) -> Guess:
    """The k with the best k-means silhouette on a sample; 1 if all rows are the same."""
    size = min(_MOST_ROWS, max(_LEAST_ROWS, math.isqrt(_PAIR_WORK // matrix.shape[1])))
    sample = matrix
    if len(matrix) > size:
        sample = matrix[np.random.default_rng(seed).choice(len(matrix), size, replace=False)]
    sample = as_floats(sample)
    distinct, scored = distinct_rows(sample, len(sample)), np.arange(len(sample))
    if USUAL_CLUSTERS < distinct < _MOSTLY_DISTINCT * len(sample):
        # Copies of a row have a perfect silhouette, so each common set of answers would become a cluster.
        scored = np.unique(sample, axis=0, return_index=True)[1]
    if distinct < 2 or len(sample) < 3:
        return Guess(distinct_rows(matrix, 2))

    def rank(k: int) -> Rank:
        labels = fit_kmeans(sample, k, seed=seed, restarts=3).labels
        is_split = len(sample) - np.bincount(labels).max() >= max(3, len(sample) // 100)
        return Rank(bool(is_split), float(silhouette_values(sample[scored], labels[scored]).mean()))

    rows = min(distinct + 1, max(3, len(sample) // 2 + 1)) if distinct <= 2 * USUAL_CLUSTERS else distinct
    return Guess(*best_by_silhouette(rank, rows))
