"""The report on one run: what it holds, findings first, and the steps that make it."""

from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import date
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from engine.analysis import conclusions
from engine.analysis.categories import ShareProfile
from engine.analysis.column_profile import ColumnProfile
from engine.analysis.formulas import excel_formula, sql_case
from engine.analysis.narrative import methods_paragraph, references
from engine.analysis.profiles import WIDE
from engine.analysis.stability import stability_of
from engine.support.version import VERSION
from engine.support.wording import counted
from gui.export.document import TEXT_WIDTH_MM, Block, Document, Heading, Picture, Table, Text
from gui.export.figures import Drawing, Figure, report_state
from gui.export.roles import role_grid
from gui.export.writers import REPORT_SUFFIXES, write_document  # noqa: F401
from gui.plots.plot import kind_of, plots_of
from gui.plots.profiles import chart_caption
from gui.scene import profile_grids, run_grids
from gui.scene.grid import Grid
from gui.scene.profile_grids import Line
from gui.scene.registry import VIEWS
from gui.scene.stability import stability_grid
from gui.state import State

SECTIONS = {
    "findings": "Findings",
    "profiles": "Profiles",
    "rules": "Rules",
    "formulas": "Rules for Excel and SQL",
    "rows": "Rows",
    "quality": "Quality",
    "stability": "Stability",
    "figures": "More detail",
    "method": "Method",
    "data": "Data and preparation",
}
USUAL_SECTIONS = tuple(key for key in SECTIONS if key not in ("formulas", "stability"))

_SECTION_OF_VIEW = {
    "scatter": "findings",
    "profiles": "profiles",
    "distribution": "profiles",
    "markers": "profiles",
    "heatmap": "profiles",
    "classes": "profiles",
    "class-fits": "quality",
    "rules": "rules",
    "examples": "rows",
    "silhouette": "quality",
    "scores": "quality",
    "known": "quality",
}
"""Every other view that has a caption goes under "figures"."""
_MOST_COLUMNS = 40
_MOST_OF_A_WIDE_TABLE = 15
_MOST_LEVELS = 4
_LEAST_SHARE = 0.1
_MOST_LINES = 120
_MOST_CLUSTERS = 250


