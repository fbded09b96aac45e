"""A plot of a finished run."""

from typing import ClassVar

from engine.analysis.run import Run
from gui.plots.plot import Plot
from gui.scene.picture import Picture
from gui.state import State


class RunPlot(Plot):
    fields: ClassVar[tuple[str, ...]] = ("run_picture",)

    @classmethod
    def applies(cls, state: State) -> bool:
        return state.run is not None and state.run_picture is not None and cls.suits(state.run)

    @classmethod
    def suits(cls, run: Run) -> bool:
        raise NotImplementedError

    @property
    def run(self) -> Run:
        assert self.state.run is not None
        return self.state.run

    @property
    def picture(self) -> Picture:
        assert self.state.run_picture is not None
        return self.state.run_picture
