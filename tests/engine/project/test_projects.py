"""A saved project comes back whole."""

from dataclasses import replace
from pathlib import Path
from threading import Event

import numpy as np
import pytest

import engine
from engine.analysis.assign import assign_rows
from engine.analysis.edits import merge, split
from engine.analysis.labelled import labelled_columns
from engine.analysis.run import make_run
from engine.errors import Cancelled
from engine.jobs import job
from engine.prepare.dataset import prepare
from engine.prepare.settings import Preparation
from engine.prepare.specs import column_specs
from engine.project import Project, load_project, save_project
from engine.tables.reading import read_pasted, read_table
from tests.engine.cli.command_line import write_groups
from tests.engine.methods.contract import asking_for, every_method
from tests.engine.project.projects import (
    ROLES,
    assert_same_run,
    parts_of,
    run_on,
    small_table,
    varied_project,
    write_parts,
)

NEWCOMERS = "depth\tوزن\ta <b & c\n-6.2\t11.1\t3.3\n0.1\t\t0.2\n7.1\t2.2\t9.9"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "work.cstudio"


@pytest.fixture(scope="module")
def project():
    return varied_project()


def reopened(path, project):
    save_project(path, project)
    return load_project(path)


def test_everything_comes_back(path, project):
    loaded = reopened(path, project)
    for name in ("preparation", "method", "settings", "current"):
        assert getattr(loaded, name) == getattr(project, name)
    for column, original in zip(loaded.table.columns, project.table.columns, strict=True):
        assert column.name == original.name and column.cells.equals(original.cells)
    for run, original in zip(loaded.runs, project.runs, strict=True):
        assert_same_run(run, original)
        assert run.dataset.table is loaded.table
    assert loaded.runs[0].dataset is loaded.runs[2].dataset


def test_findings_can_wait_until_they_are_wanted(path, project):
    assert "scores" in vars(reopened(path, project).runs[0].findings)
    run = load_project(path, lazily=True).runs[0]
    assert "scores" not in vars(run.findings)
    assert_same_run(run, project.runs[0])


@every_method
def test_the_result_of_any_method_comes_back(name, path):
    table = small_table()
    dataset = prepare(table, Preparation(column_specs(table, ROLES)))
    run = run_on(dataset, name, **asking_for(name, 3))
    assert_same_run(
        reopened(path, Project(dataset.table, dataset.preparation, name, {}, (run,), 0)).runs[0], run
    )


def test_a_project_without_runs_or_features_outlives_its_source(path):
    source = write_groups(path.with_name("in.csv"))
    table = read_table(source)
    save_project(
        path, Project(table, Preparation(column_specs(table, ["ignored"] * 4)), "kmeans", {}, (), None)
    )
    source.unlink()
    loaded = load_project(path)
    assert (loaded.table.name, loaded.runs, loaded.current) == (table.name, (), None)
    np.testing.assert_array_equal(loaded.table.columns[0].numbers, table.columns[0].numbers)


def test_a_reopened_run_can_be_cut_again_and_take_new_rows(path, project):
    loaded = reopened(path, project)
    cuts = [engine.recut(p.runs[2].result, p.runs[2].dataset.matrix, 2) for p in (loaded, project)]
    np.testing.assert_array_equal(cuts[0].memberships, cuts[1].memberships)
    for run, original in zip(loaded.runs, project.runs, strict=True):
        assert_same_run(
            assign_rows(run, read_pasted(NEWCOMERS)), assign_rows(original, read_pasted(NEWCOMERS))
        )


def test_logs_and_categories_come_back_and_apply_to_new_rows(path):
    rows = [f"{1.6**row:.2f}\t{('red', 'green', 'blue')[row % 3]}" for row in range(18)]
    table = read_pasted("\n".join(["income\tcolour", *rows]))
    run = run_on(
        prepare(table, Preparation(column_specs(table, ["feature"] * 2), log_skewed=True)), "kmeans", k=2
    )
    (loaded,) = reopened(path, Project(table, run.dataset.preparation, "kmeans", {}, (run,), 0)).runs
    assert loaded.dataset.matrix_names == run.dataset.matrix_names
    assert "log income" in loaded.dataset.matrix_names
    newcomers = read_pasted("income\tcolour\n5.5\tblue\n\tred\n900.5\tpink")
    assert_same_run(assign_rows(loaded, newcomers), assign_rows(run, newcomers))


