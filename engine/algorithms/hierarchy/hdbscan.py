"""The two steps that HDBSCAN adds to single linkage: core distances before it, and stable clusters after."""

import numpy as np

from engine.algorithms.hierarchy.condensed import stable_clusters
from engine.algorithms.hierarchy.leaves import Leaves
from engine.algorithms.hierarchy.linkage_matrix import Merges, linkage_from_merges
from engine.algorithms.hierarchy.spanning import in_metric
from engine.distances.metrics import to_metric_distance
from engine.support.arrays import Floats, Labels
from engine.support.threads import take_rows


def core_distances(leaves: Leaves, min_points: int) -> Floats:
    """From each point to its `min_points`-th nearest row, itself included. A sample counts only itself."""
    points, queries = leaves.points, None
    if leaves.leaf_of_row is None and len(points) < leaves.leaf_count:
        points, queries = np.repeat(points, np.minimum(leaves.sizes, min_points), axis=0), points
    return leaves.ruler.reach(points, min(min_points, len(points)), queries)


def dense_clusters(leaves: Leaves, edges: Merges, cores: Floats, min_size: int) -> tuple[Labels, Floats]:
    """Each row's cluster, or noise, and its confidence, from the whole tree of `spanning_edges`."""
    if len(leaves.points) == 1:  # the one case in which the whole table is a cluster
        is_cluster = leaves.sizes[0] >= min_size
        labels, confidence = np.full(1, is_cluster - 1, np.int32), np.full(1, float(is_cluster))
    else:
        linkage = linkage_from_merges(*in_metric(leaves, edges), len(leaves.points))
        sizes = leaves.sizes.astype(np.float64)
        labels, confidence = stable_clusters(
            linkage, sizes, to_metric_distance(cores, leaves.ruler.metric), min_size
        )
    return take_rows(labels, leaves.point_of_row), take_rows(confidence, leaves.point_of_row)
