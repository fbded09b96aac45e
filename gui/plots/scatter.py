"""The scatter plot."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPolygonF

from engine.support.arrays import Floats, Ints, Labels
from engine.support.sampling import sample_rows
from gui.plots.cloud import Cloud
from gui.plots.lettering import CENTRE
from gui.plots.overlays import FRONTIER, Namer, paint_arrows, paint_scale_bar, paint_step
from gui.plots.painting import Viewport, pen
from gui.plots.plot import Plot, worked
from gui.scene.colouring import Colouring, cluster_colouring
from gui.scene.colours import NOISE_COLOUR
from gui.scene.globe import latitude_text, longitude_text
from gui.scene.markers import Marker, Shape, marker_radius
from gui.scene.picture import Picture
from gui.scene.plane import Plane
from gui.scene.rows import row_summary, rows_in_outline
from gui.state import State

_MOST_BADGES = 50
_REACH = 9
_FEW_ROWS = 50
"""With no more than this in view, rows are named, and a badge does not stand on one."""
_HIDDEN_ROWS = 15
_MOST_NAMES = 600


class ScatterPlot(Plot):
    fields: ClassVar[tuple[str, ...]] = ("picture", "plane", "colouring", "selection")
    zooms = (True, True)
    names_rows = True

    point_chosen = Signal(float, float)
    """In place of selecting, while `takes_points`."""
    takes_points = lasso_is_on = False
    _lasso: list[QPointF] | None = None
    _cloud: Cloud | None = None
    _proportion: float | None = None
    picture: Picture
    plane: Plane
    colouring: Colouring

    @classmethod
    def plane_in(cls, state: State) -> Plane | None:
        return state.plane

    @classmethod
    def applies(cls, state: State) -> bool:
        picture, plane = state.picture, cls.plane_in(state)
        return picture is not None and plane is not None and plane.dataset is picture.dataset

    def shown(self) -> tuple[Picture, Colouring | None]:
        """What to draw, and how if not by cluster."""
        assert self.state.picture is not None
        return self.state.picture, self.state.colouring

    def load(self) -> None:
        plane = self.plane_in(self.state)
        assert plane is not None
        self.plane = plane
        if self._cloud is None or self._cloud.x is not plane.x:
            self._cloud = Cloud(plane.x, plane.y)
        self.picture, colouring = self.shown()
        self._by_cluster = colouring is None or colouring.dataset is not self.picture.dataset
        if colouring is None or self._by_cluster:
            is_named = self.exporting or (any(self.picture.names) and self.has_room_for_names)
            colouring = cluster_colouring(self.picture, name_clusters=is_named)
        self.colouring = colouring
        self._is_live = bool(self.picture.caption) and self.picture.core is None and not self.exporting
        flags = self.selected_rows(self.picture)
        self._selected = None if flags is None else self._points_of(np.flatnonzero(flags))
        self._badges = _badge_places(self.picture, plane)
        self._lifted = _small_clusters(self.picture) if len(self._badges) else set()
        self.key.show_key(replace(colouring.key, entries=(*colouring.key.entries, *self._more_entries())))
        texts = (longitude_text, latitude_text) if plane.axes == "map" else (None, None)
        for axis, name, levels, text_of in zip(
            (self.x_axis, self.y_axis), plane.names, plane.levels, texts, strict=True
        ):
            if levels:
                axis.show_names(name, levels.__getitem__, len(levels))
            else:
                axis.show_numbers(name, text_of=text_of)
        proportion = plane.proportion or (plane.true_proportion if self.picture.step else None)
        if proportion != self._proportion:
            self._proportion = proportion
            self.box.setAspectLocked(proportion is not None, proportion or 1)
            self.fit()
        self.set_extent(*plane.bounds, padding=(0.05, 0.06))

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        painter.setOpacity(1 if self._selected is None else 0.14)
        assert self._cloud is not None
        self._cloud.paint(painter, view, self.colouring.codes, self.colouring.markers, self._is_live)
        painter.setOpacity(1)
        if self._selected is not None:
            cloud, codes = self._selected
            cloud.paint(painter, view, codes, self.colouring.markers)
        if self.picture.step is not None:
            paint_step(painter, view, self.plane, self.picture, self._badges, self.theme)
        if self.plane.axes == "map":
            paint_scale_bar(painter, view, self.theme)
        namer = Namer(painter, view, self.theme)
        self._paint_badges(painter, view, namer)
        if self.plane.axes == "biplot":
            paint_arrows(painter, view, self.plane, self.theme, namer)
        self._name_rows(view, namer)
        if self._lasso:
            painter.setPen(pen(self.theme.accent, 1.2, dashed=True))
            painter.setBrush(QColor(f"#20{self.theme.accent[1:]}"))
            painter.drawPolygon(QPolygonF(self._lasso))

    def describe(self, point: QPointF, view: Viewport) -> str:
        return "".join(row_summary(self.picture, row) for row in self._row_at(point, view))

    def clicked(self, point: QPointF, view: Viewport) -> None:
        if self.takes_points:
            self.point_chosen.emit(view.data_x(point.x()), view.data_y(point.y()))
        else:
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

    def _more_entries(self) -> list[tuple[str, Marker]]:
        step, entries = self.picture.step, []
        if self.picture.medoids is not None and len(self._badges):
            entries.append(("Medoid", Marker(NOISE_COLOUR, Shape.DIAMOND, hollow=True)))
        if step is not None and self.picture.core is not None:
            entries += [
                ("In hand", Marker(self.theme.text)),
                ("Waiting", Marker(self.theme.muted, FRONTIER, hollow=True)),
            ]
        return entries

    def _paint_badges(self, painter: QPainter, view: Viewport, namer: Namer) -> None:
        picture, radius = self.picture, painter.fontMetrics().height() * 0.62
        area, medoids = QRectF(0, 0, view.width, view.height), picture.medoids
        named = []
        for label, (x, y) in enumerate(self._badges):
            if not (np.isfinite(x + y) and area.contains(centre := QPointF(view.x(x), view.y(y)))):
                continue
            if label in self._lifted:
                centre -= QPointF(0, (radius + 6) * (1 if centre.y() > 2 * radius + 8 else -1))
            box = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
            if picture.caption:  # numbers are given out by size, at the end
                own = QColor(picture.colour(label))
                painter.setPen(Qt.PenStyle.NoPen)
                for colour, size in ((own, radius + 1), (QColor(self.theme.card), radius - 1), (own, 3)):
                    painter.setBrush(colour)
                    painter.drawEllipse(centre, size, size)
                continue
            namer.avoid(box)
            painter.setPen(pen(picture.colour(label) if self._by_cluster else self.theme.muted, 2))
            painter.setBrush(QColor(self.theme.card))
            if medoids is None:
                painter.drawEllipse(box)
            else:
                painter.drawPolygon(
                    [centre + QPointF(*way) * (1.35 * radius) for way in ((0, 1), (1, 0), (0, -1), (-1, 0))]
                )
                named.append((centre, picture.dataset.row_name(int(medoids[label]))))
            self.write(painter, box, str(label + 1), CENTRE)
        for centre, name in named if self.look.row_names is not False else ():
            namer.write(centre, name, 1.35 * radius + 2)

    def _name_rows(self, view: Viewport, namer: Namer) -> None:
        wanted, dataset, plane = self.look.row_names, self.picture.dataset, self.plane
        if wanted is False or (
            wanted is None and (len(plane.x) > 100_000 or "name" not in dataset.preparation.roles)
        ):
            return
        rows = np.flatnonzero(
            (plane.x > view.left) & (plane.x < view.right) & (plane.y > view.bottom) & (plane.y < view.top)
        )
        if wanted is None and len(rows) > _FEW_ROWS:
            return
        radius = marker_radius(len(rows))
        rows = rows[sample_rows(len(rows), _MOST_NAMES)]
        points = list(map(QPointF, view.x(plane.x[rows]).tolist(), view.y(plane.y[rows]).tolist()))
        for point in points:
            namer.avoid(QRectF(point.x() - radius, point.y() - radius, 2 * radius, 2 * radius))
        medoids = () if self.picture.medoids is None else self.picture.medoids
        for row, point in zip(rows.tolist(), points, strict=True):
            if row not in medoids:
                namer.write(point, dataset.row_name(row), radius + 1.5)

    def _points_of(self, rows: Ints) -> tuple[Cloud, Labels]:
        return Cloud(self.plane.x.take(rows), self.plane.y.take(rows)), self.colouring.codes.take(rows)

    def _row_at(self, point: QPointF, view: Viewport) -> Ints:
        """The nearest row within reach, or none."""
        left, right = (view.data_x(point.x() + side * _REACH) for side in (-1, 1))
        rows = np.flatnonzero((self.plane.x >= left) & (self.plane.x <= right))
        distances = np.hypot(view.x(self.plane.x[rows]) - point.x(), view.y(self.plane.y[rows]) - point.y())
        near = distances <= _REACH
        return rows[near][np.argsort(distances[near])[:1]]


class ProjectionPlot(ScatterPlot):
    """The scatter plot on the axes that its view works out, whichever the window shows."""

    @classmethod
    def plane_in(cls, state: State) -> Plane | None:
        plane: Plane | None = worked(state, cls.view.name)
        return plane


def _small_clusters(picture: Picture) -> set[int]:
    """Those whose badge would hide much of them, and need not mark a centre."""
    if picture.centers is not None or picture.medoids is not None:
        return set()
    sizes = np.bincount(picture.labels[picture.labels >= 0])
    most = _FEW_ROWS if len(picture.labels) <= _FEW_ROWS else _HIDDEN_ROWS
    return set(np.flatnonzero(sizes <= most).tolist())


def _badge_places(picture: Picture, plane: Plane) -> Floats:
    """The medoids or centres. Without any, each cluster's row nearest its middle: a ring has no middle."""
    count = len(picture.colours)
    if count > _MOST_BADGES or (picture.caption and picture.centers is None):
        return np.empty((0, 2))
    if picture.medoids is not None:
        return np.column_stack([plane.x[picture.medoids], plane.y[picture.medoids]])
    if picture.centers is not None and plane.cut is not None:
        return plane.cut.place(picture.centers)
    rows = sample_rows(len(plane.x), 20_000)
    rows = rows[np.isfinite(plane.x[rows] + plane.y[rows])]
    points, labels = np.column_stack([plane.x[rows], plane.y[rows]]), picture.labels[rows]
    spans = np.array([(high - low) or 1 for low, high in plane.bounds])
    places = np.full((count, 2), np.nan)
    for label in range(count):
        if len(own := points[labels == label]):
            middle = own.mean(axis=0)
            nearest = own[np.square((own - middle) / spans).sum(axis=1).argmin()]
            places[label] = nearest if picture.centers is None or plane.axes == "umap" else middle
    return places
