"""The Table page: the data with its labels, sortable, and linked to the selection."""

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QTableView

from engine.support.arrays import Flags, Ints
from engine.support.wording import counted
from gui.control import Controls
from gui.scene.grid import Grid
from gui.scene.sheet import Sheet, sheet_of
from gui.state import Notice
from gui.widgets.basic import Card, quiet_button
from gui.widgets.copying import copy_grid
from gui.widgets.sheet_view import SheetView

_MOST_CELLS_COPIED = 100_000


class TablePage(Card):
    def __init__(self, controls: Controls) -> None:
        super().__init__("Table")
        self._controls, self._state, self._worker = controls, controls.state, controls.worker
        self._own_selection: Flags | None = None
        self._sheet: Sheet | None = None
        self._order: Ints = np.empty(0, np.int64)
        self.view = SheetView("Rows", self._state)
        self.view.setIconSize(QSize(10, 10))
        # Selecting whole rows would make Qt ask about each of a million rows as it paints the headers.
        self.view.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
        self.view.selectionModel().selectionChanged.connect(self._select)
        header = self.view.horizontalHeader()
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort)
        self.only_selected = QCheckBox("Only selected rows")
        self.only_selected.clicked.connect(controls.remedies.list_only_selected)
        self.header.addWidget(self.only_selected)
        self.header.addWidget(quiet_button("Copy", "Copy the selected rows, or all", self._copy))
        QShortcut(
            QKeySequence.StandardKey.Copy, self.view, self._copy, context=Qt.ShortcutContext.WidgetShortcut
        )
        self.body.addWidget(self.view, 1)
        self._state.watch_while_shown(self, self._sort, "working", "run")
        self._state.watch_while_shown(self, self._list_rows, "only_selected")
        self._state.watch_while_shown(self, self._show_selection, "selection")

    def _sort(self) -> None:
        working, run, header = self._state.working, self._state.run, self.view.horizontalHeader()
        if working is None:
            return
        table = working.table
        sheet = sheet_of(table, run)
        if self._sheet is None or (self._sheet.table, self._sheet.added) != (table, sheet.added):
            self._worker.cancel("sort")
            self._adopt(sheet, np.arange(table.row_count))
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            return
        column, falling = (
            header.sortIndicatorSection(),
            header.sortIndicatorOrder() != Qt.SortOrder.AscendingOrder,
        )
        self._worker.start(
            "sort",
            lambda job: (
                sheet.order_by(column, falling) if 0 <= column < sheet.width else np.arange(table.row_count)
            ),
            lambda order: self._adopt(sheet, order),
            owner=self,
        )

    def _adopt(self, sheet: Sheet, order: Ints) -> None:
        self._sheet, self._order = sheet, order
        self._list_rows()

    def _listed(self, only_selected: bool) -> Ints:
        selection = self._state.selection
        is_usable = only_selected and selection is not None and len(selection) == len(self._order)
        return self._order[selection[self._order]] if is_usable and selection is not None else self._order

    def _list_rows(self) -> None:
        self.only_selected.setChecked(self._state.only_selected)
        self.view.show_sheet(self._sheet, self._listed(self.only_selected.isChecked()))

    def _show_selection(self) -> None:
        selection = self._state.selection
        self.hint.say("" if selection is None else f"{counted(int(selection.sum()), 'row')} selected")
        self.only_selected.setEnabled(selection is not None)
        if selection is not self._own_selection:
            self.view.selectionModel().reset()
            if self.only_selected.isChecked():
                self._list_rows()
        self.view.viewport().update()

    def _select(self) -> None:
        if self._sheet is not None:
            selection = np.zeros(self._sheet.table.row_count, np.bool_)
            for span in self.view.selectionModel().selection().toList():
                selection[self.view.sheet_model.rows[span.top() : span.bottom() + 1]] = True
            self._own_selection = selection if selection.any() else None
            self._controls.views.select(self._own_selection)

    def _copy(self) -> None:
        sheet, rows = self._sheet, self._listed(only_selected=True)
        if sheet is None:
            return
        if len(rows) * sheet.width > _MOST_CELLS_COPIED:
            self._controls.messages.show(
                Notice("That is too much for the clipboard. Use Export table.", "note")
            )
            return
        columns = range(sheet.width)
        texts = tuple(column for column in columns if not sheet.holds_numbers(column))
        headings = [sheet.heading(column) for column in columns]
        copy_grid(Grid(headings, len(rows), lambda line, column: sheet.text(rows[line], column), texts))
        self._controls.messages.say(f"Copied {counted(len(rows), 'row')}")
