"""Every method meets awkward data with a right result or a clear refusal, never NaN."""

import numpy as np
import pytest

import engine
from engine.methods import get_method
from tests.engine.methods.contract import (
    asking_for,
    every_method,
    result_or_refusal,
    same_partition,
    three_groups,
)

DATA, GROUPS = three_groups()


@every_method
@pytest.mark.parametrize("rows", [1, 2, 3])
def test_a_table_of_very_few_rows(name, rows):
    for settings in (asking_for(name, None), asking_for(name, rows)):
        result = result_or_refusal(DATA[:rows], name, **settings)
        assert result is None or result.cluster_count <= rows


@every_method
def test_identical_rows_are_never_split(name):
    result = result_or_refusal(np.full((30, 2), 7.5), name, **asking_for(name, None))
    assert result is None or len(set(result.labels)) == 1


@every_method
def test_equal_rows_stay_together_under_heavy_ties(name):
    data = np.random.default_rng(1).integers(0, 3, (90, 2)).astype(float)
    for settings in (asking_for(name, None), asking_for(name, 3)):
        result = result_or_refusal(data, name, **settings)
        assert len(np.unique(np.column_stack([data, result.labels]), axis=0)) == 9


@every_method
def test_fewer_distinct_rows_than_clusters(name):
    data = np.repeat([[0.0, 0], [5, 5], [9, 0]], 10, axis=0)
    if get_method(name).parameter("k"):
        with pytest.raises(engine.InputError, match="only 3 distinct rows"):
            engine.cluster(data, name, k=5)
    result = result_or_refusal(data, name, **asking_for(name, 3))
    assert same_partition(result.labels, np.repeat([0, 1, 2], 10))


def finds_the_groups(result):
    """Noise aside, which a density method may see at a group's edge."""
    clustered = result.labels >= 0
    return clustered.mean() > 0.7 and same_partition(result.labels[clustered], GROUPS[clustered])


@every_method
@pytest.mark.parametrize(
    "data",
    [
        pytest.param(DATA[:, [2]], id="one column"),
        pytest.param(np.column_stack([DATA, np.ones(len(DATA))]), id="a constant column"),
        pytest.param(DATA @ np.random.default_rng(2).normal(size=(3, 150)), id="more columns than rows"),
        pytest.param(DATA + 1.8e12, id="far from zero"),
        pytest.param(DATA * 1e90, id="very large"),
        pytest.param(DATA * 1e-90, id="very small"),
    ],
)
def test_plain_groups_are_found_in_awkward_numbers(name, data):
    assert finds_the_groups(result_or_refusal(data, name, **asking_for(name, 3)))


@every_method
@pytest.mark.parametrize("scale", [1e150, 1e-150])
def test_values_whose_squares_overflow_or_vanish(name, scale):
    result = result_or_refusal(DATA * scale, name, **asking_for(name, 3))
    assert result is None or finds_the_groups(result)


@every_method
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_missing_or_infinite_value_is_refused_with_its_place(name, value):
    data = DATA.copy()
    data[4, 1] = value
    with pytest.raises(engine.InputError, match="Row 5, column 2"):
        engine.cluster(data, name)
