"""Making a column from a ready form or an expression, with a preview."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QLineEdit, QWidget

from engine.prepare.forms import FORMS, Preview, form_expression, preview
from engine.prepare.settings import ColumnSpec
from engine.prepare.specs import typed
from engine.support.wording import counted
from gui.control import Controls
from gui.dialogs.formula import FormulaDialog
from gui.scene.grid import grid_of
from gui.widgets.basic import Card, Paragraph, row
from gui.widgets.choice import Choice
from gui.widgets.fold import form_layout
from gui.widgets.grid_view import GridView
from gui.widgets.ticks import TickList

_INPUTS_SHOWN = 8


class NewColumnDialog(FormulaDialog):
    def __init__(self, parent: QWidget, controls: Controls, chosen: Sequence[str] = ()) -> None:
        super().__init__(parent, controls, "New column", "Add", "spend / visits")
        self._inputs: list[str] = []
        self.form = Choice("Ready form", {key: form.label for key, form in FORMS.items()}, self._choose_form)
        self.columns = TickList("Columns", "Reversed")
        self.columns.changed.connect(self._write)
        ready = Card("From a ready form")
        ready.body.addWidget(self.form)
        ready.body.addWidget(self.columns, 1)
        ready.setFixedWidth(290)

        self.name = QLineEdit(maxLength=80)
        self.name.setAccessibleName("Name")
        self.name.textEdited.connect(self.retry)
        self.in_place = QCheckBox("Use it in place of the columns that it is made from")
        self.view, self.outcome = GridView("Preview", controls.state), Paragraph()
        fields = form_layout()
        fields.addRow("Name", self.name)
        fields.addRow("Expression", self.formula)
        made = Card("The new column")
        made.body.addLayout(fields)
        for widget in (self.in_place, self.problem, self.view, self.outcome):
            made.body.addWidget(widget, widget is self.view)
        self.another = self.buttons.addButton("Add and make another", QDialogButtonBox.ButtonRole.ActionRole)
        self.another.clicked.connect(self._add_and_go_on)
        self.another.setEnabled(False)
        self.accepted.connect(self._add)
        self.lay_out(row(ready, made))
        self.resize(860, 460)
        types = {spec.type for spec in self.specs if spec.name in chosen}
        is_survey = 2 * sum(map(_is_item, self.specs)) > len(self.specs)
        fitting = (
            key
            for key, form in FORMS.items()
            if form.fewest <= len(chosen) <= form.most and types <= set(form.types)
        )
        self.form.show_value(next(fitting, "mean" if is_survey else "ratio"))
        self._choose_form(self.form.value(), chosen)

    def try_out(self, text: str) -> None:
        self.another.setEnabled(False)
        if not text:
            self.view.show_grid(grid_of([], []))
            self.outcome.say("Tick columns at the left, or type an expression.")
        self.check(lambda: preview(self.working, text), self._show_preview)

    def _choose_form(self, key: str, chosen: Sequence[str] = ()) -> None:
        suited = [spec.name for spec in self.specs if spec.type in FORMS[key].types]
        self.columns.offer(suited, chosen or self.columns.ticked)
        self.columns.offer_marks(key == "mean")
        self.in_place.setChecked(key != "ratio")
        self._write()
        self.retry()

    def _write(self) -> None:
        key, names, reversed_names = self.form.value(), self.columns.ticked, self.columns.marked

        def expression() -> str:
            places = {spec.name: at for at, spec in enumerate(self.specs)}
            columns = [
                typed(self.working.table.columns[places[name]], self.specs[places[name]]) for name in names
            ]
            name, text = form_expression(key, columns, reversed_=reversed_names)
            if not self.name.isModified():
                self.name.setText(name)
            return text

        if len(names) >= FORMS[key].fewest:
            self.write(expression)
        else:
            self.formula.clear()

    def _show_preview(self, shown: Preview) -> None:
        name, self._inputs = " ".join(self.name.text().split()), shown.inputs.columns
        inputs = shown.inputs[:, :_INPUTS_SHOWN]
        cells = inputs.rows() if inputs.width else [()] * len(shown.values)
        lines = [[value, *map(_cell, line)] for value, line in zip(shown.values, cells, strict=False)]
        self.view.show_grid(grid_of([name or "New column", *inputs.columns], lines))
        self.outcome.say(f"It is blank in {counted(shown.missing, 'row')}." if shown.missing else "")
        if not name:
            self.outcome.say("Give it a name.")
        elif is_taken := any(spec.name.casefold() == name.casefold() for spec in self.specs):
            self.problem.say("A column has that name already.")
        for each in (self.accept_button, self.another):
            each.setEnabled(bool(name) and not is_taken)

    def _add(self) -> None:
        replaced = self._inputs if self.in_place.isChecked() else []
        self.controls.data.add_column(" ".join(self.name.text().split()), self.text, replaced)

    def _add_and_go_on(self) -> None:
        self._add()
        self.another.setEnabled(False)
        self.controls.worker.put_off("reshape", self._start_again)

    def _start_again(self) -> None:
        state = self.controls.state
        if not self.is_closed and state.working is not None and state.preparation is not None:
            self.working, self.specs = state.working, state.preparation.columns
            self.name.setText("")
            self.columns.offer([])
            self._choose_form(self.form.value())
            self.formula.clear()


def _is_item(spec: ColumnSpec) -> bool:
    """A survey's items are ratings, or are numbered as A1, A2."""
    return spec.type == "order" or spec.name[-1:].isdecimal()


def _cell(value: object) -> str:
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
