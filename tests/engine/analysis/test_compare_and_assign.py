import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import datasets, metrics

from engine.analysis.assign import assign_rows
from engine.analysis.comparison import agreement_matrix, compare
from engine.analysis.labelled import labelled_columns
from engine.analysis.narrative import methods_paragraph
from engine.errors import InputError
from engine.methods import METHOD_NAMES, get_method
from tests.engine.runs import blobs, clustered_run, dataset_of, labelled_run, table_of


def test_two_runs_are_compared_by_matched_clusters_and_not_by_their_numbers():
    dataset = dataset_of({"x": range(8)})
    first, second = [0, 0, 0, 1, 1, 1, -1, -1], [1, 1, 0, 0, 0, 0, 2, -1]
    comparison = compare(labelled_run(dataset, first), labelled_run(dataset, second))
    assert comparison.slots.tolist() == [1, 0, 2]
    assert comparison.moved_rows.tolist() == [2, 6]
    assert comparison.ari == pytest.approx(metrics.adjusted_rand_score(first, second))
    assert comparison.cross_table.counts.tolist() == [[1, 2, 0, 0], [3, 0, 0, 0], [0, 0, 1, 1]]
    assert comparison.summary.startswith("2 of 8 rows (25%) changed cluster.")


def test_runs_that_left_out_different_rows_are_compared_on_the_rest():
    columns = {"x": [None, 1, 2, 50, 51, 52], "y": [1, 2, 3, None, 9, 8]}
    by_x = labelled_run(dataset_of(columns, {"y": "ignored"}, missing="drop"), [1, 1, 0, 0, 0])
    by_y = labelled_run(dataset_of(columns, {"x": "ignored"}, missing="drop"), [0, 0, 0, 1, 1])
    comparison = compare(by_x, by_y)
    assert by_x.dataset.rows[comparison.shared_rows].tolist() == [1, 2, 4, 5]
    assert by_y.dataset.rows[comparison.other_shared_rows].tolist() == [1, 2, 4, 5]
    assert (comparison.ari, len(comparison.moved_rows)) == (1, 0)


def test_runs_on_different_tables_have_no_agreement():
    dataset = dataset_of({"x": [0, 1, 5, 6]})
    runs = [labelled_run(dataset, labels) for labels in ([0, 0, 1, 1], [0, 1, 0, 1])]
    runs.append(labelled_run(dataset_of({"x": [3, 4, 8, 9]}), [0, 0, 1, 1]))
    expected = [[1, -0.5, np.nan], [-0.5, 1, np.nan], [np.nan, np.nan, 1]]
    np.testing.assert_allclose(agreement_matrix(runs), expected)
    assert compare(runs[0], runs[2]).ari is None


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_assigning_the_same_file_gives_back_the_same_clusters(method):
    dataset = dataset_of(blobs(150, spread=3)[0], scale="zscore")
    run = clustered_run(dataset, method, **({"k": 4} if get_method(method).parameter("k") else {}))
    assigned = assign_rows(run, dataset.table)
    assert (assigned.result.labels == run.result.labels).all()
    assert "were assigned" in methods_paragraph(assigned)


@pytest.mark.parametrize("method", ["fuzzy", "mixture"])
def test_a_soft_method_gives_new_rows_the_memberships_of_their_twins(method):
    matrix = blobs(600, spread=5)[0]
    run = clustered_run(dataset_of(matrix), method, k=4)
    assigned = assign_rows(run, table_of(matrix[:50]))
    np.testing.assert_allclose(assigned.result.memberships, run.result.memberships[:50], atol=0.02)


def test_new_rows_are_scaled_as_the_old_ones_were_and_join_the_nearest_centre():
    old, new = blobs()[0] * [1, 100, 1], blobs(60, spread=9, seed=1)[0] * [1, 100, 1]
    run = clustered_run(dataset_of(old, scale="minmax"), "kmeans", k=4)
    assigned = assign_rows(run, table_of({"x3": new[:, 2], "x1": new[:, 0], "x2": new[:, 1]}))
    scaled = (new - old.min(axis=0)) / np.ptp(old, axis=0)
    assert (assigned.result.labels == cdist(scaled, run.result.centers).argmin(axis=1)).all()
    assert "may not suit" in assigned.result.notes[1]


def test_clusters_keep_their_numbers_and_names_when_the_new_file_fills_only_one():
    run = clustered_run(dataset_of({"x": [0, 1, 2, 3, 20, 21, 22, 50, 51]}), "kmeans", k=3).renamed(
        1, "Middle"
    )
    assigned = assign_rows(run, table_of({"x": [19, 23]}))
    columns = labelled_columns(assigned)
    assert (columns["cluster"].to_list(), columns["cluster_name"].to_list()) == (["2", "2"], ["Middle"] * 2)
    assert assigned.profiles.sizes.tolist() == [0, 2]
    assert assigned.profiles.sentences[0] == "Holds no rows."


def test_a_new_row_beyond_epsilon_of_every_core_row_is_noise():
    run = clustered_run(dataset_of({"x": [0, 1, 2, 10, 11, 12, 40]}), "dbscan", epsilon=1.5, min_points=3)
    assert assign_rows(run, table_of({"x": [2.5, 2.6, 9.6, 40]})).result.labels.tolist() == [0, -1, 1, -1]
    all_noise = clustered_run(run.dataset, "dbscan", epsilon=0.1, min_points=3)
    assert assign_rows(all_noise, table_of({"x": [1, 2]})).result.labels.tolist() == [-1, -1]


def test_new_rows_follow_a_ring_and_not_its_centre():
    matrix, rings = datasets.make_circles(500, noise=0.03, factor=0.4, random_state=0)
    run = clustered_run(dataset_of(matrix[:400]), "hierarchical", k=2, linkage="single")
    labels = np.concatenate([run.result.labels, assign_rows(run, table_of(matrix[400:])).result.labels])
    assert metrics.adjusted_rand_score(rings, labels) == 1


def test_a_file_without_one_of_the_features_is_refused_by_name():
    run = clustered_run(dataset_of({"age": [1, 2, 8, 9], "income": [1, 2, 8, 9]}), "kmeans", k=2)
    with pytest.raises(InputError, match="income"):
        assign_rows(run, table_of({"age": [3, 4]}))
