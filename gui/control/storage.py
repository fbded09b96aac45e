"""Writing the user's files. Each write has a lane of its own, so that none stops another."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer

from engine.analysis.assign import assign_rows
from engine.analysis.labelled import export_run
from engine.methods import get_method
from engine.project import Project, save_project
from engine.recipe import recipe_of, save_recipe
from engine.support.notes import as_notes
from engine.support.wording import counted
from engine.tables.export import export_table
from engine.tables.reading import read_table
from engine.tables.table import ReadOptions
from gui.control.choosing import valid_settings
from gui.control.history import Editing
from gui.state import Notice, State
from gui.system import preferences


def project_of(state: State) -> Project:
    assert state.table is not None and state.preparation is not None
    settings = valid_settings(get_method(state.method), state.settings)
    current = state.runs.index(state.run) if state.run in state.runs else None
    return Project(state.table, state.preparation, state.method, settings, state.runs, current)


def stamp_of(path: Path) -> tuple[int, int] | None:
    """It changes whenever the file is written."""
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_mtime_ns, facts.st_size


class StorageControl(Editing):
    _under_way = 0
    when_written: Callable[[], object] | None = None
    """Called once, when the writes under way have all succeeded."""

    @property
    def is_writing(self) -> bool:
        return self._under_way > 0

    def was_changed_elsewhere(self, path: Path) -> bool:
        """Whether saving to `path` would lose what another window or program has put in the project."""
        is_known = self.is_writing or stamp_of(path) in (None, self.state.project_stamp)
        return path == self.state.project_path and not is_known

    def write(
        self,
        path: Path,
        work: Callable[[], tuple[str, ...] | None],
        then: Callable[[], object] | None = None,
    ) -> None:
        """`work` writes `path`, and may return notes for the user."""

        def ended(notice: Notice) -> None:
            self._under_way -= 1
            self.when_written = None
            self.state.update(notice=notice, status="")

        def finish(notes: tuple[str, ...] | None) -> None:
            self._under_way -= 1
            self.state.update(
                status=f"Saved {path}", notice=Notice(" ".join(notes), "note") if notes else None
            )
            if then is not None:
                then()
            if (waiting := self.when_written) is not None and not self.is_writing:
                self.when_written = None
                waiting()

        self._under_way += 1
        title = f"Writing {path.name}"
        stopped = partial(ended, Notice(f"Stopped. Nothing was written to {path.name}.", "note"))
        self.worker.start(
            object(), lambda job: work(), finish, title=title, failed=ended, stopped=stopped, writes=True
        )

    def write_in_steps(self, path: Path, steps: Iterator[Callable[[], None] | None]) -> None:
        """Take one step at each turn of the event loop, until one gives the work that writes `path`."""

        def step() -> None:
            self._under_way -= 1
            if (work := next(steps)) is None:
                self.write_in_steps(path, steps)
            else:
                self.write(path, work)

        self._under_way += 1
        self.state.update(status=f"Drawing the figures for {path.name}")
        QTimer.singleShot(0, self, step)

    def save_project(self, path: Path, then: Callable[[], object] | None = None) -> None:
        state, project, document = self.state, project_of(self.state), self.history.document

        def saved() -> None:
            preferences.remember_file(path)
            if state.table is project.table:
                state.update(project_path=path, project_stamp=stamp_of(path))
                self.history.mark_saved(document)
            if then is not None and not state.unsaved:
                then()

        self.write(path, lambda: save_project(path, project), saved)

    def save_recipe(self, path: Path) -> None:
        state, project = self.state, project_of(self.state)
        differs = state.run is not None and state.mismatch(state.run)
        recipe = recipe_of(
            state.working or project.table,
            project.preparation,
            state.method,
            state.settings,
            state.read_options,
            None if differs else state.run,
        )

        def work() -> tuple[str, ...]:
            save_recipe(path, recipe)
            return (f"The recipe holds the present {differs}, not those of the result on show.",) * bool(
                differs
            )

        self.write(path, work)

    def export_table(self, path: Path, only_selected: bool = False, onto_source: bool = False) -> None:
        run, selection = self.state.run, self.state.selection
        assert self.state.working is not None
        table = self.state.working.table
        rows = np.flatnonzero(selection) if only_selected and selection is not None else None
        self.write(
            path,
            lambda: export_run(path, run, rows, onto_source) if run else export_table(path, table, {}, rows),
        )

    def assign(self, source: Path, path: Path) -> None:
        """Label the rows of `source` with the clusters of the current run, and write them to `path`."""
        run = self.state.run
        assert run is not None
        found = run.dataset.source.options
        options = self.state.read_options or ReadOptions(
            missing_codes=found.missing_codes, transpose=found.transpose
        )

        def work() -> tuple[str, ...]:
            table = read_table(source, options)
            assigned = assign_rows(run, table)
            notes = export_run(path, assigned)
            count = counted(len(assigned.dataset.rows), "row")
            own = as_notes((*table.notes, *assigned.dataset.notes, *assigned.result.notes))
            told = sorted(own, key=lambda note: note.level != "check")
            return (f"Assigned {count} of {source.name}.", *told, *notes)

        self.write(path, work)
