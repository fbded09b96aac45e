"""Writing a project. `loading`, `datasets` and `results` read the entries back."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from engine.analysis.edits import edit_entries
from engine.analysis.run import Run
from engine.jobs import report_progress
from engine.prepare.stored import preparation_entries
from engine.project.archive import ArchiveWriter
from engine.project.contents import FORMAT_VERSION, INDEX_NAME, LARGEST_INDEX, Project
from engine.project.datasets import dataset_entries
from engine.results import Result
from engine.support.documents import document_bytes, json_number
from engine.support.stored_notes import note_entries
from engine.support.version import VERSION
from engine.support.writing import atomic_write
from engine.tables.storing import table_to_bytes
from engine.tables.table import Table


def save_project(path: Path | str, project: Project) -> None:
    with atomic_write(path) as temporary:
        archive = ArchiveWriter()
        index = document_bytes("project", FORMAT_VERSION, _project_entries(project, archive), LARGEST_INDEX)
        archive.add_bytes(INDEX_NAME, index)
        archive.write(temporary)


def _project_entries(project: Project, archive: ArchiveWriter) -> dict[str, Any]:
    datasets = list(dict.fromkeys(run.base.dataset for run in project.runs))
    tables = list(dict.fromkeys([project.table, *(dataset.source for dataset in datasets)]))
    return {
        "saved_by": VERSION,
        "preparation": preparation_entries(project.preparation),
        "method": project.method,
        "settings": dict(project.settings),
        "current": project.current,
        "tables": [table_entries(table, number, archive) for number, table in enumerate(tables)],
        "datasets": [
            {
                "table": tables.index(dataset.source),
                "preparation": preparation_entries(dataset.preparation),
                **_value_entry(dataset_entries(dataset), archive),
            }
            for dataset in datasets
        ],
        "runs": [
            {"dataset": datasets.index(run.base.dataset), **_run_entries(run, archive)}
            for run in project.runs
        ],
    }


def _run_entries(run: Run, archive: ArchiveWriter) -> dict[str, Any]:
    """The result is the method's own. Edits are made to it again on opening, which runs no method."""
    edits = [
        entry | {"sentence": edit.sentence, "result": edit.result and _result_entries(edit.result, archive)}
        for entry, edit in zip(edit_entries(run.edits), run.edits, strict=True)
    ]
    return {
        "id": run.id,
        "parent": run.parent,
        **_cluster_entries(run),
        "given": dict(run.given),
        "structure": {"kind": run.structure.kind, "text": str(run.structure.sentence)},
        "result": _result_entries(run.base.result, archive),
        "edits": edits,
        "unedited": _cluster_entries(run.base) if edits else None,
    }


def _cluster_entries(run: Run) -> dict[str, Any]:
    return {"operation": run.operation, "clusters": [vars(cluster) for cluster in run.clusters]}


def _result_entries(result: Result, archive: ArchiveWriter) -> dict[str, Any]:
    return {**_value_entry(result, archive), "notes": note_entries(result.notes)}


def table_entries(table: Table, number: int, archive: ArchiveWriter) -> dict[str, Any]:
    report_progress("Saving the project", 0)
    data, description = table_to_bytes(table)
    return {"cells": archive.add_bytes(f"tables/{number}.parquet", data), "description": description}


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
