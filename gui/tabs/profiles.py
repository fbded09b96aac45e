"""The Profiles page: every column by cluster, the chart of one column, and the rules."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QToolButton

from engine.analysis.formulas import excel_formula, sql_case
from engine.analysis.run import Run
from engine.support.wording import percent_text
from gui.control import Controls
from gui.plots.profiles import DistributionPlot, ProfilePlot, shown_column
from gui.scene import profile_grids, run_grids
from gui.scene.grid import Grid, grid_of
from gui.tabs.cards import NO_RUN, CardPage, Line, PlotCard
from gui.widgets.basic import styled, tooltip
from gui.widgets.choice import Choice
from gui.widgets.grid_view import GridCard
from gui.widgets.profile_view import LOOKS, ProfileView

_GRIDS: dict[str, tuple[str, Callable[[Run], Grid | None]]] = {
    "markers": ("markers", profile_grids.marker_grid),
    "members": ("members", run_grids.member_grid),
    "examples": ("typical rows", profile_grids.example_grid),
}


class ProfileCard(GridCard):
    """The profile table or, in its place, the heatmap or a list of rows or markers."""

    def __init__(self, controls: Controls) -> None:
        state, show_column = controls.state, controls.views.show_feature
        super().__init__("What sets the clusters apart", state, self._grid, "run", chosen=self._choose_line)
        self._controls, self._wanted, self._look = controls, "bars", "bars"
        self.table, self.heatmap = ProfileView(state, show_column), ProfilePlot(state)
        self.heatmap.column_chosen.connect(show_column)
        self.heatmap.follow_state()
        self.look = Choice("Show", {}, self._show, "quiet")
        self.header.insertWidget(2, self.look)
        for widget in (self.table, self.heatmap):
            self.body.insertWidget(1, widget, 1)
        state.watch_while_shown(self, self._mark, "feature")

    def refresh(self) -> bool:
        run, looks = self._state.run, {}
        if run is not None and len(run.profiles.sizes):
            looks = LOOKS.copy() if run.profiles.columns else {}
            looks |= {"heatmap": "heatmap"} if ProfilePlot.suits(run) else {}
            looks |= {key: title for key, (title, make) in _GRIDS.items() if make(run) is not None}
        look = self._look = self._wanted if self._wanted in looks else next(iter(looks), "")
        self.look.offer({key: f"Show: {title}" for key, title in looks.items()})
        self.look.show_value(look)
        self.view.setWordWrap(look == "members")
        self._stretched = -1 if look == "members" else None
        self.view.setVisible(super().refresh())
        self.heatmap.setVisible(look == "heatmap")
        self.table.setVisible(look in LOOKS)
        self.table.show_run(run if look in LOOKS else None, look)
        self._mark()
        return bool(looks)

    def needed_height(self) -> int | None:
        return self._height_around(self.table) if self._look in LOOKS else None

    def copied_grid(self) -> Grid | None:
        run = self._state.run
        return (
            None if run is None else self._grid() or profile_grids.profile_grid(run, self._look == "spreads")
        )

    def _grid(self) -> Grid | None:
        run = self._state.run
        return _GRIDS[self._look][1](run) if run is not None and self._look in _GRIDS else None

    def _show(self, look: str) -> None:
        self._wanted = look
        self.refresh()

    def _mark(self) -> None:
        run, chosen = self._state.run, self._state.feature
        if run is not None and run.profiles.columns:
            self.table.mark(shown_column(run, chosen).name, bring_into_view=chosen in run.profiles.columns)

    def _choose_line(self, line: int) -> None:
        run, views = self._state.run, self._controls.views
        if run is not None and self._look == "markers":
            views.show_feature(run.profiles.markers[line][1].name)
        elif run is not None and self._look == "examples":
            row = run.dataset.rows[profile_grids.example_rows(run)[line][1]]
            views.select(np.arange(run.dataset.table.row_count) == row)


class ColumnCard(PlotCard[DistributionPlot]):
    def __init__(self, controls: Controls) -> None:
        super().__init__(controls, DistributionPlot)
        self.column = Choice("Column", {}, controls.views.show_feature, "quiet")
        self.header.insertWidget(0, self.column)
        self.title.hide()

    def refresh(self) -> bool:
        run = self.plot.state.run
        if run is None or not super().refresh():
            return False
        profile = shown_column(run, self.plot.state.feature)
        self.column.offer({name: name for name in run.profiles.columns})
        self.column.show_value(profile.name)
        if (difference := profile.difference) is None:
            is_used = profile.is_feature or profile.is_ingredient
            self.hint.say("not tested" * is_used)
            self.hint.setToolTip(tooltip("It formed the clusters, so it is bound to differ." * is_used))
        else:
            self.hint.say(
                f"{'differs' if difference.p < 0.05 else 'no clear difference'}, {difference.words}"
            )
            self.hint.setToolTip(tooltip(f"{self.hint.whole_text}, by the {difference.test} test"))
        return True


class RuleCard(GridCard):
    def __init__(self, controls: Controls) -> None:
        super().__init__("Rules", controls.state, self._grid, "run", stretched=1)
        styled(self.view, "roomy").setWordWrap(True)
        self.menu = QMenu(self)
        self.menu.addAction(
            "Excel formula",
            lambda: self._copy_text(excel_formula, "a formula for the first row of the exported table"),
        )
        self.menu.addAction("SQL CASE", lambda: self._copy_text(sql_case, "SQL"))
        self.menu.addAction("Table", self.copy)
        self.copy_button.setText("Copy as…")
        self.copy_button.setMenu(self.menu)
        self.copy_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

    def copied_grid(self) -> Grid | None:
        return None if self._state.run is None else profile_grids.rule_grid(self._state.run)

    def _grid(self) -> Grid | None:
        run, grid = self._state.run, self.copied_grid()
        if run is None or run.rules is None or grid is None:
            return None
        rules = run.rules.rules
        self.hint.say(f"{percent_text(run.rules.accuracy)} right on rows held aside")
        lines = [
            [str(rule.label + 1) if rule.label >= 0 else "", rule.words, grid.cell(at, 2)]
            for at, rule in enumerate(rules)
        ]

        def explain(at: int) -> str:
            return f"{grid.cell(at, 0)}: right {grid.cell(at, 2)}, covers {grid.cell(at, 3)}.\n{grid.note}"

        brief = grid_of(["", "Rule", "Right"], lines, 1)
        return replace(brief, explain=explain, colours=grid.colours)

    def _copy_text(self, text_of: Callable[[Run], str], what: str) -> None:
        if self._state.run is not None:
            QGuiApplication.clipboard().setText(text_of(self._state.run))
            self.confirm(f"Copied as {what}")


def profiles_page(controls: Controls) -> CardPage:
    state = controls.state
    lines: list[Line] = [
        (520, [(ProfileCard(controls), 800)]),
        (215, [(ColumnCard(controls), 330), (RuleCard(controls), 470)]),
    ]
    return CardPage(
        "profiles",
        controls,
        lines,
        lambda: "There is no cluster to describe." if state.run else NO_RUN,
    )
