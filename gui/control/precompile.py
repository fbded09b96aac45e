"""Going through the program's work on a tiny table, in the order of need, which compiles every kernel."""

import os
import sys
from functools import cache

import numpy as np

from engine.analysis.pipeline import analyse_table
from engine.compiling.cache import warmed_marker
from engine.methods import DEFAULT_METHOD, METHOD_GROUPS, METHOD_NAMES, get_method
from engine.prepare.dataset import Dataset, prepare
from engine.prepare.settings import Preparation
from engine.prepare.specs import column_specs
from engine.tables.reading import read_pasted
from gui.scene.picture import run_picture
from gui.scene.raster import compile_raster

_SHAPES = ((120, 4), (5000, 2), (3000, 40))
"""Rows and columns that between them take each path through the kernels."""


def rehearse_default() -> None:
    _rehearse(DEFAULT_METHOD, _SHAPES[0], {})


def rehearse_from_the_other_end() -> None:
    """The parts that the default method comes to last, for a second core to compile meanwhile."""
    for name in reversed(METHOD_GROUPS["Single methods"]):
        _rehearse(name, _SHAPES[0], {})


def rehearse_everything() -> None:
    steps: list[tuple[str, tuple[int, int], dict[str, str]]] = []
    for shape in _SHAPES:
        steps += [(name, shape, {}) for name in METHOD_NAMES]
    for name in METHOD_NAMES:
        choices = (p for p in get_method(name).parameters if p.kind == "choice" and not p.advanced)
        steps += [(name, _SHAPES[0], {p.name: value}) for p in choices for value in p.choices]
    rehearse_default()
    compile_raster()
    for step in steps[1:]:
        _rehearse(*step)
    if (marker := warmed_marker()) is not None:
        marker.touch()


def _rehearse(method: str, shape: tuple[int, int], settings: dict[str, str]) -> None:
    dataset = _dataset(*shape)
    run = analyse_table(dataset.table, dataset.preparation, method, settings, prepared=dataset)
    run_picture(run.worked_out())


@cache
def _dataset(rows: int, columns: int) -> Dataset:
    random = np.random.default_rng(0)
    values = random.normal(size=(rows, columns)) + 6 * random.integers(3, size=(rows, 1))
    table = read_pasted("\n".join("\t".join(f"{value:.2f}" for value in row) for row in values))
    return prepare(table, Preparation(column_specs(table, ["feature"] * columns)))


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)  # the user's own job comes first
    (rehearse_from_the_other_end if sys.argv[1:] else rehearse_everything)()
