"""Inside an ensemble: co-association, members, cluster weights and lifetimes."""

from itertools import pairwise
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from engine.support.arrays import Floats, Ints
from gui.plots.painting import Viewport, paint_heat, paint_markers, pen
from gui.plots.plot import Plot, worked
from gui.scene.colouring import Key
from gui.scene.colours import NOISE_COLOUR
from gui.scene.markers import Marker, Shape
from gui.scene.plane import value_range
from gui.state import State

_REJECTED = Marker(NOISE_COLOUR, Shape.CROSS)
_BINS = 20
_MOST_OUTLINES = 50
_LARGEST_K = 30


class _EnsemblePlot(Plot):
    fields: ClassVar[tuple[str, ...]] = ("picture", "run_picture")
    parts: ClassVar[tuple[str, ...]]
    """The fields of the ensemble that must be known."""

    @classmethod
    def applies(cls, state: State) -> bool:
        ensemble = state.picture and state.picture.ensemble
        values = (getattr(ensemble, part, None) for part in cls.parts)
        return all(value is not None and value.size for value in values)

    def hold(self) -> None:
        assert self.state.picture is not None and self.state.picture.ensemble is not None
        self.ensemble, self.member = self.state.picture.ensemble, self.state.picture.member

    def part(self, index: int = 0) -> Floats:
        return np.asarray(getattr(self.ensemble, self.parts[index]), np.float64)


class CoassociationPlot(_EnsemblePlot):
    fields = (*_EnsemblePlot.fields, "selection", "worked")
    parts = ("coassociation",)

    def load(self) -> None:
        result = None if self.state.running or self.state.replay_step is not None else self.state.run_picture
        self._colours = result.colours[:_MOST_OUTLINES] if result else ()
        sizes = self.state.run.profiles.sizes if self.state.run else np.ones(1)
        self._edges = np.cumsum([0, *sizes[:_MOST_OUTLINES]]) / sizes.sum()
        order = worked(self.state, "coassociation")
        self._result = None if order is None else result
        self._order: Ints = np.empty(0, np.int64) if order is None else order
        flags = None if self._result is None else self.selected_rows(self._result)
        self._selected = None if flags is None else np.flatnonzero(flags[self._order])
        self.key.show_key(Key("Share" * self.exporting, bar=self.theme.shades))
        self.x_axis.show_names("Rows, by cluster")
        self.y_axis.show_names("Rows, by cluster")
        self.set_extent((0, 1), (0, 1))

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        paint_heat(painter, view.box(0, 1, 0, 1), self.part(), self.theme.shades, view.pixel_ratio)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for (start, end), colour in zip(pairwise(self._edges), self._colours, strict=False):
            painter.setPen(pen(colour, 1.6))
            painter.drawRect(view.box(start, end, 1 - start, 1 - end).adjusted(0.8, 0.8, -0.8, -0.8))
        if self._selected is not None:
            for across in (True, False):
                self.veil_others(painter, view, self._selected, (-0.5, len(self._order) - 0.5), across)

    def clicked(self, point: QPointF, view: Viewport) -> None:
        if self._result is not None:
            labels = self._result.labels
            self.select_rows(self._result, labels == labels[self._order[self._place_at(point, view)]])

    def dragged(self, start: QPointF, point: QPointF, view: Viewport, finished: bool) -> bool:
        if self._result is not None:
            first, last = sorted(self._place_at(end, view) for end in (start, point))
            self.select_rows(self._result, self._order[first : last + 1])
        return True

    def _place_at(self, point: QPointF, view: Viewport) -> int:
        return min(max(int(point.x() / view.width * len(self._order)), 0), len(self._order) - 1)

    def describe(self, point: QPointF, view: Viewport) -> str:
        image = self.part()
        line, column = (
            min(int(at * len(image)), len(image) - 1)
            for at in (point.y() / view.height, point.x() / view.width)
        )
        return f"Share of the members that put these rows together: {image[line, column]:.2f}"


