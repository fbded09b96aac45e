"""The distances on offer, and those that are a Euclidean or Manhattan distance between transformed rows.

Cosine distance is half the squared Euclidean distance between rows scaled to length 1. Correlation is
the same once each row's mean is taken off. Distance on the globe rises with the straight line through
it. So one search structure serves all five.
"""

from typing import TypeVar

import numpy as np

from engine.errors import InputError
from engine.support.arrays import Floats
from engine.support.threads import map_chunks

METRICS = {
    "euclidean": "Euclidean",
    "manhattan": "Manhattan",
    "cosine": "Cosine",
    "correlation": "Correlation",
    "gower": "Gower",
    "jaccard": "Jaccard",
    "braycurtis": "Bray-Curtis",
    "haversine": "On the globe (km)",
    "precomputed": "As in the table",
}
ANGULAR_METRICS = ("cosine", "correlation")
INDEXED_METRICS = ("euclidean", "manhattan", *ANGULAR_METRICS, "haversine")
EARTH_RADIUS = 6371.0

Distances = TypeVar("Distances", float, Floats)


def embed(matrix: Floats, metric: str) -> tuple[Floats, bool]:
    """Points whose distances rise with the metric's, and whether to measure them as Manhattan.

    A row without a direction (all 0, or constant under correlation) is put on an extra axis, at metric
    distance 1 from all other rows and 0 from its like. The points may be `matrix` itself.
    """
    if metric not in ANGULAR_METRICS:
        return matrix, metric == "manhattan"
    if metric == "correlation" and matrix.shape[1] < 2:
        raise InputError("Correlation needs at least two features. Choose another distance.")
    points = np.empty(matrix.shape)
    undirected = np.empty(len(matrix), np.bool_)

    def normalise(start: int, stop: int) -> None:
        rows = matrix[start:stop]
        if metric == "correlation":
            rows = rows - rows[:, :1]  # leaves a constant row exactly 0, which its mean might not
            rows -= np.einsum("ij->i", rows)[:, None] / rows.shape[1]
        sizes = np.einsum("ij->i", np.abs(rows))
        flat = undirected[start:stop] = sizes == 0
        rows = rows / (sizes + flat)[:, None]  # so that the squares cannot underflow
        np.divide(rows, np.sqrt(np.einsum("ij,ij->i", rows, rows) + flat)[:, None], out=points[start:stop])

    map_chunks(normalise, len(matrix), 2**16 // matrix.shape[1])
    return (np.column_stack((points, undirected)) if undirected.any() else points), False


def to_metric_distance(distances: Distances, metric: str) -> Distances:
    """Distances between embedded points, in the metric's own terms."""
    if metric == "haversine":
        arcs: Distances = 2 * EARTH_RADIUS * np.arcsin(np.minimum(distances / (2 * EARTH_RADIUS), 1))
        return arcs
    return distances * distances / 2 if metric in ANGULAR_METRICS else distances


def to_point_distance(distances: Distances, metric: str) -> Distances:
    """The metric's distances, as distances between embedded points."""
    if metric == "haversine":
        chords: Distances = 2 * EARTH_RADIUS * np.sin(np.minimum(distances / EARTH_RADIUS, np.pi) / 2)
        return chords
    return (2 * distances) ** 0.5 if metric in ANGULAR_METRICS else distances
