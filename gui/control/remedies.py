"""Doing what the button of a note or an error offers."""

from collections.abc import Iterable

import numpy as np

from engine.prepare.choices import with_remedy
from engine.support.notes import Remedy
from gui.control.data import DataControl
from gui.control.history import Editing, History
from gui.control.opening import OpeningControl
from gui.control.runs import RunControl


class RemedyControl(Editing):
    def __init__(
        self, history: History, opening: OpeningControl, data: DataControl, runs: RunControl
    ) -> None:
        super().__init__(history)
        self._opening, self._data, self._runs = opening, data, runs

    def apply(self, remedy: Remedy) -> None:
        """It is one step to undo. One that names a method or its settings is run at once."""
        state = self.state
        if state.preparation is None or state.running:
            return
        if remedy.reading:
            self._opening.change_reading(**remedy.reading)
            return
        method, is_run = remedy.method or state.method, bool(remedy.method or remedy.settings)
        kept = state.lasting_settings()["settings"] if method == state.method else {}
        self._data.reshape(
            f"“{remedy.label}”",
            lambda working, preparation: with_remedy(working, preparation, remedy),
            then=self._runs.run if is_run else lambda: None,
            method=method,
            settings={**kept, **remedy.settings},
            notice=None,
        )

    def list_only_selected(self, only: bool) -> None:
        self.state.update(only_selected=only)

    def show_rows(self, rows: Iterable[int]) -> None:
        if (working := self.state.working) is not None:
            table = working.table
            selection = np.zeros(table.row_count, np.bool_)
            selection[[row for row in rows if row < table.row_count]] = True
            self.state.update(selection=selection, only_selected=True, tab="Table")
