"""Opening a project. No method is run again: labels come back exactly as they were saved."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, cast, get_args

from engine.analysis.run import Cluster, Operation, Run, make_run
from engine.errors import InputError
from engine.methods import METHOD_NAMES
from engine.prepare.dataset import Dataset
from engine.prepare.settings import ROLES, Preparation, Role
from engine.prepare.specs import column_specs
from engine.project.archive import ArchiveReader
from engine.project.contents import FORMAT_VERSION, INDEX_NAME, Project
from engine.project.datasets import read_dataset
from engine.project.results import read_result
from engine.project.upgrading import upgraded
from engine.recipe import checked_settings, read_steps
from engine.support.documents import Section, read_document
from engine.support.paths import reachable
from engine.tables.storing import table_from_bytes
from engine.tables.table import Table

LARGEST_INDEX = 200 * 10**6

_COLOUR = re.compile("|#[0-9a-fA-F]{6}")


def load_project(path: Path | str) -> Project:
    path = reachable(path)
    try:
        with path.open("rb") as file:
            return _read_project(ArchiveReader(file))
    except OSError as error:
        raise InputError(f"{path.name} cannot be opened: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{path.name} cannot be opened. {error}") from None


def _read_project(archive: ArchiveReader) -> Project:
    document = read_document(archive.read_bytes(INDEX_NAME, LARGEST_INDEX), "project", FORMAT_VERSION)
    document = upgraded(document)
    method = document.choice("method", METHOD_NAMES)
    tables = [
        table_from_bytes(archive.read_bytes(entry.text("cells")), dict(entry.section("description").entries))
        for entry in document.sections("tables")
    ]
    if not tables:
        raise document.refusal("tables", "a list of at least one table")
    datasets = []
    for entry in document.sections("datasets"):
        table = tables[entry.whole("table", maximum=len(tables) - 1)]
        datasets.append(read_dataset(entry, archive, table, _read_preparation(entry, table)))
    runs = tuple(_read_run(entry, archive, datasets) for entry in document.sections("runs"))
    return Project(
        table=tables[0],
        preparation=_read_preparation(document, tables[0]),
        method=method,
        settings=_usable_settings(method, document.section("settings")),
        runs=runs,
        current=document.whole("current", maximum=len(runs) - 1) if document.has("current") else None,
    )


def _read_preparation(parent: Section, table: Table) -> Preparation:
    section = parent.section("preparation")
    roles = section.texts("roles")
    if len(roles) != len(table.columns) or not set(roles) <= ROLES.keys():
        raise section.refusal("roles", "a role for each column")
    return read_steps(section, column_specs(table, cast(tuple[Role, ...], roles)))


def _read_run(section: Section, archive: ArchiveReader, datasets: list[Dataset]) -> Run:
    dataset = datasets[section.whole("dataset", maximum=len(datasets) - 1)]
    clusters = tuple(map(_read_cluster, section.sections("clusters")))
    operation = cast(Operation, section.choice("operation", get_args(Operation)))
    result = read_result(section.section("result"), archive, dataset.matrix.shape, len(clusters), operation)
    run = make_run(dataset, result, _usable_settings(result.method, section.section("given")))
    parent = section.text("parent") if section.has("parent") else None
    return replace(
        run, clusters=clusters, id=section.text("id"), parent=parent, operation=operation
    ).worked_out()


def _read_cluster(section: Section) -> Cluster:
    if not _COLOUR.fullmatch(colour := section.text("colour")):
        raise section.refusal("colour", "a colour like #1f77b4")
    return Cluster(section.text("id"), section.text("name"), colour)


def _usable_settings(method: str, section: Section) -> dict[str, Any]:
    """A setting that this release would refuse is dropped: it is no reason to lose the work."""
    settings: dict[str, Any] = {}
    for key, value in section.entries.items():
        with suppress(InputError):
            settings |= checked_settings(method, {key: value})
    return settings
