import tracemalloc
from threading import Event

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import engine
from engine.errors import Cancelled
from engine.jobs import job
from engine.results import NOISE, PENDING
from engine.running import run_method

METRICS = ["euclidean", "manhattan", "cosine", "correlation"]


def dbscan(data, epsilon, min_points, **settings):
    return engine.cluster(data, "dbscan", epsilon=epsilon, min_points=min_points, **settings)


def same_clusters(first, second):
    return np.array_equal(first == NOISE, second == NOISE) and adjusted_rand_score(first, second) == 1


def assert_equals_scikit_learn(data, epsilon, min_points, metric="euclidean"):
    result = dbscan(data, epsilon, min_points, metric=metric)
    oracle = DBSCAN(eps=epsilon, min_samples=min_points, metric=metric).fit(data)
    assert np.array_equal(np.flatnonzero(result.core), oracle.core_sample_indices_)
    assert np.array_equal(result.labels == NOISE, oracle.labels_ == NOISE)
    assert same_clusters(result.labels[result.core], oracle.labels_[result.core])
    return result


def by_definition(data, epsilon, min_points, metric):
    data_order = np.lexsort(data.T[::-1])
    distances = cdist(data, data, metric.replace("manhattan", "cityblock"))
    core = (distances <= epsilon).sum(axis=1) >= min_points
    labels = np.full(len(data), NOISE)
    if core.any():
        labels[core] = connected_components(distances[core][:, core] <= epsilon)[1]
        cores = data_order[core[data_order]]
        nearest = cores[distances[:, cores].argmin(axis=1)]
        labels = np.where(distances[np.arange(len(data)), nearest] <= epsilon, labels[nearest], NOISE)
    return labels, core


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(("rows", "columns"), [(1500, 3), (700, 8), (400, 40), (600, 130)])
def test_core_clusters_and_noise_equal_scikit_learn(metric, rows, columns):
    data = make_blobs(rows, columns, centers=6, cluster_std=2.0, random_state=columns)[0]
    distances = cdist(data, data, metric.replace("manhattan", "cityblock"))
    epsilon = 1.0001 * np.quantile(np.sort(distances)[:, 5], 0.6)
    result = assert_equals_scikit_learn(data, epsilon, 6, metric)
    assert result.cluster_count > 1
    assert 0 < result.statistics["noise_rows"] < rows


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("epsilon", [1, 2**0.5, 2, 5])
def test_rows_exactly_epsilon_apart_are_neighbours(metric, epsilon):
    data = np.random.default_rng(0).integers(0, int(28 * epsilon), (900, 2)).astype(float)
    assert assert_equals_scikit_learn(data, epsilon, 4, metric).cluster_count > 1


def test_rows_at_exactly_the_angle_of_epsilon_are_neighbours():
    assert dbscan([[1, 1, 0], [0, 3, 3], [-7, 0, 7]], 0.5, 2, metric="cosine").labels.tolist() == [0, 0, 0]


@pytest.mark.parametrize("seed", range(40))
def test_tied_data_follows_the_definition_in_any_row_order(seed):
    random = np.random.default_rng(seed)
    rows, columns = random.integers(1, 900), random.integers(1, 5)
    data = random.integers(0, 2 + 2 * rows ** (1 / columns) * random.random(), (rows, columns)).astype(float)
    settings = random.choice([0.5, 1, 2, 3, 9]), random.choice([1, 2, 4, 9, 20, 70, 200]), METRICS[seed % 2]
    labels, core = by_definition(data, *settings)
    for order in np.arange(rows), random.permutation(rows):
        result = dbscan(data[order], *settings[:2], metric=settings[2])
        assert np.array_equal(result.core, core[order])
        assert same_clusters(result.labels, labels[order])


@pytest.mark.parametrize("min_points", [1, 2, 6, 90])
@pytest.mark.parametrize("epsilon", [1, 2, 3])
def test_wide_tied_data_with_far_outliers_follows_the_definition(epsilon, min_points):
    data = (np.random.default_rng(0).random((1500, 24)) < 0.2).astype(float)
    data[:40] += 1e9
    data[40:43] *= 1e80
    labels, core = by_definition(data, epsilon, min_points, "euclidean")
    result = dbscan(data, epsilon, min_points)
    assert np.array_equal(result.core, core)
    assert same_clusters(result.labels, labels)


