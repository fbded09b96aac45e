import numpy as np
import pytest
from sklearn import preprocessing
from sklearn.decomposition import PCA

from engine.errors import InputError
from engine.prepare import filling
from engine.prepare.dataset import transform
from engine.prepare.reduction import Reduction
from engine.prepare.roles import suggest_roles
from engine.tables.reading import read_pasted, read_table
from resources import SAMPLES
from tests.engine.tables.table_helpers import prepared, roles_of, table_of

RANDOM = np.random.default_rng(0)
ROWS = 60
DISTINCT = RANDOM.choice(9000, ROWS, replace=False) + 1000
FEW = RANDOM.integers(1, 4, ROWS)
MEASURES = RANDOM.normal(size=(ROWS, 3)) * [1, 10, 100] + [0, 50, -7]


def matrix_table(matrix, **more):
    return table_of(**dict(zip("abcd", matrix.T, strict=False)), **more)


def groups_with_gaps(rows):
    random = np.random.default_rng(1)
    whole = random.normal(size=(rows, 4)).round(1) + 20 * random.integers(0, 2, (rows, 1))
    gappy = whole.copy()
    gappy[np.arange(0, rows, 3), random.integers(0, 4, len(gappy[::3]))] = np.nan
    return whole, gappy


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("CustomerID", DISTINCT, "name"),
        ("userid", DISTINCT * 100, "name"),
        ("Zip code", FEW + 10_000, "ignored"),
        ("anything", [f"{value:05}" for value in DISTINCT], "name"),
        ("anything", range(1, ROWS + 1), "ignored"),
        ("Region", FEW, "ignored"),
        ("year", FEW + 2000, "ignored"),
        ("order_date", DISTINCT + 20_240_000, "ignored"),
        ("anything", FEW + 20_240_100, "ignored"),
        ("joined", DISTINCT + 36_000, "ignored"),
        ("seen", [f"{value}/01/2024" for value in FEW], "ignored"),
        ("said", [f"he would call back about {value}" for value in DISTINCT], "ignored"),
        ("same", [7] * ROWS, "ignored"),
        ("rare", [1.5, 2.5] + [None] * (ROWS - 2), "ignored"),
        ("label", FEW, "known"),
        ("Species", [f"kind {value}" for value in FEW], "known"),
        ("person", [f"Ann {value}" for value in DISTINCT], "name"),
        ("income", DISTINCT * 100, "feature"),
        ("population", np.sort(DISTINCT) * 10**6, "feature"),
        ("charge", DISTINCT * 1e-20, "feature"),
        ("mass", DISTINCT * 1e150, "feature"),
        ("amount_paid", DISTINCT * 100, "feature"),
        ("lines_of_code", DISTINCT, "feature"),
        ("number of visits", FEW, "feature"),
        ("class_size", FEW + 20, "feature"),
        ("price index", DISTINCT, "feature"),
        ("spend per year", DISTINCT, "feature"),
        ("target", MEASURES[:, 0], "feature"),
    ],
)
def test_ids_and_codes_are_not_features_but_measures_are(name, cells, role):
    choice = suggest_roles(table_of(**{name: cells}, x=MEASURES[:, 0]))[0]
    assert choice.role == role
    assert choice.reason


def test_a_table_without_a_header_may_end_in_its_classes():
    table = read_pasted("".join(f"{a},{b},{group}\n" for (a, b, _), group in zip(MEASURES, FEW, strict=True)))
    assert list(roles_of(table).values()) == ["feature", "feature", "known"]


def test_a_counter_is_a_feature_when_there_is_nothing_else():
    assert roles_of(table_of(x=range(30))) == {"x": "feature"}


@pytest.mark.parametrize(
    "sample", [each for each in SAMPLES if each.name != "members"], ids=lambda sample: sample.name
)
def test_each_sample_opens_with_its_known_groups(sample):
    table = read_table(sample.path)
    dataset = prepared(table)
    assert 2 <= len(dataset.known_names) <= 5
    assert not {"customer_id", "postcode", "year"} & set(dataset.feature_names)
    assert f"{table.row_count:,} " in sample.description


@pytest.mark.parametrize(
    "text", ["name,x\na,\nb,1\nc,2\nd,\ne,50\nf,51\ng,\n", "x\n\n1\n2\n\n50\n51\n\n"], ids=["named", "alone"]
)
def test_rows_left_out_keep_their_place(text):
    dataset = prepared(read_pasted(text), scale="none")
    assert (dataset.table.row_count, dataset.rows.tolist()) == (7, [1, 2, 4, 5])
    assert dataset.matrix.ravel().tolist() == [1, 2, 50, 51]
    assert dataset.row_name(2) in ("e", "Row 5")


@pytest.mark.parametrize("unit", [1, 1e150, 1e-150, 1e305, 1e-305])
@pytest.mark.parametrize(
    ("scale", "oracle"),
    [
        ("zscore", preprocessing.scale),
        ("minmax", preprocessing.minmax_scale),
        ("robust", preprocessing.robust_scale),
    ],
)
def test_scaling_is_right_in_any_unit(scale, oracle, unit):
    dataset = prepared(matrix_table(MEASURES * unit), scale=scale)
    np.testing.assert_allclose(dataset.matrix, oracle(MEASURES), atol=1e-12)
    np.testing.assert_array_equal(dataset.values, MEASURES * unit)


