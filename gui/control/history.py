"""Undo and Redo. Every change to the user's work is a command that swaps one Document for another."""

from collections.abc import Hashable
from dataclasses import dataclass, field, fields, replace
from typing import Any

from PySide6.QtGui import QUndoCommand, QUndoStack

from engine.analysis.run import Run
from engine.declaration import Settings
from engine.prepare.settings import Preparation
from engine.prepare.working import Working
from engine.tables.table import ReadOptions, Table
from gui.control.base import TABLE_LANES, Control
from gui.scene.picture import Picture, bare_picture
from gui.state import State
from gui.worker import Worker

MOST_STEPS = 100


@dataclass(frozen=True, eq=False)
class Document:
    """The user's work. The state has a field of each name, which only `History` writes."""

    table: Table | None = None
    read_options: ReadOptions | None = None
    preparation: Preparation | None = None
    working: Working | None = None
    method: str = ""
    settings: Settings = field(default_factory=dict)
    passing: frozenset[str] = frozenset()
    set_aside: Settings = field(default_factory=dict)
    runs: tuple[Run, ...] = ()
    run: Run | None = None
    run_picture: Picture | None = None


_FIELDS = tuple(each.name for each in fields(Document))


class _Change(QUndoCommand):
    def __init__(
        self, history: "History", text: str, series: Hashable, after: Document, along: dict[str, Any]
    ) -> None:
        super().__init__(text)
        self._history, self._along = history, along
        self.series, self.before, self.after = series, history.document, after

    def id(self) -> int:
        return -1 if self.series is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Change) or other.series != self.series:
            return False
        self.after = other.after
        return True

    def redo(self) -> None:
        along, self._along = self._along, {}
        self._history.show(self.after, along)

    def undo(self) -> None:
        self._history.show(self.before, {})


class History(Control):
    def __init__(self, state: State, worker: Worker) -> None:
        super().__init__(state, worker)
        self.stack = QUndoStack(self, undoLimit=MOST_STEPS)
        self._saved: Document | None = None

    @property
    def document(self) -> Document:
        return Document(**{name: getattr(self.state, name) for name in _FIELDS})

    def change(self, text: str, series: Hashable = None, **values: Any) -> None:
        """`text` follows "Undo". Changes of one `series`, such as the digits of a number, are one step.

        Values that are not the Document's are set along with it, and are not undone.
        """
        own = {name: values.pop(name) for name in _FIELDS if name in values}
        self.stack.push(_Change(self, text, series, replace(self.document, **own), values))
        self._tell()

    def start(self, document: Document, **along: Any) -> None:
        """Another table or project, with nothing to undo."""
        self.worker.cancel(*TABLE_LANES)
        self.stack.clear()
        self._saved = document if along.get("project_path") else None
        self.state.forget_table(**vars(document), picture=document.run_picture, **along)

    def mark_saved(self, document: Document | None) -> None:
        self._saved = document
        self.state.update(unsaved=self._is_unsaved(self.document))

    def undo(self) -> None:
        self._step(self.stack.index() - 1, f"Undone: {self.stack.undoText()}")

    def redo(self) -> None:
        self._step(self.stack.index() + 1, f"Redone: {self.stack.redoText()}")

    def show(self, document: Document, along: dict[str, Any]) -> None:
        """Put `document` in the state, with what follows from it at once."""
        state, values = self.state, {"unsaved": self._is_unsaved(document), **vars(document)}
        dataset, other_table = state.dataset, document.table is not state.table
        if other_table:
            self.worker.cancel(*TABLE_LANES)
            values |= {"running": False, "axes": None, "plane": None, "colouring": None, "feature": None}
        if other_table or (document.working and document.working.table) is not (
            state.working and state.working.table
        ):
            values |= {"colour_by": "cluster"}
        if other_table or grouping_of(document.preparation) != grouping_of(state.preparation):
            values |= {"selection": None, "picture": None}
        if other_table or document.preparation != state.preparation:
            made = (run.base.dataset for run in document.runs)
            dataset = next((each for each in made if each.preparation == document.preparation), None)
            values |= {"dataset": dataset, "data_problem": ""}
        if document.run is not state.run or "picture" in values:
            self.worker.cancel("replay")
            picture = document.run_picture or (dataset and bare_picture(dataset))
            values |= {"picture": picture, "replay_step": None, "playing": False}
            if document.run is None or state.run is None or document.run.result is not state.run.result:
                values["recording"] = ()
        state.update(**values | along)

    def _step(self, index: int, status: str) -> None:
        if 0 <= index <= self.stack.count() and not self.state.running:
            self.worker.cancel("show", "reshape", "sweep")
            self.stack.setIndex(index)
            self.state.update(status=status, notice=None)
            self._tell()

    def _tell(self) -> None:
        self.state.update(to_undo=self.stack.undoText(), to_redo=self.stack.redoText())

    def _is_unsaved(self, document: Document) -> bool:
        if (saved := self._saved) is None:
            steps = document.preparation or Preparation()
            return bool(document.runs or steps.derived or steps.filters or steps.left_out)
        return (document.table, document.runs, document.preparation) != (
            saved.table,
            saved.runs,
            saved.preparation,
        )


def grouping_of(preparation: Preparation | None) -> object:
    """Rows keep their places for as long as this stays the same."""
    return preparation and preparation.per and (preparation.per, preparation.filters)


class Editing(Control):
    """A control that changes the Document."""

    def __init__(self, history: History) -> None:
        super().__init__(history.state, history.worker)
        self.history = history
