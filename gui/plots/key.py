"""The legend or colour bar. It has a column of its own, so it covers no data."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from engine.support.wording import number_text
from gui.plots.painting import paint_heat, paint_markers
from gui.scene.colouring import Key
from gui.system.guard import reporting_errors
from gui.system.theme import LIGHT

_MARGIN, _SYMBOL, _LONGEST_TEXT = 10, 16, 130
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute | Qt.AlignmentFlag.AlignVCenter


class KeyItem(pg.GraphicsWidget):  # type: ignore[misc]
    def __init__(self, font: QFont) -> None:
        super().__init__()
        self.theme = LIGHT
        self._key = Key()
        self._font, self._metrics = font, QFontMetricsF(font)
        self.setFixedWidth(0)

    def show_key(self, key: Key) -> None:
        self.update()
        if key == self._key:
            return
        self._key = key
        texts = self._bar_texts() if key.bar else [self._fitted(text) for text, _ in key.entries[:60]]
        widest = max((_SYMBOL + self._metrics.horizontalAdvance(text) for text in texts), default=0)
        widest = max(widest, self._metrics.horizontalAdvance(self._fitted(key.title)))
        self.setFixedWidth(widest and math.ceil(_MARGIN + widest + 4))

    @reporting_errors()
    def paint(self, painter: QPainter, *rest: object) -> None:
        painter.setFont(self._font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        line = self._metrics.height() + 2
        top = line * bool(self._key.title)
        self._write(painter, _MARGIN, line / 2, self._key.title)
        if self._key.bar:
            box = QRectF(_MARGIN, top + line / 2, 10, min(self.height() - top - line, 220))
            paint_heat(painter, box, np.linspace(1, 0, 128)[:, None], self._key.bar, 2)
            for text, y in zip(self._bar_texts(), (box.bottom(), box.center().y(), box.top()), strict=True):
                self._write(painter, _MARGIN + _SYMBOL, y, text)
            return
        entries, room = self._key.entries, max(1, int((self.height() - top) / line))
        shown = entries if len(entries) <= room else entries[: room - 1]
        for place, (text, marker) in enumerate(shown):
            y = top + (place + 0.5) * line
            paint_markers(painter, np.array([_MARGIN + 5.0]), np.array([y]), marker, 4.5)
            self._write(painter, _MARGIN + _SYMBOL, y, text)
        if len(shown) < len(entries):
            self._write(painter, _MARGIN, top + (room - 0.5) * line, f"+ {len(entries) - len(shown):,} more")

    def _bar_texts(self) -> list[str]:
        low, high = self._key.low, self._key.high
        return [number_text(value, (high - low) / 10) for value in (low, low / 2 + high / 2, high)]

    def _fitted(self, text: str) -> str:
        return self._metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, _LONGEST_TEXT)

    def _write(self, painter: QPainter, x: float, y: float, text: str) -> None:
        painter.setPen(QColor(self.theme.muted))
        painter.drawText(QRectF(x, y - 12, _LONGEST_TEXT + 10, 24), _LEFT, self._fitted(text))
