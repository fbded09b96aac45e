"""Opening a table, a project or a recipe."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from engine.methods import get_method
from engine.prepare.choices import suggested, with_steps
from engine.prepare.settings import Preparation
from engine.prepare.working import working_table
from engine.project import SUFFIX, Project, load_project
from engine.recipe import Recipe
from engine.support.notes import Remedy
from engine.support.wording import counted
from engine.tables.reading import read_pasted, read_table
from engine.tables.table import ReadOptions, Table
from gui.control.history import Document, Editing, History
from gui.control.runs import RunControl
from gui.control.storage import stamp_of
from gui.scene.picture import run_picture
from gui.state import Notice
from gui.system import preferences
from gui.worker import Job
from resources import SAMPLES

_FIND_ALL = ReadOptions()


def read_source(source: Path | str, options: ReadOptions, row_limit: int | None = None) -> Table:
    """A source is a file, or pasted text."""
    if isinstance(source, str):
        return read_pasted(source, options, row_limit)
    return read_table(source, options, row_limit)


class OpeningControl(Editing):
    def __init__(self, history: History, runs: RunControl) -> None:
        super().__init__(history)
        self._runs = runs
        self.ask_how_to_read: Callable[[Path], object] | None = None
        """Offered when a file cannot be read as it stands."""
        self.after_saving_work: Callable[[Callable[[], object]], object] = lambda proceed: proceed()
        """A window asks its question here."""

    def open(self, source: Path | str, options: ReadOptions = _FIND_ALL) -> None:
        method = self.state.method

        def fresh(table: Table) -> Project:
            return Project(table, suggested(table), method, {})

        def finish(document: Document) -> None:
            self._start(document, source)
            if isinstance(source, Path) and all(source != sample.path for sample in SAMPLES):
                preferences.remember_file(source)

        if isinstance(source, Path) and source.suffix.lower() == SUFFIX:
            self._open_project(source, source, lambda: preferences.remember_file(source))
        else:
            self._read(source, options, fresh, finish)

    def open_project(self, project: Project) -> None:
        """One that is in memory, and has no file yet."""

        def finish(document: Document) -> None:
            self._start(document, project.table.path)

        self.worker.start("open", lambda job: _document_of(project), finish, title="Opening")

    def read_again(self, options: ReadOptions) -> None:
        """Read the open table another way. The forms keep what the user has set, and the runs are left."""
        state = self.state
        source, earlier, steps = state.source, state.table, state.preparation
        method, settings = state.method, state.settings
        if source is None or earlier is None or steps is None:
            state.update(notice=Notice("This table has no source file to read again.", "note"))
            return

        def carried_over(table: Table) -> Project:
            return Project(table, _carried_over(steps, earlier, table), method, settings)

        finish = partial(self._swap, "reading the file again")
        self.after_saving_work(partial(self._read, source, options, carried_over, finish))

    def change_reading(self, **options: Any) -> None:
        if (table := self.state.table) is not None:
            self.read_again(replace(self.state.read_options or table.options, **options))

    def recover(self, path: Path, then: Callable[[], object]) -> None:
        def recovered() -> None:
            self.state.update(unsaved=True, status="Your work is back. Save it as a project to keep it.")
            then()

        self._open_project(path, None, recovered)

    def _options_for(self, recipe: Recipe) -> ReadOptions | None:
        """How the open table must be read again for `recipe`; None if it will do as it is."""
        table = self.state.table
        assert table is not None
        given = asdict(recipe.read_options).items()
        wanted = {
            key: value
            for key, value in given
            if value not in (getattr(_FIND_ALL, key), getattr(table.options, key))
        }
        return replace(self.state.read_options or _FIND_ALL, **wanted) if wanted else None

    def apply_recipe(self, recipe: Recipe) -> None:
        """Set the forms as the recipe says, and run it on the open table."""
        state, options = self.state, self._options_for(recipe)
        table = state.table
        assert table is not None
        defaults = get_method(recipe.method).checked({})
        settings = {key: value for key, value in recipe.settings.items() if value != defaults.get(key)}

        def from_recipe(table: Table) -> Project:
            return Project(table, recipe.preparation_for(table), recipe.method, settings)

        def finish(document: Document) -> None:
            if document.table is table:
                document = replace(document, runs=state.runs, read_options=state.read_options)
            self._swap("applying a recipe", document)
            self._runs.run(recipe.finished, recipe.notes_for(document.table or table))

        if options is not None and state.source is not None:
            self.after_saving_work(partial(self._read, state.source, options, from_recipe, finish))
        else:
            self.worker.start("open", lambda job: _document_of(from_recipe(table)), finish, title="Reading")

    def _read(
        self,
        source: Path | str,
        options: ReadOptions,
        project_for: Callable[[Table], Project],
        finish: Callable[[Document], None],
    ) -> None:
        path = source if isinstance(source, Path) else None

        def read(job: Job) -> Document:
            return replace(_document_of(project_for(read_source(source, options))), read_options=options)

        def try_again(remedy: Remedy) -> None:
            self._read(source, replace(options, **remedy.reading), project_for, finish)

        def fail(notice: Notice) -> None:
            if path and path.is_file() and not notice.button and (ask := self.ask_how_to_read):
                notice = replace(notice, button="Import settings…", action=lambda: ask(path))
            self.state.update(notice=replace(notice, apply=try_again))

        self.worker.start(
            "open", read, finish, title=f"Reading {path.name if path else 'cells'}", failed=fail
        )

    def _open_project(self, path: Path, save_to: Path | None, then: Callable[[], object]) -> None:
        stamp = stamp_of(path)

        def finish(document: Document) -> None:
            self._start(document, document.table.path if document.table else None, save_to)
            self.state.update(project_stamp=stamp)
            then()

        self.worker.start(
            "open", lambda job: _document_of(load_project(path)), finish, title="Opening the project"
        )

    def _start(self, document: Document, source: Path | str | None, project_path: Path | None = None) -> None:
        status = _opened(document, project_path)
        self.history.start(document, source=source, project_path=project_path, status=status)

    def _swap(self, text: str, document: Document) -> None:
        if document.table is not self.state.table:  # saving it must not replace the project's runs
            self.history.mark_saved(None)
            self.state.update(project_path=None, status=_opened(document))
        self.history.change(text, **vars(document), notice=None)


def _opened(document: Document, project_path: Path | None = None) -> str:
    assert document.table is not None
    return f"Opened {(project_path or document.table).name} · {counted(document.table.row_count, 'row')}"


def _carried_over(steps: Preparation, earlier: Table, table: Table) -> Preparation:
    """The user's own choices, as far as they can hold for `table`."""
    before, now = suggested(earlier), suggested(table)
    if table.options.transpose != earlier.options.transpose:
        return replace(now, scale=steps.scale)
    first = {spec.name: spec for spec in before.columns}
    kept = replace(
        steps,
        columns=tuple(spec for spec in steps.columns if spec != first.get(spec.name)),
        left_out=steps.left_out if table.row_count == earlier.row_count else (),
        matrix=now.matrix if steps.matrix == before.matrix else steps.matrix,
    )
    return with_steps(table, kept)[1]


def _document_of(project: Project) -> Document:
    run = None if project.current is None else project.runs[project.current].worked_out()
    return Document(
        table=project.table,
        preparation=project.preparation,
        working=working_table(project.table, project.preparation),
        method=project.method,
        settings=project.settings,
        runs=project.runs,
        run=run,
        run_picture=run_picture(run) if run else None,
    )
