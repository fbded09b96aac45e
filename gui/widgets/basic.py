"""Labels, buttons and cards. Labels show plain text, so a user's `a <b & c` stays as it is."""

import html
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gui.scene.direction import left_to_right
from gui.system.theme import RESOURCES, Theme

Widget = TypeVar("Widget", bound=QWidget)
GAP = 8


def styled(widget: Widget, look: str) -> Widget:
    """Give `widget` one of the looks of the style sheet."""
    if widget.property("look") != look:
        widget.setProperty("look", look)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            parts: list[QWidget] = [widget, *widget.findChildren(QLabel)]
            for each in parts:
                each.style().unpolish(each)
                each.style().polish(each)
    return widget


def label(text: str = "", look: str = "") -> QLabel:
    return styled(QLabel(text, textFormat=Qt.TextFormat.PlainText), look)


class Paragraph(QLabel):
    """Wrapped text that takes no room while it is empty."""

    def __init__(self, look: str = "muted", text: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        styled(self, look)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumWidth(60)  # a long file name must not widen the pane
        self.setText(text)
        if not text:
            self.hide()

    def say(self, text: str) -> None:
        self.setText(left_to_right(text))
        self.setVisible(bool(text))


class OneLine(QLabel):
    """Text that is cut short to fit, and whole in its tooltip. A change of it lays nothing out anew."""

    def __init__(self, text: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        styled(self, "muted")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.say(text)

    def say(self, text: str) -> None:
        self.whole_text = text
        self.setAccessibleName(text)
        self.setToolTip(tooltip(text) if text != self.text() else "")
        self.update()

    def text(self) -> str:
        return self.fontMetrics().elidedText(self.whole_text, Qt.TextElideMode.ElideRight, self.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.contentsRect(), self.alignment(), left_to_right(self.text()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.say(self.whole_text)


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML, so make it HTML that shows `text` as it is."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def menu_text(text: str) -> str:
    return text.replace("&", "&&")


@cache
def icon(name: str, theme: Theme) -> QIcon:
    """One of the line drawings in `resources/icons`, in the theme's colours."""
    drawing, made = (RESOURCES / "icons" / f"{name}.svg").read_text(encoding="utf-8"), QIcon()
    for mode, colour in ((QIcon.Mode.Normal, theme.text), (QIcon.Mode.Disabled, theme.faint)):
        picture = QPixmap()
        picture.loadFromData(drawing.replace("currentColor", colour).encode())
        made.addPixmap(picture, mode)
    return made


def button(text: str, action: Callable[[], object], look: str = "") -> QPushButton:
    made = styled(QPushButton(text), look)
    made.clicked.connect(lambda: action())
    return made


def quiet_button(text: str, help_text: str, action: Callable[[], object]) -> QToolButton:
    made = styled(QToolButton(), "quiet")
    made.setText(text)
    made.setToolTip(tooltip(help_text))
    made.setAccessibleName(text or help_text)
    made.clicked.connect(lambda: action())
    return made


def stack(layout: QBoxLayout, *parts: QWidget | QLayout | None, margin: int = 0) -> QBoxLayout:
    """Fill `layout`; None is empty space that stretches."""
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(GAP)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)
    return layout


def discard(*widgets: QWidget) -> None:
    """They go out of sight at once, and are deleted once any click on them has been dealt with."""
    for widget in widgets:
        widget.hide()
        widget.deleteLater()


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            discard(widget)


def row(*parts: QWidget | QBoxLayout | None) -> QBoxLayout:
    return stack(QHBoxLayout(), *parts)


def scrolling(*parts: QWidget | QLayout | None) -> QScrollArea:
    content = styled(QWidget(), "bare")
    stack(QVBoxLayout(content), *parts)
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


class Card(QFrame):
    """A titled white box. Controls go at the right of `header`, content in `body`."""

    def __init__(self, title: str, hint: str = "") -> None:
        super().__init__()
        styled(self, "card")
        self.setAccessibleName(title)
        self.title = label(title, "title")
        self.title.setMinimumHeight(self.fontMetrics().height() + 6)  # as tall as a control beside it
        self.hint = OneLine(hint)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.header = row(self.title)
        self.header.addWidget(self.hint, 1)
        self.body = stack(QVBoxLayout(self), self.header)
        self.body.setContentsMargins(12, 7, 12, 10)
        self.body.setSpacing(5)
