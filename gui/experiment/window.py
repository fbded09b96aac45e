"""The Experiment window: its toolbar, and the questions that it asks."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QVBoxLayout, QWidget

from engine.errors import InputError
from engine.project import Project
from engine.project.experiments import EXPERIMENT_SUFFIX
from gui.dialogs import asking
from gui.experiment.board import Board
from gui.experiment.control import ExperimentControl
from gui.experiment.plan_panel import PlanPanel
from gui.experiment.plots import CurvePlot, RankPlot
from gui.experiment.report import boards_of, report_of
from gui.experiment.results_panel import ResultsPanel
from gui.experiment.state import ExperimentState
from gui.export.figures import FIGURE_SUFFIXES, Figure
from gui.export.writers import REPORT_SUFFIXES, write_document
from gui.panels.notice import NoticeBar
from gui.panels.status import StatusBar
from gui.plots.plot import Plot
from gui.state import State
from gui.system import preferences
from gui.widgets.basic import GAP, row, stack
from gui.worker import Worker, notice_of

_SAVED = {EXPERIMENT_SUFFIX: "Cluster Studio experiment"}
_RESULTS = {".csv": "Every run, as CSV", ".xlsx": "Every run, for Excel", ".tex": "The table, as LaTeX"}


class ExperimentWindow(QMainWindow):
    def __init__(self, parent: QWidget, main_state: State, show_project: Callable[[Project], None]) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.state = state = ExperimentState(self)
        self.worker = Worker(state)
        self.control = ExperimentControl(state, self.worker)
        self._show_project = show_project
        main_state.watch(self, lambda: state.update(theme=main_state.theme), "theme")
        self.plan_panel = PlanPanel(self.control, self._run_or_stop)
        self.results = ResultsPanel(self.control, partial(self.control.project_of, then=self._show_in_main))
        self.setCentralWidget(centre := QWidget())
        notice = NoticeBar(state, lambda remedy: None, lambda: state.update(notice=None))
        stack(QVBoxLayout(centre), notice, row(self.plan_panel, self.results), margin=GAP).setStretch(1, 1)
        self.setStatusBar(StatusBar(state, self.worker.stop))
        self.commands = self._build_toolbar()
        self.setAcceptDrops(True)
        self.resize(QSize(1440, 860).boundedTo(self.screen().availableSize()))
        state.watch(self, self._refresh, "board", "is_saved")

    def may_close(self, then: Callable[[], object]) -> bool:
        """Whether no results would be lost. If the user saves them first, `then` follows."""
        if self.state.is_saved or not self.control.outcomes:
            return True
        answer = asking.about_unsaved_experiment(self)
        if answer == "save":
            self.control.stop()
            self._save(then)
        elif answer == "discard":
            self.state.update(is_saved=True)
        return answer == "discard"

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.may_close(self.close):
            self.control.stop()
        else:
            event.ignore()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths and paths[0].suffix.lower() == EXPERIMENT_SUFFIX:
            self.open_path(paths[0])
        else:
            self.control.add_data(paths)

    def open_path(self, path: Path) -> None:
        if self.may_close(partial(self.control.open, path)):
            self.control.open(path)

    def _build_toolbar(self) -> dict[str, QAction]:
        bar, actions = self.addToolBar("Experiment"), {}
        bar.setMovable(False)
        bar.toggleViewAction().setVisible(False)
        for text, keys, command in (
            ("Open experiment", "Ctrl+O", self._open),
            ("Save experiment", "Ctrl+S", self._save),
            ("Export results", "Ctrl+E", self._export),
            ("Export ranks", "Ctrl+Shift+E", partial(self._export_figure, RankPlot)),
            ("Export curve", "Ctrl+Alt+E", partial(self._export_figure, CurvePlot)),
            ("Report", "Ctrl+P", self._report),
            ("Run", "Ctrl+R", self._run_or_stop),
            ("Stop", "Esc", self.worker.stop),
        ):
            action = actions[text] = QAction(
                text, self, shortcut=QKeySequence(keys), toolTip=f"{text} ({keys})"
            )
            action.triggered.connect(lambda _=False, command=command: command())
            (self if text in ("Run", "Stop") else bar).addAction(action)
        bar.insertSeparator(actions["Export results"])
        return actions

    def _refresh(self) -> None:
        state = self.state
        self.setWindowTitle(f"Experiment{'' if state.is_saved else ' *'} – Cluster Studio")
        for text in ("Export results", "Report"):
            self.commands[text].setEnabled(state.board is not None and bool(state.board.summary.done.any()))
        self.commands["Export ranks"].setEnabled(RankPlot.applies(state))
        self.commands["Export curve"].setEnabled(CurvePlot.applies(state))

    def _run_or_stop(self) -> None:
        self.plan_panel.run_button.setFocus()  # a box that is being typed in gives up its value
        try:
            self.control.stop() if self.state.running else self.control.run()
        except InputError as error:
            self.state.update(notice=notice_of(error))

    def _show_in_main(self, project: Project) -> None:
        self._show_project(project)
        if (main := self.parentWidget()) is not None:
            main.activateWindow()

    def _open(self) -> None:
        if path := asking.file_to_open(self, "Open experiment", _SAVED):
            self.open_path(path)

    def _save(self, then: Callable[[], object] = lambda: None) -> None:
        if path := self._ask("Save experiment", "experiment", _SAVED):
            self.control.save(path, then)

    def _export(self) -> None:
        if path := self._ask("Export results", "runs", _RESULTS):
            self.control.export(path)

    def _export_figure(self, kind: type[Plot]) -> None:
        if path := self._ask("Export figure", kind.title.lower(), FIGURE_SUFFIXES):
            self.control.write(path, Figure(self.state, kind, (160, 90)).writer(path))

    def _report(self) -> None:
        def write(path: Path, boards: list[Board]) -> None:
            self.control.write(path, partial(write_document, path, report_of(boards)))

        if (board := self.state.board) and (path := self._ask("Report", "experiment", REPORT_SUFFIXES)):
            self.worker.start(("report", path), lambda job: boards_of(board.summary), partial(write, path))

    def _ask(self, title: str, name: str, kinds: dict[str, str]) -> Path | None:
        return asking.file_to_save(
            self, title, preferences.last_folder() / f"{name}{next(iter(kinds))}", kinds
        )
