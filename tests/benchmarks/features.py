"""Time every feature, from Python and from the command line: `python -m tests.benchmarks.features`.

A Python time is the call alone, with its code already compiled. A command-line time is the whole process:
starting, reading, preparing, clustering (by k-means, unless the feature is a method), scoring and writing.
It is taken on the largest table.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

import engine
import main
from engine.analysis.assign import assign_rows
from engine.analysis.labelled import labelled_columns
from engine.analysis.pipeline import analyse_table
from engine.analysis.profiles import describe
from engine.analysis.projections import principal_plane, umap_plane
from engine.analysis.rules import find_rules
from engine.analysis.run import make_run
from engine.analysis.scores import evaluate
from engine.analysis.stability import stability_of
from engine.analysis.sweep import sweep_k
from engine.methods import METHOD_NAMES, get_method
from engine.prepare.choices import suggested
from engine.prepare.dataset import prepare
from engine.prepare.settings import Grouping, Preparation
from engine.prepare.specs import column_specs
from engine.project import Project, load_project, save_project
from engine.recipe import Recipe
from engine.running import run_method
from engine.tables.export import export_table
from engine.tables.reading import read_table
from gui.scene.heat import heat_of

COLUMNS, GROUPS, EMPTY_SHARE = 8, 5, 0.02
KMEANS = f"--method kmeans --set k={GROUPS}"
WARM_UP_ROWS = 3_000
TOO_LONG_TO_REPEAT = 5.0


class Inputs:
    """Overlapping Gaussian blobs in every form that a feature starts from, each made when first needed."""

    def __init__(self, folder, rows):
        self.folder = folder
        folder.mkdir()
        rng = np.random.default_rng(0)
        groups = rng.integers(GROUPS, size=rows)
        values = rng.normal(0, 2, (GROUPS, COLUMNS))[groups]
        values = (values + rng.normal(size=values.shape)).round(4)
        names = [f"x{column + 1}" for column in range(COLUMNS)]
        pl.DataFrame(values, names, orient="row").write_csv(folder / "data.csv")
        words = np.array(list("abcdef"))[(groups[:, None] + rng.geometric(0.6, (rows, COLUMNS - 2))) % 6]
        mixed = dict(zip(names, [*values.T[:2], *words.T], strict=True))
        pl.DataFrame(mixed).write_csv(folder / "mixed.csv")
        purchases = {
            "customer": rng.integers(10**6, 10**6 + rows // 5, size=rows),
            "date": np.datetime64("2024-01-01") + rng.integers(700, size=rows),
            "x1": rng.lognormal(3, 1, rows).round(2),
            "x2": rng.integers(1, 9, rows),
        }
        pl.DataFrame(purchases).write_csv(folder / "purchases.csv")
        values[rng.random(values.shape) < EMPTY_SHARE] = np.nan
        pl.DataFrame(values, names, orient="row").fill_nan(None).write_csv(folder / "gaps.csv")
        self.table, self.gaps = read_table(folder / "data.csv"), read_table(folder / "gaps.csv")
        self.dataset = prepare(self.table, Preparation(column_specs(self.table, ["feature"] * COLUMNS)))

    @cached_property
    def run(self):
        return make_run(self.dataset, engine.cluster(self.dataset.matrix, "kmeans", k=GROUPS), {"k": GROUPS})

    @cached_property
    def project(self):
        return Project(self.table, self.dataset.preparation, "kmeans", self.run.given, (self.run,), 0)

    def file(self, name):
        path = self.folder / name
        if not path.exists():
            save_project(path, self.project) if path.suffix == ".cstudio" else export_table(
                path, self.table, {}
            )
        return path


@dataclass(frozen=True)
class Feature:
    name: str
    call: Callable[[Inputs], tuple] | None
    """Gives the function to time, followed by its arguments."""
    command: str = ""


def _reading(suffix):
    name = f"data.{suffix}"
    return Feature(f"Read {suffix}", lambda i: (read_table, i.file(name)), f"{name} {KMEANS}")


def _filling(rule):
    def call(inputs):
        specs = column_specs(inputs.gaps, ["feature"] * COLUMNS)
        return prepare, inputs.gaps, Preparation(specs, missing=rule)

    return Feature(f"Missing values: {rule}", call, f"gaps.csv {KMEANS} --missing {rule}")


def _method(name, **settings):
    if name != "auto" and get_method(name).parameter("k"):
        settings["k"] = GROUPS
    title = ", ".join(
        [get_method(name).label, *(value for value in settings.values() if isinstance(value, str))]
    )
    command = " ".join(
        [f"data.csv --method {name}", *(f"--set {key}={value}" for key, value in settings.items())]
    )
    return Feature(title, lambda i: (run_method, i.dataset.matrix, name, settings), command)


def _distance(metric, suited):
    """For a distance that takes only some values."""
    settings = {"k": GROUPS, "metric": metric}
    return Feature(
        f"K-medoids, {metric}", lambda i: (run_method, suited(i.dataset.matrix), "medoids", settings)
    )


def _mixed(name):
    def call(inputs):
        table = read_table(inputs.file("mixed.csv"))
        return analyse_table, table, suggested(table), name, settings

    settings = {} if name == "auto" else {"k": GROUPS}
    command = f"mixed.csv --method {name}" + f" --set k={GROUPS}" * bool(settings)
    return Feature(f"Mixed columns: {get_method(name).label}", call, command)


def _step(title, option, **step):
    def call(inputs):
        return prepared, read_table(inputs.file("purchases.csv"))

    def prepared(table):
        recipe = Recipe(steps=Preparation(**step))
        working = recipe.working_for(table)
        prepare(working, recipe.preparation_for(working))

    return Feature(title, call, f"purchases.csv {KMEANS} {option}")


def _sweep(name):
    return Feature(f"Sweep of k: {name}", lambda i: (sweep_k, i.dataset.matrix, name, {}))


def _export(suffix):
    def export(path, run):
        export_table(path, run.dataset.table, labelled_columns(run))

    name = f"out.{suffix}"
    return Feature(
        f"Export {suffix}", lambda i: (export, i.folder / name, i.run), f"data.csv {KMEANS} --out {name}"
    )


def all_features():
    linkage = get_method("hierarchical").parameter("linkage")
    return [
        *map(_reading, ("csv", "parquet", "xlsx", "sav")),
        Feature("Suggest roles", lambda i: (Recipe().preparation_for, read_table(i.file("data.csv")))),
        Feature("Scale", lambda i: (prepare, i.table, i.dataset.preparation)),
        *map(_filling, ("nearest", "median")),
        *(_method(name) for name in METHOD_NAMES if name != "hierarchical"),
        *(_method("hierarchical", linkage=choice) for choice in linkage.choices),
        *map(_sweep, ("kmeans", "fuzzy", "hierarchical")),
        Feature("Scores", lambda i: (evaluate, i.dataset, i.run.result)),
        Feature("Profiles", lambda i: (describe, i.dataset, i.run.result)),
        Feature("Projection: principal components", lambda i: (principal_plane, i.dataset.space)),
        Feature(
            "Projection: UMAP",
            lambda i: (umap_plane, i.dataset.space),
            f"data.csv {KMEANS} --figure umap=out.png",
        ),
        Feature("Heatmap", lambda i: (heat_of, i.run), f"data.csv {KMEANS} --figure heatmap=out.png"),
        Feature("Rules", lambda i: (find_rules, i.run.profiles), f"data.csv {KMEANS} --data rules=out.csv"),
        Feature("Stability", lambda i: (stability_of, make_run(i.dataset, i.run.result, i.run.given))),
        *(_mixed(name) for name in ("auto", "latent", "medoids", "hierarchical")),
        *(_method("medoids", metric=metric) for metric in ("manhattan", "cosine", "correlation", "gower")),
        _distance("jaccard", lambda values: (values > 0) * 1.0),
        _distance("braycurtis", np.abs),
        _distance("haversine", lambda values: 5 * values[:, :2]),
        _step("Filter rows", "--where x1>0", filters=("x1 > 0",)),
        _step("New column", "--derive r=x1/x2", derived=(("r", "x1 / x2"),)),
        _step("One row per customer", "--per customer", per=Grouping("customer")),
        Feature(
            "Assign a second file",
            lambda i: (assign_rows, i.run, i.gaps),
            f"data.csv {KMEANS} --assign gaps.csv",
        ),
        *map(_export, ("csv", "parquet", "xlsx", "sav")),
        Feature("Export a figure", None, f"data.csv {KMEANS} --figure scatter=out.png"),
        Feature("Export the report", None, f"data.csv {KMEANS} --report out.pdf"),
        Feature("Export the Word report", None, f"data.csv {KMEANS} --report out.docx"),
        Feature(
            "Save a project",
            lambda i: (save_project, i.folder / "out.cstudio", i.project),
            f"data.csv {KMEANS} --save-project out.cstudio",
        ),
        Feature("Open a project", lambda i: (load_project, i.file("data.cstudio")), "data.cstudio"),
    ]


def _seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def _python_time(feature, inputs):
    """A short time is taken twice, in case the first had code to load."""
    seconds = _seconds(*feature.call(inputs))
    return seconds if seconds > TOO_LONG_TO_REPEAT else min(seconds, _seconds(*feature.call(inputs)))


def _command_time(feature, inputs):
    source, *options = feature.command.split()
    command = [sys.executable, main.__file__, "run", inputs.file(source), *options]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=inputs.folder, capture_output=True, text=True)
    if done.returncode == main.BAD_INPUT:
        raise engine.InputError(done.stderr.strip())
    if done.returncode:
        raise RuntimeError(done.stderr)
    return time.perf_counter() - start


def _cell(timer, feature, inputs):
    try:
        seconds = timer(feature, inputs)
    except engine.InputError as error:
        print(f"{feature.name}: {error}", file=sys.stderr)
        return "refused"
    return "<0.001" if seconds < 0.001 else f"{seconds:.{3 if seconds < 1 else 1}f}"


def print_table(features, sizes, with_commands):
    routes = [("Python", _python_time, "call", at) for at in range(len(sizes))]
    routes += [("command", _command_time, "command", len(sizes) - 1)] * with_commands
    headings = ["Feature", *(f"{title}, {sizes[at]:,} rows" for title, _, _, at in routes)]
    print(f"Seconds, on {COLUMNS} columns and {os.cpu_count()} cores.\n")
    print(f"| {' | '.join(headings)} |\n|---|{'--:|' * (len(headings) - 1)}")
    with tempfile.TemporaryDirectory() as folder:
        warm_up = Inputs(Path(folder, "warm-up"), min(WARM_UP_ROWS, max(sizes)))
        inputs = [Inputs(Path(folder, str(rows)), rows) for rows in sizes]
        for feature in features:
            if feature.call:
                _seconds(*feature.call(warm_up))
            cells = [
                _cell(timer, feature, inputs[at]) if getattr(feature, needs) else ""
                for _, timer, needs, at in routes
            ]
            print(f"| {feature.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the features with this in their name")
    parser.add_argument("--rows", type=int, nargs="+", default=[150, 10_000, 100_000])
    parser.add_argument("--python-only", action="store_true", help="leave out the command line")
    options = parser.parse_args()
    chosen = [feature for feature in all_features() if options.pattern.lower() in feature.name.lower()]
    print_table(chosen, sorted(set(options.rows)), not options.python_only)
