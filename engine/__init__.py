"""Cluster analysis without a window: `engine.cluster(X, "kmeans", k=3)`."""

from engine.errors import InputError
from engine.results import Result
from engine.running import cluster, recut

__all__ = ["InputError", "Result", "cluster", "recut"]
