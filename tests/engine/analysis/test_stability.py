from threading import Event

import numpy as np
import pytest

from engine.analysis.edits import merge
from engine.analysis.stability import _matched, stability_of
from engine.errors import Cancelled
from engine.jobs import job
from tests.engine.runs import blobs, clustered_run, dataset_of


@pytest.mark.parametrize(
    ("method", "settings"),
    [("kmeans", {"k": 4}), ("hierarchical", {"k": 4}), ("dbscan", {"epsilon": 4}), ("auto", {})],
)
def test_separate_groups_always_come_back(method, settings):
    found = stability_of(clustered_run(dataset_of(blobs(120)[0]), method, **settings))
    assert found.jaccard == pytest.approx([1] * 4, abs=0.01)
    assert not found.dissolved.any()
    assert found.firmness.mean() > 0.99


def test_a_cut_through_one_round_cloud_does_not_come_back_but_a_far_group_does():
    matrix = np.random.default_rng(0).normal(size=(300, 6))
    matrix[:40] += 15
    run = clustered_run(dataset_of(matrix), "kmeans", k=4)
    found, far = stability_of(run), run.result.labels[0]
    assert found.jaccard[far] == 1
    assert np.delete(found.jaccard, far).max() < 0.75
    assert found.firmness[:40].min() == 1 > 0.8 > found.firmness[40:].mean()
    assert stability_of(run.renamed(0, "Kept")) is found
    assert stability_of(merge(run, {0, 1, 2, 3} - {far})).jaccard == pytest.approx([1, 1])


@pytest.mark.parametrize("seed", range(5))
def test_the_overlap_is_the_best_jaccard_index_of_sets(seed):
    own, found = np.random.default_rng(seed).integers(-1, 4, (2, 60)).astype(np.int32)
    sets = [[set(np.flatnonzero(labels == label)) for label in range(4)] for labels in (own, found)]
    expected = [max(len(a & b) / len(a | b) for b in sets[1]) for a in sets[0]]
    assert _matched(own, found, 4, False)[0] == pytest.approx(expected)


def test_a_large_table_is_sampled_and_every_row_gets_a_firmness():
    matrix = blobs(12_000, count=2)[0]
    found = stability_of(clustered_run(dataset_of(matrix), "kmeans", k=2))
    assert found.rows == 10_000
    assert found.firmness.tolist() == [1] * 12_000


def test_stop_ends_the_resampling():
    run, stop = clustered_run(dataset_of(blobs(60)[0]), "kmeans", k=4), Event()
    with job(stop, lambda *_: stop.set()), pytest.raises(Cancelled):
        stability_of(run)
