"""Opening a project. No method is run again: labels come back exactly as they were saved."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.errors import InputError
from engine.methods import METHOD_NAMES
from engine.prepare.stored import read_preparation
from engine.project.archive import ArchiveReader
from engine.project.contents import FORMAT_VERSION, INDEX_NAME, LARGEST_INDEX, Project
from engine.project.datasets import read_dataset
from engine.project.runs import read_run, usable_settings
from engine.project.upgrading import upgraded
from engine.support.documents import Section, read_document
from engine.support.paths import reachable
from engine.tables.storing import table_from_bytes
from engine.tables.table import Table


def load_project(path: Path | str, *, lazily: bool = False) -> Project:
    """Scores, profiles and rules take most of the time. `lazily` leaves each until it is wanted."""
    with opened_archive(path) as archive:
        project = _read_project(archive)
        for run in () if lazily else project.runs:
            run.worked_out()
        return project


@contextmanager
def opened_archive(path: Path | str) -> Iterator[ArchiveReader]:
    """Any refusal inside names the file."""
    path = reachable(path)
    try:
        with path.open("rb") as file:
            yield ArchiveReader(file)
    except OSError as error:
        raise InputError(f"{path.name} cannot be opened: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{path.name} cannot be opened. {error}") from None


def _read_project(archive: ArchiveReader) -> Project:
    document = read_document(archive.read_bytes(INDEX_NAME, LARGEST_INDEX), "project", FORMAT_VERSION)
    document = upgraded(document)
    method = document.choice("method", METHOD_NAMES)
    tables = [read_table_entry(entry, archive) for entry in document.sections("tables")]
    if not tables:
        raise document.refusal("tables", "a list of at least one table")
    datasets = []
    for entry in document.sections("datasets"):
        table = tables[entry.whole("table", maximum=len(tables) - 1)]
        datasets.append(
            read_dataset(entry, archive, table, read_preparation(entry.section("preparation"), table))
        )
    runs = tuple(read_run(entry, archive, datasets) for entry in document.sections("runs"))
    return Project(
        table=tables[0],
        preparation=read_preparation(document.section("preparation"), tables[0]),
        method=method,
        settings=usable_settings(method, document.section("settings")),
        runs=runs,
        current=document.whole("current", maximum=len(runs) - 1) if document.has("current") else None,
    )


def read_table_entry(entry: Section, archive: ArchiveReader) -> Table:
    return table_from_bytes(
        archive.read_bytes(entry.text("cells")), dict(entry.section("description").entries)
    )
