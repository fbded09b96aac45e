import tracemalloc

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, pairwise_distances_argmin

import engine
from engine.algorithms.kmeans.search import fit_kmeans
from engine.running import run_method
from tests.benchmarks.jobs_wide_centres import embeddings


def short_table():
    random = np.random.default_rng(0)
    matrix = random.normal(size=(120, 5_000)) + 0.15 * random.normal(size=(4, 5_000))[np.arange(120) % 4]
    return np.vstack([matrix, matrix[:5]]) + 1_000


def test_a_short_table_takes_the_steps_of_lloyds_iteration():
    matrix = short_table()
    start = matrix[:6] + 0.01
    theirs = KMeans(6, init=start, n_init=1, tol=0).fit(matrix)
    ours = engine.cluster(matrix, "kmeans", init=start, tol=0)
    assert adjusted_rand_score(ours.labels, theirs.labels_) == 1
    np.testing.assert_allclose(ours.centers[ours.labels], theirs.cluster_centers_[theirs.labels_], atol=1e-7)
    assert ours.statistics["inertia"] == pytest.approx(theirs.inertia_)


def test_a_wild_row_does_not_blur_a_short_table():
    matrix = short_table()
    matrix[7] *= 1e9
    result, plain = engine.cluster(matrix, "kmeans", k=5), fit_kmeans(matrix, 5, seed=0, restarts=10)
    assert result.statistics["inertia"] == pytest.approx(plain.inertia)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_long_table_ends_with_true_labels_and_little_more_error(dtype):
    matrix, centres = embeddings(10_000, 128, 8, 12).astype(dtype), []
    settings = {"k": 12, "restarts": 2}
    result = run_method(matrix, "kmeans", settings, lambda frame: centres.append(frame.snapshot().centers))
    assert {each.shape for each in centres} == {(12, 128)}
    assert (result.labels == pairwise_distances_argmin(matrix.astype(float), result.centers)).all()
    assert result.statistics["inertia"] == pytest.approx(
        ((matrix - result.centers[result.labels]) ** 2).sum()
    )
    assert result.statistics["inertia"] < 1.005 * fit_kmeans(matrix, 12, seed=0, restarts=2).inertia


def test_a_rare_far_group_keeps_its_cluster_in_a_long_table():
    matrix = embeddings(20_000, 128, 3, 12)
    matrix[:3, -1] += 200
    assert np.bincount(engine.cluster(matrix, "kmeans", k=4, restarts=2).labels)[-1] == 3


def test_float32_is_not_copied_whole(monkeypatch):
    monkeypatch.setenv("CLUSTER_STUDIO_THREADS", "1")
    matrix = embeddings(40_000, 256, 4, 12)
    engine.cluster(matrix[:10_000], "kmeans", k=4, restarts=1)
    tracemalloc.start()
    engine.cluster(matrix, "kmeans", k=4, restarts=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < matrix.nbytes
