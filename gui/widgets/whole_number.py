"""A box for a whole number."""

from PySide6.QtCore import QLocale, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QValidator, QWheelEvent
from PySide6.QtWidgets import QSpinBox, QToolTip

_LARGEST_WHOLE = 2**31 - 1
_MARKS = {"\N{ARABIC DECIMAL SEPARATOR}": ".", "\N{FULLWIDTH FULL STOP}": ".", "\N{MINUS SIGN}": "-"}


def plain_digits(text: str) -> str:
    """With the digits of any script as 0 to 9."""
    return "".join(str(int(each)) if each.isdecimal() else _MARKS.get(each, each) for each in text)


def typed_number(text: str) -> float | None:
    """With a point, or with the user's own decimal mark."""
    for locale in (QLocale.c(), QLocale()):
        locale.setNumberOptions(QLocale.NumberOption.RejectGroupSeparator)
        number, is_valid = locale.toDouble(plain_digits(text.strip()))
        if is_valid:
            return float(number)
    return None


class WholeNumber(QSpinBox):
    """With `unset`, the step below the minimum, or an emptied box, stands for None."""

    edited = Signal(object)

    def __init__(self, name: str, minimum: float, maximum: float, unset: str = "") -> None:
        super().__init__()
        self.setRange(int(minimum) - bool(unset), int(min(maximum, _LARGEST_WHOLE)))
        self.setSpecialValueText(unset)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance(unset or "00000") + 42)
        self.refusal = ""
        self.valueChanged.connect(self._tell)

    def show_value(self, value: int | None) -> None:
        number = self.minimum() if value is None else value
        if number != self.value():
            with QSignalBlocker(self):
                self.setValue(number)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        if not text and self.specialValueText():
            return QValidator.State.Acceptable, text, position
        digits = self._digits(text)
        if digits and not self.minimum() <= int(digits) <= self.maximum():
            if int(digits) > self.maximum():
                self._name_the_limits()
            return QValidator.State.Intermediate, text, position
        return super().validate(plain_digits(text), position)

    def fixup(self, text: str) -> str:
        """A number past a limit becomes that limit."""
        if not (digits := self._digits(text)):
            return text
        self._name_the_limits()
        return f"{min(max(int(digits), self.minimum()), self.maximum())}{self.suffix()}"

    def valueFromText(self, text: str) -> int:
        return super().valueFromText(plain_digits(text)) if text else self.minimum()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        QTimer.singleShot(0, self, self._select_unset)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _select_unset(self) -> None:
        """So that typing replaces "Automatic"."""
        if self.hasFocus() and self.value() == self.minimum() and self.specialValueText():
            self.selectAll()

    def _digits(self, text: str) -> str:
        digits = plain_digits(text.removesuffix(self.suffix()).strip())
        return digits[:18] if digits.isdecimal() else ""

    def _name_the_limits(self) -> None:
        low = self.minimum() + bool(self.specialValueText())
        limits = (
            f"from {low:,} to {self.maximum():,}" if self.maximum() < _LARGEST_WHOLE else f"at least {low:,}"
        )
        self.refusal = f"{self.accessibleName()} must be {limits}{self.suffix()}."
        QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), self.refusal, self)

    def _tell(self, value: int) -> None:
        self.edited.emit(None if self.specialValueText() and value == self.minimum() else value)
