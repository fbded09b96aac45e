"""The Data card: the columns, and how they are prepared."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QLineEdit

from engine.prepare.settings import MISSING_RULES, SCALES
from engine.support.wording import counted
from gui.control import Controls
from gui.panels.columns import ColumnList
from gui.widgets.basic import Card, Paragraph, quiet_button, tooltip
from gui.widgets.choice import Choice
from gui.widgets.fold import Fold, NoteBox, form_layout
from gui.widgets.whole_number import WholeNumber

_FILTER_FROM = 25


class DataPanel(Card):
    def __init__(self, controls: Controls, change_import: Callable[[], None]) -> None:
        super().__init__("1  Data")
        self._state, change = controls.state, controls.data.change
        self.header.addWidget(quiet_button("Import settings…", "Change how the file is read", change_import))
        self.summary, self.assumed = Paragraph(), Paragraph()
        self.columns = ColumnList(controls)
        self.filter = QLineEdit(placeholderText="Find columns", clearButtonEnabled=True)
        self.filter.setAccessibleName("Find columns")
        self.filter.textChanged.connect(self.columns.filter)

        self.scale = Choice("Scaling", SCALES, lambda scale: change(scale=scale))
        self.scale.setToolTip(tooltip("Puts features on one scale, so that large units do not dominate."))
        self.missing = Choice("Missing values", MISSING_RULES, lambda rule: change(missing=rule))
        form = form_layout()
        form.addRow("Scaling", self.scale)
        form.addRow("Missing", self.missing)
        self.log = QCheckBox("Take logs of skewed columns")
        self.log.clicked.connect(lambda on: change(log_skewed=on))
        self.components = WholeNumber("Principal components", 1, 1000, "Do not reduce")
        self.components.edited.connect(lambda count: change(components=count))
        self.components.setToolTip(tooltip("Cluster on this many principal components of the features."))
        self.more = Fold("More preparation")
        self.more.form.addRow(self.log)
        self.more.form.addRow("Components", self.components)

        self.problem, self.notes = Paragraph("error"), NoteBox()
        self.body.addWidget(self.summary)
        self.body.addWidget(self.assumed)
        self.body.addWidget(self.filter)
        self.body.addWidget(self.columns, 1)
        self.body.addLayout(form)
        for widget in (self.more, self.problem, self.notes):
            self.body.addWidget(widget)
        self._state.watch(self, self._show_table, "table")
        self._state.watch(self, self._show_steps, "preparation")
        self._state.watch(self, self._show_notes, "table", "dataset", "data_problem")

    def _show_table(self) -> None:
        if table := self._state.table:
            size = f"{counted(table.row_count, 'row')} · {counted(len(table.columns), 'column')}"
            self.summary.say(f"{table.name} · {size}")
            self.assumed.say(table.assumed)
            self.filter.clear()
            self.filter.setVisible(len(table.columns) >= _FILTER_FROM)
            self.columns.filter("")
            QTimer.singleShot(50, self, self.columns.scroll_to_features)

    def _show_steps(self) -> None:
        if steps := self._state.preparation:
            self.scale.show_value(steps.scale)
            self.missing.show_value(steps.missing)
            self.log.setChecked(steps.log_skewed)
            self.components.show_value(steps.components)
            if steps.log_skewed or steps.components:
                self.more.toggle.setChecked(True)

    def _show_notes(self) -> None:
        state = self._state
        self.problem.say(state.data_problem)
        if state.table is None or state.preparation is None or not (state.dataset or state.data_problem):
            return
        reasons = [
            (spec.type != "number" or spec.role == "name", f"{spec.name}: {spec.reason}")
            for spec in state.preparation.columns
            if spec.role != "feature" and spec.reason
        ]
        # A column of numbers that is left out is the surprising one.
        reasons.sort(key=lambda reason: reason[0])
        prepared = state.dataset.notes if state.dataset else ()
        self.notes.list_notes([*state.table.notes, *prepared, *(reason for _, reason in reasons)])
