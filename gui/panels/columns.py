"""The list of a table's columns, where the user gives each its role."""

from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPoint, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QSizePolicy

from engine.prepare.settings import ROLES, Role
from gui.control import Controls
from gui.widgets.basic import tooltip
from gui.widgets.grid_view import LEFT, RIGHT, ROOT, Index, PlainTable

_HEADINGS = ("Column", "Role", "Missing")
_ItemRole = Qt.ItemDataRole


def _short_name(role: Role) -> str:
    return f"{ROLES[role].split()[0]} ▾"


class _ColumnModel(QAbstractTableModel):
    def __init__(self, controls: Controls) -> None:
        super().__init__()
        self._controls, self._state = controls, controls.state
        self.shown: list[int] = []

    def filter(self, text: str) -> None:
        columns = self._state.table.columns if self._state.table else ()
        self.beginResetModel()
        self.shown = [at for at, column in enumerate(columns) if text.casefold() in column.name.casefold()]
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.shown)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_HEADINGS)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _CHECKABLE if index.column() == 0 else _PLAIN

    def data(self, index: Index, role: int = _ItemRole.DisplayRole) -> Any:
        state, at, part = self._state, self.shown[index.row()], index.column()
        if state.table is None or state.preparation is None or at >= len(state.table.columns):
            return None
        column, its_role = state.table.columns[at], state.preparation.roles[at]
        if role == _ItemRole.DisplayRole:
            return (column.name, _short_name(its_role), f"{column.missing:,}" if column.missing else "")[part]
        if role == _ItemRole.CheckStateRole and part == 0:
            return Qt.CheckState.Checked if its_role == "feature" else Qt.CheckState.Unchecked
        if role == _ItemRole.ForegroundRole and part and its_role != "feature":
            return QColor(state.theme.muted)
        if role == _ItemRole.TextAlignmentRole:
            return RIGHT if part == 2 else LEFT
        if role == _ItemRole.ToolTipRole:
            return tooltip(f"{column.name} ({column.kind})\n{state.preparation.columns[at].reason}".strip())
        return None

    def setData(self, index: Index, value: Any, role: int = _ItemRole.EditRole) -> bool:
        checked = Qt.CheckState(value) == Qt.CheckState.Checked
        self._controls.data.set_role([self.shown[index.row()]], "feature" if checked else "ignored")
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ItemRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == _ItemRole.DisplayRole:
            return _HEADINGS[section]
        return (RIGHT if section == 2 else LEFT) if role == _ItemRole.TextAlignmentRole else None


_PLAIN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_CHECKABLE = _PLAIN | Qt.ItemFlag.ItemIsUserCheckable


class ColumnList(PlainTable):
    """Space ticks the selected columns; Enter or a right click gives them all a role."""

    def __init__(self, controls: Controls) -> None:
        self._controls, self._model = controls, _ColumnModel(controls)
        super().__init__("Columns", self._model)
        header = self.horizontalHeader()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(2, self.width_for([_HEADINGS[2]]) - 6)
        header.setSectionsClickable(False)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.role_menu = QMenu(self)
        for role, name in ROLES.items():
            self.role_menu.addAction(name, partial(self._set_role, role))
        self.role_menu.addSeparator()
        self.role_menu.addAction("Select all columns", self.selectAll)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._offer_roles)
        self.clicked.connect(self._on_click)
        controls.state.watch(self, self._show_roles, "preparation")

    def filter(self, text: str) -> None:
        self._model.filter(text)
        table = self._controls.state.table
        lines = len(table.columns) if table else 0
        self.setMinimumHeight(self._height_of(min(lines, 4)))

    def sizeHint(self) -> QSize:
        return QSize(200, self.minimumHeight())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        preparation, chosen = self._controls.state.preparation, self._chosen()
        if event.key() == Qt.Key.Key_Space and preparation and chosen:
            self._set_role("ignored" if preparation.roles[chosen[0]] == "feature" else "feature")
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._offer_roles(self.visualRect(self.currentIndex()).bottomLeft())
        else:
            super().keyPressEvent(event)

    def selectionCommand(self, index: Index, event: Any = None) -> Any:
        """A click on the role of one of several selected columns keeps them all selected."""
        if (
            index.column() == 1
            and self.selectionModel().isSelected(index)
            and not isinstance(event, QKeyEvent)
        ):
            return self.selectionModel().SelectionFlag.NoUpdate
        return super().selectionCommand(index, event)

    def scroll_to_features(self) -> None:
        """Where the list is short of room, the first feature must not be out of sight."""
        steps = self._controls.state.preparation
        if steps and "feature" in steps.roles:
            self.scrollTo(self._model.index(min(steps.roles.index("feature") + 3, len(steps.roles) - 1), 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.verticalScrollBar().value() == 0 and not self.hasFocus():  # unless the user is at work here
            self.scroll_to_features()

    def _show_roles(self) -> None:
        if preparation := self._controls.state.preparation:
            self.setColumnWidth(1, self.width_for([_short_name(role) for role in set(preparation.roles)]) - 6)
        self.viewport().update()

    def _height_of(self, lines: int) -> int:
        return self.horizontalHeader().sizeHint().height() + lines * self.line_height + 2

    def _chosen(self) -> list[int]:
        spans = self.selectionModel().selection().toList()
        lines = [line for span in spans for line in range(span.top(), span.bottom() + 1)]
        return [self._model.shown[line] for line in lines or [self.currentIndex().row()] if line >= 0]

    def _set_role(self, role: Role) -> None:
        self._controls.data.set_role(self._chosen(), role)

    def _on_click(self, index: QModelIndex) -> None:
        if index.column() == 1:
            self._offer_roles(self.visualRect(index).bottomLeft())

    def _offer_roles(self, point: QPoint) -> None:
        self.role_menu.popup(self.viewport().mapToGlobal(point))