def test_rows_assigned_from_a_second_table_come_back(path, project):
    assigned = assign_rows(project.runs[0], read_pasted(NEWCOMERS))
    loaded = reopened(path, replace(project, runs=(project.runs[0], assigned)))
    assert_same_run(loaded.runs[1], assigned)


def test_two_cuts_of_a_tree_share_their_arrays(path, project):
    run = project.runs[2]
    cut = make_run(run.dataset, engine.recut(run.result, run.dataset.matrix, 2), run.given)
    first, second = reopened(path, replace(project, runs=(run, cut))).runs
    assert first.result.linkage is second.result.linkage


def test_a_release_that_prepares_data_differently_shows_the_same_labels(path, project):
    save_project(path, project)
    index, parts = parts_of(path)
    index["datasets"][0]["preparation"] |= {"missing": "drop", "scale": "none"}  # as if these now meant less
    index["runs"][0]["given"] |= {"retired": 1, "m": -1}
    write_parts(path, index, parts)
    run = load_project(path).runs[0]
    assert labelled_columns(run)["cluster"].equals(labelled_columns(project.runs[0])["cluster"])
    np.testing.assert_array_equal(run.dataset.matrix, project.runs[0].dataset.matrix)
    assert run.given == {"k": 3}


def test_edited_runs_come_back_and_take_new_rows(path, project):
    base = project.runs[0]
    divided = split(merge(base, [1, 2]), 1, 2).renamed(2, "Last")
    loaded = reopened(path, replace(project, runs=(base, divided), current=1)).runs[1]
    assert_same_run(loaded, divided)
    assert (loaded.id, loaded.parent, loaded.operation) == (divided.id, divided.parent, "split")
    assert [edit.sentence for edit in loaded.edits] == [edit.sentence for edit in divided.edits]
    assert_same_run(assign_rows(loaded, read_pasted(NEWCOMERS)), assign_rows(divided, read_pasted(NEWCOMERS)))


def test_a_version_1_file_still_opens():
    loaded = load_project(Path(__file__).parent / "data" / "version1.cstudio")
    assert [run.result.method for run in loaded.runs] == ["fuzzy", "dbscan", "dependability", "validated"]
    assert (loaded.method, loaded.settings, loaded.current) == (
        "hierarchical",
        {"k": 2, "linkage": "single"},
        1,
    )
    assert [column.text(0) for column in loaded.table.columns] == ["000", "0.04", "-0.04", "0.19", "A"]
    fuzzy, dbscan, ensemble, validated = loaded.runs
    assert fuzzy.result.labels.tolist() == [0] * 12 + [1] * 8 + [2] * 4
    assert (fuzzy.cluster_name(0), fuzzy.colours[2]) == ("گروه <1>", "#102030")
    assert dbscan.result.labels.tolist() == [0] * 11 + [1] * 8 + [-1] * 4
    assert dbscan.dataset.rows.tolist() == [0, 2, 3, *range(5, 25)]
    assert ensemble.result.ensemble.members.shape == (4, 24) and validated.result.candidates
    assert assign_rows(fuzzy, read_pasted(NEWCOMERS)).result.labels.tolist() == [2, 0, 1]


@pytest.mark.parametrize("stop_after", [1, 5, 25])
def test_stop_leaves_the_earlier_file_alone(path, project, stop_after):
    save_project(path, project)
    before = path.read_bytes()
    for work in (lambda: save_project(path, replace(project, current=0)), lambda: load_project(path)):
        stop, fractions = Event(), []

        def listen(message, fraction, stop=stop, fractions=fractions):
            fractions.append(fraction)
            if len(fractions) == stop_after:
                stop.set()

        with job(stop, listen), pytest.raises(Cancelled):
            work()
        assert 0 <= min(fractions) <= max(fractions) <= 1
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]
