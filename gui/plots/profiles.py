"""What sets each cluster apart: the profile heatmap, and the chart of one column."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from engine.analysis.amounts import AmountProfile
from engine.analysis.categories import OTHERS, ShareProfile
from engine.analysis.column_profile import ALL, ColumnProfile
from engine.analysis.conclusions import telling_unused
from engine.analysis.run import Run
from engine.support.arrays import Floats
from engine.support.sampling import sample_rows
from gui.plots.lettering import CENTRE, LEFT, write_text
from gui.plots.painting import Viewport, paint_heat, paint_lines, pen, text_on
from gui.plots.run_plot import RunPlot
from gui.scene.colouring import Key, blend
from gui.scene.colours import NOISE_COLOUR, ORDERED_COLOURS
from gui.scene.markers import Marker
from gui.scene.profile_grids import Line, headline

_MOST_FEATURES = 30
_STRONGEST = 2.0
_MOST_DRAWN = 500
_TOP_ROOM = 14
"""Pixels, for the figure of all rows."""
_LEVEL_COLOURS = ("#33527a", "#7fa1cf", "#c9a66b", "#6b4f3a", "#8fb39a", "#b58db0", "#dccfa8")
"""Muted, so that a category is not taken for a cluster."""
_GREYS = ("#222222", "#e4e4e4")


class ProfilePlot(RunPlot):
    name_share = 0.45
    downwards = follows_size = True

    column_chosen = Signal(str)

    @classmethod
    def suits(cls, run: Run) -> bool:
        return bool(run.profiles.features and len(run.profiles.sizes))

    def load(self) -> None:
        features, count = self.run.profiles.features, len(self.run.profiles.sizes)
        room = max(1, int((self.height() - 55) / QFontMetricsF(self.text_font).height()))
        self._lines = [headline(profile) for profile in features[: min(room, _MOST_FEATURES)]]
        self._shades = np.array([line.contrasts[:ALL] for line in self._lines]) / (2 * _STRONGEST) + 0.5
        names = [line.title if line.is_share else line.profile.name for line in self._lines]
        self.key.show_key(Key("SD from all", bar=self.signed_shades, low=-_STRONGEST, high=_STRONGEST))
        part = f" ({len(names)} of {len(features):,} features)" * (len(names) < len(features))
        self.x_axis.show_names("Cluster" + part, self.picture.short_name, count)
        self.y_axis.show_names("", names.__getitem__, len(names))
        self.set_extent((-0.5, count - 0.5), (-0.5, len(names) - 0.5))

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        whole = view.box(view.left, view.right, view.top, view.bottom)
        paint_heat(painter, whole, self._shades, self.signed_shades, view.pixel_ratio)
        lines, count = self._shades.shape
        if view.width / count < 36 or view.height / lines < self.text_font.pixelSize():
            return
        colours = blend(self.signed_shades, 256)[(self._shades.clip(0, 1) * 255).astype(int)]
        for (at, cluster), colour in np.ndenumerate(colours):
            box, line = view.box(cluster - 0.5, cluster + 0.5, at - 0.5, at + 0.5), self._lines[at]
            text = line.text(cluster)
            if line.profile.type == "number" and not _fits(painter, text, box):
                text = _brief(float(line.figures[cluster]))
            _write_inside(painter, box, text, QColor(int(colour)))

    def describe(self, point: QPointF, view: Viewport) -> str:
        cluster, at = self._cell_at(point, view)
        line = self._lines[at]
        return f"{self.picture.name(cluster)}\n{_against_all(line, cluster)}"

    def clicked(self, point: QPointF, view: Viewport) -> None:
        self.column_chosen.emit(self._lines[self._cell_at(point, view)[1]].profile.name)

    def _cell_at(self, point: QPointF, view: Viewport) -> tuple[int, int]:
        lines, count = self._shades.shape
        across, down = int(point.x() / view.width * count), int(point.y() / view.height * lines)
        return min(across, count - 1), min(down, lines - 1)


def _against_all(line: Line, cluster: int) -> str:
    return f"{line.title}: {line.text(cluster)} against {line.text(ALL)} overall"


def _fits(painter: QPainter, text: str, box: QRectF) -> bool:
    return painter.fontMetrics().horizontalAdvance(text) + 6 <= box.width()


def _write_inside(painter: QPainter, box: QRectF, text: str, background: QColor) -> None:
    if _fits(painter, text, box):
        painter.setPen(text_on(background))
        write_text(painter, box, CENTRE, text)


def _brief(value: float) -> str:
    for size, sign in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
        if size <= abs(value) < 1e3 * size:
            return f"{value / size:.3g}{sign}"
    return f"{value:.2g}"


def shown_column(run: Run, chosen: str | None) -> ColumnProfile:
    """Until the user chooses, a column that tells something new comes before the best feature."""
    columns = run.profiles.columns
    return columns.get(chosen or "") or next(telling_unused(run), None) or next(iter(columns.values()))


def chart_caption(run: Run, chosen: str | None) -> str:
    profile = shown_column(run, chosen)
    if isinstance(profile, AmountProfile):
        boxes = "Boxes hold the middle half, and whiskers 5% to 95%."
        return f"{profile.name} by cluster. {boxes} The dashes mark the {profile.statistic} of all rows."
    return f"{profile.name} by cluster." + " The dashes mark all rows." * (not _parts(profile))


class DistributionPlot(RunPlot):
    """For each cluster: a box of numbers, a bar for one of two answers, or the shares of more."""

    fields = ("run_picture", "feature", "selection")
    downwards = follows_size = True
    name_share = 0.42

    @classmethod
    def suits(cls, run: Run) -> bool:
        return bool(run.profiles.columns and len(run.profiles.sizes))

    def load(self) -> None:
        profile = self._profile = shown_column(self.run, self.state.feature)
        count = self._count = len(profile.figures) - 1
        self._parts = _parts(profile, self.look.grey)
        selected = self.selected_rows(self.picture)
        self._selected = np.flatnonzero([] if selected is None else selected & (self.picture.labels >= 0))
        self.key.show_key(Key(entries=tuple((name, Marker(colour)) for name, colour, _ in self._parts)))
        is_cramped = self._parts and not self.has_room_for_names
        name_of = (lambda label: str(label + 1)) if is_cramped else self.picture.short_name
        self.y_axis.cuts_in_middle = False
        self.y_axis.show_names("Cluster" * (not any(self.run.names)), name_of, count)
        down = (-0.6 - (0 if self._parts else count * _TOP_ROOM / max(self.height() - 70, 50)), count - 0.4)
        if isinstance(profile, AmountProfile):
            unit = f" ({profile.column.unit})" * bool(profile.column.unit)
            unit = {"date": " (year)", "duration": " (minutes)"}.get(profile.type, unit)
            self.x_axis.show_numbers(profile.name + unit + " (sampled)" * profile.sampled)
            ends = self._on_axis(np.append(profile.quantiles[:ALL, [1, 5]], profile.figures[ALL]))
            self.set_extent((float(np.nanmin(ends)), float(np.nanmax(ends))), down, padding=(0.06, 0))
        else:
            self.x_axis.show_numbers(
                f"{profile.name if self._parts else headline(profile).title} (% of rows)"
            )
            self.set_extent((0, 100 if self._parts else 120 * float(np.nanmax(profile.figures)) or 100), down)

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        profile, half = self._profile, min(0.36, 20 * self._count / view.height)
        overall = view.x(float(self._on_axis(profile.figures)[ALL]))
        if not self._parts:
            self.paint_mark(painter, view, overall, f"All rows {profile.text(profile.figures[ALL])}")
        for cluster in np.flatnonzero(profile.counts[: min(self._count, _MOST_DRAWN)]).tolist():
            span = (cluster - half, cluster + half)
            if isinstance(profile, AmountProfile):
                self._paint_box(painter, view, cluster, span, self._on_axis(profile.quantiles[cluster]))
            elif self._parts:
                self._paint_parts(painter, view, cluster, span)
            else:
                box = view.box(0, 100 * float(profile.figures[cluster]), *span)
                painter.fillRect(box, QColor(self.picture.colour(cluster)))
                if view.height / self._count >= self.text_font.pixelSize():
                    text, metrics = profile.text(profile.figures[cluster]), painter.fontMetrics()
                    beside = QRectF(box.right() + 4, 0, metrics.horizontalAdvance(text) + 2, metrics.height())
                    beside.moveTop(box.center().y() - beside.height() / 2)
                    if box.right() <= overall <= beside.right():  # the dashes would strike it out
                        beside.moveLeft(overall + 4)
                    self.write(painter, beside, text, LEFT)
        self._paint_selection(painter, view, half)

    def describe(self, point: QPointF, view: Viewport) -> str:
        cluster, profile = self._cluster_at(point, view), self._profile
        lines = [f"{name}: {profile.text(shares[cluster])}" for name, _, shares in self._parts]
        if isinstance(profile, AmountProfile):
            least, _, lower, median, upper, _, greatest = map(profile.text, profile.quantiles[cluster])
            lines = [f"Median {median}", f"Middle half {lower} to {upper}", f"All {least} to {greatest}"]
        lines = lines or [_against_all(headline(profile), cluster)]
        return "\n".join([self.picture.name(cluster), *lines])

    def clicked(self, point: QPointF, view: Viewport) -> None:
        self.select_rows(self.picture, self.picture.labels == self._cluster_at(point, view))

    def _on_axis(self, values: Floats) -> Floats:
        if isinstance(self._profile, ShareProfile):
            return 100 * values
        if self._profile.type == "date":
            return 1970 + values / 365.2425
        return values / 60 if self._profile.type == "duration" else values

    def _paint_selection(self, painter: QPainter, view: Viewport, half: float) -> None:
        """Below each box a tick for each selected row; below each bar, its part that is selected."""
        profile, rows = self._profile, self._selected
        painter.setPen(pen(self.theme.text, 1 if isinstance(profile, AmountProfile) else 3))
        if isinstance(profile, AmountProfile) and profile.column.numbers is not None:
            rows = rows[sample_rows(len(rows), 4 * _MOST_DRAWN)] if len(rows) else rows
            x = view.x(self._on_axis(profile.column.numbers[self.picture.dataset.rows[rows]]))
            y = view.y(self.picture.labels[rows].astype(np.float64) + half)[np.isfinite(x)]
            paint_lines(painter, x[np.isfinite(x)], y + 1, x[np.isfinite(x)], y + 6)
        elif isinstance(profile, ShareProfile) and len(rows):
            places = profile.level_of(self.picture.dataset.rows[rows])
            levels = len(profile.levels)
            cells = (self.picture.labels[rows] * np.int64(levels) + places)[places >= 0]
            counts = np.bincount(cells, minlength=self._count * levels).reshape(-1, levels)
            widths = 100 * counts / np.maximum(profile.counts[:ALL, None], 1)
            starts = 100 * (np.cumsum(profile.shares, axis=1) - profile.shares)[:ALL]
            if not self._parts:
                widths, starts = widths[:, -1:], np.zeros((self._count, 1))
            clusters, at = np.nonzero(widths)
            left, y = starts[clusters, at], view.y(clusters.astype(np.float64) + half) + 3
            paint_lines(painter, view.x(left), y, view.x(left + widths[clusters, at]) + 1, y)

    def _paint_box(
        self, painter: QPainter, view: Viewport, cluster: int, span: tuple[float, float], quantiles: Floats
    ) -> None:
        _, low, lower, median, upper, high, _ = quantiles.tolist()
        colour, y, box = self.picture.colour(cluster), view.y(float(cluster)), view.box(lower, upper, *span)
        painter.setPen(pen(colour, min(1.5, box.height())))
        painter.drawLine(QLineF(view.x(low), y, view.x(high), y))
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(box, 2, 2)
        painter.setPen(pen(self.theme.card if box.width() > 6 else colour, 2))
        painter.drawLine(QLineF(view.x(median), box.top(), view.x(median), box.bottom()))

    def _paint_parts(
        self, painter: QPainter, view: Viewport, cluster: int, span: tuple[float, float]
    ) -> None:
        start = 0.0
        for _, colour, shares in self._parts:
            box = view.box(start, start := start + 100 * float(shares[cluster]), *span)
            painter.fillRect(box.adjusted(0, 0, -min(1, box.width() / 2), 0), QColor(colour))
            if box.height() >= self.text_font.pixelSize():
                _write_inside(painter, box, self._profile.text(shares[cluster]), QColor(colour))

    def _cluster_at(self, point: QPointF, view: Viewport) -> int:
        return min(max(round(view.data_y(point.y())), 0), self._count - 1)


def _parts(profile: ColumnProfile, grey: bool = False) -> list[tuple[str, str, Floats]]:
    """Of a column with more than two answers: each one's name, colour and shares."""
    if not isinstance(profile, ShareProfile) or len(profile.levels) <= 2:
        return []
    levels, shares = profile.levels, profile.shares.T
    most = len(levels) if profile.type == "order" else min(len(levels), len(_LEVEL_COLOURS))
    colours: Sequence[str] = _LEVEL_COLOURS[:most]
    if grey or profile.type == "order":
        colours = [QColor(int(shade)).name() for shade in blend(_GREYS if grey else ORDERED_COLOURS, most)]
    parts = list(zip(levels, colours, shares, strict=False))
    return parts + [(OTHERS, NOISE_COLOUR, shares[most:].sum(axis=0))] * (most < len(levels))
