import itertools
from threading import Event

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris

import engine
from engine.algorithms.kmeans.quick_k import quick_k
from engine.algorithms.kmeans.search import fit_kmeans
from engine.errors import Cancelled
from engine.jobs import job
from engine.methods import get_method
from engine.running import run_method
from tests.benchmarks.harness import blobs, same_partition
from tests.engine.methods.contract import three_groups

BOTH_METHODS = pytest.mark.parametrize("method", ["kmeans", "fuzzy"])


def assert_consistent(matrix, fit):
    squared = cdist(matrix, fit.centers, "sqeuclidean")
    own = squared[np.arange(len(matrix)), fit.labels]
    np.testing.assert_allclose(own, squared.min(axis=1), rtol=1e-12)
    assert fit.inertia == pytest.approx(own.sum(), rel=1e-9, abs=0)
    assert np.bincount(fit.labels, minlength=len(fit.centers)).all()


@pytest.mark.parametrize("shape", [(37, 1, 3), (3000, 2, 10), (34_000, 5, 12), (1500, 70, 9), (20, 300, 2)])
@pytest.mark.parametrize(("max_iter", "tol"), [(300, 0), (300, 1e-4), (3, 0)])
def test_the_same_start_gives_scikit_learns_answer(shape, max_iter, tol):
    matrix, k = blobs(*shape), shape[2]
    ours = engine.cluster(matrix, "kmeans", k=k, init=matrix[:k], max_iter=max_iter, tol=tol)
    theirs = KMeans(k, init=matrix[:k], n_init=1, max_iter=max_iter, tol=tol).fit(matrix)
    np.testing.assert_allclose(ours.centers[ours.labels], theirs.cluster_centers_[theirs.labels_], atol=1e-10)
    assert ours.statistics["inertia"] == pytest.approx(theirs.inertia_, rel=1e-10)


def test_an_empty_cluster_takes_the_worst_fitted_row():
    matrix = blobs(500, 2, 4)
    start = np.vstack([matrix[:3], [1e6, 1e6]])
    ours = engine.cluster(matrix, "kmeans", init=start, tol=0)
    assert same_partition(ours.labels, KMeans(4, init=start, n_init=1, tol=0).fit(matrix).labels_)


def test_iris_reaches_its_known_best_error():
    result = engine.cluster(load_iris().data, "kmeans", k=3)
    assert result.statistics["inertia"] == pytest.approx(78.851441)
    assert np.bincount(result.labels).tolist() == [62, 50, 38]


@pytest.mark.parametrize("seed", range(3))
def test_defaults_find_many_groups_at_least_as_well_as_scikit_learn(seed):
    random = np.random.default_rng(seed)
    matrix = np.repeat(random.uniform(0, 100, (50, 2)), 40, axis=0) + random.normal(size=(2000, 2)) * 2
    ours = engine.cluster(matrix, "kmeans", k=50, seed=seed).statistics["inertia"]
    assert ours <= KMeans(50, n_init=10, random_state=seed).fit(matrix).inertia_


def test_a_handful_of_distant_rows_among_many_get_their_own_cluster():
    matrix = np.random.default_rng(0).normal(size=(200_000, 2))
    matrix[:100_000] += 1e5
    matrix[-3:] += 5e4
    assert sorted(np.bincount(fit_kmeans(matrix, 3, seed=0).labels)) == [3, 99_997, 100_000]


@pytest.mark.parametrize("seed", range(60))
def test_awkward_data_leaves_labels_centres_and_error_consistent(seed):
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(random.integers(1, 300), random.integers(1, 7)))
    matrix = [matrix, matrix.round(), np.exp(8 * matrix), np.sign(matrix) * 0.1][seed % 4]
    matrix = matrix * random.choice([1e-90, 1, 1e70])
    k, init = int(random.integers(1, 30)), ["kmeans++", "random", "farthest"][seed % 3]
    restarts, max_iter = random.choice([1, 3]), random.choice([1, 2, 100])
    fit = fit_kmeans(matrix, k, seed=seed, init=init, restarts=restarts, max_iter=max_iter)
    assert len(fit.centers) == min(k, len(np.unique(matrix, axis=0)))
    assert_consistent(matrix, fit)


