"""The dendrogram and the strips that lie along the top or the left of a heatmap."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath

from engine.support.arrays import Flags, Ints
from gui.plots.lettering import LEFT, RIGHT, fitted, write_text
from gui.plots.painting import paint_cells, paint_lines, pen
from gui.plots.plot import Plot
from gui.scene.heat import Side
from gui.scene.strips import Strip
from gui.system.guard import reporting_errors

_GAP = 3
_NAME_REACH = 300


class Margin(pg.GraphicsWidget):  # type: ignore[misc]
    """Places run along it, and depth away from the heatmap: first the strips, then the trees."""

    def __init__(self, plot: Plot, on_top: bool, chosen: Callable[[Side, Ints | Flags], None]) -> None:
        super().__init__()
        self._plot, self._on_top, self._chosen = plot, on_top, chosen
        self._side: Side | None = None
        self._strips: Sequence[Strip] = ()
        self._strip_depth, self._tree_depth, self._tallest = 0.0, 0.0, 1.0
        plot.box.sigRangeChanged.connect(lambda: self.update())

    def show_side(self, side: Side, strips: Sequence[Strip]) -> None:
        self._side, self._strips = side, strips
        room = self._plot.height() if self._on_top else self._plot.width()
        self._strip_depth = round(1.1 * self._plot.text_font.pixelSize())
        self._tree_depth = round(min(0.07 * room, 70)) * bool(side.trees)
        self._tallest = max((float(tree.heights[-1]) for _, tree in side.trees), default=0) or 1
        (self.setFixedHeight if self._on_top else self.setFixedWidth)(self._foot + self._tree_depth)
        self.update()

    def name_room(self) -> float:
        """What the strips' names need, at the right or below."""
        metrics = QFontMetricsF(self._plot.text_font)
        return max((metrics.horizontalAdvance(self._name(strip)) for strip in self._strips), default=0)

    def boundingRect(self) -> QRectF:
        return QRectF(self.rect()).adjusted(
            0, 0, _NAME_REACH * self._on_top, _NAME_REACH * (not self._on_top)
        )

    def shape(self) -> QPainterPath:
        path = QPainterPath()
        path.addRect(self.rect())
        return path

    @reporting_errors()
    def paint(self, painter: QPainter, *rest: object) -> None:
        if self._side is None or not self._plot.is_current:
            return
        painter.setFont(self._plot.text_font)
        for number, strip in enumerate(self._strips):
            self._paint_strip(painter, strip, _GAP + number * self._strip_depth)
        painter.setClipRect(self.rect())
        self._paint_trees(painter, self._side)

    def mouseClickEvent(self, event: Any) -> None:
        """A click on a strip chooses all that have that colour, and one on a tree all under that branch."""
        if self._side is None or event.button() != Qt.MouseButton.LeftButton:
            return
        event.accept()
        point, (first, last, length) = event.pos(), self._span()
        along, depth = (
            (point.x(), self.height() - point.y()) if self._on_top else (point.y(), self.width() - point.x())
        )
        place = first + along / length * (last - first)
        if depth < self._foot and self._strips:
            codes = self._strips[
                min(max(int((depth - _GAP) / self._strip_depth), 0), len(self._strips) - 1)
            ].codes
            self._chosen(self._side, codes == codes[min(max(round(place), 0), len(codes) - 1)])
            return
        under = np.empty(0, np.int64)
        for start, tree in self._side.trees:
            merges = tree.merges_in_view(place - start, place - start, 0)
            node = tree.branch_at(
                merges, place - start, (depth + 3 - self._foot) / self._tree_depth * self._tallest
            )
            if node is not None:
                under = start + tree.first[node] + np.arange(tree.sizes[node])
        self._chosen(self._side, under)

    @property
    def _foot(self) -> float:
        return _GAP + len(self._strips) * self._strip_depth + _GAP * bool(self._strips)

    def _span(self) -> tuple[float, float, float]:
        view = self._plot.viewport_now()
        return (view.left, view.right, view.width) if self._on_top else (view.top, view.bottom, view.height)

    def _name(self, strip: Strip) -> str:
        font = self._plot.text_font
        return fitted(QFontMetricsF(font), strip.key.title, 10 * font.pixelSize())

    def _paint_strip(self, painter: QPainter, strip: Strip, depth: float) -> None:
        (first, last, length), ratio = self._span(), self._plot.viewport_now().pixel_ratio
        steps = max(1, round(length * ratio))
        places = (first + (np.arange(steps) + 0.5) / steps * (last - first)).round().astype(np.int64)
        colours = np.array([QColor(colour).rgba() for colour in strip.colours], np.uint32)
        pixels, thick = colours[strip.codes.take(places, mode="clip")], self._strip_depth - 1
        painter.setPen(QColor(self._plot.theme.muted))
        if self._on_top:
            top = self.height() - depth - thick
            paint_cells(painter, QRectF(0, top, length, thick), pixels[None], ratio)
            write_text(
                painter, QRectF(length + 7, top - thick, _NAME_REACH, 3 * thick), LEFT, self._name(strip)
            )
            return
        left = self.width() - depth - thick
        paint_cells(painter, QRectF(left, 0, thick, length), pixels[:, None], ratio)
        painter.rotate(-90)
        box = QRectF(-length - 7 - _NAME_REACH, left - thick, _NAME_REACH, 3 * thick)
        write_text(painter, box, RIGHT, self._name(strip))
        painter.rotate(90)

    def _paint_trees(self, painter: QPainter, side: Side) -> None:
        first, last, length = self._span()
        scale, rise = length / (last - first), (self._tree_depth - 1) / self._tallest
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, self._plot.exporting)
        painter.setPen(pen(self._plot.theme.muted, 0.6 if self._plot.exporting else 1))
        far = self.height() if self._on_top else self.width()
        for start, tree in side.trees:
            if start > last or start + tree.leaf_count < first or tree.leaf_count * scale < 3:
                continue
            merges = tree.merges_in_view(first - start, last - start, 3 / scale)
            children, parents, feet = tree.forks(merges)
            own, middle = (
                ((tree.x[at] + start - first) * scale).clip(-9, length + 9) for at in (children, parents)
            )
            top, foot = (far - self._foot - rise * heights for heights in (tree.heights[parents], feet))
            for ends in ((own, top, middle, top), (own, top, own, foot)):
                paint_lines(painter, *(ends if self._on_top else (ends[1], ends[0], ends[3], ends[2])))
