import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import laplacian
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import engine
from engine.algorithms.spectral.graph import fit_spectral, neighbour_graph, spectrum
from engine.running import run_method


@pytest.mark.parametrize(("columns", "groups"), [(2, 1), (2, 6), (12, 3)])
def test_eigenvalues_are_those_of_the_dense_laplacian(columns, groups):
    graph = neighbour_graph(make_blobs(400, columns, centers=groups, random_state=1)[0], 10)
    dense = csr_array((graph.weights, graph.ends, graph.starts)).toarray()
    expected = np.linalg.eigvalsh(laplacian(dense, normed=True))[:8]
    assert spectrum(graph, 8, 0)[0] == pytest.approx(expected, rel=0.01, abs=1e-5)


@pytest.mark.parametrize("rows", [500, 12_000])
def test_rings_are_followed(rows):
    matrix, known = make_circles(rows, noise=0.04, factor=0.5, random_state=0)
    pictures = []
    result = run_method(matrix, "spectral", {"k": 2}, lambda frame: pictures.append(frame.snapshot))
    assert adjusted_rand_score(known, result.labels) == 1
    assert len(pictures[-1]().labels) == rows


def test_k_is_read_from_the_graph():
    matrix, known = make_blobs(700, 6, centers=7, random_state=0)
    assert adjusted_rand_score(known, engine.cluster(matrix, "spectral").labels) == 1


def test_a_graph_in_more_pieces_than_k_keeps_near_pieces_together():
    centres = [[0, 0], [3, 0], [0, 3], [40, 0], [43, 0], [40, 3]]
    matrix, known = make_blobs(360, centers=centres, cluster_std=0.1, random_state=0)
    assert adjusted_rand_score(known // 3, fit_spectral(matrix, 2)) == 1


def test_copies_outliers_and_row_order_do_not_matter():
    matrix, known = make_moons(300, noise=0.05, random_state=0)
    order = np.random.default_rng(0).permutation(300 * 15) % 300
    labels = fit_spectral(np.vstack([matrix[order], [[50, 50]]]), 2)
    assert adjusted_rand_score(known[order], labels[:-1]) == 1


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e90, 0), (1e-90, 0), (1, 1.8e12)])
def test_a_tiny_table_in_any_unit(scale, offset):
    values = np.array([0, 1, 2, 3, 10, 11, 12]) * scale + offset
    assert engine.cluster(values, "spectral", k=2).labels.tolist() == [0, 0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("matrix", "k", "found"),
    [
        ([[1.0, 2.0]], None, 1),
        ([[3.0]] * 9, None, 1),
        ([[0, 0], [5, 5], [9, 0]] * 4, 3, 3),
        ([[0], [1]], 2, 2),
        ([[0.0]] * 20_000 + [[1.0], [2.0]], 3, 3),
        (np.random.default_rng(0).normal(size=(8, 40)), 2, 2),
    ],
)
def test_awkward_tables_get_the_clusters_asked_for(matrix, k, found):
    assert engine.cluster(matrix, "spectral", k=k).cluster_count == found
