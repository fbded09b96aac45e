"""`cluster-studio run`, as someone at a terminal or a script meets it."""

import json
import os
import signal
import sys
import tomllib
from pathlib import Path

import pytest
from sklearn.metrics import silhouette_score

from engine.analysis import pipeline
from engine.cli import execute
from engine.methods import METHOD_NAMES, get_method
from engine.project import load_project, save_project
from tests.engine.cli.command_line import (
    ROOT,
    call,
    columns_of,
    in_own_process,
    refusal_of,
    summary_of,
    write_groups,
)

KMEANS = ("--method", "kmeans", "--set", "k=3")
SIZES = [24, 20, 16]


@pytest.fixture(autouse=True)
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_groups(tmp_path / "in.csv")


@pytest.fixture
def no_reading(monkeypatch):
    monkeypatch.setattr(execute, "read_table", lambda *_: pytest.fail("The table was read first."))


def test_a_script_gets_one_json_object(source):
    summary = summary_of(source, *KMEANS, "--known", "kind", "--scale", "none", "--out", "out.csv")
    assert [summary[key] for key in ("rows", "rows_used", "clusters", "noise")] == [60, 60, 3, 0]
    assert (summary["features"], summary["sizes"]) == (["width", "height", "weight"], SIZES)
    labelled = columns_of(Path("out.csv"))
    points = [
        list(map(float, row)) for row in zip(*(labelled[name] for name in summary["features"]), strict=True)
    ]
    assert summary["scores"]["silhouette"] == pytest.approx(silhouette_score(points, labelled["cluster"]))
    assert summary["scores"]["ari"] == pytest.approx(1)
    assert list(labelled)[:5] == ["width", "height", "weight", "kind", "cluster"]


@pytest.mark.parametrize("options", [("kmeans", "--set", "k=1"), ("dbscan", "--set", "epsilon=1e-9")])
def test_a_score_that_is_not_defined_is_null(source, options):
    assert summary_of(source, "--method", *options)["scores"]["silhouette"] is None
    assert "not defined" in call("run", source, "--method", *options)[1].lower()


def test_a_suggested_known_group_can_be_set_aside(source):
    write_groups(source, heading="width,height,weight,class")
    assert summary_of(source, *KMEANS)["scores"]["ari"] == pytest.approx(1)
    assert summary_of(source, *KMEANS, "--known", "")["scores"]["ari"] is None


def test_a_person_gets_a_readable_summary(source):
    status, output, errors = call("run", source, *KMEANS, "--out", "out.xlsx")
    assert (status, errors) == (0, "")
    for part in (
        "60 of 60 rows",
        "width, height, weight",
        "k=3",
        "Cluster 1  24   40.0%",
        "Silhouette",
        "out.xlsx",
    ):
        assert part in output


def test_the_version_is_that_of_the_package():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert call("--version") == (0, f"Cluster Studio {version}\n", "")


