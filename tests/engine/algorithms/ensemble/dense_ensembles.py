"""Plain dense references for the ensemble tests, and the partitions that they run on."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist, squareform

# The example of Huang, Wang and Lai (2018): rows x partitions.
WORKED = np.array(
    [
        [1, 1, 2, 2, 1, 1, 2, 1, 1, 1, 3, 1, 3, 3, 3, 3],
        [1, 1, 1, 1, 2, 2, 1, 2, 3, 3, 3, 3, 3, 3, 3, 3],
        [1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3],
    ]
).T


def groups(sizes=(60, 50, 40), columns=2, seed=0):
    """Well separated round groups, and their labels."""
    truth = np.repeat(np.arange(len(sizes)), sizes)
    angles = 2 * np.pi * truth / len(sizes)
    matrix = np.random.default_rng(seed).normal(size=(len(truth), columns))
    matrix[:, :2] += 12 * np.column_stack([np.cos(angles), np.sin(angles)])
    return matrix, truth


def voronoi_partitions(seed, rows=200, size=8, most=12, columns=4):
    """Rows x partitions, each the cells round some random rows, and the points that they divide."""
    random = np.random.default_rng(seed)
    points = random.normal(size=(rows, columns))
    seeds = [random.choice(rows, random.integers(2, most + 1), replace=False) for _ in range(size)]
    return np.column_stack([cdist(points, points[chosen]).argmin(axis=1) for chosen in seeds]), points


def indicator(partitions):
    return np.hstack([column[:, None] == np.unique(column) for column in partitions.T]).astype(float)


def coassociation(partitions, weights=1.0):
    table = indicator(partitions)
    return (table * weights) @ table.T / partitions.shape[1]


def extended(partitions, kept):
    table = indicator(partitions)[:, kept]
    held = table.sum(axis=1)
    return table @ table.T / np.maximum.outer(held, held)


def tree(similarity, partitions, method="average"):
    distances = np.where(cdist(partitions, partitions) == 0, 0, 1 - similarity)
    return linkage(squareform(distances, checks=False), method)


def assert_greedy_average_link(merges, similarity, partitions):
    """Replays a tree: each merge is at its mean distance, and no pair was closer. Ties may go either way."""
    count = len(similarity)
    distances = np.full((2 * count - 1,) * 2, np.inf)
    distances[:count, :count] = np.where(cdist(partitions, partitions) == 0, 0, 1 - similarity)
    np.fill_diagonal(distances, np.inf)
    sizes = [1] * count
    assert len(merges) == count - 1
    for step, (one, other, height, size) in enumerate(merges):
        pair = [int(one), int(other)]
        assert abs(distances[*pair] - height) < 1e-10
        assert height < distances.min() + 1e-10
        joined = np.average(distances[pair], axis=0, weights=[sizes[each] for each in pair])
        distances[count + step] = distances[:, count + step] = joined
        distances[pair] = distances[:, pair] = np.inf
        sizes.append(sizes[pair[0]] + sizes[pair[1]])
        assert size == sizes[-1]


def memberships(similarity, labels):
    means = np.column_stack([similarity[:, labels == label].mean(axis=1) for label in np.unique(labels)])
    return means / means.sum(axis=1, keepdims=True)


def same_partition(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))
