"""`cluster-studio experiment`."""

import json
import random
import signal

import numpy as np
import pytest

from engine import InputError
from engine.analysis.experiments import trials
from engine.analysis.experiments.damage import damaged
from engine.analysis.experiments.summary import summarise
from engine.prepare.choices import suggested
from engine.project.experiments import load_experiment
from engine.tables.reading import read_table
from resources import SAMPLES
from tests.engine.cli.command_line import call, columns_of, summary_of, write_groups
from tests.engine.mutations import damaged_bytes

PATHS = {sample.name: sample.path for sample in SAMPLES}
IRIS, WINE = PATHS["iris"], PATHS["wine"]


def results_of(*words):
    status, output, errors = call("experiment", *words, "--json")
    assert (status, errors) == (0, "")
    return json.loads(output)["results"]


def test_each_run_equals_the_single_run_with_its_seed():
    methods = ["--method", "kmeans:restarts=1,init=random", "--method", "evidence:size=5"]
    results = results_of(IRIS, WINE, *methods, "--method", "dependability", "--repeats", 2, "--same-members")
    assert [(each["data"], each["method"], each["seed"]) for each in results[:3]] == [
        ("iris.csv", "kmeans", 0), ("iris.csv", "kmeans", 1), ("iris.csv", "evidence", 0)
    ]  # fmt: skip
    assert len(results) == 12 and results[2]["members_mean"] == results[4]["members_mean"] != {}
    for each in results:
        settings = [
            f"--set={key}={'auto' if value is None else value}" for key, value in each["settings"].items()
        ]
        single = summary_of(IRIS.with_name(each["data"]), "--method", each["method"], *settings)
        assert each["k"] == single["clusters"] == 3 and each["seconds"] > 0
        assert each["scores"] == {key: single["scores"][key] for key in each["scores"]}


def test_a_failed_run_marks_its_cell_and_the_rest_go_on(tmp_path):
    source = write_groups(tmp_path / "=1+1 & co.csv")
    outputs = ["--out", tmp_path / "runs.csv", "--out", tmp_path / "table.tex"]
    status, output, _ = call(
        "experiment",
        source,
        "--method",
        "kmeans",
        "--known",
        "kind",
        "--vary",
        "k=3,100",
        "--repeats",
        2,
        *outputs,
    )
    assert (
        status == 0 and "1.000 ± 0.000" in output and "too few for 100 clusters" in " ".join(output.split())
    )
    runs = columns_of(tmp_path / "runs.csv")
    assert runs["varied_k"] == ["3", "3", "100", "100"] and list(map(bool, runs["error"])) == [0, 0, 1, 1]
    assert not runs["data"][0].startswith("=") and r"=1+1 \& co.csv & failed" in (
        tmp_path / "table.tex"
    ).read_text("utf-8")


def test_a_stopped_experiment_goes_on_from_its_file(tmp_path, monkeypatch):
    saved, made, analyse = tmp_path / "half.cexperiment", [], trials.analyse_table

    def counted(*arguments, **named):
        made.append(run := analyse(*arguments, **named))
        if len(made) == 3:
            signal.raise_signal(signal.SIGINT)
        return run

    monkeypatch.setattr(trials, "analyse_table", counted)
    words = [IRIS, "--method", "kmeans", "--vary", "noise=0,0.4", "--repeats", 3]
    assert call("experiment", *words, "--out", saved)[0] == 130
    kept = len(load_experiment(saved)[1])
    resumed = results_of(saved)
    assert kept >= 2 and len(made) == 3 + 6 - kept
    assert [each["scores"] for each in resumed] == [each["scores"] for each in results_of(*words)]


def test_means_and_deviations_equal_numpy(tmp_path):
    saved = tmp_path / "a.cexperiment"
    results = results_of(WINE, "--method", "kmeans", "--vary", "missing=0.3", "--repeats", 4, "--out", saved)
    summary, scores = summarise(*load_experiment(saved), "ari"), [each["scores"]["ari"] for each in results]
    assert (summary.mean.item(), summary.deviation.item()) == pytest.approx(
        (np.mean(scores), np.std(scores, ddof=1))
    )
    assert len(set(scores)) > 1
    whole, dice = saved.read_bytes(), random.Random(0)
    for _ in range(40):
        saved.write_bytes(damaged_bytes(whole, dice))
        try:
            assert summarise(*load_experiment(saved), "ari").mean == summary.mean
        except InputError as error:
            assert "cannot be opened" in str(error)


@pytest.mark.parametrize("kind", ["noise", "missing"])
def test_damage_spoils_that_share_of_the_features_alone(kind):
    table = read_table(WINE)
    preparation = suggested(table)
    pairs = zip(
        table.columns, damaged(table, preparation, kind, 0.25, 0).columns, preparation.roles, strict=True
    )
    shares = {
        old.name: old is new or np.mean(old.numbers != new.numbers)
        for old, new, role in pairs
        if role == "feature" or old is not new
    }
    assert len(shares) == 13 and np.mean(list(shares.values())) == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "at least one method"),
        (["--method", "kmeans:3"], "like kmeans:k=4"),
        (["--method", "kmeans:seed=3"], "sets the seed itself"),
        (["--method", "kmeans", "--method", "kmeans"], "listed twice"),
        (["--method", "kmeans", "--vary", "m=2"], "Vary one of"),
        (["--method", "kmeans", "--repeats", 10**6], "may have 200,000"),
        (["--method", "kmeans", "--known", "nothing"], "nothing"),
        (["--method", "kmeans", "--out", IRIS], "write over the input"),
    ],
)
def test_a_mistake_is_named(words, cause):
    status, output, errors = call("experiment", IRIS, *words)
    assert (status, output) == (2, "") and cause in errors
