"""A list of names to tick, which can be searched and stays quick with 20,000 of them."""

from collections.abc import Iterable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QVBoxLayout, QWidget

from gui.widgets.basic import stack
from gui.widgets.grid_view import LEFT, ROOT, Index, PlainTable, Role

_SEARCHED_FROM = 13


class _TickModel(QAbstractTableModel):
    def __init__(self, headings: tuple[str, str]) -> None:
        super().__init__()
        self.headings = headings
        self.shown: list[str] = []
        self.ticked: tuple[dict[str, None], dict[str, None]] = ({}, {})

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.shown)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 2

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        name = self.shown[index.row()]
        if role == Role.CheckStateRole:
            return Qt.CheckState.Checked if name in self.ticked[index.column()] else Qt.CheckState.Unchecked
        return name if role == Role.DisplayRole and index.column() == 0 else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self.headings[section]
        return LEFT if role == Role.TextAlignmentRole else None


class _TickView(PlainTable):
    space_pressed = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.space_pressed.emit()
        else:
            super().keyPressEvent(event)


class TickList(QWidget):
    """A click or Space ticks the selected lines. A `mark` is a second box, for names that are ticked."""

    changed = Signal()

    def __init__(self, name: str, mark: str = "") -> None:
        super().__init__()
        self._names: Sequence[str] = ()
        self._model = _TickModel((name, mark))
        self.search = QLineEdit(placeholderText="Find", clearButtonEnabled=True)
        self.search.setAccessibleName(f"Find in {name}")
        self.search.textChanged.connect(self._list)
        self.view = _TickView(name, self._model)
        self.view.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.view.horizontalHeader().setSectionsClickable(False)
        unlink_headings(self.view)
        self.view.setColumnWidth(1, self.view.width_for([mark]))
        self.view.clicked.connect(self._toggle)
        self.view.space_pressed.connect(lambda: self._toggle(self.view.currentIndex()))
        self.offer_marks(bool(mark))
        stack(QVBoxLayout(self), self.search, self.view).setSpacing(4)

    @property
    def ticked(self) -> list[str]:
        """In the order in which they were ticked."""
        return list(self._model.ticked[0])

    @property
    def marked(self) -> list[str]:
        return list(self._model.ticked[1])

    def offer(self, names: Sequence[str], ticked: Iterable[str] = ()) -> None:
        self._names, known = names, set(names)
        self._model.ticked = (dict.fromkeys(name for name in ticked if name in known), {})
        self.search.setVisible(len(names) >= _SEARCHED_FROM)
        self._list()

    def offer_marks(self, offered: bool) -> None:
        self.view.setColumnHidden(1, not offered)

    def _list(self) -> None:
        wanted = self.search.text().casefold()
        self._model.beginResetModel()
        self._model.shown = [name for name in self._names if wanted in name.casefold()]
        self._model.endResetModel()

    def _toggle(self, index: QModelIndex) -> None:
        if not index.isValid():
            return
        shown, (ticked, marked) = self._model.shown, self._model.ticked
        names = [shown[line] for line in selected_lines(self.view) or [index.row()]]
        is_mark = index.column() == 1
        if shown[index.row()] in (marked if is_mark else ticked):
            for name in names:
                marked.pop(name, None)
                if not is_mark:
                    ticked.pop(name, None)
        else:
            ticked |= dict.fromkeys(names)
            marked |= dict.fromkeys(names * is_mark)
        self.view.viewport().update()
        self.changed.emit()


def unlink_headings(view: PlainTable) -> None:
    """Else Qt asks about every selected line each time that it paints a heading."""
    view.horizontalHeader().setSelectionModel(QItemSelectionModel(view.model(), view))


def selected_lines(view: PlainTable) -> list[int]:
    spans = view.selectionModel().selection().toList()
    return sorted({line for span in spans for line in range(span.top(), span.bottom() + 1)})
