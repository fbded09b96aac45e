"""Anything, in any order, at any moment. WALK_STEPS and WALK_SEED set a longer or another walk."""

import gc
import os
import random
import weakref

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QLineEdit, QMenu, QSpinBox

from engine.prepare.partitions import with_partitions
from engine.running import run_method
from gui.dialogs.base import Dialog
from gui.plots.plot import Plot
from gui.shell import actions
from gui.widgets.choice import Choice
from tests.gui.tables import genes, purchases, subscribers
from tests.gui.user import LEFT, NO_KEYS, pause, sample_path

STEPS = int(os.environ.get("WALK_STEPS", "150"))
ENDINGS = {
    "save": "cstudio",
    "save_as": "cstudio",
    "save_recipe": "json",
    "apply_recipe": "json",
    "export_figure": "svg",
    "export_window": "png",
    "export_report": "html",
}
TEXTS = ("tenure >= 20", "monthly / tenure", "age > 30", "frequency > 1", "log(", "1", "2.5", "x", "<b>", "")


class Walker:
    def __init__(self, user, seed):
        self.user, self.random = user, random.Random(seed)
        self.within = None
        tables = {"one.csv": "x\n1.5\n", "same.csv": "x,y\n" + "1.5,2\n" * 9, "words.csv": "a,b\nx,y\nz,y\n"}
        tables |= {"mixed.csv": subscribers(60).write_csv(), "purchases.txt": purchases(30)}
        tables["places.csv"] = "town,latitude,longitude\n" + "".join(
            f"T{at},{40 + at % 5}.5,{at * 7 % 30}.2\n" for at in range(20)
        )
        tables["distances.csv"] = ",a,b,c,d\na,0,1,5,6\nb,1,0,4,5\nc,5,4,0,2\nd,6,5,2,0\n"
        tables["genes.csv"] = genes()
        for name, text in tables.items():
            (user.folder / name).write_text(text)
        self.files = [user.folder / name for name in (*tables, "out.cstudio", "out.csv", "gone.csv")]
        self.files += [sample_path(name) for name in ("iris", "penguins", "wine", "customers")]
        self.files += [user.folder / "mixed.csv", user.folder / "purchases.txt"] * 2

    def step(self):
        moves = {self.run: 14, self.stop: 4, self.open: 4, self.menu: 10, self.tab: 10, self.choose: 14}
        moves |= {
            self.button: 10,
            self.number: 5,
            self.line: 6,
            self.plot: 12,
            self.wait: 14,
            self.close: 0.4,
            self.undo: 10,
            self.reshape: 8,
        }
        self.user.answer = self.random.choice(["discard", "discard", "discard", "save", ""])
        self.user.file_to_pick = self.user.folder / "out.cstudio"
        self.random.choices(list(moves), list(moves.values()))[0]()
        pause(self.random.choice([0, 0, 1, 10]))
        self.answer_popups()
        if self.user.window.isVisible():
            self.user.fail_on_unexpected_error()
            self.check()
        else:
            self.close()

    def answer_popups(self):
        for menu in self.user.visible(QMenu):
            self.random.choice(menu.actions()).trigger()
            menu.close()
        for dialog in self.user.visible(Dialog):
            for _ in range(self.random.randint(0, 5)):
                self.within = dialog
                self.random.choice([self.choose, self.line, self.text, self.text, self.user.settle])()
            self.within = None
            self.user.settle()
            if hasattr(dialog, "accept_button") and not dialog.is_closed:
                dialog.accept_button.click()
        for popup in (*self.user.dialogs(), *self.user.visible(QMenu)):
            popup.close()

    def check(self):
        state = self.user.state
        assert state.running == self.user.window.worker.is_busy("run")
        assert state.run is None or state.run in state.runs
        assert all(run.dataset.table.name == state.table.name for run in state.runs)
        assert state.picture is None or state.picture.dataset.table.name == state.table.name
        assert state.dataset is None or state.dataset.preparation == state.preparation
        if state.table is not None:
            names = [column.name for column in state.working.table.columns]
            assert names == [spec.name for spec in state.preparation.columns]
            assert state.selection is None or len(state.selection) == state.working.table.row_count
            assert (
                state.picture is None
                or state.picture.dataset.table.row_count == state.working.table.row_count
            )
        assert state.run is None or state.run_picture.labels is state.run.result.labels

    def any(self, kind):
        widgets = [widget for widget in self.user.visible(kind) if widget.isEnabled()]
        widgets = [widget for widget in widgets if self.within in (None, widget.window())]
        return self.random.choice(widgets) if widgets else None

    def place(self, widget):
        return QPoint(
            self.random.randint(1, max(1, widget.width())), self.random.randint(1, max(1, widget.height()))
        )

    def run(self):
        self.user.window.entries["run"][1].trigger()

    def stop(self):
        self.user.window.entries["stop"][1].trigger()

    def open(self):
        self.user.window.open_path(self.random.choice(self.files))

    def menu(self):
        name = self.random.choice(
            [name for name in self.user.window.entries if name not in ("quit", "paste", "experiment")]
        )
        self.user.file_to_pick = self.user.folder / f"out.{ENDINGS.get(name, 'csv')}"
        self.user.window.entries[name][1].trigger()

    def undo(self):
        for _ in range(self.random.randint(1, 4)):
            self.user.window.entries[self.random.choice(["undo", "undo", "redo"])][1].trigger()

    def reshape(self):
        self.user.window.entries[self.random.choice(["filter_rows", "new_column", "group_rows"])][1].trigger()

    def text(self):
        if box := self.any(QLineEdit):
            box.selectAll()
            QTest.keyClicks(box, self.random.choice(TEXTS))

    def tab(self):
        submenu = self.random.choices([actions.TABS, actions.THEMES], [30, 1])[0]
        self.random.choice(self.user.window.submenus[submenu].actions()).trigger()

    def choose(self):
        choice = self.any(Choice)
        if self.user.state.table is not None and not self.within and self.random.random() < 0.4:
            choice = self.user.workspace.method.method
        if (
            choice
            and choice.count()
            and "UMAP" not in choice.itemText(at := self.random.randrange(choice.count()))
        ):
            choice.setCurrentIndex(at)
            choice.activated.emit(at)

    def button(self):
        button = self.any(QAbstractButton)
        is_barred = button and (
            button.parent() is self.user.window.toolbar or "Compare methods" in button.text()
        )
        if button and not is_barred:  # the experiment window has menus and questions that wait for an answer
            button.click()

    def number(self):
        if box := self.any(QSpinBox):
            box.setValue(self.random.choice([0, 1, 2, 3, 5, 12]))

    def line(self):
        if view := self.any(QAbstractItemView):
            QTest.mouseClick(view.viewport(), LEFT, pos=self.place(view.viewport()))

    def plot(self):
        """A file that is about to open would replace the plot that this holds on to."""
        is_settled = not (self.user.window.worker.is_busy("open") or self.user.controls.storage.is_writing)
        if is_settled and (plot := self.any(Plot)):
            area, start, end = plot.viewport(), self.place(plot), self.place(plot)
            QApplication.sendEvent(area, QHelpEvent(QHelpEvent.Type.ToolTip, start, start))
            QTest.mouseMove(area, start)
            QTest.mousePress(area, LEFT, NO_KEYS, start)
            pause(11)
            QTest.mouseMove(area, end := self.random.choice([start, end]))
            QTest.mouseRelease(area, LEFT, NO_KEYS, end)
            QTest.keyClick(plot, self.random.choice([Qt.Key.Key_Plus, Qt.Key.Key_Up, Qt.Key.Key_Down]))

    def wait(self):
        self.user.settle()
        state = self.user.state
        run = state.run
        # A new cut keeps the tree, where a rerun might grow another.
        if (
            run
            and not state.mismatch(run)
            and run.result.linkage is None
            and not run.edits
            and self.random.random() < 0.3
        ):
            settings = with_partitions(run.dataset, state.settings)
            again = run_method(run.dataset.space, state.method, settings)
            assert np.array_equal(again.labels, run.result.labels)

    def close(self):
        self.user.leave()
        self.user.launch()


def test_a_random_walk_finds_no_crash_hang_or_stale_result(user):
    walker = Walker(user, int(os.environ.get("WALK_SEED", "0")))
    user.open_sample("iris")
    for _ in range(STEPS):
        walker.step()
    user.settle()
    walker.check()


def test_what_is_removed_or_replaced_is_let_go(customers):
    customers.run("dependability", k=3, size=4)
    for tab in ("Profiles", "Quality", "Ensemble", "Table", "Compare", "Overview"):
        customers.go_to(tab)
    table = weakref.ref(customers.state.table)
    customers.open_sample("iris")
    results = []
    for _ in range(5):
        results.append(weakref.ref(customers.run("kmeans").result))
        customers.click(customers.workspace.runs.remove_button)
    customers.controls.history.stack.clear()
    gc.collect()
    assert table() is None and [result() for result in results] == [None] * 5