class Report:
    def __init__(self, state: State, sections: Collection[str] = USUAL_SECTIONS) -> None:
        """It keeps what it shows, so the user may work on while it is made."""
        assert state.run is not None
        self._run, self._state, self._sections = state.run, report_state(state), set(sections)
        if self._run.findings.stability is not None:
            self._sections.add("stability")
        self._drawings: dict[str, Drawing] = {}

    def steps(self, path: Path) -> Iterator[Callable[[], None] | None]:
        """Each step lays out a figure, on the main thread. The last gives the work that writes `path`."""
        for view in plots_of(self._state):
            if view.caption and _SECTION_OF_VIEW.get(view.name, "figures") in self._sections:
                figure = Figure(self._state, kind_of(view), (TEXT_WIDTH_MM, view.height_mm))
                self._drawings[view.name] = figure.laid_out()
                yield None
        yield partial(self._write, path)

    def _write(self, path: Path) -> None:
        run = self._run
        if "stability" in self._sections and run.result.cluster_count > 1:
            stability_of(run)
        blocks: list[Block] = []
        own: dict[str, Callable[[], Iterable[Block]]] = {
            "findings": self._findings,
            "profiles": self._profiles,
            "formulas": self._formulas,
            "rows": self._rows,
            "stability": self._stability,
            "method": self._method,
            "data": self._data,
        }
        for key, title in SECTIONS.items():
            if key in self._sections and (content := [*own.get(key, tuple)(), *self._views(key)]):
                blocks += [Heading(title), *content]
        if "method" in self._sections:
            blocks += [Heading("References"), *(Text(source, "small") for source in references(run))]
        subtitle = f"{run.title} · {date.today():%Y-%m-%d} · Cluster Studio {VERSION}"
        write_document(path, Document(f"Cluster analysis of {run.dataset.table.name}", subtitle, blocks))

    def _views(self, section: str) -> Iterator[Block]:
        for view in VIEWS.values():
            if view.caption and _SECTION_OF_VIEW.get(view.name, "figures") == section:
                if view.name in self._drawings:
                    is_chart = view.name == "distribution"
                    caption = chart_caption(self._run, self._state.feature) if is_chart else view.caption
                    yield Picture(self._drawings[view.name].image(), caption)
                elif view.table is not None and not view.plot:
                    yield from _table(view.grid(self._run), view.caption, 3 if view.name == "examples" else 1)

    def _findings(self) -> Iterator[Block]:
        run = self._run
        yield Text(f"{conclusions.outcome(run)} {run.structure.sentence}", "lead")
        yield from (Text(finding, "bullet") for finding in conclusions.findings(run))
        yield Table(run_grids.cluster_grid(run), "The clusters.", most_lines=_MOST_CLUSTERS)
        if checks := [note for note in conclusions.remarks(run) if note.level == "check"]:
            yield Heading("To check", 2)
            yield from (Text(note, "bullet") for note in checks)

    def _profiles(self) -> Iterator[Block]:
        run = self._run
        for columns, caption, noun in (
            (run.profiles.features, "The features, by how much each sets the clusters apart.", "features"),
            (run.profiles.unused, "Columns that were not used for clustering.", "columns"),
        ):
            if columns and len(run.profiles.sizes):
                shown = columns[: _MOST_COLUMNS if len(columns) < WIDE else _MOST_OF_A_WIDE_TABLE]
                if len(shown) < len(columns):
                    caption += f" These are the first {len(shown)} of {len(columns):,} {noun}."
                grid = profile_grids.line_grid(run, [line for each in shown for line in _main_lines(each)])
                yield Table(profile_grids.with_key(grid, shown), caption, most_lines=grid.line_count)

    def _formulas(self) -> Iterator[Block]:
        if self._run.rules is not None:
            yield Text("In Excel, for the first row of the exported table:")
            yield Text(excel_formula(self._run), "code")
            yield Text("In SQL:")
            yield Text(sql_case(self._run), "code")

    def _rows(self) -> Iterator[Block]:
        run = self._run
        yield from _table(run_grids.member_grid(run), "The members of each cluster.")
        if rows := conclusions.unusual_rows(run):
            yield Table(profile_grids.row_grid(run, rows), "Unusual rows, far from all others.", 2, 20)

    def _stability(self) -> Iterator[Block]:
        if self._run.findings.stability is not None:
            yield Table(stability_grid(self._run), "How well each cluster comes back in resamples.")

    def _method(self) -> Iterator[Block]:
        yield Text(methods_paragraph(self._run))

    def _data(self) -> Iterator[Block]:
        run, table = self._run, self._run.dataset.source
        size = f"{counted(table.row_count, 'row')} and {counted(len(table.columns), 'column')}"
        yield Text(f"{table.name} has {size}. {table.assumed}")
        told = methods_paragraph(run) * ("method" in self._sections)
        for note in conclusions.remarks(run):
            is_finding = "findings" in self._sections and (
                note.level == "check" or note.code == "unusual_rows"
            )
            if not (note in told or is_finding or ("quality" in self._sections and note in run.scores.notes)):
                yield Text(note, "bullet")
        if not run.dataset.preparation.matrix:
            yield Table(role_grid(run), "The columns and their roles.")


def _table(grid: Grid | None, caption: str, repeated: int = 1) -> Iterator[Table]:
    if grid is not None:
        yield Table(grid, caption, repeated, _MOST_LINES)


def _main_lines(profile: ColumnProfile) -> list[Line]:
    """Of many categories, those that differ most between the clusters."""
    if not isinstance(profile, ShareProfile) or profile.type == "order":
        return [profile_grids.headline(profile)]
    is_common = np.fmax.reduce(profile.shares) >= _LEAST_SHARE
    lines = list(compress(profile_grids.every_line(profile), profile.fresh & is_common))
    most = max(_MOST_LEVELS, min(profile.grouping.count, 2 * _MOST_LEVELS))
    kept = {id(line) for line in sorted(lines, key=lambda line: -line.reach)[:most]}
    return [line for line in lines if id(line) in kept] or [profile_grids.headline(profile)]
