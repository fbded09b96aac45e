"""An axis with round numbers, or with the names of clusters, features or rows."""

import html
import math
from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from engine.analysis.wording import number_text
from gui.plots.painting import pen
from gui.theme import Theme

_LONGEST_NAME = 130


class Axis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, side: str, font: QFont, exporting: bool) -> None:
        self._name_of: Callable[[int], str] | None = None
        self._count, self._whole, self._upright, self._widest = 0, False, False, 0.0
        self._font, self._metrics, self._exporting = font, QFontMetricsF(font), exporting
        super().__init__(side, maxTickLength=4)
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=font, tickTextOffset=4, tickAlpha=255, hideOverlappingLabels=False)
        self.label.setFont(font)

    def apply_theme(self, theme: Theme) -> None:
        self.setPen(pen(theme.line))
        self.setTextPen(pen(theme.muted))

    def show_numbers(self, title: str, whole: bool = False) -> None:
        self._name_of, self._whole = None, whole
        self._set_title(title)

    def show_names(
        self, title: str, name_of: Callable[[int], str] = str, count: int = 0, upright: bool = False
    ) -> None:
        """Name the places 0 to `count` - 1, as many as fit."""
        self._name_of, self._count, self._upright = name_of, count, upright
        low, high = self._places_in_view(*sorted(self.range)) if upright else (0, count - 1)
        some = range(low, high + 1, max(1, (high - low) // 100))
        self._widest = max((self._metrics.horizontalAdvance(self._name(place)) for place in some), default=0)
        self._set_title(title)

    def make_room(self) -> None:
        """Reserve what the texts need now, so that the plot does not shift as it is panned."""
        line = self._metrics.height()
        if self.orientation == "bottom":
            texts = line * (self._name_of is None or self._count > 0)
            texts = self._widest if self._name_of and self._upright else texts
            self.setHeight(texts + 8 + line * bool(self.labelText))
            return
        texts = self._widest
        if self._name_of is None:
            low, high = self.range
            [(step, values)] = self.tickValues(low, high, 500)
            texts = max(map(self._metrics.horizontalAdvance, ["000", *self.tickStrings(values, 1, step)]))
        self.setWidth(texts + 12 + (line + 2) * bool(self.labelText))

    def tickValues(self, first: float, last: float, length: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((first, last))
        across = self.orientation == "bottom"
        line = self._metrics.height()
        if self._name_of is not None:
            room = self._widest + 10 if across and not self._upright else line - 2
            step = max(1, math.ceil((high - low) * room / max(length, 1)))
            start, end = self._places_in_view(low, high)
            return [(step, list(range(start, end + 1, step)))]
        longest = max(self.tickStrings([low, high], 1, (high - low) / 10), key=len)
        room = self._metrics.horizontalAdvance(longest) + 1.5 * line if across else 2.2 * line
        least = max((high - low) * room / max(length, 1), self._whole, 1e-300)
        unit = 10.0 ** math.floor(math.log10(least))
        size = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)
        return [(size, [size * n for n in range(math.ceil(low / size), math.floor(high / size) + 1)])]

    def tickStrings(self, values: list[float], scale: float, step: float) -> list[str]:
        if self._name_of is None:
            return [number_text(value, step) for value in values]
        return [self._name(int(value)) for value in values]

    def generateDrawSpecs(self, painter: QPainter) -> Any:
        specs = super().generateDrawSpecs(painter)
        if specs is not None and self._name_of is not None and self._upright:
            low, high = sorted(self.range)
            [(_, places)] = self.tickValues(low, high, self.size().width())
            across = self.size().width() / (high - low)
            texts = [((place - low) * across, self._name(int(place))) for place in places]
            return (*specs[:2], texts)
        return specs

    def drawPicture(self, painter: QPainter, line: Any, ticks: Any, texts: Any) -> None:
        upright = self._name_of is not None and self._upright
        super().drawPicture(painter, line, ticks, [] if upright else texts)
        if upright:
            painter.rotate(-90)
            flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            for x, text in texts:
                painter.drawText(QRectF(-7 - 2 * _LONGEST_NAME, x - 10, 2 * _LONGEST_NAME, 20), flags, text)

    def paint(self, painter: QPainter, *rest: object) -> None:
        """Straight onto the device: pyqtgraph's recorded picture would be rescaled in a file."""
        painter.setFont(self._font)
        if specs := self.generateDrawSpecs(painter):
            self.drawPicture(painter, *specs)

    def _places_in_view(self, low: float, high: float) -> tuple[int, int]:
        return max(0, math.ceil(low)), min(self._count - 1, math.floor(high))

    def _name(self, place: int) -> str:
        assert self._name_of is not None
        text = " ".join(self._name_of(place).split())
        longest = _LONGEST_NAME * (0.6 if self._upright else 1)
        return self._metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, longest)

    def _set_title(self, title: str) -> None:
        title = html.escape(self._metrics.elidedText(title, Qt.TextElideMode.ElideRight, 320))
        if title != self.labelText:
            self.setLabel(title)
        self.update()
