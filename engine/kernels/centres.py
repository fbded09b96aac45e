"""Rows against centres."""

import numpy as np

from engine.arrays import Floats, Labels


def _squared(matrix: Floats, centers: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(matrix, centers, "sqeuclidean"))


def nearest_centre(matrix: Floats, centers: Floats) -> tuple[Labels, Floats]:
    squared = _squared(matrix, centers)
    return squared.argmin(axis=1).astype(np.int32), squared.min(axis=1)


def cluster_means(matrix: Floats, labels: Labels, count: int) -> Floats:
    sums = np.zeros((count + 1, matrix.shape[1]))
    np.add.at(sums, labels + 1, matrix - matrix[0])
    sizes = np.bincount(labels + 1, minlength=count + 1)
    return np.asarray(matrix[0] + sums[1:] / np.maximum(sizes[1:, None], 1))


def centre_distances(matrix: Floats, centers: Floats, labels: Labels) -> tuple[Floats, Floats]:
    distances = np.sqrt(_squared(matrix, centers))
    rows = np.arange(len(matrix))
    own = distances[rows, labels]
    distances[rows, labels] = np.inf
    return own, distances.min(axis=1)
