"""A plot of a finished run."""

from typing import ClassVar

from engine.analysis.run import Run
from gui.plots.plot import Plot
from gui.state import State


class RunPlot(Plot):
    fields: ClassVar[tuple[str, ...]] = ("run_picture",)

    @classmethod
    def applies(cls, state: State) -> bool:
        return state.run is not None and state.run_picture is not None and cls.suits(state.run)

    @classmethod
    def suits(cls, run: Run) -> bool:
        raise NotImplementedError

    def hold(self) -> None:
        assert self.state.run is not None and self.state.run_picture is not None
        self.run, self.picture = self.state.run, self.state.run_picture
