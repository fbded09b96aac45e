"""What release 1.0 saved opens whole. The fixture holds a run of each of its methods, on some penguins."""

import json
from pathlib import Path

import pytest

import engine
from engine.analysis.assign import assign_rows
from engine.analysis.labelled import labelled_columns
from engine.project import load_project, save_project
from tests.engine.project.projects import assert_same_run, parts_of

FIXTURE = Path(__file__).parent / "data" / "penguins_version1.cstudio"


@pytest.fixture(scope="module")
def released():
    return load_project(FIXTURE)


def test_every_run_has_its_labels_names_and_colours(released):
    expected = json.loads(FIXTURE.with_suffix(".json").read_text())
    runs = enumerate(released.runs)
    assert {
        f"{at} {run.result.method}": labelled_columns(run)["cluster"].to_list() for at, run in runs
    } == expected
    for run in released.runs:
        assert (run.cluster_name(0), run.colours[0]) == (f"Most of {run.result.method}", "#102030")
    assert [run.operation for run in released.runs] == ["run"] * 15 + ["assign"]


def test_every_run_takes_new_rows_and_new_cuts(released):
    for run in released.runs[:-1]:
        assert (assign_rows(run, released.table).result.labels == run.result.labels).mean() > 0.95
    tree = released.runs[3]
    cut = engine.recut(tree.result, tree.dataset.matrix, 4)
    assert cut.cluster_count == 4 and tree.result.notes and not cut.notes


def test_it_is_saved_in_todays_form_and_keeps_its_ids(released, tmp_path):
    save_project(path := tmp_path / "again.cstudio", released)
    assert parts_of(path)[0]["version"] == 2
    for run, original in zip(load_project(path).runs, released.runs, strict=True):
        assert_same_run(run, original)
        assert (run.id, run.operation, run.clusters) == (original.id, original.operation, original.clusters)
