"""What every plot shares: axes, a key, zooming, tooltips and a canvas to paint on."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pkgutil import resolve_name
from typing import Any, ClassVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QGuiApplication, QHelpEvent, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QToolTip

from engine.analysis.palette import PALETTE
from engine.support.arrays import Array, Ints
from gui.plots.axis import Axis
from gui.plots.key import KeyItem
from gui.plots.lettering import write_text
from gui.plots.painting import Viewport, paint_cells
from gui.scene.colours import GREY_SHADES, SIGNED_COLOURS
from gui.scene.look import Look
from gui.scene.picture import Picture
from gui.scene.registry import VIEWS
from gui.scene.view import View
from gui.state import State
from gui.system.guard import reporting_errors
from gui.system.theme import LIGHT, Theme
from gui.widgets.basic import tooltip

Span = tuple[float, float]

_ROOM_FOR_NAMES = 520
_PAPER = replace(LIGHT, muted=LIGHT.text, line=LIGHT.faint)
_GREY_PAPER = replace(
    _PAPER, text="#111111", muted="#111111", line="#808080", faint="#909090", shades=GREY_SHADES
)


class Plot(pg.GraphicsView):  # type: ignore[misc]
    """A subclass says when it `applies`, takes what it needs in `load`, and draws it in `paint_data`."""

    view: ClassVar[View]
    title: ClassVar[str]
    """That of its view, if it is in the registry."""
    fields: ClassVar[tuple[str, ...]]
    """The fields of the state that it shows."""
    zooms: ClassVar[tuple[bool, bool]] = (False, False)
    downwards: ClassVar[bool] = False
    names_rows: ClassVar[bool] = False
    """It obeys `Look.row_names`."""
    y_side: ClassVar[str] = "left"
    key_place: ClassVar[str] = "right"
    """In a file, unless the user chooses another."""
    name_share: ClassVar[float] = 0.28
    """How much of its width the names at its side may take."""
    follows_size: ClassVar[bool] = False
    """What it loads depends on its size."""

    rows_selected = Signal(object)
    """With a flag for each row of the table, or None."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        named = (view for view in VIEWS.values() if view.plot == f"{cls.__module__}:{cls.__name__}")
        if view := vars(cls).get("view") or next(named, None):
            cls.view, cls.title = view, view.title

    def __init__(self, state: State, export_ratio: float | None = None) -> None:
        """With `export_ratio`, the plot is a white copy for a file, with that many pixels to one."""
        super().__init__()
        self.state, self._export_ratio = state, export_ratio
        self.exporting = export_ratio is not None
        self.theme: Theme = LIGHT
        self.look = Look()
        self._loaded, self._themed, self._is_fitted = False, False, True
        self._whole_view: tuple[Span, Span] = ((0, 1), (0, 1))
        self.text_font = QFont(QGuiApplication.font())
        self.text_font.setPixelSize(11 if self.exporting else self.fontInfo().pixelSize())
        self.box = _Box(self)
        self.box.setMouseEnabled(*self.zooms)
        self.box.invertY(self.downwards)
        self.box.sigResized.connect(self._keep_fitted)
        self.box.sigRangeChangedManually.connect(lambda: setattr(self, "_is_fitted", False))
        self.canvas = _Canvas(self)
        self.x_axis = Axis("bottom", self.text_font)
        self.y_axis = Axis(self.y_side, self.text_font)
        self.key = KeyItem(self.text_font, self.exporting)
        self._lay_out()
        self.setAccessibleName(self.title)
        self.setMinimumSize(120, 90)
        self.setViewportUpdateMode(self.ViewportUpdateMode.BoundingRectViewportUpdate)
        if not self.exporting:  # live frames leave the card behind as it is
            self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    @classmethod
    def applies(cls, state: State) -> bool:
        raise NotImplementedError

    def hold(self) -> None:
        """Keep what `load` and `paint_data` share: the state may move on between the two."""

    def load(self) -> None:
        raise NotImplementedError

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        raise NotImplementedError

    def describe(self, point: QPointF, view: Viewport) -> str:
        """The tooltip at `point`, in pixels of the plot area."""
        return ""

    def clicked(self, point: QPointF, view: Viewport) -> None:
        pass

    def dragged(self, start: QPointF, point: QPointF, view: Viewport, finished: bool) -> bool:
        """Whether the drag was used; if not, it pans."""
        return False

    def dress(self, look: Look) -> None:
        """Call it once, before the first `refresh` of a copy for a file."""
        self.look = look
        self.text_font.setPixelSize(round(look.font_points * 96 / 72))
        for part in (self.x_axis, self.y_axis, self.key):
            part.set_font(self.text_font)
        self.x_axis.given_title, self.y_axis.given_title = look.x_name, look.y_name
        self.key.place = place = look.key_place or self.key_place
        if place != "right":
            self.grid.removeItem(self.key)
        if place == "below":
            self.grid.addItem(self.key, 3, 0, 1, 3)
            self.grid.layout.setAlignment(self.key, Qt.AlignmentFlag.AlignHCenter)
        elif place != "right":
            self.key.setParentItem(self.box)
            self.key.setZValue(1)

    def follow_state(self) -> None:
        self.state.watch_while_shown(self, self.refresh, "theme", *self.fields)

    def refresh(self) -> None:
        theme = self.state.theme if not self.exporting else _GREY_PAPER if self.look.grey else _PAPER
        if theme is not self.theme or not self._themed:
            self.theme = self.key.theme = theme
            self._themed = True
            self.setBackground(theme.card)
            self.x_axis.apply_theme(theme)
            self.y_axis.apply_theme(theme)
        self._loaded, self._had_room = False, self.has_room_for_names
        self.x_axis.most_room, self.y_axis.most_room = 0.28 * self.height(), self.name_share * self.width()
        if self.applies(self.state):
            self.hold()
            self.load()
            self._loaded = True
            self.make_room()
        self.canvas.update()

    def make_room(self) -> None:
        self.x_axis.make_room()
        self.y_axis.make_room()
        self.key.make_room(QSizeF(self.width() - 20, self.height() - self.x_axis.minimumHeight() - 12))
        parts = (self.x_axis.height(), self.y_axis.width(), self.key.width())
        wanted = (self.x_axis.minimumHeight(), self.y_axis.minimumWidth(), self.key.minimumWidth())
        if parts != wanted or self.exporting:
            self.grid.layout.invalidate()  # left to the event loop, a first picture can miss it
            self.grid.layout.activate()
            self.x_axis.make_room()  # how many lines its names take is known only now
            self.grid.layout.activate()
        if self.key.parentItem() is self.box:
            spare, place = self.box.size() - self.key.minimumSize(), self.key.place
            self.key.setPos(
                (spare.width() - 8) * ("right" in place), spare.height() - 4 if "bottom" in place else 6
            )

    def layers(self) -> list[tuple[QPointF, Callable[[QPainter], None]]]:
        """What paints each part, and where, with no help from the scene."""
        view = self.viewport_now()

        def paint_area(painter: QPainter) -> None:
            painter.setClipRect(QRectF(0, 0, view.width, view.height))
            self.canvas.paint_view(painter, view)

        parts = [*(item for item in self.grid.items if item not in (self.box, self.key)), self.key]
        area = [(self.box.scenePos(), paint_area)] if self.is_current else []
        return [*area, *((part.scenePos(), part.paint) for part in parts)]

    def set_extent(self, x: Span, y: Span, padding: tuple[float, float] = (0, 0)) -> None:
        """Say what the whole plot spans. The user's zoom stays until that changes."""
        whole = (_padded(x, padding[0]), _padded(y, padding[1]))
        if whole != self._whole_view:
            self._whole_view = whole
            self.fit()

    def fit(self) -> None:
        self.box.setRange(xRange=self._whole_view[0], yRange=self._whole_view[1], padding=0)
        self._is_fitted = True

    def _keep_fitted(self) -> None:
        """With fixed proportions, each change of size would otherwise show a little more, or less."""
        if self._is_fitted and self.box.state["aspectLocked"]:
            self.fit()

    def viewport_now(self) -> Viewport:
        (left, right), (low, high) = self.box.viewRange()
        top, bottom = (low, high) if self.downwards else (high, low)
        size, ratio = self.box.size(), self._export_ratio or self.devicePixelRatioF()
        edges = (float(left), float(right), float(top), float(bottom))
        return Viewport(*edges, max(size.width(), 1), max(size.height(), 1), ratio, self.exporting)

    def selected_rows(self, picture: Picture) -> Array | None:
        """A flag for each row of the picture, if any row of the table is selected."""
        selection = self.state.selection
        return (
            None
            if selection is None or (self.exporting and not self.look.selection)
            else selection[picture.dataset.rows]
        )

    def select_rows(self, picture: Picture, rows: Array) -> None:
        """Select rows of the picture. Ctrl adds them to the selection."""
        selection = np.zeros(picture.dataset.table.row_count, np.bool_)
        selection[picture.dataset.rows[rows]] = True
        adding = QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier
        if adding and self.state.selection is not None:
            selection |= self.state.selection
        self.rows_selected.emit(selection if selection.any() else None)

    def veil_others(self, painter: QPainter, view: Viewport, places: Ints, span: Span, across: bool) -> None:
        """Fade all but `places`, of those that `span` the plot. Each keeps at least a pixel."""
        (low, high), count = span, math.ceil(view.width if across else view.height)
        starts, ends = ((places + edge - low) * (count / (high - low)) for edge in (-0.5, 0.5))
        changes = np.bincount(np.floor(starts).clip(0, count).astype(int), minlength=count + 1)
        changes -= np.bincount(np.ceil(ends).clip(0, count).astype(int), minlength=count + 1)
        veil = np.where(changes.cumsum()[:-1] > 0, 0, QColor(self.theme.card).rgba()).astype(np.uint32)
        painter.setOpacity(0.7)
        whole = QRectF(0, 0, view.width, view.height)
        paint_cells(painter, whole, veil[None] if across else veil[:, None], view.pixel_ratio)
        painter.setOpacity(1)

    def write(self, painter: QPainter, box: QRectF, text: str, align: Qt.AlignmentFlag) -> None:
        painter.setPen(QColor(self.theme.text))
        write_text(painter, box, align, text)

    @property
    def ink(self) -> str:
        """For marks that belong to no cluster."""
        return self.theme.text if self.look.grey else PALETTE[0]

    @property
    def signed_shades(self) -> tuple[str, ...]:
        """From far below the middle to far above it."""
        return ("#ffffff", "#bebebe", "#111111") if self.look.grey else SIGNED_COLOURS

    @property
    def has_room_for_names(self) -> bool:
        """If not, clusters go by their numbers."""
        return self.exporting or bool(self.width() >= _ROOM_FOR_NAMES)

    @property
    def is_zoomed(self) -> bool:
        spans = np.diff(self.box.viewRange()) / np.diff(self._whole_view)
        return bool((spans < 0.999).any())

    @property
    def is_current(self) -> bool:
        return self._loaded and self.applies(self.state)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is None or not self._loaded:
            return
        if self.follows_size or self._had_room != self.has_room_for_names:
            self.refresh()
        else:
            self.make_room()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            point = self.box.mapFromScene(self.mapToScene(event.pos()))
            inside = self.is_current and self.box.rect().contains(point)
            with reporting_errors():
                text = self.describe(point, self.viewport_now()) if inside else ""
                QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return bool(super().viewportEvent(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Plus and minus zoom, the arrows pan, and Home fits."""
        key, view = Qt.Key, self.viewport_now()
        zooms = {key.Key_Plus: 0.8, key.Key_Equal: 0.8, key.Key_Minus: 1.25}
        steps = {key.Key_Left: (-1, 0), key.Key_Right: (1, 0), key.Key_Up: (0, 1), key.Key_Down: (0, -1)}
        pressed = key(event.key())
        self._is_fitted &= pressed not in (*zooms, *steps)
        if pressed in zooms:
            self.box.scaleBy([zooms[pressed] if free else 1 for free in self.zooms])
        elif pressed in steps:
            across, up = (step * free / 10 for step, free in zip(steps[pressed], self.zooms, strict=True))
            self.box.translateBy(x=across * (view.right - view.left), y=up * (view.top - view.bottom))
        elif pressed == key.Key_Home:
            self.fit()
        else:
            event.ignore()

    def _lay_out(self) -> None:
        """The first line, and the first column if the names are at the right, are free for margins."""
        grid = self.grid = pg.GraphicsLayout()
        grid.setContentsMargins(2, 8, 10, 3)
        grid.setSpacing(0)
        for item, line, column in (
            (self.y_axis, 1, 0 if self.y_side == "left" else 2),
            (self.box, 1, 1),
            (self.x_axis, 2, 1),
        ):
            grid.addItem(item, line, column)
        grid.addItem(self.key, 0, 3, 2, 1)
        self.x_axis.linkToView(self.box)
        self.y_axis.linkToView(self.box)
        self.setCentralItem(grid)


@cache
def kind_of(view: View) -> type[Plot]:
    """Where several views name one class, each gets a subclass that knows which it is."""
    kind: type[Plot] = resolve_name(view.plot)
    return kind if kind.view is view else type(kind.__name__, (kind,), {"view": view})


def plots_of(state: State) -> list[View]:
    """The views that can be drawn now."""
    return [view for view in VIEWS.values() if view.plot and kind_of(view).applies(state)]


def worked(state: State, name: str) -> Any:
    """What the `work` of a view made of the run in sight; None until that is done."""
    done = state.worked.get(name)
    return done.answer if done is not None and done.is_of(state.run) else None


def _padded(span: Span, share: float) -> Span:
    low, high = span
    margin = (high - low) * share if high > low else abs(low) * 0.05 or 1
    return low - margin, high + margin


class _Box(pg.ViewBox):  # type: ignore[misc]
    """Offers the left button to the plot before it pans."""

    def __init__(self, plot: Plot) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self._plot = plot
        self.disableAutoRange()

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        if any(self._plot.zooms):
            super().wheelEvent(event, axis)
        else:
            event.ignore()  # the page scrolls

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._plot.is_current:
            event.accept()
            if event.double():
                self._plot.fit()
            else:
                self._plot.clicked(event.pos(), self._plot.viewport_now())

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        plot = self._plot
        offered = axis is None and event.button() == Qt.MouseButton.LeftButton and plot.is_current
        if offered and plot.dragged(
            event.buttonDownPos(), event.pos(), plot.viewport_now(), event.isFinish()
        ):
            event.accept()
            plot.canvas.update()
        else:
            super().mouseDragEvent(event, axis)


class _Canvas(pg.GraphicsWidget):  # type: ignore[misc]
    """Covers the plot area, in pixels."""

    def __init__(self, plot: Plot) -> None:
        super().__init__(plot.box)
        self._plot = plot
        plot.box.sigResized.connect(self._cover)
        plot.box.sigRangeChanged.connect(self._cover)

    def _cover(self) -> None:
        self.resize(self._plot.box.size())
        self.update()

    def paint(self, painter: QPainter, *rest: object) -> None:
        if self._plot.is_current:
            with reporting_errors():
                self.paint_view(painter, self._plot.viewport_now())

    def paint_view(self, painter: QPainter, view: Viewport) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self._plot.text_font)
        self._plot.paint_data(painter, view)
