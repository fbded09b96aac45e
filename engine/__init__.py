"""Cluster analysis without a window: `engine.cluster(X, "kmeans", k=3)`."""

from typing import Any

from engine.errors import InputError
from engine.methods import DEFAULT_METHOD
from engine.results import Result
from engine.running import recut, run_method

__all__ = ["InputError", "Result", "cluster", "recut"]


def cluster(data: Any, method: str = DEFAULT_METHOD, **settings: Any) -> Result:
    """Cluster the rows of `data`. An array is used as given; a data frame is prepared as a file would be.

    `data` may be None for an ensemble that is given `members`.
    """
    if hasattr(data, "columns") and settings.get("metric") != "precomputed":
        from engine.analysis.data_frames import cluster_frame  # it loads polars

        return cluster_frame(data, method, settings)
    return run_method(data, method, settings)
