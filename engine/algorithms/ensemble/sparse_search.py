"""Finding the group of rows that is most co-associated with another, without a table of all pairs.

A group is a sparse vector: the share of its rows that has each feature, such as "in cluster 3 of member 7".
Two groups' similarity is `first @ coupling @ second`. A search walks the lists of the groups that have each
of its own features, short and heavy lists first, and stops when the other lists can no longer change
the winner. Indexes are unsigned, which spares the compiled loops a test for negative ones.
"""

from typing import NamedTuple

import numpy as np

from engine.compiling.compiler import inline_kernel, kernel, vector_kernel
from engine.support.arrays import Array, Floats, Ints, Labels

_ENOUGH = 0.5
"""Walking stops when the other lists can add no more than this share of the best similarity so far."""
_LEAST = 1e-15
"""Floor of the single-precision factors, so that a product never rounds to zero."""


class Vectors(NamedTuple):
    """Each group's entries, by rising feature."""

    start: Ints
    stop: Ints
    feature: Array
    share: Floats


class Lists(NamedTuple):
    """The groups that have each feature. An emptied slot names the group after the last."""

    start: Ints
    group: Array
    share: Array
    slot_of_entry: Array
    walk: int
    """How many slots a search visits on average if it skips no list."""


class Coupling(NamedTuple):
    """A sparse symmetric matrix that links only features of one member. A row has one feature a member."""

    start: Ints
    feature: Array
    value: Floats
    member: Labels


def build_lists(vectors: Vectors, groups: Ints, feature_count: int) -> Lists:
    """The lists of `groups`, whose entries must fill the front of `vectors`."""
    entries = int(vectors.stop[groups[-1]])
    lists = Lists(
        np.zeros(feature_count + 2, np.int64),
        np.empty(entries, np.uint32),
        np.empty(entries, np.float32),
        np.empty(len(vectors.feature), np.uint32),
        1,
    )
    _fill_lists(vectors, groups, lists)
    return lists._replace(walk=1 + int(np.square(np.diff(lists.start[:-1])).sum()) // len(groups))


@kernel
def _fill_lists(vectors: Vectors, groups: Ints, lists: Lists) -> None:
    start = lists.start
    for entry in range(len(lists.group)):
        start[vectors.feature[entry] + 2] += 1
    for feature in range(2, len(start)):
        start[feature] += start[feature - 1]
    for group in groups:
        for entry in range(vectors.start[group], vectors.stop[group]):
            following = vectors.feature[entry] + 1
            slot = start[following]
            start[following] = slot + 1
            lists.group[slot] = group
            lists.share[slot] = max(vectors.share[entry], _LEAST)
            lists.slot_of_entry[entry] = slot


@inline_kernel
def _similarity(query: Floats, vectors: Vectors, group: int) -> float:
    total = 0.0
    for entry in range(np.uint64(vectors.start[group]), np.uint64(vectors.stop[group])):
        total += query[vectors.feature[entry]] * vectors.share[entry]
    return total


@vector_kernel
def find_nearest(
    asked: Ints,
    queries: Vectors,
    query_family: Labels,
    targets: Vectors,
    family: Labels,
    lists: Lists,
    coupling: Coupling,
    floor: Floats,
    nearest: Labels,
    similarity: Floats,
) -> None:
    """For each asked query, the most similar target of another family, or -1 if none beats the floor.

    A family's `floor` rises as its queries find better targets, so ask for a family's queries together.
    """
    feature_count = len(coupling.member)
    partial = np.zeros(len(family) + 1, np.float32)
    partial[len(family)] = -np.inf
    touched = np.empty(len(family) + 1, np.uint32)
    query = np.zeros(feature_count)
    features = np.empty(feature_count, np.uint32)
    priority = np.empty(feature_count)
    list_start, list_group, list_share = lists.start, lists.group, lists.share
    own, best = -2, 0.0
    for source in asked:
        if query_family[source] != own or own < 0:
            own, best = query_family[source], floor[source]
        width, scale, cutoff = 0, 0.0, 0.0
        for entry in range(queries.start[source], queries.stop[source]):
            line = queries.feature[entry]
            for cell in range(coupling.start[line], coupling.start[line + 1]):
                feature = coupling.feature[cell]
                if query[feature] == 0:
                    features[width] = feature
                    width += 1
                query[feature] += queries.share[entry] * coupling.value[cell]
        for index in range(width):
            feature = features[index]
            priority[index] = query[feature] / (list_start[feature + 1] - list_start[feature] + 1)
            scale, cutoff = max(scale, query[feature]), max(cutoff, priority[index])

        winner, leader, checked, lead = np.int64(-1), np.int64(-1), np.int64(-1), np.float32(0)
        count, rest = np.uint64(0), np.inf
        while rest > _ENOUGH * best:
            threshold, cutoff = 0.7 * cutoff, 0.0
            rest, member, largest = 0.0, -1, 0.0
            for index in range(width):
                if priority[index] < 0:
                    continue
                feature = features[index]
                if priority[index] < threshold:
                    if coupling.member[feature] != member:
                        rest, member, largest = rest + largest, coupling.member[feature], 0.0
                    largest, cutoff = max(largest, query[feature]), max(cutoff, priority[index])
                    continue
                priority[index] = -1.0
                factor = np.float32(max(query[feature] / scale, _LEAST))
                for slot in range(np.uint64(list_start[feature]), np.uint64(list_start[feature + 1])):
                    group = list_group[slot]
                    before = partial[group]
                    touched[count] = group
                    count += np.uint64(before == 0)
                    after = before + factor * list_share[slot]
                    partial[group] = after
                    if after > lead:
                        if family[group] == own:
                            partial[group] = -np.inf
                        else:
                            leader, lead = np.int64(group), after
            rest += largest
            if leader != checked:
                checked, exact = leader, _similarity(query, targets, int(leader))
                if exact > best:
                    winner, best = leader, exact

        scale *= 1 + 1.2e-7 * (width + 4)  # covers the rounding of the single-precision sums
        for place in range(count):
            group = touched[place]
            if partial[group] * scale + rest > best and family[group] != own:
                exact = _similarity(query, targets, group)
                if exact > best:
                    winner, best = np.int64(group), exact
            partial[group] = 0
        for index in range(width):
            query[features[index]] = 0
        nearest[source], similarity[source] = winner, best
