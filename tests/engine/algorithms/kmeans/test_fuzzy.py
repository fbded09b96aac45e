import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris

import engine
from engine.algorithms.kmeans.cmeans import fuzzy_memberships
from tests.benchmarks.harness import blobs, same_partition


def plain_memberships(matrix, centers, m):
    distances = cdist(matrix, centers)
    return 1 / ((distances[:, :, None] / distances[:, None, :]) ** (2 / (m - 1))).sum(axis=2)


@pytest.mark.parametrize("shape", [(11, 1, 2), (700, 2, 8), (9000, 16, 5), (40, 90, 3)])
@pytest.mark.parametrize("m", [1.1, 1.5, 2, 3.7])
def test_the_same_start_gives_the_textbook_answer(shape, m):
    matrix, k = blobs(*shape), shape[2]
    centers = start = matrix[:k] + 0.3
    for _ in range(6):
        weights = plain_memberships(matrix, centers, m) ** m
        centers = weights.T @ matrix / weights.sum(axis=0)[:, None]
    result = engine.cluster(matrix, "fuzzy", init=start, m=m, max_iter=6, tol=0)
    centers = centers[cdist(result.centers, centers).argmin(axis=1)]
    shares = plain_memberships(matrix, centers, m)
    np.testing.assert_allclose(result.centers, centers, atol=1e-10)
    np.testing.assert_allclose(result.memberships, shares, atol=1e-10)
    assert np.array_equal(result.labels, shares.argmax(axis=1))
    objective = (shares**m * cdist(matrix, centers, "sqeuclidean")).sum()
    assert result.statistics == pytest.approx(
        {
            "iterations": 6,
            "objective": objective,
            "partition_coefficient": (shares**2).sum() / len(matrix),
            "partition_entropy": -(shares * np.log(shares)).sum() / len(matrix),
            "xie_beni": objective / len(matrix) / np.sort(cdist(centers, centers), axis=1)[:, 1].min() ** 2,
        }
    )


def test_defaults_settle_where_the_textbook_iteration_does():
    matrix = load_iris().data
    result = engine.cluster(matrix, "fuzzy", k=3)
    weights = plain_memberships(matrix, result.centers, 2) ** 2
    np.testing.assert_allclose(result.centers, weights.T @ matrix / weights.sum(axis=0)[:, None], atol=1e-4)
    assert np.bincount(result.labels).tolist() == [60, 50, 40]
    assert not result.notes


@pytest.mark.parametrize("m", [1 + 1e-12, 1.001, 2, 100])
def test_rows_on_a_centre_and_midway(m):
    shares = fuzzy_memberships(np.array([[0.0], [1.0], [2.0]]), np.array([[0.0], [2.0]]), m)
    np.testing.assert_allclose(shares, [[1, 0], [0.5, 0.5], [0, 1]], atol=1e-12)


def test_fuzziness_just_above_one_gives_hard_clusters():
    result = engine.cluster([0, 0.01, 0.02, 0.50, 0.51, 0.52], "fuzzy", k=2, m=1.001)
    np.testing.assert_allclose(result.centers.ravel(), [0.01, 0.51])
    np.testing.assert_allclose(result.memberships, np.repeat(np.eye(2), 3, axis=0))


@pytest.mark.parametrize("m", [1, 0.5])
def test_fuzziness_of_one_or_less_is_refused_with_the_reason(m):
    with pytest.raises(engine.InputError, match=r"above 1.*1/\(m - 1\)"):
        engine.cluster([0, 1, 2], "fuzzy", k=2, m=m)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("init", ["kmeans++", "farthest"])
def test_twenty_groups_in_twenty_dimensions_do_not_collapse(seed, init):
    truth = np.repeat(np.arange(20), 30)
    matrix = 10 * np.eye(20)[truth] + np.random.default_rng(seed).normal(0, 0.1, (600, 20))
    result = engine.cluster(matrix, "fuzzy", k=20, seed=seed, init=init)
    assert same_partition(result.labels, truth)
    assert result.memberships.max(axis=1).min() > 0.9
    assert not result.notes


def test_flat_memberships_come_with_advice_that_works():
    matrix = blobs(400, 60, 4)
    note = engine.cluster(matrix, "fuzzy", k=4, m=2).notes[0]
    assert "almost flat" in note
    assert "say to 1.25" in note
    assert not engine.cluster(matrix, "fuzzy", k=4, m=1.25).notes


def test_the_default_fuzziness_is_two_unless_the_clusters_would_collapse():
    assert engine.cluster(blobs(400, 3, 4), "fuzzy", k=4).settings["m"] == 2
    matrix = blobs(400, 60, 4)
    result = engine.cluster(matrix, "fuzzy", k=4)
    assert result.settings["m"] < 2 and [note.code for note in result.notes] == ["suggested"]
    assert same_partition(result.labels, engine.cluster(matrix, "kmeans", k=4).labels, 0.95)


def test_centres_that_lie_together_are_reported():
    matrix = np.array([0, 1, 2, 50, 51, 52.0])
    result = engine.cluster(matrix, "fuzzy", init=[0.5, 0.5, 50])
    assert "merged" in result.notes[0]
    assert "Only 2 of the 3" in result.notes[1]
    assert "xie_beni" not in result.statistics


@pytest.mark.parametrize("seed", range(24))
def test_memberships_add_to_one_on_awkward_data(seed):
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(random.integers(20, 200), random.integers(1, 7)))
    matrix = [matrix, matrix.round(), np.exp(8 * matrix)][seed % 3] * random.choice([1e-90, 1, 1e70])
    result = engine.cluster(matrix, "fuzzy", k=3, m=[1.0001, 1.3, 2, 100][seed % 4], seed=seed, max_iter=30)
    np.testing.assert_allclose(result.memberships.sum(axis=1), 1)
    np.testing.assert_allclose(result.confidence, result.memberships.max(axis=1))
    assert result.memberships.min() >= 0
    assert np.isfinite([*result.centers.ravel(), *result.statistics.values()]).all()
