"""Preparing the open table."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

from engine.prepare.dataset import Dataset, prepare
from engine.prepare.settings import Preparation, Role, with_roles
from gui.control.history import Editing, History
from gui.scene.picture import bare_picture
from gui.state import Notice


class DataControl(Editing):
    def __init__(self, history: History) -> None:
        super().__init__(history)
        self.state.watch(self, self._prepare, "table", "preparation")

    @property
    def preparation(self) -> Preparation:
        assert self.state.preparation is not None
        return self.state.preparation

    def set_role(self, columns: Iterable[int], role: Role) -> None:
        """Only one column can be the name, and only one the known group."""
        roles, chosen = list(self.preparation.roles), list(columns)
        if role in ("name", "known"):
            roles, chosen = ["ignored" if each == role else each for each in roles], chosen[:1]
        for column in chosen:
            roles[column] = role
        self.adopt(
            "change of role", replace(self.preparation, columns=with_roles(self.preparation.columns, roles))
        )

    def change(self, **steps: Any) -> None:
        series = "components" if "components" in steps else None
        self.adopt("change of preparation", replace(self.preparation, **steps), series)

    def adopt(self, text: str, preparation: Preparation, series: Hashable = None) -> None:
        if preparation != self.state.preparation:
            self.history.change(text, series, preparation=preparation, **self.state.lasting_settings())

    def _prepare(self) -> None:
        state, table, preparation = self.state, self.state.table, self.state.preparation

        def finish(dataset: Dataset) -> None:
            state.update(dataset=dataset, data_problem="")
            if state.run is None and not state.running:
                state.update(picture=bare_picture(dataset))

        def fail(notice: Notice) -> None:
            state.update(
                data_problem=notice.text,
                data_remedies=notice.remedies,
                notice=notice if notice.button else state.notice,
            )
            if state.run is None and not state.running:
                state.update(picture=None)

        self.worker.cancel("prepare")
        if state.dataset is not None:
            finish(state.dataset)
        elif table is not None and preparation is not None:
            self.worker.start(
                "prepare",
                lambda job: prepare(table, preparation),
                finish,
                title="Preparing the data",
                failed=fail,
                stopped=lambda: fail(Notice("Preparing was stopped. Run takes it up again.")),
            )
