import numpy as np
import pytest
from scipy.spatial.distance import cdist

from engine import InputError
from engine.distances.metrics import METRICS
from engine.distances.space import Space
from tests.engine.distances.oracles import example, typed


@pytest.mark.parametrize("metric", METRICS)
def test_distances_and_neighbours_equal_the_oracle(metric):
    space, table = example(metric, 600)
    np.testing.assert_allclose(space.distances(), table, atol=1e-9 * table.max())
    nearest, lengths = space.neighbours(4)
    assert (nearest[:, 0] == np.arange(600)).all()
    np.testing.assert_allclose(lengths, np.sort(table)[:, :4], atol=1e-9 * table.max())


@pytest.mark.parametrize("metric", METRICS)
def test_some_rows_keep_their_distances(metric):
    space, table = example(metric)
    rows = np.array([9, 3, 50])
    np.testing.assert_allclose(space.take(rows).distances(), table[np.ix_(rows, rows)], atol=1e-9)


def test_new_rows_are_measured_with_the_fitted_ranges():
    fitted = typed([[0, 0], [10, 1]], ["number", "category"]).with_metric("gower")
    _, lengths = fitted.neighbours(2, typed([[2, 0], [4, np.nan], [3, 1]], ["number", "category"]))
    np.testing.assert_allclose(lengths, [[0.1, 0.9], [0.4, 0.6], [0.35, 0.65]])


def test_a_place_in_gower_counts_once_and_crosses_the_date_line():
    rows = [[0, 179.9, 0], [0, -179.9, 0], [0, 0, 0], [0, 179.9, 1]]
    table = typed(rows, ["latitude", "longitude", "yesno"]).with_metric("gower").distances()
    assert table[0, 1] < 0.01
    np.testing.assert_allclose(table[0, 2:], 0.5, atol=0.01)


def test_principal_coordinates_recover_a_plane_from_landmarks():
    plane = np.random.default_rng(0).normal(size=(1_200, 2))
    space = Space.of_distances(cdist(plane, plane))
    np.testing.assert_allclose(cdist(space.vectors, space.vectors), cdist(plane, plane), atol=1e-6)
    np.testing.assert_allclose(space.placed(cdist(plane[:3], plane)).vectors, space.vectors[:3], atol=1e-9)


@pytest.mark.parametrize(
    ("values", "types", "default", "absent"),
    [
        ([[1, -2], [3, 4]], ["number", "order"], "euclidean", "braycurtis"),
        ([[1, 0], [3, 1]], ["number", "category"], "gower", "cosine"),
        (np.eye(12) + 5 * np.eye(12, k=1), ["number"] * 12, "braycurtis", "haversine"),
        (np.eye(12) * 2.0 ** (2 * np.arange(12)), ["number"] * 12, "euclidean", "haversine"),
        (np.tile(3 * np.eye(12), (6, 1)), ["number"] * 12, "euclidean", "haversine"),
        (np.eye(6), ["yesno"] * 6, "jaccard", "haversine"),
        ([[1, 0], [3, 1]], ["longitude", "latitude"], "haversine", "cosine"),
    ],
)
def test_the_columns_pick_the_distance(values, types, default, absent):
    space = typed(values, types)
    assert space.with_metric(None).metric == space.metrics[0] == default
    assert absent not in space.metrics


@pytest.mark.parametrize(
    ("rows", "metric", "message"),
    [
        ([[0, -1], [-1, 0]], "precomputed", "Row 1, column 2 is -1, but a distance cannot be negative"),
        ([[0, 1], [2, 0]], "precomputed", "Row 1, column 2 is 1, but the distance back is 2"),
        ([[1, 0.5], [0.5, 1]], "precomputed", "Row 1, column 1 is 1"),
        ([[0, 1, 2], [1, 0, 2]], "precomputed", "must be square"),
        ([[1, -3], [1, 2]], "braycurtis", "column 2 holds -3"),
        ([[120, 3], [1, 2]], "haversine", "column 1 holds 120"),
        ([[1, 2, 3], [1, 2, 4]], "haversine", "needs a latitude and a longitude"),
    ],
)
def test_values_that_do_not_suit_are_named(rows, metric, message):
    with pytest.raises(InputError, match=message):
        Space(np.array(rows, float)).with_metric(metric).distances()
