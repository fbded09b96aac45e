from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.stats import chi2_contingency, f_oneway, kruskal

from engine.analysis import amounts
from engine.analysis.categories import MOST_CATEGORIES
from engine.analysis.conclusions import findings
from engine.analysis.frames import marker_frame, profile_frame
from engine.analysis.labelled import export_run, labelled_columns
from engine.analysis.narrative import methods_paragraph, references
from engine.errors import InputError
from engine.prepare.choices import suggested, with_columns, with_steps
from engine.prepare.dataset import prepare
from engine.prepare.settings import Grouping
from engine.support.wording import number_text, percent_text
from tests.engine.runs import blobs, clustered_run, dataset_of, labelled_run, table_of


def typed(dataset, **types):
    specs = [replace(spec, type=types.get(spec.name, spec.type)) for spec in dataset.preparation.columns]
    return prepare(dataset.table, replace(dataset.preparation, columns=tuple(specs)))


def test_profiles_are_in_the_original_units():
    values, labels = blobs(203, spread=6)
    values = values * [1, 1000, 0.01] + [0, 50_000, 0]
    labels[:9] = -1
    profiles = labelled_run(dataset_of(values, scale="zscore"), labels).profiles
    assert (profiles.sizes.tolist(), profiles.noise) == (np.bincount(labels[9:]).tolist(), 9)
    for place, column in enumerate(values.T):
        profile, groups = profiles.columns[f"x{place + 1}"], [column[labels == label] for label in range(4)]
        assert profile.figures == pytest.approx([group.mean() for group in (*groups, column)])
        assert profile.spreads == pytest.approx([group.std(ddof=1) for group in (*groups, column)])
        assert profile.contrasts == pytest.approx((profile.means - column.mean()) / column.std(ddof=1))
        quantiles = [np.quantile(group, amounts.QUANTILE_LEVELS) for group in (*groups, column)]
        assert profile.quantiles == pytest.approx(np.array(quantiles))
        ratio = f_oneway(*groups).statistic * 3 / (194 - 4)
        assert profile.separation == pytest.approx(ratio / (1 + ratio))
    separations = [profile.separation for profile in profiles.features]
    assert separations == sorted(separations, reverse=True)


def test_gaps_and_rows_that_were_left_out_do_not_count():
    dataset = dataset_of({"x": [1, 3, None, 10, 20, None], "y": [1, 1, 1, 9, 9, None]})
    profile = labelled_run(dataset, [0, 0, 0, 1, 1]).profiles.columns["x"]
    assert (profile.figures.tolist(), profile.counts.tolist()) == ([2, 15, 8.5], [2, 2, 4])
    assert profile.quantiles[:, 3].tolist() == [2, 15, 6.5]


def test_large_tables_sample_their_quartiles_but_not_their_extremes_or_the_medians_shown(monkeypatch):
    monkeypatch.setattr(amounts, "_EXACT_CELLS", 0)
    values, labels = blobs(20_000, count=2)
    values[:, 1] = np.exp(values[:, 1] + labels)
    columns = labelled_run(dataset_of(values), labels).profiles.columns
    plain, skewed = columns["x1"], columns["x2"]
    expected = np.quantile(values[labels == 1, 0], amounts.QUANTILE_LEVELS)
    assert (plain.sampled, plain.statistic, skewed.sampled, skewed.statistic) == (
        True,
        "mean",
        False,
        "median",
    )
    assert plain.quantiles[1] == pytest.approx(expected, abs=0.2)
    assert (plain.quantiles[1, [0, -1]] == expected[[0, -1]]).all()
    assert skewed.figures[1:] == pytest.approx([np.median(values[labels == 1, 1]), np.median(values[:, 1])])


def test_one_wild_value_does_not_hide_what_a_column_explains():
    values, labels = blobs(200, count=2)
    values[0, 0] = 1e6
    profile = labelled_run(dataset_of(values), labels).profiles.features[0]
    assert (profile.name, profile.statistic) == ("x1", "median")


