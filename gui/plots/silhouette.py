"""The silhouette plot: a bar for each row, by cluster, longest first."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from engine.analysis.run import Run
from engine.support.wording import score_text
from gui.plots.painting import Viewport, paint_lines, pen
from gui.plots.run_plot import RunPlot
from gui.scene.colouring import Key, cluster_entries

_MOST_STEPS = 800


class SilhouettePlot(RunPlot):
    fields = ("run_picture", "selection")
    downwards = True

    @classmethod
    def suits(cls, run: Run) -> bool:
        return len(run.scores.silhouette_rows) > 0

    def load(self) -> None:
        scores = self.run.scores
        labels = self.picture.labels[scores.silhouette_rows]
        order = np.argsort(4.0 * labels - scores.silhouette_values)
        self._rows, self._values = scores.silhouette_rows[order], scores.silhouette_values[order]
        self._labels = labels[order]
        gap = len(order) * min(0.02, 0.2 / len(self.picture.colours))
        self._tops = np.arange(len(order)) + gap * self._labels
        flags = self.selected_rows(self.picture)
        self._selected = np.empty(0, np.int64) if flags is None else np.flatnonzero(flags[self._rows])
        self.key.show_key(Key(entries=tuple(cluster_entries(self.picture))))
        self.x_axis.show_numbers("Silhouette")
        self.y_axis.show_names("Rows, by cluster")
        height = float(self._tops[-1] + 1)
        self.set_extent((min(float(self._values.min()), 0) - 0.03, 1.02), (-0.13 * height, 1.02 * height))

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        zero = view.x(0.0)
        step = max(1, len(self._rows) // _MOST_STEPS)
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
        painter.setOpacity(1)
        y, first = np.unique(view.y(self._tops[self._selected] + 0.5).round(), return_index=True)
        bars = self._selected[first]
        for cluster in np.unique(self._labels[bars]).tolist():
            own = self._labels[bars] == cluster
            painter.setPen(pen(self.picture.colour(cluster), max(1.2, view.y(1.0) - view.y(0.0))))
            paint_lines(painter, zero + 0 * y[own], y[own], view.x(self._values[bars[own]]), y[own])
        self._paint_mean(painter, view)

    def describe(self, point: QPointF, view: Viewport) -> str:
        bar = self._bar_at(point, view)
        name, cluster = self.run.dataset.row_name(int(self._rows[bar])), self.picture.name(self._labels[bar])
        return f"{name} · {cluster}\nSilhouette {score_text(self._values[bar])}"

    def clicked(self, point: QPointF, view: Viewport) -> None:
        self.dragged(point, point, view, True)

    def dragged(self, start: QPointF, point: QPointF, view: Viewport, finished: bool) -> bool:
        first, last = sorted(self._bar_at(end, view) for end in (start, point))
        self.select_rows(self.picture, self._rows[first : last + 1])
        return True

    def _paint_mean(self, painter: QPainter, view: Viewport) -> None:
        entry = self.run.scores.entry("silhouette")
        assert entry is not None and entry.value is not None
        text, x, line = f"Mean {entry.text}", view.x(entry.value), painter.fontMetrics().height()
        painter.setPen(pen(self.theme.text, 1.2, dashed=True))
        painter.drawLine(QLineF(x, line, x, view.height))
        width = painter.fontMetrics().horizontalAdvance(text) + 6
        left = min(max(x - width / 2, 0), view.width - width)
        self.write(painter, QRectF(left, 0, width, line), text, Qt.AlignmentFlag.AlignCenter)

    def _bar_at(self, point: QPointF, view: Viewport) -> int:
        return max(0, int(np.searchsorted(self._tops, view.data_y(point.y()))) - 1)
