"""A plot with a level line that the user drags."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from gui.plots.painting import Viewport, pen
from gui.plots.plot import Plot

_GRIP = 9


class LevelPlot(Plot):
    level: float | None = None
    """Where the line rests; None if there is none."""
    _held_at: float | None = None

    @property
    def is_held(self) -> bool:
        return self._held_at is not None

    def level_moved(self, level: float) -> None:
        raise NotImplementedError

    def paint_level(self, painter: QPainter, view: Viewport, text: str) -> None:
        if self.level is None:
            return
        y = view.y(self.level if self._held_at is None else self._held_at)
        painter.setPen(pen(self.theme.text, 1.2, dashed=True))
        painter.drawLine(QLineF(0, y, view.width, y))
        width, height = painter.fontMetrics().horizontalAdvance(text) + 8, painter.fontMetrics().height()
        box = QRectF(view.width - width, y - height - 2 if y > height + 2 else y + 2, width, height)
        painter.fillRect(box, self.theme.card)
        self.write(painter, box, text, Qt.AlignmentFlag.AlignCenter)

    def dragged(self, start: QPointF, point: QPointF, view: Viewport, finished: bool) -> bool:
        if not self.is_held and not self._is_on_line(start, view):
            return False
        level = view.data_y(min(max(point.y(), 0), view.height))
        self._held_at = None if finished else level
        self.level_moved(level)
        return True

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self.box.mapFromScene(event.position())
        gripped = self.is_held or self._is_on_line(point, self.viewport_now())
        self.viewport().setCursor(Qt.CursorShape.SplitVCursor if gripped else Qt.CursorShape.ArrowCursor)
        super().mouseMoveEvent(event)

    def _is_on_line(self, point: QPointF, view: Viewport) -> bool:
        return self.level is not None and abs(view.y(self.level) - point.y()) <= _GRIP
