"""What is drawn over a scatter plot: names, a scale bar, a biplot's arrows, and one step of a method."""

import math
from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPolygonF

from engine.support.arrays import Flags, Floats
from gui.plots.lettering import LEFT, fitted, write_text
from gui.plots.painting import Viewport, paint_lines, paint_markers, pen
from gui.scene.globe import KM_A_DEGREE, latitude_text, narrowing
from gui.scene.markers import Marker, Shape
from gui.scene.numbers import strongest_loadings
from gui.scene.picture import Picture
from gui.scene.plane import Plane
from gui.system.theme import Theme

FRONTIER = Shape.SQUARE
_MOST_ARROWS = 12
_WIDE_MAP = 25
"""Over more degrees of latitude than this, the scale bar says where it holds."""


class Namer:
    """Writes each name beside its point, on the first side where it covers no earlier one."""

    def __init__(self, painter: QPainter, view: Viewport, theme: Theme) -> None:
        self._painter, self._colour, self._backing = (
            painter,
            QColor(theme.text),
            QColor(f"#c0{theme.card[1:]}"),
        )
        self._metrics = QFontMetricsF(painter.font())
        self._taken = np.zeros((int(view.height) + 1, int(view.width) + 1), np.bool_)

    def avoid(self, box: QRectF) -> None:
        self._cells(box)[:] = True

    def write(self, at: QPointF, name: str, gap: float, sides: Iterable[int] = range(4)) -> None:
        """The sides are right, left, above and below."""
        text = fitted(self._metrics, name, 14 * self._painter.font().pixelSize())
        width, height = self._metrics.horizontalAdvance(text) + 2, self._metrics.height() - 2
        corners = (
            (gap, -height / 2),
            (-gap - width, -height / 2),
            (-width / 2, -gap - height),
            (-width / 2, gap),
        )
        area = QRectF(0, 0, *self._taken.shape[::-1])
        for side in sides:
            box = QRectF(at.x() + corners[side][0], at.y() + corners[side][1], width, height)
            if area.contains(box) and not self._cells(box).any():
                self.avoid(box)
                self._painter.fillRect(box, self._backing)
                self._painter.setPen(self._colour)
                write_text(self._painter, box.adjusted(1, -3, 9, 3), LEFT, text)
                return

    def _cells(self, box: QRectF) -> Flags:
        top, left, bottom, right = (
            max(0, int(edge)) for edge in (box.top(), box.left(), box.bottom(), box.right())
        )
        return self._taken[top:bottom, left:right]


def paint_scale_bar(painter: QPainter, view: Viewport, theme: Theme) -> None:
    middle = min(max((view.top + view.bottom) / 2, -89), 89)
    km_a_pixel = (view.right - view.left) / view.width * KM_A_DEGREE * math.cos(math.radians(middle))
    unit = 10.0 ** math.floor(math.log10(most := km_a_pixel * view.width / 4))
    km = next(unit * factor for factor in (5, 2, 1) if unit * factor <= most)
    text = f"{km:,.0f} km" if km >= 1 else f"{km * 1000:g} m"
    if view.top - view.bottom > _WIDE_MAP or narrowing(middle) < 0.2:
        text += f" at {latitude_text(round(middle), 1)}"
    left, right, y, line = 12, 12 + km / km_a_pixel, view.height - 8, painter.fontMetrics().height()
    painter.setPen(pen(theme.text, 1.4))
    painter.drawPolyline([QPointF(left, y - 4), QPointF(left, y), QPointF(right, y), QPointF(right, y - 4)])
    write_text(painter, QRectF(left + 3, y - line - 3, view.width, line), LEFT, text)


def arrow_tips(plane: Plane) -> dict[str, Floats]:
    """The strongest features' loadings, stretched alike to fill the plot."""
    assert plane.cut is not None
    order = strongest_loadings(plane, _MOST_ARROWS)
    tips = plane.cut.directions.T[order]
    low, high = np.array(plane.bounds).T
    reach = (np.abs(tips) / np.abs(np.where(tips > 0, high, low)).clip(1e-300)).max()
    return dict(
        zip((plane.dataset.matrix_names[at] for at in order), 0.85 * tips / (reach or 1), strict=True)
    )


def paint_arrows(painter: QPainter, view: Viewport, plane: Plane, theme: Theme, namer: Namer) -> None:
    origin = QPointF(view.x(0.0), view.y(0.0))
    for name, (x, y) in arrow_tips(plane).items():
        tip = QPointF(view.x(x), view.y(y))
        _paint_arrow(painter, origin, tip, theme.text)
        across, down = tip.x() - origin.x(), tip.y() - origin.y()
        namer.write(tip, name, 3, (int(across < 0), 2 + int(down > 0), 3 - int(down > 0), int(across >= 0)))


def paint_step(
    painter: QPainter, view: Viewport, plane: Plane, picture: Picture, centres: Floats, theme: Theme
) -> None:
    step, x, y = picture.step, view.x(plane.x), view.y(plane.y)
    assert step is not None
    if step.assigned:
        painter.setOpacity(0.3)
        for label, (across, up) in enumerate(centres):
            own = np.flatnonzero((picture.labels == label) & np.isfinite(x + y + across + up))
            painter.setPen(pen(picture.colour(label)))
            paint_lines(painter, x[own], y[own], view.x(across + 0 * x[own]), view.y(up + 0 * y[own]))
        painter.setOpacity(1)
    if step.moved_from is not None and plane.cut is not None:
        for label, (old, new) in enumerate(zip(plane.cut.place(step.moved_from), centres, strict=False)):
            paint_markers(
                painter, view.x(old[:1]), view.y(old[1:]), Marker(picture.colour(label), Shape.RING), 7
            )
            trail = QLineF(view.x(old[0]), view.y(old[1]), view.x(new[0]), view.y(new[1]))
            if trail.length() > (short := painter.fontMetrics().height() * 0.7):
                trail.setLength(trail.length() - short)
                _paint_arrow(painter, trail.p1(), trail.p2(), theme.text)
    if step.frontier is not None:
        paint_markers(
            painter, x[step.frontier], y[step.frontier], Marker(theme.muted, FRONTIER, hollow=True), 7
        )
    if (row := step.visited) is None:
        return
    if step.radius is not None and (outline := plane.reach(row, step.radius)) is not None:
        painter.setPen(pen(theme.accent, 1.4))
        painter.setBrush(QColor(f"#22{theme.accent[1:]}"))
        painter.drawPolygon(
            QPolygonF(list(map(QPointF, view.x(outline[:, 0]).tolist(), view.y(outline[:, 1]).tolist())))
        )
    if (near := step.neighbours) is not None:
        painter.setPen(pen(theme.accent, 0.8))
        paint_lines(painter, x[near], y[near], x[row] + 0 * x[near], y[row] + 0 * y[near])
    paint_markers(painter, x[[row]], y[[row]], Marker(theme.text), 4.5)


def _paint_arrow(painter: QPainter, start: QPointF, tip: QPointF, colour: str) -> None:
    painter.setPen(pen(colour, 1.1))
    painter.drawLine(start, tip)
    angle = QLineF(tip, start).angle()
    painter.setBrush(QColor(colour))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.drawPolygon([tip, *(tip + QLineF.fromPolar(8, angle + turn).p2() for turn in (-20, 20))])