def test_one_wild_value_does_not_spoil_the_other_clusters():
    matrix = np.vstack([blobs(2000, 2, 3), [1e15, 1e15]])
    fit = fit_kmeans(matrix, 4, seed=0, init=matrix[:4])
    assert_consistent(matrix, fit)
    assert fit.inertia < 1.05 * KMeans(3, n_init=3, random_state=0).fit(matrix[:-1]).inertia_


@BOTH_METHODS
def test_fewer_distinct_rows_than_clusters_is_refused(method):
    matrix = np.repeat([[0, 0], [5, 5], [9, 0]], 4, axis=0)
    for settings in ({"k": 5}, {"init": np.arange(10).reshape(5, 2)}):
        with pytest.raises(engine.InputError, match="only 3 distinct rows"):
            engine.cluster(matrix, method, **settings)


@BOTH_METHODS
@pytest.mark.parametrize(("offset", "scale"), [(1.8e12, 1), (0, 1e90), (0, 1e-90)])
def test_offsets_and_units_change_nothing(method, offset, scale):
    values = np.array([0, 1, 2, 10, 11, 12, 40.0])
    plain, moved = (engine.cluster(data, method, k=3) for data in (values, values * scale + offset))
    assert moved.labels.tolist() == [0, 0, 0, 1, 1, 1, 2]
    np.testing.assert_allclose((moved.centers - offset) / scale, plain.centers, atol=1e-3)
    assert not moved.notes


@BOTH_METHODS
@pytest.mark.parametrize(
    ("matrix", "k"),
    [([[3.0, 4.0]], 1), (np.full((9, 2), 0.1), 1), ([0.1, 0.7, 0.3] * 7, 3), (np.eye(2, 50), 2)],
)
def test_tiny_and_repeated_data_fits_exactly(method, matrix, k):
    result = engine.cluster(matrix, method)
    np.testing.assert_allclose(result.centers[result.labels].ravel(), np.ravel(matrix), atol=1e-12)
    assert result.cluster_count == k
    assert len(result.notes) == 1
    assert np.isfinite(list(result.statistics.values())).all()


@BOTH_METHODS
@pytest.mark.parametrize(
    "init", [[[0, 0]], [[0], [1]], [[0, 0], [1, np.nan]], [[0, 0], [1]], [], np.array(3)]
)
def test_unusable_starting_centres_are_refused(method, init):
    with pytest.raises(engine.InputError, match="starting centres"):
        engine.cluster(blobs(20, 2, 2), method, k=2, init=init)


@BOTH_METHODS
def test_a_run_that_is_cut_short_says_so(method):
    matrix = blobs(500, 2, 5)
    assert (
        "still moving after 1 step." in engine.cluster(matrix, method, init=matrix[:5], max_iter=1).notes[0]
    )


@BOTH_METHODS
@pytest.mark.parametrize("rows", [8000, 120_000])
def test_the_number_of_cores_changes_nothing(method, rows, monkeypatch):
    matrix, results = blobs(rows, 8, 6), []
    for threads in "12":
        monkeypatch.setenv("CLUSTER_STUDIO_THREADS", threads)
        results.append(engine.cluster(matrix, method, k=6, restarts=3, max_iter=10, seed=4))
    assert np.array_equal(results[0].centers, results[1].centers)
    assert np.array_equal(results[0].labels, results[1].labels)


