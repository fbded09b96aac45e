"""The Method card: a form built from the method's declaration, and Run."""

from functools import partial
from itertools import pairwise
from typing import Any

from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QPushButton, QWidget

from engine.declaration import Parameter
from engine.errors import InputError
from engine.methods import METHOD_GROUPS, get_method
from gui.control import Controls
from gui.panels.fields import editor_for
from gui.widgets.basic import Card, Paragraph, button, label, stack, tooltip
from gui.widgets.choice import Choice
from gui.widgets.fold import Fold, form_layout

_SUGGESTED = ("k", "epsilon")


class MethodPanel(Card):
    def __init__(self, controls: Controls) -> None:
        super().__init__("2  Method")
        self._controls, self._state = controls, controls.state
        names = {name: get_method(name).label for group in METHOD_GROUPS.values() for name in group}
        self.method = Choice("Method", names, controls.choice.choose_method)
        self.summary, self.problem = Paragraph(), Paragraph("error")
        self.advanced = Fold("Advanced")
        self._form = form_layout()
        self.editors: dict[str, Any] = {}
        self._lines: dict[str, tuple[QFormLayout, int]] = {}
        self.suggest_button: QPushButton | None = None
        self.run_button = button("Run", self._run_or_stop, "primary")
        """Placed by the workspace, where it never scrolls out of sight."""
        self.body.addWidget(self.method)
        self.body.addWidget(self.summary)
        self.body.addLayout(self._form)
        for widget in (self.advanced, self.problem):
            self.body.addWidget(widget)
        self._state.watch(self, self._build_form, "method")
        self._state.watch(self, self._show_settings, "method", "settings")
        self._state.watch(self, self._show_running, "running")

    def _build_form(self) -> None:
        method = self._controls.choice.method
        self.method.show_value(method.name)
        self.summary.say(method.summary)
        for form in (self._form, self.advanced.form):
            while form.rowCount():
                form.removeRow(0)
        self.editors, self._lines, self.suggest_button = {}, {}, None
        for parameter in method.parameters:
            self._add_line(parameter)
        self.advanced.toggle.setChecked(False)
        self.advanced.setVisible(self.advanced.form.rowCount() > 0)
        main, advanced = ([p.name for p in method.parameters if p.advanced == side] for side in (False, True))
        order: list[QWidget] = [self.method, *(self.editors[name] for name in main), self.advanced.toggle]
        if self.suggest_button is not None:
            order.insert(2, self.suggest_button)
        order += [self.editors[name] for name in advanced]
        for first, second in pairwise(order):
            self.setTabOrder(first, second)

    def _add_line(self, parameter: Parameter) -> None:
        editor = editor_for(parameter, self._state, partial(self._controls.choice.set, parameter.name))
        limits = f"\nIt must be {parameter.limits}." if parameter.kind in ("int", "float") else ""
        name, field = label(parameter.label), editor
        name.setBuddy(editor)
        for widget in (name, editor):
            widget.setToolTip(tooltip(parameter.help + limits))
        if parameter.name in _SUGGESTED:
            self.suggest_button = button("Suggest", self._controls.choice.suggest)
            self.suggest_button.setToolTip(tooltip("Try a range of values, and plot how they do (Ctrl+K)"))
            field = QWidget()
            stack(QHBoxLayout(field), editor, self.suggest_button).setStretch(0, 1)
        form = self.advanced.form if parameter.advanced else self._form
        self.editors[parameter.name], self._lines[parameter.name] = editor, (form, form.rowCount())
        form.addRow(name, field)

    def _show_settings(self) -> None:
        state, method = self._state, self._controls.choice.method
        values = {p.name: state.settings.get(p.name, p.default) for p in method.parameters}
        for parameter in method.parameters:
            self.editors[parameter.name].show_value(values[parameter.name])
            form, line = self._lines[parameter.name]
            other, matching = parameter.only_when or (parameter.name, (values[parameter.name],))
            form.setRowVisible(line, values[other] in matching)
        if any(p.advanced and p.name in state.settings for p in method.parameters):
            self.advanced.toggle.setChecked(True)
        try:
            method.checked(state.settings)
            self.problem.say("")
        except InputError as error:
            self.problem.say(str(error))

    def _show_running(self) -> None:
        self.run_button.setText("Stop" if self._state.running else "Run")
        self.run_button.setToolTip("Esc" if self._state.running else "Ctrl+R")

    def _run_or_stop(self) -> None:
        if self._state.running:
            self._controls.worker.stop()
        else:
            self._controls.runs.run()
