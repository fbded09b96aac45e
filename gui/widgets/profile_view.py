"""The profile table on screen: a line for each column, with a small chart in each cluster's colour."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from engine.analysis.column_profile import ALL
from engine.analysis.run import Run
from engine.support.arrays import Floats
from engine.support.wording import percent_text
from gui.scene.colours import NOISE_COLOUR, run_colours
from gui.scene.direction import left_to_right
from gui.scene.profile_grids import (
    STANDS_OUT,
    Line,
    every_line,
    explanation,
    headline,
    profile_grid,
    sections,
)
from gui.scene.wrapping import in_lines
from gui.state import State
from gui.widgets.basic import tooltip
from gui.widgets.copying import copy_grid
from gui.widgets.grid_view import LEFT, RIGHT, ROOT, Index, PlainTable, Role

LOOKS = {"bars": "bars", "categories": "every category", "spreads": "spreads"}
_FIRST_CLUSTER = 3
_PAD, _CHART, _NARROWEST_CHART, _ARROW = 7, 50, 22, 14
_MEASURED = 40


class _Model(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.run: Run | None = None
        self.look = "bars"
        self.lines: list[Line | str] = []
        self.colours: tuple[str, ...] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.lines)

    def columnCount(self, parent: Index = ROOT) -> int:
        return _FIRST_CLUSTER + len(self.colours)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.NoItemFlags if isinstance(self.lines[index.row()], str) else super().flags(index)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        line, column = self.lines[index.row()], index.column()
        if role not in (Role.DisplayRole, Role.ToolTipRole) or self.run is None:
            return None
        if isinstance(line, str):
            return line if column == 0 and role == Role.DisplayRole else None
        cluster, profile = column - _FIRST_CLUSTER, line.profile
        if role == Role.DisplayRole:
            if cluster >= ALL:
                return line.text(cluster, self.look == "spreads")
            return f"{profile.separation:.0%}" if column else line.title
        if cluster < ALL:
            return tooltip(
                explanation([profile]) if column else f"{line.title}\n{profile.column.label}".strip()
            )
        name = self.run.cluster_name(cluster) if cluster > ALL else "All rows"
        return tooltip(
            f"{name}\n{line.title}: {line.text(cluster, True)}\nof {profile.counts[cluster]:,} rows"
        )

    def heading(self, column: int) -> tuple[str, str]:
        cluster = column - _FIRST_CLUSTER
        if cluster < ALL or self.run is None:
            return ("Explained" if column else "Column"), ""
        total = len(self.run.result.labels)
        if cluster == ALL:
            return "All rows", f"{total:,}"
        size, name = int(self.run.profiles.sizes[cluster]), self.run.names[cluster]
        title = f"{cluster + 1} {name}" if name else self.run.cluster_name(cluster)
        return title, f"{size:,} · {percent_text(size / total)}"

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role in (Role.DisplayRole, Role.ToolTipRole):
            title = self.heading(section)[0]
            return title if role == Role.DisplayRole else tooltip(title)
        return None


def _smaller(font: QFont) -> QFont:
    small = QFont(font)
    small.setPixelSize(round(QFontMetrics(font).height() * 0.74))
    return small


def _write(painter: QPainter, box: QRect, text: str, colour: str, align: Qt.AlignmentFlag = LEFT) -> None:
    painter.setPen(QColor(colour))
    fitted = painter.fontMetrics().elidedText(
        " ".join(text.split()), Qt.TextElideMode.ElideRight, box.width()
    )
    painter.drawText(box, align, left_to_right(fitted))


class _Header(QHeaderView):
    def __init__(self, model: _Model, state: State) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model, self._state = model, state
        self.name_lines = 1

    def sizeHint(self) -> QSize:
        return QSize(0, (self.name_lines + 1) * self.fontMetrics().height() + 6)

    def paintSection(self, painter: QPainter, rect: QRect, column: int) -> None:
        theme, cluster, line = self._state.theme, column - _FIRST_CLUSTER, self.fontMetrics().height()
        title, size = self._model.heading(column)
        painter.fillRect(rect, QColor(theme.card))
        painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), QColor(theme.border))
        painter.setFont(self.font())
        box = QRect(rect.x() + _PAD, rect.y() + 2, rect.width() - _PAD - 2, line)
        below = box.translated(0, line * self.name_lines)
        if cluster >= 0:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(self._model.colours[cluster]))
            painter.drawEllipse(QPointF(box.x() + 4.5, box.center().y() + 1), 4.5, 4.5)
            box.adjust(13, 0, 0, 0)
        width = self.fontMetrics().horizontalAdvance
        for at, part in enumerate(in_lines(title, lambda text: width(text) <= box.width(), self.name_lines)):
            _write(painter, box.translated(0, at * line), part, theme.text if cluster >= 0 else theme.muted)
        painter.setFont(_smaller(self.font()))
        _write(painter, below, size, theme.muted)


class _Delegate(QStyledItemDelegate):
    def __init__(self, model: _Model, state: State) -> None:
        super().__init__(model)
        self._model, self._state = model, state
        self.chart_width = _CHART

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, line, rect = self._state.theme, self._model.lines[index.row()], option.rect
        box, column = rect.adjusted(_PAD, 0, -2, 0), index.column()
        painter.save()
        if isinstance(line, str) or option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, QColor(theme.window if isinstance(line, str) else theme.highlight))
        painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), QColor(theme.hover))
        painter.setFont(_smaller(option.font) if isinstance(line, str) else option.font)
        above = self._model.lines[index.row() - 1]
        if isinstance(line, str):
            _write(painter, box, line, theme.muted)
        elif column >= _FIRST_CLUSTER + ALL:
            self._paint_figure(painter, box, line, column - _FIRST_CLUSTER, index.data())
        elif column == 0:
            half = box.height() // 2
            _write(painter, box.adjusted(0, 2, 0, 2 - half), line.profile.name, theme.text)
            painter.setFont(_smaller(option.font))
            _write(painter, box.adjusted(0, half, 0, -1), line.statistic, theme.muted)
        elif isinstance(above, str) or above.profile is not line.profile:
            _write(painter, box.adjusted(0, 0, -_PAD, 0), index.data(), theme.muted, RIGHT)
        painter.restore()

    def _paint_figure(self, painter: QPainter, box: QRect, line: Line, cluster: int, text: str) -> None:
        theme = self._state.theme
        colour = QColor(self._model.colours[cluster] if cluster > ALL else NOISE_COLOUR)
        if self.chart_width and text:
            chart = QRectF(box.x(), box.y() + 7, self.chart_width, box.height() - 14)
            by_level = line.is_share and self._model.look == "categories"
            if by_level or (histogram := line.profile.histogram) is None:
                bar = QRectF(chart.x(), chart.center().y() - 5, chart.width(), 10)
                painter.fillRect(bar, QColor(theme.border))
                bar.setWidth(bar.width() * float(line.figures[cluster]))
                painter.fillRect(bar, colour)
            else:
                _paint_histogram(painter, chart, histogram[cluster], colour)
            box = box.adjusted(self.chart_width + 6, 0, 0, 0)
        _write(painter, box, text, theme.text)
        if cluster > ALL and abs(contrast := line.contrasts[cluster]) >= STANDS_OUT:
            x, y = box.x() + painter.fontMetrics().horizontalAdvance(text) + 8, box.center().y() + 1
            up = 3 if contrast > 0 else -3
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.faint))
            painter.drawPolygon([QPointF(x - 3.5, y + up), QPointF(x + 3.5, y + up), QPointF(x, y - up)])


def _paint_histogram(painter: QPainter, box: QRectF, shares: Floats, colour: QColor) -> None:
    step = box.width() / len(shares)
    for at, share in enumerate((shares / (shares.max() or 1)).tolist()):
        left, right = round(box.x() + at * step), round(box.x() + (at + 1) * step)
        height = max(1, round(share * box.height()))
        painter.fillRect(QRectF(left, box.bottom() - height, right - left - (step >= 3), height), colour)


class ProfileView(PlainTable):
    def __init__(self, state: State, chosen: Callable[[str], object]) -> None:
        """`chosen` is called with the name of the column on whose line the user lands."""
        self._model = _Model()
        super().__init__("What sets the clusters apart", self._model)
        self._chosen, self._following = chosen, False
        self._header, self._delegate = _Header(self._model, state), _Delegate(self._model, state)
        self._text_width = 0
        self.setHorizontalHeader(self._header)
        self.setItemDelegate(self._delegate)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 4)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.selectionModel().selectionChanged.connect(self._landed)

    @property
    def lines(self) -> list[Line | str]:
        return self._model.lines

    def show_run(self, run: Run | None, look: str) -> None:
        model, scrolled = self._model, self.verticalScrollBar().value()
        model.beginResetModel()
        model.run, model.look, model.colours, model.lines = run, look, run_colours(run) if run else (), []
        if run is not None:
            model.colours = model.colours[: len(run.profiles.sizes)]
            for title, columns in sections(run.profiles):
                lines = (line for each in columns for line in every_line(each))
                model.lines += [title, *(lines if look == "categories" else map(headline, columns))]
        model.endResetModel()
        self.clearSpans()
        for at, line in enumerate(model.lines):
            if isinstance(line, str):
                self.setSpan(at, 0, 1, model.columnCount())
                self.setRowHeight(at, self.line_height)
        measured = [line for line in model.lines if not isinstance(line, str)][:_MEASURED]
        groups = range(ALL, min(len(model.colours), 8))
        texts = [line.text(cluster, look == "spreads") for line in measured for cluster in groups]
        self._text_width = max(map(self.fontMetrics().horizontalAdvance, ["100%", *texts]))
        names = self.width_for(["Column", *(each.profile.name for each in measured)])
        statistics = round(0.9 * self.width_for(["", *(each.statistic for each in measured)]))
        self.setColumnWidth(0, min(max(names, statistics), 170) - 8)
        self.setColumnWidth(1, self.width_for(["Explained"]) - 10)
        self._share_width()
        self.verticalScrollBar().setValue(scrolled)

    def mark(self, name: str, bring_into_view: bool) -> None:
        if self._selected_name() != name:
            lines = enumerate(self._model.lines)
            at = next(
                (at for at, line in lines if not isinstance(line, str) and line.profile.name == name), -1
            )
            self._following = True
            self.setAutoScroll(bring_into_view)
            self.setCurrentIndex(self._model.index(at, 0))
            self.setAutoScroll(True)
            self._following = False

    def copy(self) -> None:
        if self._model.run is not None and (
            grid := profile_grid(self._model.run, self._model.look == "spreads")
        ):
            copy_grid(grid)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._share_width()

    def _share_width(self) -> None:
        """The charts shrink, and then go, if that keeps every cluster in sight."""
        model = self._model
        groups = range(_FIRST_CLUSTER + ALL, model.columnCount())
        room = (self.viewport().width() - self.columnWidth(0) - self.columnWidth(1)) // len(groups)
        bare = _PAD + self._text_width + _ARROW
        has_charts = model.look != "spreads" and not bare <= room < bare + 6 + _NARROWEST_CHART
        chart = min(max(room - bare - 6, _NARROWEST_CHART), _CHART) * has_charts
        self._delegate.chart_width = chart
        width = max(min(room, 220), bare + (chart + 6) * has_charts)
        for column in groups[:500]:
            self.setColumnWidth(column, width)
        longest = max(
            self.fontMetrics().horizontalAdvance(model.heading(column)[0]) for column in groups[:50]
        )
        self._header.name_lines = 1 + (longest > width - _PAD - 15)
        self.updateGeometries()

    def _selected_name(self) -> str | None:
        lines = (self._model.lines[index.row()] for index in self.selectionModel().selectedRows())
        return next((line.profile.name for line in lines if not isinstance(line, str)), None)

    def _landed(self) -> None:
        if not self._following and (name := self._selected_name()) is not None:
            self._chosen(name)
