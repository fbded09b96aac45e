"""What a command line asks for."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.prepare.settings import Role


@dataclass(frozen=True, kw_only=True)
class Request:
    """The mappings hold only what was typed, so that a recipe can supply the rest."""

    source: Path
    recipe: Path | None
    reading: Mapping[str, Any]
    columns: Mapping[Role, list[str]]
    """Each text is one column's name, or several with commas between."""
    details: tuple[tuple[str, str, Any], ...]
    """A column's name, a field of its spec, and a value."""
    steps: Mapping[str, Any]
    filters: tuple[str, ...]
    derived: tuple[tuple[str, str], ...]
    method: str | None
    settings: Mapping[str, str]
    assign: Path | None
    out: Path | None
    assign_out: Path | None
    figures: tuple[tuple[str, Path], ...]
    data: tuple[tuple[str, Path], ...]
    report: Path | None
    onto_source: bool
    """Whether the labels of grouped rows go back onto the file's own rows."""
    save_recipe: Path | None
    save_project: Path | None
    as_json: bool

    @property
    def changes_analysis(self) -> bool:
        rows_or_columns = (self.columns, self.details, self.steps, self.filters, self.derived)
        return any((self.recipe, *rows_or_columns, self.method, self.settings))

    @property
    def inputs(self) -> list[Path]:
        return [path for path in (self.source, self.recipe, self.assign) if path is not None]

    @property
    def outputs(self) -> list[tuple[str, Path]]:
        """Each file to write, with the option that names it."""
        named = [
            ("--out", self.out),
            ("--assign-out", self.assign_out),
            ("--save-recipe", self.save_recipe),
            ("--save-project", self.save_project),
            *((f"--figure {view}", path) for view, path in self.figures),
            *((f"--data {view}", path) for view, path in self.data),
            ("--report", self.report),
        ]
        return [(option, path) for option, path in named if path is not None]


def split_names(text: str) -> list[str]:
    names = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
    return [name.strip() for name in names if name.strip()]
