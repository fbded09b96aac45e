"""Each method and score follows the distance, and agrees with SciPy or scikit-learn."""

from contextlib import suppress

import numpy as np
import polars as pl
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist, squareform
from sklearn.cluster import DBSCAN, HDBSCAN
from sklearn.metrics import adjusted_rand_score, silhouette_samples

import engine
from engine import InputError
from engine.algorithms.dbscan import block_scan
from engine.algorithms.hierarchy.linkage import LINKAGES
from engine.analysis.sweep import sweep_k
from engine.distances.metrics import METRICS
from engine.distances.space import Space
from engine.measures.geometry import Geometry
from engine.running import run_method
from tests.engine.distances.oracles import example, typed
from tests.engine.methods.contract import assert_valid_result

GROUPS = np.arange(120) % 3
each_metric = pytest.mark.parametrize("metric", METRICS)


@pytest.mark.parametrize(
    ("metric", "rule"),
    [(metric, rule) for metric in METRICS for rule in ("single", "average", "complete")]
    + [(metric, "ward") for metric in ("euclidean", "gower", "jaccard", "braycurtis", "precomputed")],
)
def test_trees(metric, rule):
    space, table = example(metric)
    result = run_method(space, "hierarchical", {"linkage": rule, "metric": metric, "k": 3})
    expected = linkage(squareform(table, checks=False), rule)[:, 2]
    if metric == "jaccard" and rule != "single":  # ties may fall either way
        assert adjusted_rand_score(GROUPS, result.labels) == 1
    else:
        np.testing.assert_allclose(result.linkage[:, 2], expected, rtol=1e-7)


@each_metric
def test_dbscan_and_its_steps(metric):
    space, table = example(metric)
    epsilon = np.median(np.sort(table)[:, 4]) * 1.0001
    frames = []
    settings = {"epsilon": epsilon, "min_points": 5, "metric": metric}
    result = run_method(space, "dbscan", settings, frames.append)
    expected = DBSCAN(eps=epsilon, min_samples=5, metric="precomputed").fit(table)
    assert np.flatnonzero(result.core).tolist() == expected.core_sample_indices_.tolist()
    assert ((result.labels < 0) == (expected.labels_ < 0)).all()
    assert adjusted_rand_score(result.labels[result.core], expected.labels_[result.core]) == 1
    assert sorted(frame.step.visited for frame in frames) == list(range(120))
    for frame in frames:
        assert frame.step.neighbours.tolist() == np.flatnonzero(table[frame.step.visited] <= epsilon).tolist()
    assert adjusted_rand_score(frames[-1].snapshot().labels, result.labels) == 1


@each_metric
def test_hdbscan(metric):
    space, table = example(metric)
    result = run_method(space, "hdbscan", {"min_size": 15, "min_points": 4, "metric": metric})
    expected = HDBSCAN(15, 4, metric="precomputed", copy=True).fit_predict(table)
    assert adjusted_rand_score(result.labels, expected) > 0.97


@each_metric
@pytest.mark.parametrize("method", ["hierarchical", "dbscan", "spectral", "medoids"])
def test_automatic_settings_find_the_groups(metric, method):
    settings = {"metric": metric} | ({"linkage": "average"} if method == "hierarchical" else {})
    result = run_method(example(metric)[0], method, settings)
    assert adjusted_rand_score(GROUPS, result.labels) > 0.7


@each_metric
def test_silhouettes_and_dunn(metric):
    space, table = example(metric)
    labels = np.where(np.arange(120) < 6, -1, GROUPS * 2)
    labels[6] = 5
    geometry, kept = Geometry(space, labels), table[6:, 6:]
    expected = silhouette_samples(kept, labels[6:], metric="precomputed")
    np.testing.assert_allclose(geometry.silhouettes[1], expected, atol=1e-8)
    same = labels[6:, None] == labels[6:]
    np.testing.assert_allclose(geometry.gap_and_diameter, (kept[~same].min(), kept[same].max()))
    assert geometry.centre_silhouettes[0] == 0


