"""The Runs card: every run so far. A click brings one back."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent

from gui.control import Controls
from gui.scene.comparison_grids import bracket_note, run_name, score_of, settings_text
from gui.scene.grid import Grid
from gui.widgets.basic import Card, Paragraph, quiet_button
from gui.widgets.grid_view import GridView


class RunsPanel(Card):
    is_brief = True

    def __init__(self, controls: Controls) -> None:
        super().__init__("Runs")
        self._controls, self._state = controls, controls.state
        self.view = GridView("Runs", self._state, lambda line: controls.runs.show(self._state.runs[line]))
        self.view.setWordWrap(True)
        self.remove_button = quiet_button("Remove", "Remove the run on show from the list", self._remove)
        self.header.addWidget(self.remove_button)
        self.note = Paragraph()
        self.body.addWidget(self.view, 1)
        self.body.addWidget(self.note)
        self._state.watch(self, self._refresh, "runs", "run", "preparation", "theme")

    def fit(self) -> None:
        """If brief, as tall as its lines, up to a quarter of the window: the result needs the room more."""
        height = self.window().height()
        lines = min(self.view.needed_height(), height // 4)
        self.view.setMinimumHeight(lines)
        self.view.setMaximumHeight(lines if self.is_brief else height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit()

    def _refresh(self) -> None:
        state, runs = self._state, self._state.runs
        stale = frozenset(line for line, run in enumerate(runs) if state.mismatch(run) == "data settings")

        def cell(line: int, column: int) -> str:
            run = runs[line]
            name = run_name(run, runs).replace(" ", " ⚠ " if line in stale else " ", 1)
            return (name, f"{run.result.cluster_count:,}", score_of(run, "silhouette", state.run))[column]

        def explain(line: int) -> str:
            warning = "\n⚠ Made with other data settings than the present ones." * (line in stale)
            run = runs[line]
            return f"{run.title}\n{settings_text(run)}\nSilhouette by {run.distance}{warning}"

        marked = runs.index(state.run) if state.run in runs else None
        headings = ["Run", "k", "Silhouette"]
        self.view.show_grid(Grid(headings, len(runs), cell, (0,), "", marked, explain, stale), stretched=0)
        if marked is not None:
            QTimer.singleShot(0, self, lambda: self.view.scrollTo(self.view.model().index(marked, 0)))
        self.note.say(bracket_note(runs, state.run))
        self.remove_button.setVisible(marked is not None)
        self.fit()

    def _remove(self) -> None:
        if self._state.run is not None:
            self._controls.runs.remove(self._state.run)
