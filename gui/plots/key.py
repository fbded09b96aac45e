"""The legend and colour bar. By default they have a column of their own, and cover no data."""

import math
from dataclasses import dataclass, field

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from engine.support.wording import number_text
from gui.plots.lettering import LEFT, fitted, write_text
from gui.plots.painting import paint_heat, paint_markers, pen
from gui.scene.colouring import Key
from gui.scene.markers import Marker
from gui.system.guard import reporting_errors
from gui.system.theme import LIGHT

_MARGIN = 10
_LONGEST_TEXT, _LONGEST_IN_FILES = 12, 18
"""In font sizes."""
_MOST_LINES_BELOW = 5
_WIDEST_LINE = 8


@dataclass
class _Layout:
    texts: list[tuple[QPointF, str]] = field(default_factory=list)
    markers: list[tuple[QPointF, Marker]] = field(default_factory=list)
    bars: list[tuple[QRectF, tuple[str, ...]]] = field(default_factory=list)
    size: QSizeF = field(default_factory=lambda: QSizeF(0, 0))


class KeyItem(pg.GraphicsWidget):  # type: ignore[misc]
    def __init__(self, font: QFont, for_file: bool) -> None:
        super().__init__()
        self.theme, self.place = LIGHT, "right"
        self._key, self._layout, self._room = Key(), _Layout(), QSizeF()
        self._longest = _LONGEST_IN_FILES if for_file else _LONGEST_TEXT
        self.set_font(font)
        self.setFixedWidth(0)

    def set_font(self, font: QFont) -> None:
        self._font, self._metrics = font, QFontMetricsF(font)
        self._line = self._metrics.height() + 2

    def show_key(self, key: Key) -> None:
        if key != self._key:
            self._key, self._room = key, QSizeF()
        self.update()

    def make_room(self, room: QSizeF) -> None:
        """Lay the key out within `room`, and take the size that it needs."""
        if room == self._room:
            return
        self._room = room
        parts = [part for part in (self._key, *self._key.more) if part.entries or part.bar]
        if self.place == "none" or not parts:
            self._layout = _Layout()
        else:
            self._layout = (self._in_lines if self.place == "below" else self._in_column)(parts)
        size = self._layout.size
        self.setFixedWidth(math.ceil(size.width()))
        if self.place != "right":
            self.setFixedHeight(math.ceil(size.height()))

    @reporting_errors()
    def paint(self, painter: QPainter, *rest: object) -> None:
        painter.setFont(self._font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.place not in ("right", "below") and self._layout.texts:
            painter.setPen(pen(self.theme.line))
            painter.setBrush(QColor(f"#e6{self.theme.card[1:]}"))
            painter.drawRect(QRectF(QPointF(4, -2), self._layout.size))
        for box, shades in self._layout.bars:
            ramp = np.linspace(0, 1, 128)
            paint_heat(
                painter, box, ramp[::-1, None] if box.height() > box.width() else ramp[None], shades, 2
            )
        for at, marker in self._layout.markers:
            paint_markers(painter, np.array([at.x()]), np.array([at.y()]), marker, 0.28 * self._line)
        painter.setPen(QColor(self.theme.muted))
        for at, text in self._layout.texts:
            write_text(painter, QRectF(at.x(), at.y() - self._line, 4000, 2 * self._line), LEFT, text)

    def _in_column(self, parts: list[Key]) -> _Layout:
        """Several keys run on into a second column; what does not fit there is left out."""
        layout, line, height = _Layout(), self._line, self._room.height()
        left, top = float(_MARGIN), 0.0
        for part in parts:
            tall = (14 if len(parts) == 1 else 2.5) * line
            widths = [1.4 * line + self._metrics.horizontalAdvance(text) for text, _ in part.entries[:9]]
            in_one_line = part is not parts[0] and 0 < sum(widths) < _WIDEST_LINE * line
            lines = 1 if in_one_line else min(len(part.entries), 6)
            needed = line * bool(part.title) + (tall + line if part.bar else lines * line)
            if top and top + needed > height:
                if left > _MARGIN:
                    break
                left, top = layout.size.width() + _MARGIN, 0.0
            if part.title:
                layout.texts.append((QPointF(left, top + line / 2), self._fitted(part.title)))
                top += line
            if part.bar:
                box = QRectF(left, top + line / 2, 10, min(max(height - top - line, 2 * line), tall))
                layout.bars.append((box, part.bar))
                for text, y in zip(
                    _bar_texts(part), (box.bottom(), box.center().y(), box.top()), strict=True
                ):
                    layout.texts.append((QPointF(left + line, y), text))
                top = box.bottom() + line / 2
            entries = part.entries if in_one_line else _at_most(part, max(2, int((height - top) / line)))
            for at, (text, marker) in enumerate(entries):
                self._add(
                    layout, QPointF(left + sum(widths[:at]) * in_one_line, top + line / 2), text, marker
                )
                top += line * (not in_one_line)
            top += line * (0.2 + in_one_line)
            widest = max(at.x() + self._metrics.horizontalAdvance(text) for at, text in layout.texts)
            layout.size = QSizeF(widest + 4, max(top, layout.size.height()))
        return layout

    def _in_lines(self, parts: list[Key]) -> _Layout:
        layout, line, width = _Layout(), self._line, self._metrics.horizontalAdvance
        at, widest = QPointF(0, 0.8 * line), 0.0

        def take(length: float) -> QPointF:
            nonlocal at, widest
            if at.x() and at.x() + length > self._room.width():
                at = QPointF(0, at.y() + line)
            start, at = at, at + QPointF(length + line, 0)
            widest = max(widest, start.x() + length)
            return start

        for part in parts:
            if part.title:
                title = self._fitted(part.title) + ":"
                layout.texts.append((take(width(title) - line / 2), title))
            if part.bar:
                low, _, high = _bar_texts(part)
                start = take(width(low + high) + 6 * line + 8)
                box = QRectF(start.x() + width(low) + 4, start.y() - 5, 6 * line, 10)
                layout.bars.append((box, part.bar))
                layout.texts += [(start, low), (QPointF(box.right() + 4, start.y()), high)]
            most = max(2, int(_MOST_LINES_BELOW * self._room.width() / (7 * line) / len(parts)))
            for text, marker in _at_most(part, most):
                self._add(layout, take(line + width(self._fitted(text))), text, marker)
        layout.size = QSizeF(widest, at.y() + line / 2)
        return layout

    def _add(self, layout: _Layout, at: QPointF, text: str, marker: Marker | None) -> None:
        if marker is not None:
            layout.markers.append((at + QPointF(0.3 * self._line, 0), marker))
        layout.texts.append((at + QPointF(self._line * (marker is not None), 0), self._fitted(text)))

    def _fitted(self, text: str) -> str:
        return fitted(self._metrics, text, self._longest * self._font.pixelSize())


def _at_most(key: Key, count: int) -> list[tuple[str, Marker | None]]:
    if len(key.entries) <= count:
        return list(key.entries)
    return [*key.entries[: count - 1], (f"+ {len(key.entries) - count + 1:,} more", None)]


def _bar_texts(key: Key) -> list[str]:
    low, high = key.low, key.high
    return [number_text(value, (high - low) / 10) for value in (low, low / 2 + high / 2, high)]
