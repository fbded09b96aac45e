import numpy as np
import pytest
from scipy.stats import f_oneway

from engine.analysis import features
from engine.analysis.categories import MOST_CATEGORIES
from engine.analysis.labelled import labelled_columns
from engine.analysis.narrative import methods_paragraph, references
from engine.errors import InputError
from engine.support.wording import number_text, percent_text
from tests.engine.runs import blobs, clustered_run, dataset_of, labelled_run


def test_profiles_are_in_the_original_units():
    values, labels = blobs(203, spread=6)
    values = values * [1, 1000, 0.01] + [0, 50_000, 0]
    labels[:9] = -1
    profiles = labelled_run(dataset_of(values, scale="zscore"), labels).profiles
    groups = [values[labels == label] for label in range(4)]
    assert (profiles.sizes.tolist(), profiles.noise) == ([len(group) for group in groups], 9)
    assert profiles.means == pytest.approx(np.array([group.mean(axis=0) for group in groups]))
    assert profiles.spreads == pytest.approx(np.array([group.std(axis=0, ddof=1) for group in groups]))
    assert profiles.z_scores == pytest.approx((profiles.means - values.mean(0)) / values.std(0, ddof=1))
    quantiles = [np.quantile(group, features.QUANTILE_LEVELS, axis=0).T for group in groups]
    assert profiles.quantiles == pytest.approx(np.array(quantiles))
    ratios = f_oneway(*groups).statistic * 3 / (194 - 4)
    assert profiles.separation == pytest.approx(ratios / (1 + ratios))
    assert [name for name, _ in profiles.ranking] == [f"x{place + 1}" for place in np.argsort(-ratios)]


def test_quantiles_of_a_large_table_are_sampled_but_its_extremes_are_exact(monkeypatch):
    monkeypatch.setattr(features, "_EXACT_CELLS", 0)
    values, labels = blobs(20_000, count=2)
    summary = features.summarise_features(values, labels, 2)
    expected = np.quantile(values[labels == 1], features.QUANTILE_LEVELS, axis=0).T
    assert summary.quantiles_sampled
    assert summary.quantiles[1] == pytest.approx(expected, abs=0.2)
    assert (summary.quantiles[1][:, [0, -1]] == expected[:, [0, -1]]).all()


@pytest.mark.parametrize(("scale", "offset"), [(1e200, 0), (1e-200, 0), (1, 1.8e12)])
def test_huge_tiny_and_offset_values_keep_their_spread(scale, offset):
    values = np.array([[0.0, 7], [2, 7], [10, 7], [12, 7]]) * scale + offset
    summary = features.summarise_features(values, np.array([0, 0, 1, 1], np.int32), 2)
    assert summary.spreads / scale == pytest.approx(np.array([[2**0.5, 0]] * 2))
    assert summary.separation == pytest.approx([100 / 104, 0])
    assert (summary.z_scores[:, 1] == 0).all()


def test_each_cluster_gets_a_plain_sentence():
    columns = {
        "income": [96_000, 94_842, 20_000, 19_866, 50_000, 65_354],
        "basket": [210, 214, 50, 52, 40, 46],
        "flat": [1] * 6,
    }
    sentences = labelled_run(dataset_of(columns, scale="zscore"), [0, 0, 1, 1, 2, 2]).profiles.sentences
    assert (
        sentences[0]
        == "High basket (212 against 102 overall) and high income (95,421 against 57,677 overall)."
    )
    assert sentences[2] == "Low basket (43 against 102 overall)."


def test_a_cluster_that_does_not_stand_out_is_not_given_traits():
    dataset = dataset_of({"x": [-1, 1, -9, 9]})
    assert set(labelled_run(dataset, [0, 0, 1, 1]).profiles.sentences) == {
        "Near the average on every feature."
    }
    assert labelled_run(dataset, [0] * 4).profiles.sentences == ("Holds every row.",)


def test_numbers_in_sentences_keep_the_digits_that_matter():
    assert [number_text(1.462, 0.18), number_text(-0.01, 0.2), number_text(1.8e12 + 11, 1.2)] == [
        "1.5",
        "0.0",
        "1,800,000,000,011",
    ]
    assert [number_text(0.00123, 0.0004), number_text(2.5e90, 3e89)] == ["0.0012", "2.5e+90"]
    assert [percent_text(share) for share in (0.001, 0.5, 0.999, 1)] == [
        "under 1%",
        "50%",
        "over 99%",
        "100%",
    ]


def test_a_table_of_categories_alone_is_described_by_them():
    columns = {"plan": ["basic"] * 9 + ["plus"] * 11, "region": ["North", "South"] * 10}
    profiles = labelled_run(dataset_of(columns), [0] * 10 + [1] * 10).profiles
    assert profiles.sentences == (
        "Mostly plan “basic” (90% against 45% overall).",
        "Always plan “plus” (100% against 55% overall).",
    )
    assert profiles.means.shape == (2, 0)
    assert dict(profiles.ranking) == pytest.approx({"plan": 9 / 11, "region": 0})


