"""Panes that the user resizes, and finds the same size at the next launch."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QSplitter, QWidget

from gui.system import preferences
from gui.widgets.basic import GAP


class Panes(QSplitter):
    def __init__(self, name: str, *panes: tuple[QWidget, int], vertical: bool = False) -> None:
        """Each pane comes with its size in a window of the usual size."""
        super().__init__(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
        self._key = f"panes/{name}"
        for pane, _ in panes:
            self.addWidget(pane)
        self.setSizes([size for _, size in panes])
        if isinstance(saved := preferences.stored().value(self._key), QByteArray):
            self.restoreState(saved)
        self.setHandleWidth(GAP)
        self.setChildrenCollapsible(False)
        self.splitterMoved.connect(self._remember)

    def _remember(self) -> None:
        preferences.stored().setValue(self._key, self.saveState())
