"""The nearest-neighbour graph of a bounded sample, its spectral clusters, and labels for the other rows."""

import numpy as np

from engine.algorithms.hierarchy.leaves import leaves_of
from engine.algorithms.hierarchy.spanning import spanning_tree
from engine.algorithms.kmeans.search import fit_kmeans
from engine.algorithms.spectral.eigenvectors import Graph, improve_spectrum
from engine.distances.components import connected_pieces
from engine.distances.duplicates import distinct_points
from engine.distances.ruler import EUCLIDEAN, Ruler
from engine.distances.space import Space, as_space
from engine.jobs import check_cancelled
from engine.support.arrays import Floats, Ints, Labels
from engine.support.checks import distinct_rows
from engine.support.generators import last
from engine.support.sampling import sample_rows
from engine.support.threads import map_chunks

NEIGHBOURS = 10
LANDMARKS = 5_000
_QUERY_CHUNK = 2**14


def fit_spectral(rows: Floats | Space, k: int, *, seed: int = 0, neighbours: int = NEIGHBOURS) -> Labels:
    """Spectral clusters of all rows; fewer than `k` only if there are fewer distinct rows."""
    space = as_space(rows)
    points = landmarks_of(space.points, LANDMARKS, k, seed)
    k = min(k, len(points))
    vectors = spectrum(neighbour_graph(points, neighbours, ruler=space.ruler), k, seed)[1]
    return nearest_labels(points, spectral_labels(vectors, k, seed), space.points, space.ruler)


def landmarks_of(matrix: Floats, most: int, least: int, seed: int) -> Floats:
    """The distinct rows of a sample. Copies would be each other's only neighbours."""
    points = distinct_points(matrix[sample_rows(len(matrix), most, seed)])[0]
    if len(points) < distinct_rows(matrix, max(least, NEIGHBOURS)):  # nearly all rows are copies of a few
        for start in range(0, len(matrix), most):
            check_cancelled()
            points = distinct_points(np.vstack([points, matrix[start : start + most]]))[0]
            if len(points) >= max(most, least):
                break
    return points


def neighbour_graph(
    points: Floats, neighbours: int, dense_share: float = 1.0, ruler: Ruler = EUCLIDEAN
) -> Graph:
    """Links each point with its nearest, more strongly the closer they are for that neighbourhood.

    Outside the densest `dense_share` of the points links weaken, so cuts prefer to run through sparse places.
    A graph in pieces is joined by weak links across its shortest gaps, so near pieces are grouped first.
    """
    count = len(points)
    if count == 1:
        return Graph(np.array([0, 1]), np.array([0]), np.ones(1))
    neighbours = min(neighbours, count - 1, max(2, count // 4))
    nearest, distances = ruler.nearest(points, neighbours + 1)
    nearest, distances = nearest[:, 1:], distances[:, 1:]
    reach = np.maximum(distances.mean(axis=1), 1e-12 * distances.max() or 1.0)
    reach = np.minimum(reach, np.quantile(reach, dense_share))
    first, second, lengths = np.repeat(np.arange(count), neighbours), nearest.ravel(), distances.ravel()
    if (piece := connected_pieces(count, first, second)).any():
        tree = spanning_tree(leaves_of(points, ruler))
        assert tree.leaves.first_rows is not None
        one, other = tree.leaves.first_rows[tree.edges.first], tree.leaves.first_rows[tree.edges.second]
        gaps = piece[one] != piece[other]
        first, second = np.append(first, one[gaps]), np.append(second, other[gaps])
        lengths = np.append(lengths, tree.edges.heights[gaps])
    # The heavy tail keeps an outlier tied to its neighbours, so that it does not become a cluster.
    weights = 1 / (1 + (lengths / reach[first]) * (lengths / reach[second])) ** 2
    return _both_ways(count, first, second, np.maximum(weights, 1e-30))


def _both_ways(count: int, first: Ints, second: Ints, weights: Floats) -> Graph:
    """The weights of a link that both ends make are added."""
    cells = np.append(first, second) * np.int64(count) + np.append(second, first)
    cells, places = np.unique(cells, return_inverse=True)
    starts = np.searchsorted(cells, np.arange(count + 1) * count)
    return Graph(starts, cells % count, np.asarray(np.bincount(places, np.tile(weights, 2)), np.float64))


def spectrum(graph: Graph, count: int, seed: int) -> tuple[Floats, Floats]:
    """The last estimate of `improve_spectrum`."""
    return last(improve_spectrum(graph, count, seed))


def spectral_labels(vectors: Floats, k: int, seed: int, restarts: int = 3) -> Labels:
    """K-means on the directions of the first `k` eigenvectors (Ng, Jordan and Weiss)."""
    leading = vectors[:, :k]
    directions = leading / np.maximum(np.linalg.norm(leading, axis=1, keepdims=True), 1e-300)
    return fit_kmeans(np.ascontiguousarray(directions), k, seed=seed, restarts=restarts).labels


def nearest_labels(points: Floats, labels: Labels, matrix: Floats, ruler: Ruler = EUCLIDEAN) -> Labels:
    """For each row of `matrix`, the label of the nearest of `points`."""

    def look_up(start: int, stop: int) -> Labels:
        return labels[ruler.nearest(points, 1, matrix[start:stop])[0][:, 0]]

    return np.concatenate(map_chunks(look_up, len(matrix), _QUERY_CHUNK))
