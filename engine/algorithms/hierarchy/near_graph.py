"""HDBSCAN's spanning tree for many wide rows, on a graph of approximate neighbours."""

from dataclasses import replace

import numpy as np

from engine.algorithms.hierarchy.leaves import Leaves
from engine.algorithms.hierarchy.linkage_matrix import Merges
from engine.algorithms.hierarchy.spanning import whole_tree
from engine.distances.cell_search import approximate_neighbours
from engine.distances.components import link_in_turn
from engine.support.arrays import Floats, Ints
from engine.support.sorting import rising_order

_FEWEST_POINTS = 20_000
_FEWEST_COLUMNS = 64
_MOST_MIN_POINTS = 128
_LEAST_NEIGHBOURS = 48
"""With many columns a group's shortest link to the next is often far down a row's list of neighbours."""
_BRIDGING_POINTS = 3_000


def suits_near_graph(leaves: Leaves, min_points: int) -> bool:
    count, columns = leaves.points.shape
    is_large = count > _FEWEST_POINTS and columns >= _FEWEST_COLUMNS
    return is_large and min_points <= _MOST_MIN_POINTS and leaves.ruler.indexed and not leaves.ruler.manhattan


def near_graph_tree(leaves: Leaves, min_points: int) -> tuple[Floats, Merges]:
    """As `core_distances` and `whole_tree`. Every length is that of a real pair of rows."""
    nearest, squares = approximate_neighbours(leaves.points, max(min_points, _LEAST_NEIGHBOURS))
    own = np.arange(len(nearest))
    floors = squares[own, (leaves.sizes[nearest].cumsum(axis=1) < min_points).sum(axis=1)]
    lengths = np.maximum(squares, np.maximum(floors[nearest], floors[:, None]))
    links = Merges(own.repeat(nearest.shape[1]).astype(np.int32), nearest.ravel(), lengths.ravel())
    forest, pieces = _forest(links, len(own))
    cores = np.sqrt(floors)
    if len(forest.heights) == len(own) - 1:
        return cores, forest
    # The exact tree of a sample, with a row of every piece, bridges the gaps that no neighbours cross.
    some = np.union1d(own[:_BRIDGING_POINTS], np.unique(pieces, return_index=True)[1]).astype(np.int32)
    first, second, heights = whole_tree(replace(leaves, points=leaves.points[some]), cores[some])
    both = Merges(
        np.append(forest.first, some[first]),
        np.append(forest.second, some[second]),
        np.append(forest.heights, heights),
    )
    return cores, _forest(both, len(own))[0]


def _forest(links: Merges, count: int) -> tuple[Merges, Ints]:
    """Kruskal's minimum spanning forest, and each point's piece of it."""
    links = links.reordered(rising_order(links.heights))
    pieces, joins = link_in_turn(count, links.first, links.second)
    return links.reordered(np.flatnonzero(joins)), pieces
