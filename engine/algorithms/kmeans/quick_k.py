"""A number of clusters for a method that was given none."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.algorithms.kmeans.search import fit_kmeans
from engine.distances.centres import as_floats
from engine.measures.cluster_count import CLEAR_SILHOUETTE, USUAL_CLUSTERS, best_count
from engine.measures.silhouette import silhouette_values
from engine.support.arrays import Floats
from engine.support.checks import distinct_rows

_MOST_SEGMENTS = 8
_MOSTLY_DISTINCT = 0.9
_STRUCTURE = 0.25
"""A silhouette below this shows no structure."""
_MANY_GROUPS = 0.45
"""Below this, a best k of 20 or more is only a silhouette that creeps up with k."""
_MOST_ROWS = 2_000
_LEAST_ROWS = 200
_PAIR_WORK = 100_000_000


class Guess(NamedTuple):
    k: int
    is_clear: bool = False


def quick_k(matrix: Floats, seed: int) -> int:
    return guess_k(matrix, seed).k


def guess_k(matrix: Floats, seed: int) -> Guess:
    """The k with the best k-means silhouette on a sample; 1 if all rows are the same.

    Where no k finds any structure, the answer is a division that can be used: of at most 8 parts.
    """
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

    @cache
    def rank(k: int) -> tuple[bool, float]:
        labels = fit_kmeans(sample, k, seed=seed, restarts=3).labels
        # A few far outliers against all the rest have a fine silhouette, and tell the user nothing.
        is_real_split = len(sample) - np.bincount(labels).max() >= max(3, len(sample) // 100)
        return bool(is_real_split), float(silhouette_values(sample[scored], labels[scored]).mean())

    rows = min(distinct + 1, max(3, len(sample) // 2 + 1)) if distinct <= 2 * USUAL_CLUSTERS else distinct
    best = best_count(rank, rows, CLEAR_SILHOUETTE)
    if (silhouette := rank(best)[1]) < (_STRUCTURE if best < USUAL_CLUSTERS else _MANY_GROUPS):
        return Guess(max(range(2, min(_MOST_SEGMENTS, rows - 1) + 1), key=rank))
    return Guess(best, silhouette >= CLEAR_SILHOUETTE)
