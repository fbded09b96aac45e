"""Showing a grid of text."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any, TypeAlias

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QFont,
    QIcon,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import QHeaderView, QTableView, QToolTip

from gui.scene.direction import left_to_right
from gui.scene.grid import Grid, grid_of
from gui.state import State
from gui.widgets.basic import Card, Paragraph, quiet_button, tooltip
from gui.widgets.copying import copy_grid

Index: TypeAlias = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_WIDEST_COLUMN, _TALLEST_WRAPPED = 260, 440
_MEASURED = 30


class PlainTable(QTableView):
    """A table without lines or row numbers, in which whole lines are selected."""

    def __init__(self, name: str, model: QAbstractTableModel) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        model.setParent(self)
        self.setModel(model)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.line_height = self.fontMetrics().height() + 5
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(self.line_height)
        self.verticalHeader().setDefaultSectionSize(self.line_height)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)

    def needed_height(self) -> int:
        bar = self.horizontalScrollBar()
        heading = self.horizontalHeader().sizeHint().height()
        return heading + self.verticalHeader().length() + bar.sizeHint().height() * bool(bar.maximum()) + 2

    def width_for(self, texts: list[str]) -> int:
        return min(max(map(self.fontMetrics().horizontalAdvance, texts)) + 22, _WIDEST_COLUMN)


def dot(colour: str) -> QIcon:
    picture = QPixmap(64, 64)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(6, 6, 52, 52)
    return QIcon(picture)


class _GridModel(QAbstractTableModel):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.grid = grid_of([], [])

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.grid.line_count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.grid.headings)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        grid, line = self.grid, index.row()
        if role == Role.DisplayRole:
            return left_to_right(grid.cell(line, index.column()))
        if role == Role.DecorationRole and index.column() == 0 and line < len(grid.colours):
            return dot(grid.colours[line])
        if role == Role.TextAlignmentRole:
            return LEFT if index.column() in grid.text_columns else RIGHT
        if role == Role.ToolTipRole:
            return tooltip(grid.explain(line) if grid.explain else grid.cell(line, index.column()))
        is_bold = (line, index.column()) in grid.bold
        if role == Role.FontRole and is_bold:
            font = QFont()
            font.setBold(True)
            return font
        if role == Role.BackgroundRole and (is_bold or line == grid.marked_line):
            return QColor(self._state.theme.highlight)
        if role == Role.ForegroundRole and line in grid.faded_lines:
            return QColor(self._state.theme.muted)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and section < len(self.grid.headings):
            if role == Role.DisplayRole:
                return self.grid.headings[section]
            if role == Role.TextAlignmentRole:
                return LEFT if section in self.grid.text_columns else RIGHT
        return None


class GridView(PlainTable):
    wrapped = Signal()
    """Its lines have been given new heights."""

    def __init__(self, name: str, state: State, chosen: Callable[[int], object] | None = None) -> None:
        """`chosen` is called with a line that the user clicks, or presses Enter on."""
        self._model = _GridModel(state)
        self._chosen = chosen
        self._widths: list[int] = []
        self.spare_from: int | None = None
        """Columns from this one on are left out where they do not fit."""
        super().__init__(name, self._model)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setIconSize(QSize(11, 11))
        if chosen is not None:
            self.clicked.connect(lambda index: chosen(index.row()))
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def grid(self) -> Grid:
        return self._model.grid

    def show_grid(self, grid: Grid, stretched: int | None = None) -> None:
        """The `stretched` column takes the width that is left."""
        line = self.currentIndex().row()
        self._model.beginResetModel()
        self._model.grid = grid
        self._model.endResetModel()
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        lines = range(min(grid.line_count, _MEASURED))
        self._widths = [
            self.width_for([heading, *(grid.cell(at, column) for at in lines)])
            + 16 * (column == 0 and bool(grid.colours))
            for column, heading in enumerate(grid.headings[:_MEASURED])
        ]
        for column, width in enumerate(self._widths):
            header.resizeSection(column, width)
        if stretched is not None:
            header.setSectionResizeMode(stretched % len(grid.headings), QHeaderView.ResizeMode.Stretch)
        if line >= 0:
            self.setCurrentIndex(self._model.index(line, 0))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
        if event.matches(QKeySequence.StandardKey.Copy):
            copy_grid(self.grid)
        elif entered and self._chosen is not None and self.currentIndex().isValid():
            self._chosen(self.currentIndex().row())
        else:
            super().keyPressEvent(event)

    def _fit(self) -> None:
        if self.spare_from is not None:
            for column, edge in enumerate(accumulate(self._widths)):
                self.setColumnHidden(column, column >= self.spare_from and edge > self.viewport().width())
        if self.wordWrap():
            self.resizeRowsToContents()
            self.wrapped.emit()


class GridCard(Card):
    """A card that shows what `make` returns, and gives up its room when that is None."""

    def __init__(
        self,
        title: str,
        state: State,
        make: Callable[[], Grid | None],
        *fields: str,
        chosen: Callable[[int], object] | None = None,
        stretched: int | None = None,
    ) -> None:
        super().__init__(title)
        self._make, self._stretched, self.fields = make, stretched, fields
        self.view, self._note = GridView(title, state, chosen), Paragraph()
        self.copy_button = quiet_button("Copy", "Copy this table, for Word or Excel", self.copy)
        self._state = state
        self.header.addWidget(self.copy_button)
        self.body.addWidget(self.view, 1)
        self.body.addWidget(self._note)

    def refresh(self) -> bool:
        """Whether there is anything to show."""
        if (grid := self._make()) is None and not self.view.grid.headings:
            return False
        self.view.show_grid(grid or grid_of([], []), self._stretched if grid else None)
        self._note.say(grid.note if grid else "")
        return grid is not None

    def needed_height(self) -> int | None:
        """None if it could use any."""
        return None if self.view.wordWrap() else self._height_around(self.view)

    def least_height(self) -> int:
        """A table that wraps asks for room for all its lines."""
        if not (self.view.wordWrap() and self.view.isVisible()):
            return 0
        return min(self.height() - self.view.height() + self.view.needed_height(), _TALLEST_WRAPPED)

    def _height_around(self, table: PlainTable) -> int:
        line = self.fontMetrics().height()
        paragraphs = sum(bool(each.text()) for each in self.findChildren(Paragraph))
        return table.needed_height() + line * (4 + 2 * paragraphs)

    def copied_grid(self) -> Grid | None:
        return self.view.grid

    def copy(self) -> None:
        if (grid := self.copied_grid()) is not None:
            copy_grid(grid)
            self.confirm("Copied")

    def confirm(self, text: str) -> None:
        corner = self.copy_button.mapToGlobal(self.copy_button.rect().bottomLeft())
        QToolTip.showText(corner, tooltip(text), self.copy_button)
