"""Choosing k by consensus: a matrix for each k, and their cumulative curves."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from engine.analysis.consensus_k import AMBIGUOUS, LEVELS, ConsensusSweep
from engine.analysis.palette import PALETTE
from gui.plots.painting import Viewport, paint_curve, paint_heat, pen
from gui.plots.plot import Plot, worked
from gui.scene.colouring import Key
from gui.scene.colours import grey_for
from gui.scene.markers import Marker
from gui.state import State

_GAP = 10


class _ConsensusPlot(Plot):
    fields = ("run", "worked")

    k_chosen = Signal(int)

    @classmethod
    def applies(cls, state: State) -> bool:
        return worked(state, cls.view.name) is not None

    def hold(self) -> None:
        self.sweep: ConsensusSweep = worked(self.state, self.view.name)

    def place_at(self, point: QPointF, view: Viewport) -> int:
        raise NotImplementedError

    def describe(self, point: QPointF, view: Viewport) -> str:
        place = self.place_at(point, view)
        share = self.sweep.ambiguous[place]
        return f"k = {self.sweep.ks[place]}: {share:.1%} of pairs are ambiguous\nClick to use this k."

    def clicked(self, point: QPointF, view: Viewport) -> None:
        self.k_chosen.emit(self.sweep.ks[self.place_at(point, view)])


class ConsensusMatrixPlot(_ConsensusPlot):
    """Clean blocks on the diagonal mean a steady k. The steadiest has a coloured frame."""

    def load(self) -> None:
        self.key.show_key(Key(bar=self.theme.shades))
        self.x_axis.show_names("Share of resamples that put two rows together")
        self.y_axis.show_names("")
        for axis in (self.x_axis, self.y_axis):
            axis.setPen(pen(self.theme.card))
        self.set_extent((0, 1), (0, 1))

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        sweep, line = self.sweep, painter.fontMetrics().height() + 2
        for k, image, box in zip(sweep.ks, sweep.images, self._boxes(view, line), strict=True):
            paint_heat(painter, box, image, self.theme.shades, view.pixel_ratio)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(
                pen(self.ink if self.look.grey else PALETTE[1], 2.5)
                if k == sweep.best
                else pen(self.theme.faint, 0.8)
            )
            painter.drawRect(box)
            above = QRectF(box.left(), box.top() - line, box.width(), line - 2)
            self.write(painter, above, f"k = {k}", Qt.AlignmentFlag.AlignCenter)

    def place_at(self, point: QPointF, view: Viewport) -> int:
        boxes = self._boxes(view, self.text_font.pixelSize() + 6)
        return int(np.argmin([(box.center() - point).manhattanLength() for box in boxes]))

    def _boxes(self, view: Viewport, line: int) -> list[QRectF]:
        """The largest squares that fit, each with a `line` above it."""
        count = len(self.sweep.ks)

        def side_with(across: int) -> float:
            return min(view.width / across - _GAP, view.height / math.ceil(count / across) - line - _GAP / 2)

        across = max(range(1, count + 1), key=side_with)
        side, width = max(1, side_with(across)), view.width / across
        height = view.height / math.ceil(count / across)
        return [
            QRectF((place % across + 0.5) * width - side / 2, place // across * height + line, side, side)
            for place in range(count)
        ]


class ConsensusCurvePlot(_ConsensusPlot):
    """A curve that is flat across the shaded band has few ambiguous pairs."""

    def load(self) -> None:
        places = range(len(self.sweep.ks))
        self._colours = [grey_for(at) if self.look.grey else PALETTE[at % len(PALETTE)] for at in places]
        entries = zip(self.sweep.ks, self._colours, strict=True)
        self.key.show_key(Key(entries=tuple((f"k = {k}", Marker(colour)) for k, colour in entries)))
        self.x_axis.show_numbers("Consensus")
        self.y_axis.show_numbers("Share of pairs, up to that consensus")
        self.set_extent((0, 1), (0, 1), padding=(0.02, 0.03))

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        painter.setOpacity(0.5)
        painter.fillRect(
            view.box(*AMBIGUOUS, view.top, view.bottom),
            QColor("#e0e0e0" if self.look.grey else self.theme.highlight),
        )
        painter.setOpacity(1)
        for k, curve, colour in zip(self.sweep.ks, self.sweep.curves, self._colours, strict=True):
            painter.setPen(pen(colour, 3 if k == self.sweep.best else 1.4))
            paint_curve(painter, view, LEVELS, curve)
        if self.look.grey:  # there are too few greys to tell the curves by
            for place, (k, curve) in enumerate(zip(self.sweep.ks, self.sweep.curves, strict=True)):
                at = 10 + 10 * place
                box = QRectF(view.x(LEVELS[at]) - 20, view.y(curve[at]) - 20, 40, 20)
                self.write(painter, box, str(k), Qt.AlignmentFlag.AlignCenter)

    def place_at(self, point: QPointF, view: Viewport) -> int:
        level = np.abs(LEVELS - view.data_x(point.x())).argmin()
        return int(np.abs(self.sweep.curves[:, level] - view.data_y(point.y())).argmin())
