"""Prim's minimum spanning tree, for distances that no k-d tree can search. Memory is linear in the rows."""

from collections.abc import Iterator

import numpy as np

from engine.algorithms.hierarchy.linkage_matrix import Merges, room_for_merges
from engine.compiling.compiler import kernel
from engine.distances.ruler import Ruler
from engine.support.arrays import Floats, Ints

_WORK_PER_STEP = 2**27
_STEPS_TO_SHORTEN = 8


def prim_edges(ruler: Ruler, points: Floats, floors: Floats) -> Iterator[Merges]:
    """The edges so far. None is shorter than the floor of either end."""
    count = len(points)
    edges, newest, done = room_for_merges(count), 0, 0
    outside, best, partner = np.arange(1, count), np.full(count - 1, np.inf), np.zeros(count - 1, np.int64)
    yield edges.head(0)
    while len(outside):
        measure, own_floors = ruler.towards(points[outside]), floors[outside]
        for _ in range(1 + len(outside) // _STEPS_TO_SHORTEN):
            lengths = measure(points[newest : newest + 1])[0]
            _lower(lengths, own_floors, floors[newest], newest, best, partner)
            place = int(best.argmin())
            newest = int(outside[place])
            edges.first[done], edges.second[done], edges.heights[done] = partner[place], newest, best[place]
            best[place] = own_floors[place] = np.inf
            done += 1
            if done % (1 + _WORK_PER_STEP // points.size) == 0:
                yield edges.head(done)
        left = np.isfinite(best)
        outside, best, partner = outside[left], best[left], partner[left]
        if len(outside) > count // _STEPS_TO_SHORTEN or not len(outside):
            yield edges.head(done)


def table_edges(table: Floats, floors: Floats) -> Merges:
    """The whole tree at once, from every distance between a few points."""
    edges = room_for_merges(len(table))
    _grow(table, floors.copy(), np.full(len(table), np.inf), np.zeros(len(table), np.int64), edges)
    return edges


@kernel
def _grow(table: Floats, floors: Floats, best: Floats, partner: Ints, edges: Merges) -> None:
    newest = 0
    for done in range(len(table) - 1):
        floor, floors[newest], best[newest] = floors[newest], np.inf, np.inf
        _lower(table[newest], floors, floor, newest, best, partner)
        least = np.inf
        for other in range(len(best)):
            if best[other] < least:
                newest, least = other, best[other]
        edges.first[done], edges.second[done], edges.heights[done] = partner[newest], newest, least


@kernel
def _lower(lengths: Floats, floors: Floats, floor: float, newest: int, best: Floats, partner: Ints) -> None:
    for i in range(len(lengths)):
        length = max(lengths[i], floors[i], floor)
        partner[i] = newest if length < best[i] else partner[i]
        best[i] = length if length < best[i] else best[i]
