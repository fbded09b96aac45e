"""The two scatter plots of a comparison, with a ring round each row that moved."""

import numpy as np
from PySide6.QtGui import QPainter

from gui.plots.painting import Viewport, paint_points
from gui.plots.scatter import ScatterPlot
from gui.scene.markers import Marker, Shape
from gui.scene.picture import Picture
from gui.state import State

_MOST_RINGS = 1500


class ThisRunPlot(ScatterPlot):
    title = "This run"
    fields = ("pairing", "run_picture", "plane", "selection")
    lacking = "it needs two runs, in the window"

    @classmethod
    def applies(cls, state: State) -> bool:
        pairing, plane = state.pairing, state.plane
        return bool(pairing and plane and pairing.run is state.run and plane.dataset is pairing.run.dataset)

    def shown(self) -> tuple[Picture, None]:
        assert self.state.run_picture is not None
        return self.state.run_picture, None

    def paint_marks(self, painter: QPainter, view: Viewport) -> None:
        assert self.state.pairing is not None
        moved = self.state.pairing.comparison.moved_rows
        if len(moved) <= _MOST_RINGS:
            codes, ring = np.zeros(len(moved), np.int32), Marker(self.theme.text, Shape.RING)
            paint_points(painter, view, self.plane.x[moved], self.plane.y[moved], codes, [ring])
        super().paint_marks(painter, view)


class OtherRunPlot(ThisRunPlot):
    title = "The other run"

    def shown(self) -> tuple[Picture, None]:
        assert self.state.pairing is not None
        return self.state.pairing.other_picture, None
