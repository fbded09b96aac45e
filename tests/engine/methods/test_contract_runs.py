"""What every method's run can be used for afterwards."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from engine.analysis.assign import assign_rows
from engine.analysis.run import make_run
from engine.methods import get_method
from engine.methods.assigning import by_neighbours
from engine.methods.switching import switched
from engine.project import Project, load_project, save_project
from engine.running import measured_for, run_method
from tests.engine.methods.contract import asking_for, assert_plain_line, every_method, three_groups
from tests.engine.runs import dataset_of, table_of


def columns_of(kind):
    data, groups = three_groups(spread=4, size=40)
    columns = dict(zip("abc", data.T, strict=True))
    if kind == "mixed":
        colours = (groups + (np.random.default_rng(1).random(len(groups)) < 0.3)) % 3
        columns["colour"] = np.array(["red", "green", "blue"])[colours]
        columns["a"] = np.where(np.arange(len(groups)) % 17, columns["a"], np.nan)
    return columns


@cache
def dataset_for(kind):
    return dataset_of(columns_of(kind), scale="zscore")


@cache
def run_on(kind, name):
    dataset, settings = dataset_for(kind), asking_for(name, 3)
    return make_run(dataset, run_method(dataset.space, name, settings), settings)


@every_method
@pytest.mark.parametrize("kind", ["numbers", "mixed"])
def test_a_file_assigned_to_its_own_run_gets_its_own_labels(name, kind):
    columns = columns_of(kind)
    run = run_on(kind, name)
    order = np.random.default_rng(2).permutation(len(run.result.labels))[:90]
    assigned = assign_rows(run, table_of({key: values[order] for key, values in columns.items()})).result
    np.testing.assert_array_equal(assigned.labels, run.result.labels[order])
    if assigned.memberships is not None:
        np.testing.assert_allclose(assigned.memberships, run.result.memberships[order], atol=1e-9)

    space = measured_for(run.dataset.space, run.result)
    by_rule = (get_method(name).assign or by_neighbours)(space, run.result, space)[0]
    assert (by_rule.labels == run.result.labels).mean() > 0.98


@every_method
@pytest.mark.parametrize("kind", ["numbers", "mixed"])
def test_a_saved_run_reopens_whole_and_takes_new_rows(name, kind, tmp_path):
    columns = columns_of(kind)
    run, path = run_on(kind, name), tmp_path / "saved.cstudio"
    save_project(path, Project(run.dataset.table, run.dataset.preparation, name, {}, (run,), 0))
    reopened = load_project(path).runs[0]
    np.testing.assert_array_equal(reopened.result.labels, run.result.labels)
    assert reopened.scores.values == pytest.approx(run.scores.values)
    moved = table_of(columns | {"b": columns["b"] + 1})
    np.testing.assert_array_equal(*(assign_rows(each, moved).result.labels for each in (run, reopened)))

    method, shape = get_method(name), run.dataset.matrix.shape
    assert not method.fault_in(run.result, *shape)
    assert_plain_line(method.account(run.result)[:500])
    for field in (field for field in method.holds if "." not in field):
        assert method.fault_in(replace(run.result, **{field: None}), *shape) == field


def test_the_users_k_waits_for_a_method_that_takes_one():
    kmeans, dbscan, evidence = map(get_method, ("kmeans", "dbscan", "evidence"))
    settings, waiting = switched(kmeans, {"k": 2, "seed": 0}, dbscan)
    assert settings == {}
    assert switched(dbscan, {"epsilon": 1.0}, evidence, waiting) == ({"k": 2}, {"epsilon": 1.0})


def test_a_setting_that_was_cleared_or_does_not_fit_is_not_carried():
    kmeans, spectral, trees = map(get_method, ("kmeans", "spectral", "hierarchical"))
    assert switched(kmeans, {"k": 500, "seed": 4}, spectral) == ({"seed": 4}, {})
    assert switched(kmeans, {"k": None}, trees) == ({}, {})
    assert switched(kmeans, {"k": 3}, trees, {"height": 2.0})[0] == {"k": 3}
