"""Going through the program's work on tiny tables, in the order of need, which compiles every kernel.

`python -m gui.control.precompile [PARENT PART PARTS]` does all of it, or one share for as long as the process
PARENT lives. It prints how far it has come.
"""

import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from threading import Thread

import numpy as np
import psutil

from engine.analysis.head_start import LAST_FIRST
from engine.analysis.pipeline import analyse_table
from engine.analysis.run import Run
from engine.errors import InputError
from engine.methods import DEFAULT_METHOD, METHOD_GROUPS, METHOD_NAMES, get_method
from engine.prepare.choices import suggested
from engine.prepare.dataset import Dataset, prepare
from engine.support.threads import serial_blas
from engine.tables.reading import read_pasted
from gui.scene.picture import run_picture
from gui.scene.raster import compile_raster
from gui.scene.registry import run_views

Shape = tuple[int, int, int]
"""Rows, columns of numbers, and columns of categories."""

_SINGLE_METHODS = METHOD_GROUPS["Single methods"]
_SMALL, _MIXED = (120, 4, 0), (120, 2, 5)
_SHAPES = (_SMALL, _MIXED, (5000, 2, 0), (3000, 40, 0), (3000, 3, 5))
"""Between them they take each path through the kernels."""


def rehearse_default() -> None:
    _rehearse(DEFAULT_METHOD, _SMALL)


def _steps() -> Iterator[Callable[[], object]]:
    yield compile_raster
    yield from LAST_FIRST
    for shape in _SHAPES:
        # On large tables the ensembles all take the same paths.
        names = METHOD_NAMES if shape[0] == _SMALL[0] else METHOD_NAMES[: 2 + len(_SINGLE_METHODS)]
        yield from (partial(_rehearse, name, shape) for name in names)
    yield from (partial(_rehearse_views, shape) for shape in (_SMALL, _MIXED))
    for name in METHOD_NAMES:
        for parameter in get_method(name).parameters:
            for value in parameter.choices if parameter.kind == "choice" else ():
                yield partial(_rehearse, name, _SMALL, {parameter.name: value})


def _rehearse(method: str, shape: Shape, settings: dict[str, str] | None = None) -> Run:
    dataset = _dataset(*shape)
    run = analyse_table(dataset.source, dataset.preparation, method, settings or {}, prepared=dataset)
    run_picture(run.worked_out())
    return run


def _rehearse_views(shape: Shape) -> None:
    run = _rehearse(_SINGLE_METHODS[0], shape)
    for view in run_views().values():
        if view.work is not None:
            with suppress(InputError):
                view.work(run, None)


@cache
def _dataset(rows: int, numbers: int, categories: int) -> Dataset:
    random = np.random.default_rng(0)
    groups = random.integers(3, size=(rows, 1))
    values = np.char.mod("%.2f", random.normal(size=(rows, numbers)) + 6 * groups + 10)
    values[::50, 0] = ""
    words = np.array(["red", "green", "blue", "grey"])[groups + random.integers(2, size=(rows, categories))]
    headings = [f"x{at}" for at in range(numbers + categories)]
    table = read_pasted("\n".join(map("\t".join, [headings, *np.hstack([values, words]).tolist()])))
    return prepare(table, suggested(table))


def _end_with(parent: psutil.Process) -> None:
    parent.wait()
    os._exit(1)


def main(parent: int = 0, part: int = 0, parts: int = 1) -> None:
    gc.set_threshold(50_000)  # the compiler makes many small objects
    if parent:
        Thread(target=_end_with, args=(psutil.Process(parent),), daemon=True).start()
        # The user's own job comes first.
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5))
    steps = list(_steps())[part::parts]
    for done, step in enumerate(steps, 1):
        with serial_blas(), suppress(InputError):  # not every choice suits these tables
            step()
        os.write(1, f"{done / len(steps):.3f}\n".encode())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
