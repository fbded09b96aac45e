"""A drop-down list of values with plain names."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QListView

from gui.widgets.basic import styled

_WIDEST_QUIET = 205


class Choice(QComboBox):
    """Calls `chosen` only when the user picks. It stays quick with 20,000 entries."""

    def __init__(
        self, name: str, options: Mapping[Any, str], chosen: Callable[[Any], object], look: str = ""
    ) -> None:
        super().__init__()
        styled(self, look)
        self._values: list[Any] = []
        self._names = QStringListModel(self)
        self.setModel(self._names)
        self.setView(QListView(uniformItemSizes=True))
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(20)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(11)
        self.currentIndexChanged.connect(self._fit_text)
        self.offer(options)
        self.activated.connect(lambda index: chosen(self._values[index]))

    def offer(self, options: Mapping[Any, str]) -> None:
        names = list(options.values())
        self._values = list(options)
        if names != self._names.stringList():
            self._names.setStringList(names)
            longest = self.fontMetrics().horizontalAdvance(max(names, key=len, default=""))
            self.view().setMinimumWidth(min(longest + 36, 420))
            self.setCurrentIndex(0)

    def value(self) -> Any:
        return self._values[self.currentIndex()]

    def show_value(self, value: object) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change a setting

    def _fit_text(self) -> None:
        if self.property("look") == "quiet":
            width = self.fontMetrics().horizontalAdvance(self.currentText())
            self.setFixedWidth(min(width + 32, _WIDEST_QUIET))