def test_categories_that_were_not_features_are_shared_out_too():
    columns = {
        "x": [0.5] * 300 + [9.5] * 300,
        "region": ["North"] * 200 + [None] * 100 + ["South"] * 300,
        "shop": [f"shop {'abcde'[row % 5]}{'vwxyz'[row // 5 % 5]}" for row in range(600)],
    }
    dataset = dataset_of(columns, {"region": "ignored", "shop": "known"})
    profiles = labelled_run(dataset, [0] * 300 + [1] * 300).profiles
    shop, region = profiles.categories
    assert region.categories == ("South", "North", "(empty)")
    assert region.shares == pytest.approx(np.array([[0, 2 / 3, 1 / 3], [1, 0, 0]]))
    assert shop.categories[MOST_CATEGORIES:] == ("All others",)
    assert shop.shares.sum(axis=1) == pytest.approx([1, 1])
    assert "region" not in profiles.sentences[0]


def test_typical_rows_are_central_and_doubtful_rows_lie_towards_another_cluster():
    dataset = dataset_of({"x": [50, 0, 1, 2, 3, 5, 9, 10, 12]})
    labels = [-1, 0, 0, 0, 0, 0, 1, 1, 1]
    profiles = labelled_run(dataset, labels).profiles
    assert [rows.tolist() for rows in profiles.typical_rows] == [[3, 4, 2, 1, 5], [7, 6, 8]]
    assert [rows[0] for rows in profiles.doubtful_rows] == [5, 6]
    unsure = labelled_run(dataset, labels, confidence=np.array([0, 1, 0.6, 1, 1, 1, 1, 0.7, 1])).profiles
    assert [rows[0] for rows in unsure.doubtful_rows] == [2, 7]


def test_a_run_of_nothing_but_noise_can_be_described_and_exported():
    run = labelled_run(dataset_of({"x": [0, 5, 9], "kind": ["a", "b", "a"]}, {"kind": "known"}), [-1] * 3)
    assert (run.profiles.sentences, run.profiles.noise, run.profiles.means.shape) == ((), 3, (0, 1))
    assert labelled_columns(run)["cluster"].to_list() == ["noise"] * 3
    assert "every row is noise" in methods_paragraph(run)


def test_thousands_of_clusters_are_all_described():
    run = labelled_run(dataset_of({"x": np.arange(6000.0)}), np.arange(6000) // 2)
    assert run.profiles.means[:, 0] == pytest.approx(np.arange(3000) * 2 + 0.5)
    assert len(run.profiles.sentences) == 3000
    assert "3,000 clusters of 2 rows" in methods_paragraph(run)


def test_labels_land_on_their_own_rows_when_some_are_left_out():
    dataset = dataset_of({"x": [None, 1, 2, None, 50, 51, None]}, missing="drop")
    columns = labelled_columns(clustered_run(dataset, "fuzzy", k=2).renamed(1, " Big  spenders "))
    assert list(columns) == [
        "cluster",
        "cluster_name",
        "membership_1",
        "membership_2",
        "confidence",
        "silhouette",
    ]
    assert columns["cluster"].to_list() == [None, "1", "1", None, "2", "2", None]
    assert columns["cluster_name"].to_list()[2:5] == ["Cluster 1", None, "Big spenders"]
    assert columns["membership_2"].round(2).to_list() == [None, 0, 0, None, 1, 1, None]


def test_the_file_tells_core_border_and_noise_rows_apart():
    run = clustered_run(dataset_of({"x": [0, 1, 2, 10, 11, 12, 40]}), "dbscan", epsilon=1.5, min_points=3)
    columns = labelled_columns(run)
    assert columns["row_type"].to_list() == ["border", "core", "border"] * 2 + ["noise"]
    assert (columns["cluster"][6], columns["silhouette"][6]) == ("noise", None)


def test_a_cluster_can_be_renamed_recoloured_and_put_back():
    run = labelled_run(dataset_of({"x": [0, 1, 9]}), [0, 0, 1])
    changed = run.renamed(0, "a <b & c").recoloured(1, "#AABB00")
    assert [changed.cluster_name(label) for label in (0, 1, -1)] == ["a <b & c", "Cluster 2", "Noise"]
    assert changed.colours == ("", "#aabb00")
    assert changed.renamed(0, "Cluster 1").names == run.names == ("", "")
    with pytest.raises(InputError, match="colour"):
        run.recoloured(0, "red")
    with pytest.raises(InputError, match="Noise"):
        run.renamed(-1, "Odd")


def test_only_the_linkage_that_was_used_is_cited():
    run = clustered_run(dataset_of(blobs()[0]), "hierarchical", k=4, linkage="ward")
    assert "(Ward, 1963)" in methods_paragraph(run)
    assert len(references(run)) == 2


def test_a_reconstructed_method_is_not_put_down_to_its_authors():
    run = clustered_run(dataset_of(blobs()[0]), "selective", k=4)
    assert "(after Liu and Fan, 2012)" in methods_paragraph(run)


def test_the_methods_paragraph_gives_what_is_needed_to_repeat_the_run():
    run = clustered_run(dataset_of(blobs()[0], scale="zscore"), "kmeans", seed=17)
    paragraph = methods_paragraph(run)
    assert paragraph.startswith(run.dataset.description)
    for fact in ("Lloyd, 1982", "(k) = 4, chosen automatically", "seed = 17", "60, 60, 60 and 60 rows"):
        assert fact in paragraph
    assert references(run)[0].startswith("Lloyd (1982)")
    assert references(run)[-1].startswith("Rousseeuw (1987)")
