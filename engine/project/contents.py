"""What a project holds."""

from dataclasses import dataclass

from engine.analysis.run import Run
from engine.declaration import Settings
from engine.prepare.settings import Preparation
from engine.tables.table import Table

SUFFIX = ".cstudio"
FORMAT_VERSION = 2
INDEX_NAME = "project.json"
LARGEST_INDEX = 200 * 10**6


@dataclass(frozen=True, eq=False)
class Project:
    """The table, the choices now on the forms, and every run, each of which has its own choices."""

    table: Table
    preparation: Preparation
    method: str
    settings: Settings
    runs: tuple[Run, ...] = ()
    current: int | None = None
    """The run on show."""
