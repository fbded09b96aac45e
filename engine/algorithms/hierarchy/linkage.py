"""Building a tree by any linkage."""

from collections.abc import Iterator

import numpy as np

from engine.algorithms.hierarchy.leaves import Leaves, distinct_leaves
from engine.algorithms.hierarchy.linkage_matrix import Merges
from engine.algorithms.hierarchy.nn_chain import merge_by_rows, most_row_bytes
from engine.algorithms.hierarchy.spanning import GINI_THRESHOLD, genie_merges, in_metric, spanning_edges
from engine.algorithms.hierarchy.ward import ward_merges
from engine.distances.metrics import ANGULAR_METRICS, INDEXED_METRICS
from engine.distances.space import Space
from engine.support.arrays import Floats
from engine.support.generators import last
from engine.support.memory import available_memory
from engine.support.notes import RemediableError, Remedy

LINKAGES = {
    "ward": "Ward",
    "single": "Single",
    "average": "Average",
    "complete": "Complete",
    "genie": "Genie",
}

_SMALL_BYTES = 2**25
_FEW_POINTS = 1_000
_WIDE = 40
_POINTS_PER_FEATURE = 160
_MOST_WIDE_POINTS = 20_000


def build_linkage(
    rows: Floats | Space, linkage: str, metric: str | None = None, gini: float = GINI_THRESHOLD
) -> Floats:
    """The exact tree of all the rows, in SciPy's format."""
    leaves = distinct_leaves(rows, metric)
    require_fitting_metric(linkage, leaves.ruler.metric)
    return linkage_so_far(leaves, last(growing_merges(leaves, linkage)), linkage, gini)


def require_fitting_metric(linkage: str, metric: str) -> None:
    """Where the rows have no better coordinates, Ward's update is applied to squared distances."""
    if linkage == "ward" and metric in ("manhattan", *ANGULAR_METRICS):
        raise RemediableError(
            "Ward linkage needs the Euclidean distance. Choose that, or another linkage.",
            Remedy("Use average linkage", settings={"linkage": "average"}),
            Remedy("Use the Euclidean distance", settings={"metric": "euclidean"}),
        )


def growing_merges(leaves: Leaves, linkage: str) -> Iterator[Merges]:
    """The merges so far, again and again until the tree is whole, for `linkage_so_far`."""
    weights, metric = leaves.sizes.astype(np.float64), leaves.ruler.metric
    if linkage in ("single", "genie"):
        return spanning_edges(leaves)
    if not stores_rows(linkage, metric, *leaves.points.shape):
        return ward_merges(leaves.points, weights)
    room = most_row_bytes(len(weights))
    room = min(room, row_memory()) if room >= _SMALL_BYTES and needs_rows(linkage, metric) else room
    return merge_by_rows(leaves.points, weights, linkage, leaves.ruler, room)


def needs_rows(linkage: str, metric: str) -> bool:
    """Whether the tree must store distances, and takes time in proportion to the square of the rows."""
    return linkage in ("average", "complete") or (linkage == "ward" and metric not in INDEXED_METRICS)


def stores_rows(linkage: str, metric: str, count: int, features: int) -> bool:
    """Ward also does where a k-d tree cannot help, and the rows take little room beside the data."""
    is_wide = features >= _WIDE and count <= min(_POINTS_PER_FEATURE * features, _MOST_WIDE_POINTS)
    return needs_rows(linkage, metric) or (linkage == "ward" and (count <= _FEW_POINTS or is_wide))


def row_memory() -> int:
    """The bytes that average and complete linkage may fill with distances."""
    return int(0.8 * available_memory())


def linkage_so_far(leaves: Leaves, merges: Merges, linkage: str, gini: float) -> Floats:
    """The tree in SciPy's format. Genie can order its merges only once the spanning tree is whole."""
    if linkage == "ward":
        merges = merges._replace(heights=np.sqrt(2 * merges.heights))
    elif linkage in ("single", "genie"):
        merges = in_metric(leaves, merges)
    elif leaves.ruler.metric in ANGULAR_METRICS:
        merges = merges._replace(heights=merges.heights / 2)
    if linkage == "genie" and len(merges.heights) == len(leaves.points) - 1:
        merges = genie_merges(leaves, merges, gini)
    return leaves.linkage(merges)
