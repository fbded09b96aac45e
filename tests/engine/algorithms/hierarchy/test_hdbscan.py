import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, squareform
from sklearn.cluster import HDBSCAN
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score

import engine
from engine.algorithms.hierarchy import near_graph
from engine.algorithms.hierarchy.hdbscan import core_distances
from engine.algorithms.hierarchy.leaves import distinct_leaves
from engine.algorithms.hierarchy.spanning import in_metric, spanning_edges, whole_tree
from engine.distances import cell_search
from engine.results import NOISE, PENDING
from engine.running import run_method


def uneven_groups(rows=900, columns=3, seed=0):
    random = np.random.default_rng(seed)
    spreads = [0.3, 0.5, 0.8, 1, 0.4]
    matrix = make_blobs(rows, columns, centers=5, cluster_std=spreads, random_state=seed)[0]
    return np.vstack((matrix, random.uniform(-12, 12, (rows // 10, columns))))


def reference(matrix, min_size, min_points, metric="euclidean"):
    return HDBSCAN(min_cluster_size=min_size, min_samples=min_points, metric=metric, copy=True).fit(matrix)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize(("min_size", "min_points"), [(2, 1), (8, 1), (25, 2)])
def test_without_ties_labels_and_confidence_are_scikit_learns(metric, min_size, min_points):
    matrix = uneven_groups()
    ours = engine.cluster(matrix, "hdbscan", min_size=min_size, min_points=min_points, metric=metric)
    theirs = reference(matrix, min_size, min_points, metric)
    assert adjusted_rand_score(ours.labels, theirs.labels_) == 1
    assert np.array_equal(ours.labels == NOISE, theirs.labels_ == NOISE)
    np.testing.assert_allclose(ours.confidence, theirs.probabilities_, atol=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_with_tied_core_distances_nearly_all_rows_agree(seed):
    matrix = uneven_groups(columns=2 + seed, seed=seed)
    ours, theirs = engine.cluster(matrix, "hdbscan", min_size=20), reference(matrix, 20, None)
    assert ours.cluster_count == theirs.labels_.max() + 1
    assert adjusted_rand_score(ours.labels, theirs.labels_) > 0.98


@pytest.mark.parametrize("min_points", [1, 4, 50])
@pytest.mark.parametrize("decimals", [0, 9])
def test_the_tree_is_single_linkage_on_mutual_reachability(min_points, decimals):
    matrix = uneven_groups(500).round(decimals)
    distances = cdist(matrix, matrix)
    core = np.sort(distances)[:, min_points - 1]
    expected = hierarchy.single(squareform(np.maximum(distances, np.maximum.outer(core, core)), checks=False))
    leaves = distinct_leaves(matrix, "euclidean")
    cores = core_distances(leaves, min_points)
    for edges in list(spanning_edges(leaves, cores))[-1], whole_tree(leaves, cores):
        heights = np.concatenate((in_metric(leaves, edges).heights, np.repeat(cores, leaves.sizes - 1)))
        np.testing.assert_allclose(np.sort(heights), expected[:, 2])


def test_repeated_rows_count_towards_a_cluster():
    matrix = np.repeat(uneven_groups(300), np.random.default_rng(0).integers(1, 4, 330), axis=0)
    ours, theirs = engine.cluster(matrix, "hdbscan", min_size=30, min_points=8), reference(matrix, 30, 8)
    assert adjusted_rand_score(ours.labels, theirs.labels_) > 0.98


@pytest.mark.parametrize("rows", [150, 2000, 20_000])
def test_the_first_click_finds_two_moons(rows):
    matrix, truth = make_moons(rows, noise=0.05, random_state=0)
    result = engine.cluster(matrix, "hdbscan")
    assert result.cluster_count == 2 and adjusted_rand_score(result.labels, truth) > 0.95
    assert result.linkage is None and result.confidence.max() == 1
    assert np.array_equal(engine.cluster(matrix, "hdbscan", **result.settings).labels, result.labels)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 1.8e12), (1e90, 0), (1e-90, 0)])
def test_a_tiny_table_splits_at_any_scale(scale, offset):
    result = engine.cluster(np.array([0, 1, 2, 10, 11, 12, 40]) * scale + offset, "hdbscan")
    assert result.labels.tolist() == [0, 0, 0, 1, 1, 1, NOISE]


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        ([[1, 2]], [NOISE]),
        ([[1, 2]] * 9, [0] * 9),
        ([[0, 0], [5, 5], [9, 0]] * 4, [0, 1, 2] * 4),
        (np.arange(100), [NOISE] * 100),
    ],
)
def test_tables_of_copies_or_without_gaps(rows, labels):
    result = engine.cluster(rows, "hdbscan", min_points=2)
    assert result.labels.tolist() == labels
    assert np.array_equal(result.confidence, result.labels != NOISE)
    assert any("Every row is noise" in note for note in result.notes) == (result.cluster_count == 0)


def test_row_order_and_cores_do_not_matter(monkeypatch):
    matrix = uneven_groups(6000, 2).round(1)
    order = np.random.default_rng(1).permutation(len(matrix))
    monkeypatch.setenv("CLUSTER_STUDIO_THREADS", "1")
    first = engine.cluster(matrix, "hdbscan", min_size=10)
    monkeypatch.setenv("CLUSTER_STUDIO_THREADS", "4")
    second = engine.cluster(matrix[order], "hdbscan", min_size=10)
    assert adjusted_rand_score(first.labels[order], second.labels) == 1
    assert np.array_equal(first.confidence[order], second.confidence)


def test_too_many_rows_are_clustered_through_a_sample():
    matrix, truth = make_moons(8000, noise=0.04, random_state=0)
    result = engine.cluster(matrix, "hdbscan", exact_rows=1000)
    assert adjusted_rand_score(result.labels, truth) > 0.95
    assert any("approximate" in note for note in result.notes)


@pytest.mark.parametrize("rows", [300, 6000])
def test_dense_groups_can_be_watched_as_they_grow(rows):
    frames = []
    run_method(make_moons(rows, noise=0.05, random_state=0)[0], "hdbscan", {}, frames.append)
    waiting = [np.count_nonzero(frame.snapshot().labels == PENDING) for frame in frames if frame.snapshot]
    assert waiting[0] == rows and waiting[-1] < rows / 10 and waiting == sorted(waiting, reverse=True)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_approximate_neighbours_of_wide_rows_give_the_exact_clusters_and_say_so(metric, monkeypatch):
    monkeypatch.setattr(near_graph, "_FEWEST_POINTS", 100)
    monkeypatch.setattr(near_graph, "_BRIDGING_POINTS", 300)
    monkeypatch.setattr(cell_search, "_POINTS_PER_CELL", 20)
    random = np.random.default_rng(0)
    rows = random.normal(size=(6, 70))[random.integers(6, size=2_000)] + 0.4 * random.normal(size=(2_000, 70))
    rows = np.vstack([rows, rows[:50]])
    found, exact = (
        run_method(rows, "hdbscan", {"metric": metric, "exact_rows": most}) for most in (None, 5_000)
    )
    assert found.cluster_count == 6 and np.array_equal(found.labels, exact.labels)
    assert np.abs(found.confidence - exact.confidence).mean() < 0.001
    assert [result.notes[-1].code == "approximate_neighbours" for result in (found, exact)] == [True, False]
