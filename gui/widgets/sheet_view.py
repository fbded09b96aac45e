"""Listing a table of any size: only the cells in sight are ever read."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor

from engine.support.arrays import Ints
from gui.scene.colours import NOISE_COLOUR, run_colours
from gui.scene.sheet import Sheet
from gui.state import State
from gui.widgets.grid_view import LEFT, RIGHT, ROOT, Index, PlainTable, Role

_MEASURED = 30


class SheetModel(QAbstractTableModel):
    def __init__(self, state: State | None) -> None:
        super().__init__()
        self._state = state
        self.sheet: Sheet | None = None
        self.rows: Ints = np.empty(0, np.int64)
        self._colours: tuple[str, ...] = ()

    def list_rows(self, sheet: Sheet | None, rows: Ints) -> None:
        self.beginResetModel()
        self.sheet, self.rows = sheet, rows
        self._colours = (*run_colours(sheet.run), NOISE_COLOUR) if sheet and sheet.run else ()
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.sheet.width if self.sheet else 0

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ROLES or self.sheet is None:
            return None
        row, column, state = int(self.rows[index.row()]), index.column(), self._state
        if role == Role.DisplayRole:
            return self.sheet.text(row, column)
        if role == Role.TextAlignmentRole:
            return RIGHT if self.sheet.holds_numbers(column) else LEFT
        if role == Role.DecorationRole:
            label = self.sheet.label(row) if column == 0 else None
            return None if label is None else QColor(self._colours[label])
        if state is not None and state.selection is not None and state.selection[row : row + 1].any():
            return QColor(state.theme.highlight)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role not in _HEADER_ROLES or self.sheet is None:
            return None
        if orientation == Qt.Orientation.Vertical:
            return f"{self.rows[section] + 1:,}" if role == Role.DisplayRole else RIGHT
        if role == Role.DisplayRole:
            return self.sheet.heading(section)
        return RIGHT if self.sheet.holds_numbers(section) else LEFT


_HEADER_ROLES = {int(Role.DisplayRole), int(Role.TextAlignmentRole)}
_ROLES = _HEADER_ROLES | {int(Role.DecorationRole), int(Role.BackgroundRole)}


class SheetView(PlainTable):
    def __init__(self, name: str, state: State | None = None) -> None:
        self.sheet_model = SheetModel(state)
        super().__init__(name, self.sheet_model)
        self.verticalHeader().show()
        self.verticalHeader().setHighlightSections(False)
        self.setCornerButtonEnabled(False)

    def show_sheet(self, sheet: Sheet | None, rows: Ints) -> None:
        self.sheet_model.list_rows(sheet, rows)
        if sheet is not None:
            self.verticalHeader().setFixedWidth(self.width_for([f"{sheet.table.row_count:,}"]))
            some = range(min(sheet.table.row_count, _MEASURED))
            for column in range(min(sheet.width, _MEASURED)):
                width = self.width_for([sheet.heading(column), *(sheet.text(row, column) for row in some)])
                self.setColumnWidth(column, width + (26 if sheet.run and column == 0 else 10))
