"""The consensus tree of an ensemble, its cuts, and the rows' memberships."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.algorithms.ensemble.coassociation import Association, grouping
from engine.algorithms.ensemble.linking import LINKS, Merges, average_link
from engine.algorithms.ensemble.votes import Votes, distinct_columns
from engine.algorithms.hierarchy.linkage_matrix import cut_tree, linkage_from_merges, partition_so_far
from engine.jobs import check_cancelled
from engine.support.arrays import Array, Floats, Labels
from engine.support.generators import last
from engine.support.sorting import rising_order
from engine.support.threads import map_chunks

THETA_DEFAULT = 0.4
MOST_CLUSTERS_BY_LIFETIME = 100
_TIE_BREAK = 1e-250
"""Scales similarities that only order a tie, to below any real one."""


@dataclass(frozen=True, eq=False)
class ConsensusTree:
    """A tree whose leaves are the groups of rows that the members in use cannot tell apart."""

    votes: Votes
    association: Association
    leaf_of_pattern: Labels
    leaf_count: int
    merges: Merges
    """From most to least similar, once the tree is complete."""
    lifetime_power: float = 1.0
    """Lifetimes are measured on this power of the similarity."""

    @property
    def leaf_of_row(self) -> Labels:
        return self.leaf_of_pattern[self.votes.pattern_of_row]

    @property
    def heights(self) -> Floats:
        return np.maximum(1 - self.merges.similarity, 0)

    @property
    def linkage(self) -> Floats:
        return linkage_from_merges(self.merges.first, self.merges.second, self.heights, self.leaf_count)

    def row_linkage(self) -> Floats:
        """The same tree with a leaf for every row. The rows of one leaf join at height 0."""
        leaf_of_row = self.leaf_of_row
        rows = np.arange(len(leaf_of_row))
        example = np.empty(self.leaf_count, np.int64)
        example[leaf_of_row] = rows
        copies = rows[example[leaf_of_row] != rows]
        return linkage_from_merges(
            np.concatenate([copies, example[self.merges.first]]),
            np.concatenate([example[leaf_of_row[copies]], example[self.merges.second]]),
            np.concatenate([np.zeros(len(copies)), self.heights]),
            len(rows),
        )

    def cut(self, k: int) -> Labels:
        """Each row's cluster. There are fewer than `k` only if the tree has fewer leaves."""
        return cut_tree(self.linkage, self.leaf_count, k)[self.leaf_of_row]

    def lifetimes(self) -> Floats:
        """At index k, the range of cut heights that gives k clusters, from k = 2.

        It goes up to the rows' root, or to the most clusters that any member has.
        """
        finest = max(math.isqrt(len(self.votes.pattern_of_row)), int(np.diff(self.votes.first_cluster).max()))
        most = max(2, min(finest, MOST_CLUSTERS_BY_LIFETIME))
        from_top = self.merges.similarity[::-1][:most]
        if len(from_top) < most:  # the leaves themselves last until their own rows part
            from_top = np.append(
                from_top, np.average(self.association.with_itself(), weights=self.votes.counts)
            )
        return np.concatenate([[0, 0], np.maximum(np.diff(from_top**self.lifetime_power), 0)])

    def longest_lived(self) -> int:
        lifetimes = self.lifetimes()
        return 2 + int(lifetimes[2:].round(12).argmax()) if len(lifetimes) > 2 else 1

    def memberships(self, labels: Labels) -> Floats:
        return memberships(self.votes, self.association, labels)


def lifetime_power(theta: float) -> float:
    """Exponential weights crowd the last merges against height 1, where a plain lifetime cannot see them.

    This power spreads them out again. It tends to 1 as the weights become equal.
    """
    return theta / (theta + 1)


