"""A button that looks like text, lines up with the text around it, and can wrap."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette, QPen
from PySide6.QtWidgets import QAbstractButton, QVBoxLayout

from gui.scene.direction import left_to_right
from gui.widgets.basic import label, stack, tooltip


class Link(QAbstractButton):
    def __init__(
        self, text: str, help_text: str, action: Callable[[], object], look: str = "link", wraps: bool = False
    ) -> None:
        super().__init__()
        self._label = label(look=look)
        self._label.setWordWrap(wraps)
        self._label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        stack(QVBoxLayout(self), self._label).setContentsMargins(0, 2, 0, 2)
        self.setText(text)
        self.setToolTip(tooltip(help_text))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(lambda: action())

    def text(self) -> str:
        return self.accessibleName()

    def setText(self, text: str) -> None:
        self.setAccessibleName(text)
        self._label.setText(left_to_right(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.hasFocus() or (self.underMouse() and self.isEnabled()):
            width, line = self.fontMetrics().horizontalAdvance(self.text()), self.height() - 1
            with QPainter(self) as painter:
                painter.setPen(QPen(self.palette().color(QPalette.ColorRole.Link), 1 + self.hasFocus()))
                painter.drawLine(0, line, width, line)


class Disclosure(Link):
    """Shows by its arrow whether what it stands over is unfolded."""

    def __init__(self, title: str, help_text: str = "", look: str = "muted") -> None:
        super().__init__(f"▸ {title}", help_text, lambda: None, look)
        self.setCheckable(True)
        self.toggled.connect(lambda is_open: self.setText(f"{'▾' if is_open else '▸'} {title}"))
