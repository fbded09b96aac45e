"""Writing a project. `loading`, `datasets` and `results` read the entries back."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from engine.jobs import report_progress
from engine.prepare.settings import Preparation
from engine.project.archive import ArchiveWriter
from engine.project.contents import FORMAT_VERSION, INDEX_NAME, Project
from engine.project.datasets import dataset_entries
from engine.recipe import step_entries
from engine.support.documents import document_bytes, json_number
from engine.support.stored_notes import note_entries
from engine.support.version import VERSION
from engine.support.writing import atomic_write
from engine.tables.storing import table_to_bytes
from engine.tables.table import Table


def save_project(path: Path | str, project: Project) -> None:
    with atomic_write(path) as temporary:
        archive = ArchiveWriter()
        index = document_bytes("project", FORMAT_VERSION, _project_entries(project, archive))
        archive.add_bytes(INDEX_NAME, index)
        archive.write(temporary)


def _project_entries(project: Project, archive: ArchiveWriter) -> dict[str, Any]:
    datasets = list(dict.fromkeys(run.dataset for run in project.runs))
    tables = list(dict.fromkeys([project.table, *(dataset.table for dataset in datasets)]))
    return {
        "saved_by": VERSION,
        "preparation": _preparation_entries(project.preparation),
        "method": project.method,
        "settings": dict(project.settings),
        "current": project.current,
        "tables": [_table_entries(table, number, archive) for number, table in enumerate(tables)],
        "datasets": [
            {
                "table": tables.index(dataset.table),
                "preparation": _preparation_entries(dataset.preparation),
                **_value_entry(dataset_entries(dataset), archive),
            }
            for dataset in datasets
        ],
        "runs": [
            {
                "id": run.id,
                "parent": run.parent,
                "operation": run.operation,
                "dataset": datasets.index(run.dataset),
                "given": dict(run.given),
                "clusters": [vars(cluster) for cluster in run.clusters],
                "result": _value_entry(run.result, archive) | {"notes": note_entries(run.result.notes)},
            }
            for run in project.runs
        ],
    }


def _table_entries(table: Table, number: int, archive: ArchiveWriter) -> dict[str, Any]:
    report_progress("Saving the project", 0)
    data, description = table_to_bytes(table)
    return {"cells": archive.add_bytes(f"tables/{number}.parquet", data), "description": description}


def _preparation_entries(preparation: Preparation) -> dict[str, Any]:
    return {"roles": preparation.roles, **step_entries(preparation)}


def _value_entry(value: Any, archive: ArchiveWriter) -> Any:
    """`value` as JSON can hold it: a result goes field by field, and an array becomes its name in the zip."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: _value_entry(item, archive) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_value_entry(item, archive) for item in value]
    if isinstance(value, np.ndarray):
        return archive.add_array(value)
    return json_number(float(value)) if isinstance(value, float | np.floating) else value
