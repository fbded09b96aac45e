"""Content that stays out of the way until it is asked for."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QFrame, QToolButton, QVBoxLayout, QWidget

from gui.widgets.basic import Paragraph, quiet_button, stack, styled

_SHORT_NOTES = 170


def form_layout(parent: QWidget | None = None) -> QFormLayout:
    form = QFormLayout(parent)
    form.setContentsMargins(0, 0, 0, 0)
    form.setVerticalSpacing(5)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft)
    return form


class Fold(QWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self._title, self._content = title, QWidget()
        self.form = form_layout(self._content)
        self.toggle = styled(QToolButton(), "fold")
        self.toggle.setCheckable(True)
        self.toggle.setAccessibleName(title)
        self.toggle.toggled.connect(self._unfold)
        stack(QVBoxLayout(self), self.toggle, self._content).setSpacing(4)
        self._unfold(False)

    def _unfold(self, unfolded: bool) -> None:
        self.toggle.setText(f"{'▾' if unfolded else '▸'} {self._title}")
        self._content.setVisible(unfolded)


class NoteBox(QFrame):
    """Shows the first few notes, and the rest on request."""

    def __init__(self, look: str = "note") -> None:
        super().__init__()
        styled(self, look)
        self._notes: list[str] = []
        self._whole = False
        self.text = Paragraph("")
        self._more = quiet_button("More", "", self._toggle)
        layout = stack(QVBoxLayout(self), self.text, margin=7)
        layout.setSpacing(0)
        layout.addWidget(self._more, alignment=Qt.AlignmentFlag.AlignRight)
        self.hide()

    def say(self, notes: list[str]) -> None:
        self._notes = notes = list(dict.fromkeys(filter(None, notes)))
        first = max(
            [1, *(count for count in range(len(notes) + 1) if len(" ".join(notes[:count])) < _SHORT_NOTES)]
        )
        self.text.say("\n".join(notes[:40]) if self._whole else " ".join(notes[:first]))
        self._more.setText("Less" if self._whole else f"{len(notes) - first} more")
        self._more.setVisible(len(notes) > first)
        self.setVisible(bool(notes))

    def _toggle(self) -> None:
        self._whole = not self._whole
        self.say(self._notes)
