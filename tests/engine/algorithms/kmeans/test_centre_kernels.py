import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples

from engine.distances.centres import centre_distances, cluster_means, nearest_centre
from engine.measures.silhouette import silhouette_values
from tests.benchmarks.harness import blobs


@pytest.mark.parametrize("shape", [(1, 1, 1), (33, 3, 5), (5000, 40, 67), (70_000, 2, 4)])
def test_distances_to_centres_equal_scipys(shape):
    matrix, centers = blobs(*shape), blobs(shape[2], shape[1], 2, seed=1)
    distances, rows = cdist(matrix, centers), np.arange(len(matrix))
    labels, squared = nearest_centre(matrix, centers)
    assert np.array_equal(labels, distances.argmin(axis=1))
    np.testing.assert_allclose(squared, distances.min(axis=1) ** 2)
    any_labels = rows % len(centers)
    own, other = centre_distances(matrix, centers, any_labels)
    np.testing.assert_allclose(own, distances[rows, any_labels])
    distances[rows, any_labels] = np.inf
    np.testing.assert_allclose(other, distances.min(axis=1))


@pytest.mark.parametrize("columns", [1, 3, 200])
@pytest.mark.parametrize("nudge", [1e-4, 1e-6, 1e-8, 1e-10])
def test_rows_a_hair_from_a_boundary_go_to_the_right_side(columns, nudge):
    random = np.random.default_rng(columns)
    centers = random.normal(size=(6, columns))
    pairs = random.integers(6, size=(2, 2000))
    share = 0.5 + nudge * random.choice([-1, 1], (2000, 1))
    matrix = share * centers[pairs[0]] + (1 - share) * centers[pairs[1]]
    assert np.array_equal(nearest_centre(matrix, centers)[0], cdist(matrix, centers).argmin(axis=1))


def test_a_tie_goes_to_the_first_centre():
    labels, _ = nearest_centre(np.array([[1.0], [2.0], [9e90]]), np.array([[0.0], [2.0], [2.0]]))
    assert labels.tolist() == [0, 1, 0]


def test_means_ignore_noise_and_survive_an_offset():
    matrix = 1.8e12 + np.array([[900.0], [0], [1], [2], [10], [12]])
    means = cluster_means(matrix, np.array([-1, 0, 0, 0, 1, 1]), 2)
    assert (means - 1.8e12).tolist() == [[1], [11]]


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1.8e12, 1), (0, 1e-90), (0, 1e90)])
def test_silhouettes_of_a_worked_example(offset, scale):
    matrix = np.array([[0.0], [2], [10], [12]]) * scale + offset
    np.testing.assert_allclose(
        silhouette_values(matrix, np.array([0, 0, 1, 1])), [9 / 11, 7 / 9, 7 / 9, 9 / 11]
    )


@pytest.mark.parametrize("shape", [(5, 1, 3), (301, 3, 4), (301, 2, 250), (1100, 900, 6)])
def test_silhouettes_equal_scikit_learns_even_with_single_rows_and_unused_labels(shape):
    matrix, random = blobs(*shape), np.random.default_rng(0)
    labels = 2 * random.integers(shape[2], size=len(matrix)).astype(np.int32) + 1
    expected = silhouette_samples(matrix, labels)
    np.testing.assert_allclose(silhouette_values(matrix, labels), expected, atol=1e-9)
    rows = random.integers(len(matrix), size=19)
    np.testing.assert_allclose(silhouette_values(matrix, labels, rows), expected[rows], atol=1e-9)


def test_silhouettes_are_zero_where_nothing_separates_rows():
    assert not silhouette_values(np.ones((6, 2)), np.arange(6) % 2).any()
    assert not silhouette_values(blobs(6, 2, 1), np.zeros(6, np.int32)).any()
