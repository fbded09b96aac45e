"""An editor for each kind of parameter. Each tells of the user's edits, and can be shown a value."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QLocale, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QValidator, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPushButton, QSpinBox, QWidget

from engine.declaration import Parameter
from engine.wording import counted
from gui.dialogs.columns import ColumnPicker
from gui.state import State
from gui.widgets.choice import Choice

_LARGEST_WHOLE = 2**31 - 1


class WholeNumber(QSpinBox):
    """With `unset`, the step below the minimum, or an emptied box, stands for None."""

    edited = Signal(object)

    def __init__(self, name: str, minimum: float, maximum: float, unset: str = "") -> None:
        super().__init__()
        self.setRange(int(minimum) - bool(unset), int(min(maximum, _LARGEST_WHOLE)))
        self.setSpecialValueText(unset)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(70)
        self.valueChanged.connect(self._tell)

    def show_value(self, value: int | None) -> None:
        number = self.minimum() if value is None else value
        if number != self.value():
            with QSignalBlocker(self):
                self.setValue(number)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        if not text and self.specialValueText():
            return QValidator.State.Acceptable, text, position
        return super().validate(text, position)

    def valueFromText(self, text: str) -> int:
        return super().valueFromText(text) if text else self.minimum()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if self.value() == self.minimum() and self.specialValueText():
            QTimer.singleShot(0, self, self.selectAll)  # so that typing replaces "Automatic"

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _tell(self, value: int) -> None:
        self.edited.emit(None if self.specialValueText() and value == self.minimum() else value)


class Number(QLineEdit):
    """A text box, since a spin box would round a tiny Epsilon away."""

    def __init__(self, parameter: Parameter, edited: Callable[[Any], None]) -> None:
        super().__init__(placeholderText=parameter.unset)
        self.setMinimumWidth(70)
        self.textEdited.connect(lambda: edited(self._value()))

    def show_value(self, value: float | str | None) -> None:
        if value != self._value():
            self.setText(f"{value:.12g}" if isinstance(value, float | int) else value or "")

    def _value(self) -> float | str | None:
        """Text that is no number is handed on, for the parameter to refuse in its own words."""
        text = self.text().strip()
        for locale in (QLocale.c(), QLocale()):
            locale.setNumberOptions(QLocale.NumberOption.RejectGroupSeparator)
            number, is_valid = locale.toDouble(text)
            if is_valid:
                return float(number)
        return text or None


class Flag(QCheckBox):
    def show_value(self, value: bool) -> None:
        self.setChecked(value)


class Partitions(QPushButton):
    def __init__(self, parameter: Parameter, state: State, edited: Callable[[Any], None]) -> None:
        super().__init__()
        self._names: list[str] = []
        self.clicked.connect(partial(self._pick, parameter, state, edited))

    def show_value(self, value: list[str] | None) -> None:
        self._names = list(value or [])
        self.setText(f"{counted(len(value), 'column')}…" if value else "Choose columns…")

    def _pick(self, parameter: Parameter, state: State, edited: Callable[[Any], None]) -> None:
        if state.table is not None:
            picker = ColumnPicker(self.window(), parameter, state.table, self._names)
            picker.accepted.connect(lambda: edited(picker.names() or None))
            picker.open()


def editor_for(parameter: Parameter, state: State, edited: Callable[[Any], None]) -> Any:
    """A widget with a `show_value` method."""
    editor: QWidget
    if parameter.kind == "choice":
        unset = {None: parameter.unset} if parameter.unset else {}
        editor = Choice(parameter.label, {**unset, **parameter.choices}, edited)
    elif parameter.kind == "int":
        editor = WholeNumber(parameter.label, parameter.minimum, parameter.maximum, parameter.unset)
        editor.edited.connect(edited)
    elif parameter.kind == "flag":
        editor = Flag()
        editor.clicked.connect(edited)
    elif parameter.kind == "partitions":
        editor = Partitions(parameter, state, edited)
    else:
        editor = Number(parameter, edited)
    editor.setAccessibleName(parameter.label)
    return editor
