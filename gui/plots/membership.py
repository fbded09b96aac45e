"""The membership heatmap."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from gui.plots.painting import Viewport, paint_heat
from gui.plots.plot import Plot
from gui.scene.colouring import Key
from gui.state import State

_STRIP, _STRIP_GAP = 8, 3


class MembershipPlot(Plot):
    fields = ("picture", "selection")
    downwards = True

    _band: tuple[float, float] | None = None

    @classmethod
    def applies(cls, state: State) -> bool:
        return state.picture is not None and state.picture.membership is not None

    def load(self) -> None:
        assert self.state.picture is not None and self.state.picture.membership is not None
        self.picture, self.map = self.state.picture, self.state.picture.membership
        count = len(self.map.image)
        flags = self.selected_rows(self.picture)
        self._selected = None if flags is None else np.flatnonzero(flags[self.map.order])
        self.key.show_key(Key(bar=self.theme.shades))
        self.x_axis.show_names("Rows, by cluster")
        name_of = self.picture.short_name if self.has_room_for_names else lambda label: str(label + 1)
        self.y_axis.cuts_in_middle = False
        self.y_axis.show_names("Cluster", name_of, count)
        self.set_extent((0, 1), (-0.5 - 0.07 * count, count - 0.5))

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        top = view.y(-0.5)
        heat = QRectF(1, top, view.width - 1, view.height - top - 1)
        paint_heat(painter, heat, self.map.image, self.theme.shades, view.pixel_ratio)
        labels = self.map.column_labels
        starts = np.flatnonzero(np.diff(labels, prepend=-9, append=-9)).tolist()
        width = heat.width() / len(labels)
        for start, end in pairwise(starts):
            strip = QRectF(1 + start * width, top - _STRIP - _STRIP_GAP, (end - start) * width, _STRIP)
            painter.fillRect(strip, QColor(self.picture.colour(labels[start])))
        if self._selected is not None:
            self.veil_others(painter, view, self._selected, (-0.5, len(self.map.order) - 0.5), across=True)
        if self._band is not None:
            painter.fillRect(
                view.box(*self._band, view.top, view.bottom), QColor(f"#40{self.theme.accent[1:]}")
            )

    def describe(self, point: QPointF, view: Viewport) -> str:
        count, columns = self.map.image.shape
        share, cluster = view.data_x(point.x()), round(view.data_y(point.y()))
        if not 0 <= cluster < count:
            return ""
        value = self.map.image[cluster, min(int(share * columns), columns - 1)]
        name = self.picture.dataset.row_name(self._row_at(share))
        rows = name if columns == len(self.picture.labels) else f"Rows around {name}"
        return f"{rows}\nMembership of {self.picture.name(cluster)}: {value:.2f}"

    def clicked(self, point: QPointF, view: Viewport) -> None:
        labels = self.picture.labels
        self.select_rows(self.picture, labels == labels[self._row_at(view.data_x(point.x()))])

    def dragged(self, start: QPointF, point: QPointF, view: Viewport, finished: bool) -> bool:
        left, right = sorted(min(max(view.data_x(end.x()), 0), 1) for end in (start, point))
        self._band = None if finished else (left, right)
        if finished:
            order = self.map.order
            self.select_rows(self.picture, order[int(left * len(order)) : int(right * len(order)) + 1])
        return True

    def _row_at(self, share: float) -> int:
        return int(self.map.order[min(int(share * len(self.map.order)), len(self.map.order) - 1)])
