"""Building a tree by any linkage."""

from collections.abc import Iterator

import numpy as np

from engine.algorithms.hierarchy.leaves import Leaves, distinct_leaves
from engine.algorithms.hierarchy.linkage_matrix import Merges
from engine.algorithms.hierarchy.nn_chain import merge_by_rows, most_row_bytes
from engine.algorithms.hierarchy.spanning import GINI_THRESHOLD, genie_merges, in_metric, spanning_edges
from engine.algorithms.hierarchy.ward import ward_merges
from engine.distances.metrics import ANGULAR_METRICS
from engine.errors import InputError
from engine.support.arrays import Floats
from engine.support.generators import last
from engine.support.memory import available_memory

LINKAGES = {
    "ward": "Ward",
    "single": "Single",
    "average": "Average",
    "complete": "Complete",
    "genie": "Genie",
}
ROW_LINKAGES = ("average", "complete")
"""The linkages that store distances, and take time in proportion to the square of the rows."""

_SMALL_BYTES = 2**25
_FEW_POINTS = 1_000
_WIDE = 40
_POINTS_PER_FEATURE = 160
_MOST_WIDE_POINTS = 20_000


def build_linkage(
    matrix: Floats, linkage: str, metric: str = "euclidean", gini: float = GINI_THRESHOLD
) -> Floats:
    """The exact tree of all the rows, in SciPy's format."""
    require_fitting_metric(linkage, metric)
    leaves = distinct_leaves(matrix, metric)
    return linkage_so_far(leaves, last(growing_merges(leaves, linkage)), linkage, gini)


def require_fitting_metric(linkage: str, metric: str) -> None:
    if linkage == "ward" and metric != "euclidean":
        raise InputError("Ward linkage needs the Euclidean distance. Choose that, or another linkage.")


def growing_merges(leaves: Leaves, linkage: str) -> Iterator[Merges]:
    """The merges so far, again and again until the tree is whole, for `linkage_so_far`."""
    weights = leaves.sizes.astype(np.float64)
    if linkage in ("single", "genie"):
        return spanning_edges(leaves)
    if linkage == "ward" and not stores_rows(linkage, *leaves.points.shape):
        return ward_merges(leaves.points, weights)
    room = most_row_bytes(len(weights))
    room = room if room < _SMALL_BYTES or linkage == "ward" else min(room, row_memory())
    squared = linkage == "ward" or leaves.metric in ANGULAR_METRICS
    return merge_by_rows(leaves.points, weights, linkage, leaves.manhattan, squared, room)


def stores_rows(linkage: str, count: int, features: int) -> bool:
    """Ward does where a k-d tree cannot help, and the rows take little room beside the data."""
    if linkage != "ward":
        return linkage in ROW_LINKAGES
    return count <= _FEW_POINTS or (
        features >= _WIDE and count <= min(_POINTS_PER_FEATURE * features, _MOST_WIDE_POINTS)
    )


def row_memory() -> int:
    """The bytes that average and complete linkage may fill with distances."""
    return int(0.8 * available_memory())


def linkage_so_far(leaves: Leaves, merges: Merges, linkage: str, gini: float) -> Floats:
    """The tree in SciPy's format. Genie can order its merges only once the spanning tree is whole."""
    if linkage == "ward":
        merges = merges._replace(heights=np.sqrt(2 * merges.heights))
    elif linkage not in ROW_LINKAGES:
        merges = in_metric(leaves, merges)
    elif leaves.metric in ANGULAR_METRICS:
        merges = merges._replace(heights=merges.heights / 2)
    if linkage == "genie" and len(merges.heights) == len(leaves.points) - 1:
        merges = genie_merges(leaves, merges, gini)
    return leaves.linkage(merges)
