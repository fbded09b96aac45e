"""Choosing the sections of the report. The choice is remembered for every later report."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QWidget

from gui.dialogs.base import Dialog
from gui.export.report import SECTIONS, USUAL_SECTIONS
from gui.system import preferences
from gui.widgets.basic import Paragraph

_KEY = "report/sections"
_REMARKS = {
    "rows": "typical, borderline and unusual",
    "stability": "clusters resamples of the rows, so it takes longer",
    "method": "with references",
}


def chosen_sections() -> tuple[str, ...]:
    stored = str(preferences.stored().value(_KEY, "")).split()
    return tuple(key for key in SECTIONS if key in stored) or USUAL_SECTIONS


class ReportDialog(Dialog):
    def __init__(self, parent: QWidget, then: Callable[[], object]) -> None:
        super().__init__(parent, "Report sections", "Save report…")
        self.boxes: dict[str, QCheckBox] = {}
        for key, title in SECTIONS.items():
            box = self.boxes[key] = QCheckBox(f"{title} ({_REMARKS[key]})" if key in _REMARKS else title)
            box.setChecked(key in chosen_sections())
            box.toggled.connect(lambda: self.accept_button.setEnabled(bool(self._ticked())))
        self.lay_out(Paragraph(text="Later reports have these sections too."), *self.boxes.values())
        self.accepted.connect(lambda: preferences.stored().setValue(_KEY, " ".join(self._ticked())))
        self.accepted.connect(then)

    def _ticked(self) -> list[str]:
        return [key for key, box in self.boxes.items() if box.isChecked()]
