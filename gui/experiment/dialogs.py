"""Adding methods and samples to an experiment, and a method's settings."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from engine.analysis.experiments.plan import Entrant, checked_entrant
from engine.errors import InputError
from engine.methods import get_method
from gui.control.choosing import with_setting
from gui.dialogs.base import Dialog
from gui.panels.settings_form import SettingsForm
from gui.widgets.basic import label, menu_text, scrolling


class TickDialog(Dialog):
    """`groups` holds, under each heading, keys with their names."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        groups: Mapping[str, Mapping[str, str]],
        add: Callable[[list[str]], object],
    ) -> None:
        super().__init__(parent, title, "Add")
        self.boxes: dict[str, QCheckBox] = {}
        columns = QGridLayout()
        columns.setHorizontalSpacing(24)
        for column, (heading, names) in enumerate(groups.items()):
            columns.addWidget(label(heading, "title"), 0, column)
            for line, (key, name) in enumerate(names.items(), 1):
                self.boxes[key] = QCheckBox(menu_text(name))
                columns.addWidget(self.boxes[key], line, column)
        (content := QWidget()).setLayout(columns)
        self.lay_out(content)
        self.accepted.connect(lambda: add([key for key, box in self.boxes.items() if box.isChecked()]))


class EntrantDialog(Dialog):
    def __init__(self, parent: QWidget, entrant: Entrant, keep: Callable[[Entrant], object]) -> None:
        method = get_method(entrant.method)
        super().__init__(parent, method.label, "OK")
        self._method, self._keep, self._settings = method, keep, dict(entrant.settings)
        # The experiment sets the seed, and its tables have no partitions in common.
        offered = tuple(p for p in method.parameters if p.name != "seed" and p.kind != "partitions")
        self._shown, self.form = replace(method, parameters=offered), SettingsForm(self._set)
        self.form.show_settings(self._shown, self._settings)
        self.lay_out(scrolling(self.form, None))
        self.resize(400, 460)

    def accept(self) -> None:
        self.accept_button.setFocus()  # a box that is being typed in gives up its value
        with suppress(InputError):  # the form says what is wrong
            self._keep(checked_entrant(self._method.name, self._settings))
            super().accept()

    def _set(self, name: str, value: Any) -> None:
        self._settings = with_setting(self._method, self._settings, name, value)
        self.form.show_settings(self._shown, self._settings)
