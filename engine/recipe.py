"""Recipes: the choices behind an analysis, as JSON, to repeat it on this or another file."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from engine.analysis.remembered import Remembered
from engine.analysis.run import Run
from engine.declaration import Settings
from engine.errors import InputError
from engine.methods import DEFAULT_METHOD, METHOD_NAMES, get_method
from engine.prepare.choices import suggested_specs, with_columns
from engine.prepare.matrices import suggested_matrix
from engine.prepare.partitions import partition_columns
from engine.prepare.same_rows import fingerprinted, still_there
from engine.prepare.settings import ColumnSpec, Preparation, Role
from engine.prepare.specs import changed, suits
from engine.prepare.stored import (
    DETAIL_KEYS,
    STEP_KEYS,
    details_of,
    read_details,
    read_steps,
    step_entries,
    upgrade_steps,
)
from engine.prepare.working import Working, working_table
from engine.support.documents import Section, document_bytes, quoted, read_document
from engine.support.notes import Note
from engine.support.paths import reachable
from engine.support.writing import atomic_write
from engine.tables.column_names import find_columns
from engine.tables.options import read_options
from engine.tables.table import ReadOptions, Table

FORMAT_VERSION = 2
LARGEST_RECIPE = 20 * 10**6

_ROLE_ENTRIES: Mapping[Role, str] = {
    "feature": "features",
    "name": "name_column",
    "known": "known_column",
    "ignored": "ignored",
}
_MEASURED = ("number", "order", "duration", "latitude", "longitude")
_DEFAULT_STEPS = Preparation()


@dataclass(frozen=True, kw_only=True)
class Recipe:
    read_options: ReadOptions = field(default_factory=ReadOptions)
    columns: Mapping[Role, tuple[str, ...]] = field(default_factory=dict)
    """The columns of each role, by name. A role that is left out goes to the columns suggested for it."""
    details: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The type, levels, weight and other fields of a column's spec, by its name. The rest is guessed."""
    steps: Preparation = _DEFAULT_STEPS
    """The preparation but for its columns, which depend on the table."""
    numbers_only: bool = False
    """Whether columns keep the type that they were read with, and only numbers are suggested as features."""
    method: str = DEFAULT_METHOD
    settings: Settings = field(default_factory=dict)
    remembered: Remembered = field(default_factory=Remembered)

    def working_for(self, table: Table | Working) -> Working:
        """The table that the recipe's column names refer to: with its new columns, or grouped."""
        expected = tuple(ColumnSpec(name, "feature") for name in self.columns.get("feature", ()))
        return working_table(table, replace(self.steps, columns=expected))

    def preparation_for(self, table: Table | Working) -> Preparation:
        """Every feature must be in the table. New data often lacks the other columns, and may."""
        working = self.working_for(table)
        table = working.table
        left_out = still_there(table, self.steps.left_out)
        steps = replace(self.steps, per=working.steps.per, matrix=self._matrix(table), left_out=left_out)
        specs = suggested_specs(working, steps, numbers_only=self.numbers_only)
        described = {name: self.details[name] for name in self._present(table, self.details)}
        roles = self._roles(table, specs)
        pairs = zip(specs, table.columns, roles, strict=True)
        specs = tuple(changed(spec, column, {"role": role}) for spec, column, role in pairs)
        if "feature" in self.columns:  # a column that only describes may hold something else by now
            for at, name in zip(find_columns(table, described), list(described), strict=True):
                if roles[at] != "feature" and not suits(
                    table.columns[at], replace(specs[at], **described[name])
                ):
                    del described[name]
        return with_columns(table, replace(steps, columns=specs), described)

    def notes_for(self, table: Table | Working) -> tuple[Note, ...]:
        """A sentence for each column and row that the table may lack, and does."""
        table = self.working_for(table).table
        names = [name for role, names in self.columns.items() if role != "feature" for name in names]
        present = set(self._present(table, names))
        notes = [
            Note(f"The recipe names the column {quoted(name)}, which {table.name} lacks.", "absent_column")
            for name in names
            if name not in present
        ]
        if len(still_there(table, self.steps.left_out)) < len(self.steps.left_out):
            text = (
                f"The rows that the recipe leaves out are not in {table.name}, so none is left out for that."
            )
            notes.append(Note(text, "absent_rows"))
        return tuple(notes)

    def finished(self, run: Run) -> Run:
        """With the edits, names and colours of the run that the recipe was saved from."""
        return self.remembered.put_on(run)

    def _matrix(self, table: Table) -> str:
        if self.steps.matrix or self.settings.get("metric") == "precomputed":
            return self.steps.matrix or suggested_matrix(table) or "distances"
        return "" if self.numbers_only or "feature" in self.columns else suggested_matrix(table)

    def _roles(self, table: Table, specs: tuple[ColumnSpec, ...]) -> list[Role]:
        """Columns that serve as partitions are not features too, unless the table has no others."""
        roles = [spec.role for spec in specs]
        described = [] if "feature" in self.columns else self._present(table, self.details)
        for at, name in zip(find_columns(table, described), described, strict=True):
            given = self.details[name]  # a column is given a weight, or a measure's type, to be used
            if given.get("type") == "text":
                roles[at] = "ignored" if roles[at] == "feature" else roles[at]
            elif roles[at] == "ignored" and ("weight" in given or given.get("type") in _MEASURED):
                roles[at] = "feature"
        partitions = set(find_columns(table, chain(*partition_columns(self.settings).values())))
        measured = any(role == "feature" and at not in partitions for at, role in enumerate(roles))
        for at in partitions:
            roles[at] = "ignored" if measured else "feature"
        roles = ["ignored" if role in self.columns else role for role in roles]
        named: dict[int, Role] = {}
        for role, names in self.columns.items():
            for at in find_columns(table, names, required=role == "feature"):
                if named.setdefault(at, role) != role:
                    name = quoted(table.columns[at].name)
                    raise InputError(f"The column {name} is given two roles: {named[at]} and {role}.")
                roles[at] = role
        return roles

    @staticmethod
    def _present(table: Table, names: Iterable[str]) -> list[str]:
        exact = {column.name for column in table.columns}
        return [name for name in names if name in exact or find_columns(table, [name], required=False)]


