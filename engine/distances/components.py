"""The connected pieces of a graph. SciPy's module for this takes longer to load than a small run takes."""

import numpy as np

from engine.compiling.compiler import kernel
from engine.distances.union_find import new_sets, number_sets, union
from engine.support.arrays import Ints


def connected_pieces(count: int, first: Ints, second: Ints) -> Ints:
    """Each node's piece, counted from 0 by smallest node, where each of `first` is linked to its `second`."""
    parents, pieces = new_sets(count), np.empty(count, np.int64)
    _join(parents, np.ascontiguousarray(first, np.int64), np.ascontiguousarray(second, np.int64))
    number_sets(parents, pieces)
    return pieces


@kernel
def _join(parents: Ints, first: Ints, second: Ints) -> None:
    for link in range(len(first)):
        union(parents, first[link], second[link])
