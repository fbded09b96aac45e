"""Watching a running method: pictures for the live view, and a bounded recording to replay."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from time import perf_counter

import numpy as np

from engine.prepare.dataset import Dataset
from engine.results import Frame, Snapshot, Step
from gui.scene.picture import Picture, picture_of

MOST_MOMENTS = 64
MOST_ROWS_IN_STEPS = 1000
_MOST_STEPS = 5000
_MOST_BYTES = 200 * 2**20
_LIVE_INTERVAL = 0.028
_TIME_SHARE = 0.1
"""Of the run's time, what pictures may take."""
_SMALL_TABLE, _LOADING_SECONDS = 2000, 0.02
"""On a small table, only loading a kernel takes this long, and that is not what pictures cost."""
_FREE_SECONDS, _FREE_SECONDS_IF_SMALL = 0.02, 0.1
"""What nobody notices, and what lets a run of a few milliseconds be recorded whole."""


@dataclass(frozen=True, eq=False)
class Moment:
    message: str
    snapshot: Snapshot
    step: Step | None = None


class Recorder:
    def __init__(self, dataset: Dataset, earlier: Picture | None, show: Callable[[Picture], None]) -> None:
        self._moments: list[Moment] = []
        self._steps: list[Moment] = []
        self.last_shown = earlier
        self._dataset, self._show = dataset, show
        self._start = self._last_time = perf_counter()
        self._is_small = len(dataset.rows) <= _SMALL_TABLE
        self._free = _FREE_SECONDS_IF_SMALL if self._is_small else _FREE_SECONDS
        self._spent = self._last_cost = 0.0
        self._frames_since_kept, self._stride = 0, 1

    @property
    def moments(self) -> list[Moment]:
        """A method's true steps are all kept, and then are the whole story."""
        return self._steps or self._moments

    def watch(self, frame: Frame) -> None:
        now = perf_counter()
        if frame.snapshot is None:
            return
        if frame.step is not None and len(self._steps) < _MOST_STEPS:
            self._steps.append(Moment(frame.message, frame.snapshot(), frame.step))
            return
        self._frames_since_kept += 1
        to_keep = not self._moments or self._frames_since_kept >= self._stride
        to_show = now - self._last_time >= _LIVE_INTERVAL
        allowed = self._free + _TIME_SHARE * (now - self._start)
        if not (to_keep or to_show) or self._spent + self._last_cost > allowed:
            return
        if not to_show and self._spent > self._free:
            return
        snapshot = frame.snapshot()
        if to_keep:
            self._keep(Moment(frame.message, snapshot))
        if to_show:
            self.last_shown = picture_of(self._dataset, snapshot, self.last_shown, frame.message or "Running")
            self._show(self.last_shown)
            self._last_time = now
        cost = perf_counter() - now
        if cost < _LOADING_SECONDS or not self._is_small:
            self._last_cost = min(cost, 0.1)
            self._spent += self._last_cost

    def _keep(self, moment: Moment) -> None:
        """When the recording is full, every other moment goes, so it still spans the whole run."""
        self._moments.append(moment)
        self._frames_since_kept = 0
        if len(self._moments) > min(MOST_MOMENTS, _MOST_BYTES // _bytes_of(moment.snapshot)):
            del self._moments[len(self._moments) > 1 :: 2]
            self._stride *= 2


def replay_pictures(moments: tuple[Moment, ...], final: Picture) -> list[Picture]:
    """The recording, ending in `final`, whose colours are handed back from frame to frame."""
    pictures = [final]
    for moment in reversed(moments):
        later, caption = pictures[-1], moment.message or "Replay"
        picture = picture_of(final.dataset, moment.snapshot, None if later.step else later, caption)
        if later.step is not None and len(picture.colours) <= len(later.colours):  # steps keep their numbers
            picture = replace(picture, colours=later.colours[: len(picture.colours)])
        pictures.append(replace(picture, step=moment.step))
    return pictures[::-1]


def _bytes_of(snapshot: Snapshot) -> int:
    values = (getattr(snapshot, field.name) for field in fields(snapshot))
    return sum(value.nbytes for value in values if isinstance(value, np.ndarray))
