from threading import Event

import numpy as np
import pytest
from sklearn import datasets, metrics

import engine
from engine.analysis import sweep
from engine.analysis.recommendation import Curve, recommend
from engine.analysis.sweep import sweep_k
from engine.errors import Cancelled, InputError
from engine.jobs import job
from engine.methods import METHOD_NAMES
from tests.engine.runs import blobs

WITH_K = [name for name in METHOD_NAMES if "dbscan" not in name]


@pytest.mark.parametrize("method", WITH_K)
def test_every_method_with_a_k_finds_four_clear_groups(method):
    found = sweep_k(blobs(120)[0], method, {}, 3, 5)
    assert (found.ks, found.recommended, found.at_edge, found.notes) == ((3, 4, 5), 4, False, ())
    assert found.reason.startswith("k = 4 has the")
    assert found.curves["stability"].values[1] > 0.9
    assert list(found.curves)[5:] == {"fuzzy": ["xie_beni"], "mixture": ["bic"], "latent": ["bic"]}.get(
        method, []
    )


@pytest.mark.parametrize(
    ("method", "settings"), [("kmeans", {"seed": 3}), ("hierarchical", {"linkage": "average"})]
)
def test_a_point_on_the_curve_is_the_score_that_adopting_its_k_gives(method, settings):
    matrix = blobs(spread=5)[0]
    found = sweep_k(matrix, method, {**settings, "k": 7})
    runs = [engine.cluster(matrix, method, k=k, **settings).labels for k in found.ks]
    for key, score in [
        ("silhouette", metrics.silhouette_score),
        ("davies_bouldin", metrics.davies_bouldin_score),
    ]:
        assert found.curves[key].values == pytest.approx([score(matrix, labels) for labels in runs])
    assert found.curves["elbow"].best == 4


@pytest.mark.parametrize(("low", "high", "word"), [(2, 4, "largest"), (4, 7, "smallest")])
def test_a_best_value_at_the_edge_is_flagged(low, high, word):
    found = sweep_k(blobs()[0], "kmeans", {}, low, high)
    assert (found.recommended, found.at_edge) == (4, True)
    assert word in found.notes[0]


def test_an_unstable_k_is_passed_over():
    curves = {
        "silhouette": Curve("Silhouette", (0.6, 0.5, 0.4), "", 2),
        "davies_bouldin": Curve("Davies-Bouldin", (0.5, 0.7, 0.9), "", 2),
        "stability": Curve("Stability", (0.5, 0.9, 1.0), "", 4),
    }
    k, reason = recommend((2, 3, 4), curves)
    assert k == 3
    assert "of those that are stable" in reason
    assert "Davies-Bouldin favours 2." in reason


def test_two_rings_are_not_cut_into_the_arcs_that_the_silhouette_prefers():
    found = sweep_k(datasets.make_circles(400, noise=0.04, factor=0.5, random_state=0)[0], "spectral", {})
    assert found.recommended == 2 < found.curves["silhouette"].best
    assert "gaps" in found.reason


def test_a_sweep_of_noise_says_that_there_is_no_structure():
    assert sweep_k(np.random.default_rng(0).random((300, 2)), "kmeans", {}).notes[0].code == "structure"


def test_a_large_table_is_sampled_together_with_the_users_own_partitions(monkeypatch):
    monkeypatch.setattr(sweep, "SWEEP_ROWS", 200)
    matrix, labels = blobs(1000)
    members = np.column_stack([labels, labels, labels * 2 + (matrix[:, 0] % 1 > 0.5)])
    found = sweep_k(matrix, "evidence", {"members": members}, 2, 6)
    assert found.recommended == 4
    assert found.notes == ("The curves come from a sample of 200 of 1,000 rows.",)


def test_the_range_ends_at_the_number_of_distinct_rows():
    found = sweep_k(np.repeat([[0.0, 0], [5, 5], [9, 0]], 4, axis=0), "kmeans", {}, 1, 10)
    assert (found.ks, found.recommended, found.at_edge) == ((1, 2, 3), 3, False)
    assert found.curves["silhouette"].values[0] is None


@pytest.mark.parametrize(
    ("matrix", "method", "span", "cause"),
    [
        (np.ones((9, 2)), "kmeans", (2, 10), "too few distinct rows"),
        (np.eye(9), "dbscan", (2, 10), "no k"),
        (np.eye(9), "kmeans", (5, 3), "upwards"),
        (np.eye(9), "kmeans", (2, 5000), "200 values"),
    ],
)
def test_a_sweep_that_cannot_be_made_is_refused(matrix, method, span, cause):
    with pytest.raises(InputError, match=cause):
        sweep_k(matrix, method, {}, *span)


def test_a_sweep_reports_rising_progress_and_can_be_stopped():
    stop, seen = Event(), []

    def listen(message, fraction):
        seen.append(fraction)
        if fraction > 0.5:
            stop.set()

    with job(stop, listen), pytest.raises(Cancelled):
        sweep_k(blobs()[0], "kmeans", {})
    assert seen == sorted(seen)
    assert 0.5 < seen[-1] < 0.6