def recipe_of(
    table: Table | Working,
    preparation: Preparation,
    method: str,
    settings: Settings,
    chosen: ReadOptions | None = None,
    run: Run | None = None,
) -> Recipe:
    """Defaults are spelt out, so that the recipe outlives a change to them.

    `chosen` holds the options that the table was opened with, which leave the rest to be found afresh in
    each file. Without it, the recipe insists on all that was found in this one.
    """
    working = working_table(table, preparation)
    pairs = list(zip(working.table.columns, preparation.columns, strict=True))
    roles: tuple[Role, ...] = ("name", "known") if preparation.matrix else ("feature", "name", "known")
    left_out = fingerprinted(working.table, preparation.left_out)
    return Recipe(
        read_options=chosen or working.source.options,
        columns={role: tuple(column.name for column, spec in pairs if spec.role == role) for role in roles},
        details={column.name: details_of(spec) for column, spec in pairs if not preparation.matrix},
        steps=replace(preparation, columns=(), per=working.steps.per, left_out=left_out),
        method=method,
        settings=get_method(method).checked(settings),
        remembered=Remembered.of(run) if run else Remembered(),
    )


def save_recipe(path: Path | str, recipe: Recipe) -> None:
    entries = {
        "reading": asdict(recipe.read_options),
        **{_ROLE_ENTRIES[role]: names for role, names in recipe.columns.items()},
        "suggest": "numbers" if recipe.numbers_only else "all",
        **step_entries(recipe.steps),
        "method": recipe.method,
        "settings": dict(recipe.settings),
        "columns": {name: dict(details) for name, details in recipe.details.items()},
        **recipe.remembered.entries(),
    }
    with atomic_write(Path(path)) as temporary:
        temporary.write_bytes(document_bytes("recipe", FORMAT_VERSION, entries, LARGEST_RECIPE))


def load_recipe(path: Path | str) -> Recipe:
    path = reachable(path)
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_RECIPE + 1)
        if len(data) > LARGEST_RECIPE:
            raise InputError(f"It is larger than {LARGEST_RECIPE // 10**6} MB, which no recipe is.")
        return _read_recipe(_upgraded(read_document(data, "recipe", FORMAT_VERSION)))
    except OSError as error:
        raise InputError(f"The recipe {path.name} cannot be opened: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"The recipe {path.name} cannot be used. {error}") from None


def _upgraded(document: Section) -> Section:
    """A version 1 recipe states the defaults of its time, so that it keeps its answer."""
    if document.whole("version") > 1:
        return document
    reading = {**document.section("reading").entries, "keep_codes": True, "keep_rows": True}
    settings = dict(document.section("settings").entries)
    method = get_method(document.choice("method", METHOD_NAMES, DEFAULT_METHOD))
    for key, value in (("metric", "euclidean"), ("keep_strays", True), ("view", "numbers"), ("m", 2.0)):
        if method.parameter(key):
            settings[key] = settings.get(key) or value
    return Section(
        {**upgrade_steps(document), "suggest": "numbers", "reading": reading, "settings": settings}
    )


def checked_settings(method_name: str, given: Settings) -> dict[str, Any]:
    """The given settings in their proper types, where partitions are column names."""
    method = get_method(method_name)
    checked = method.checked(given)
    section = Section(checked, "settings.")
    for parameter in method.parameters:
        if parameter.kind == "partitions" and section.has(parameter.name):
            checked[parameter.name] = list(section.texts(parameter.name)) or None
    return {key: value for key, value in checked.items() if key in given}


def _read_recipe(document: Section) -> Recipe:
    document.allow_only(
        [
            "format",
            "version",
            "reading",
            *_ROLE_ENTRIES.values(),
            "suggest",
            *STEP_KEYS,
            "method",
            "settings",
            "columns",
            "edits",
            "clusters",
        ]
    )
    columns = {role: document.texts(key) for role, key in _ROLE_ENTRIES.items() if document.has(key)}
    if columns.get("feature") == ():
        raise document.refusal("features", "a list of at least one column")
    for role in ("name", "known"):
        if len(columns.get(role, ())) > 1:
            raise document.refusal(_ROLE_ENTRIES[role], "one column")
    described = document.section("columns")
    method = document.choice("method", METHOD_NAMES, DEFAULT_METHOD)
    return Recipe(
        read_options=read_options(document.section("reading")),
        columns=columns,
        details={name: _read_details(described.section(name)) for name in described.entries},
        remembered=Remembered.read(document),
        steps=read_steps(document),
        numbers_only=document.choice("suggest", ("all", "numbers"), "all") == "numbers",
        method=method,
        settings=checked_settings(method, document.section("settings").entries),
    )


def _read_details(section: Section) -> dict[str, Any]:
    section.allow_only(DETAIL_KEYS)
    return read_details(section)
