"""How each member divides each cluster of the others: the source of every weight and stability."""

from dataclasses import dataclass

import numpy as np
import scipy  # its parts load when first used, and so do not delay the start

from engine.algorithms.ensemble.coassociation import indicator_of
from engine.algorithms.ensemble.votes import Votes
from engine.support.arrays import Array, Floats, Ints
from engine.support.threads import map_chunks


@dataclass(frozen=True, eq=False)
class Overlaps:
    """The tables are clusters x members. Entropies are in bits."""

    votes: Votes
    sizes: Floats
    entropy: Floats
    """Of the member's labels among the cluster's rows."""
    squares: Floats
    """The sum of the squared sizes of the pieces into which the member cuts the cluster."""
    holder: Floats
    """The size of the member's cluster that holds most of the cluster."""
    held: Floats
    """How many rows of the cluster that one holds."""
    majority: Floats
    """The size of the union of the member's clusters that lie mostly inside the cluster."""
    held_by_majority: Floats

    def by_member(self, table: Floats) -> Floats:
        """The sum over each member's clusters."""
        return np.add.reduceat(table, self.votes.first_cluster[:-1], axis=0)

    def member_means(self, values: Floats) -> Floats:
        """The size-weighted mean, over each member's clusters, of a value or a line of values."""
        return self.by_member((values.T * self.sizes).T) / len(self.votes.pattern_of_row)

    def exponential_weights(self, theta: float) -> Floats:
        weights: Floats = np.exp(np.maximum(-self.entropy.mean(axis=1) / theta, -400))
        return weights

    def normalised_weights(self) -> Floats:
        most = np.log2(np.maximum(np.diff(self.votes.first_cluster), 2))
        weights: Floats = np.maximum(1 - (self.entropy / most).mean(axis=1), 0)
        return weights

    def apmm(self) -> Floats:
        """Clusters x members. The sum of t log(n / t) over the pieces is s (log(n / s) + entropy)."""
        surprise = 2 * np.log2(len(self.votes.pattern_of_row) / np.maximum(self.sizes, 1))[:, None]
        return _ratio(surprise, surprise + self.entropy)

    def stability(self, measure: str) -> Floats:
        """Each cluster's mean agreement with the other members."""
        if measure == "apmm":
            table = self.apmm()
        else:
            other = (self.holder, self.held) if measure == "max" else (self.majority, self.held_by_majority)
            sizes = np.broadcast_to(self.sizes[:, None], self.held.shape)
            table = _two_way_nmi(sizes, *other, len(self.votes.pattern_of_row))
        own = table[np.arange(len(table)), self.votes.member_of_cluster]
        return np.asarray((table.sum(axis=1) - own) / (table.shape[1] - 1) if table.shape[1] > 1 else own)

    def member_nmi(self) -> Floats:
        """Members x members, by the geometric mean of the entropies."""
        own = self.by_member(_bits(self.sizes / len(self.votes.pattern_of_row)))
        shared = own - self.member_means(self.entropy)
        table = np.clip(_ratio((shared + shared.T) / 2, np.sqrt(np.outer(own, own))), 0, 1)
        table[np.ix_(own == 0, own == 0)] = 1
        return table

    def member_jaccard(self) -> Floats:
        """Members x members: the pairs of rows that both put together, over those that either does."""
        both = self.by_member(self.squares) - len(self.votes.pattern_of_row)
        either = np.add.outer(np.diag(both), np.diag(both)) - both
        return np.where(either > 0, _ratio(both, either), 1.0)


def diversity_of(agreement: Floats) -> Floats:
    """1 less each member's mean agreement with the others."""
    if len(agreement) == 1:
        return np.zeros(1)
    return np.asarray(1 - (agreement.sum(axis=1) - np.diag(agreement)) / (len(agreement) - 1))


def measure_overlaps(votes: Votes) -> Overlaps:
    first, owner, sizes = votes.first_cluster, votes.member_of_cluster, votes.cluster_sizes
    member_count = len(votes.members)
    indicator = votes.association().indicator
    tables = np.zeros((6, member_count, len(sizes)))

    def measure(start: int, stop: int) -> None:
        """A piece is the rows that a cluster shares with another, of one of these members."""
        others = votes.clusters[:, start:stop] - np.int32(first[start])
        holders = indicator_of(others, np.ones(others.shape, bool), int(first[stop] - first[start]))
        holders.data = np.repeat(votes.counts, stop - start)
        pieces = holders.T.tocsr() @ indicator
        other = np.repeat(np.arange(first[start], first[stop]), np.diff(pieces.indptr))
        cell = (owner[other] - start) * np.int64(len(sizes)) + pieces.indices
        piece, other_size, own_size = pieces.data, sizes[other], np.tile(sizes, stop - start)

        def total(values: Array) -> Array:
            return np.bincount(cell, values, len(own_size))

        inside = 2 * piece > other_size
        largest, smallest_holder = _largest_pieces(cell, piece, other_size, len(own_size))
        measures = (
            total(_bits(piece / own_size[cell])),
            total(piece**2),
            smallest_holder,
            largest,
            total(other_size * inside),
            total(piece * inside),
        )
        tables[:, start:stop] = np.reshape(measures, (6, stop - start, -1))

    map_chunks(measure, member_count, 1 + 500_000 // votes.patterns.size)
    return Overlaps(votes, sizes, *tables.transpose(0, 2, 1))


def _largest_pieces(cluster: Ints, piece: Floats, other_size: Floats, count: int) -> tuple[Floats, Floats]:
    """Each cluster's largest piece, and the size of the smallest other cluster that cuts such a piece."""
    largest, holder = np.zeros(count), np.full(count, other_size.max())
    np.maximum.at(largest, cluster, piece)
    tied = piece == largest[cluster]
    np.minimum.at(holder, cluster[tied], other_size[tied])
    return largest, holder


def _two_way_nmi(first: Floats, second: Floats, both: Floats, total: int) -> Floats:
    """The NMI of {one set, the rest} with {another, the rest}, from their sizes and their overlap."""
    apart = _bits(np.array([first, total - first, second, total - second]) / total).sum(axis=0)
    joint = _bits(np.array([both, first - both, second - both, total - first - second + both]) / total)
    return np.clip(_ratio(2 * (apart - joint.sum(axis=0)), apart), 0, 1)


def _bits(shares: Floats) -> Floats:
    return np.asarray(-scipy.special.xlogy(shares, shares) / np.log(2))


def _ratio(above: Floats, below: Floats) -> Floats:
    """0 where `below` is."""
    return np.asarray(np.divide(above, below, out=np.zeros(below.shape), where=below > 0))
