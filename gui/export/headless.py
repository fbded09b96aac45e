"""Figures and the report for the command line, with no display."""

from collections.abc import Sequence
from pathlib import Path

from engine.analysis.run import Run
from engine.errors import InputError
from gui.export.figures import FIGURE_SUFFIXES, Figure, usual_size
from gui.export.report import Report
from gui.export.writers import REPORT_SUFFIXES
from gui.plots.plot import kind_of
from gui.scene.picture import run_picture
from gui.scene.plane import run_plane
from gui.scene.registry import VIEWS, answered, run_views
from gui.scene.view import Worked
from gui.state import State
from gui.system.toolkit import windowless_application

_WIDE = 50
"""The report on a table with this many features holds the heatmap."""


def check_outputs(figures: Sequence[tuple[str, Path]], report: Path | None) -> None:
    plots = [name for name, view in run_views().items() if view.plot]
    for view, path in figures:
        if view not in plots:
            raise InputError(f"There is no view {view!r}. Choose one of: {', '.join(plots)}.")
        if path.suffix.lower() not in FIGURE_SUFFIXES:
            raise InputError(
                f"A figure's name must end in one of {', '.join(FIGURE_SUFFIXES)}, unlike {path.name}."
            )
    if report is not None and report.suffix.lower() not in REPORT_SUFFIXES:
        raise InputError(
            f"A report's name must end in one of {', '.join(REPORT_SUFFIXES)}, unlike {report.name}."
        )


def write_outputs(run: Run, figures: Sequence[tuple[str, Path]], report: Path | None) -> None:
    windowless_application()
    state, picture = State(), run_picture(run)
    state.update(run=run, picture=picture, run_picture=picture, plane=run_plane(run))
    is_wide = report is not None and len(run.dataset.value_names) >= _WIDE
    for view in (VIEWS[name] for name in dict.fromkeys([*dict(figures), *["heatmap"] * is_wide])):
        if view.work is not None and view.name not in state.worked:
            state.update(worked={**state.worked, **answered(view, Worked(run, None, view.work(run, None)))})
        if not kind_of(view).applies(state):
            raise InputError(f"The {view.name} figure cannot be drawn: {view.lacking}.")
    for name, path in figures:
        kind = kind_of(VIEWS[name])
        Figure(state, kind, usual_size(kind)).writer(path)()
    if report is not None:
        next(filter(None, Report(state).steps(report)))()
