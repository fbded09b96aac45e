"""Doing what the button of a note or an error offers."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from engine.support.notes import Remedy
from engine.tables.table import ReadOptions
from gui.control.history import Editing, History
from gui.control.opening import OpeningControl
from gui.control.runs import RunControl


class RemedyControl(Editing):
    def __init__(self, history: History, opening: OpeningControl, runs: RunControl) -> None:
        super().__init__(history)
        self._opening, self._runs = opening, runs

    def apply(self, remedy: Remedy) -> None:
        """It is one step to undo. One that names a method or its settings is run at once."""
        state = self.state
        if state.preparation is None or state.running:
            return
        if remedy.reading:
            self._opening.read_again(replace(state.read_options or ReadOptions(), **remedy.reading))
            return
        method = remedy.method or state.method
        kept = state.lasting_settings()["settings"] if method == state.method else {}
        self.history.change(
            f"“{remedy.label}”",
            preparation=replace(state.preparation, **remedy.steps),
            method=method,
            settings={**kept, **remedy.settings},
            passing=frozenset(),
            notice=None,
        )
        if remedy.method or remedy.settings:
            self._runs.run()

    def show_rows(self, rows: Iterable[int]) -> None:
        if (table := self.state.working) is not None:
            selection = np.zeros(table.row_count, np.bool_)
            selection[[row for row in rows if row < table.row_count]] = True
            self.state.update(selection=selection, only_selected=True, tab="Table")
