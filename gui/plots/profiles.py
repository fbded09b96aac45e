"""What sets each cluster apart: the profile heatmap, and one feature's distribution."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QResizeEvent

from engine.analysis.run import Run
from engine.support.wording import number_text
from gui.plots.painting import Viewport, paint_heat, pen, text_on
from gui.plots.run_plot import RunPlot
from gui.scene.colouring import Key, blend
from gui.scene.colours import SIGNED_COLOURS

_MOST_FEATURES = 30
_STRONGEST = 2.0


class _FeaturePlot(RunPlot):
    lacking = "it needs a run with clusters and numeric features"
    downwards = True

    @classmethod
    def suits(cls, run: Run) -> bool:
        return run.profiles.means.size > 0

    def number(self, value: float, feature: int) -> str:
        return (
            number_text(value, self.run.profiles.overall_spreads[feature] / 5) if np.isfinite(value) else ""
        )


class ProfilePlot(_FeaturePlot):
    title = "Profile heatmap"

    def load(self) -> None:
        profiles = self.run.profiles
        room = max(1, int((self.height() - 55) / QFontMetricsF(self.text_font).height()))
        self._features: list[int] = profiles.feature_order[: min(room, _MOST_FEATURES)].tolist()
        self._shades = np.nan_to_num(profiles.z_scores[:, self._features].T) / (2 * _STRONGEST) + 0.5
        names, count = [profiles.feature_names[feature] for feature in self._features], len(profiles.sizes)
        self.key.show_key(Key("SD from mean", bar=SIGNED_COLOURS, low=-_STRONGEST, high=_STRONGEST))
        part = f" ({len(names)} of {len(profiles.feature_names):,} features)"
        self.x_axis.show_names(
            "Cluster" + part * (len(names) < len(profiles.feature_names)), self.picture.short_name, count
        )
        self.y_axis.show_names("", names.__getitem__, len(names))
        self.set_extent((-0.5, count - 0.5), (-0.5, len(names) - 0.5))

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        whole = view.box(view.left, view.right, view.top, view.bottom)
        paint_heat(painter, whole, self._shades, SIGNED_COLOURS, view.pixel_ratio)
        lines, count = self._shades.shape
        if view.width / count < 36 or view.height / lines < self.text_font.pixelSize():
            return
        colours = blend(SIGNED_COLOURS, 256)[(self._shades.clip(0, 1) * 255).astype(int)]
        for (line, cluster), colour in np.ndenumerate(colours):
            box, feature = (
                view.box(cluster - 0.5, cluster + 0.5, line - 0.5, line + 0.5),
                self._features[line],
            )
            text = self.number(self.run.profiles.means[cluster, feature], feature)
            if painter.fontMetrics().horizontalAdvance(text) + 6 > box.width():
                text = _brief(self.run.profiles.means[cluster, feature])
            if painter.fontMetrics().horizontalAdvance(text) + 6 <= box.width():
                painter.setPen(text_on(QColor(int(colour))))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def describe(self, point: QPointF, view: Viewport) -> str:
        profiles, (cluster, feature) = self.run.profiles, self._cell_at(point, view)
        mean, overall = (
            self.number(m[feature], feature) for m in (profiles.means[cluster], profiles.overall_means)
        )
        name = profiles.feature_names[feature]
        return f"{self.picture.name(cluster)}\n{name}: {mean} against {overall} overall"

    def clicked(self, point: QPointF, view: Viewport) -> None:
        self.state.update(feature=self._cell_at(point, view)[1])

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None and self.is_current:
            self.refresh()

    def _cell_at(self, point: QPointF, view: Viewport) -> tuple[int, int]:
        lines, count = self._shades.shape
        line = min(int(point.y() / view.height * lines), lines - 1)
        return min(int(point.x() / view.width * count), count - 1), self._features[line]


def _brief(value: float) -> str:
    for size, sign in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
        if size <= abs(value) < 1e3 * size:
            return f"{value / size:.3g}{sign}"
    return f"{value:.2g}"


def shown_feature(run: Run, chosen: int | None) -> int:
    in_range = chosen is not None and chosen < len(run.profiles.feature_names)
    return chosen if chosen is not None and in_range else int(run.profiles.feature_order[0])


class DistributionPlot(_FeaturePlot):
    """A box for each cluster: the middle half and the median, with whiskers from 5% to 95%."""

    title = "Distribution"
    fields = ("run_picture", "feature")

    def load(self) -> None:
        profiles = self.run.profiles
        self._feature = shown_feature(self.run, self.state.feature)
        self._quantiles = profiles.quantiles[:, self._feature]
        sampled = " (sampled)" * profiles.quantiles_sampled
        self.x_axis.show_numbers(profiles.feature_names[self._feature] + sampled)
        self.y_axis.show_names("Cluster", self.picture.short_name, len(self._quantiles))
        span = float(np.nanmin(self._quantiles[:, 1])), float(np.nanmax(self._quantiles[:, 5]))
        self.set_extent(span, (-0.6, len(self._quantiles) - 0.4), padding=(0.06, 0))

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        overall = view.x(float(self.run.profiles.overall_means[self._feature]))
        painter.setPen(pen(self.theme.faint, dashed=True))
        painter.drawLine(QLineF(overall, 0, overall, view.height))
        half = min(0.3, 16 * len(self._quantiles) / view.height)
        for cluster in np.flatnonzero(np.isfinite(self._quantiles[:500, 3])).tolist():
            _, low, lower, median, upper, high, _ = self._quantiles[cluster].tolist()
            colour, y = self.picture.colour(cluster), view.y(float(cluster))
            box = view.box(lower, upper, cluster - half, cluster + half)
            painter.setPen(pen(colour, min(1.5, box.height())))
            painter.drawLine(QLineF(view.x(low), y, view.x(high), y))
            painter.setBrush(QColor(colour))
            painter.drawRoundedRect(box, 2, 2)
            painter.setPen(pen(self.theme.card if box.width() > 6 else colour, 2))
            painter.drawLine(QLineF(view.x(median), box.top(), view.x(median), box.bottom()))

    def describe(self, point: QPointF, view: Viewport) -> str:
        cluster = self._cluster_at(point, view)
        least, _, lower, median, upper, _, greatest = (
            self.number(v, self._feature) for v in self._quantiles[cluster]
        )
        return (
            f"{self.picture.name(cluster)}\nMedian {median}\nMiddle half {lower} to {upper}\n"
            f"All {least} to {greatest}"
        )

    def clicked(self, point: QPointF, view: Viewport) -> None:
        self.select_rows(self.picture, self.picture.labels == self._cluster_at(point, view))

    def _cluster_at(self, point: QPointF, view: Viewport) -> int:
        return min(max(round(view.data_y(point.y())), 0), len(self._quantiles) - 1)
