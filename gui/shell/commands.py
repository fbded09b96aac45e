"""What each menu entry does: ask the user what is needed, then hand over to a control."""

import gc
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from engine.project import SUFFIX, Project
from engine.project.experiments import EXPERIMENT_SUFFIX
from engine.recipe import load_recipe
from engine.tables.export import EXPORT_SUFFIXES
from engine.tables.reading import SUFFIXES
from engine.tables.table import ReadOptions
from gui.control import Controls
from gui.control.recovery import Recovery
from gui.control.warmup import WarmUp
from gui.dialogs import asking
from gui.dialogs.columns import MostVariableDialog
from gui.dialogs.figure import FigureDialog
from gui.dialogs.filtering import FilterDialog
from gui.dialogs.grouping import GroupingDialog
from gui.dialogs.help import show_about, show_method_help
from gui.dialogs.importing import ImportDialog
from gui.dialogs.new_column import NewColumnDialog
from gui.dialogs.report import ReportDialog, chosen_sections
from gui.export.clipboard import copy_plot
from gui.export.figures import FIGURE_SUFFIXES, Figure, image_writer
from gui.export.report import Report
from gui.export.writers import REPORT_SUFFIXES
from gui.plots.plot import Plot
from gui.plots.scatter import ScatterPlot
from gui.state import Notice, State
from gui.system import preferences
from gui.worker import Worker, copy_diagnostics

if TYPE_CHECKING:
    from gui.experiment.window import ExperimentWindow

_EXPERIMENT = {EXPERIMENT_SUFFIX: "Experiment"}
_PROJECT = {SUFFIX: "Cluster Studio project"}
_RECIPE = {".json": "Recipe"}


