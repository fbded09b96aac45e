import kmedoids
import numpy as np
import pytest
from scipy.spatial.distance import cdist

import engine
from engine.distances.metrics import METRICS
from engine.running import run_method
from tests.engine.distances.oracles import example


def best_swap(table, medoids):
    """The lowest loss that any one swap gives, by trying them all."""
    return min(
        np.minimum(table[np.delete(medoids, slot)].min(axis=0, initial=np.inf), table).sum(axis=1).min()
        for slot in range(len(medoids))
    )


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("k", [1, 7])
def test_no_swap_lowers_the_loss(metric, k):
    space, table = example(metric)
    result = run_method(space, "medoids", {"k": k, "metric": metric})
    medoids = result.model["medoids"]
    assert result.labels[medoids].tolist() == list(range(k))
    loss = table[medoids[result.labels], np.arange(len(table))].sum()
    assert result.statistics["loss"] == pytest.approx(loss)
    assert best_swap(table, medoids) == pytest.approx(loss)


def test_a_table_larger_than_the_sample_is_as_good_as_fasterpam():
    rows = np.random.default_rng(0).gamma(2, size=(1_500, 4))
    rows = np.vstack([rows, rows[:200]])
    table, result = cdist(rows, rows, "cityblock"), engine.cluster(rows, "medoids", k=6, metric="manhattan")
    assert best_swap(table, result.model["medoids"]) == pytest.approx(result.statistics["loss"])
    peer = np.median([kmedoids.fasterpam(table, 6, random_state=seed, n_cpu=1).loss for seed in range(5)])
    assert result.statistics["loss"] <= 1.001 * peer


def test_a_sampled_search_says_so_and_stays_close():
    rows = np.random.default_rng(1).normal(size=(3_000, 3))
    full, sampled = (engine.cluster(rows, "medoids", k=4, exact_rows=limit) for limit in (3_000, 100))
    assert [[note.code for note in result.notes] for result in (full, sampled)] == [[], ["sampled"]]
    assert sampled.statistics["loss"] <= 1.005 * full.statistics["loss"]


def test_each_frame_shows_medoids_that_are_rows():
    rows, pictures = np.random.default_rng(2).normal(size=(200, 2)), []
    run_method(rows, "medoids", {"k": 5}, lambda frame: frame.snapshot and pictures.append(frame.snapshot()))
    losses = [cdist(rows, picture.centers).min(axis=1).sum() for picture in pictures]
    assert len(losses) > 2
    assert (np.diff(losses) < 0).all()
    assert not cdist(pictures[-1].centers, rows).min(axis=1).any()
