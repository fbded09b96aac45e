"""The Compare page: two runs side by side, and the agreement between all runs."""

from gui.control import Controls
from gui.plots.compared import OtherRunPlot, ThisRunPlot
from gui.scene.comparison_grids import agreement_grid, all_runs_grid, moves_grid, run_name
from gui.tabs.cards import CardPage, Line, PlotCard
from gui.widgets.basic import Paragraph, quiet_button
from gui.widgets.choice import Choice
from gui.widgets.grid_view import GridCard


class ComparePage(CardPage):
    def __init__(self, controls: Controls) -> None:
        state = self._state = controls.state
        self.this, other = PlotCard(controls, ThisRunPlot), PlotCard(controls, OtherRunPlot)
        self.other = Choice(
            "Run to compare with", {}, lambda at: controls.views.compare_with(state.runs[at]), "quiet"
        )
        other.header.addWidget(self.other)
        moves = GridCard(
            "Rows that moved", state, lambda: moves_grid(state.pairing) if state.pairing else None, "pairing"
        )
        self.select_button = quiet_button("Select", "Select the rows that moved", self._select_moved)
        moves.header.insertWidget(2, self.select_button)
        self.summary = Paragraph()
        moves.body.insertWidget(1, self.summary)
        agreement = GridCard(
            "Agreement",
            state,
            lambda: agreement_grid(state.pairing, state.runs) if state.pairing else None,
            "pairing",
        )
        runs = GridCard(
            "All runs",
            state,
            lambda: all_runs_grid(state.runs, state.run) if len(state.runs) > 1 else None,
            "runs",
            "run",
            chosen=lambda line: controls.runs.show(state.runs[line]),
            stretched=-1,
        )
        lines: list[Line] = [
            (320, [(self.this, 400), (other, 400)]),
            (250, [(moves, 440), (agreement, 360)]),
            (130, [(runs, 800)]),
        ]
        super().__init__(
            "compare", controls, lines, lambda: "Run a second method or another k to compare the two."
        )
        state.watch_while_shown(self, self._show_pairing, "pairing")

    def _show_pairing(self) -> None:
        pairing, runs = self._state.pairing, self._state.runs
        if pairing is not None and pairing.other in runs:
            self.this.hint.say(run_name(pairing.run, runs))
            self.other.offer(
                {at: run_name(run, runs) for at, run in enumerate(runs) if run is not pairing.run}
            )
            self.other.show_value(runs.index(pairing.other))
            self.summary.say(pairing.comparison.summary)
            self.select_button.setVisible(len(pairing.comparison.moved_rows) > 0)

    def _select_moved(self) -> None:
        if (pairing := self._state.pairing) is not None:
            self.this.plot.select_rows(pairing.other_picture, pairing.comparison.moved_rows)
