"""A plot of a finished run."""

from typing import ClassVar

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from engine.analysis.run import Run
from gui.plots.lettering import CENTRE
from gui.plots.painting import Viewport, pen
from gui.plots.plot import Plot
from gui.state import State


class RunPlot(Plot):
    fields: ClassVar[tuple[str, ...]] = ("run_picture",)

    @classmethod
    def applies(cls, state: State) -> bool:
        return state.run is not None and state.run_picture is not None and cls.suits(state.run)

    @classmethod
    def suits(cls, run: Run) -> bool:
        raise NotImplementedError

    def hold(self) -> None:
        assert self.state.run is not None and self.state.run_picture is not None
        self.run, self.picture = self.state.run, self.state.run_picture

    def paint_mark(self, painter: QPainter, view: Viewport, x: float, text: str) -> None:
        """A dashed upright line at `x` pixels, under its text."""
        line, width = painter.fontMetrics().height(), painter.fontMetrics().horizontalAdvance(text) + 6
        painter.setPen(pen(self.theme.muted, dashed=True))
        painter.drawLine(QLineF(x, line, x, view.height))
        self.write(
            painter, QRectF(min(max(x - width / 2, 0), view.width - width), 0, width, line), text, CENTRE
        )
