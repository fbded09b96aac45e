"""Working the real window with the mouse and keyboard. Only the system's modal questions are stood in for."""

import time
import traceback
from functools import partial
from pathlib import Path

import platformdirs
from PySide6.QtCore import QEvent, QEventLoop, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from engine.methods import get_method
from engine.support import diagnostics
from gui.dialogs import asking
from gui.shell.window import Window
from gui.system.toolkit import application
from resources import SAMPLES

LEFT = Qt.MouseButton.LeftButton
NO_KEYS = Qt.KeyboardModifier.NoModifier
PATIENCE = 240
"""Seconds. A first run compiles."""


def pause(milliseconds):
    """Unlike QTest.qWait, this lets other threads have the interpreter."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def sample_path(name):
    return next(sample.path for sample in SAMPLES if sample.name == name)


class User:
    def __init__(self, folder, monkeypatch):
        self.folder = Path(folder)
        self.file_to_pick = None
        self.answer = "discard"
        self.questions = []
        self.steps = 0
        for place in ("user_config_path", "user_state_path"):
            monkeypatch.setattr(platformdirs, place, lambda *_, **__: self.folder / "home")
        monkeypatch.setattr(asking, "file_to_open", self._pick)
        monkeypatch.setattr(asking, "file_to_save", self._pick)
        monkeypatch.setattr(asking, "_ask", self._answer)
        monkeypatch.setattr("gui.control.stability._QUIET_MS", 10**8)  # it would slow every test
        self.errors = []
        monkeypatch.setattr(diagnostics, "log_path", lambda: self.folder / "home" / "errors.log")
        monkeypatch.setattr(diagnostics, "log_error", partial(self._note_error, diagnostics.log_error))
        application()
        self.launch()

    def launch(self):
        self.window = Window()
        self.state = self.window.state
        self.window.resize(1366, 705)
        self.window.show()
        self.window.activateWindow()
        pause(1)

    def leave(self):
        self.answer = "discard"
        for dialog in self.dialogs():
            dialog.reject()
        self.window.close()
        self.wait_until(lambda: not self.window.isVisible())
        self.window.deleteLater()
        pause(1)

    @property
    def workspace(self):
        return self.window.workspace

    @property
    def controls(self):
        return self.window.commands.controls

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"the window never got there: {self.state.notice}"
            pause(5)

    def settle(self):
        """Each thing that the user does ends here, and is a step."""
        self.steps += 1
        pause(1)
        self.wait_until(lambda: not (self.window.worker.is_busy() or self.controls.storage.is_writing))
        pause(1)
        self.fail_on_unexpected_error()

    def fail_on_unexpected_error(self):
        notice = self.state.notice
        if notice is not None and notice.button == "Copy details":
            raise AssertionError(self.errors[-1])

    def click(self, widget):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, LEFT)
        self.settle()

    def press(self, keys, file=None):
        self.file_to_pick = file
        self.window.activateWindow()
        pause(1)
        QTest.keySequence(self.window, keys)
        self.settle()

    def menu(self, command, file=None):
        self.file_to_pick = file
        action = self.window.entries[command][1]
        assert action.isEnabled()
        action.trigger()
        self.settle()

    def pick(self, choice, text):
        """Open a drop-down list and take the entry that holds `text`."""
        index = choice.findText(text)
        index = index if index >= 0 else choice.findText(text, Qt.MatchFlag.MatchContains)
        assert index >= 0, f"{text} is not offered"
        choice.showPopup()
        choice.view().setCurrentIndex(choice.model().index(index, 0))
        QTest.keyClick(choice.view(), Qt.Key.Key_Return)
        self.settle()

    def type(self, editor, text):
        editor.activateWindow()
        pause(1)
        editor.setFocus()
        editor.selectAll()
        QTest.keyClick(editor, Qt.Key.Key_Delete)
        QTest.keyClicks(editor, str(text))
        QTest.keyClick(editor, Qt.Key.Key_Tab)
        self.settle()

    def open(self, path):
        self.press("Ctrl+O", Path(path))

    def open_text(self, text, name="table.csv"):
        (self.folder / name).write_text(text, encoding="utf-8")
        self.open(self.folder / name)

    def open_sample(self, name):
        self.open(sample_path(name))

    def choose(self, method, **settings):
        panel = self.workspace.method
        self.pick(panel.method, get_method(method).label)
        assert self.state.method == method
        for name, value in settings.items():
            editor = panel.form.editors[name]
            (self.pick if hasattr(editor, "offer") else self.type)(editor, value)

    def run(self, method, **settings):
        self.choose(method, **settings)
        self.click(self.workspace.method.run_button)
        return self.state.run

    def go_to(self, tab):
        bar = self.workspace.tabs.tabBar()
        index = [bar.tabText(at) for at in range(bar.count())].index(tab)
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
        self.settle()
        assert self.state.tab == tab
        return self.workspace.pages[tab]

    def visible(self, kind):
        return [widget for widget in self.window.findChildren(kind) if widget.isVisible()]

    def dialogs(self):
        return self.visible(QDialog)

    def click_line(self, view, line, column=0):
        QTest.mouseClick(
            view.viewport(), LEFT, pos=view.visualRect(view.model().index(line, column)).center()
        )
        self.settle()

    def click_column(self, name, part=0):
        """On the Columns page."""
        view = (
            self.workspace.pages["Columns"] if self.state.tab == "Columns" else self.go_to("Columns")
        ).view
        line = next(line for line in range(view.lines.rowCount()) if view.lines.spec(line).name == name)
        view.scrollTo(view.lines.index(line, 0))
        self.click_line(view, line, part)
        return view

    def tick_column(self, name):
        QTest.keyClick(self.click_column(name, 4), Qt.Key.Key_Space)
        self.settle()

    def pick_action(self, text):
        """In the menu that is open."""
        menu = QApplication.activePopupWidget()
        [action] = [action for action in menu.actions() if action.text().replace("&", "") == text]
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        self.settle()

    def tick(self, ticks, name, marked=False):
        model = ticks.view.model()
        line = [model.index(line, 0).data() for line in range(model.rowCount())].index(name)
        ticks.view.scrollTo(model.index(line, 0))
        self.click_line(ticks.view, line, int(marked))

    def click_plot(self, plot, x, y):
        QTest.mouseMove(plot.viewport(), place_in(plot, x, y))
        QTest.mouseClick(plot.viewport(), LEFT, pos=place_in(plot, x, y))
        self.settle()

    def drag(self, plot, *points):
        """Drag through `points`, which are in the plot's own units."""
        first, *others = [place_in(plot, *point) for point in points]
        QTest.mouseMove(plot.viewport(), first)
        QTest.mousePress(plot.viewport(), LEFT, NO_KEYS, first)
        for place in others:
            pause(15)  # pyqtgraph drops moves that come faster
            QTest.mouseMove(plot.viewport(), place)
        QTest.mouseRelease(plot.viewport(), LEFT, NO_KEYS, others[-1])
        self.settle()

    def _note_error(self, log, error):
        self.errors.append("".join(traceback.format_exception(error)))
        log(error)

    def _pick(self, *_):
        return self.file_to_pick.pop(0) if isinstance(self.file_to_pick, list) else self.file_to_pick

    def _answer(self, parent, question, detail, answers):
        self.questions.append(question)
        return self.answer


def place_in(plot, x, y):
    view = plot.viewport_now()
    return plot.mapFromScene(plot.box.mapToScene(QPointF(view.x(float(x)), view.y(float(y)))))
