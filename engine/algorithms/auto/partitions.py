"""Several partitions of the same rows: how alike they are, and what they agree on."""

import numpy as np

from engine.algorithms.auto.small_kmeans import small_kmeans
from engine.support.arrays import Array, Floats, Labels
from engine.support.sampling import starts_of


def consensus_of(partitions: Array, seed: int) -> Labels:
    """K-means on the rows' labels (Topchy, Jain and Punch), begun from the most typical of the lines."""
    likeness = rand_indexes(partitions[:, :: 1 + partitions.shape[1] // 1_000])
    typical, votes = partitions[likeness.sum(axis=1).argmax()], indicators(partitions)
    members = indicators(typical[None])
    return small_kmeans(
        votes, members.shape[1], seed, 0, members.T @ votes / members.sum(axis=0)[:, None]
    ).labels


def rand_indexes(partitions: Array) -> Floats:
    """The adjusted Rand index of each two lines, all from one product."""
    ones, count = indicators(partitions), partitions.shape[1]
    cells, starts = (ones.T @ ones).astype(np.float64), starts_of(partitions.max(axis=1) + 1)
    pairs = np.add.reduceat(np.add.reduceat(cells * (cells - 1), starts), starts, axis=1)
    own = pairs.diagonal()
    chance = np.outer(own, own) / (count * (count - 1))
    return np.asarray((pairs - chance + 1e-9) / ((own[:, None] + own) / 2 - chance + 1e-9))


def indicators(partitions: Array) -> Array:
    """Rows x clusters, for the clusters of each line of `partitions` in turn."""
    counts = partitions.max(axis=1) + 1
    ones = np.zeros((partitions.shape[1], counts.sum()), np.float32)
    ones[np.arange(len(ones)), partitions + starts_of(counts)[:, None]] = 1
    return ones
