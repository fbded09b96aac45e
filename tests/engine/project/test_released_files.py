"""What each release saved opens whole. The files in `data` are never written anew.

Each project holds a run of every method of its release: 1.0's on penguins, and 2.0's on made-up purchases.
"""

import json
from pathlib import Path

import pytest

import engine
from engine.analysis.assign import assign_rows
from engine.analysis.labelled import labelled_columns
from engine.analysis.narrative import methods_paragraph
from engine.project import load_project, save_project
from engine.project.experiments import load_experiment
from tests.engine.cli.command_line import summary_of
from tests.engine.project.projects import assert_same_run, parts_of, write_parts

DATA = Path(__file__).parent / "data"
FIXTURE = DATA / "penguins_version1.cstudio"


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
    for run, original in zip(load_project(path, lazily=True).runs, released.runs, strict=True):
        assert_same_run(run, original)
        assert (run.id, run.operation, run.clusters) == (original.id, original.operation, original.clusters)


@pytest.fixture(scope="module")
def second():
    return load_project(DATA / "version2.cstudio")


def test_a_version_2_project_has_its_labels_edits_and_steps(second):
    labels = [" ".join(labelled_columns(run)["cluster"].cast(str).fill_null("-")) for run in second.runs]
    assert labels == list(json.loads((DATA / "version2_labels.json").read_text()).values())
    *plain, edited, assigned, reduced, grouped, square = second.runs
    for run in plain:
        assert (run.cluster_name(0), run.colours[0]) == (f"Most of {run.result.method}", "#102030")
    assert [edit.operation for edit in edited.edits] == ["merge", "split", "leave out"]
    assert (assigned.operation, assigned.dataset.table.row_count) == ("assign", 6)
    assert reduced.dataset.matrix_names == ("Component 1", "Component 2")
    assert grouped.dataset.feature_names == ("recency", "frequency", "spend")
    assert square.dataset.space.metric == "precomputed"
    for run in (plain[1], reduced, grouped):
        assert (assign_rows(run, second.table).result.labels == run.result.labels).all()


def test_a_run_that_lacks_its_distance_gets_the_default(tmp_path):
    index, parts = parts_of(DATA / "version2.cstudio")
    index["runs"] = [run for run in index["runs"] if run["result"]["method"] in ("dbscan", "hierarchical")]
    for run in index["runs"]:
        del run["result"]["settings"]["metric"]
    write_parts(path := tmp_path / "edited.cstudio", index, parts)
    runs = load_project(path, lazily=True).runs
    assert [run.result.settings["metric"] for run in runs] == ["euclidean", "euclidean", "precomputed"]
    assert all(map(methods_paragraph, runs))


def test_a_version_2_recipe_keeps_its_answer():
    summary = summary_of(DATA / "purchases.csv", "--recipe", DATA / "purchases_version2.json")
    assert (summary["sizes"], summary["features"][-1]) == ([23, 19, 12], "basket")
    assert summary["statistics"]["inertia"] == pytest.approx(71.4211371702765)


def test_a_version_1_experiment_has_nothing_left_to_run():
    plan, outcomes = load_experiment(DATA / "version1.cexperiment")
    assert [entrant.label for entrant in plan.entrants] == ["K-means", "Evidence accumulation (size=4)"]
    assert (plan.varied, plan.values, plan.sources[0].table.row_count) == ("noise", (0, 0.2), 60)
    scores = [round(outcomes[cell.trial].score("nmi"), 3) for cell in plan.cells]
    assert sorted(scores) == [0.679, 0.781, 0.838, 0.879, 1, 1, 1, 1]