@pytest.mark.parametrize("scale", ["zscore", "minmax", "robust"])
def test_offsets_constants_and_heavy_ties_scale_safely(scale):
    tied = np.r_[np.zeros(ROWS - 2), 5, 9]
    table = table_of(far=1.8e12 + FEW, near=FEW, flat=[0.1] * ROWS, tied=tied)
    far, near, flat, tied = prepared(table, {"flat": "feature"}, scale=scale).matrix.T
    np.testing.assert_allclose(far - far[0], near - near[0], atol=1e-12)
    assert not flat.any()
    assert 0.1 < tied.std() < 2


def test_only_skewed_columns_get_a_log():
    skewed = np.exp(2 * MEASURES[:, 0])
    table = table_of(skewed=skewed, plain=MEASURES[:, 1], zeros=np.floor(skewed))
    dataset = prepared(table, log_skewed=True, scale="none")
    assert dataset.matrix_names == ("log skewed", "plain", "log zeros")
    np.testing.assert_allclose(dataset.matrix[:, 0], np.log(skewed))
    assert np.isfinite(dataset.matrix).all()


@pytest.mark.parametrize("scale", ["zscore", "minmax", "none"])
def test_a_category_weighs_as_much_as_one_numeric_column(scale):
    table = table_of(x=MEASURES[:, 1], town=[f"town {value % 9}" for value in DISTINCT])
    dataset = prepared(table, {"town": "feature"}, scale=scale)
    variances = dataset.matrix.var(axis=0)
    assert variances[1:].sum() == pytest.approx(variances[0])
    assert (dataset.value_names, dataset.matrix_names[1]) == (("x",), "town = town 0")


def test_components_equal_scikit_learns():
    dataset = prepared(matrix_table(MEASURES), components=2)
    np.testing.assert_allclose(dataset.matrix, PCA(2).fit_transform(preprocessing.scale(MEASURES)), atol=1e-9)


@pytest.mark.parametrize("shape", [(20, 900), (700, 650)])
def test_components_of_wide_and_large_tables(shape):
    random = np.random.default_rng(2)
    matrix = random.normal(size=(shape[0], 3)) @ random.normal(size=(3, shape[1])) + random.normal(size=shape)
    expected = PCA(3, svd_solver="full").fit_transform(matrix)
    np.testing.assert_allclose(Reduction.fit(matrix, 3).apply(matrix), expected, atol=1e-6)


@pytest.mark.parametrize("donors", [10_000, 400])
def test_gaps_are_filled_from_the_rows_own_group_in_any_order(monkeypatch, donors):
    monkeypatch.setattr(filling, "_MOST_DONORS", donors)
    whole, gappy = groups_with_gaps(900)
    dataset = prepared(matrix_table(gappy))
    assert np.abs(dataset.values - whole).max() < 5
    assert dataset.notes == (
        "300 missing values in 300 rows were filled from the nearest rows: in a, b, c and d.",
    )
    order = np.random.default_rng(3).permutation(900)
    np.testing.assert_allclose(
        prepared(matrix_table(gappy[order] * 1e150)).matrix, dataset.matrix[order], atol=1e-9
    )


def test_a_gap_gets_the_mean_of_its_five_nearest_rows():
    matrix = np.random.default_rng(4).normal(size=(200, 3))
    matrix[0, 2] = np.nan
    distances = np.linalg.norm((matrix[1:, :2] - matrix[0, :2]) / matrix[:, :2].std(axis=0), axis=1)
    assert prepared(matrix_table(matrix)).values[0, 2] == pytest.approx(
        matrix[1:, 2][distances.argsort()[:5]].mean()
    )


def test_the_median_and_leaving_out():
    _, gappy = groups_with_gaps(30)
    filled = prepared(matrix_table(gappy), missing="median").values
    np.testing.assert_allclose(filled, np.where(np.isnan(gappy), np.nanmedian(gappy, axis=0), gappy))
    assert prepared(matrix_table(gappy), missing="drop").rows.tolist() == [
        row for row in range(30) if row % 3
    ]


@pytest.mark.parametrize("missing", ["nearest", "median"])
def test_new_rows_are_prepared_just_as_the_old_were(missing):
    _, gappy = groups_with_gaps(ROWS)
    towns, skewed = [None, *(f"town {value}" for value in FEW[1:])], np.exp(2 * MEASURES[:, 0])
    table = matrix_table(gappy, town=towns, skewed=skewed)
    dataset = prepared(table, {"town": "feature"}, missing=missing, log_skewed=True, components=3)
    new = table_of(
        Skewed=skewed[:2], town=[None, towns[1].upper()], **dict(zip("abcd", gappy[:2].T, strict=True))
    )
    np.testing.assert_allclose(transform(dataset, new).matrix, dataset.matrix[:2], atol=1e-12)
    with pytest.raises(InputError, match="town"):
        transform(dataset, matrix_table(gappy))


@pytest.mark.parametrize(
    ("columns", "roles", "settings", "cause"),
    [
        ({"town": list("abcdefghijklm")}, {}, {}, "No column holds numbers"),
        ({"x": [1, 2, 4]}, {"x": "ignored"}, {}, "No column is a feature"),
        ({"x": [1, None, 4], "y": [None, 2, None]}, {"y": "feature"}, {"missing": "drop"}, "Every row"),
        ({"x": [1, 2], "y": [None, None]}, {"y": "feature"}, {}, "no values in y"),
        ({"x": [1, 2]}, {}, {"scale": "other"}, "zscore"),
    ],
)
def test_what_cannot_be_prepared_is_refused_with_its_cause(columns, roles, settings, cause):
    with pytest.raises(InputError, match=cause):
        prepared(table_of(**columns), roles, **settings)
