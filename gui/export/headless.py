"""Figures and the report for the command line, with no display."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from engine.analysis.run import Run
from engine.errors import InputError
from engine.prepare.roles import suggest_roles
from gui.export.figures import FIGURE_SUFFIXES, Figure
from gui.export.report import REPORT_SUFFIXES, Report
from gui.plots.catalogue import RUN_PLOTS
from gui.scene.picture import run_picture
from gui.scene.plane import plane_of
from gui.state import State
from gui.system.toolkit import application


def check_outputs(figures: Sequence[tuple[str, Path]], report: Path | None) -> None:
    for view, path in figures:
        if view not in RUN_PLOTS:
            raise InputError(f"There is no view {view!r}. Choose one of: {', '.join(RUN_PLOTS)}.")
        if path.suffix.lower() not in FIGURE_SUFFIXES:
            raise InputError(
                f"A figure's name must end in one of {', '.join(FIGURE_SUFFIXES)}, unlike {path.name}."
            )
    if report is not None and report.suffix.lower() not in REPORT_SUFFIXES:
        raise InputError(f"A report's name must end in {' or '.join(REPORT_SUFFIXES)}, unlike {report.name}.")


def write_outputs(run: Run, figures: Sequence[tuple[str, Path]], report: Path | None) -> None:
    if sys.platform == "linux":  # elsewhere Qt needs no display, and finds the fonts only natively
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application()
    state, picture = State(), run_picture(run)
    state.update(run=run, picture=picture, run_picture=picture, plane=plane_of(run.dataset))
    for view, _ in figures:
        if not RUN_PLOTS[view].applies(state):
            raise InputError(f"The {view} figure cannot be drawn: {RUN_PLOTS[view].lacking}.")
    for view, path in figures:
        Figure(state, RUN_PLOTS[view]).writer(path)()
    if report is not None:
        state.update(role_choices=suggest_roles(run.dataset.table))
        next(filter(None, Report(state).steps(report)))()