@pytest.mark.parametrize(("scale", "offset"), [(1e200, 0), (1e-200, 0), (1, 1.8e12)])
def test_huge_tiny_and_offset_values_keep_their_spread(scale, offset):
    lines = np.array([[0.0, 2, 10, 12], [7, 7, 7, 7]]) * scale + offset
    moments = amounts.moments_of(lines, np.array([0, 0, 1, 1], np.int32), 2)
    assert moments.spreads[:, :2] / scale == pytest.approx(np.array([[2**0.5] * 2, [0, 0]]))
    assert moments.separation == pytest.approx([100 / 104, 0])
    assert (moments.contrasts[1] == 0).all()


def test_only_unused_columns_are_tested_and_as_scipy_does():
    random = np.random.default_rng(0)
    labels = np.arange(300) % 3
    spend, churn = random.poisson(20 + labels), random.random(300) < 0.1 + 0.25 * labels
    columns = {"x": labels + random.random(300), "spend": spend, "churn": np.where(churn, "Yes", "No")}
    run = labelled_run(dataset_of(columns, {"spend": "ignored", "churn": "ignored"}), labels)
    found = {name: profile.difference for name, profile in run.profiles.columns.items()}
    table = [np.bincount(labels[side]) for side in (churn, ~churn)]
    assert found.keys() == {"x", "spend", "churn"} and found["x"] is None
    assert found["spend"].p == pytest.approx(kruskal(*(spend[labels == at] for at in range(3))).pvalue)
    assert found["churn"].p == pytest.approx(chi2_contingency(table).pvalue)
    assert f"{churn[labels == 2].mean():.0%} in Cluster 3" in next(findings(run))
    line = profile_frame(run.renamed(1, "p")).filter(Column="churn", Category="Yes").row(0, named=True)
    assert (line["p (2)"], line["p"]) == pytest.approx((churn[labels == 1].mean(), found["churn"].p))


def test_answers_and_orders_are_told_as_shares_never_as_means():
    columns = {
        "tasty": ["Yes"] * 19 + ["No"] * 21,
        "visits": ["high"] * 16 + ["medium"] * 6 + ["low"] * 18,
    }
    profiles = labelled_run(
        typed(dataset_of(columns), tasty="yesno", visits="order"), [0] * 20 + [1] * 20
    ).profiles
    assert profiles.sentences == (
        "Tasty mostly “Yes” (95% against 48% overall) and high visits (100% at “medium” or above, against "
        "55%).",
        "Tasty never “Yes” (0% against 48% overall) and low visits (90% at “low”, against 45%).",
    )
    assert profiles.suggested_names == ("Tasty, high visits", "Not tasty, low visits")


def test_dates_and_durations_are_written_as_people_write_them():
    columns = {
        "joined": ["2020-01-01", "2020-01-03", "2024-01-01", "2024-01-03"],
        "lap": ["0:01:00"] * 2 + ["0:03:00"] * 2,
    }
    sentence = labelled_run(dataset_of(columns), [0, 0, 1, 1]).profiles.sentences[0].lower()
    assert "early joined (2020-01-02 against 2022-01-01" in sentence and "short lap (0:01:00" in sentence


def test_places_on_both_sides_of_the_date_line_lie_together():
    columns = {
        "town": list("ABCDEF"),
        "lat": [-17.0, -17.1, -17.2, -40, -40.1, -40.2],
        "lon": [179, 180, -179] * 2,
    }
    dataset = typed(dataset_of(columns, {"town": "name"}), lat="latitude", lon="longitude")
    profiles = labelled_run(dataset, [0, 0, 0, 1, 1, 1]).profiles
    assert profiles.sentences[0].startswith("In the north, around B (17.1° S, 180.0° ")
    assert profiles.sentences[0].endswith("within 107 km.") and profiles.suggested_names == ("North", "South")


def test_a_wide_table_lists_the_columns_that_mark_each_cluster():
    labels = np.arange(90) % 3
    values = np.random.default_rng(0).normal(size=(90, 80))
    values[labels == 1, 40] += 4
    values[labels == 2, 7] -= 4
    markers = marker_frame(labelled_run(dataset_of(values), labels))
    assert markers.filter(Cluster="Cluster 2")["Column"][0] == "x41"
    assert "x8" in markers.filter(Cluster="Cluster 3")["Column"]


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
        "Plan mostly “basic” (90% against 45% overall).",
        "Plan always “plus” (100% against 55% overall).",
    )
    assert {each.name: each.separation for each in profiles.features} == pytest.approx(
        {"plan": 9 / 11, "region": 0}
    )


