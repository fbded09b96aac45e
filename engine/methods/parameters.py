"""Parameters that several methods share. A method adapts one with `dataclasses.replace`."""

from engine.declaration import Parameter, Settings
from engine.support.arrays import Floats


def _suggested_cluster_count(matrix: Floats, settings: Settings) -> int:
    from engine.algorithms.kmeans.quick_k import quick_k  # it runs k-means, which imports this module

    return quick_k(matrix, settings.get("seed", 0))


CLUSTER_COUNT = Parameter(
    name="k",
    label="Clusters (k)",
    help="How many clusters to form. Left automatic, it is chosen from the data.",
    kind="int",
    minimum=1,
    maximum=10_000,
    unset="Automatic",
    suggest=_suggested_cluster_count,
)

SEED = Parameter(
    name="seed",
    label="Random seed",
    help="The same seed gives the same result, on any number of cores.",
    kind="int",
    default=0,
    maximum=2**31 - 1,
    advanced=True,
)

METRIC = Parameter(
    name="metric",
    label="Distance",
    help="How the distance between two rows is measured. Cosine and correlation compare the shape of "
    "rows and ignore their size.",
    kind="choice",
    default="euclidean",
    choices={
        "euclidean": "Euclidean",
        "manhattan": "Manhattan",
        "cosine": "Cosine",
        "correlation": "Correlation",
    },
    advanced=True,
)
