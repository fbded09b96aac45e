"""The minimum spanning tree of some leaves, and the single and Genie trees that are read from it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.algorithms.hierarchy.boruvka import boruvka_edges
from engine.algorithms.hierarchy.genie import genie_order
from engine.algorithms.hierarchy.leaves import Leaves, distinct_leaves
from engine.algorithms.hierarchy.linkage_matrix import Merges
from engine.algorithms.hierarchy.prim import prim_edges, table_edges
from engine.distances.leaf_search import build_index
from engine.distances.metrics import to_metric_distance
from engine.distances.ruler import FEW_POINTS
from engine.distances.space import Space
from engine.support.arrays import Floats
from engine.support.generators import last
from engine.support.sorting import rising_order

GINI_THRESHOLD = 0.3


@dataclass(frozen=True, eq=False)
class SpanningTree:
    """One tree gives Genie at any threshold, in near-linear time."""

    leaves: Leaves
    edges: Merges

    def genie(self, threshold: float = GINI_THRESHOLD) -> Floats:
        return self.leaves.linkage(genie_merges(self.leaves, self.edges, threshold))


def spanning_tree(rows: Floats | Space | Leaves, metric: str | None = None) -> SpanningTree:
    leaves = rows if isinstance(rows, Leaves) else distinct_leaves(rows, metric)
    return SpanningTree(leaves, in_metric(leaves, whole_tree(leaves)))


def whole_tree(leaves: Leaves, cores: Floats | None = None) -> Merges:
    """As the last of `spanning_edges`, though a tie may fall the other way."""
    points = leaves.points
    if len(points) > FEW_POINTS:
        return last(spanning_edges(leaves, cores))
    return table_edges(leaves.ruler.as_searched.between(points, points), _floors(leaves, cores))


def spanning_edges(leaves: Leaves, cores: Floats | None = None) -> Iterator[Merges]:
    """The edges so far, for `in_metric`. No edge is shorter than the core distance of either end."""
    ruler, floors = leaves.ruler, _floors(leaves, cores)
    if not ruler.indexed:
        return prim_edges(ruler, leaves.points, floors)
    return boruvka_edges(build_index(leaves.points, ruler.manhattan), floors)


def _floors(leaves: Leaves, cores: Floats | None) -> Floats:
    if cores is None:
        return np.zeros(len(leaves.points))
    return cores if leaves.ruler.as_searched is leaves.ruler else cores * cores


def in_metric(leaves: Leaves, edges: Merges) -> Merges:
    """The edges with their lengths in the metric's own terms."""
    lengths = edges.heights if leaves.ruler.as_searched is leaves.ruler else np.sqrt(edges.heights)
    return edges._replace(heights=to_metric_distance(lengths, leaves.ruler.metric))


def genie_edges(leaves: Leaves, edges: Merges, threshold: float) -> Merges:
    """The edges of a whole spanning tree, in the order in which Genie takes them."""
    rising = edges.reordered(rising_order(edges.heights))
    return rising.reordered(genie_order(rising, leaves.sizes, threshold))


def genie_merges(leaves: Leaves, edges: Merges, threshold: float) -> Merges:
    """Genie's lengths rise and fall, so its i-th merge is drawn at the height of the i-th shortest edge."""
    return genie_edges(leaves, edges, threshold)._replace(heights=np.sort(edges.heights))
