"""A cloud of points: a few are drawn as shapes, and many as one image."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from engine.support.arrays import Floats, Labels
from gui.plots.painting import Viewport, image_of, paint_image, paint_markers
from gui.scene.markers import Marker, marker_opacity, marker_radius
from gui.scene.plane import RASTER_FROM

if TYPE_CHECKING:
    from gui.scene.raster import Raster

_SHAPES_IN_FILES = 20_000


class Cloud:
    def __init__(self, x: Floats, y: Floats) -> None:
        self.x, self.y = x, y
        self._counted: tuple[Viewport, Raster] | None = None

    def paint(
        self,
        painter: QPainter,
        view: Viewport,
        codes: Labels,
        markers: Sequence[Marker],
        is_live: bool = False,
    ) -> None:
        if len(self.x) > (_SHAPES_IN_FILES if view.exporting else RASTER_FROM):
            raster = self._raster(view)
            pixels = (raster.recoloured if is_live else raster.pixels)(codes, markers, view.pixel_ratio)
            paint_image(painter, QRectF(0, 0, view.width, view.height), image_of(pixels))
            return
        x, y = view.x(self.x), view.y(self.y)
        visible = (x > -5) & (x < view.width + 5) & (y > -5) & (y < view.height + 5)
        x, y, codes = x[visible], y[visible], codes[visible]
        painter.save()
        painter.setOpacity(painter.opacity() * marker_opacity(len(x)))
        for code in np.unique(codes).tolist():
            paint_markers(painter, x[codes == code], y[codes == code], markers[code], marker_radius(len(x)))
        painter.restore()

    def _raster(self, view: Viewport) -> "Raster":
        from gui.scene.raster import Raster  # small tables do without the compiler

        if self._counted is None or self._counted[0] != view:
            width, height = (max(1, round(side * view.pixel_ratio)) for side in (view.width, view.height))
            edges = (view.left, view.right, view.top, view.bottom)
            self._counted = view, Raster(self.x, self.y, edges, (width, height))
        return self._counted[1]
