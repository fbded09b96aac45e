"""Choosing Epsilon from the curve of each row's distance to its MinPts-th nearest row."""

import numpy as np

from engine.arrays import Floats
from engine.declaration import Settings
from engine.kernels.neighbours import neighbour_distance
from engine.metrics import embed, to_metric_distance


def neighbour_distances(matrix: Floats, settings: Settings) -> Floats:
    points, manhattan = embed(matrix, settings["metric"])
    queries = np.ascontiguousarray(points[:: 1 + len(points) // 4000])
    count = min(settings["min_points"], len(points))
    distances = neighbour_distance(points, count, queries=queries, manhattan=manhattan)
    return to_metric_distance(np.sort(distances), settings["metric"])


def suggest_epsilon(matrix: Floats, settings: Settings) -> float:
    curve = neighbour_distances(matrix, settings)
    return float(curve[np.argmax(np.linspace(curve[0], curve[-1], len(curve)) - curve)]) or 1.0