def test_categories_that_were_not_features_are_shared_out_too():
    columns = {
        "x": [0.5] * 300 + [9.5] * 300,
        "region": ["North"] * 150 + ["South"] * 50 + [None] * 100 + ["South"] * 300,
        "shop": [f"shop {'abcdefgh'[row % 8]}{'stuvwxyz'[row // 8 % 8]}" for row in range(600)],
    }
    dataset = dataset_of(columns, {"region": "ignored", "shop": "known"})
    profiles = labelled_run(dataset, [0] * 300 + [1] * 300).profiles
    region, shop = profiles.unused
    assert region.levels == ("South", "North")
    assert region.shares == pytest.approx(np.array([[0.25, 0.75], [1, 0], [0.7, 0.3]]))
    assert shop.levels[MOST_CATEGORIES:] == ("All others",)
    assert shop.shares.sum(axis=1) == pytest.approx([1, 1, 1])
    assert "region" not in profiles.sentences[0]


def test_typical_rows_are_central_and_borderline_rows_lie_towards_another_cluster():
    dataset = dataset_of({"x": [50, 0, 1, 2, 3, 5, 9, 10, 12]})
    labels = [-1, 0, 0, 0, 0, 0, 1, 1, 1]
    profiles = labelled_run(dataset, labels).profiles
    assert [rows.tolist() for rows in profiles.typical_rows] == [[3, 4, 2, 1, 5], [7, 6, 8]]
    assert [rows[0] for rows in profiles.borderline_rows] == [5, 6]
    unsure = labelled_run(dataset, labels, confidence=np.array([0, 1, 0.6, 1, 1, 1, 1, 0.7, 1])).profiles
    assert [rows[0] for rows in unsure.borderline_rows] == [2, 7]


def test_a_run_of_nothing_but_noise_can_be_described_and_exported():
    run = labelled_run(dataset_of({"x": [0, 5, 9], "kind": ["a", "b", "a"]}, {"kind": "known"}), [-1] * 3)
    assert (run.profiles.sentences, run.profiles.noise, run.rules) == ((), 3, None)
    assert labelled_columns(run)["cluster"].to_list() == ["noise"] * 3
    assert "every row is noise" in methods_paragraph(run)


