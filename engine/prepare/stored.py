"""A Preparation as JSON and back, for projects, recipes and remedies."""

import math
from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import Any, cast

from engine.prepare.settings import (
    DROP_RULES,
    MATRIX_KINDS,
    MISSING_RULES,
    ROLES,
    SCALES,
    SUMMARIES,
    TYPES,
    WEIGHT_LIMITS,
    ColumnSpec,
    Grouping,
    LeftOut,
    Preparation,
    Role,
    Summary,
)
from engine.support.documents import Section
from engine.tables.table import Table

STEP_KEYS = tuple(each.name for each in fields(Preparation) if each.name != "columns")
DETAIL_KEYS = ("type", "levels", "weight", "blank_is_zero", "missing_values")

_USUAL = Preparation()
_PLAIN = ColumnSpec("", "feature", "")


def preparation_entries(preparation: Preparation) -> dict[str, Any]:
    columns = [
        {"name": spec.name, "role": spec.role, "reason": spec.reason, **details_of(spec)}
        for spec in preparation.columns
    ]
    return {"columns": columns, **step_entries(preparation)}


def read_preparation(section: Section, source: Table) -> Preparation:
    """A column whose entry gives no name or type is that of `source`, as it was read."""
    steps, entries = read_steps(section), section.sections("columns")
    reshaped = steps.derived or steps.per
    if not reshaped and len(entries) != len(source.columns):
        raise section.refusal("columns", "a list with an entry for each column")
    specs = []
    for place, entry in enumerate(entries):
        column = None if reshaped else source.columns[place]
        spec = ColumnSpec(
            entry.text("name", column.name if column else None),
            cast(Role, entry.choice("role", ROLES)),
            column.kind if column else "number",
            reason=entry.text("reason", ""),
        )
        specs.append(replace(spec, **read_details(entry)))
    return replace(steps, columns=tuple(specs))


def upgrade_steps(section: Section) -> dict[str, Any]:
    """The entries of version 1, with the defaults of its time stated."""
    scale = section.entries["scale"] if section.has("scale") else "zscore"
    return {**section.entries, "scale": scale, "keep_partial": False}


def upgrade_preparation(section: Section) -> dict[str, Any]:
    """Version 1 kept only a role for each column."""
    return {**upgrade_steps(section), "columns": [{"role": role} for role in section.texts("roles")]}


def details_of(spec: ColumnSpec) -> dict[str, Any]:
    """Its type, and whatever else is not as usual."""
    return {key: value for key in DETAIL_KEYS if (value := getattr(spec, key)) != getattr(_PLAIN, key)}


def read_details(section: Section) -> dict[str, Any]:
    """Those fields of a ColumnSpec that `section` gives."""
    readers: Mapping[str, Any] = {
        "type": lambda key: section.choice(key, TYPES),
        "levels": section.texts,
        "weight": section.number,
        "blank_is_zero": section.flag,
        "missing_values": lambda key: _numbers(section, key),
    }
    details = {key: read(key) for key, read in readers.items() if section.has(key)}
    if not WEIGHT_LIMITS[0] <= details.get("weight", 1) <= WEIGHT_LIMITS[1]:
        raise section.refusal("weight", "a number above 0, and at most a million")
    if len(set(levels := details.get("levels", ()))) < len(levels):
        raise section.refusal("levels", "a list of different texts")
    return details


def step_entries(preparation: Preparation) -> dict[str, Any]:
    return {key: getattr(preparation, key) for key in STEP_KEYS} | {
        "derived": dict(preparation.derived),
        "per": preparation.per and asdict(preparation.per),
        "left_out": [dict(vars(each)) for each in preparation.left_out],
        "matrix": preparation.matrix or None,
    }


def read_steps(section: Section) -> Preparation:
    def count(key: str) -> int | None:
        return section.whole(key, minimum=1) if section.has(key) else None

    derived, drop = section.section("derived"), section.texts("drop")
    if not set(drop) <= DROP_RULES.keys():
        raise section.refusal("drop", f"a list from {', '.join(DROP_RULES)}")
    return Preparation(
        scale=section.choice("scale", SCALES, _USUAL.scale),
        missing=section.choice("missing", MISSING_RULES, _USUAL.missing),
        log_skewed=section.flag("log_skewed"),
        components=count("components"),
        filters=section.texts("filters"),
        derived=tuple((name, derived.text(name)) for name in derived.entries),
        per=_read_grouping(section) if section.has("per") else None,
        most_variable=count("most_variable"),
        left_out=tuple(map(_read_left_out, section.sections("left_out"))),
        drop=drop,
        keep_partial=section.flag("keep_partial") or not section.has("keep_partial"),
        matrix=section.choice("matrix", MATRIX_KINDS) if section.has("matrix") else "",
    )


def _read_grouping(parent: Section) -> Grouping:
    if isinstance(parent.entries["per"], str):
        return Grouping(parent.text("per"))
    section = parent.section("per")
    section.allow_only(("column", "summaries", "left_out"))
    summaries = [
        Summary(each.text("name"), each.choice("how", SUMMARIES), each.text("column", ""))
        for each in section.sections("summaries")
    ]
    left_out = tuple(map(_read_left_out, section.sections("left_out")))
    return Grouping(section.text("column"), tuple(summaries), left_out)


def _read_left_out(section: Section) -> LeftOut:
    fingerprint = section.whole("fingerprint") if section.has("fingerprint") else None
    return LeftOut(section.wholes("rows"), section.text("reason", LeftOut.reason), fingerprint)


def _numbers(section: Section, key: str) -> tuple[float, ...]:
    items = section.entries[key]
    if not isinstance(items, list | tuple):
        raise section.refusal(key, "a list of numbers")
    numbers = tuple(Section({key: item}, section.place).number(key) for item in items)
    if not all(map(math.isfinite, numbers)):
        raise section.refusal(key, "a list of numbers")
    return numbers
