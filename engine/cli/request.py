"""What a command line asks for."""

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
    steps: Mapping[str, Any]
    method: str | None
    settings: Mapping[str, str]
    assign: Path | None
    out: Path | None
    assign_out: Path | None
    figures: tuple[tuple[str, Path], ...]
    report: Path | None
    save_recipe: Path | None
    save_project: Path | None
    as_json: bool

    @property
    def changes_analysis(self) -> bool:
        return bool(self.recipe or self.columns or self.steps or self.method or self.settings)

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
            ("--report", self.report),
        ]
        return [(option, path) for option, path in named if path is not None]
