"""Exact average and single link on co-associations, in memory linear in the rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from engine.algorithms.ensemble.coassociation import Association
from engine.algorithms.ensemble.sparse_merging import (
    EMPTIED,
    ENTRIES,
    FULL,
    LIVE,
    MERGES,
    Forest,
    join_families,
    merge_mutual,
    pack,
)
from engine.algorithms.ensemble.sparse_search import Coupling, Lists, Vectors, build_lists, find_nearest
from engine.jobs import check_cancelled
from engine.support.arrays import Floats, Ints, Labels
from engine.support.threads import map_chunks

_LARGEST_CHUNK = 256
_CHUNK_SLOTS = 10_000_000


@dataclass(frozen=True, eq=False)
class Merges:
    """Merges named by a leaf of each side. A merge comes after those beneath it, or is less similar."""

    first: Labels
    second: Labels
    similarity: Floats


def average_link(association: Association, counts: Floats) -> Iterator[Merges]:
    """The merges so far, round after round. Groups that share nothing are left apart."""
    forest, coupling = _forest(counts), association.kernel_coupling()
    tally, vectors = forest.tally, association.vectors()
    own, floor = np.arange(len(counts), dtype=np.int32), np.zeros(len(counts))
    asked, waiting, turn = forest.live.copy(), len(counts), 1
    vectors, lists = _indexed(forest, vectors, coupling)
    while tally[LIVE] > 1:
        search = (vectors, own, vectors, own, lists, coupling, floor, forest.nearest, forest.similarity)
        _search(asked[:waiting], search)
        waiting = merge_mutual(forest, vectors, lists, turn, asked)
        turn += 1
        if not waiting and not tally[FULL]:
            waiting = tally[LIVE]
            asked[:waiting] = forest.live[:waiting]
            forest.searched[:] = turn
        if tally[LIVE] > 1 and (tally[FULL] or 5 * tally[EMPTIED] > len(lists.group) + 2000):
            vectors, lists = _indexed(forest, vectors, coupling)
        yield _merges(forest)


def single_link(association: Association, counts: Floats) -> Iterator[Merges]:
    """As `average_link`, by Borůvka's spanning tree: each family of leaves takes its best link outward."""
    forest, coupling = _forest(counts), association.kernel_coupling()
    vectors, nearest, similarity = association.vectors(), forest.nearest, forest.similarity
    lists = build_lists(vectors, forest.live, len(coupling.member))
    family = np.arange(len(counts), dtype=np.int32)
    while forest.tally[MERGES] < len(counts) - 1:
        outward = (nearest >= 0) & (family[nearest] != family)
        best = np.zeros(len(counts))
        np.maximum.at(best, family[outward], similarity[outward])
        floor = best[family]
        asked = np.flatnonzero(~outward & (similarity > floor))
        asked = asked[np.lexsort((-similarity[asked], family[asked]))]
        _search(asked, (vectors, family, vectors, family, lists, coupling, floor, nearest, similarity))
        leaves = np.flatnonzero((nearest >= 0) & (family[nearest] != family))
        if not len(leaves):
            return
        leaves = leaves[np.argsort(-similarity[leaves], kind="stable")]
        join_families(forest, leaves[np.sort(np.unique(family[leaves], return_index=True)[1])], family)
        yield _merges(forest)


LINKS: dict[str, Callable[[Association, Floats], Iterator[Merges]]] = {
    "average": average_link,
    "single": single_link,
}


def nearest_finder(targets: Association) -> Callable[[Association], Labels]:
    """A function that gives each pattern its most co-associated target, or -1 if it shares nothing."""
    vectors, coupling = targets.vectors(), targets.kernel_coupling()
    family = np.zeros(len(vectors.start), np.int32)
    lists = build_lists(vectors, np.arange(len(family)), len(coupling.member))

    def find(queries: Association) -> Labels:
        count = queries.indicator.shape[0]
        nearest, outside = np.empty(count, np.int32), np.full(count, -1, np.int32)
        search = (queries.vectors(), outside, vectors, family, lists, coupling, np.zeros(count))
        _search(np.arange(count), (*search, nearest, np.empty(count)))
        return nearest

    return find


def _search(
    asked: Ints,
    search: tuple[Vectors, Labels, Vectors, Labels, Lists, Coupling, Floats, Labels, Floats],
) -> None:
    """Chunks are short enough to share out a small round, and to see Stop when the lists are long."""
    size = min(max(32, len(asked) // 16), _LARGEST_CHUNK, 1 + _CHUNK_SLOTS // search[4].walk)
    map_chunks(lambda start, stop: find_nearest(asked[start:stop], *search), len(asked), size)


def _forest(counts: Floats) -> Forest:
    count = len(counts)
    return Forest(
        live=np.arange(count),
        size=counts.copy(),
        nearest=np.full(count, -1, np.int32),
        similarity=np.full(count, np.inf),
        searched=np.ones(count, np.int32),
        changed=np.zeros(count, np.int32),
        ceiling=np.full(count, np.inf),
        first=np.empty(count, np.int32),
        second=np.empty(count, np.int32),
        merged_at=np.empty(count),
        tally=np.array([0, 0, 0, count, 0]),
    )


def _indexed(forest: Forest, vectors: Vectors, coupling: Coupling) -> tuple[Vectors, Lists]:
    """Fresh vectors and lists of the live groups, with room for more merges."""
    check_cancelled()
    live = forest.live[: forest.tally[LIVE]]
    entries = int((vectors.stop[live] - vectors.start[live]).sum())
    room = 2 * entries + 10_000
    bounds = np.zeros((2, len(forest.size)), np.int64)
    packed = Vectors(bounds[0], bounds[1], np.empty(room, np.uint32), np.empty(room))
    pack(vectors, live, packed)
    forest.tally[[ENTRIES, EMPTIED, FULL]] = entries, 0, 0
    return packed, build_lists(packed, live, len(coupling.member))


def _merges(forest: Forest) -> Merges:
    made = forest.tally[MERGES]
    return Merges(forest.first[:made], forest.second[:made], forest.merged_at[:made])
