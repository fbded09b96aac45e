"""An editor for each kind of parameter. Each tells of the user's edits, and can be shown a value."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QPushButton, QVBoxLayout, QWidget

from engine.declaration import Parameter
from engine.errors import InputError
from engine.support.wording import counted
from engine.tables.table import Table
from gui.dialogs.columns import TickDialog
from gui.widgets.basic import Paragraph, stack
from gui.widgets.choice import Choice
from gui.widgets.whole_number import WholeNumber, typed_number


class Number(QLineEdit):
    """A text box, since a spin box would round a tiny Epsilon away."""

    def __init__(self, parameter: Parameter, edited: Callable[[Any], object]) -> None:
        super().__init__(placeholderText=parameter.unset)
        self.setMinimumWidth(70)
        self.textEdited.connect(lambda: edited(self._value()))

    def show_value(self, value: float | str | None) -> None:
        if value != self._value():
            self.setText(f"{value:.12g}" if isinstance(value, float | int) else value or "")

    def _value(self) -> float | str | None:
        """Text that is no number is handed on, for the parameter to refuse in its own words."""
        number = typed_number(self.text())
        return self.text().strip() or None if number is None else number


class Flag(QCheckBox):
    def __init__(self, edited: Callable[[Any], object]) -> None:
        super().__init__()
        self.clicked.connect(lambda: edited(self.isChecked()))

    def show_value(self, value: bool) -> None:
        self.setChecked(value)


class Several(QWidget):
    """A tick box for each choice. The value is the ticked ones, joined by commas."""

    def __init__(self, parameter: Parameter, edited: Callable[[Any], object]) -> None:
        super().__init__()
        self._parameter, self._edited = parameter, edited
        self.boxes = {value: QCheckBox(text) for value, text in parameter.choices.items()}
        unset = Paragraph(text=parameter.unset and f"None ticked: {parameter.unset}")
        stack(QVBoxLayout(self), *self.boxes.values(), unset).setSpacing(2)
        for box in self.boxes.values():
            box.clicked.connect(self._tell)
        self.setFocusProxy(next(iter(self.boxes.values())))

    def show_value(self, value: object) -> None:
        with suppress(InputError):
            value = self._parameter.checked(value)
        for name, box in self.boxes.items():
            box.setChecked(name in str(value).split(","))

    def _tell(self) -> None:
        ticked = ",".join(name for name, box in self.boxes.items() if box.isChecked())
        self._edited(ticked or (None if self._parameter.unset else ""))


class Partitions(QPushButton):
    def __init__(
        self, parameter: Parameter, table: Callable[[], Table | None], edited: Callable[[Any], object]
    ) -> None:
        super().__init__()
        self._names: list[str] = []
        self.clicked.connect(partial(self._pick, parameter, table, edited))

    def show_value(self, value: list[str] | None) -> None:
        self._names = list(value or [])
        self.setText(f"{counted(len(value), 'column')}…" if value else "Choose columns…")

    def _pick(
        self, parameter: Parameter, table: Callable[[], Table | None], edited: Callable[[Any], object]
    ) -> None:
        if (shown := table()) is not None:
            names = [column.name for column in shown.columns]
            picker = TickDialog(self.window(), parameter.label, parameter.help, names, self._names)
            picker.accepted.connect(lambda: edited(picker.names() or None))
            picker.open()


def options_of(parameter: Parameter) -> dict[object, str]:
    unset: dict[object, str] = {None: parameter.unset} if parameter.unset else {}
    return unset | dict(parameter.choices.items())


def editor_for(
    parameter: Parameter, table: Callable[[], Table | None], edited: Callable[[Any], object]
) -> Any:
    """A widget with a `show_value` method."""
    editor: QWidget
    if parameter.kind == "choice":
        editor = Choice(parameter.label, options_of(parameter), edited)
    elif parameter.kind == "choices":
        editor = Several(parameter, edited)
    elif parameter.kind == "int":
        editor = WholeNumber(parameter.label, parameter.minimum, parameter.maximum, parameter.unset)
        editor.edited.connect(edited)
    elif parameter.kind == "flag":
        editor = Flag(edited)
    elif parameter.kind == "partitions":
        editor = Partitions(parameter, table, edited)
    else:
        editor = Number(parameter, edited)
    editor.setAccessibleName(parameter.label)
    return editor
