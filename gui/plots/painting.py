"""Drawing in pixels. Data is mapped in double precision first, so far-off values keep their places."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter, QPen, QPolygonF, qGray

from engine.support.arrays import Array, Floats
from gui.scene.colouring import blend
from gui.scene.markers import POLYGONS, Marker, Shape

Values = TypeVar("Values", float, Floats)
_DOTS_AT_ONCE = 250
_PIXELS_A_BAND = 80_000
_BAND_OVERLAP = 2
"""Without it, viewers show a seam."""


@dataclass(frozen=True)
class Viewport:
    """The data at the edges of the plot area, and the area's size in pixels."""

    left: float
    right: float
    top: float
    bottom: float
    width: float
    height: float
    pixel_ratio: float
    exporting: bool

    def x(self, values: Values) -> Values:
        return (values - self.left) * (self.width / (self.right - self.left))

    def y(self, values: Values) -> Values:
        return (values - self.top) * (self.height / (self.bottom - self.top))

    def data_x(self, pixel: float) -> float:
        return self.left + pixel / self.width * (self.right - self.left)

    def data_y(self, pixel: float) -> float:
        return self.top + pixel / self.height * (self.bottom - self.top)

    def box(self, left: float, right: float, low: float, high: float) -> QRectF:
        return QRectF(QPointF(self.x(left), self.y(low)), QPointF(self.x(right), self.y(high))).normalized()


def pen(colour: str, width: float = 1, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(QColor(colour), width, style, Qt.PenCapStyle.FlatCap)


def text_on(background: QColor) -> QColor:
    return QColor("#1c2533" if qGray(background.rgb()) > 140 else "white")


def paint_lines(painter: QPainter, x1: Floats, y1: Floats, x2: Floats, y2: Floats) -> None:
    if len(x1):
        lines = PrimitiveArray(QLineF, 4)
        lines.resize(len(x1))
        lines.ndarray()[:] = np.column_stack([x1, y1, x2, y2])
        painter.drawLines(*lines.drawargs())


def paint_curve(painter: QPainter, view: Viewport, x: Floats, y: Floats) -> None:
    """Join the points in order, leaving gaps at NaN."""
    x, y = view.x(x), view.y(y)
    edges = np.flatnonzero(np.diff(np.isfinite(y), prepend=False, append=False))
    for start, end in edges.reshape(-1, 2):
        painter.drawPolyline(list(map(QPointF, x[start:end].tolist(), y[start:end].tolist())))


def paint_markers(painter: QPainter, x: Floats, y: Floats, marker: Marker, radius: float) -> None:
    shape = marker.shape
    if shape == Shape.DOT and painter.paintEngine().type() == QPaintEngine.Type.Raster:
        _paint_dots(painter, np.ascontiguousarray(x), np.ascontiguousarray(y), marker.colour, radius)
        return
    is_filled = (shape == Shape.DOT or shape in POLYGONS) and not marker.hollow
    painter.setPen(
        QPen(Qt.PenStyle.NoPen) if is_filled else pen(marker.colour, min(max(0.8, 0.4 * radius), 1.6))
    )
    painter.setBrush(QColor(marker.colour) if is_filled else Qt.BrushStyle.NoBrush)
    arm = radius if is_filled else 0.8 * radius
    if shape == Shape.CROSS:
        paint_lines(painter, x - arm, y - arm, x + arm, y + arm)
        paint_lines(painter, x - arm, y + arm, x + arm, y - arm)
    elif shape == Shape.PLUS:
        paint_lines(painter, x - 1.2 * radius, y, x + 1.2 * radius, y)
        paint_lines(painter, x, y - 1.2 * radius, x, y + 1.2 * radius)
    elif shape in POLYGONS:
        polygon = QPolygonF([QPointF(*corner) for corner in (arm * POLYGONS[shape]).tolist()])
        for centre in map(QPointF, x.tolist(), y.tolist()):
            painter.drawPolygon(polygon.translated(centre))
    else:
        for centre in map(QPointF, x.tolist(), y.tolist()):
            painter.drawEllipse(centre, arm, arm)


def _paint_dots(painter: QPainter, x: Floats, y: Floats, colour: str, radius: float) -> None:
    """As the round ends of a pen, which are quicker than circles."""
    painter.setPen(QPen(QColor(colour), 2 * radius, c=Qt.PenCapStyle.RoundCap))
    for start in range(0, len(x), _DOTS_AT_ONCE):  # Qt holds every other thread up during a call
        part = slice(start, start + _DOTS_AT_ONCE)
        painter.drawPointsNp(x[part], y[part])  # type: ignore[arg-type]


def paint_heat(painter: QPainter, box: QRectF, values: Floats, shades: tuple[str, ...], ratio: float) -> None:
    """Fill `box` with a cell for each value from 0 to 1."""
    paint_cells(painter, box, blend(shades, 256)[(values.clip(0, 1) * 255).astype(np.uint8)], ratio)


def paint_cells(painter: QPainter, box: QRectF, pixels: Array, ratio: float) -> None:
    """The image is enlarged here, since a PDF or SVG viewer would blur it."""
    size = (box.size() * ratio).toSize()
    if not size.isEmpty():
        paint_image(painter, box, image_of(pixels).scaled(size))


def paint_image(painter: QPainter, box: QRectF, image: QImage) -> None:
    """Qt holds every other thread up while it packs an image into PDF or SVG, so it gets a band at a time."""
    if painter.paintEngine().type() == QPaintEngine.Type.Raster:
        painter.drawImage(box, image)
        return
    width, height = image.width(), image.height()
    step, scale = max(8, _PIXELS_A_BAND // width), box.height() / height
    for top in range(0, height, step):
        lines = min(step + _BAND_OVERLAP, height - top)
        band = QRectF(box.left(), box.top() + top * scale, box.width(), lines * scale)
        painter.drawImage(band, image.copy(0, top, width, lines))


def image_of(pixels: Array) -> QImage:
    """It shares their memory, and keeps them alive."""
    height, width = pixels.shape
    return QImage(np.ascontiguousarray(pixels).data, width, height, QImage.Format.Format_ARGB32_Premultiplied)
