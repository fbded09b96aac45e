"""The right side of the Experiment window: the table of one score, its ranks, curve, pairs and members."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QSplitter, QTabWidget, QWidget

from engine.analysis.experiments.plan import value_text
from engine.analysis.experiments.trials import SCORES
from engine.support.wording import score_text
from gui.experiment.board import as_grid
from gui.experiment.control import ExperimentControl
from gui.experiment.plots import CurvePlot, RankPlot
from gui.scene.grid import Grid
from gui.widgets.basic import GAP, Card, Paragraph, menu_text, quiet_button
from gui.widgets.choice import Choice
from gui.widgets.grid_view import GridCard

_SEEDS_OFFERED = 30


class ResultsPanel(QSplitter):
    def __init__(self, control: ExperimentControl, open_run: Callable[[int, int, int], None]) -> None:
        """`open_run` takes a data set, a method and a seed."""
        super().__init__(Qt.Orientation.Vertical, handleWidth=GAP, childrenCollapsible=False)
        self._control, self._open_run = control, open_run
        self._state = state = control.state
        self.scores = GridCard("Results", state, partial(self._grid, "shown_scores"))
        self.pairs = GridCard("Pair by pair", state, partial(self._grid, "pairs"))
        self.members = GridCard("Ensembles and their members", state, partial(self._grid, "members"))
        self.score = Choice("Score", SCORES, lambda key: control.show(score=key), "quiet")
        self.value = Choice("Varied value", {}, lambda at: control.show(value=at), "quiet")
        self.latex = quiet_button("Copy as LaTeX", "Copy this table as LaTeX source", self._copy_latex)
        for place, widget in enumerate((self.score, self.value), 2):
            self.scores.header.insertWidget(place, widget)
        self.scores.header.addWidget(self.latex)
        self._advice = Paragraph()
        self.scores.body.addWidget(self._advice)
        view = self.scores.view
        view.doubleClicked.connect(self.offer_runs)
        enter = QShortcut(QKeySequence("Return"), view, context=Qt.ShortcutContext.WidgetShortcut)
        enter.activated.connect(lambda: self.offer_runs(view.currentIndex()))

        self.rank_plot, self.curve_plot, self._verdict = RankPlot(state), CurvePlot(state), Paragraph()
        self._ranks, self._curve = Card("Ranks"), Card("")
        for card, parts in (
            (self._ranks, (self.rank_plot, self._verdict)),
            (self._curve, (self.curve_plot,)),
        ):
            for part in parts:
                card.body.addWidget(part, int(part is parts[0]))
            parts[0].follow_state()
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setDrawBase(False)
        for page, name in ((self._curve, "Curve"), (self.pairs, "Pairs"), (self.members, "Members")):
            self.tabs.addTab(page, name)
        lower = QSplitter(handleWidth=GAP, childrenCollapsible=False)
        for splitter, panes in ((lower, (self._ranks, self.tabs)), (self, (self.scores, lower))):
            for pane in panes:
                splitter.addWidget(pane)
        lower.setSizes([4400, 5600])
        self.setSizes([5000, 5000])
        state.watch(self, self._refresh, "board")

    def offer_runs(self, index: QModelIndex) -> None:
        """A menu of the cell's repeats, each with its score."""
        board, plan, at = self._state.board, self._state.plan, (index.row(), index.column() - 1)
        place = (*(at[::-1] if board and board.is_turned else at), self._state.value)
        trials = [cell.trial for cell in plan.cells if (cell.source, cell.entrant, cell.value) == place]
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for trial in trials[:_SEEDS_OFFERED]:
            if (outcome := self._control.outcomes.get(trial)) is not None:
                found = outcome.error or score_text(outcome.score(self._control.score))
                action = menu.addAction(menu_text(f"Open seed {trial.seed}: {found[:160]}"))
                action.triggered.connect(lambda _=False, seed=trial.seed: self._open_run(*place[:2], seed))
                action.setEnabled(not outcome.error)
        view = self.scores.view
        menu.popup(view.viewport().mapToGlobal(view.visualRect(index).bottomLeft()))

    def _grid(self, part: str) -> Grid | None:
        table = getattr(self._state.board, part, None)
        return None if table is None else as_grid(table)

    def _refresh(self) -> None:
        board, plan = self._state.board, self._state.plan
        self.scores.refresh()
        self._spread_columns()
        self.scores.title.setText(board.scores.caption.partition(", at ")[0] if board else "Results")
        self.score.show_value(self._control.score)
        name = plan.variable[plan.varied].label if plan.varied else ""
        self.value.offer({at: f"{name}: {value_text(value)}" for at, value in enumerate(plan.values)})
        self.value.show_value(self._state.value)
        self.value.setVisible(bool(plan.values))
        self.latex.setEnabled(board is not None)
        self._advice.say(self._advice_text())
        self._verdict.say(board.ranking.sentence if board and board.ranking else "")
        self._curve.title.setText(f"{SCORES[self._control.score]} against {name[:1].lower()}{name[1:]}")
        applies: list[tuple[QWidget, bool]] = [
            (self._curve, CurvePlot.applies(self._state)),
            (self.pairs, self.pairs.refresh()),
            (self.members, self.members.refresh()),
        ]
        for page, is_shown in applies:
            if is_shown != self.tabs.isTabVisible(at := self.tabs.indexOf(page)):
                self.tabs.setTabVisible(at, is_shown)
                self.tabs.setCurrentWidget(next((each for each, shown in applies if shown), page))
        self.tabs.setVisible(any(is_shown for _, is_shown in applies))
        self._ranks.setVisible(RankPlot.applies(self._state))

    def _spread_columns(self) -> None:
        """Bold cells need more room than was measured, and the methods share any that is left."""
        header, methods = self.scores.view.horizontalHeader(), range(1, len(self.scores.view.grid.headings))
        spare = (self.scores.view.viewport().width() - header.length()) // max(len(methods), 1)
        for column in methods:
            header.resizeSection(column, header.sectionSize(column) + min(max(spare, 12), 70))

    def _advice_text(self) -> str:
        board = self._state.board
        if board is None or not board.summary.done.any():
            return "Add data sets and methods, then press Run."
        error = next(iter(board.summary.errors.values()), "")
        return (
            "Double-click a cell to open one of its runs in the main window."
            + f" A run failed: {error}" * bool(error)
        )

    def _copy_latex(self) -> None:
        if self._state.board is not None:
            QGuiApplication.clipboard().setText(self._state.board.shown_scores.as_latex())
            self._state.update(status="Copied the table as LaTeX")
