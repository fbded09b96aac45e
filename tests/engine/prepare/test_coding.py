"""Scales, weights, categories, places and tables of distances, as the methods get them."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import zscore
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import haversine_distances

from engine import InputError
from engine.analysis.pipeline import analyse_table
from engine.prepare.dataset import transform
from engine.project import Project, load_project, save_project
from engine.running import run_method
from engine.tables.reading import read_pasted
from tests.engine.prepare.tables import checks_of, mended, opened, table_from
from tests.engine.runs import blobs


def of_matrix(values, **more):
    return table_from(**{f"m{at}": line for at, line in enumerate(values.T)}, **more)


def square_table(cells, names="abcdef"):
    lines = [
        "\t".join([name, *("" if np.isnan(cell) else f"{cell:.6f}" for cell in row)])
        for name, row in zip(names, cells, strict=True)
    ]
    return read_pasted("\n".join(["\t" + "\t".join(names), *lines]))


DISTANCES = squareform(pdist(np.random.default_rng(1).normal(size=(6, 3)))).round(6)


@pytest.mark.parametrize("draw", ["normal", "uniform", "exponential", "lognormal"])
def test_automatic_scaling_of_clean_data_is_z_scores(draw):
    values = getattr(np.random.default_rng(0), draw)(size=(500, 4))
    dataset = opened(of_matrix(values))
    np.testing.assert_allclose(dataset.matrix, zscore(values), atol=1e-9)
    assert not checks_of(dataset)


@pytest.mark.parametrize("factor", [10, 1000, -1e9])
def test_a_typo_neither_sets_the_scale_nor_takes_a_cluster(factor):
    values, labels = blobs(300, count=3)
    values += 100
    values[41, 0] *= factor
    dataset = opened(of_matrix(values))
    assert adjusted_rand_score(labels, run_method(dataset.space, "kmeans", {"k": 3}).labels) > 0.98
    note = checks_of(dataset)["wild"]
    assert (note.column, note.rows, "row 42" in note) == ("m0", (41,), True)
    assert np.abs(dataset.space.columns.held).max() < 130
    np.testing.assert_array_equal(transform(dataset, dataset.source).matrix, dataset.matrix)
    assert mended(dataset, note, "Leave").omitted["for a wild value in m0"].tolist() == [41]
    assert abs(mended(dataset, note, "Treat as missing").values[41, 0]) < 130


def test_a_typo_in_the_one_column_that_tells_does_not_hide_its_groups():
    labels, values = np.arange(450) % 3, np.random.default_rng(3).normal(50, [1, 9, 2], (450, 3))
    values[:, 0] += 12 * labels
    values[7, 0] *= 1000
    found = run_method(opened(of_matrix(values)).space, "kmeans", {"k": 3}).labels
    assert adjusted_rand_score(labels, found) > 0.98


@pytest.mark.parametrize(("size", "columns"), [(3, 1), (2, 3), (8, 1)])
def test_a_far_group_stays_a_group(size, columns):
    values = np.random.default_rng(0).normal(size=(600, 3))
    values[:size, :columns] += 60
    np.testing.assert_allclose(opened(of_matrix(values)).matrix, zscore(values), atol=1e-9)


@pytest.mark.parametrize("metric", ["correlation", "cosine"])
def test_shapes_are_compared_as_they_were_measured(metric):
    values = np.random.default_rng(0).lognormal(size=(30, 5)) * [1, 3, 10, 30, 100]
    found = opened(of_matrix(values)).space.with_metric(metric).distances()
    np.testing.assert_allclose(found, squareform(pdist(values, metric)), atol=1e-7)


def test_a_column_counts_once_or_as_its_weight():
    dice = np.random.default_rng(0)
    table = table_from(
        x=dice.normal(size=400),
        few=dice.choice(list("ab"), 400),
        many=dice.choice(list("abcdefghijkl"), 400),
        asked=dice.choice(["yes", "no"], 400),
    )
    space = opened(table, {"many": {"weight": 3}}).space
    np.testing.assert_allclose(np.bincount(space.sources, space.vectors.var(axis=0)), [1, 1, 3, 1])
    assert space.columns.types == ("number", "category", "category", "yesno")


def test_a_rare_answer_does_not_put_its_row_far_away():
    answers = np.random.default_rng(0).integers(0, 2, (500, 4))
    answers[1:, 0], answers[0, 0] = 0, 1
    assert np.abs(opened(of_matrix(answers)).matrix).max() < 5


def test_an_order_can_be_rearranged():
    table = table_from(size=["S", "M", "L", "M"] * 5)
    dataset = opened(table, {"size": {"type": "order", "levels": ("L", "S", "M")}})
    assert dataset.space.columns.values[:4, 0].tolist() == [1, 2, 0, 2]


def test_a_blank_can_mean_zero():
    table = table_from(name=list("abcde"), wine=[5, None, None, None, 2], toys=[None, 3, None, 4, None])
    dataset = opened(table, missing="zero")
    assert dataset.values.T.tolist() == [[5, 0, 0, 0, 2], [0, 3, 0, 4, 0]]


@pytest.mark.parametrize(("latitude", "longitude", "spread"), [(46, 7, 0.01), (-17, 180, 2), (88, 0, 0.5)])
def test_coordinates_are_km_on_the_globe(latitude, longitude, spread):
    degrees = np.random.default_rng(0).normal([latitude, longitude], spread, (40, 2))
    degrees[:, 1] = (degrees[:, 1] + 180) % 360 - 180
    dataset = opened(table_from(lat=degrees[:, 0], lng=degrees[:, 1]))
    expected = haversine_distances(np.radians(degrees)) * 6371.0088
    np.testing.assert_allclose(squareform(pdist(dataset.matrix)), expected, rtol=3e-3, atol=1e-6)


def test_places_all_over_the_globe_keep_their_order_of_distance():
    degrees = np.random.default_rng(0).uniform([-80, -180], [80, 180], (40, 2))
    matrix = opened(table_from(lat=[*degrees[:, 0], 10], lon=[*degrees[:, 1], None])).matrix
    chords = 2 * 6371.0088 * np.sin(haversine_distances(np.radians(degrees)) / 2)
    np.testing.assert_allclose(squareform(pdist(matrix)), chords, atol=1e-6)


@pytest.mark.parametrize(
    "blank", [np.zeros((6, 6), bool), np.tri(6, k=-1, dtype=bool), np.tri(6, dtype=bool).T]
)
def test_a_square_or_a_triangle_is_distances(blank):
    dataset = opened(square_table(np.where(blank, np.nan, DISTANCES)))
    np.testing.assert_allclose(dataset.space.distances(), DISTANCES)
    np.testing.assert_allclose(transform(dataset, dataset.source).matrix, dataset.matrix, atol=1e-9)
    assert dataset.row_name(2) == "c"


@pytest.mark.parametrize(
    ("cells", "value", "cause"), [([(1, 3)], 9, "opposite"), ([(1, 3), (3, 1)], -1, "negative")]
)
def test_a_bad_distance_is_named(cells, value, cause):
    faulty = DISTANCES.copy()
    faulty[tuple(zip(*cells, strict=True))] = value
    with pytest.raises(InputError, match=f"row b, column d .*{cause}"):
        opened(square_table(faulty))


def test_correlations_get_a_check_that_converts_them():
    correlations = np.corrcoef(np.random.default_rng(0).normal(size=(6, 9)))
    dataset = opened(square_table(correlations))
    converted = mended(dataset, checks_of(dataset)["looks_like_matrix"], "Convert")
    np.testing.assert_allclose(converted.space.distances(), 1 - correlations, atol=1e-6)


def test_the_most_variable_columns_are_kept():
    values = np.random.default_rng(0).normal(size=(40, 6)) * [1, 9, 2, 7, 3, 1]
    dataset = opened(of_matrix(values), most_variable=2)
    assert (dataset.feature_names, "the 2 with the most variance" in dataset.description) == (
        ("m1", "m3"),
        True,
    )


def test_another_unit_is_refused():
    dataset = opened(table_from(weight=["61 kg", "70 kg", "82 kg"], height=[1.6, 1.7, 1.9]))
    with pytest.raises(InputError, match=r"weight is in lb.*kg"):
        transform(dataset, table_from(weight=["134 lb", "150 lb", "180 lb"], height=[1.6, 1.7, 1.9]))


@pytest.mark.parametrize("kind", ["mixed", "distances"])
def test_a_project_keeps_every_fitted_step(kind, tmp_path):
    dice = np.random.default_rng(0)
    mixed = table_from(
        lat=dice.uniform(-60, 60, 50),
        lon=dice.uniform(-180, 180, 50),
        x=[900, None, *dice.normal(size=48)],
        size=dice.choice(["low", "medium", "high"], 50),
        hue=dice.choice(["red", "blue"], 50),
    )
    features = {"size": {"role": "feature", "weight": 2}, "hue": {"role": "feature"}}
    dataset = (
        opened(mixed, features, filters=("lat > -50",), derived=(("y", "x * x"),))
        if kind == "mixed"
        else opened(square_table(DISTANCES))
    )
    table, preparation = dataset.source, dataset.preparation
    run = analyse_table(table, preparation, "hierarchical", {"k": 2})
    save_project(tmp_path / "p.cstudio", Project(table, preparation, "hierarchical", {}, (run,), 0))
    saved = load_project(tmp_path / "p.cstudio").runs[0].dataset
    assert (saved.preparation, saved.notes, list(saved.omitted)) == (
        preparation,
        dataset.notes,
        list(dataset.omitted),
    )
    np.testing.assert_array_equal(
        saved.space.with_metric(None).distances(), dataset.space.with_metric(None).distances()
    )
    np.testing.assert_allclose(transform(saved, table).matrix, dataset.matrix, atol=1e-9)