def memberships(votes: Votes, association: Association, labels: Labels) -> Floats:
    """Each row's mean co-association with each cluster of `labels`, scaled to add to 1."""
    count, counts = int(labels.max()) + 1, votes.counts
    case_of_row: Array = votes.pattern_of_row
    label: Array = np.empty(len(counts), np.int32)
    label[case_of_row] = labels
    if (label[case_of_row] != labels).any():  # the labels divide rows that share a pattern
        cases, case_of_row, rows = np.unique(
            case_of_row * np.int64(count) + labels, return_inverse=True, return_counts=True
        )
        pattern, label, counts = cases // count, (cases % count).astype(np.int32), rows.astype(np.float64)
        association = association.among(pattern)
    shares = association.with_groups(label, counts)
    alone = np.flatnonzero(~shares.any(axis=1))
    shares[alone, label[alone]] = 1
    shares /= shares.sum(axis=1, keepdims=True)
    answer = np.empty((len(labels), count))

    def spread(start: int, stop: int) -> None:
        shares.take(case_of_row[start:stop], axis=0, out=answer[start:stop], mode="clip")

    map_chunks(spread, len(labels), 1 + 2**20 // count)
    return answer


def build_tree(votes: Votes, association: Association, link: str = "average") -> ConsensusTree:
    return last(grow_tree(votes, association, link))


def grow_tree(votes: Votes, association: Association, link: str = "average") -> Iterator[ConsensusTree]:
    """The tree as it grows. The last is complete."""
    check_cancelled()
    examples, leaf_of_pattern = _leaves(votes, association)
    check_cancelled()
    counts = votes.rows_in(leaf_of_pattern)
    merges = Merges(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))
    for merges in LINKS[link](association.among(examples), counts):
        yield ConsensusTree(votes, association, leaf_of_pattern, len(counts), merges)
    if len(merges.first) < len(counts) - 1:
        merges = _with_pieces_joined(merges, votes, leaf_of_pattern)
    order = rising_order(-merges.similarity)
    merges = Merges(merges.first[order], merges.second[order], merges.similarity[order])
    yield ConsensusTree(votes, association, leaf_of_pattern, len(counts), merges)


def _leaves(votes: Votes, association: Association) -> tuple[Array, Labels]:
    """A pattern for each leaf and each pattern's leaf: patterns may differ only in clusters not in use."""
    indicator, (member_count, pattern_count) = association.indicator, votes.patterns.shape
    if indicator.nnz == votes.patterns.size:
        return np.arange(pattern_count), np.arange(pattern_count, dtype=np.int32)
    used = np.zeros((member_count, pattern_count), np.int32)
    cells = (
        association.member_of_feature[indicator.indices],
        np.repeat(np.arange(pattern_count), np.diff(indicator.indptr)),
    )
    used[cells] = votes.patterns[cells] + 1
    return distinct_columns(used)


def _with_pieces_joined(merges: Merges, votes: Votes, leaf_of_pattern: Labels) -> Merges:
    """Pieces that share no cluster in use all join at height 1.

    The clusters left out then decide the order, by average link. Where none does, the smallest join first.
    """
    piece, leaves = _pieces(merges, leaf_of_pattern)
    sizes = votes.rows_in(piece)
    everything = votes.association()
    means = (grouping(piece, votes.counts / sizes[piece]) @ everything.indicator).sorted_indices()
    later = last(average_link(replace(everything, indicator=means), sizes))
    merges = _extended(merges, leaves[later.first], leaves[later.second], _TIE_BREAK * later.similarity)
    piece, leaves = _pieces(merges, leaf_of_pattern)
    leaves = leaves[rising_order(votes.rows_in(piece))]
    return _extended(merges, leaves[:-1], leaves[1:], np.zeros(len(leaves) - 1))


def _pieces(merges: Merges, leaf_of_pattern: Labels) -> tuple[Labels, Labels]:
    """Each pattern's piece of an unfinished tree, and a leaf of each piece."""
    leaf_count = int(leaf_of_pattern.max()) + 1
    linkage = linkage_from_merges(merges.first, merges.second, -merges.similarity, leaf_count)
    piece = partition_so_far(linkage, leaf_count)
    return piece[leaf_of_pattern], np.unique(piece, return_index=True)[1].astype(np.int32)


def _extended(merges: Merges, first: Labels, second: Labels, similarity: Floats) -> Merges:
    return Merges(
        np.append(merges.first, first),
        np.append(merges.second, second),
        np.append(merges.similarity, similarity),
    )
