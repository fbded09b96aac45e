"""Carrying out a request: the same steps as the window takes, one after another."""

from dataclasses import dataclass, replace

from engine.analysis.assign import assign_rows
from engine.analysis.inheritance import inherit
from engine.analysis.labelled import export_run
from engine.analysis.pipeline import analyse_table
from engine.analysis.run import Run
from engine.cli.overrides import with_columns, with_options
from engine.cli.request import Request
from engine.errors import InputError
from engine.jobs import check_cancelled
from engine.prepare.dataset import Dataset
from engine.prepare.working import Working
from engine.project import SUFFIX, Project, load_project, save_project
from engine.recipe import Recipe, load_recipe, recipe_of, save_recipe
from engine.tables.column_names import find_columns
from engine.tables.reading import read_table
from engine.tables.table import Table


@dataclass(frozen=True, eq=False)
class Outcome:
    run: Run
    runs: tuple[Run, ...]
    """With those of the project that was opened, if any."""
    assigned: Run | None
    recipe: Recipe


def analyse(request: Request) -> Outcome:
    recipe = load_recipe(request.recipe) if request.recipe else None
    if request.source.suffix.lower() != SUFFIX:
        recipe = with_options(recipe or Recipe(), request)
        table, earlier, run = read_table(request.source, recipe.read_options), list[Run](), None
    else:
        if request.reading and not request.assign:
            raise InputError("A project's table is already read. Leave out the options for reading a file.")
        project = load_project(request.source, lazily=True)
        table, earlier = project.table, list(project.runs)
        run = None if project.current is None else project.runs[project.current]
        recipe = with_options(recipe or _recipe_in(project, run), request)
    newcomers = read_table(request.assign, recipe.read_options) if request.assign else None
    if run is None or request.changes_analysis:
        working = recipe.working_for(table)
        recipe = with_columns(recipe, request, working.table)
        run = inherit(_new_run(working, recipe, newcomers), run, *reversed(earlier))
        earlier.append(run)
    assigned = None if newcomers is None else assign_rows(run, newcomers)
    return Outcome(run, tuple(earlier), assigned, recipe)


def write_files(request: Request, outcome: Outcome) -> tuple[str, ...]:
    """Write all but the figures and the report, and return the notes that writing gave."""
    run, notes = outcome.run, list[str]()
    for path, labelled in ((request.out, run), (request.assign_out, outcome.assigned)):
        check_cancelled()
        if path is not None and labelled is not None:
            notes += export_run(path, labelled, onto_source=request.onto_source)
    dataset = run.base.dataset
    choices = (dataset.preparation, run.result.method, run.given)
    if request.save_recipe:
        save_recipe(
            request.save_recipe, recipe_of(dataset.working, *choices, outcome.recipe.read_options, run)
        )
    if request.save_project:
        save_project(
            request.save_project, Project(dataset.source, *choices, outcome.runs, outcome.runs.index(run))
        )
    return tuple(notes)


def _recipe_in(project: Project, run: Run | None) -> Recipe:
    if run is not None and run.dataset.source is project.table:
        project = replace(
            project, preparation=run.base.dataset.preparation, method=run.result.method, settings=run.given
        )
    found = project.table.options
    reading = replace(
        found,
        encoding=None,
        separator=None,
        decimal=None,
        header_row=None,
        sheet=None,
        day_first=None,
        dash_is_zero=None,
    )
    return recipe_of(project.table, project.preparation, project.method, project.settings, reading)


def _new_run(working: Working, recipe: Recipe, newcomers: Table | None) -> Run:
    def check_newcomers(dataset: Dataset) -> None:
        if newcomers is not None and working.table is working.source:
            find_columns(newcomers, dataset.feature_names)  # refuse now, not after the clustering

    preparation = recipe.preparation_for(working)
    run = analyse_table(working, preparation, recipe.method, recipe.settings, watcher_for=check_newcomers)
    return recipe.finished(run)
