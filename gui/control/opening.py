"""Opening a table, a project or a recipe."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from engine.methods import get_method
from engine.prepare.roles import RoleChoice, suggest_roles
from engine.prepare.settings import Preparation
from engine.prepare.specs import column_specs
from engine.project import SUFFIX, Project, load_project
from engine.recipe import Recipe
from engine.support.wording import counted
from engine.tables.reading import read_pasted, read_table
from engine.tables.table import ReadOptions, Table
from gui.control.base import TABLE_LANES, Control
from gui.control.data import DataControl
from gui.control.runs import RunControl
from gui.state import Notice, State
from gui.system import preferences
from gui.worker import Job, Worker
from resources import SAMPLES

_FIND_ALL = ReadOptions()


@dataclass(frozen=True)
class _Opened:
    project: Project
    choices: tuple[RoleChoice, ...]
    options: ReadOptions | None = None
    project_path: Path | None = None


def read_source(source: Path | str, options: ReadOptions, row_limit: int | None = None) -> Table:
    """A source is a file, or pasted text."""
    if isinstance(source, str):
        return read_pasted(source, options, row_limit)
    return read_table(source, options, row_limit)


class OpeningControl(Control):
    def __init__(self, state: State, worker: Worker, data: DataControl, runs: RunControl) -> None:
        super().__init__(state, worker)
        self._data, self._runs = data, runs
        self.remedy: Callable[[Path], object] | None = None
        """Offered when a file cannot be read as it stands."""

    def open(self, source: Path | str, options: ReadOptions = _FIND_ALL) -> None:
        method = self.state.method

        def fresh(table: Table, choices: tuple[RoleChoice, ...]) -> Project:
            return Project(table, Preparation(column_specs(table)), method, {})

        if isinstance(source, Path) and source.suffix.lower() == SUFFIX:
            self._open_project(source, source, lambda: preferences.remember_file(source))
        else:
            self._read(source, options, fresh)

    def read_again(self, options: ReadOptions) -> None:
        """Read the open table another way. The forms keep what the user has set."""
        state = self.state
        assert state.source is not None and state.table is not None and state.preparation is not None
        steps, method, settings = state.preparation, state.method, state.settings
        described = zip(state.table.columns, steps.roles, state.role_choices, strict=True)
        chosen = {column.name: role for column, role, choice in described if role != choice.role}

        def carried_over(table: Table, choices: tuple[RoleChoice, ...]) -> Project:
            pairs = zip(table.columns, choices, strict=True)
            roles = tuple(chosen.get(column.name, choice.role) for column, choice in pairs)
            return Project(table, replace(steps, columns=column_specs(table, roles)), method, settings)

        self._read(state.source, options, carried_over)

    def recover(self, path: Path, then: Callable[[], object]) -> None:
        def recovered() -> None:
            self.state.update(unsaved=True, status="Your work is back. Save it as a project to keep it.")
            then()

        self._open_project(path, None, recovered)

    def options_for(self, recipe: Recipe) -> ReadOptions | None:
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
        state, options = self.state, self.options_for(recipe)
        table = state.table
        assert table is not None
        defaults = get_method(recipe.method).checked({})
        settings = {key: value for key, value in recipe.settings.items() if value != defaults.get(key)}

        def run() -> None:
            self._runs.run()
            if state.table is not None and (notes := recipe.notes_for(state.table)):
                state.update(notice=Notice(" ".join(notes), "note"))

        def set_forms(preparation: Preparation) -> None:
            state.update(method=recipe.method, settings=settings)
            self._data.prepare(preparation)
            run()

        def from_recipe(table: Table, choices: tuple[RoleChoice, ...]) -> Project:
            return Project(table, recipe.preparation_for(table), recipe.method, settings)

        if options is not None and state.source is not None:
            self._read(state.source, options, from_recipe, run)
        else:
            self.worker.start("open", lambda job: recipe.preparation_for(table), set_forms, title="Reading")

    def _read(
        self,
        source: Path | str,
        options: ReadOptions,
        project_for: Callable[[Table, tuple[RoleChoice, ...]], Project],
        then: Callable[[], object] = lambda: None,
    ) -> None:
        path = source if isinstance(source, Path) else None

        def read(job: Job) -> _Opened:
            choices = suggest_roles(table := read_source(source, options))
            return _Opened(project_for(table, choices), choices, options)

        def finish(opened: _Opened) -> None:
            self._adopt(opened, source)
            if path and all(path != sample.path for sample in SAMPLES):
                preferences.remember_file(path)
            then()

        def fail(notice: Notice) -> None:
            if path and path.is_file() and not notice.button and (remedy := self.remedy):
                notice = replace(notice, button="Import settings…", action=lambda: remedy(path))
            self.state.update(notice=notice)

        self.worker.start(
            "open", read, finish, title=f"Reading {path.name if path else 'cells'}", failed=fail
        )

    def _open_project(self, path: Path, save_to: Path | None, then: Callable[[], object]) -> None:
        def read(job: Job) -> _Opened:
            project = load_project(path)
            return _Opened(project, suggest_roles(project.table), project_path=save_to)

        def finish(opened: _Opened) -> None:
            self._adopt(opened, opened.project.table.path)
            then()

        self.worker.start("open", read, finish, title="Opening the project")

    def _adopt(self, opened: _Opened, source: Path | str | None) -> None:
        project, named = opened.project, opened.project_path or opened.project.table
        self.worker.cancel(*TABLE_LANES)
        self.state.forget_table(
            source=source,
            table=project.table,
            read_options=opened.options,
            role_choices=opened.choices,
            preparation=project.preparation,
            method=project.method,
            settings=project.settings,
            runs=project.runs,
            project_path=opened.project_path,
            status=f"Opened {named.name} · {counted(project.table.row_count, 'row')}",
        )
        self._data.prepare(project.preparation)
        if project.current is not None:
            self._runs.show(project.runs[project.current], with_its_settings=False)