class MemberPlot(_EnsemblePlot):
    parts = ("diversity", "quality")

    member_chosen = Signal(int)

    def load(self) -> None:
        kept = self.ensemble.kept
        self._kept = np.ones(len(self.part()), np.bool_) if kept is None else kept
        self.key.show_key(
            Key(entries=() if self._kept.all() else (("Kept", Marker(self.ink)), ("Rejected", _REJECTED)))
        )
        self.x_axis.show_numbers("Diversity")
        self.y_axis.show_numbers("Quality")
        self.set_extent(value_range(self.part(0)), value_range(self.part(1)), padding=(0.08, 0.1))

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        x, y = view.x(self.part(0)), view.y(self.part(1))
        for members, marker in ((~self._kept, _REJECTED), (self._kept, Marker(self.ink))):
            shown = members & np.isfinite(x + y)
            paint_markers(painter, x[shown], y[shown], marker, 4)
        if (member := self.member) is not None:
            paint_markers(painter, x[[member]], y[[member]], Marker(self.theme.text, Shape.RING), 9)

    def describe(self, point: QPointF, view: Viewport) -> str:
        member = self._member_at(point, view)
        return "" if member is None else f"Member {member + 1}: {self.ensemble.member_names[member]}"

    def clicked(self, point: QPointF, view: Viewport) -> None:
        if (member := self._member_at(point, view)) is not None:
            self.member_chosen.emit(member)

    def _member_at(self, point: QPointF, view: Viewport) -> int | None:
        gaps = np.nan_to_num(
            np.hypot(view.x(self.part(0)) - point.x(), view.y(self.part(1)) - point.y()), nan=99
        )
        return int(gaps.argmin()) if gaps.min() <= 12 else None


class WeightPlot(_EnsemblePlot):
    parts = ("cluster_weights",)

    def load(self) -> None:
        weights, kept = self.part(), self.ensemble.cluster_kept
        self._edges = np.linspace(min(0, weights.min()), weights.max() or 1, _BINS + 1)
        self._all = np.histogram(weights, self._edges)[0]
        self._kept = self._all if kept is None else np.histogram(weights[kept], self._edges)[0]
        entries = (("Kept", Marker(self.ink)), ("Rejected", Marker(NOISE_COLOUR)))
        self.key.show_key(Key(entries=() if kept is None or kept.all() else entries))
        self.x_axis.show_numbers(self.ensemble.weight_name)
        self.y_axis.show_numbers("Members' clusters", whole=True)
        self.set_extent((self._edges[0], self._edges[-1]), (0, 1.05 * self._all.max()), padding=(0.03, 0))

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        for counts, colour in ((self._all, NOISE_COLOUR), (self._kept, self.ink)):
            for left, right, count in zip(self._edges, self._edges[1:], counts, strict=False):
                painter.fillRect(
                    view.box(left, right, 0, int(count)).adjusted(0.5, 0, -0.5, 0), QColor(colour)
                )


class LifetimePlot(_EnsemblePlot):
    parts = ("lifetimes",)

    cut_requested = Signal(int)

    @classmethod
    def applies(cls, state: State) -> bool:
        ensemble = state.picture and state.picture.ensemble
        return bool(ensemble and ensemble.lifetimes is not None and len(ensemble.lifetimes) > 2)

    def load(self) -> None:
        picture = self.state.picture
        assert picture is not None
        self._k = 0 if picture.caption else len(picture.colours)
        self._lifetimes = np.nan_to_num(self.part()[: max(_LARGEST_K, self._k) + 1])
        self.x_axis.show_numbers("Clusters (k)", whole=True)
        self.y_axis.show_numbers("Lifetime")
        self.set_extent((1.3, len(self._lifetimes) - 0.3), (0, 1.05 * self._lifetimes[2:].max() or 1))

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        for k, lifetime in enumerate(self._lifetimes[2:].tolist(), start=2):
            colour = self.ink if k == self._k else NOISE_COLOUR
            painter.fillRect(view.box(k - 0.4, k + 0.4, 0, lifetime), QColor(colour))

    def describe(self, point: QPointF, view: Viewport) -> str:
        k = self._k_at(point, view)
        return f"k = {k}: lifetime {self._lifetimes[k]:.3f}"

    def clicked(self, point: QPointF, view: Viewport) -> None:
        self.cut_requested.emit(self._k_at(point, view))

    def _k_at(self, point: QPointF, view: Viewport) -> int:
        return min(max(round(view.data_x(point.x())), 2), len(self._lifetimes) - 1)
