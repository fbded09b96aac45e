"""The left side of the Experiment window: data sets, methods, the plan, and Run."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QMenu,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from engine.analysis.experiments.plan import value_text
from engine.methods import METHOD_GROUPS, get_method
from engine.support.wording import counted
from gui.experiment.control import ExperimentControl
from gui.experiment.dialogs import EntrantDialog, TickDialog
from gui.system import preferences
from gui.widgets.basic import (
    Card,
    OneLine,
    Paragraph,
    button,
    empty,
    label,
    quiet_button,
    row,
    scrolling,
    stack,
    styled,
    tooltip,
)
from gui.widgets.choice import Choice
from resources import SAMPLES

_LISTED = 200


class _Lines(QWidget):
    """A name on each line, with what can be done about it."""

    def __init__(self, invitation: str) -> None:
        super().__init__()
        styled(self, "bare")
        self._invitation, self._box = invitation, stack(QVBoxLayout(self))
        self._box.setSpacing(0)

    def show_lines(self, lines: list[tuple[str, QWidget, Callable[[], object]]]) -> None:
        empty(self._box)
        for name, detail, remove in lines:
            cross = quiet_button("×", f"Remove {name}", remove)
            cross.setAccessibleName(f"Remove {name}")
            line = styled(QWidget(), "bare")
            line.setLayout(parts := row(styled(OneLine(name), ""), detail, cross))
            parts.setStretch(0, 1)
            parts.setSpacing(2)
            self._box.addWidget(line)
        if not lines:
            self._box.addWidget(Paragraph(text=self._invitation))


class PlanPanel(QWidget):
    def __init__(self, control: ExperimentControl, run: Callable[[], None]) -> None:
        super().__init__()
        self._control, self._state = control, control.state
        self._sources = _Lines("Tables with a column of known groups. You can drop files or a folder here.")
        self._entrants = _Lines("Add a method twice to compare two of its settings.")
        self.add_data = quiet_button("Add…", "Add data sets", lambda: self.add_data.showMenu())
        self.add_data.setMenu(menu := QMenu(self))
        for text, action in (
            ("&Files…", self._ask_files),
            ("F&older…", self._ask_folder),
            ("&Samples…", self._ask_samples),
        ):
            menu.addAction(text, action)
        self.add_methods = quiet_button("Add…", "Add methods", self._ask_methods)
        self.run_button = button("Run", run, "primary")
        cards = (
            _card("1  Data sets", self.add_data, self._sources),
            _card("2  Methods", self.add_methods, self._entrants),
        )
        stack(QVBoxLayout(self), scrolling(*cards, self._plan_card(), None), self.run_button)
        self.setFixedWidth(22 * self.fontMetrics().height())
        self._shown: tuple[object, object] = (None, None)
        self._state.watch(self, self._refresh, "plan", "running")

    def _plan_card(self) -> Card:
        control, card, self._form = self._control, Card("3  Plan"), QFormLayout()
        rules = {True: "As the known groups", False: "Each method chooses"}
        self.k_rule = Choice("Clusters (k)", rules, lambda known: control.change(known_k=known))
        self.repeats = QSpinBox(minimum=1, maximum=1000)
        self.repeats.setKeyboardTracking(False)
        self.repeats.valueChanged.connect(
            lambda count: None if count == self._state.plan.repeats else control.change(repeats=count)
        )
        self.varied = Choice("Vary", {}, lambda _: self._vary())
        self.values = QLineEdit(placeholderText="Such as 5, 10, 20")
        self.values.editingFinished.connect(self._vary)
        self._hint, self._problem = Paragraph(), Paragraph("error")
        for name, field in (
            ("Clusters (k)", self.k_rule),
            ("Repeats", self.repeats),
            ("Vary", self.varied),
            ("Values", self.values),
        ):
            field.setAccessibleName(name)
            self._form.addRow(name, field)
        card.body.addLayout(self._form)
        self.same_members = QCheckBox("Same members for all ensembles")
        self.same_members.setToolTip(
            tooltip("Each makes its members as the first does, so that only the consensus differs")
        )
        self.same_members.clicked.connect(lambda ticked: control.change(same_members=ticked))
        card.body.addWidget(self._hint)
        card.body.addWidget(self._problem)
        card.body.addWidget(self.same_members)
        return card

    def _vary(self) -> None:
        typed = self.values.text()
        problem = self._control.vary(self.varied.value(), typed)
        self._problem.say(problem if typed.strip() else "")

    def _refresh(self) -> None:
        plan, put = self._state.plan, self._control.put
        if plan.sources is not self._shown[0]:
            self._sources.show_lines(
                [
                    (
                        source.name,
                        label(_size(source.table.row_count, source.groups), "muted"),
                        partial(put, "sources", at),
                    )
                    for at, source in enumerate(plan.sources[:_LISTED])
                ]
            )
        if plan.entrants is not self._shown[1]:
            self._entrants.show_lines(
                [
                    (
                        each.label,
                        quiet_button("Settings…", f"Settings of {each.label}", partial(self._edit, at)),
                        partial(put, "entrants", at),
                    )
                    for at, each in enumerate(plan.entrants)
                ]
            )
        self._shown = (plan.sources, plan.entrants)
        self.k_rule.show_value(plan.known_k)
        self.same_members.setChecked(plan.same_members)
        self.same_members.setVisible(len(plan.ensembles) > 1)
        self.repeats.setValue(plan.repeats)
        self.varied.offer(
            {"": "Nothing"} | {name: parameter.label for name, parameter in plan.variable.items()}
        )
        self.varied.show_value(plan.varied)
        self._form.setRowVisible(self.values, bool(plan.varied))
        if plan.values:
            self.values.setText(", ".join(map(value_text, plan.values)))
        varied = plan.variable.get(plan.varied)
        self._hint.say(
            "" if varied is None else " ".join(filter(None, (varied.help, ", ".join(varied.choices))))
        )
        self.run_button.setText("Stop" if self._state.running else "Run")

    def _edit(self, at: int) -> None:
        EntrantDialog(self, self._state.plan.entrants[at], partial(self._control.put, "entrants", at)).open()

    def _ask_files(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self, "Add data sets", str(preferences.last_folder()))
        self._control.add_data([Path(name) for name in names])

    def _ask_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(
            self, "Add a folder of tables", str(preferences.last_folder())
        ):
            self._control.add_data([Path(name)])

    def _ask_samples(self) -> None:
        def add(names: list[str]) -> None:
            chosen = [sample for sample in SAMPLES if sample.name in names]
            self._control.add_data([sample.path for sample in chosen], [sample.title for sample in chosen])

        TickDialog(
            self, "Add samples", {"Samples": {sample.name: sample.title for sample in SAMPLES}}, add
        ).open()

    def _ask_methods(self) -> None:
        groups = {
            group: {name: get_method(name).label for name in names} for group, names in METHOD_GROUPS.items()
        }
        TickDialog(self, "Add methods", groups, self._control.add_methods).open()


def _card(title: str, add: QWidget, lines: QWidget) -> Card:
    card = Card(title)
    card.header.addWidget(add)
    card.body.addWidget(lines)
    return card


def _size(rows: int, groups: int | None) -> str:
    return f"{counted(rows, 'row')} · {counted(groups, 'group') if groups else 'no groups'}"
