"""Inputs on which other clustering tools fail, from file to labelled file, with every method they reach."""

import pytest

from engine.methods import METHOD_NAMES, get_method
from engine.project import load_project
from tests.engine.cli.command_line import columns_of, refusal_of, summary_of

every_method_with_k = pytest.mark.parametrize(
    "name", [n for n in METHOD_NAMES if get_method(n).parameter("k")]
)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(folder, *lines):
    (folder / "in.csv").write_text("\n".join(lines) + "\n")
    return "in.csv", "--scale", "none", "--out", "out.csv"


@every_method_with_k
def test_fewer_distinct_rows_than_clusters(name, tmp_path):
    source = table(tmp_path, "x,y", *["0,0", "5,5", "9,0"] * 4)
    assert "only 3 distinct rows" in refusal_of(*source, "--method", name, "--set", "k=5")
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("offset", [0, 1_800_000_000_000])
def test_values_far_from_zero(offset, tmp_path):
    source = table(tmp_path, "x", *(str(offset + x) for x in (0, 1, 2, 10, 11, 12, 40)))
    summary = summary_of(*source, "--method", "dbscan", "--set", "epsilon=1.5", "--set", "min_points=2")
    assert (summary["clusters"], summary["sizes"], summary["noise"]) == (2, [3, 3], 1)
    assert columns_of(tmp_path / "out.csv")["cluster"] == ["1", "1", "1", "2", "2", "2", "noise"]


@every_method_with_k
def test_labels_land_on_their_own_rows(name, tmp_path):
    source = table(tmp_path, "row,x", "a,", "b,1", "c,2", "d,", "e,50", "f,51", "g,")
    summary = summary_of(*source, "--method", name, "--set", "k=2")
    labelled = columns_of(tmp_path / "out.csv")
    assert (summary["rows"], summary["rows_used"]) == (7, 4)
    assert labelled["row"] == list("abcdefg")
    assert labelled["cluster"] == ["", "1", "1", "", "2", "2", ""]


def test_the_export_gives_every_cell_back_as_it_was(tmp_path):
    source = table(
        tmp_path,
        "id,zip,country,x",
        "9007199254740993,00420,NA,1.50",
        "9007199254740995,01001,DE,2.5",
        "9007199254740997,07030,FR,3.5",
    )
    assert summary_of(*source, "--method", "kmeans", "--set", "k=2")["features"] == ["x"]
    assert list(columns_of(tmp_path / "out.csv").items())[:4] == list(columns_of(tmp_path / "in.csv").items())


@every_method_with_k
def test_a_code_for_missing_is_not_counted_as_a_number(name, tmp_path):
    source = table(tmp_path, "x", "1", "2", "3", "-777", "21", "22", "23")
    summary = summary_of(
        *source, "--na", "-777", "--method", name, "--set", "k=2", "--save-project", "p.cstudio"
    )
    labelled = columns_of(tmp_path / "out.csv")
    assert summary["rows_used"] == 6 and any("left out" in note for note in summary["notes"])
    assert (labelled["x"][3], labelled["cluster"]) == ("-777", ["1", "1", "1", "", "2", "2", "2"])
    assert load_project("p.cstudio").runs[0].profiles.features[0].means[:-1] == pytest.approx([2, 22])
