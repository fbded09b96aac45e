"""Making, comparing and rewriting projects, for the tests."""

import json
import zipfile
from dataclasses import fields, is_dataclass

import numpy as np

import engine
from engine.analysis.run import make_run
from engine.prepare.dataset import prepare
from engine.prepare.settings import Preparation
from engine.prepare.specs import column_specs
from engine.project import Project
from engine.support.notes import as_notes
from engine.tables.reading import read_pasted
from tests.engine.methods.contract import three_groups

ROLES = ("name", "feature", "feature", "feature", "known")


def small_table():
    """25 rows in groups of 12, 8 and 4, with one empty cell and one row that lacks all its features."""
    data, groups = three_groups(size=8)
    rows = [[f"{row:03}", *(f"{value:.2f}" for value in data[row]), "ABC"[groups[row]]] for row in range(24)]
    rows[3][2] = ""
    rows.insert(1, ["099", "", "", "", "A"])
    return read_pasted(
        "\n".join("\t".join(row) for row in [["id", "a <b & c", "وزن", "depth", "kind"], *rows])
    )


def run_on(dataset, method, **settings):
    return make_run(dataset, engine.cluster(dataset.matrix, method, **settings), settings)


def varied_project():
    """Between them, its runs have every kind of array, and two preparations."""
    table = small_table()
    scaled = prepare(table, Preparation(column_specs(table, ROLES)))
    reduced = prepare(table, Preparation(column_specs(table, ROLES), "minmax", "drop", components=2))
    runs = (
        run_on(scaled, "fuzzy", k=3).renamed(0, "گروه <1>").recoloured(2, "#102030"),
        run_on(reduced, "dbscan", epsilon=0.3, min_points=5),
        run_on(scaled, "dependability", k=3, size=4),
        run_on(scaled, "validated", k=3, size=4),
    )
    return Project(
        table,
        Preparation(column_specs(table, ROLES), "robust"),
        "hierarchical",
        {"k": 2, "linkage": "single"},
        runs,
        1,
    )


def plain(value):
    """Dataclasses as dictionaries, for `numpy.testing.assert_equal`."""
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, str):
        return str(value)
    return [plain(item) for item in value] if isinstance(value, tuple | list) else value


def assert_same_run(run, other):
    np.testing.assert_equal(plain(run.result), plain(other.result))
    for name in ("preparation", "rows", "matrix", "values", "known", "feature_names", "notes", "description"):
        np.testing.assert_equal(getattr(run.dataset, name), getattr(other.dataset, name))
    assert (run.given, run.names, run.colours) == (other.given, other.names, other.colours)
    assert [vars(note) for note in as_notes(run.result.notes)] == [
        vars(note) for note in as_notes(other.result.notes)
    ]
    assert run.scores.values == other.scores.values and run.structure == other.structure


def parts_of(path):
    """The index as a dictionary, and the other parts as bytes."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    return json.loads(parts.pop("project.json")), parts


def write_parts(path, index, parts):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in {"project.json": json.dumps(index), **parts}.items():
            archive.writestr(name, data)
