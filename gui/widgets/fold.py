"""Content that stays out of the way until it is asked for."""

from html import escape
from itertools import accumulate

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QFormLayout, QVBoxLayout, QWidget

from gui.widgets.basic import Paragraph, stack
from gui.widgets.link import Disclosure

_SHORT_NOTES = 125
_MOST_NOTES = 40


def form_layout(parent: QWidget | None = None) -> QFormLayout:
    form = QFormLayout(parent)
    form.setContentsMargins(0, 0, 0, 0)
    form.setVerticalSpacing(5)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
    form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft)
    return form


class Fold(QWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self._content, self.toggle = QWidget(), Disclosure(title)
        self.form = form_layout(self._content)
        self.toggle.toggled.connect(self._content.setVisible)
        stack(QVBoxLayout(self), self.toggle, self._content).setSpacing(4)
        self._content.hide()


class NoteBox(Paragraph):
    """Shows the first few notes, and the rest on request."""

    def __init__(self, look: str = "note") -> None:
        self.notes: list[str] = []
        super().__init__(look)
        self._whole = False
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.linkActivated.connect(self._toggle)

    def list_notes(self, notes: list[str]) -> None:
        self.notes = notes = list(dict.fromkeys(filter(None, notes)))
        first = max(1, sum(length < _SHORT_NOTES for length in accumulate(map(len, notes))))
        texts = [escape(note) for note in notes[: _MOST_NOTES if self._whole else first]]
        text = "<br>".join(texts)
        colour = self.palette().color(self.foregroundRole()).name()
        link = "Less" if self._whole else f"{len(notes) - first:,}&nbsp;more"
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if len(notes) > first else Qt.FocusPolicy.NoFocus)
        self.say(text + f' <a href="#" style="color: {colour}">{link}</a>' * (len(notes) > first))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.notes:  # the link follows the theme
            self.list_notes(self.notes)

    def _toggle(self) -> None:
        self._whole = not self._whole
        self.list_notes(self.notes)
