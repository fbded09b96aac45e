"""The connected pieces of a graph. SciPy's module for this takes longer to load than a small run takes."""

import numpy as np

from engine.compiling.compiler import kernel
from engine.distances.union_find import new_sets, number_sets, union
from engine.support.arrays import Array, Flags, Ints, Labels


def connected_pieces(count: int, first: Array, second: Array) -> Ints:
    """Each node's piece, counted from 0 by smallest node, where each of `first` is linked to its `second`."""
    return link_in_turn(count, first, second)[0]


def link_in_turn(count: int, first: Array, second: Array) -> tuple[Ints, Flags]:
    """The pieces, and for each link whether it joined two that the links before it had left apart."""
    parents, pieces, joins = new_sets(count), np.empty(count, np.int64), np.empty(len(first), np.bool_)
    _join(parents, np.ascontiguousarray(first, np.int32), np.ascontiguousarray(second, np.int32), joins)
    number_sets(parents, pieces)
    return pieces, joins


@kernel
def _join(parents: Ints, first: Labels, second: Labels, joins: Flags) -> None:
    for link in range(len(joins)):
        joins[link] = union(parents, int(np.int64(first[link])), int(np.int64(second[link])))