def test_thousands_of_clusters_are_all_described():
    run = labelled_run(dataset_of({"x": np.arange(6000.0)}), np.arange(6000) // 2)
    assert run.profiles.features[0].means[:-1] == pytest.approx(np.arange(3000) * 2 + 0.5)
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
    assert "1963" in methods_paragraph(run) and "Gagolewski" not in methods_paragraph(run)
    assert not any("Genie" in source for source in references(run))


def test_a_reconstructed_method_is_not_put_down_to_its_authors():
    run = clustered_run(dataset_of(blobs()[0]), "selective", k=4)
    assert "Liu and Fan" in methods_paragraph(run) and "reconstruct" in methods_paragraph(run)


def test_the_methods_paragraph_gives_what_is_needed_to_repeat_the_run():
    run = clustered_run(dataset_of(blobs()[0], scale="zscore"), "kmeans", seed=17)
    paragraph = methods_paragraph(run)
    assert paragraph.startswith(run.dataset.description)
    for fact in ("Lloyd", "(k) = 4, chosen automatically", "seed = 17", "60, 60, 60 and 60 rows"):
        assert fact in paragraph
    assert references(run)[2].startswith("Lloyd, S. P. (1982)") and references(run)[2].endswith("129-137.")
    assert references(run)[-1].startswith("Rousseeuw, P. J. (1987)")


def test_the_items_of_a_scale_are_kept_apart_and_not_tested():
    values, labels = blobs(count=2)
    table = table_of(values)
    working, steps = with_steps(table, suggested(table), derived=(("scale", "mean(x1, x2)"),))
    roles = {
        name: {"role": "feature" if name == "scale" else "ignored"} for name in ("x1", "x2", "x3", "scale")
    }
    profiles = labelled_run(prepare(working, with_columns(working.table, steps, roles)), labels).profiles
    assert [(each.name, each.difference) for each in profiles.ingredients] == [("x1", None), ("x2", None)]
    assert [each.name for each in profiles.unused] == ["x3"]


def test_labels_go_back_onto_the_purchases(tmp_path):
    table = table_of({"customer": ["ann", "bob", "ann", None, "cy", "bob"], "spend": [1, 90, 2, 5, 3, 80]})
    working, steps = with_steps(table, suggested(table), per=Grouping("customer"))
    run = labelled_run(prepare(working, steps), [0, 1, 0])
    export_run(tmp_path / "purchases.csv", run, onto_source=True)
    assert pl.read_csv(tmp_path / "purchases.csv")["cluster"].to_list() == [1, 2, 1, None, 1, 2]
    export_run(tmp_path / "customers.xlsx", run)
    sheets = pl.read_excel(tmp_path / "customers.xlsx", sheet_id=0)
    assert list(sheets)[:2] == ["Data", "Profiles"] and sheets["Data"].height == 3


def test_a_trait_never_rests_on_medians_that_hardly_differ():
    noise = np.random.default_rng(0).normal(0, 0.05, 300)
    amount = np.repeat([3.5, 3.5, 9.0], [130, 110, 60]) + noise
    run = labelled_run(dataset_of({"amount": amount}), np.repeat([0, 1, 2], [130, 110, 60]))
    assert run.profiles.columns["amount"].statistic == "median"
    assert ["Low amount" in text or "High amount" in text for text in run.profiles.sentences] == [
        False,
        False,
        True,
    ]


def test_a_cluster_between_the_others_is_called_middling():
    labels = np.repeat([0, 1, 2], 30)
    run = labelled_run(dataset_of({"size": 10.0 * labels + np.tile([-0.5, 0, 0.5], 30)}), labels)
    assert run.profiles.suggested_names == ("Low size", "Middling size", "High size")


def test_a_place_is_named_by_its_most_central_town_with_that_town_s_own_position():
    north = np.concatenate([np.linspace(40, 44, 21), np.linspace(45, 49, 21)])
    table = table_of({"town": [f"T{at}" for at in range(42)], "lat": north, "lon": 10 + north % 0.4 / 100})
    run = clustered_run(prepare(table, suggested(table)), "hierarchical", k=2)
    told = " ".join(run.profiles.sentences)
    assert "T10 (42.0° N, 10.0° E)" in told and "T31 (47.0° N, 10.0° E)" in told


@pytest.mark.parametrize(("method", "settings"), [("medoids", {"metric": "braycurtis"}), ("latent", {})])
def test_nothing_is_said_of_scaling_or_filling_that_the_method_never_saw(method, settings):
    values = np.exp(blobs(90, count=2)[0] / 8)
    values[3, 1] = np.nan
    dataset = dataset_of(values, scale="minmax", log_skewed=True)
    run = clustered_run(dataset, method, k=2, **settings)
    told = " ".join([methods_paragraph(run), *run.notes])
    assert "The analysis used 90 rows" in told and "x2 is blank in 1 row. Gaps were passed over" in told
    assert not any(words in told for words in ("filled from", "log-transformed", "scaled to run"))
    assert "not_scaled" in [note.code for note in run.notes]
    assert "scaled to run" in methods_paragraph(clustered_run(dataset, "kmeans", k=2))


def test_the_methods_paragraph_tells_of_codes_and_says_nothing_twice():
    values = np.random.default_rng(0).integers(1, 6, (60, 3))
    values[::9, 0] = 999
    table = table_of({f"q{at}": line for at, line in enumerate(values.T)})
    paragraph = methods_paragraph(clustered_run(prepare(table, suggested(table)), "auto"))
    sentences = paragraph.split(". ")
    assert "999 lies well outside" in paragraph and len(set(sentences)) == len(sentences)


def test_clusters_with_the_same_leading_traits_are_told_apart():
    labels = np.repeat([0, 1, 2], [20, 20, 160])
    noise = np.random.default_rng(0).normal(0, 0.1, (3, 200))
    columns = {"a": 9.5 * (labels < 2) + noise[0], "b": 9.5 * (labels < 2) + noise[1]}
    columns["c"] = np.array([1, -1, 0])[labels] + 10 * noise[2]
    first, second, _ = labelled_run(dataset_of(columns), labels).profiles.brief_sentences
    assert "high c" in first and "low c" in second
