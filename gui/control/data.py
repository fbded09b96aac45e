"""Preparing the open table."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from engine.prepare.dataset import Dataset, prepare
from engine.prepare.settings import Preparation, Role, with_roles
from gui.control.base import Control
from gui.scene.picture import bare_picture
from gui.state import Notice


class DataControl(Control):
    def set_role(self, columns: Iterable[int], role: Role) -> None:
        """Only one column can be the name, and only one the known group."""
        assert self.state.preparation is not None
        roles, chosen = list(self.state.preparation.roles), list(columns)
        if role in ("name", "known"):
            roles, chosen = ["ignored" if each == role else each for each in roles], chosen[:1]
        for column in chosen:
            roles[column] = role
        self.change(columns=with_roles(self.state.preparation.columns, roles))

    def change(self, **steps: Any) -> None:
        assert self.state.preparation is not None
        preparation = replace(self.state.preparation, **steps)
        if preparation != self.state.preparation:
            self.state.update(unsaved=bool(self.state.runs or self.state.project_path))
            self.prepare(preparation)

    def prepare(self, preparation: Preparation) -> None:
        state, table = self.state, self.state.table
        assert table is not None
        earlier = (run.dataset for run in state.runs)
        ready = next((dataset for dataset in earlier if dataset.preparation == preparation), None)
        state.update(preparation=preparation, dataset=None, data_problem="")

        def finish(dataset: Dataset) -> None:
            state.update(dataset=dataset)
            if state.run is None and not state.running:
                state.update(picture=bare_picture(dataset))

        def fail(notice: Notice) -> None:
            state.update(data_problem=notice.text, notice=notice if notice.button else state.notice)
            if state.run is None and not state.running:
                state.update(picture=None)

        self.worker.start(
            "prepare",
            lambda job: ready or prepare(table, preparation),
            finish,
            title="Preparing the data",
            failed=fail,
            stopped=lambda: fail(Notice("Preparing was stopped. Run takes it up again.")),
        )
