"""Placing a method's starting centres by clicks."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.analysis.palette import default_colour
from engine.methods import get_method
from engine.support.arrays import Floats
from gui.control.base import Control
from gui.control.choosing import with_setting
from gui.control.runs import RunControl
from gui.scene.picture import Picture, bare_picture
from gui.scene.recorder import MOST_ROWS_IN_STEPS
from gui.state import State
from gui.worker import Worker

_MOST_CENTRES = 16
_STARTS = "init"


class PlacingControl(Control):
    """The centres so far are those of the picture in sight, so whatever replaces that ends the placing."""

    def __init__(self, state: State, worker: Worker, replay: Callable[[], None]) -> None:
        super().__init__(state, worker)
        self._picture: Picture | None = None
        self._replay, self._awaits_run = replay, False
        state.watch(self, self._follow_run, "running")

    @property
    def is_possible(self) -> bool:
        state, plane, method = self.state, self.state.plane, get_method(self.state.method)
        starts = method.parameter(_STARTS)
        if plane is None or plane.cut is None or plane.dataset is not state.dataset or state.running:
            return False
        return (
            bool(starts and starts.accepts_array and method.needs == "vectors")
            and len(plane.x) <= MOST_ROWS_IN_STEPS
        )

    @property
    def placed(self) -> Floats | None:
        return (
            self._picture.centers
            if self._picture is not None and self._picture is self.state.picture
            else None
        )

    def begin(self) -> None:
        if self.is_possible and (dataset := self.state.dataset) is not None:
            self._show(np.empty((0, dataset.matrix.shape[1])))

    def add(self, x: float, y: float) -> None:
        plane, placed = self.state.plane, self.placed
        if placed is not None and plane is not None and plane.cut is not None and len(placed) < _MOST_CENTRES:
            self._show(np.vstack([placed, plane.cut.unplace(np.array([[x, y]]))]))

    def run(self, runs: RunControl) -> None:
        """The centres are a passing setting: they go with the next change to the form."""
        if (placed := self.placed) is None or not self.is_possible:
            return
        settings = with_setting(get_method(self.state.method), self.state.settings, "k", len(placed))
        settings[_STARTS] = placed.tolist()
        runs.history.change("placing of centres", settings=settings, passing=frozenset({_STARTS}))
        runs.run()
        self._awaits_run = True

    def _show(self, centres: Floats) -> None:
        assert self.state.dataset is not None
        caption = "Click where each centre should start." + f" {len(centres)} placed." * bool(len(centres))
        colours = tuple(map(default_colour, range(len(centres))))
        self._picture = replace(
            bare_picture(self.state.dataset), colours=colours, caption=caption, centers=centres
        )
        self.state.update(picture=self._picture, replay_step=None, playing=False)

    def _follow_run(self) -> None:
        if self._awaits_run and not self.state.running:
            self._awaits_run = False
            if self.state.run is not None and self.state.run.given.get(_STARTS) is self.state.settings.get(
                _STARTS
            ):
                self._replay()
