import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import metrics

from engine.analysis.labelled import labelled_columns
from engine.analysis.narrative import methods_paragraph
from engine.measures import geometry
from engine.measures.indexes import index_values
from tests.engine.runs import blobs, clustered_run, dataset_of, labelled_run

SEVEN = np.array([[0.0], [2], [4], [10], [12], [20], [24]])
THREE_GROUPS = np.array([0, 0, 0, 1, 1, 2, 2])


def test_the_indexes_give_the_worked_numbers():
    values = index_values(SEVEN, THREE_GROUPS)
    expected = {
        "simplified_silhouette": 0.847343,
        "calinski_harabasz": 53.492063,
        "pbm": 1123.845805,
        "davies_bouldin": 0.268238,
        "dunn": 1.5,
        "dunn_centres": 2.25,
        "sse": 18,
    }
    assert {key: values[key] for key in expected} == pytest.approx(expected, abs=1e-6)
    assert values["alternative_silhouette"] == pytest.approx(1285719.71, abs=0.01)


@pytest.mark.parametrize(("rows", "columns", "count"), [(30, 1, 2), (333, 5, 7), (50, 400, 3), (701, 2, 301)])
def test_scores_equal_scikit_learns_with_noise_left_out(rows, columns, count):
    random = np.random.default_rng(rows)
    labels = random.integers(-1, count, rows)
    matrix = random.normal(size=(rows, columns)) + labels[:, None] % 3
    values = index_values(matrix, labels)
    matrix, labels = matrix[labels >= 0], labels[labels >= 0]
    assert values["silhouette"] == pytest.approx(metrics.silhouette_score(matrix, labels))
    assert values["calinski_harabasz"] == pytest.approx(metrics.calinski_harabasz_score(matrix, labels))
    assert values["davies_bouldin"] == pytest.approx(metrics.davies_bouldin_score(matrix, labels))
    distances, together = cdist(matrix, matrix), labels[:, None] == labels
    assert values["dunn"] == pytest.approx(distances[~together].min() / distances[together].max())


@pytest.mark.parametrize(("scale", "offset"), [(1, 1.8e12), (1e90, 0), (1e-90, 0)])
def test_an_offset_or_a_unit_does_not_change_the_scores(scale, offset):
    keys = ("silhouette", "calinski_harabasz", "davies_bouldin", "dunn", "dunn_centres")
    labels = np.array([0, 0, 1, 1, 1, 2, 2])
    assert index_values(SEVEN * scale + offset, labels, keys) == pytest.approx(
        index_values(SEVEN, labels, keys)
    )


def test_the_silhouette_has_one_value_in_the_plot_the_summary_and_the_file():
    run = clustered_run(dataset_of({"x": [0, 2, 10, 12]}), "kmeans", k=2)
    expected = [9 / 11, 7 / 9, 7 / 9, 9 / 11]
    assert run.scores.silhouette_values == pytest.approx(expected)
    assert labelled_columns(run)["silhouette"].to_list() == pytest.approx(expected)
    assert run.scores.values["silhouette"] == pytest.approx(np.mean(expected))
    assert run.scores.cluster_silhouettes == pytest.approx([np.mean(expected)] * 2)
    assert run.scores.entry("silhouette").text == "0.798"
    assert "was 0.798." in methods_paragraph(run)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [([0, 0, 0, 0], "one cluster"), ([0, 1, 2, 3], "one row in each"), ([-1] * 4, "Every row is noise")],
)
def test_a_score_that_cannot_be_worked_out_is_not_defined(labels, cause):
    run = labelled_run(dataset_of({"x": [0, 2, 10, 12]}), labels)
    assert {key for key, value in run.scores.values.items() if value is not None} <= {"sse"}
    assert run.scores.entry("silhouette").text == "not defined"
    assert cause in run.scores.notes[0]
    assert "silhouette" not in labelled_columns(run)


def test_clusters_of_identical_rows_give_no_infinite_score():
    values = index_values(np.repeat([[0.1], [0.7]], 7, axis=0), np.repeat([0, 1], 7))
    assert (values["silhouette"], values["davies_bouldin"], values["sse"]) == (1, 0, 0)
    assert values["calinski_harabasz"] is values["dunn"] is values["pbm"] is None


def test_rows_without_a_known_group_are_left_out_and_noise_is_a_cluster():
    columns = {"x": [0, 1, 2, 10, 11, 30], "kind": ["a", "a", None, "b", "b", "b"]}
    run = labelled_run(dataset_of(columns, {"kind": "known"}), [0, 0, 0, 1, 1, -1])
    assert run.scores.values["ari"] == pytest.approx(
        metrics.adjusted_rand_score(list("aabbb"), [0, 0, 1, 1, -1])
    )
    assert run.scores.values["accuracy"] == pytest.approx(0.8)
    assert run.scores.cross_table.counts.tolist() == [[2, 0, 0], [0, 2, 1]]
    assert run.scores.cross_table.column_names(run.cluster_name) == ("Cluster 1", "Cluster 2", "Noise")
    assert "leave out 1 row of noise" in run.scores.notes[0]
    assert "1 row without one" in run.scores.notes[1]


def test_a_sampled_score_says_so_and_is_close(monkeypatch):
    matrix, labels = blobs(3000, spread=5)
    labels[:2] = 4
    dataset = dataset_of(matrix)
    exact = labelled_run(dataset, labels).scores
    monkeypatch.setattr(geometry, "_EXACT_WORK", 0)
    monkeypatch.setattr(geometry, "_SAMPLE_WORK", 50_000)
    run = labelled_run(dataset, labels)
    scores = run.scores
    for key in ("silhouette", "simplified_silhouette"):
        assert scores.entry(key).text.endswith("(sampled)")
        assert scores.values[key] == pytest.approx(exact.values[key], abs=0.03)
    assert scores.values["silhouette"] == pytest.approx(scores.silhouette_values.mean())
    assert scores.silhouette_values == pytest.approx(exact.silhouette_values[scores.silhouette_rows], abs=0.1)
    assert scores.entry("dunn").sampled
    assert not scores.entry("davies_bouldin").sampled
    assert "500 of 3,000 rows" in scores.notes[0]
    assert "silhouette" not in labelled_columns(run)


def test_a_method_with_scores_of_its_own_shows_them():
    dataset = dataset_of(blobs()[0])
    fuzzy, mixture = clustered_run(dataset, "fuzzy", k=4), clustered_run(dataset, "mixture", k=4)
    coefficient = np.square(fuzzy.result.memberships).sum(axis=1).mean()
    assert fuzzy.scores.values["partition_coefficient"] == pytest.approx(coefficient)
    assert [entry.key for entry in mixture.scores.entries if entry.group == "method"] == ["bic"]


def test_a_cluster_of_a_stray_row_is_named_with_its_row():
    rows = np.vstack([blobs()[0], [[900, 900, 900]]])
    run = clustered_run(dataset_of(rows), "hierarchical", k=5)
    assert [note.rows for note in run.notes if note.code == "stray_cluster"] == [(240,)]
    assert not clustered_run(dataset_of(rows[:-1]), "hierarchical", k=4).scores.notes
