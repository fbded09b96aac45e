"""The Data card: what is clustered, in a few lines, and how it is prepared."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QToolButton, QWidget

from engine.prepare.choices import chips
from engine.prepare.settings import MATRIX_KINDS, MISSING_RULES, SCALES, Preparation
from engine.support.wording import counted
from engine.tables.formats.decoding import ENCODINGS
from gui.control import Controls
from gui.control.data import data_notes
from gui.scene.direction import left_to_right
from gui.widgets.basic import Card, Paragraph, menu_text, quiet_button, row, styled, tooltip
from gui.widgets.choice import Choice
from gui.widgets.flow import Flow
from gui.widgets.fold import Fold, form_layout
from gui.widgets.link import Link
from gui.widgets.whole_number import WholeNumber

_WIDEST_CHIP = 205
_NOUNS = {
    "category": ("category", "categories"),
    "yesno": ("yes or no", "yes or no"),
    "text": ("text", "texts"),
}


class DataPanel(Card):
    def __init__(self, controls: Controls, change_import: Callable[[], None]) -> None:
        super().__init__("1  Data")
        self._controls, self._state, change = controls, controls.state, controls.data.change
        to_columns = partial(controls.messages.go_to, "Columns")
        self.header.addWidget(quiet_button("Import settings…", "Change how the file is read", change_import))
        self.summary, self.features, self.others = Paragraph(), Paragraph(""), Paragraph()
        self.features.setTextFormat(Qt.TextFormat.RichText)
        self.encoding = Choice("Encoding", ENCODINGS, self._change_encoding, "quiet")
        self.encoding.setToolTip(tooltip("The file's encoding. Try another if letters look wrong."))
        self.choose = Link("Choose columns…", "Types, roles, filters and new columns", to_columns)
        self.checks = styled(quiet_button("", "Show the checks", to_columns), "warning")
        self.leave_out = Link(
            "", "They stay in the export, without a label", controls.data.leave_out_selection
        )
        self.chips: dict[str, QToolButton] = {}
        self._chip_area = QWidget()
        self._chip_flow = Flow(self._chip_area)

        self.scale = Choice("Scaling", SCALES, lambda scale: change(scale=scale))
        self.scale.setToolTip(tooltip("Puts features on one scale, so that large units do not dominate."))
        self.missing = Choice("Missing values", MISSING_RULES, lambda rule: change(missing=rule))
        self.matrix = Choice("Cells", {**MATRIX_KINDS, "": "Measurements"}, lambda kind: change(matrix=kind))
        self._form = form_layout()
        self._form.addRow("Cells are", self.matrix)
        self._form.addRow("Scaling", self.scale)
        self._form.addRow("Missing", self.missing)
        self.log = QCheckBox("Take logs of skewed columns")
        self.log.clicked.connect(lambda on: change(log_skewed=on))
        self.components = WholeNumber("Principal components", 1, 1000, "Do not reduce")
        self.components.edited.connect(lambda count: change(components=count))
        self.components.setToolTip(tooltip("Cluster on this many principal components of the features."))
        self.more = Fold("More preparation")
        self.more.form.addRow(self.log)
        self.more.form.addRow("Components", self.components)

        self.problem = Paragraph("error")
        for widget in (self.summary, self.encoding, self.features, self.others):
            self.body.addWidget(widget)
        self.body.addLayout(row(self.choose, None, self.checks))
        self.body.addWidget(self._chip_area)
        self.body.addWidget(self.leave_out)
        self.body.addLayout(self._form)
        self.body.addWidget(self.more)
        self.body.addWidget(self.problem)
        self._state.watch(self, self._show_table, "table")
        self._state.watch(self, self._show_steps, "preparation")
        self._state.watch(self, self._show_outcome, "table", "dataset", "data_problem")
        self._state.watch(self, self._show_selection, "selection")

    def _show_table(self) -> None:
        if table := self._state.table:
            size = f"{counted(table.row_count, 'row')} · {counted(len(table.columns), 'column')}"
            self.summary.say(f"{table.name} · {size}")
            self.summary.setToolTip(tooltip(table.assumed))
            encoding = table.options.encoding
            self.encoding.offer(
                {**ENCODINGS, encoding: ENCODINGS.get(encoding or "", encoding or "")} if encoding else {}
            )
            self.encoding.show_value(encoding)
            self.encoding.setVisible(encoding is not None)

    def _change_encoding(self, encoding: str) -> None:
        self._show_table()  # it stays as it is unless the file can be read that way
        if encoding != self.encoding.value():
            self._controls.opening.change_reading(encoding=encoding)

    def _show_steps(self) -> None:
        if (steps := self._state.preparation) is None:
            return
        self.features.say(_features_text(steps))
        self.scale.show_value(steps.scale)
        self.missing.show_value(steps.missing)
        self.matrix.show_value(steps.matrix)
        for line in range(3):
            self._form.setRowVisible(line, bool(steps.matrix) == (line == 0))
        self.more.setVisible(not steps.matrix)
        self.log.setChecked(steps.log_skewed)
        self.components.show_value(steps.components)
        if steps.log_skewed or steps.components:
            self.more.toggle.setChecked(True)
        self._show_chips(steps)

    def _show_chips(self, steps: Preparation) -> None:
        self.chips, before = {}, self.checks
        names = {f"{name} = {text}": f"+ {name}" for name, text in steps.derived}
        for text, fields in chips(replace(steps, matrix="")):
            short = self.fontMetrics().elidedText(
                names.get(text, text), Qt.TextElideMode.ElideRight, _WIDEST_CHIP
            )
            remove = partial(self._controls.data.change, f"removing “{short}”", **fields)
            chip = quiet_button(f"{left_to_right(menu_text(short))}  ×", f"{text}\nClick to remove", remove)
            self.chips[text] = styled(chip, "chip")
        self._chip_flow.fill(self.chips.values())
        self._chip_area.setVisible(bool(self.chips))
        for chip in self.chips.values():
            self.setTabOrder(before, before := chip)

    def _show_outcome(self) -> None:
        state = self._state
        self.problem.say(state.data_problem)
        if state.working is None or state.preparation is None or not (state.dataset or state.data_problem):
            return
        count = sum(note.level == "check" for note in data_notes(state))
        self.checks.setText(f"{count} to check")
        self.checks.setVisible(count > 0)
        ticked = state.preparation.roles.count("feature")
        if state.preparation.most_variable and state.dataset and len(state.dataset.feature_names) < ticked:
            self.features.say(f"<b>{counted(len(state.dataset.feature_names), 'feature')}</b> of {ticked:,}")
        lines, rows = [], state.working.table.row_count
        if others := sum(
            spec.role in ("ignored", "known") and spec.type != "text" for spec in state.preparation.columns
        ):
            lines.append(f"{others:,} more describe{'s' * (others == 1)} the clusters")
        if state.preparation.per:
            lines.append(f"{counted(rows, 'row')} after grouping")
        if state.dataset and len(state.dataset.rows) < rows:
            lines.append(f"{len(state.dataset.rows):,} of {counted(rows, 'row')} are used")
        self.others.say("\n".join(lines))

    def _show_selection(self) -> None:
        count = 0 if self._state.selection is None else int(self._state.selection.sum())
        self.leave_out.setText(f"Leave out {counted(count, 'selected row')}")
        self.leave_out.setVisible(count > 0)


def _features_text(steps: Preparation) -> str:
    types = Counter(spec.type for spec in steps.columns if spec.role == "feature")
    if steps.matrix:
        return f"<b>{MATRIX_KINDS[steps.matrix]}</b> between {counted(types.total(), 'row')}"
    parts = (
        f"{count:,} {_NOUNS.get(name, (name, f'{name}s'))[count > 1]}" for name, count in types.most_common()
    )
    listed = ", ".join(part.replace(" ", "&nbsp;") for part in parts)
    if len(types) == 1 and types.total() > 1:
        listed = f"all {listed.partition('&nbsp;')[2]}"
    return f"<b>{counted(types.total(), 'feature')}</b>{': ' * bool(types)}{listed}"