@pytest.mark.parametrize("epsilon", [5, 6, 7])
def test_very_long_tied_rows_with_far_outliers_follow_the_definition(epsilon):
    data = (np.random.default_rng(0).random((700, 163)) < 0.15).astype(float)
    data[:40] += 1e9
    data[40:43] *= 1e80
    labels, core = by_definition(data, epsilon, 4, "euclidean")
    result = dbscan(data, epsilon, 4)
    assert np.array_equal(result.core, core)
    assert same_clusters(result.labels, labels)


def test_large_data_that_is_nearly_all_noise_equals_scikit_learn():
    data = np.random.default_rng(0).random((12_000, 3))
    result = assert_equals_scikit_learn(data, 0.012, 3)
    assert result.statistics["border_rows"] > 0
    assert "Most rows" in result.notes[0]


@pytest.mark.parametrize(("border", "joins"), [(2.9, 0), (3.1, -1), (3.0, 0)])
def test_a_border_row_joins_its_nearest_core_row_and_a_tie_the_lower(border, joins):
    data = np.array([0.7, 0.8, 0.9, 2.0, border, 4.0, 5.1, 5.2, 5.3])
    for step in 1, -1:
        result = dbscan(data[::step], 1.35, 4)
        assert not result.core[4]
        assert result.labels[4] == result.labels[::step][joins]
        assert result.cluster_count == 2


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1.8e12, 1), (0, 1e90), (0, 1e-90)])
def test_values_far_from_zero_or_very_large_or_small(offset, scale):
    data = offset + scale * np.array([0, 1, 2, 10, 11, 12, 40])
    assert dbscan(data, 1.5 * scale, 2).labels.tolist() == [0, 0, 0, 1, 1, 1, NOISE]


def test_memory_does_not_grow_with_the_number_of_neighbours():
    grid = np.indices((200, 150)).reshape(2, -1).T * 0.001
    dbscan(grid[:9], 1, 5)
    tracemalloc.start()
    result = dbscan(np.vstack([grid, grid + 100]), 1, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.labels.tolist() == [0] * 30_000 + [1] * 30_000
    assert peak < 20e6


def test_large_data_equals_scikit_learn_on_any_number_of_cores(monkeypatch):
    data = make_blobs(40_000, 2, centers=8, random_state=1)[0]
    monkeypatch.setenv("CLUSTER_STUDIO_THREADS", "1")
    alone = assert_equals_scikit_learn(data, 0.06, 5)
    monkeypatch.setenv("CLUSTER_STUDIO_THREADS", "4")
    assert np.array_equal(dbscan(data, 0.06, 5).labels, alone.labels)


@pytest.mark.parametrize(
    ("epsilon", "min_points", "label", "words"),
    [(1e-300, 2, NOISE, "Raise Epsilon"), (1e300, 2, 0, "one cluster"), (1, 51, NOISE, "number of rows")],
)
def test_a_note_says_what_to_change_when_nothing_is_found(epsilon, min_points, label, words):
    result = dbscan(np.random.default_rng(0).random((50, 3)), epsilon, min_points)
    assert set(result.labels) == {label}
    assert words in result.notes[0]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "gower"])
def test_the_steps_end_in_the_answer_even_where_distances_tie(metric):
    rescued = False
    for seed in range(12):
        data, frames = np.random.default_rng(seed).integers(1, 16, (90, 2)) / 10, []
        epsilon = {"cosine": 0.001, "gower": 1 / 14}.get(metric, 0.2)
        result = run_method(
            data, "dbscan", {"epsilon": epsilon, "min_points": 6, "metric": metric}, frames.append
        )
        end = frames[-1].snapshot()
        assert same_clusters(end.labels, result.labels) and np.array_equal(end.core, result.core)
        rescued |= any("noise becomes border" in frame.message for frame in frames)
    assert rescued


def test_clusters_grow_from_frame_to_frame():
    rows = 12_000
    data = make_blobs(rows, 2, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)[0]
    shown, progress = [], []

    def watch(frame):
        progress.append(frame.progress)
        shown.extend([frame.snapshot()] if frame.snapshot else [])

    result = run_method(data, "dbscan", {"epsilon": 10 / rows**0.5, "min_points": 5}, watch)
    assert 20 <= len(shown) <= 40
    assert progress == sorted(progress)
    assert (np.diff([np.count_nonzero(step.labels == PENDING) for step in shown]) < 0).all()
    assert all(np.array_equal(step.core, result.core & (step.labels >= 0)) for step in shown)
    assert same_clusters(shown[-1].labels[result.core], result.labels[result.core])


def test_stop_ends_the_run():
    stop = Event()
    with job(stop), pytest.raises(Cancelled):
        run_method(np.arange(20_000), "dbscan", {"epsilon": 2}, lambda frame: frame.progress and stop.set())
