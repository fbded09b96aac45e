"""The ensembles as a user meets them: first click, own partitions, awkward tables, frames and new cuts."""

from dataclasses import replace
from threading import Event

import numpy as np
import pytest

import engine
from engine.algorithms.ensemble import members, votes
from engine.algorithms.ensemble import result as finishing
from engine.algorithms.ensemble.pool import MemberPool
from engine.errors import Cancelled
from engine.jobs import job
from engine.methods import METHOD_GROUPS
from engine.running import run_method
from tests.engine.algorithms.ensemble.dense_ensembles import (
    WORKED,
    groups,
    same_partition,
    voronoi_partitions,
)

METHODS = METHOD_GROUPS["Ensembles"]
WITH_TREES = ("dependability", "evidence", "stability", "validated", "crowd")


@pytest.fixture
def pool():
    with MemberPool().in_use():
        yield


@pytest.fixture
def fits(monkeypatch):
    """Grows by one for each member that is fitted."""
    calls, fit = [], members.fit_member
    monkeypatch.setattr(members, "fit_member", lambda *arguments: calls.append(1) or fit(*arguments))
    return calls


def assert_sound(result, rows):
    assert result.memberships.shape == (rows, result.cluster_count)
    assert result.memberships.sum(axis=1) == pytest.approx(1)
    assert ((result.confidence >= 0) & (result.confidence <= 1)).all()
    ensemble = result.ensemble
    assert ensemble.members.shape == (len(ensemble.member_names), rows)
    assert len(ensemble.quality) == len(ensemble.diversity) == len(ensemble.kept) == len(ensemble.members)
    for values in (ensemble.quality, ensemble.diversity, ensemble.coassociation):
        assert ((values > -1e-9) & (values < 1 + 1e-9)).all()


@pytest.mark.parametrize("method", METHODS)
def test_the_first_click_finds_clear_groups_and_says_how_many(method):
    matrix, truth = groups(columns=5)
    result = engine.cluster(matrix, method)
    assert same_partition(result.labels, truth)
    assert result.notes[0].startswith("Clusters (k) was set to 3")
    assert result.ensemble.lifetimes.argmax() == result.settings["k"] == 3
    assert_sound(result, len(matrix))


@pytest.mark.parametrize(
    "options", [{"algorithms": "mixed"}, {"row_share": 0.5}, {"feature_share": 0.7}, {"min_k": 3, "max_k": 5}]
)
def test_other_kinds_of_member_find_the_groups(options):
    matrix, truth = groups(columns=3)
    result = engine.cluster(np.hstack([matrix, matrix]), "dependability", k=3, **options)
    assert same_partition(result.labels, truth)
    kinds = {name.split(",")[0] for name in result.ensemble.member_names}
    assert len(kinds) == (6 if "algorithms" in options else 1)
    if "min_k" in options:
        assert set(result.ensemble.members.max(axis=1) + 1) == {3, 4, 5}


def test_a_large_table_is_labelled_whole_by_members_fitted_to_samples():
    matrix, truth = groups((1500, 1000, 500))
    result = engine.cluster(matrix, "crowd", k=3, size=6, diversity=0)
    assert same_partition(result.labels, truth)
    assert all(
        len(set(labels[truth == 0]) & set(labels[truth == 1])) == 0 for labels in result.ensemble.members
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "matrix",
    [np.ones((1, 2)), np.ones((9, 2)), np.array([[0.0], [1.0]]), np.eye(4, 30), np.arange(40.0)[:, None] % 3],
    ids=["one row", "identical rows", "two rows", "wide", "ties"],
)
def test_awkward_tables_give_a_sound_result(method, matrix):
    result = engine.cluster(matrix, method, size=6)
    assert_sound(result, len(matrix))
    assert len(np.unique(np.column_stack([matrix, result.labels]), axis=0)) == len(np.unique(matrix, axis=0))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("scale", "offset"), [(1e90, 0), (1e-90, 0), (1, 1.8e12)])
def test_units_and_offsets_do_not_matter(method, scale, offset):
    matrix, truth = groups()
    assert same_partition(engine.cluster(matrix * scale + offset, method, k=3, size=12).labels, truth)


