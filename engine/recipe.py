"""Recipes: the choices behind an analysis, as JSON, to repeat it on this or another file."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from itertools import chain
from pathlib import Path
from typing import Any

from engine.declaration import Settings
from engine.errors import InputError
from engine.methods import DEFAULT_METHOD, METHOD_NAMES, get_method
from engine.prepare import stored
from engine.prepare.partitions import partition_columns
from engine.prepare.roles import suggest_roles
from engine.prepare.settings import ColumnSpec, Preparation, Role
from engine.prepare.specs import column_specs
from engine.prepare.stored import STEP_KEYS, upgrade_steps
from engine.prepare.stored import step_entries as step_entries
from engine.support.documents import Section, document_bytes, quoted, read_document
from engine.support.paths import reachable
from engine.support.writing import atomic_write
from engine.tables.column_names import find_columns
from engine.tables.table import ReadOptions, Table

FORMAT_VERSION = 2
LARGEST_RECIPE = 20 * 10**6

_ROLE_ENTRIES: Mapping[Role, str] = {
    "feature": "features",
    "name": "name_column",
    "known": "known_column",
    "ignored": "ignored",
}
_DEFAULT_STEPS = Preparation()


@dataclass(frozen=True, kw_only=True)
class Recipe:
    read_options: ReadOptions = field(default_factory=ReadOptions)
    columns: Mapping[Role, tuple[str, ...]] = field(default_factory=dict)
    """The columns of each role, by name. A role that is left out goes to the columns suggested for it."""
    steps: Preparation = _DEFAULT_STEPS
    """The preparation but for its roles, which depend on the table."""
    numbers_only: bool = False
    """Whether columns keep the type that they were read with, and only numbers are suggested as features."""
    method: str = DEFAULT_METHOD
    settings: Settings = field(default_factory=dict)

    def preparation_for(self, table: Table) -> Preparation:
        """Every feature must be in `table`. New data often lacks the other columns, and may."""
        roles: list[Role] = ["ignored"] * len(table.columns)
        if not {"feature", "name", "known"} <= self.columns.keys():
            roles = ["ignored" if role in self.columns else role for role in self._suggested_roles(table)]
        named: dict[int, Role] = {}
        for role, role_names in self.columns.items():
            for index in find_columns(table, role_names, required=role == "feature"):
                if named.setdefault(index, role) != role:
                    name = quoted(table.columns[index].name)
                    raise InputError(f"The column {name} is given two roles: {named[index]} and {role}.")
                roles[index] = role
        return replace(self.steps, columns=column_specs(table, roles))

    def notes_for(self, table: Table) -> tuple[str, ...]:
        """A sentence for each column that `table` may lack, and does."""
        return tuple(
            f"The recipe names the column {quoted(name)}, which {table.name} lacks."
            for role, names in self.columns.items()
            for name in names
            if role != "feature" and not find_columns(table, [name], required=False)
        )

    def _suggested_roles(self, table: Table) -> list[Role]:
        """Columns that serve as partitions are not features too, unless the table has no others."""
        roles = [choice.role for choice in suggest_roles(table)]
        partitions = set(find_columns(table, chain(*partition_columns(self.settings).values())))
        measured = any(role == "feature" and at not in partitions for at, role in enumerate(roles))
        for at in partitions:
            roles[at] = "ignored" if measured else "feature"
        return roles


def recipe_of(
    table: Table, preparation: Preparation, method: str, settings: Settings, chosen: ReadOptions | None = None
) -> Recipe:
    """Defaults are spelt out, so that the recipe outlives a change to them.

    `chosen` holds the options that the table was opened with, which leave the rest to be found afresh in
    each file. Without it, the recipe insists on all that was found in this one.
    """
    roles: tuple[Role, ...] = ("feature", "name", "known")
    pairs = list(zip(table.columns, preparation.roles, strict=True))
    return Recipe(
        read_options=chosen or table.options,
        columns={role: tuple(column.name for column, its in pairs if its == role) for role in roles},
        steps=replace(preparation, columns=()),
        method=method,
        settings=get_method(method).checked(settings),
    )


def save_recipe(path: Path | str, recipe: Recipe) -> None:
    entries = {
        "reading": asdict(recipe.read_options),
        **{_ROLE_ENTRIES[role]: names for role, names in recipe.columns.items()},
        "suggest": "numbers" if recipe.numbers_only else "all",
        **step_entries(recipe.steps),
        "method": recipe.method,
        "settings": dict(recipe.settings),
    }
    with atomic_write(Path(path)) as temporary:
        temporary.write_bytes(document_bytes("recipe", FORMAT_VERSION, entries))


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
    return Section({**upgrade_steps(document), "suggest": "numbers"})


def read_steps(section: Section, columns: tuple[ColumnSpec, ...] = ()) -> Preparation:
    return replace(stored.read_steps(section), columns=columns)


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
        ["format", "version", "reading", *_ROLE_ENTRIES.values(), "suggest", *STEP_KEYS, "method", "settings"]
    )
    columns = {role: document.texts(key) for role, key in _ROLE_ENTRIES.items() if document.has(key)}
    if columns.get("feature") == ():
        raise document.refusal("features", "a list of at least one column")
    for role in ("name", "known"):
        if len(columns.get(role, ())) > 1:
            raise document.refusal(_ROLE_ENTRIES[role], "one column")
    method = document.choice("method", METHOD_NAMES, DEFAULT_METHOD)
    return Recipe(
        read_options=_read_options(document.section("reading")),
        columns=columns,
        steps=read_steps(document),
        numbers_only=document.choice("suggest", ("all", "numbers"), "all") == "numbers",
        method=method,
        settings=checked_settings(method, document.section("settings").entries),
    )


def _read_options(section: Section) -> ReadOptions:
    section.allow_only([option.name for option in fields(ReadOptions)])
    texts = {
        key: section.text(key) for key in ("encoding", "separator", "decimal", "sheet") if section.has(key)
    }
    for key in ("encoding", "sheet"):
        if len(texts.get(key, "").splitlines()) > 1:
            raise section.refusal(key, "a name on one line")
    return ReadOptions(
        encoding=texts.get("encoding"),
        separator=texts.get("separator"),
        decimal=texts.get("decimal"),
        sheet=texts.get("sheet"),
        header_row=section.whole("header_row") if section.has("header_row") else None,
        transpose=section.flag("transpose"),
        missing_codes=section.texts("missing_codes"),
    )
