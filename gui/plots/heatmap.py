"""The clustered heatmap. It draws a copy with about a cell to a pixel, so any size is quick."""

import math
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter

from engine.prepare.specs import typed
from engine.support.arrays import Flags, Ints
from engine.support.wording import counted
from gui.plots.axis import Axis
from gui.plots.margin import Margin
from gui.plots.painting import Viewport, paint_cells, pen
from gui.plots.plot import Plot, worked
from gui.scene.colouring import Key, blend
from gui.scene.heat import Heat, HeatChoices, Side
from gui.scene.strips import cluster_strip, column_strip, default_strips
from gui.state import State

Part = TypeVar("Part")
CHOICES = "heatmap choices"
"""Their name among the options of the views."""
_FEWEST_IN_VIEW = 20


def heat_choices(state: State) -> HeatChoices:
    choices: HeatChoices = state.view_options.get(CHOICES, HeatChoices())
    return choices


class HeatmapPlot(Plot):
    fields = ("worked", "run_picture", "selection", "view_options")
    zooms = (True, True)
    downwards = True
    names_rows = True
    y_side = "right"
    key_place = "below"
    name_share = 0.44
    follows_size = True

    heat: Heat
    _band: tuple[float, float] | None = None

    def __init__(self, state: State, export_ratio: float | None = None) -> None:
        super().__init__(state, export_ratio)
        self.top_margin, self.left_margin = (Margin(self, on_top, self._choose) for on_top in (True, False))
        self.grid.addItem(self.top_margin, 0, 1)
        self.grid.addItem(self.left_margin, 1, 0)
        self.box.sigRangeChanged.connect(self._follow_zoom)

    @classmethod
    def applies(cls, state: State) -> bool:
        return state.run_picture is not None and worked(state, "heatmap") is not None

    def hold(self) -> None:
        assert self.state.run_picture is not None
        self.picture, self.heat = self.state.run_picture, worked(self.state, "heatmap")
        self._choices = heat_choices(self.state)
        self.rows_across = (
            self.heat.rows_across if self._choices.rows_across is None else self._choices.rows_across
        )

    def load(self) -> None:
        heat, dataset, rows = self.heat, self.picture.dataset, self.heat.rows.order
        wanted = default_strips(dataset) if self._choices.strips is None else self._choices.strips
        pairs = zip(dataset.table.columns, dataset.preparation.columns, strict=True)
        columns = [typed(column, spec) for column, spec in pairs if column.name in wanted]
        strips = [
            column_strip(each, dataset.rows[rows], at, self.look.grey) for at, each in enumerate(columns)
        ]
        strips.insert(0, cluster_strip(self.picture, rows))
        beside_rows, beside_features = self._by_side(self.top_margin, self.left_margin)
        beside_rows.show_side(heat.rows, strips)
        beside_features.show_side(heat.features, ())
        self.y_axis.least_room, self.x_axis.least_room = (
            self.top_margin.name_room(),
            self.left_margin.name_room(),
        )
        shades = self.signed_shades if heat.low == -heat.high else self.theme.shades
        self._palette = blend(shades, 256)
        title = (
            ("Distance" if dataset.preparation.matrix else "Value")
            if heat.scaling == "none"
            else "SD from mean"
        )
        self.key.show_key(Key(title, (), shades, heat.low, heat.high, tuple(strip.key for strip in strips)))
        flags = self.selected_rows(self.picture)
        self._selected = None if flags is None else np.flatnonzero(flags[rows])
        found, names = self._choices.found, heat.features.names
        self._found = names.index(found) if found in names and not self.exporting else None
        width, height = self._by_side(len(rows), len(heat.features.order))
        self.box.setLimits(
            xMin=-0.5,
            xMax=width - 0.5,
            yMin=-0.5,
            yMax=height - 0.5,
            minXRange=min(width, _FEWEST_IN_VIEW),
            minYRange=min(height, _FEWEST_IN_VIEW),
        )
        self.set_extent((-0.5, width - 0.5), (-0.5, height - 0.5))
        self._name_sides()

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        spans = self._by_side((view.left, view.right, view.width), (view.top, view.bottom, view.height))
        shades, *steps = self.heat.shades_for(
            *((high - low) / (room * view.pixel_ratio) for low, high, room in spans)
        )
        cuts = [
            slice(max(0, int((low + 0.5) // step)), min(count, math.ceil((high + 0.5) / step)))
            for (low, high, _), step, count in zip(spans, steps, shades.shape, strict=True)
        ]
        edges = [
            (cut.start * step - 0.5, cut.stop * step - 0.5) for cut, step in zip(cuts, steps, strict=True)
        ]
        cells = shades[*cuts]
        pixels = self._palette.take(cells.T if self.rows_across else cells)
        paint_cells(painter, self._area(view, *edges), pixels, view.pixel_ratio)
        rows, features = (span[:2] for span in spans)
        if self._selected is not None:
            self.veil_others(painter, view, self._selected, rows, self.rows_across)
        if self._band is not None:
            painter.fillRect(self._area(view, self._band, features), QColor(f"#50{self.theme.accent[1:]}"))
        if (found := self._found) is not None:
            painter.setPen(pen(self.theme.text, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(self._area(view, rows, (found - 0.5, found + 0.5)))

    def show_place(self, side: Side, place: int) -> None:
        """Zoom in until the name at `place` can be read."""
        across, view = (side is self.heat.rows) == self.rows_across, self.viewport_now()
        reach = (view.width if across else view.height) / (2.8 * self.text_font.pixelSize())
        (self.box.setXRange if across else self.box.setYRange)(place - reach, place + reach, padding=0)

    def describe(self, point: QPointF, view: Viewport) -> str:
        heat, (row, feature) = self.heat, self._cell_at(point, view)
        dataset, index, name = self.picture.dataset, heat.rows.order[row], heat.features.names[feature]
        shown = (*(self._choices.strips or default_strips(dataset)), name, name.rpartition(": ")[0])
        columns = (column for column in dataset.table.columns if column.name in shown)
        cells = (f"{column.name}: {column.text(dataset.rows[index]) or 'empty'}" for column in columns)
        return "\n".join(
            [f"{heat.rows.names[row]} · {self.picture.name(self.picture.labels[index])}", *cells]
        )

    def clicked(self, point: QPointF, view: Viewport) -> None:
        self._choose(self.heat.rows, np.array([self._cell_at(point, view)[0]]))

    def dragged(self, start: QPointF, point: QPointF, view: Viewport, finished: bool) -> bool:
        """A drag selects rows, unless the plot is zoomed in: then it pans, and selects with Shift."""
        shifted = QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
        if self._band is None and self.is_zoomed and not shifted:
            return False
        first, last = sorted(self._cell_at(end, view)[0] for end in (start, point))
        self._band = None if finished else (first - 0.5, last + 0.5)
        if finished:
            self._choose(self.heat.rows, np.arange(first, last + 1))
        return True

    def _by_side(self, first: Part, second: Part) -> tuple[Part, Part]:
        """Turns a pair for across and down into one for rows and features, and back."""
        return (first, second) if self.rows_across else (second, first)

    def _area(self, view: Viewport, rows: tuple[float, float], features: tuple[float, float]) -> QRectF:
        across, down = self._by_side(rows, features)
        return view.box(*across, *down)

    def _cell_at(self, point: QPointF, view: Viewport) -> tuple[int, int]:
        row, feature = self._by_side(round(view.data_x(point.x())), round(view.data_y(point.y())))
        rows, features = self.heat.shades[0, 0].shape
        return min(max(row, 0), rows - 1), min(max(feature, 0), features - 1)

    def _choose(self, side: Side, places: Ints | Flags) -> None:
        if side is self.heat.rows:
            self.select_rows(self.picture, side.order[places])

    def _follow_zoom(self) -> None:
        if self.is_current:
            self._name_sides()
            self.make_room()

    def _name_sides(self) -> None:
        view, heat = self.viewport_now(), self.heat
        axes = self._by_side(self.x_axis, self.y_axis)
        pitches = self._by_side(view.width / (view.right - view.left), view.height / (view.bottom - view.top))
        rows = counted(len(heat.rows.order), "row")
        rows = f"A sample of {rows}" if len(heat.rows.order) < len(self.picture.labels) else rows
        self._name_side(axes[0], heat.rows, pitches[0], rows, self.look.row_names)
        self._name_side(
            axes[1], heat.features, pitches[1], counted(len(heat.features.order), "feature"), None
        )

    def _name_side(self, axis: Axis, side: Side, pitch: float, title: str, wanted: bool | None) -> None:
        named = pitch >= (5.5 if self.exporting else 8) if wanted is None else wanted
        axis.shrink_names(pitch)
        title = title if not named or title.startswith("A sample") else ""
        axis.show_names(title, side.names.__getitem__, len(side.names) * named, upright=axis is self.x_axis)