def test_help_and_the_list_of_methods_name_everything():
    assert "cluster-studio run FILE" in call("--help")[1]
    assert "--save-recipe" in call("run", "--help")[1]
    for name in METHOD_NAMES:
        assert f"  {name} " in call("methods")[1]
        assert all(
            f"  {parameter.name} " in call("methods", name)[1] for parameter in get_method(name).parameters
        )
    assert call("methods", "magic")[0] == call("--no-such-option")[0] == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--wrong"], "--wrong"),
        (["--method", "magic"], "kmeans"),
        (["--set", "k"], "k=4"),
        (["--method", "kmeans", "--set", "k=2.5"], "whole number"),
        (["--method", "kmeans", "--set", "epsilon=1"], "no setting 'epsilon'"),
        (["--method", "kmeans", "--set", "init=[[1,"], "rows of numbers"),
        (["--method", "fuzzy", "--set", "m=1"], "above 1"),
        (["--scale", "huge\nvalues"], "zscore"),
        (["--components", "-2"], "whole number"),
        (["--separator", "commas"], "one character"),
        (["--decimal", ";"], "point or comma"),
        (["--figure", "scatter.png"], "scatter=clusters.png"),
        (["--out", ""], "empty"),
        (["--out", "out.docx"], ".xlsx"),
        (["--out", "nowhere/out.csv"], "folder does not exist"),
        (["--out", "."], "folder"),
        (["--save-project", "work.zip"], ".cstudio"),
        (["--assign-out", "new.csv"], "needs --assign"),
        (["--recipe", "absent.json"], "absent.json"),
        (["--out", "a.csv", "--save-recipe", "./a.csv"], "both write"),
        (["--figure", "scatter=a.pdf", "--report", "a.pdf"], "both write"),
        (["--assign", "new.csv", "--assign-out", "new.csv"], "over the input"),
        (["--recipe", "r.json", "--save-recipe", "r.json"], "over the input"),
    ],
)
def test_a_bad_argument_is_refused_before_the_table_is_read(source, no_reading, options, cause):
    assert cause in refusal_of(source, *options)
    assert list(source.parent.iterdir()) == [source]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "FILE"),
        (["absent.csv"], "absent.csv"),
        (["in.csv", "--features", "widht"], 'Did you mean "width"'),
        (["in.csv", "--features", ""], "feature"),
        (["in.csv", "--known", "colour"], '"kind"'),
        (["in.csv", "--features", "width,kind", "--known", "kind"], "two roles"),
        (["in.csv", "--encoding", "martian"], "martian"),
        (["in.csv", "--method", "evidence", "--set", "members=kind,other"], '"other"'),
    ],
)
def test_input_that_does_not_fit_is_refused(words, cause):
    assert cause in refusal_of(*words)


@pytest.mark.parametrize("option", ["--out", "--save-recipe", "--save-project", "--report"])
@pytest.mark.parametrize("spelling", ["plain", "roundabout", "hard link", "symbolic link"])
def test_the_input_is_never_written_over(source, no_reading, option, spelling):
    Path("folder").mkdir()
    target = Path({"plain": "in.csv", "roundabout": "folder/../in.csv"}.get(spelling, "link.csv"))
    try:
        if "link" in spelling:
            (target.hardlink_to if spelling == "hard link" else target.symlink_to)(source)
    except OSError:
        pytest.skip("This user may not make links.")
    if not target.exists():
        pytest.skip("Wine only pretends to make symbolic links.")
    assert "over the input" in refusal_of(source, option, target)


def test_columns_are_named_as_people_type_them(source):
    write_groups(source, heading='"Width, cm",Body height,وزن,kind')
    assert summary_of(source, *KMEANS, "--features", "Width, cm")["features"] == ["Width, cm"]
    assert summary_of(source, *KMEANS, "--features", "body  HEIGHT, وزن")["features"] == [
        "Body height",
        "وزن",
    ]
    assert summary_of(source, *KMEANS, "--ignore", 'وزن,"Width, cm"')["features"] == ["Body height"]


def test_a_file_is_read_as_the_options_say(source):
    source.write_bytes("Größe|1,5|1,25|9,5|9,75\nHöhe|2,0|2,5|7,0|7,5\n".encode("cp1252"))
    reading = ("--encoding", "cp1252", "--separator", "pipe", "--decimal", "comma", "--transpose")
    summary = summary_of(source, *reading, "--method", "kmeans", "--set", "k=2")
    assert (summary["features"], summary["sizes"]) == (["Größe", "Höhe"], [2, 2])


def test_preparation_options_reach_the_data(source):
    summary_of(
        source, *KMEANS, "--log", "--components", "2", "--missing", "drop", "--save-project", "p.cstudio"
    )
    dataset = load_project("p.cstudio").runs[0].dataset
    assert dataset.preparation.log_skewed and dataset.preparation.missing == "drop"
    assert dataset.matrix.shape == (60, 2)


def test_options_override_a_recipe(source):
    first = summary_of(source, *KMEANS, "--features", "width,height", "--save-recipe", "r.json")
    assert summary_of(source, "--recipe", "r.json") == first | {"written": []}
    assert summary_of(source, "--recipe", "r.json", "--set", "k=2")["clusters"] == 2
    assert summary_of(source, "--recipe", "r.json", "--features", "weight")["features"] == ["weight"]
    assert summary_of(source, "--recipe", "r.json", "--ignore", "width")["features"] == ["height"]
    hierarchical = (source, "--recipe", "r.json", "--method", "hierarchical")
    assert summary_of(*hierarchical, "--set", "height=1000")["clusters"] == 1
    other = summary_of(*hierarchical)
    assert (other["method"], other["settings"]["k"], other["features"]) == (
        "hierarchical",
        3,
        first["features"],
    )


