"""A form built from a method's declaration."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, cast

from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from engine.declaration import Method, Parameter, Settings
from engine.errors import InputError
from engine.tables.table import Table
from gui.panels.fields import Number, editor_for, options_of
from gui.widgets.basic import Paragraph, button, label, stack, tooltip
from gui.widgets.fold import Fold, form_layout

_SUGGESTED = ("k", "epsilon")
_LENGTHS = ("epsilon", "height")


class SettingsForm(QWidget):
    """It keeps no settings: it calls `edited` with a name and a value, and shows what it is given."""

    def __init__(
        self,
        edited: Callable[[str, Any], object],
        suggest: Callable[[], object] | None = None,
        table: Callable[[], Table | None] = lambda: None,
    ) -> None:
        super().__init__()
        self._edited, self._suggest, self._table = edited, suggest, table
        self._method: Method | None = None
        self._form, self.advanced, self.problem = form_layout(), Fold("Advanced"), Paragraph("error")
        self.editors: dict[str, Any] = {}
        self.labels: dict[str, QLabel] = {}
        self._lines: dict[str, tuple[QFormLayout, int]] = {}
        self.suggest_button: QPushButton | None = None
        layout = stack(QVBoxLayout(self))
        layout.addLayout(self._form)
        stack(layout, self.advanced, self.problem).setSpacing(5)

    def show_settings(self, method: Method, settings: Settings, after: QWidget | None = None) -> None:
        """The Tab key comes to the form `after` that widget."""
        if method is not self._method:
            self._build(method, after)
        values = {p.name: settings.get(p.name, p.default) for p in method.parameters}
        for parameter in method.parameters:
            _show(self.editors[parameter.name], parameter, values[parameter.name])
            form, line = self._lines[parameter.name]
            other, matching = parameter.only_when or (parameter.name, (values[parameter.name],))
            form.setRowVisible(line, values[other] in matching)
        if any(p.advanced and p.name in settings for p in method.parameters):
            self.advanced.toggle.setChecked(True)
        try:
            method.checked(settings)
            self.problem.say("")
        except InputError as error:
            self.problem.say(str(error))

    def offer_distances(self, suited: Sequence[str]) -> None:
        """Those that suit the columns, of which the first is the automatic one. A chosen one stays."""
        if self._method is None or (parameter := self._method.parameter("metric")) is None:
            return
        editor = self.editors["metric"]
        chosen = editor.value()
        offered = {
            name: text for name, text in options_of(parameter).items() if name in (None, *suited, chosen)
        }
        if None in offered and suited[0] in offered:
            offered[None] = f"Auto: {offered[suited[0]]}"
        editor.offer(offered)
        editor.show_value(chosen)
        for name in _LENGTHS:
            if (length := self._method.parameter(name)) is not None:
                self.labels[name].setText(length.label + " (km)" * ((chosen or suited[0]) == "haversine"))

    def show_used(self, used: Settings) -> None:
        """An empty box gives the value that the run on show took for it."""
        for parameter in self._method.parameters if self._method else ():
            editor, value = self.editors[parameter.name], used.get(parameter.name)
            if isinstance(editor, Number) and parameter.unset:
                editor.setPlaceholderText(parameter.unset + f": {value:.3g}" if value else parameter.unset)

    def _build(self, method: Method, after: QWidget | None) -> None:
        for form in (self._form, self.advanced.form):
            while form.rowCount():
                form.removeRow(0)
        self._method, self.editors, self._lines, self.suggest_button = method, {}, {}, None
        for parameter in method.parameters:
            self._add_line(parameter)
        self.advanced.toggle.setChecked(False)
        self.advanced.setVisible(self.advanced.form.rowCount() > 0)
        main, advanced = (
            [self.editors[p.name] for p in method.parameters if p.advanced == side] for side in (False, True)
        )
        order = [after, *main[:1], self.suggest_button, *main[1:], self.advanced.toggle, *advanced]
        for first, second in pairwise(filter(None, order)):
            self.setTabOrder(first, second)

    def _add_line(self, parameter: Parameter) -> None:
        editor = editor_for(parameter, self._table, partial(self._edited, parameter.name))
        limits = f"\nIt must be {parameter.limits}." if parameter.kind in ("int", "float") else ""
        name, field = label(parameter.label), editor
        name.setBuddy(editor)
        self.labels[parameter.name] = name
        for widget in (name, editor):
            widget.setToolTip(tooltip(parameter.help + limits))
        if parameter.name in _SUGGESTED and self._suggest is not None:
            self.suggest_button = button("Suggest", self._suggest)
            self.suggest_button.setToolTip(tooltip("Try a range of values, and plot how they do (Ctrl+K)"))
            field = QWidget()
            stack(QHBoxLayout(field), editor, self.suggest_button).setStretch(0, 1)
        form = self.advanced.form if parameter.advanced else self._form
        self.editors[parameter.name], self._lines[parameter.name] = editor, (form, form.rowCount())
        form.addRow(name, field)


def _show(editor: Any, parameter: Parameter, value: object) -> None:
    if parameter.kind == "choice" and not isinstance(value, str | None):
        value = tuple(map(tuple, cast(Any, value)))
        editor.offer({**options_of(parameter), value: "Placed by clicks"})
    elif parameter.kind == "choice":
        editor.offer(options_of(parameter))
    editor.show_value(value)
