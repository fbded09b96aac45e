"""Changing how the open table is prepared, and keeping the dataset in step."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from engine.prepare.choices import with_columns, with_steps
from engine.prepare.dataset import Dataset, prepare
from engine.prepare.settings import Grouping, LeftOut, Preparation
from engine.prepare.working import Working
from engine.support.notes import Note, as_notes
from gui.control.history import Editing, History, grouping_of
from gui.scene.picture import bare_picture
from gui.state import Notice, State
from gui.worker import Job
from resources import SAMPLES

Reshaping: TypeAlias = Callable[[Working, Preparation], tuple[Working, Preparation]]


def data_notes(state: State) -> tuple[Note, ...]:
    """Those of reading and preparing."""
    read = state.table.notes if state.table else ()
    return as_notes((*read, *(state.dataset.notes if state.dataset else ())))


class DataControl(Editing):
    def __init__(self, history: History) -> None:
        super().__init__(history)
        self.state.watch(self, self._prepare, "table", "preparation")

    def set_columns(self, names: Iterable[str], **fields: Any) -> None:
        """Give each column these fields of its spec."""
        changes = dict.fromkeys(names, fields)
        self._change_columns(f"change of {' and '.join(fields)}", lambda preparation: changes)

    def use_only(self, names: Iterable[str]) -> None:
        wanted = set(names)

        def changes(preparation: Preparation) -> dict[str, dict[str, Any]]:
            others = {
                spec.name: {"role": "ignored"} for spec in preparation.columns if spec.role == "feature"
            }
            return others | {name: {"role": "feature"} for name in wanted}

        self._change_columns("choice of features", changes)

    def change(self, text: str = "change of preparation", **steps: Any) -> None:
        series = "components" if "components" in steps else None
        self.reshape(text, partial(with_steps, **steps), series)

    def add_filter(self, condition: str) -> None:
        self.reshape(
            "filter", lambda working, old: with_steps(working, old, filters=(*old.filters, condition))
        )

    def add_column(self, name: str, expression: str, in_place_of: Iterable[str] = ()) -> None:
        """The columns that it takes the place of stop being features."""
        replaced = set(in_place_of)

        def added(working: Working, old: Preparation) -> tuple[Working, Preparation]:
            working, new = with_steps(working, old, derived=(*old.derived, (name, expression)))
            features = (spec.name for spec in new.columns if spec.role == "feature")
            roles = {each: {"role": "ignored"} for each in features if each in replaced}
            return working, with_columns(working.table, new, roles)

        self.reshape("new column", added)

    def group(self, grouping: Grouping) -> None:
        self.change("grouping", per=grouping)

    def leave_out_selection(self, keep_only: bool = False) -> None:
        if (selection := self.state.selection) is not None:
            rows = LeftOut(tuple(np.flatnonzero(selection != keep_only).tolist()))
            self.state.update(selection=None)
            self.reshape(
                "leaving out rows",
                lambda working, old: with_steps(working, old, left_out=(*old.left_out, rows)),
            )

    def reshape(
        self,
        text: str,
        reshaped: Reshaping,
        series: Hashable = None,
        then: Callable[[], object] = lambda: None,
        **along: Any,
    ) -> None:
        """Changes take turns, so that each starts from the one before."""
        state, again = self.state, partial(self.reshape, text, reshaped, series, then, **along)
        working, preparation = state.working, state.preparation
        if working is None or preparation is None or self.worker.put_off("reshape", again):
            return

        def finish(answer: tuple[Working, Preparation]) -> None:
            if state.preparation is not preparation:  # a run has brought back its own
                again()
                return
            if answer[1] != preparation or along:
                changes = state.lasting_settings() | {"working": answer[0], "preparation": answer[1]} | along
                if grouping_of(answer[1]) != grouping_of(preparation):  # the result on show is of other rows
                    self.worker.cancel("run", "show")
                    changes |= {"run": None, "run_picture": None, "running": False}
                self.history.change(text, series, **changes)
            then()

        self.worker.start(
            "reshape", lambda job: reshaped(working, preparation), finish, title="Preparing the data"
        )

    def _change_columns(
        self, text: str, changes: Callable[[Preparation], Mapping[str, Mapping[str, Any]]]
    ) -> None:
        self.reshape(text, lambda working, old: (working, with_columns(working.table, old, changes(old))))

    def _prepare(self) -> None:
        state, working, preparation = self.state, self.state.working, self.state.preparation

        def work(job: Job) -> Dataset:
            assert working is not None and preparation is not None
            dataset = prepare(working, preparation)
            _ = dataset.space.metrics  # the form asks for them
            return dataset

        def finish(dataset: Dataset) -> None:
            state.update(dataset=dataset, data_problem="")
            self._show(dataset)

        def fail(notice: Notice) -> None:
            state.update(data_problem=notice.text, data_remedies=notice.remedies)
            state.update(notice=notice if notice.button else state.notice)
            self._show(None)

        self.worker.cancel("prepare")
        if state.dataset is not None:
            finish(state.dataset)
        elif working is not None and preparation is not None:
            self.worker.start(
                "prepare",
                work,
                finish,
                title="Preparing the data",
                failed=fail,
                stopped=lambda: fail(Notice("Preparing was stopped. Run takes it up again.")),
            )

    def _show(self, dataset: Dataset | None) -> None:
        """The user's own table opens on the Columns page if something there needs a look."""
        state = self.state
        if state.run is None and not state.running:
            is_fresh = self.history.stack.count() == 0 and all(state.source != each.path for each in SAMPLES)
            needs_a_look = dataset is None or any(note.level == "check" for note in data_notes(state))
            tab = "Columns" if is_fresh and needs_a_look and state.tab == "Overview" else state.tab
            state.update(picture=dataset and bare_picture(dataset), tab=tab)