@pytest.mark.parametrize("method", METHODS)
def test_a_seed_gives_one_result_on_any_number_of_cores(method, monkeypatch):
    matrix, results = np.random.default_rng(0).normal(size=(400, 3)), []
    for cores in "13":
        monkeypatch.setenv("CLUSTER_STUDIO_THREADS", cores)
        results.append(engine.cluster(matrix, method, k=4, size=10, seed=5).memberships)
    assert (results[0] == results[1]).all()


@pytest.mark.parametrize("method", METHODS)
def test_own_partitions_give_the_same_clusters_in_any_row_order(method):
    partitions, points = voronoi_partitions(0)
    order = np.random.default_rng(0).permutation(len(points))
    labels = engine.cluster(points, method, k=4, members=partitions).labels
    assert same_partition(
        labels[order], engine.cluster(points[order], method, k=4, members=partitions[order]).labels
    )


@pytest.mark.parametrize(
    "partitions",
    [WORKED * 10**15, WORKED * -1, WORKED.astype(float), WORKED.astype(str).tolist(), WORKED.astype(object)],
)
def test_own_partitions_may_use_any_labels(partitions):
    labels = engine.cluster(None, "dependability", k=3, members=partitions).labels
    assert labels.tolist() == [1, 1, 1, 1, 2, 2, 1, 2] + [0] * 8


@pytest.mark.parametrize("blank", [-1, np.nan, None, ""])
@pytest.mark.parametrize("method", ["dependability", "evidence", "stability", "graph", "selective"])
def test_rows_without_a_label_are_not_put_together(method, blank):
    truth = np.arange(20) % 2
    gappy = [blank if row < 8 else label for row, label in enumerate(truth)]
    result = engine.cluster(
        None, method, k=2, members=list(zip(truth, truth, gappy, gappy, gappy, strict=True))
    )
    assert same_partition(result.labels, truth)
    assert result.confidence == pytest.approx(1)
    assert any("empty cell" in note for note in result.notes)


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("evidence", {"members": WORKED.T}, "have 3 rows and the data has 16"),
        ("evidence", {"members": [[1, 2], [1]]}, "must be a table"),
        ("evidence", {"members": "abc"}, "must be a table"),
        ("evidence", {"members": WORKED / 7}, "Partition 1 holds fractions"),
        ("evidence", {"members": np.full((16, 1), np.inf)}, "Partition 1 holds fractions"),
        ("evidence", {"members": np.full((16, 1), np.nan)}, "Partition 1 is empty"),
        ("evidence", {"members": np.zeros((16, 501))}, "limit is 500"),
        ("evidence", {"members": WORKED, "k": 9}, "only 7 distinct groups"),
        ("graph", {"members": WORKED, "k": 9}, "only 7 distinct groups"),
        ("evidence", {"min_k": 5, "max_k": 3}, "above their most"),
        ("stability", {"count": 3, "threshold": 0.5}, "not both"),
    ],
)
def test_unusable_settings_are_refused_with_the_cause(method, settings, message):
    with pytest.raises(engine.InputError, match=message):
        engine.cluster(np.arange(16.0), method, **settings)


@pytest.mark.parametrize("method", ["dependability", "evidence", "graph"])
def test_a_few_rough_partitions_of_many_rows_suggest_their_true_k(method):
    random, truth = np.random.default_rng(0), np.arange(3000) % 3
    rough = np.where(random.random((3, 3000)) < 0.2, random.integers(3, size=(3, 3000)), truth)
    assert engine.cluster(None, method, members=rough.T).cluster_count == 3


def test_without_features_validated_refuses_and_selective_says_what_it_did():
    with pytest.raises(engine.InputError, match="needs features"):
        engine.cluster(None, "validated", members=WORKED)
    assert "no features" in engine.cluster(None, "selective", members=WORKED).notes[-1]


@pytest.mark.parametrize("seed", range(4))
def test_a_coarse_first_candidate_does_not_shut_out_the_crowd(seed):
    result = engine.cluster(groups(columns=5)[0], "crowd", k=3, size=12, seed=seed)
    assert result.ensemble.kept.sum() >= 6 and "short" not in result.notes[-1]


def test_a_crowd_that_cannot_be_filled_says_so():
    result = engine.cluster(groups()[0], "crowd", k=3, size=4, diversity=0.9)
    assert result.ensemble.kept.tolist() == [True, False, False]
    assert "1 of 80 candidates" in result.notes[-1]
    assert "short" in result.notes[-1]