class Commands:
    def __init__(self, window: QWidget, state: State, worker: Worker) -> None:
        self._window, self._state = window, state
        self.controls = Controls(state, worker)
        self.controls.opening.ask_how_to_read = self._import_dialog
        self.controls.ask_and_write = self._ask_and_write
        self.controls.opening.after_saving_work = self._after_saving_work
        self.recovery = Recovery(state, worker, self.controls.opening)
        self._warm_up = WarmUp(state, worker)
        self._leaving = False
        self.experiment_window: ExperimentWindow | None = None

    def begin(self, path: Path | None) -> None:
        gc.freeze()  # what is loaded by now lives to the end, and would only slow each collection
        self._warm_up.start(path is not None)
        if path is not None:
            self.open_path(path)
        if (copy := self.recovery.abandoned_copy()) is not None:
            QTimer.singleShot(0, self._window, partial(self._offer_recovery, copy))

    def end(self) -> None:
        self._warm_up.stop()
        self.recovery.close()
        if self.experiment_window is not None:
            self.experiment_window.hide()
            self.experiment_window.worker.shut_down()

    def may_close(self) -> bool:
        """If not, the window closes by itself once the user's files are safe."""
        if self.experiment_window is not None and not self.experiment_window.may_close(self._window.close):
            return False
        if self.controls.storage.is_writing:
            self.controls.storage.when_written = self._window.close
            return False
        if self._state.unsaved and not self._leaving:
            self._after_saving_work(self._leave)
            return False
        return True

    def open(self) -> None:
        if path := asking.file_to_open(
            self._window, "Open a table or project", SUFFIXES | _PROJECT | _EXPERIMENT
        ):
            self.open_path(path)

    def open_path(self, path: Path) -> None:
        if path.suffix.lower() in _EXPERIMENT:
            self.experiment().open_path(path)
        else:
            self._after_saving_work(partial(self.controls.opening.open, path))

    def experiment(self) -> "ExperimentWindow":
        from gui.experiment.window import ExperimentWindow

        if self.experiment_window is None:
            self.experiment_window = ExperimentWindow(self._window, self._state, self.open_project)
        self.experiment_window.show()
        self.experiment_window.raise_()
        self.experiment_window.activateWindow()
        return self.experiment_window

    def paste(self) -> None:
        content = QGuiApplication.clipboard().mimeData()
        files = [url.toLocalFile() for url in content.urls() if url.isLocalFile()] if content else []
        if files:
            self.open_path(Path(files[0]))
        elif content and content.text().strip():
            self._after_saving_work(partial(self.controls.opening.open, content.text()))
        else:
            self._state.update(
                notice=Notice("The clipboard holds no cells. Copy some in a spreadsheet.", "note")
            )

    def change_import(self) -> None:
        state = self._state
        if state.table is not None and state.source is not None:
            self._import_dialog(state.source, state.read_options or state.table.options)
        else:
            self._state.update(notice=Notice("This table has no source file to read again.", "note"))

    def save(self, then: Callable[[], object] | None = None) -> None:
        path, storage = self._state.project_path, self.controls.storage
        if path is None:
            self.save_as(then)
        elif (
            not storage.was_changed_elsewhere(path)
            or (answer := asking.about_changed_file(self._window, path)) == "replace"
        ):
            storage.save_project(path, then)
        elif answer == "copy" and (copy := self._target("Save a copy", "-copy", _PROJECT)):
            storage.save_project(copy, then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        if path := self._target("Save the project", "", _PROJECT):
            self.controls.storage.save_project(path, then)

    def save_recipe(self) -> None:
        if path := self._target("Save the recipe", "-recipe", _RECIPE):
            self.controls.storage.save_recipe(path)

    def apply_recipe(self) -> None:
        apply = self.controls.opening.apply_recipe
        if path := asking.file_to_open(self._window, "Apply a recipe to this table", _RECIPE):
            self.controls.worker.start(
                "open", lambda job: load_recipe(path), apply, title="Reading the recipe"
            )

    def export_table(self) -> None:
        per = self._state.run and self._state.run.dataset.preparation.per
        rows = asking.about_grouped_export(self._window, per.column) if per else "grouped"
        if rows and (path := self._target("Export the labelled table", "-clusters", self._table_kinds())):
            self.controls.storage.export_table(path, onto_source=rows == "source")

    def export_selection(self) -> None:
        if path := self._target("Export the selected rows", "-selection", EXPORT_SUFFIXES):
            self.controls.storage.export_table(path, only_selected=True)

    def assign(self) -> None:
        source = asking.file_to_open(self._window, "Choose the file whose rows are to be assigned", SUFFIXES)
        if source and (
            path := self._target("Export the assigned rows", "-clusters", EXPORT_SUFFIXES, source)
        ):
            self.controls.storage.assign(source, path)

    def export_figure(self) -> None:
        def save(figure: Figure, suffix: str) -> bool:
            kinds = {suffix: FIGURE_SUFFIXES[suffix]} | FIGURE_SUFFIXES
            ending = "-" + figure.kind.title.lower().replace(" ", "-")
            if path := self._target("Export the figure", ending, kinds):
                self.controls.storage.write(path, figure.writer(path))
            return path is not None

        self._state.update(playing=False)
        FigureDialog(self._window, self.controls, self._current_plot(), save).open()

    def copy_figure(self) -> None:
        if (kind := self._current_plot()).applies(self._state):
            copy_plot(kind, self.controls)

    def export_window(self) -> None:
        image = self._window.grab().toImage()
        if path := self._target("Export the window", "-window", {".png": FIGURE_SUFFIXES[".png"]}):
            self.controls.storage.write(path, image_writer(path, image))

    def copy_window(self) -> None:
        QGuiApplication.clipboard().setImage(self._window.grab().toImage())
        self._state.update(status="Copied the window")

    def export_report(self) -> None:
        if (path := self._target("Save the report", "-report", REPORT_SUFFIXES)) and self._state.run:
            self.controls.storage.write_in_steps(path, Report(self._state, chosen_sections()).steps(path))

    def report_sections(self) -> None:
        ReportDialog(self._window, self.export_report).open()

    def undo(self) -> None:
        self.controls.history.undo()

    def redo(self) -> None:
        self.controls.history.redo()

    def open_project(self, project: Project) -> None:
        self._after_saving_work(partial(self.controls.opening.open_project, project))

    def copy_diagnostics(self) -> None:
        copy_diagnostics()
        self._state.update(status="Copied the diagnostics. They hold none of your data.")

    def run(self) -> None:
        self.controls.runs.run()

    def stop(self) -> None:
        self.controls.worker.stop()

    def suggest(self) -> None:
        self.controls.choice.suggest()

    def consensus(self) -> None:
        self.controls.messages.go_to("Consensus")

    def replay(self) -> None:
        self.controls.replay.toggle()

    def clear_selection(self) -> None:
        self.controls.views.select(None)

    def leave_out_selection(self) -> None:
        self.controls.data.leave_out_selection()

    def keep_selection(self) -> None:
        self.controls.data.leave_out_selection(keep_only=True)

    def filter_rows(self) -> None:
        FilterDialog(self._window, self.controls).open()

    def new_column(self) -> None:
        NewColumnDialog(self._window, self.controls).open()

    def group_rows(self) -> None:
        GroupingDialog(self._window, self.controls).open()

    def keep_most_variable(self) -> None:
        MostVariableDialog(self._window, self.controls).open()

    def fit_plots(self) -> None:
        for plot in self._visible_plots():
            plot.fit()

    def toggle_panels(self) -> None:
        alone = not self._state.pages_alone
        self._state.update(pages_alone=alone, status="Ctrl+B brings the side panels back" * alone)

    def help(self) -> None:
        show_method_help(self._window, self.controls.choice.method)

    def about(self) -> None:
        show_about(self._window)

    def quit(self) -> None:
        self._window.close()

    def _leave(self) -> None:
        self._leaving = True
        QTimer.singleShot(0, self._window, self._window.close)

    def _after_saving_work(self, proceed: Callable[[], object]) -> None:
        answer = asking.about_unsaved_work(self._window) if self._state.unsaved else "discard"
        if answer == "save":
            self.save(proceed)
        elif answer == "discard":
            proceed()

    def _offer_recovery(self, copy: Path) -> None:
        answer = asking.about_recovery(self._window, datetime.fromtimestamp(copy.stat().st_mtime))
        if answer == "recover":
            self._after_saving_work(partial(self.recovery.restore, copy))
        elif answer == "discard":
            self.recovery.discard(copy)

    def _import_dialog(self, source: Path | str, options: ReadOptions | None = None) -> None:
        opening = self.controls.opening
        dialog = ImportDialog(self._window, self.controls.worker, source, options or ReadOptions())

        def read() -> None:
            if options is None:
                self._after_saving_work(partial(opening.open, source, dialog.options))
            else:
                opening.read_again(dialog.options)

        dialog.accepted.connect(read)
        dialog.open()

    def _table_kinds(self) -> dict[str, str]:
        """The kind that was opened comes first."""
        own = Path(self._state.table.name).suffix.lower() if self._state.table else ""
        return dict(sorted(EXPORT_SUFFIXES.items(), key=lambda kind: kind[0] != own))

    def _ask_and_write(
        self, title: str, ending: str, kinds: dict[str, str], write: Callable[[Path], object]
    ) -> None:
        def work(path: Path) -> None:
            write(path)

        if path := self._target(title, ending, kinds):
            self.controls.storage.write(path, partial(work, path))

    def _target(
        self, title: str, ending: str, kinds: dict[str, str], source: Path | None = None
    ) -> Path | None:
        """Ask where to write. A file that was read is never written over."""
        table = self._state.table
        sources = [path for path in (source, table and table.path) if path]
        named = source or self._state.project_path or Path(table.name if table else "cluster-studio")
        suggestion = preferences.last_folder() / (named.stem + ending + next(iter(kinds)))
        path = asking.file_to_save(self._window, title, suggestion, kinds)
        if path and path.exists() and any(each.exists() and path.samefile(each) for each in sources):
            self._state.update(
                notice=Notice(f"{path.name} holds your data, so it was left as it is. Choose another name.")
            )
            return None
        return path

    def _visible_plots(self) -> list[Plot]:
        return [plot for plot in self._window.findChildren(Plot) if plot.isVisible() and plot.is_current]

    def _current_plot(self) -> type[Plot]:
        """The one last clicked, or else the largest in sight."""
        plots = self._visible_plots()
        focus = self._window.focusWidget()
        best = max(plots, key=lambda plot: (plot is focus, plot.width() * plot.height()), default=None)
        return ScatterPlot if best is None else type(best)
