"""A bar for each row, by cluster, longest first: its silhouette, or how firmly it stays in its cluster."""

from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from engine.analysis.run import Run
from engine.analysis.stability import stability_of
from engine.support.arrays import Floats, Ints
from engine.support.sampling import sample_rows
from engine.support.wording import score_text
from gui.plots.lettering import RIGHT
from gui.plots.painting import Viewport, paint_lines, pen
from gui.plots.plot import worked
from gui.plots.run_plot import RunPlot
from gui.scene.colouring import Key, area_entries
from gui.state import State

_MOST_STEPS = 800
_MOST_BARS = 20_000


class _BarPlot(RunPlot):
    fields: ClassVar[tuple[str, ...]] = ("run_picture", "selection")
    downwards = True
    measure: ClassVar[str]

    def bars(self) -> tuple[Ints, Floats, float]:
        """The rows, their values, and the mean."""
        raise NotImplementedError

    def load(self) -> None:
        rows, values, self._mean = self.bars()
        labels = self.picture.labels[rows]
        order = np.argsort(4.0 * labels - values)
        self._rows, self._values = rows[order], values[order]
        self._labels = labels[order]
        gap = len(order) * min(0.02, 0.2 / len(self.picture.colours))
        self._tops = np.arange(len(order)) + gap * self._labels
        flags = self.selected_rows(self.picture)
        self._selected = np.empty(0, np.int64) if flags is None else np.flatnonzero(flags[self._rows])
        self.key.show_key(Key(entries=area_entries(self.picture) if self.has_room_for_names else ()))
        self.x_axis.show_numbers(self.measure)
        self.y_axis.show_names("Rows, by cluster")
        height = float(self._tops[-1] + 1)
        self.set_extent(
            (min(float(self._values.min()), 0) - (0.09 if self._is_numbered else 0.03), 1.02),
            (-0.13 * height, 1.02 * height),
        )

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        zero = view.x(0.0)
        step = max(1, int(len(self._rows) / min(view.height * view.pixel_ratio, _MOST_STEPS)))
        clusters, starts, sizes = np.unique(self._labels, return_index=True, return_counts=True)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setOpacity(0.35 if len(self._selected) else 1)
        for cluster, start, size in zip(
            clusters[:500].tolist(), starts.tolist(), sizes.tolist(), strict=False
        ):
            bars = np.unique(np.append(np.arange(start, start + size, step), start + size - 1))
            x = np.concatenate([[zero], np.repeat(view.x(self._values[bars]), 2), [zero]])
            y = np.repeat(view.y(np.append(self._tops[bars], self._tops[bars[-1]] + 1)), 2)
            painter.setBrush(QColor(self.picture.colour(cluster)))
            painter.drawPolygon(QPolygonF(list(map(QPointF, x.tolist(), y.tolist()))))
            if self._is_numbered and (
                self.picture.is_grey or y[-1] - y[0] > 0.7 * self.text_font.pixelSize()
            ):
                self.write(
                    painter, QRectF(zero - 43, (y[0] + y[-1]) / 2 - 20, 40, 40), str(cluster + 1), RIGHT
                )
                painter.setPen(Qt.PenStyle.NoPen)
        painter.setOpacity(1)
        y, first = np.unique(view.y(self._tops[self._selected] + 0.5).round(), return_index=True)
        bars = self._selected[first]
        for cluster in np.unique(self._labels[bars]).tolist():
            own = self._labels[bars] == cluster
            painter.setPen(pen(self.picture.colour(cluster), max(1.2, view.y(1.0) - view.y(0.0))))
            paint_lines(painter, zero + 0 * y[own], y[own], view.x(self._values[bars[own]]), y[own])
        self.paint_mark(painter, view, view.x(self._mean), f"Mean {score_text(self._mean)}")

    def describe(self, point: QPointF, view: Viewport) -> str:
        bar = self._bar_at(point, view)
        name, cluster = self.run.dataset.row_name(int(self._rows[bar])), self.picture.name(self._labels[bar])
        return f"{name} · {cluster}\n{self.measure}: {score_text(self._values[bar])}"

    def clicked(self, point: QPointF, view: Viewport) -> None:
        self.dragged(point, point, view, True)

    def dragged(self, start: QPointF, point: QPointF, view: Viewport, finished: bool) -> bool:
        first, last = sorted(self._bar_at(end, view) for end in (start, point))
        self.select_rows(self.picture, self._rows[first : last + 1])
        return True

    @property
    def _is_numbered(self) -> bool:
        return self.picture.is_grey or not self.has_room_for_names

    def _bar_at(self, point: QPointF, view: Viewport) -> int:
        return max(0, int(np.searchsorted(self._tops, view.data_y(point.y()))) - 1)


class SilhouettePlot(_BarPlot):
    measure = "Silhouette"

    @classmethod
    def suits(cls, run: Run) -> bool:
        return len(run.scores.silhouette_rows) > 0

    def bars(self) -> tuple[Ints, Floats, float]:
        scores = self.run.scores
        entry = scores.entry("silhouette")
        assert entry is not None and entry.value is not None
        return scores.silhouette_rows, scores.silhouette_values, entry.value


class FirmnessPlot(_BarPlot):
    fields = (*_BarPlot.fields, "worked")
    measure = "Firmness"

    @classmethod
    def applies(cls, state: State) -> bool:
        return state.run_picture is not None and worked(state, "firmness") is not None

    def bars(self) -> tuple[Ints, Floats, float]:
        firmness = stability_of(worked(self.state, "firmness")).firmness
        rows = sample_rows(len(firmness), _MOST_BARS)
        rows = rows[np.isfinite(firmness[rows]) & (self.picture.labels[rows] >= 0)]
        return rows, firmness[rows], float(np.nanmean(firmness[self.picture.labels >= 0]))