@BOTH_METHODS
@pytest.mark.parametrize("rows", [1200, 250_000])
def test_frames_show_moving_centres_and_stay_as_they_were(method, rows):
    matrix, seen = blobs(rows, 2, 5), []
    settings = {"k": 5, "restarts": 2, "max_iter": 4}
    result = run_method(
        matrix, method, settings, lambda frame: seen.append((frame.progress, frame.snapshot()))
    )
    progress, snapshots = zip(*seen, strict=True)
    assert list(progress) == sorted(progress)
    assert 0 <= progress[0] < progress[-1] <= 1
    assert not np.array_equal(snapshots[0].centers, snapshots[2].centers)
    for snapshot in snapshots:
        assert np.array_equal(snapshot.labels[:300], cdist(matrix[:300], snapshot.centers).argmin(axis=1))
    assert np.array_equal(result.labels, engine.cluster(matrix, method, **settings).labels)


@BOTH_METHODS
def test_stop_ends_a_run(method):
    stop = Event()
    with job(stop), pytest.raises(Cancelled):
        run_method(blobs(2000, 2, 5), method, {"k": 5, "restarts": 1}, lambda frame: stop.set())


@pytest.mark.parametrize(("rows", "k"), [(60, 2), (200, 5), (30_000, 12)])
def test_without_k_clear_groups_are_counted(rows, k):
    matrix = np.random.default_rng(k).normal(size=(rows, k)) + 20 * np.eye(k)[np.arange(rows) % k]
    assert quick_k(matrix, 0) == k


def test_without_k_one_outlier_does_not_hide_the_groups():
    matrix = np.random.default_rng(0).normal(size=(200, 1)) + 8 * (np.arange(200) % 2)[:, None]
    assert quick_k(np.vstack([matrix, [500]]), 0) == 3


def test_an_automatic_k_goes_past_twenty_for_clear_groups():
    grid = np.indices((5, 6)).reshape(2, -1).T * 20.0
    assert quick_k(grid.repeat(20, axis=0) + np.random.default_rng(0).normal(size=(600, 2)), 0) == 30


def test_a_cloud_is_divided_into_a_few_parts():
    assert quick_k(np.random.default_rng(0).uniform(size=(400, 8)), 0) <= 8


@pytest.mark.parametrize("settings", [{"k": 6}, {"init": [[0, 0], [0.1, 0], [0, 0.1]]}])
def test_each_step_on_a_small_table_is_what_its_sentence_says(settings):
    matrix, seen = blobs(200, 2, 5), []
    result = run_method(matrix, "kmeans", settings, lambda frame: seen.append((frame, frame.snapshot())))
    for (_, before), (frame, now) in itertools.pairwise(seen):
        if frame.step.assigned:
            assert (now.centers == before.centers).all()
            assert (now.labels == ((matrix[:, None] - now.centers) ** 2).sum(axis=2).argmin(axis=1)).all()
        else:
            assert (now.labels == before.labels).all() and (frame.step.moved_from == before.centers).all()
        if frame.message == "Each centre moves to the mean of its rows.":
            means = [matrix[now.labels == label].mean(axis=0) for label in range(len(now.centers))]
            np.testing.assert_allclose(now.centers, means)
    assert len(seen) > 4 and (now.centers[now.labels] == result.centers[result.labels]).all()
    assert (result.labels == run_method(matrix, "kmeans", settings).labels).all()


@pytest.mark.parametrize("method", ["kmeans", "fuzzy", "mixture"])
def test_a_table_of_distances_is_given_coordinates_and_told_so(method):
    matrix, groups = three_groups()
    result = engine.cluster(cdist(matrix, matrix), method, k=3, metric="precomputed")
    assert same_partition(result.labels, groups)
    assert result.notes[0].code == "principal_coordinates" and result.notes[0].remedies[0].method == "medoids"


@pytest.mark.parametrize("restarts", [1, 10])
def test_the_account_names_the_stages_that_ran(restarts):
    text = get_method("kmeans").account(
        run_method(blobs(200, 2, 3), "kmeans", {"k": 3, "restarts": restarts})
    )
    assert "Lloyd" in text and ("swaps" in text) == ("Hartigan" in text) == (restarts > 1)
