"""Joining the groups that `sparse_search` has paired, for average and single link."""

from typing import NamedTuple

from engine.algorithms.ensemble.sparse_search import Lists, Vectors
from engine.compiling.compiler import kernel
from engine.distances.union_find import find
from engine.support.arrays import Floats, Ints, Labels

MERGES, ENTRIES, EMPTIED, LIVE, FULL = range(5)
"""Places in `Forest.tally`: merges made, entries used, slots emptied, live groups, and "out of room"."""


class Forest(NamedTuple):
    """The groups and merges so far. A group is named by one of its leaves."""

    live: Ints
    size: Floats
    nearest: Labels
    similarity: Floats
    """To the nearest group. Once that has merged, it is still an upper bound."""
    searched: Labels
    """The round of each group's last search."""
    changed: Labels
    """The round of its last merge."""
    ceiling: Floats
    """The similarity of its last merge, which rounding must not let a later one pass."""
    first: Labels
    second: Labels
    merged_at: Floats
    tally: Ints


@kernel
def merge_mutual(forest: Forest, vectors: Vectors, lists: Lists, turn: int, asked: Ints) -> int:
    """Merge the groups that are each other's nearest. Returns how many it put in `asked` to search next.

    A merge cannot bring a third group closer, so a search holds until its answer merges. Even then it is
    repeated only when another group waits on it, as in the nearest-neighbour chain.
    """
    nearest, similarity, searched, changed = (
        forest.nearest,
        forest.similarity,
        forest.searched,
        forest.changed,
    )
    start, stop, feature, share = vectors
    tally, size = forest.tally, forest.size
    for place in range(tally[LIVE]):
        kept = forest.live[place]
        gone = nearest[kept]
        if gone < 0 or max(changed[kept], changed[gone]) >= searched[kept]:
            continue
        if similarity[kept] < similarity[gone] * (1 - 1e-13):
            continue
        left, right, entry = start[kept], start[gone], tally[ENTRIES]
        if entry + stop[kept] - left + stop[gone] - right > len(feature):
            tally[FULL] = 1
            break
        total = size[kept] + size[gone]
        while left < stop[kept] or right < stop[gone]:
            from_left = right == stop[gone] or (left < stop[kept] and feature[left] <= feature[right])
            from_right = left == stop[kept] or (right < stop[gone] and feature[right] <= feature[left])
            source, rows = left if from_left else right, 0.0
            if from_left:
                rows += share[left] * size[kept]
                left += 1
            if from_right:
                rows += share[right] * size[gone]
                if from_left:
                    lists.group[lists.slot_of_entry[right]] = len(size)
                    tally[EMPTIED] += 1
                right += 1
            slot = lists.slot_of_entry[source]
            feature[entry], share[entry], lists.slot_of_entry[entry] = feature[source], rows / total, slot
            lists.group[slot], lists.share[slot] = kept, rows / total
            entry += 1
        start[kept], stop[kept], tally[ENTRIES] = tally[ENTRIES], entry, entry
        size[kept], size[gone] = total, 0
        changed[kept] = changed[gone] = turn
        forest.ceiling[kept] = min(similarity[kept], forest.ceiling[kept], forest.ceiling[gone])
        step = tally[MERGES]
        forest.first[step], forest.second[step], forest.merged_at[step] = kept, gone, forest.ceiling[kept]
        tally[MERGES] += 1

    live, count = 0, 0
    for place in range(tally[LIVE]):
        group = forest.live[place]
        if size[group] == 0 or nearest[group] < 0:
            continue
        forest.live[live] = group
        live += 1
        wanted = group
        if changed[group] < turn:
            wanted = nearest[group]
            if searched[group] > turn or changed[wanted] >= searched[group] or nearest[wanted] < 0:
                continue
            if changed[nearest[wanted]] < searched[wanted]:
                continue
        searched[wanted] = turn + 1
        asked[count] = wanted
        count += 1
    tally[LIVE] = live
    return count


@kernel
def pack(vectors: Vectors, groups: Ints, packed: Vectors) -> None:
    """Copy the entries of `groups` to the front of `packed`."""
    used = 0
    for group in groups:
        packed.start[group] = used
        for entry in range(vectors.start[group], vectors.stop[group]):
            packed.feature[used], packed.share[used] = vectors.feature[entry], vectors.share[entry]
            used += 1
        packed.stop[group] = used


@kernel
def join_families(forest: Forest, leaves: Ints, family: Labels) -> None:
    """Join each of `leaves` to its nearest, unless they are one family by then: a round of Borůvka's."""
    for leaf in leaves:
        one, other = find(family, leaf), find(family, forest.nearest[leaf])
        if one != other:
            family[max(one, other)] = min(one, other)
            step = forest.tally[MERGES]
            forest.first[step], forest.second[step] = leaf, forest.nearest[leaf]
            forest.merged_at[step] = forest.similarity[leaf]
            forest.tally[MERGES] += 1
    for leaf in range(len(family)):
        family[leaf] = find(family, leaf)
