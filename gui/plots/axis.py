"""An axis with round numbers, or with the names of clusters, features or rows."""

import math
import re
from collections.abc import Callable
from functools import lru_cache

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPainterPath
from PySide6.QtWidgets import QStyleOptionGraphicsItem

from engine.support.wording import number_text
from gui.plots.lettering import CENTRE, LEFT, RIGHT, fitted, write_text
from gui.plots.painting import pen
from gui.scene.wrapping import in_lines
from gui.system.guard import reporting_errors
from gui.system.theme import Theme

_LONGEST_NAME = 30
"""In font sizes."""
_NARROWEST_NAME = 32
_SMALLEST_NAME = 4
_MOST_LINES = 4
_MEASURED = 100
_TICK = 4
_OVERHANG = 10
_REACH = 100
_REMARK = re.compile(r" \([^()]*\)$")


class Axis(pg.AxisItem):  # type: ignore[misc]
    cuts_in_middle = True
    """Names of columns and rows often differ only at their ends."""

    def __init__(self, side: str, font: QFont) -> None:
        self._name_of: Callable[[int], str] | None = None
        self._count, self._whole, self._upright, self._widest = 0, False, False, 0.0
        self.own_title = self.given_title = ""
        self.least_room, self.most_room = 0.0, math.inf
        self._text_of: Callable[[float, float], str] | None = None
        self.set_font(font)
        super().__init__(side)
        self.autoSIPrefix = False
        self.setFlag(self.GraphicsItemFlag.ItemUsesExtendedStyleOption)

    @property
    def _title(self) -> str:
        return self.given_title or self.own_title

    def set_font(self, font: QFont) -> None:
        self._font, self._metrics = font, QFontMetricsF(font)
        self._set_name_size(font.pixelSize())
        self._forget_ticks()

    def shrink_names(self, pitch: float) -> None:
        """Make the names small enough to stand `pitch` pixels apart, if they can still be read."""
        self._set_name_size(min(max(int(pitch), _SMALLEST_NAME), self._font.pixelSize()))

    def apply_theme(self, theme: Theme) -> None:
        self.setPen(pen(theme.line))
        self.setTextPen(pen(theme.muted))
        self._small_pen = pen(theme.text)  # small print needs all the contrast there is

    def show_numbers(
        self, title: str, whole: bool = False, text_of: Callable[[float, float], str] | None = None
    ) -> None:
        """`text_of` is given a value and the step between ticks."""
        if (self._name_of, self._whole, self.own_title, self._text_of) != (None, whole, title, text_of):
            self._name_of, self._whole, self._text_of = None, whole, text_of
            self._forget_ticks()
            self._set_title(title)

    def show_names(
        self, title: str, name_of: Callable[[int], str] = str, count: int = 0, upright: bool = False
    ) -> None:
        """Name the places 0 to `count` - 1, as many as fit."""
        self._name_of, self._count, self._upright = name_of, count, upright
        low, high = (
            self._places_in_view(*sorted(self.range)) if upright or count > _MEASURED else (0, count - 1)
        )
        some = range(low, high + 1, max(1, (high - low) // _MEASURED))
        self._widest = max(
            (self._name_metrics.horizontalAdvance(self._name(place)) for place in some), default=0
        )
        self._set_title(title)

    def make_room(self) -> None:
        """Reserve what the texts need now, so that the plot does not shift as it is panned."""
        line = self._metrics.height()
        if self.orientation == "bottom":
            texts = line * (self._name_of is None or self._count > 0)
            if self._name_of is not None and self._count:
                texts = self._widest if self._upright else line * self._lines_needed()
            self.setHeight(8 + max(texts + line * bool(self._title), self.least_room))
            return
        texts = self._widest
        if self._name_of is None:
            low, high = self.range
            texts = self._widest_number(low, high)
        self.setWidth(12 + max(texts + (line + 2) * bool(self._title), self.least_room))

    def tickValues(self, first: float, last: float, length: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((first, last))
        across = self.orientation == "bottom"
        if self._name_of is not None:
            room = (
                min(self._widest + 10, _NARROWEST_NAME) if across and not self._upright else self._name_pitch
            )
            step = max(1, math.ceil((high - low) * room / max(length, 1)))
            start, end = self._places_in_view(low, high)
            return [(step, list(range(start, end + 1, step)))]
        return self._round_ticks(low, high, length)

    def _forget_ticks(self) -> None:
        """Live frames keep their range, and would work out the same ticks each time."""
        self._round_ticks = lru_cache(4)(self._find_round_ticks)
        self._widest_number = lru_cache(1)(self._measure_numbers)

    def _measure_numbers(self, low: float, high: float) -> float:
        [(step, values)] = self.tickValues(low, high, 500)
        return max(map(self._metrics.horizontalAdvance, ["000", *self.tickStrings(values, 1, step)]))

    def _find_round_ticks(self, low: float, high: float, length: float) -> list[tuple[float, list[float]]]:
        line, across = self._metrics.height(), self.orientation == "bottom"
        longest = max(self.tickStrings([low, high], 1, (high - low) / 10), key=len)
        room = self._metrics.horizontalAdvance(longest) + 1.5 * line if across else 2.2 * line
        least = max((high - low) * room / max(length, 1), self._whole, 1e-300)
        unit = 10.0 ** math.floor(math.log10(least))
        size = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)
        return [(size, [size * n for n in range(math.ceil(low / size), math.floor(high / size) + 1)])]

    def tickStrings(self, values: list[float], scale: float, step: float) -> list[str]:
        if self._name_of is None:
            return [(self._text_of or number_text)(value, step) for value in values]
        return [self._name(int(value)) for value in values]

    @reporting_errors()
    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem | None = None, *rest: object) -> None:
        """Straight onto the device: pyqtgraph records a picture, which a file would rescale."""
        across = self.orientation == "bottom"
        length, depth = (self.width(), self.height()) if across else (self.height(), self.width())
        first, last = self.range if across else self.range[::-1]
        edge = depth if self.orientation == "left" else 0
        [(step, values)] = self.tickValues(first, last, length)
        places = [(value - first) / (last - first) * length for value in values]
        painter.setFont(self._font)
        painter.setPen(self.pen())
        painter.drawLine(QLineF(0, 0, length, 0) if across else QLineF(edge, 0, edge, length))
        for at in places:
            painter.drawLine(QLineF(at, 0, at, _TICK) if across else QLineF(abs(edge - _TICK), at, edge, at))
        if option is not None and self._is_only_touched(option.exposedRect):
            return
        is_small = self._name_of is not None and self._name_font.pixelSize() < self._font.pixelSize()
        painter.setPen(self._small_pen if is_small else self.textPen())
        painter.setFont(self._font if self._name_of is None else self._name_font)
        for at, text in zip(places, self.tickStrings(values, 1, step), strict=True):
            self._write_tick(painter, at, text)
        painter.setPen(self.textPen())
        painter.setFont(self._font)
        if not across:
            painter.translate(0, length)
            painter.rotate(-90)
        title = self._title
        if self._metrics.horizontalAdvance(title) > length + 20:  # half of "(16%)" would mislead
            title = _REMARK.sub("", title)
        title = fitted(self._metrics, title, length + 20)
        line = self._metrics.height()
        is_bare = self._name_of is not None and not self._count
        start = 0 if edge else _TICK if is_bare else depth - line
        write_text(painter, QRectF(-10, start, length + 20, line), CENTRE, title)

    def boundingRect(self) -> QRectF:
        return QRectF(self.rect()).adjusted(-_REACH, -12, _REACH, 12)

    def shape(self) -> QPainterPath:
        path = QPainterPath()
        path.addRect(self.rect())
        return path

    def _updateLabel(self) -> None:
        """pyqtgraph would lay out HTML for a label that is never shown."""
        self.update()

    def _is_only_touched(self, exposed: QRectF) -> bool:
        """A live frame repaints the plot area and a rim round it, which holds no text."""
        if self.orientation == "left":
            return bool(exposed.left() >= self.width() - _TICK)
        return (exposed.bottom() if self.orientation == "bottom" else exposed.right()) <= _TICK

    def _write_tick(self, painter: QPainter, at: float, text: str) -> None:
        line, gap = self._metrics.height(), _TICK + 3
        if self.orientation == "right":
            write_text(painter, QRectF(gap, at - line / 2, self.width() + _REACH, line), LEFT, text)
        elif self.orientation == "left":
            write_text(
                painter, QRectF(-_REACH, at - line / 2, self.width() + _REACH - gap, line), RIGHT, text
            )
        elif self._name_of is not None and self._upright:
            painter.rotate(-90)
            write_text(painter, QRectF(-gap - self.height(), at - line / 2, self.height(), line), RIGHT, text)
            painter.rotate(90)
        else:
            if self._name_of is not None:
                parts = [fitted(self._metrics, part, self._room_across) for part in self._lines_of(text)]
            else:
                fits = at + self._metrics.horizontalAdvance(text) / 2 <= self.width() + _OVERHANG
                parts = [text] if fits else []
            for below, part in enumerate(filter(None, parts)):
                write_text(
                    painter, QRectF(at - 2 * _REACH, _TICK + below * line, 4 * _REACH, line), CENTRE, part
                )

    def _lines_of(self, name: str) -> list[str]:
        room, most = self._room_across, min(self.most_room / self._metrics.height() - 1, _MOST_LINES)
        return in_lines(name, lambda text: self._metrics.horizontalAdvance(text) <= room, max(int(most), 2))

    def _lines_needed(self) -> int:
        some = range(0, self._count, max(1, self._count // _MEASURED))
        return max(len(self._lines_of(self._name(place))) for place in some)

    @property
    def _room_across(self) -> float:
        return float(max(self.width() / max(self._count, 1), _NARROWEST_NAME) - 4)

    def _places_in_view(self, low: float, high: float) -> tuple[int, int]:
        return max(0, math.ceil(low)), min(self._count - 1, math.floor(high))

    def _name(self, place: int) -> str:
        assert self._name_of is not None
        if self.orientation == "bottom" and not self._upright:
            return " ".join(self._name_of(place).split())
        longest = min(_LONGEST_NAME * self._font.pixelSize(), max(self.most_room, 2 * _NARROWEST_NAME))
        return fitted(self._name_metrics, self._name_of(place), longest, self.cuts_in_middle)

    def _set_name_size(self, pixels: int) -> None:
        self._name_font = QFont(self._font)
        self._name_font.setPixelSize(pixels)
        self._name_metrics, self._name_pitch = QFontMetricsF(self._name_font), pixels

    def _set_title(self, title: str) -> None:
        self.own_title = title
        self.update()
