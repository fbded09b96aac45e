"""The lines of the Columns page. Only columns in sight are summarised, and off the main thread."""

from collections.abc import Hashable, Mapping
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from engine.prepare.settings import CHOSEN, ROLES, TYPES, ColumnSpec
from engine.prepare.summaries import ColumnSummary, summarise
from engine.tables.table import Column
from gui.control import Controls
from gui.scene.direction import left_to_right
from gui.widgets.basic import tooltip
from gui.widgets.grid_view import LEFT, RIGHT, ROOT, Index, Role

HEADINGS = ("Column", "Type", "Role", "Values", "", "Missing", "Weight")
NAME, TYPE, ROLE, BARS, WORDS, MISSING, WEIGHT = range(len(HEADINGS))
_PLAIN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_CHECKABLE = _PLAIN | Qt.ItemFlag.ItemIsUserCheckable
_AT_ONCE = 60


class ColumnModel(QAbstractTableModel):
    def __init__(self, controls: Controls) -> None:
        super().__init__()
        self._controls, self.state = controls, controls.state
        self._columns: tuple[Column, ...] = ()
        self._specs: tuple[ColumnSpec, ...] = ()
        self._names: list[str] = []
        self._search, self.shown = "", list[int]()
        self._summaries: dict[Hashable, ColumnSummary | None] = {}
        self._wanted: dict[Hashable, tuple[Column, ColumnSpec]] = {}
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._summarise)

    def follow_state(self) -> None:
        working, preparation = self.state.working, self.state.preparation
        if working is not None and preparation is not None:
            is_same = working.table.columns == self._columns
            self._columns, self._specs = working.table.columns, preparation.columns
            if is_same:
                self._repaint()
            else:
                self._summaries.clear()
                self._names = [column.name.casefold() for column in self._columns]
                self.search(self._search)

    def search(self, text: str) -> None:
        self.beginResetModel()
        self._search = text.casefold()
        self.shown = [at for at, name in enumerate(self._names) if self._search in name]
        self.endResetModel()

    def spec(self, line: int) -> ColumnSpec:
        return self._specs[self.shown[line]]

    def summary(self, line: int) -> ColumnSummary | None:
        """None until it has been worked out."""
        column, spec = self._columns[self.shown[line]], self.spec(line)
        key = (column, spec.type, spec.levels, spec.blank_is_zero, spec.missing_values)
        if key not in self._summaries:
            self._wanted[key] = (column, spec)
            self._timer.start()
        return self._summaries.get(key)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.shown)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(HEADINGS)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _CHECKABLE if index.column() == NAME else _PLAIN

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ROLES:
            return None
        line, part = index.row(), index.column()
        spec = self.spec(line)
        if role == Role.DisplayRole:
            return self._text(line, part)
        if role == Role.CheckStateRole and part == NAME:
            return Qt.CheckState.Checked if spec.role == "feature" else Qt.CheckState.Unchecked
        if role == Role.ForegroundRole and part == WORDS:
            return QColor(self.state.theme.muted)
        if role == Role.TextAlignmentRole:
            return RIGHT if part >= MISSING else LEFT
        if role == Role.ToolTipRole:
            summary, label = self.summary(line), self._columns[self.shown[line]].label
            lines = (
                spec.name,
                label,
                summary.text if summary else "",
                " < ".join(spec.levels[:12]),
                spec.reason,
            )
            return tooltip("\n".join(filter(None, lines)))
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        is_ticked = Qt.CheckState(value) == Qt.CheckState.Checked
        self._controls.data.set_columns(
            [self.spec(index.row()).name], role="feature" if is_ticked else "ignored"
        )
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole:
            return HEADINGS[section]
        return (RIGHT if section >= MISSING else LEFT) if role == Role.TextAlignmentRole else None

    def _text(self, line: int, part: int) -> str:
        spec = self.spec(line)
        if part in (NAME, TYPE, ROLE):
            return (spec.name, f"{TYPES[spec.type]} ▾", f"{ROLES[spec.role]} ▾")[part]
        if part == WEIGHT:
            return f"{spec.weight:g} ▾" if spec.role == "feature" else ""
        summary = self.summary(line)
        if part == MISSING:
            return f"{summary.missing:,}" if summary and summary.missing else ""
        reason = spec.reason if spec.role != "feature" and spec.reason != CHOSEN else ""
        label = self._columns[self.shown[line]].label
        words = (reason.rstrip("."), summary.text if summary else "", label)
        return left_to_right(" · ".join(filter(None, words))) if part == WORDS else ""

    def _summarise(self) -> None:
        worker = self._controls.worker
        if worker.is_busy("summaries") or not self._wanted:
            return
        wanted, self._wanted = dict(list(self._wanted.items())[-_AT_ONCE:]), {}

        def finish(summaries: Mapping[Hashable, ColumnSummary | None]) -> None:
            self._summaries |= summaries
            self._wanted = {}
            self._repaint()

        worker.start(
            "summaries",
            lambda job: {key: summarise(*pair) for key, pair in wanted.items()},
            finish,
            failed=lambda notice: finish(dict.fromkeys(wanted)),
            owner=self,
        )

    def _repaint(self) -> None:
        if self.shown:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.shown) - 1, WEIGHT))


_ROLES = {
    int(role)
    for role in (
        Role.DisplayRole,
        Role.CheckStateRole,
        Role.ForegroundRole,
        Role.TextAlignmentRole,
        Role.ToolTipRole,
    )
}


class ColumnPainter(QStyledItemDelegate):
    """Rules off the lines, and draws a histogram, or one bar shared out among the categories."""

    def __init__(self, model: ColumnModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        cell, theme = QRectF(option.rect), self._model.state.theme
        painter.fillRect(cell.adjusted(0, cell.height() - 1, 0, 0), QColor(theme.hover))
        summary = self._model.summary(index.row()) if index.column() == BARS else None
        if summary is None or not len(summary.bars) or not (highest := max(summary.bars)):
            return
        area, colour = cell.adjusted(7, 5, -10, -5), QColor(theme.button)
        left = area.left()
        for place, share in enumerate(summary.bars):
            if summary.is_histogram:
                width, height = (
                    area.width() / len(summary.bars),
                    max(area.height() * share / highest, share > 0),
                )
                bar = QRectF(left, area.bottom() - height, width - 1, height)
                colour.setAlphaF(0.55)
            else:
                width = area.width() * share
                bar = QRectF(left, area.center().y() - 6, max(width - 1, 0), 12)
                colour.setAlphaF(max(0.85 * 0.62**place, 0.16))
            painter.fillRect(bar, colour)
            left += width
