"""Laying what was typed on the command line over a recipe."""

import json
from dataclasses import replace

from engine.cli.request import Request, split_names
from engine.declaration import Parameter
from engine.errors import InputError
from engine.methods import get_method
from engine.methods.switching import switched
from engine.recipe import Recipe, checked_settings
from engine.tables.column_names import find_columns
from engine.tables.table import Table


def with_options(recipe: Recipe, request: Request) -> Recipe:
    """All but the columns, so that a mistake is found before a large file is read."""
    method = get_method(request.method or recipe.method)
    typed = {key: typed_setting(method.parameter(key), text) for key, text in request.settings.items()}
    carried = dict(recipe.settings)
    if method.name != recipe.method:
        carried = switched(get_method(recipe.method), carried, method)[0]
    for parameter in method.parameters:  # typing one of two rivals sets the recipe's other aside
        if {parameter.name, parameter.instead_of} & typed.keys():
            carried = {
                key: value
                for key, value in carried.items()
                if key not in (parameter.name, parameter.instead_of)
            }
    return replace(
        recipe,
        read_options=replace(recipe.read_options, **request.reading),
        steps=replace(
            recipe.steps,
            filters=tuple(dict.fromkeys((*recipe.steps.filters, *request.filters))),
            derived=tuple((dict(recipe.steps.derived) | dict(request.derived)).items()),
            **request.steps,
        ),
        method=method.name,
        settings=checked_settings(method.name, carried | typed),
    )


def with_columns(recipe: Recipe, request: Request, table: Table) -> Recipe:
    """A column named on the command line must exist, and loses any role that the recipe gave it."""
    positions = {role: _typed_columns(texts, table) for role, texts in request.columns.items()}
    names = {role: tuple(table.columns[index].name for index in found) for role, found in positions.items()}
    taken = {name.casefold() for role_names in names.values() for name in role_names}
    kept = {
        role: tuple(name for name in role_names if name.casefold() not in taken)
        for role, role_names in recipe.columns.items()
    }
    if "ignored" in names:
        names["ignored"] += kept.get("ignored", ())
    details = {name: dict(fields) for name, fields in recipe.details.items()}
    for text, field, value in request.details:
        for index in _typed_columns([text], table):
            fields = details.setdefault(table.columns[index].name, {})
            fields |= {field: value} | ({"type": "order"} if field == "levels" else {})
    return replace(recipe, columns=kept | names, details=details)


def typed_setting(parameter: Parameter | None, text: str) -> object:
    if parameter is not None and parameter.kind == "partitions":
        return split_names(text)
    if parameter is not None and parameter.accepts_array and text.startswith("["):
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise InputError(f"Write {parameter.name} as rows of numbers, such as [[0,0],[1,1]].") from None
    return text


def _typed_columns(texts: list[str], table: Table) -> list[int]:
    """A text that is a column's whole name is not split at its commas."""
    return [
        index
        for text in texts
        for index in find_columns(table, [text], required=False) or find_columns(table, split_names(text))
    ]
