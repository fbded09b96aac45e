"""The Experiment window, by real clicks."""

import zipfile

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QToolButton

from gui.experiment.dialogs import EntrantDialog, TickDialog
from gui.experiment.window import ExperimentWindow
from tests.gui.user import LEFT, pause


class Researcher:
    def __init__(self, user):
        self.user = user
        user.menu("experiment")
        self.window = user.window.findChild(ExperimentWindow)
        self.state, self.panel, self.results = self.window.state, self.window.plan_panel, self.window.results

    def settle(self):
        pause(1)
        self.user.wait_until(lambda: not self.window.worker.is_busy())
        self.user.settle()
        assert self.state.notice is None, self.state.notice.text

    def click(self, widget):
        self.user.click(widget)
        self.settle()

    def tick(self, *keys):
        dialog = self.window.findChild(TickDialog)
        for key in keys:
            QTest.mouseClick(dialog.boxes[key], LEFT, pos=dialog.boxes[key].rect().topLeft() + QPoint(8, 8))
        self.click(dialog.accept_button)

    def plan(self, samples, methods, repeats):
        self.panel.add_data.menu().actions()[-1].trigger()
        self.tick(*samples)
        self.click(self.panel.add_methods)
        self.tick(*methods)
        self.user.type(self.panel.repeats, repeats)

    def command(self, text, name):
        self.user.file_to_pick = self.user.folder / name
        assert self.window.commands[text].isEnabled()
        self.window.commands[text].trigger()
        self.settle()
        return self.user.folder / name


@pytest.fixture
def researcher(user):
    return Researcher(user)


def test_from_samples_to_a_report_and_back_to_one_run(researcher, user):
    panel, results = researcher.panel, researcher.results
    researcher.plan(["iris", "wine"], ["kmeans", "hierarchical", "evidence"], 2)
    user.pick(panel.varied, "Ensemble size")
    user.type(panel.values, "4, 6")
    researcher.click(panel.run_button)
    grid = results.scores.view.grid
    assert grid.headings == ["Data set", "K-means", "Hierarchical", "Evidence accumulation"]
    assert [grid.cell(line, 0) for line in range(3)] == ["Iris", "Wine", "Mean rank"] and "±" in grid.cell(
        0, 1
    )
    assert results.rank_plot.isVisible() and results.curve_plot.isVisible()
    assert results.members.view.grid.line_count == 2 and results.pairs.view.grid.line_count == 3
    researcher.click(results.latex)
    assert r"\textbf{" in QApplication.clipboard().text()
    assert len(researcher.command("Export results", "runs.csv").read_text().splitlines()) == 1 + 24
    assert "Hierarchical" in researcher.command("Export ranks", "ranks.svg").read_text("utf-8")
    assert b"Friedman" in zipfile.ZipFile(researcher.command("Report", "r.docx")).read("word/document.xml")

    view = results.scores.view
    view.setCurrentIndex(view.model().index(1, 3))
    place = view.visualRect(view.currentIndex()).center()
    QTest.mouseClick(view.viewport(), LEFT, pos=place)
    QTest.mouseDClick(view.viewport(), LEFT, pos=place)
    menu = QApplication.activePopupWidget()
    assert isinstance(menu, QMenu)
    menu.setActiveAction(second := menu.actions()[1])
    text = second.text()
    QTest.keyClick(menu, Qt.Key.Key_Return)
    researcher.settle()
    run = user.state.run
    assert run.given == {"k": 3, "seed": 1, "size": 4} and text.endswith(f"{run.scores.values['nmi']:.3f}")


def test_stop_keeps_what_is_done_and_a_saved_experiment_goes_on(researcher, user):
    control = researcher.window.control
    researcher.plan(["iris"], ["kmeans"], 300)
    QTest.mouseClick(researcher.panel.run_button, LEFT)
    user.wait_until(lambda: len(control.outcomes) > 2)
    researcher.click(researcher.panel.run_button)
    assert "Stopped" in researcher.state.status and len(control.outcomes) < 300
    first = next(iter(control.outcomes.values()))
    user.answer = ""
    assert not researcher.window.close()
    researcher.command("Save experiment", "half.cexperiment")
    researcher.command("Open experiment", "half.cexperiment")
    user.type(researcher.panel.repeats, 40)
    researcher.click(researcher.panel.run_button)
    assert researcher.state.board.summary.done.item() == 40 and next(iter(control.outcomes.values())) == first


def test_two_settings_of_one_method(researcher, user):
    researcher.plan(["iris"], ["fuzzy"], 1)
    (button,) = (each for each in researcher.panel.findChildren(QToolButton) if each.text() == "Settings…")
    researcher.click(button)
    dialog = researcher.window.findChild(EntrantDialog)
    user.type(dialog.form.editors["m"], 3)
    researcher.click(dialog.accept_button)
    researcher.click(researcher.panel.add_methods)
    researcher.tick("fuzzy")
    researcher.click(researcher.panel.run_button)
    assert researcher.results.scores.view.grid.headings[1:] == ["Fuzzy c-means (m=3)", "Fuzzy c-means"]


def test_many_methods_go_down_the_side_and_a_cell_still_opens_its_run(researcher, user):
    methods = ["kmeans", "medoids", "fuzzy", "hierarchical", "mixture", "spectral", "selective"]
    researcher.plan(["iris", "wine"], methods, 1)
    researcher.click(researcher.panel.run_button)
    view = researcher.results.scores.view
    assert view.grid.headings == ["Method", "Iris", "Wine", "Mean rank"] and view.grid.line_count == 7
    line, column = max(view.grid.bold, key=lambda cell: cell[1])
    assert view.grid.cell(line, column) == max(view.grid.cell(at, 2) for at in range(7))
    researcher.results.offer_runs(view.model().index(3, 2))
    QApplication.activePopupWidget().actions()[0].trigger()
    QApplication.activePopupWidget().close()
    researcher.settle()
    assert (user.state.run.result.method, len(user.state.run.result.labels)) == ("hierarchical", 178)
