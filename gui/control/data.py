"""Opening a table or project, and preparing it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.column_names import find_columns
from engine.methods import get_method
from engine.partitions import partition_columns
from engine.prepare.dataset import Dataset, prepare
from engine.prepare.roles import RoleChoice, suggest_roles
from engine.prepare.settings import Preparation, Role
from engine.project import SUFFIX, Project, load_project
from engine.recipe import Recipe, load_recipe
from engine.tables.reading import read_pasted, read_table
from engine.tables.table import ReadOptions, Table
from engine.wording import counted
from gui import preferences
from gui.control.base import TABLE_LANES, Control
from gui.control.runs import RunControl
from gui.scene.picture import bare_picture
from gui.state import Notice, State
from gui.worker import Job, Worker
from resources import SAMPLES

_FIND_ALL = ReadOptions()
Opened = tuple[Project, tuple[RoleChoice, ...]]


class DataControl(Control):
    def __init__(self, state: State, worker: Worker, runs: RunControl) -> None:
        super().__init__(state, worker)
        self._runs = runs
        self.pasted_text: str | None = None
        """The source of the open table, if it was pasted."""
        self.remedy: Callable[[Path], object] | None = None
        """Offered when a file cannot be read as it stands."""

    def open(self, path: Path, options: ReadOptions = _FIND_ALL) -> None:
        def finish(opened: Opened) -> None:
            self._adopt(opened, path if is_project else None, None if is_project else options)
            if all(path != sample.path for sample in SAMPLES):
                preferences.remember_file(path)

        def fail(notice: Notice) -> None:
            if not (is_project or notice.button) and path.is_file() and (remedy := self.remedy):
                notice = replace(notice, button="Import settings…", action=lambda: remedy(path))
            self.state.update(notice=notice)

        def read(job: Job) -> Opened:
            return _with_choices(load_project(path)) if is_project else self._fresh(read_table(path, options))

        is_project = path.suffix.lower() == SUFFIX
        self.worker.start("open", read, finish, title=f"Reading {path.name}", failed=fail)

    def paste(self, text: str, options: ReadOptions = _FIND_ALL) -> None:
        def finish(opened: Opened) -> None:
            self._adopt(opened, None, options)
            self.pasted_text = text

        self.worker.start(
            "open", lambda job: self._fresh(read_pasted(text, options)), finish, title="Reading"
        )

    def recover(self, path: Path, then: Callable[[], object]) -> None:
        def finish(opened: Opened) -> None:
            self._adopt(opened, None, None)
            self.state.update(unsaved=True, status="Your work is back. Save it as a project to keep it.")
            then()

        self.worker.start("open", lambda job: _with_choices(load_project(path)), finish, title="Recovering")

    def apply_recipe(self, path: Path) -> None:
        """Set the forms as the recipe says, and run it on the open table."""
        table = self.state.table
        assert table is not None

        def read(job: Job) -> tuple[Recipe, Table, Preparation]:
            recipe = load_recipe(path)
            codes = recipe.read_options.missing_codes
            options = replace(
                table.options, missing_codes=tuple(dict.fromkeys(table.options.missing_codes + codes))
            )
            used = table if options == table.options else self._read_again(table, options)
            for names in partition_columns(recipe.settings).values():
                find_columns(used, names)
            return recipe, used, recipe.preparation_for(used)

        def finish(answer: tuple[Recipe, Table, Preparation]) -> None:
            recipe, used, preparation = answer
            defaults = get_method(recipe.method).checked({})
            settings = {key: value for key, value in recipe.settings.items() if value != defaults.get(key)}
            self.state.update(table=used, method=recipe.method, settings=settings)
            self._prepare(preparation)
            self._runs.run()
            if notes := recipe.notes_for(used):
                self.state.update(notice=Notice(" ".join(notes), "note"))

        self.worker.start("open", read, finish, title="Reading the recipe")

    def set_role(self, columns: Iterable[int], role: Role) -> None:
        """Only one column can be the name, and only one the known group."""
        assert self.state.preparation is not None
        roles, chosen = list(self.state.preparation.roles), list(columns)
        if role in ("name", "known"):
            roles, chosen = ["ignored" if each == role else each for each in roles], chosen[:1]
        for column in chosen:
            roles[column] = role
        self.change(roles=tuple(roles))

    def change(self, **steps: Any) -> None:
        assert self.state.preparation is not None
        preparation = replace(self.state.preparation, **steps)
        if preparation != self.state.preparation:
            self._prepare(preparation)

    def _read_again(self, table: Table, options: ReadOptions) -> Table:
        if table.path is None:
            return read_pasted(self.pasted_text or "", options)
        return read_table(table.path, options)

    def _fresh(self, table: Table) -> Opened:
        choices = suggest_roles(table)
        return Project(table, Preparation(tuple(c.role for c in choices)), self.state.method, {}), choices

    def _adopt(self, opened: Opened, path: Path | None, options: ReadOptions | None) -> None:
        project, choices = opened
        self.worker.cancel(*TABLE_LANES)
        self.pasted_text = None
        self.state.forget_table(
            table=project.table,
            read_options=options,
            role_choices=choices,
            preparation=project.preparation,
            method=project.method,
            settings=project.settings,
            runs=project.runs,
            project_path=path,
            status=f"Opened {(path or project.table).name} · {counted(project.table.row_count, 'row')}",
        )
        self._prepare(project.preparation)
        if project.current is not None:
            self._runs.show(project.runs[project.current], with_its_settings=False)

    def _prepare(self, preparation: Preparation) -> None:
        state, table = self.state, self.state.table
        assert table is not None
        earlier = (run.dataset for run in state.runs if run.dataset.table is table)
        ready = next((dataset for dataset in earlier if dataset.preparation == preparation), None)
        state.update(preparation=preparation, dataset=None, data_problem="")

        def finish(dataset: Dataset) -> None:
            state.update(dataset=dataset)
            if state.run is None and not state.running:
                state.update(picture=bare_picture(dataset))

        def fail(notice: Notice) -> None:
            state.update(data_problem=notice.text, notice=notice if notice.button else state.notice)
            if state.run is None and not state.running:
                state.update(picture=None)

        self.worker.start(
            "prepare",
            lambda job: ready or prepare(table, preparation),
            finish,
            title="Preparing the data",
            failed=fail,
            stopped=lambda: fail(Notice("Preparing was stopped. Run takes it up again.")),
        )


def _with_choices(project: Project) -> Opened:
    return project, suggest_roles(project.table)