@pytest.mark.parametrize("measure", ["", ",x"])
def test_partitions_come_from_columns(source, measure):
    rows = ["1,a,1", "1,a,1", "1,a,2", "2,b,3", "2,b,3", "2,a,3", "2,b,3"]
    cells = [row + (f",{index * 7 % 5}.5" if measure else "") for index, row in enumerate(rows)]
    source.write_text("\n".join(["p,q,r" + measure, *cells]))
    summary = summary_of(
        source, "--method", "evidence", "--set", "members=p,q,r", "--set", "k=2", "--out", "o.csv"
    )
    assert columns_of(Path("o.csv"))["cluster"] == list("2221111")
    assert not measure or summary["features"] == ["x"]


def test_new_rows_join_the_named_clusters_of_a_project(source):
    summary_of(source, *KMEANS, "--save-project", "p.cstudio")
    project = load_project("p.cstudio")
    renamed = (project.runs[0].renamed(2, "Tall"),)
    save_project("p.cstudio", type(project)(**{**vars(project), "runs": renamed}))
    source.write_text("weight,height,width\n-6.1,11.2,3.1\n0.1,0.2,0.3\n")
    summary = summary_of("p.cstudio", "--assign", source, "--assign-out", "new.csv")
    assert summary["assigned"] == {"rows": 2, "rows_used": 2, "noise": 0, "sizes": [1, 0, 1]}
    assert columns_of(Path("new.csv"))["cluster_name"] == ["Tall", "Cluster 1"]


def test_a_new_run_on_a_project_keeps_the_earlier_ones(source):
    summary_of(source, *KMEANS, "--scale", "minmax", "--save-project", "first.cstudio")
    source.unlink()
    summary_of("first.cstudio", "--set", "k=2", "--save-project", "second.cstudio")
    project = load_project("second.cstudio")
    assert [run.result.cluster_count for run in project.runs] == [3, 2]
    assert (project.current, project.preparation.scale) == (1, "minmax")


def test_a_second_table_without_the_features_is_refused_before_clustering(source, monkeypatch):
    monkeypatch.setattr(pipeline, "run_method", lambda *_, **__: pytest.fail("It clustered first."))
    other = write_groups(Path("other.csv"), heading="width,height,mass,kind")
    assert "weight" in refusal_of(source, "--assign", other)


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_stops_cleanly(source, monkeypatch, presses):
    def interrupted(*arguments, run_method=pipeline.run_method, **named):
        for _ in range(presses):
            signal.raise_signal(signal.SIGINT)
        return run_method(*arguments, **named)

    monkeypatch.setattr(pipeline, "run_method", interrupted)
    assert call("run", source, *KMEANS, "--out", "out.csv") == (130, "", "Stopped.\n")
    assert list(source.parent.iterdir()) == [source]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_consoles_that_are_narrow_closed_or_absent(source):
    write_groups(source, heading="عرض,height,weight,kind")
    code = """
assert not {"numpy", "engine", "PySide6"} & set(sys.modules)
main.main(sys.argv[1:])
main.main([*sys.argv[1:], "--json"])
assert "PySide6" not in sys.modules
import os
reader, writer = os.pipe()
os.close(reader)
sys.stdout = os.fdopen(writer, "w")
main.main(sys.argv[1:])
sys.stdout = sys.stderr = None
sys.exit(main.main([*sys.argv[1:], "--out", sys.argv[2] + ".csv"]))
"""
    done = in_own_process(code, "run", source, *KMEANS, PYTHONIOENCODING="ascii", DISPLAY="")
    assert (done.returncode, done.stderr) == (0, b"")
    assert json.loads(done.stdout.splitlines()[-1])["features"][0] == "عرض"
    assert "cluster" in columns_of(Path(f"{source}.csv"))


def test_a_refusal_without_a_console_still_sets_the_status(monkeypatch):
    import main

    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    with pytest.raises(SystemExit, match="2"):
        main.main(["run", os.devnull, "--wrong"])