def test_a_cut_through_a_tie_is_pointed_out_until_the_tree_is_cut_again():
    result = engine.cluster(None, "evidence", k=2, members=np.arange(12) % 3)
    assert "tie" in result.notes[0]
    assert engine.recut(result, None, 3).notes == ()


def test_members_are_reused_until_the_data_or_their_settings_change(fits, pool):
    matrix, _ = groups()
    engine.cluster(matrix, "dependability", size=5)
    engine.cluster(matrix.copy(), "dependability", size=5, k=4, theta=1)
    engine.cluster(matrix, "graph", size=5)
    assert len(fits) == 5
    engine.cluster(matrix, "graph", size=5, seed=1)
    matrix[77, 1] += 1e-9
    engine.cluster(matrix, "graph", size=5)
    assert len(fits) == 15


def test_old_members_are_let_go(fits, pool):
    for seed in (0, 1, 2, 3, 4, 0):
        engine.cluster(groups()[0], "evidence", size=1, seed=seed)
    assert len(fits) == 6


@pytest.mark.parametrize("method", WITH_TREES)
def test_a_new_cut_equals_a_run_with_that_k(method):
    partitions, points = voronoi_partitions(1)
    settings = {"members": partitions} | ({"part": "diverse"} if method == "validated" else {})
    result = engine.cluster(points, method, **settings)
    reopened = replace(result, ensemble=replace(result.ensemble, members=result.ensemble.members.copy()))
    expected = engine.cluster(points, method, k=6, **settings)
    for cut in (engine.recut(result, points, 6), engine.recut(reopened, None, 6)):
        assert (cut.labels == expected.labels).all()
        np.testing.assert_allclose(cut.memberships, expected.memberships, atol=1e-12)
        np.testing.assert_allclose(cut.ensemble.coassociation, expected.ensemble.coassociation, atol=1e-12)
        assert not any(note.startswith("Clusters (k)") for note in cut.notes)


@pytest.mark.parametrize("k", [1, 16])
def test_the_tree_can_be_cut_at_either_end(k):
    cut = engine.recut(engine.cluster(None, "dependability", members=WORKED), None, k)
    assert cut.cluster_count == k
    assert_sound(cut, 16)


@pytest.mark.parametrize("method", METHODS)
def test_a_sampled_consensus_says_so_and_labels_every_row(method, monkeypatch):
    monkeypatch.setattr(votes, "EXACT_PATTERNS", 200)
    monkeypatch.setattr(finishing, "EXACT_PATTERNS", 200)
    matrix, truth = groups((400, 300, 200), columns=8)
    result = engine.cluster(matrix, method, k=3, size=12, min_k=3, max_k=20)
    assert same_partition(result.labels, truth)
    assert any("built on a sample of" in note for note in result.notes)
    if method in WITH_TREES:
        assert result.leaf_count == len(result.linkage) + 1 <= 200
        assert_sound(engine.recut(result, matrix, 5), len(matrix))


@pytest.mark.parametrize("method", METHODS)
def test_the_ensemble_fills_in_live(method):
    matrix, frames = np.random.default_rng(0).normal(size=(200, 3)), []
    result = run_method(
        matrix, method, {"size": 9}, lambda f: frames.append((f, f.snapshot and f.snapshot()))
    )
    progress = [frame.progress for frame, _ in frames]
    assert progress == sorted(progress)
    arrivals = [shot for frame, shot in frames if frame.message.startswith("Member ")]
    assert len(arrivals) == (result.ensemble.kept.sum() if method == "crowd" else 9)
    for index, shot in enumerate(arrivals):
        assert (shot.labels == result.ensemble.members[index]).all()
        assert (
            len(shot.ensemble.quality) == len(shot.ensemble.diversity) == len(shot.ensemble.members) > index
        )
        assert shot.ensemble.coassociation.shape == (200, 200)


def test_a_stopped_run_leaves_no_half_made_members():
    matrix, stop = groups()[0], Event()
    with job(stop), pytest.raises(Cancelled):
        run_method(matrix, "evidence", {}, lambda frame: frame.progress > 0.1 and stop.set())
    assert len(engine.cluster(matrix, "evidence").ensemble.member_names) == 30
