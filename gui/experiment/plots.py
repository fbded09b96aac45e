"""The critical-difference diagram, and a score against the varied setting."""

from typing import cast

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from engine.analysis.experiments.plan import value_text
from engine.analysis.experiments.trials import SCORES
from engine.analysis.palette import default_colour
from gui.experiment.board import Board
from gui.experiment.state import ExperimentState
from gui.plots.painting import Viewport, paint_curve, paint_markers, pen
from gui.plots.plot import Plot
from gui.scene.colouring import Key
from gui.scene.markers import Marker
from gui.scene.plane import value_range
from gui.state import State

_Side = Qt.AlignmentFlag


def _board(state: State) -> Board | None:
    return cast(ExperimentState, state).board


class _BoardPlot(Plot):
    fields = ("board",)

    def hold(self) -> None:
        self.board = cast(Board, _board(self.state))
        self.labels = [entrant.label for entrant in self.board.summary.plan.entrants]


class RankPlot(_BoardPlot):
    title = "Mean ranks"

    @classmethod
    def applies(cls, state: State) -> bool:
        return (board := _board(state)) is not None and board.ranking is not None

    def load(self) -> None:
        for axis in (self.x_axis, self.y_axis):  # the diagram draws a scale of its own
            axis.show_names("")
            axis.setOpacity(0)
        self.set_extent((0, 1), (0, 1))

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        ranking, metrics, count = self.board.ranking, QFontMetricsF(painter.font()), len(self.labels)
        assert ranking is not None
        line, left_count, bars = metrics.height(), -(-count // 2), ranking.alike
        pairs = zip(self.labels, ranking.ranks, strict=True)
        names = [f"{label}  {rank:.2f}" for label, rank in pairs] if self.exporting else self.labels
        margin = min(max(map(metrics.horizontalAdvance, names)) + 20, 0.38 * view.width)
        above_names = line + 14 + 6 * len(bars)
        spacing = min(1.7 * line, (view.height - above_names - 4) / left_count)
        axis = line + 4 + max(0, view.height - above_names - spacing * left_count - 4) / 2

        def x(rank: float) -> float:
            return margin + (rank - 1) / (count - 1) * (view.width - 2 * margin)

        for tick in range(1, count + 1, -(-count * 22 // int(max(view.width - 2 * margin + 22, 22)))):
            self.write(painter, QRectF(x(tick) - 15, axis - line - 4, 30, line), str(tick), _Side.AlignCenter)
            painter.drawLine(QLineF(x(tick), axis - 4, x(tick), axis))
        painter.drawLine(QLineF(x(1), axis, x(count), axis))
        for place, method in enumerate(np.argsort(ranking.ranks, kind="stable")):
            on_left, rank = place < left_count, float(ranking.ranks[method])
            y = axis + above_names - line + spacing * ((place if on_left else count - 1 - place) + 0.4)
            painter.setPen(pen(self.theme.muted))
            painter.drawLine(QLineF(x(rank), axis, x(rank), y))
            painter.drawLine(QLineF(x(rank), y, margin - 10 if on_left else view.width - margin + 10, y))
            box = QRectF(0 if on_left else view.width - margin + 15, y - line / 2, margin - 15, line)
            text = metrics.elidedText(names[method], Qt.TextElideMode.ElideMiddle, box.width())
            self.write(painter, box, text, _Side.AlignRight if on_left else _Side.AlignLeft)
        painter.setPen(pen(default_colour(0), 3.5))
        for number, (low, high) in enumerate(bars):
            painter.drawLine(QLineF(x(low) - 4, axis + 9 + 6 * number, x(high) + 4, axis + 9 + 6 * number))


class CurvePlot(_BoardPlot):
    title = "Score against the varied setting"

    @classmethod
    def applies(cls, state: State) -> bool:
        board = _board(state)
        return board is not None and int(np.isfinite(board.summary.curves).any(axis=1).sum()) > 1

    def load(self) -> None:
        summary = self.board.summary
        values, title = summary.plan.steps, summary.plan.variable[summary.plan.varied].label
        if all(type(value) in (int, float) for value in values):
            self._x = np.array(values, float)
            self.x_axis.show_numbers(title, whole=all(type(value) is int for value in values))
        else:
            self._x = np.arange(len(values), dtype=float)
            self.x_axis.show_names(title, lambda at: value_text(values[at]), len(values))
        self._curves = summary.curves[np.argsort(self._x)]
        self._x.sort()
        self.y_axis.show_numbers(f"{SCORES[summary.score]}, mean of the data sets")
        self.key.show_key(
            Key(entries=tuple((label, Marker(default_colour(at))) for at, label in enumerate(self.labels)))
        )
        self.set_extent(value_range(self._x), value_range(self._curves.ravel()), padding=(0.06, 0.1))

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        for method, curve in enumerate(self._curves.T):
            painter.setPen(pen(default_colour(method), 1.8))
            paint_curve(painter, view, self._x, curve)
            defined = np.isfinite(curve)
            paint_markers(
                painter, view.x(self._x[defined]), view.y(curve[defined]), Marker(default_colour(method)), 3
            )
