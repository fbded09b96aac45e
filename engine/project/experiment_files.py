"""The files that go into an experiment, and the tables that come out of it."""

from collections.abc import Collection, Mapping
from pathlib import Path

from engine.analysis.experiments.plan import Source, Trial
from engine.analysis.experiments.summary import Summary
from engine.analysis.experiments.tables import runs_frame, score_table
from engine.analysis.experiments.trials import Outcome, source_of
from engine.project.contents import SUFFIX
from engine.project.loading import load_project
from engine.recipe import Recipe
from engine.support.writing import atomic_write
from engine.tables.column_names import find_columns
from engine.tables.export import export_frame
from engine.tables.reading import read_table

RESULT_SUFFIXES = (".csv", ".tsv", ".xlsx", ".tex")


def open_source(path: Path, taken: Collection[str], known: str | None = None, name: str = "") -> Source:
    """A project brings its own roles and preparation. A table gets the suggested ones."""
    if path.suffix.lower() == SUFFIX:
        project = load_project(path, lazily=True)
        return source_of(name or path.name, project.table, project.preparation, taken)
    table = read_table(path)
    find_columns(table, [known] if known else [])  # a recipe would go without it
    recipe = Recipe(columns={"known": (known,)}) if known else Recipe()
    return source_of(name or path.name, table, recipe.preparation_for(table), taken)


def write_results(path: Path, summary: Summary, outcomes: Mapping[Trial, Outcome]) -> None:
    if path.suffix.lower() != ".tex":
        export_frame(path, runs_frame(summary.plan, outcomes))
        return
    tables = (score_table(summary, value).as_latex() for value in range(len(summary.plan.steps)))
    with atomic_write(path) as temporary:
        temporary.write_text("\n".join(tables), encoding="utf-8")
