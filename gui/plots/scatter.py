"""The scatter plot."""

from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPolygonF

from engine.support.arrays import Floats, Ints, Labels
from engine.support.sampling import sample_rows
from gui.plots.cloud import Cloud
from gui.plots.painting import Viewport, pen
from gui.plots.plot import Plot
from gui.scene.colouring import Colouring, cluster_colouring
from gui.scene.picture import Picture
from gui.scene.plane import Plane
from gui.scene.rows import row_summary, rows_in_outline
from gui.state import State

_MOST_BADGES = 50
_REACH = 9


class ScatterPlot(Plot):
    fields: ClassVar[tuple[str, ...]] = ("picture", "plane", "colouring", "selection")
    zooms = (True, True)

    lasso_is_on = False
    _lasso: list[QPointF] | None = None
    _cloud: Cloud | None = None
    picture: Picture
    plane: Plane
    colouring: Colouring

    @classmethod
    def applies(cls, state: State) -> bool:
        picture, plane = state.picture, state.plane
        return picture is not None and plane is not None and plane.dataset is picture.dataset

    def shown(self) -> tuple[Picture, Colouring | None]:
        """What to draw, and how if not by cluster."""
        assert self.state.picture is not None
        return self.state.picture, self.state.colouring

    def load(self) -> None:
        assert self.state.plane is not None
        self.plane = self.state.plane
        if self._cloud is None or self._cloud.x is not self.plane.x:
            self._cloud = Cloud(self.plane.x, self.plane.y)
        self.picture, colouring = self.shown()
        self._by_cluster = colouring is None or colouring.dataset is not self.picture.dataset
        if colouring is None or self._by_cluster:
            colouring = cluster_colouring(
                self.picture, name_clusters=self.exporting or any(self.picture.names)
            )
        self.colouring = colouring
        flags = self.selected_rows(self.picture)
        self._selected = None if flags is None else self._points_of(np.flatnonzero(flags))
        self._badges = _badge_places(self.picture, self.plane)
        self.key.show_key(colouring.key)
        self.x_axis.show_numbers(self.plane.names[0])
        self.y_axis.show_numbers(self.plane.names[1])
        self.set_extent(*self.plane.bounds, padding=(0.05, 0.06))

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        painter.setOpacity(1 if self._selected is None else 0.14)
        assert self._cloud is not None
        self._cloud.paint(painter, view, self.colouring.codes, self.colouring.markers)
        painter.setOpacity(1)
        if self._selected is not None:
            cloud, codes = self._selected
            cloud.paint(painter, view, codes, self.colouring.markers)
        self._paint_badges(painter, view)
        if self._lasso:
            painter.setPen(pen(self.theme.accent, 1.2, dashed=True))
            painter.setBrush(QColor(f"#20{self.theme.accent[1:]}"))
            painter.drawPolygon(QPolygonF(self._lasso))

    def _paint_badges(self, painter: QPainter, view: Viewport) -> None:
        radius = painter.fontMetrics().height() * 0.62
        area = QRectF(0, 0, view.width, view.height)
        for label, (x, y) in enumerate(self._badges):
            if np.isfinite(x + y) and area.contains(centre := QPointF(view.x(x), view.y(y))):
                box = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
                painter.setPen(pen(self.picture.colour(label) if self._by_cluster else self.theme.muted, 2))
                painter.setBrush(QColor(self.theme.card))
                painter.drawEllipse(box)
                if self.picture.caption:  # numbers are given out by size, at the end
                    painter.setBrush(QColor(self.picture.colour(label)))
                    painter.drawEllipse(centre, 2, 2)
                else:
                    self.write(painter, box, str(label + 1), Qt.AlignmentFlag.AlignCenter)

    def describe(self, point: QPointF, view: Viewport) -> str:
        return "".join(row_summary(self.picture, row) for row in self._row_at(point, view))

    def clicked(self, point: QPointF, view: Viewport) -> None:
        self.select_rows(self.picture, self._row_at(point, view))

    def dragged(self, start: QPointF, point: QPointF, view: Viewport, finished: bool) -> bool:
        if self._lasso is None:
            if not (
                self.lasso_is_on or QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
            ):
                return False
            self._lasso = [start]
        self._lasso.append(point)
        if finished:
            outline, self._lasso = [(corner.x(), corner.y()) for corner in self._lasso], None
            x, y = view.x(self.plane.x), view.y(self.plane.y)
            self.select_rows(self.picture, rows_in_outline(x, y, np.array(outline)))
        return True

    def _points_of(self, rows: Ints) -> tuple[Cloud, Labels]:
        return Cloud(self.plane.x[rows], self.plane.y[rows]), self.colouring.codes[rows]

    def _row_at(self, point: QPointF, view: Viewport) -> Ints:
        """The nearest row within reach, or none."""
        left, right = (view.data_x(point.x() + side * _REACH) for side in (-1, 1))
        rows = np.flatnonzero((self.plane.x >= left) & (self.plane.x <= right))
        distances = np.hypot(view.x(self.plane.x[rows]) - point.x(), view.y(self.plane.y[rows]) - point.y())
        near = distances <= _REACH
        return rows[near][np.argsort(distances[near])[:1]]


def _badge_places(picture: Picture, plane: Plane) -> Floats:
    """The method's centres. Without any, each cluster's row nearest its middle: a ring has no middle."""
    count = len(picture.colours)
    if count > _MOST_BADGES or (picture.caption and picture.centers is None):
        return np.empty((0, 2))
    if picture.centers is not None and plane.place is not None:
        return plane.place(picture.centers)
    rows = sample_rows(len(plane.x), 20_000)
    rows = rows[np.isfinite(plane.x[rows] + plane.y[rows])]
    points, labels = np.column_stack([plane.x[rows], plane.y[rows]]), picture.labels[rows]
    spans = np.array([(high - low) or 1 for low, high in plane.bounds])
    places = np.full((count, 2), np.nan)
    for label in range(count):
        if len(own := points[labels == label]):
            middle = own.mean(axis=0)
            nearest = own[np.square((own - middle) / spans).sum(axis=1).argmin()]
            places[label] = nearest if picture.centers is None else middle
    return places
