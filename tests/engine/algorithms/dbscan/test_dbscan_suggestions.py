import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import engine
from engine.algorithms.dbscan import epsilon
from engine.methods import get_method

curve_of = get_method("dbscan").neighbour_distances

SHAPES = {
    "moons": make_moons(600, noise=0.06, random_state=0),
    "rings": make_circles(900, noise=0.04, factor=0.5, random_state=0),
    "wide groups": make_blobs(500, 30, centers=5, random_state=0),
    "many rows": make_blobs(30_000, 2, centers=[[0, 0], [12, 0], [0, 12]], random_state=0),
    "long rings": make_circles(40_000, noise=0.03, factor=0.5, random_state=0),
    "one feature": make_blobs(400, 1, centers=[[0], [12], [24]], random_state=0),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_first_click_finds_groups_with_gaps_between_them(shape):
    data, known = SHAPES[shape]
    result = engine.cluster(data, "dbscan")
    assert adjusted_rand_score(known, result.labels) > 0.95
    assert result.settings["epsilon"] == float(f"{result.settings['epsilon']:.3g}")


@pytest.mark.parametrize("columns", [2, 3, 12])
def test_one_cloud_is_not_cut_into_pieces(columns):
    result = engine.cluster(np.random.default_rng(0).normal(size=(800, columns)), "dbscan")
    assert np.mean(result.labels == 0) > 0.8


@pytest.mark.parametrize("settings", [{"metric": "gower"}, {"min_points": 3}, {"min_points": 400}])
def test_a_long_table_gets_a_good_suggestion_whatever_is_set(settings, monkeypatch):
    monkeypatch.setattr(epsilon, "_LONG_TABLE", 9_000)
    data, known = (part[:10_000] for part in SHAPES["many rows"])
    assert adjusted_rand_score(known, engine.cluster(data, "dbscan", **settings).labels) > 0.9


def test_far_outliers_do_not_spoil_the_suggestion():
    data, known = SHAPES["moons"]
    labels = engine.cluster(np.vstack([data, [[1e9, 0], [0, -1e6]]]), "dbscan").labels
    assert labels[-2:].tolist() == [-1, -1]
    assert adjusted_rand_score(known, labels[:-2]) > 0.95


@pytest.mark.parametrize("shape", ["moons", "many rows"])
def test_the_suggestion_does_not_depend_on_row_order(shape):
    data = SHAPES[shape][0]
    shuffled = np.random.default_rng(0).permutation(data)
    assert engine.cluster(shuffled, "dbscan").settings == engine.cluster(data, "dbscan").settings


@pytest.mark.parametrize("scale", [1e-90, 1e90])
def test_the_suggestion_follows_the_unit(scale):
    data = SHAPES["moons"][0]
    assert np.array_equal(
        engine.cluster(data * scale, "dbscan").labels, engine.cluster(data, "dbscan").labels
    )


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "correlation"])
@pytest.mark.parametrize(("distinct", "copies", "clusters"), [(1, 1, 0), (1, 40, 1), (3, 40, 3), (4, 1, 0)])
def test_few_or_repeated_rows_get_an_epsilon_above_zero(metric, distinct, copies, clusters):
    data = np.repeat(np.random.default_rng(0).normal(size=(distinct, 12)), copies, axis=0)
    result = engine.cluster(data, "dbscan", metric=metric)
    assert 0 < result.settings["epsilon"] < np.inf
    assert result.cluster_count == clusters


def test_ratings_on_a_grid_join_across_one_step():
    random = np.random.default_rng(0)
    data = np.vstack([random.integers(1, 4, (500, 2)), random.integers(7, 10, (400, 2))])
    assert engine.cluster(data, "dbscan").labels.tolist() == [0] * 500 + [1] * 400


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "correlation"])
def test_the_curve_tells_how_many_rows_are_core(metric):
    data = np.random.default_rng(0).normal(size=(300, 4))
    settings = {"metric": metric, "min_points": 7}
    curve = curve_of(data, settings)
    assert np.allclose(
        curve, np.sort(np.sort(cdist(data, data, metric.replace("manhattan", "cityblock")))[:, 6])
    )
    epsilon = curve[200] * 1.000001
    assert engine.cluster(data, "dbscan", epsilon=epsilon, **settings).core.sum() == np.sum(curve <= epsilon)


@pytest.mark.parametrize("min_points", [None, 2000])
def test_the_sampled_curve_of_large_data_gives_the_share_of_core_rows(min_points):
    data = SHAPES["many rows"][0]
    curve = curve_of(data, {"min_points": min_points})
    assert len(curve) < len(data)
    assert engine.cluster(
        data, "dbscan", epsilon=np.median(curve), min_points=min_points
    ).core.mean() == pytest.approx(0.5, abs=0.02)
