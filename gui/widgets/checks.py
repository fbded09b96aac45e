"""A note, with a button for each thing that can be done about it."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QWidget

from engine.support.notes import Note, Remedy
from gui.scene.direction import left_to_right
from gui.widgets.basic import Paragraph, button, menu_text, stack, styled
from gui.widgets.flow import Flow

_LEAST_TEXT_WIDTH = 300


class NoteLine(QFrame):
    """The buttons stand beside the sentence where there is room, and under it where there is not."""

    def __init__(
        self,
        note: Note,
        apply: Callable[[Remedy], object],
        show_rows: Callable[[Sequence[int]], object] | None = None,
        look: str = "",
    ) -> None:
        super().__init__()
        styled(self, look or ("note" if note.level == "check" else "info"))
        self.note, self.text = note, Paragraph("", note)
        self.text.setTextFormat(Qt.TextFormat.RichText)
        self.text.setText(_with_bold(left_to_right(note), note.column))
        self.buttons = {
            each.label: button(menu_text(each.label), partial(apply, each)) for each in note.remedies
        }
        if note.rows and show_rows is not None:
            name = "Show row" + "s" * (len(note.rows) > 1)
            self.buttons[name] = button(name, partial(show_rows, note.rows))
        self._offers = QWidget()
        Flow(self._offers).fill(self.buttons.values())
        self._layout = stack(QHBoxLayout(self), self.text, self._offers)
        self._layout.setContentsMargins(10, 5, 6, 5)
        self._layout.setStretch(0, 1)
        self._offers.setVisible(bool(self.buttons))

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_wide = self.width() > self._offers.sizeHint().width() + _LEAST_TEXT_WIDTH
        directions = QBoxLayout.Direction
        self._layout.setDirection(directions.LeftToRight if is_wide else directions.TopToBottom)
        self._layout.setAlignment(self._offers, Qt.AlignmentFlag.AlignVCenter)


def _with_bold(sentence: str, name: str) -> str:
    before, found, after = sentence.partition(name) if name else (sentence, "", "")
    if before[-1:].isalnum() or after[:1].isalnum():
        return escape(sentence)
    return f"{escape(before)}<b>{escape(found)}</b>{escape(after)}"