@pytest.mark.parametrize("metric", ["gower", "precomputed"])
def test_a_sweep_scores_in_the_distance(metric):
    space, table = example(metric)
    sweep = sweep_k(space, "medoids", {}, 2, 4)
    labels = run_method(space, "medoids", {"k": 3}).labels
    assert sweep.recommended == 3
    expected = silhouette_samples(table, labels, metric="precomputed").mean()
    assert sweep.curves["silhouette"].values[1] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("method", "settings"),
    [("hierarchical", {}), ("hierarchical", {"linkage": "single"}), ("spectral", {}), ("medoids", {})],
)
def test_an_automatic_k_goes_past_twenty(method, settings):
    grid = 20.0 * np.argwhere(np.ones((5, 6)))
    rows = grid.repeat(20, axis=0) + np.random.default_rng(0).normal(size=(600, 2))
    assert run_method(rows, method, settings).cluster_count == 30


@pytest.mark.parametrize("metric", ["gower", "jaccard", "braycurtis", "haversine", "precomputed"])
def test_tiny_tables_full_of_ties_and_gaps_give_a_result_or_a_refusal(metric):
    random = np.random.default_rng(0)
    for rows in (1, 2, 3, 6, 25):
        values = random.integers(0, random.integers(1, 4), (rows, 2)).astype(float)
        space = (
            Space.of_distances(cdist(values, values))
            if metric == "precomputed"
            else typed(values, ["number"] * 2)
        )
        if metric in ("gower", "jaccard", "braycurtis"):
            space.columns.values[random.random((rows, 2)) < 0.2] = np.nan
        for method, settings in [
            *((name, {}) for name in ("dbscan", "hdbscan", "spectral", "medoids")),
            *((name, {"k": 2}) for name in ("spectral", "medoids")),
            *(("hierarchical", {"linkage": rule}) for rule in LINKAGES),
        ]:
            with suppress(InputError):
                result = run_method(space, method, settings | {"metric": metric}, lambda frame: None)
                assert_valid_result(result, space.vectors.shape)
                assert np.isfinite(Geometry(space.with_metric(metric), result.labels).silhouettes[1]).all()


def test_dbscan_refuses_more_pairs_than_it_can_compare(monkeypatch):
    monkeypatch.setattr(block_scan, "MOST_POINTS", 100)
    with pytest.raises(InputError, match="at most 100 distinct rows"):
        run_method(example("gower")[0], "dbscan", {})


def test_a_method_without_a_choice_of_distance_offers_one_that_has():
    space, table = example("precomputed")
    assert (
        adjusted_rand_score(GROUPS, run_method(table, "kmeans", {"metric": "precomputed", "k": 3}).labels)
        == 1
    )
    with pytest.raises(InputError, match="no choice of distance") as refusal:
        run_method(space.vectors, "kmeans", {"metric": "gower"})
    assert refusal.value.remedies[0].method == "medoids"


@pytest.mark.parametrize("metric", [metric for metric in METRICS if metric != "euclidean"])
def test_remoteness_is_the_mean_distance_within_the_cluster(metric):
    space, table = example(metric)
    expected = (table * (GROUPS[:, None] == GROUPS)).sum(axis=1) / 40
    np.testing.assert_allclose(Geometry(space, GROUPS).remoteness, expected, atol=1e-9)


@pytest.mark.parametrize("method", ["kmeans", "medoids", "hierarchical"])
def test_ticks_without_groups_get_a_few_usable_clusters(method):
    ticks = (np.random.default_rng(0).random((600, 9)) < 0.5).astype(float)
    sizes = np.bincount(engine.cluster(ticks, method).labels)
    assert 2 <= len(sizes) <= 8 and sizes.min() >= 18


@pytest.mark.parametrize("rule", ["average", "genie"])
def test_a_cut_is_no_finer_than_its_sample_can_tell(rule):
    grid = np.indices((5, 6)).reshape(2, -1).T * 20.0
    matrix = grid.repeat(100, axis=0) + np.random.default_rng(2).normal(size=(3000, 2))
    assert engine.cluster(matrix, "hierarchical", linkage=rule).cluster_count == 30


def test_a_method_without_a_distance_offers_medoids_for_species():
    random = np.random.default_rng(0)
    counts = pl.DataFrame(random.poisson(6, (30, 20)) * (random.random((30, 20)) < 0.4), orient="row")
    (note,) = (note for note in engine.cluster(counts, "kmeans", k=2).notes if note.code == "shared_absence")
    assert "Bray-Curtis" in note and note.remedies[0].method == "medoids"
