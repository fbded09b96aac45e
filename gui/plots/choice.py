"""Plots for choosing a setting: a score against k, and the sorted distances against Epsilon."""

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QColor, QPainter

from engine.analysis.palette import PALETTE
from engine.support.wording import score_text
from gui.plots.level import LevelPlot
from gui.plots.painting import Viewport, paint_curve, paint_markers, pen
from gui.plots.plot import Plot
from gui.scene.markers import Marker, Shape
from gui.scene.plane import value_range
from gui.state import State

_CURVE_POINTS = 600


class SweepPlot(Plot):
    """A ring marks the k that this score favours, and a band the k now set."""

    fields = ("sweep", "settings")

    k_chosen = Signal(int)

    @classmethod
    def score(cls) -> str:
        return cls.view.name.removeprefix("k-")

    @classmethod
    def applies(cls, state: State) -> bool:
        return state.sweep is not None and cls.score() in state.sweep.curves

    def hold(self) -> None:
        assert self.state.sweep is not None
        self.sweep, self.curve = self.state.sweep, self.state.sweep.curves[self.score()]

    def load(self) -> None:
        self._ks, self._values = np.array(self.sweep.ks, float), np.array(self.curve.values, float)
        title = "Sum of squared errors" if self.score() == "elbow" else self.curve.label
        if is_log := self.score() == "xie_beni":  # merged centres send it sky-high
            self._values = np.log10(np.where(self._values > 0, self._values, np.nan))
            title = f"log10 of {title}"
        self.x_axis.show_numbers("Clusters (k)", whole=True)
        self.y_axis.show_numbers(title if self.exporting or is_log else "")
        self.set_extent((self._ks[0] - 0.5, self._ks[-1] + 0.5), value_range(self._values), padding=(0, 0.12))

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        k = self.state.settings.get("k") or self.sweep.recommended
        painter.fillRect(view.box(k - 0.3, k + 0.3, view.top, view.bottom), QColor(self.theme.highlight))
        painter.setPen(pen(self.ink, 1.6))
        paint_curve(painter, view, self._ks, self._values)
        x, y = view.x(self._ks), view.y(self._values)
        defined = np.isfinite(y)
        paint_markers(painter, x[defined], y[defined], Marker(self.ink), 3.5)
        best = defined & (self._ks == self.curve.best)
        paint_markers(
            painter, x[best], y[best], Marker(self.ink if self.look.grey else PALETTE[1], Shape.RING), 7
        )

    def describe(self, point: QPointF, view: Viewport) -> str:
        place = self._place_at(point, view)
        return f"k = {self.sweep.ks[place]}: {score_text(self.curve.values[place])}\nClick to use this k."

    def clicked(self, point: QPointF, view: Viewport) -> None:
        self.k_chosen.emit(self.sweep.ks[self._place_at(point, view)])

    def _place_at(self, point: QPointF, view: Viewport) -> int:
        return int(np.abs(self._ks - view.data_x(point.x())).argmin())


class EpsilonPlot(LevelPlot):
    fields = ("distance_curve", "epsilon")
    zooms = (True, True)

    epsilon_chosen = Signal(float)

    @classmethod
    def applies(cls, state: State) -> bool:
        return state.distance_curve is not None

    def load(self) -> None:
        curve = self.state.distance_curve
        assert curve is not None
        self._shares = np.linspace(0, 100, min(len(curve), _CURVE_POINTS))
        self._distances = curve[(self._shares / 100 * (len(curve) - 1)).round().astype(int)]
        self.level = self.state.epsilon
        self.x_axis.show_numbers("Rows, from the most crowded to the most alone (%)")
        dataset = self.state.dataset
        metric = dataset and (self.state.settings.get("metric") or dataset.space.default_metric)
        self._unit = " km" * (metric == "haversine")
        self.y_axis.show_numbers("Distance that holds MinPts rows" + " (km)" * bool(self._unit))
        # A few far outliers must not flatten the bend.
        top = min(float(curve[-1]), 3 * float(curve[int(0.97 * len(curve))])) or 1
        if not self.is_held:
            self.set_extent((0, 100), (0, 1.05 * max(top, self.level or 0)), padding=(0.01, 0))

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        painter.setPen(pen(self.ink, 2))
        paint_curve(painter, view, self._shares, self._distances.clip(max=2 * view.top - view.bottom))
        self.paint_level(painter, view, f"Epsilon {self.level or 0:.3g}{self._unit}")

    def level_moved(self, level: float) -> None:
        if level > 0:
            self.epsilon_chosen.emit(float(f"{level:.3g}"))
