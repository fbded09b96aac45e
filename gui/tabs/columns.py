"""The Columns page: what needs a look, each column's type and role, and the steps before a run."""

from itertools import pairwise

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QVBoxLayout, QWidget

from engine.prepare.settings import ROLES
from engine.support.notes import Note
from gui.control import Controls
from gui.control.data import data_notes
from gui.dialogs.columns import MostVariableDialog
from gui.dialogs.filtering import FilterDialog
from gui.dialogs.grouping import GroupingDialog
from gui.dialogs.new_column import NewColumnDialog
from gui.tabs.column_list import ColumnList
from gui.widgets.basic import Card, OneLine, button, discard, scrolling, stack
from gui.widgets.checks import NoteLine
from gui.widgets.flow import Flow
from gui.widgets.fold import NoteBox
from gui.widgets.ticks import selected_lines

_MOST_CHECKS = 40
_WIDE_FROM = 30


class ChecksCard(Card):
    def __init__(self, controls: Controls) -> None:
        super().__init__("To check")
        self._controls, self._state = controls, controls.state
        self.lines: list[NoteLine] = []
        self._list = stack(QVBoxLayout())
        self._list.setSpacing(5)
        self._area = scrolling(self._list)
        self.body.addWidget(self._area)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        if content := self._area.widget():
            content.installEventFilter(self)

    def refresh(self) -> None:
        state, remedies = self._state, self._controls.remedies
        if state.dataset is None and not state.data_problem:
            return  # the lines stay until the new ones are known, so that the page does not jump
        discard(*self.lines)
        self.lines = []
        if state.data_problem:
            problem = Note(state.data_problem, remedies=state.data_remedies)
            self.lines.append(NoteLine(problem, remedies.apply, look="error"))
        notes = sorted(filter(_needs_a_line, data_notes(state)), key=lambda note: note.level != "check")
        is_grouped = state.preparation is not None and state.preparation.per is not None
        of_other_rows = state.table.notes if state.table and is_grouped else ()
        for note in notes[:_MOST_CHECKS]:
            self.lines.append(
                NoteLine(note, remedies.apply, None if note in of_other_rows else remedies.show_rows)
            )
        for line in self.lines:
            self._list.addWidget(line)
        self.hint.say(f"{len(notes) + bool(state.data_problem):,}")
        self.setVisible(bool(self.lines))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The card is as tall as its lines, up to a third of the page."""
        page = self.parentWidget()
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize) and page is not None:
            needed = self._list.heightForWidth(self._area.viewport().width())
            self._area.setFixedHeight(max(min(needed, page.height() // 3), 0))
        return False


class ColumnsPage(QWidget):
    def __init__(self, controls: Controls) -> None:
        super().__init__()
        self._controls, self._state = controls, controls.state
        self.checks, card = ChecksCard(controls), Card("Columns")
        self.search = QLineEdit(placeholderText="Find columns", clearButtonEnabled=True)
        self.search.setAccessibleName("Find columns")
        self.search.setFixedWidth(140)
        self.buttons = {
            "filter": button("Filter rows…", lambda: FilterDialog(self.window(), controls).open()),
            "new": button("New column…", self._new_column),
            "per": button("One row per…", lambda: GroupingDialog(self.window(), controls).open()),
            "variable": button(
                "Keep the most variable…", lambda: MostVariableDialog(self.window(), controls).open()
            ),
        }
        tools = QWidget()
        Flow(tools).fill(self.buttons.values())
        card.header.insertWidget(1, self.search)
        card.header.addWidget(tools)
        self.view, self.notes = ColumnList(controls, self._new_column), NoteBox("muted")
        self.search.textChanged.connect(self.view.lines.search)
        card.body.addWidget(self.view, 1)
        self.reason = OneLine()
        self.view.selectionModel().currentChanged.connect(self._show_reason)
        card.body.addWidget(self.reason)
        card.body.addWidget(self.notes)
        stack(QVBoxLayout(self), self.checks, card).setStretch(1, 1)
        self._state.watch_while_shown(self, self._refresh, "table", "dataset", "data_problem")

    def _refresh(self) -> None:
        state = self._state
        if self.checks.isAncestorOf(self.window().focusWidget()):  # its buttons are about to go
            self.view.setFocus()
        self.checks.refresh()
        self._show_reason()
        if state.table is not None and state.preparation is not None:
            if state.dataset is not None or state.data_problem:
                told = (note for note in data_notes(state) if not _needs_a_line(note))
                self.notes.list_notes([*told, state.table.assumed])
            self.buttons["variable"].setVisible(state.preparation.roles.count("feature") >= _WIDE_FROM)
        offers = [each for line in self.checks.lines for each in line.buttons.values()]
        for first, second in pairwise([self.view, *offers]):
            self.setTabOrder(first, second)

    def _show_reason(self) -> None:
        line = self.view.currentIndex().row()
        spec = self.view.lines.spec(line) if line >= 0 else None
        self.reason.say(f"{spec.name} · {ROLES[spec.role]}. {spec.reason}" if spec else "")
        self.reason.setVisible(spec is not None)

    def _new_column(self) -> None:
        chosen = self.view.names() if selected_lines(self.view) else []
        NewColumnDialog(self.window(), self._controls, chosen).open()


def _needs_a_line(note: Note) -> bool:
    return note.level == "check" or bool(note.remedies)
