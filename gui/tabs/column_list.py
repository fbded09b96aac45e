"""The list of columns, where the user changes one or many at once."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QMenu

from engine.prepare.settings import ROLES, TYPES, ColumnSpec
from gui.control import Controls
from gui.dialogs.columns import LevelsDialog, WeightDialog
from gui.tabs.column_model import (
    BARS,
    HEADINGS,
    MISSING,
    NAME,
    ROLE,
    TYPE,
    WEIGHT,
    WORDS,
    ColumnModel,
    ColumnPainter,
)
from gui.widgets.grid_view import Index, PlainTable
from gui.widgets.ticks import selected_lines, unlink_headings

_USUAL_WEIGHTS = (0.5, 1, 2, 3)
_ROOM_FOR_WORDS = 720


class ColumnList(PlainTable):
    """Space ticks the selected columns. Enter or a right click offers all that can be done to them."""

    def __init__(self, controls: Controls, new_column: Callable[[], object]) -> None:
        self._controls, self.lines = controls, ColumnModel(controls)
        super().__init__("Columns", self.lines)
        unlink_headings(self)
        self.setItemDelegate(ColumnPainter(self.lines))
        self.verticalHeader().setDefaultSectionSize(self.line_height + 9)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setSectionResizeMode(WORDS, QHeaderView.ResizeMode.Stretch)
        for part, texts in ((TYPE, TYPES), (ROLE, ROLES)):
            self.setColumnWidth(part, self.width_for([f"{text} ▾" for text in texts.values()]))
        for part in (MISSING, WEIGHT):
            self.setColumnWidth(part, self.width_for([HEADINGS[part]]))

        self.menu = QMenu(self)
        self.menus = {part: self.menu.addMenu(f"&{HEADINGS[part]}") for part in (TYPE, ROLE, WEIGHT)}
        for part, field, options in ((TYPE, "type", TYPES), (ROLE, "role", ROLES)):
            for value, text in options.items():
                self.menus[part].addAction(text, partial(self._set, **{field: value}))
        self.menus[TYPE].addSeparator()
        self.menus[TYPE].addAction("Put the levels in order…", self._ask_levels)
        for weight in _USUAL_WEIGHTS:
            self.menus[WEIGHT].addAction(f"{weight:g}", partial(self._set, weight=float(weight)))
        self.menus[WEIGHT].addAction("Another…", self._ask_weight)
        self.menu.addSeparator()
        self.menu.addAction("&Use only these as features", lambda: controls.data.use_only(self.names()))
        self.menu.addAction("&New column from these…", new_column)
        self.menu.addAction("Select &all", self.selectAll)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(partial(self._offer, self.menu))
        self.clicked.connect(self._on_click)
        self.lines.modelReset.connect(self._fit_names)
        controls.state.watch_while_shown(self, self._follow_state, "working", "preparation", "theme")

    def chosen(self) -> list[ColumnSpec]:
        lines = selected_lines(self) or [self.currentIndex().row()]
        return [self.lines.spec(line) for line in lines if line >= 0]

    def names(self) -> list[str]:
        return [spec.name for spec in self.chosen()]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and (chosen := self.chosen()):
            self._set(role="ignored" if chosen[0].role == "feature" else "feature")
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            index = self.currentIndex()
            self._offer(self.menus.get(index.column(), self.menu), self.visualRect(index).bottomLeft())
        else:
            super().keyPressEvent(event)

    def selectionCommand(self, index: Index, event: Any = None) -> Any:
        """A click on the type, role or weight of one of several selected columns keeps them all selected."""
        is_click = event is not None and not isinstance(event, QKeyEvent)
        if is_click and index.column() in self.menus and self.selectionModel().isSelected(index):
            return self.selectionModel().SelectionFlag.NoUpdate
        return super().selectionCommand(index, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        is_narrow, modes = self.width() < _ROOM_FOR_WORDS, QHeaderView.ResizeMode
        self.setColumnHidden(WORDS, is_narrow)
        self.horizontalHeader().setSectionResizeMode(BARS, modes.Stretch if is_narrow else modes.Fixed)
        if not is_narrow:
            self.setColumnWidth(BARS, 140)
        self._fit_names()

    def _follow_state(self) -> None:
        """A new column is brought into sight."""
        before = self.lines.rowCount()
        self.lines.follow_state()
        if 0 < before == self.lines.rowCount() - 1:
            self.setCurrentIndex(self.lines.index(before, NAME))

    def _fit_names(self) -> None:
        names = [self.lines.spec(line).name for line in range(min(self.lines.rowCount(), 100))]
        self.setColumnWidth(
            NAME, min(self.width_for([*names, "A name of some length"]) + 20, self.width() // 5 + 20)
        )

    def _set(self, **fields: Any) -> None:
        names = self.names()
        self._controls.data.set_columns(
            names[:1] if fields.get("role") in ("name", "known") else names, **fields
        )

    def _ask_weight(self) -> None:
        if chosen := self.chosen():
            WeightDialog(self.window(), chosen[0].weight, lambda weight: self._set(weight=weight)).open()

    def _ask_levels(self) -> None:
        if chosen := self.chosen():
            apply = partial(self._controls.data.set_columns, self.names(), type="order")
            LevelsDialog(self.window(), self._controls, chosen[0], lambda levels: apply(levels=levels)).open()

    def _on_click(self, index: QModelIndex) -> None:
        if index.column() in self.menus and index.data():
            self._offer(self.menus[index.column()], self.visualRect(index).bottomLeft())

    def _offer(self, menu: QMenu, point: QPoint) -> None:
        menu.popup(self.viewport().mapToGlobal(point))
