"""Tables as users bring them: skewed money, categories, strays and rare groups."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score

import engine
from engine.algorithms.auto.all_rows import is_sound
from engine.algorithms.auto.partitions import rand_indexes
from engine.algorithms.auto.small_kmeans import small_kmeans
from engine.analysis.assign import assign_rows
from engine.analysis.narrative import methods_paragraph
from engine.analysis.own_values import own_view
from engine.analysis.pipeline import analyse_table
from engine.recipe import Recipe
from engine.running import run_method
from engine.tables.frames import table_from_frame
from tests.benchmarks.ungrouped import ungrouped_tables
from tests.engine.algorithms.auto.test_auto import note_of, segments


def customers(rows=300, seed=0):
    """Three overlapping kinds, told by two skewed amounts and four categories."""
    random = np.random.default_rng(seed)
    kind = random.integers(3, size=rows)
    amounts = np.exp(np.array([[0, 0], [2, 0], [1, 2]])[kind] + 0.6 * random.normal(size=(rows, 2)))
    columns = {"spend": amounts[:, 0].round(3), "savings": amounts[:, 1].round(3)}
    for name in ("plan", "region", "channel", "device"):
        level = np.where(random.random(rows) < 0.7, kind, random.integers(4, size=rows))
        columns[name] = np.array(["ash", "birch", "cedar", "elm"])[random.permutation(4)[level]]
    return pl.DataFrame(columns), kind


def run_of(frame, **settings):
    table = table_from_frame(frame)
    return analyse_table(table, Recipe().preparation_for(table), "auto", settings)


@pytest.fixture(scope="module")
def run():
    return run_of(customers()[0])


def test_segments_of_amounts_and_categories_are_found_and_explained(run):
    assert adjusted_rand_score(customers()[1], run.result.labels) > 0.85
    assert run.structure.kind != "none"
    assert run.notes.count(run.structure.sentence) == 1
    assert "logs of spend and savings" in note_of(run.result, "auto_choice")


def test_the_choice_as_settings_gives_the_same_answer(run):
    (remedy,) = note_of(run.result, "auto_choice").remedies
    assert (run_of(customers()[0], **remedy.settings).result.labels == run.result.labels).all()


def test_a_view_that_the_table_lacks_is_passed_over_with_a_check():
    result = engine.cluster(segments(100)[0], k=4, view="variable")
    assert note_of(result, "choice_ignored").level == "check"


@pytest.mark.parametrize("rows", [300, 2_500])
def test_order_and_units_leave_the_clusters_exactly_alone(rows):
    frame, order = customers(rows)[0], np.random.default_rng(1).permutation(rows)
    other = frame[order].select(frame.columns[::-1]).with_columns(pl.col("spend") * 1609.344)
    assert adjusted_rand_score(run_of(frame).result.labels[order], run_of(other).result.labels) == 1


def test_a_file_assigned_to_its_own_run_gets_its_own_labels_and_new_rows_their_kind(run):
    again = assign_rows(run, table_from_frame(customers()[0])).result
    assert (again.labels == run.result.labels).all()
    assert again.memberships == pytest.approx(run.result.memberships)
    frame = customers(600)[0].tail(300)
    assert set(assign_rows(run, table_from_frame(frame)).result.labels) == {0, 1, 2}


def test_a_damaged_model_is_not_trusted(run):
    model, (_, columns) = run.result.model, run.dataset.matrix.shape
    assert is_sound(model, columns, 3)
    for name in ("order", "axes", "lens_coordinates", "centre"):
        assert not is_sound({**model, name: model[name][1:]}, columns, 3)
    assert not is_sound({}, columns, 3)
    bare = replace(run, result=replace(run.result, model={}))
    assert (assign_rows(bare, table_from_frame(customers()[0])).result.labels == run.result.labels).all()


def test_stray_rows_are_flagged_and_spend_no_cluster():
    matrix, known = segments()
    matrix[[0, 1, 2], [0, 1, 2]] = [30, -40, 25]
    result = engine.cluster(matrix, k=4)
    assert np.flatnonzero(result.unusual).tolist() == [0, 1, 2]
    assert adjusted_rand_score(known[3:], result.labels[3:]) > 0.99


@pytest.mark.parametrize("groups", [1, 3])
def test_a_rare_group_that_the_sample_misses_is_kept(groups):
    matrix, known = segments(300_000, k=groups)
    matrix[:120], known[:120] = matrix[:120] * [0.3, 0.3, 0.3, 1, 1] + [0, 0, 0, 12, 12], groups
    result = engine.cluster(matrix)
    assert result.cluster_count == groups + 1
    assert np.flatnonzero(result.labels == groups).tolist() == list(range(120))
    assert result.verdict.values["kind"] == "separated"


def test_a_wide_table_is_seen_through_its_most_variable_columns():
    random, known = np.random.default_rng(0), np.arange(45) % 3
    logs = random.normal(5, 1.5, 1_000) + 0.25 * random.normal(size=(45, 1_000))
    logs[:, :60] += random.normal(size=(3, 60))[known]
    result = engine.cluster(pl.DataFrame(np.exp(logs)))
    assert adjusted_rand_score(known, result.labels) == 1


def test_counts_of_words_are_grouped_by_what_each_row_is_made_of():
    random, known = np.random.default_rng(0), np.arange(240) % 4
    topics = random.dirichlet(np.full(400, 0.05), 4)
    counts = random.poisson(topics[known] * random.lognormal(3.5, 0.6, (240, 1)) + 0.01)
    assert adjusted_rand_score(known, engine.cluster(counts).labels) > 0.95


def test_the_rand_indexes_are_scikit_learn_s():
    partitions = np.random.default_rng(0).integers(0, [[2], [3], [5]], (3, 80))
    expected = [[adjusted_rand_score(a, b) for b in partitions] for a in partitions]
    assert rand_indexes(partitions) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("k", [1, 4, 9])
def test_the_small_k_means_is_as_good_as_scikit_learn_s(k):
    from sklearn.cluster import KMeans

    matrix = segments()[0]
    fit = small_kmeans(matrix, k, 0, 10)
    assert fit.error == pytest.approx(((matrix - fit.centres[fit.labels]) ** 2).sum())
    assert fit.error < 1.02 * KMeans(k, n_init=10, random_state=0).fit(matrix).inertia_


@pytest.mark.parametrize("sites", [21, 60])
def test_sites_by_species_are_grouped_and_scored_under_bray_curtis(sites):
    random, known = np.random.default_rng(0), np.arange(sites) % 3
    cover = random.dirichlet(np.full(30, 0.3), 3)[known] * random.lognormal(4, 0.3, (sites, 30))
    frame = pl.DataFrame(cover.round(0) * (random.random(cover.shape) < 0.9) * 0.25)
    result = run_of(frame, grouping="braycurtis").result
    assert adjusted_rand_score(known, result.labels) == 1
    assert result.settings["metric"] == "braycurtis"
    assert "Bray-Curtis" in note_of(result, "auto_choice")


@pytest.mark.parametrize("rows", [200, 3_000])
def test_rows_of_float32_can_be_watched(rows):
    matrix, known = segments(rows)
    pictures = []
    run_method(matrix.astype(np.float32), "auto", {"k": 4}, lambda frame: pictures.append(frame.snapshot))
    assert adjusted_rand_score(known, next(filter(None, pictures[::-1]))().labels) > 0.95


def test_independent_categories_with_many_levels_in_all_show_no_groups():
    frame = next(f for kind, f in ungrouped_tables(100) if kind == "categories" and f.shape == (400, 25))
    assert run_of(frame, k=4).structure.kind == "none"


def test_a_few_rows_with_a_rare_level_throughout_do_not_hide_the_segments():
    random, known = np.random.default_rng(0), np.arange(900) % 3
    codes = np.where(random.random((900, 24)) < 0.3, known[:, None], random.integers(4, size=(900, 24)))
    codes[:12] = np.where(random.random((12, 24)) < 0.8, 4, codes[:12])
    frame = pl.DataFrame(np.array(["ash", "birch", "cedar", "elm", "fir"])[codes])
    assert adjusted_rand_score(known, run_of(frame).result.labels) > 0.6


def test_a_row_is_not_called_unusual_for_a_number_that_was_filled_in():
    matrix = segments()[0]
    matrix[:2, :3] = [[9, -9, 9], [-9, 9, -9]]
    matrix[1, 4] = np.nan
    assert np.flatnonzero(engine.cluster(pl.DataFrame(matrix), k=4).unusual).tolist() == [0]


def test_clusters_that_were_found_on_logs_are_also_scored_on_logs():
    random = np.random.default_rng(0)
    kind = random.integers(3, size=300)
    logs = np.array([[0, 0, 0], [3, 0, 3], [3, 5, 0]])[kind] + 0.5 * random.normal(size=(300, 3))
    table = table_from_frame(pl.DataFrame(np.exp(logs)))
    scored = {
        view: analyse_table(table, Recipe().preparation_for(table), "auto", {"k": 3, "view": view})
        for view in ("logs", "numbers")
    }
    run = scored["logs"]
    seen = own_view(run.dataset.space, run.result).vectors
    assert run.scores.values["own_silhouette"] == pytest.approx(silhouette_score(seen, run.result.labels))
    assert run.scores.values["own_silhouette"] > run.scores.values["silhouette"]
    assert "in the view that was chosen" in methods_paragraph(run)
    assert "own_silhouette" not in scored["numbers"].scores.values


def test_answers_that_go_together_in_classes_are_real_groups_though_the_rows_do_not_clump():
    random = np.random.default_rng(0)
    kind = random.integers(3, size=500)
    chances = random.dirichlet([1.3] * 3, (8, 3)).cumsum(axis=2)
    answers = np.array(["ash", "birch", "cedar"])[(random.random((8, 500, 1)) > chances[:, kind]).sum(axis=2)]
    verdicts = [
        engine.cluster(pl.DataFrame(dict(zip("abcdefgh", columns, strict=True))), k=3).verdict.values["kind"]
        for columns in (answers, random.permuted(answers, axis=1))
    ]
    assert verdicts == ["overlapping", "none"]


def test_the_gap_between_two_values_of_one_rating_does_not_make_the_clusters():
    random = np.random.default_rng(0)
    kind = random.integers(2, size=500)
    numbers = 1.6 * kind[:, None] + random.normal(size=(500, 6))
    matrix = np.column_stack([numbers, random.choice([1, 4, 5], 500, p=[0.08, 0.9, 0.02])])
    labels = engine.cluster((matrix - matrix.mean(axis=0)) / matrix.std(axis=0), k=2).labels
    assert adjusted_rand_score(kind, labels) > 0.7


def test_a_few_copies_of_one_odd_respondent_do_not_become_the_finding():
    random = np.random.default_rng(0)
    ratings = (3 + random.normal(size=(400, 1)) + random.normal(size=(400, 10))).round().clip(1, 6)
    ratings[:8] = [1, 9] * 5
    assert np.bincount(engine.cluster(ratings).labels).min() > 8
