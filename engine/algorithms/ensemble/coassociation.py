"""The co-association matrix, held as `indicator @ coupling @ indicator.T` and never multiplied out."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import scipy  # its parts load when first used, and so do not delay the start

from engine.algorithms.ensemble.sparse_search import Coupling, Vectors
from engine.support.arrays import Array, Floats, Ints, Labels
from engine.support.threads import map_chunks

Sparse: TypeAlias = Any

_LEAST_WEIGHT = 1e-200
"""Keeps products of weights and shares above zero."""


@dataclass(frozen=True, eq=False)
class Association:
    indicator: Sparse
    """Patterns x features, 0 or 1. A feature is a member's cluster, or a part of one."""
    coupling: Sparse
    """Features x features."""
    member_of_feature: Labels

    def vectors(self) -> Vectors:
        bounds = self.indicator.indptr.astype(np.int64)
        return Vectors(bounds[:-1], bounds[1:], self.indicator.indices.astype(np.uint32), self.indicator.data)

    def kernel_coupling(self) -> Coupling:
        cells = self.coupling
        return Coupling(
            cells.indptr.astype(np.int64), cells.indices.astype(np.uint32), cells.data, self.member_of_feature
        )

    def among(self, patterns: Array) -> "Association":
        return Association(self.indicator[patterns], self.coupling, self.member_of_feature)

    def with_itself(self) -> Floats:
        """Each pattern's co-association with itself, which no other can pass."""
        return np.asarray(self.indicator @ self.coupling.diagonal())

    def with_groups(self, groups: Array, counts: Floats) -> Floats:
        """Patterns x groups: the mean co-association with the rows of each group."""
        sizes = np.bincount(groups, counts)
        means = grouping(groups, counts / sizes[groups])
        table = (self.coupling @ (means @ self.indicator).T).toarray(order="C")
        answer = np.empty((len(groups), len(sizes)))

        def fill(start: int, stop: int) -> None:
            answer[start:stop] = self.indicator[start:stop] @ table

        map_chunks(fill, len(groups), min(20_000, 1 + 400_000 // len(sizes)))
        return answer


def associate(clusters: Labels, member_of_cluster: Labels, weights: Floats) -> Association:
    """Two rows' co-association is the sum of the weights of the clusters that hold both.

    `clusters` is patterns x members, numbered through all the members.
    """
    indicator = indicator_of(clusters, weights[clusters] > 0, len(weights))
    places = np.arange(len(weights) + 1, dtype=np.int32)
    diagonal = (np.maximum(weights, _LEAST_WEIGHT), places[:-1], places)
    coupling = scipy.sparse.csr_array(diagonal, shape=(len(weights), len(weights)))
    return Association(indicator, coupling, member_of_cluster)


def associate_extended(clusters: Labels, member_of_cluster: Labels, kept: Array) -> Association:
    """Extended evidence accumulation: the kept clusters that hold both rows, over the most that hold either.

    Each cluster is split into one feature for each number of kept clusters that its rows can be in.
    """
    held = kept[clusters]
    depth = held.sum(axis=1)
    span = clusters.shape[1] + 1
    codes = clusters * np.int64(span) + depth[:, None]
    occurs = np.zeros(len(kept) * span, bool)
    occurs[codes[held]] = True
    cluster, level = np.divmod(np.flatnonzero(occurs), span)
    indicator = indicator_of((np.cumsum(occurs, dtype=np.int32) - 1)[codes], held, len(cluster))
    parts = indicator_of(cluster[:, None], np.ones((len(cluster), 1), bool), len(kept))
    coupling = parts @ parts.T
    coupling.data = 1 / np.maximum(np.repeat(level, np.diff(coupling.indptr)), level[coupling.indices])
    return Association(indicator, coupling, member_of_cluster[cluster])


def indicator_of(features: Array, present: Array, feature_count: int) -> Sparse:
    """A 0/1 matrix with a 1 in each line at those of its `features` that are `present`."""
    bounds: Ints = np.concatenate([[0], np.cumsum(present.sum(axis=1))])
    cells = (np.ones(bounds[-1]), features[present].astype(np.int32, copy=False), bounds.astype(np.int32))
    return scipy.sparse.csr_array(cells, shape=(len(features), feature_count))


def grouping(groups: Array, values: Floats) -> Sparse:
    """Groups x patterns, with each pattern's value in the line of its group."""
    cells = (values, groups.astype(np.int32), np.arange(len(groups) + 1, dtype=np.int32))
    return scipy.sparse.csc_array(cells, shape=(int(groups.max()) + 1, len(groups))).tocsr()
