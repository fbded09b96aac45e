"""The two scatter plots of a comparison, in which the rows that moved stand out."""

from dataclasses import replace

import numpy as np

from engine.support.arrays import Array
from gui.plots.scatter import ScatterPlot
from gui.scene.picture import Picture
from gui.state import State


class ThisRunPlot(ScatterPlot):
    fields = ("pairing", "run_picture", "plane", "selection")

    @classmethod
    def applies(cls, state: State) -> bool:
        pairing, plane = state.pairing, state.plane
        return bool(pairing and plane and pairing.run is state.run and plane.dataset is pairing.run.dataset)

    def shown(self) -> tuple[Picture, None]:
        assert self.state.run_picture is not None
        return self.state.run_picture, None

    def load(self) -> None:
        super().load()
        if self.exporting and self._selected is not None:
            self.key.show_key(replace(self.colouring.key, title="Faded: did not move"))

    def selected_rows(self, picture: Picture) -> Array | None:
        assert self.state.pairing is not None
        moved = self.state.pairing.comparison.moved_rows
        if (self.state.selection is not None and not self.exporting) or not len(moved):
            return super().selected_rows(picture)
        flags = np.zeros(len(picture.labels), np.bool_)
        flags[moved] = True
        return flags


class OtherRunPlot(ThisRunPlot):
    def shown(self) -> tuple[Picture, None]:
        assert self.state.pairing is not None
        return self.state.pairing.other_picture, None
