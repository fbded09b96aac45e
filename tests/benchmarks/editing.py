"""How preparing and editing feel: `python -m tests.benchmarks.editing [wide|long|mixed]...`."""

import sys
import tempfile
from functools import partial

import numpy as np
import polars as pl
import pytest

from tests.benchmarks.window import MILLION, Stopwatch
from tests.gui.tables import subscribers
from tests.gui.user import User


def wide(user):
    values = np.random.default_rng(0).normal(size=(100, 20_000))
    pl.DataFrame(values).write_csv(path := user.folder / "wide.csv", float_precision=3)
    yield "Open 100 x 20,000", partial(user.open, path)
    yield "Show Columns", partial(user.go_to, "Columns")
    page = user.workspace.pages["Columns"]
    yield "Scroll to the end", page.view.scrollToBottom
    yield "Untick one", partial(user.tick_column, "column_19999")
    yield "Search", partial(user.type, page.search, "column_1")
    yield "Select 11,111", page.view.selectAll
    yield "Weigh them", page.view.menus[6].actions()[2].trigger
    yield "Undo", partial(user.press, "Ctrl+Z")
    yield from _dialogs(user)


def long(user):
    subscribers(MILLION).write_csv(path := user.folder / "long.csv")
    yield "Open 1,000,000 x 7", partial(user.open, path)
    yield "Show Columns", partial(user.go_to, "Columns")
    yield "Filter", partial(user.controls.data.add_filter, "tenure > 5")
    user.press("Ctrl+N")
    [dialog] = user.dialogs()
    yield "Tick a column", partial(user.tick, dialog.columns, "monthly")
    yield "Preview a ratio", partial(user.tick, dialog.columns, "tenure")
    yield "Add it", dialog.accept_button.click
    yield "Undo", partial(user.press, "Ctrl+Z")
    yield "Select a third", partial(user.controls.views.select, np.arange(MILLION) % 3 == 0)
    yield "Leave them out", partial(user.menu, "leave_out_selection")
    yield "Undo", partial(user.press, "Ctrl+Z")
    yield from _dialogs(user)


def mixed(user):
    subscribers(MILLION // 5).write_csv(path := user.folder / "mixed.csv")
    yield "Open 200,000 x 7", partial(user.open, path)
    yield "Run Auto", partial(user.press, "Ctrl+R")
    yield "Suggest names", user.workspace.result.suggest.click
    for tab in ("Profiles", "Heatmap", "Quality", "Table"):
        yield f"Show {tab}", partial(user.go_to, tab)
    yield "Cluster one further", partial(user.controls.runs.split, 0, 2)
    yield "Undo", partial(user.press, "Ctrl+Z")
    for keys, name in (("P", "report.docx"), ("E", "out.sav"), ("E", "out.xlsx"), ("S", "work.cstudio")):
        yield f"Write {name}", partial(user.press, f"Ctrl+{keys}", user.folder / name)
    yield "Assign as many", partial(user.menu, "assign", [path, user.folder / "assigned.csv"])


def _dialogs(user):
    for name in ("filter_rows", "new_column", "group_rows"):
        yield f"Open {name}", partial(user.menu, name)
        user.dialogs()[0].reject()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        analyst = User(scratch, patch)
        analyst.open_sample("members")
        parts = {part.__name__: part for part in (wide, long, mixed)}
        for part in sys.argv[1:] or parts:
            for title, action in parts[part](analyst):
                with Stopwatch() as watch:
                    action()
                    analyst.settle()
                print(f"{title}: {watch.seconds:.2f} s, longest stall {watch.stall:.3f} s", flush=True)
        analyst.leave()
