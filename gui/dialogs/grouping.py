"""Turning purchases into customers: one row for each value of a column."""

import numpy as np
from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget

from engine.prepare.choices import with_steps
from engine.prepare.grouping import default_summaries, likely_key
from engine.prepare.settings import SUMMARIES, Grouping, Summary
from engine.prepare.working import Working
from engine.support.wording import counted
from engine.tables.table import Table
from gui.control import Controls
from gui.dialogs.base import Dialog
from gui.scene.sheet import sheet_of
from gui.state import Notice
from gui.widgets.basic import Card, Paragraph, button, discard, label, quiet_button, row, scrolling, stack
from gui.widgets.choice import Choice
from gui.widgets.sheet_view import SheetView

_PREVIEW_ROWS = 50


class SummaryLine(QWidget):
    def __init__(self, dialog: "GroupingDialog", summary: Summary, names: list[str]) -> None:
        super().__init__()
        self._dialog = dialog
        self.name = QLineEdit(summary.name, maxLength=80)
        self.name.setAccessibleName("Name")
        self.name.textEdited.connect(dialog.refresh)
        self.how = Choice("Summary", SUMMARIES, self._change)
        self.how.show_value(summary.how)
        offered = filter(None, (*names, summary.column))
        self.column = Choice("Column", {name: name for name in offered}, self._change)
        self.column.show_value(summary.column)
        self.column.setEnabled(summary.how != "count")
        self.remove = quiet_button("×", "Remove this summary", lambda: dialog.remove(self))
        line = row(self.name, self.how, self.column, self.remove)
        for part, stretch in enumerate((3, 4, 3)):
            line.setStretch(part, stretch)
        self.setLayout(line)

    def summary(self) -> Summary:
        how = self.how.value()
        return Summary(" ".join(self.name.text().split()), how, "" if how == "count" else self.column.value())

    def _change(self, _: object) -> None:
        summary = self.summary()
        self.column.setEnabled(summary.how != "count")
        self.column.show_value(summary.column)
        if not self.name.isModified():
            self.name.setText(_name_for(summary.how, summary.column))
        self._dialog.refresh()


class GroupingDialog(Dialog):
    def __init__(self, parent: QWidget, controls: Controls) -> None:
        super().__init__(parent, "One row per", "Group")
        state = controls.state
        assert state.working is not None and state.preparation is not None
        self._worker, self._working, self._steps = controls.worker, state.working, state.preparation
        self._rows = state.working.source
        self.lines: list[SummaryLine] = []
        self.key = Choice("One row per", {}, self._suggest)
        self._list = stack(QVBoxLayout())
        self._list.setSpacing(4)
        self.add = button("Add a summary", self._add_another)
        summaries, shown = Card("Its columns"), Card("Preview")
        summaries.header.addWidget(self.add)
        summaries.body.addWidget(scrolling(self._list, None), 1)
        summaries.setMinimumHeight(200)
        self.view, self.problem, self.outcome = SheetView("Preview"), Paragraph("error"), shown.hint
        shown.body.addWidget(self.problem)
        shown.body.addWidget(self.view, 1)
        heading = row(label("One row per", "title"), self.key)
        heading.setStretch(1, 1)
        self.lay_out(heading, summaries, shown)
        self.accepted.connect(lambda: controls.data.group(self.grouping()))
        self.accept_button.setEnabled(False)
        self.resize(680, 540)
        self.work_out(self._worker, self._first_grouping, self._start, failed=self._show_problem)

    def grouping(self) -> Grouping:
        return Grouping(self.key.value(), tuple(line.summary() for line in self.lines))

    def remove(self, line: SummaryLine) -> None:
        if len(self.lines) > 1:
            self.lines.remove(line)
            discard(line)
            self.refresh()

    def refresh(self) -> None:
        grouping = self.grouping()
        self.accept_button.setEnabled(False)
        self.work_out(
            self._worker,
            lambda: with_steps(self._working, self._steps, per=grouping)[0],
            self._show_table,
            failed=self._show_problem,
        )

    def _first_grouping(self) -> tuple[Table, Grouping]:
        """The rows as they are before grouping, and the present grouping or else a likely one."""
        rows = self._working.table if self._steps.per is None else self._working.source
        return rows, self._steps.per or Grouping(likely_key(rows) or rows.columns[0].name)

    def _start(self, answer: tuple[Table, Grouping]) -> None:
        self._rows, grouping = answer
        self.key.offer({name: name for name in (*self._names(), grouping.column)})
        self.key.show_value(grouping.column)
        if grouping.summaries:
            self._list_summaries(grouping.summaries)
        else:
            self._suggest(grouping.column)

    def _names(self) -> list[str]:
        return [column.name for column in self._rows.columns]

    def _suggest(self, key: str) -> None:
        self.accept_button.setEnabled(False)
        self.work_out(
            self._worker,
            lambda: default_summaries(self._rows, key),
            self._list_summaries,
            failed=self._show_problem,
        )

    def _list_summaries(self, summaries: tuple[Summary, ...]) -> None:
        discard(*self.lines)
        self.lines = []
        for summary in summaries:
            self._add(summary)
        self.refresh()

    def _add(self, summary: Summary) -> None:
        self.lines.append(SummaryLine(self, summary, self._names()))
        self._list.addWidget(self.lines[-1])

    def _add_another(self) -> None:
        if self.key.count():
            numbers = (column.name for column in reversed(self._rows.columns) if column.kind == "number")
            column = next(numbers, self._names()[-1])
            self._add(Summary(_name_for("mean", column), "mean", column))
            self.lines[-1].how.setFocus()
            self.refresh()

    def _show_table(self, working: Working) -> None:
        table = working.table
        self.problem.say("")
        self.outcome.say(f"{counted(self._rows.row_count, 'row')} become {table.row_count:,}")
        self.view.show_sheet(sheet_of(table), np.arange(min(table.row_count, _PREVIEW_ROWS)))
        self.accept_button.setEnabled(True)

    def _show_problem(self, notice: Notice) -> None:
        self.outcome.say("")
        self.problem.say(notice.text)
        self.view.show_sheet(None, np.arange(0))


def _name_for(how: str, column: str) -> str:
    return column if how == "shares" else f"{how.replace('_', ' ')} {column}".strip()
