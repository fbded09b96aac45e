"""Playing, pausing and stepping through the recording of a finished run."""

from PySide6.QtCore import QTimer

from gui.control.base import Control
from gui.control.placing import PlacingControl
from gui.scene.picture import Picture
from gui.scene.recorder import replay_pictures
from gui.state import State
from gui.worker import Worker

_WHOLE_REPLAY_MS = 5000
_SLOWEST_STEP_MS = 450
_WHOLE_STEPS_MS, _TRUE_STEP_MS = 30_000, (100, 1500)
"""True steps each have a sentence to read."""


class ReplayControl(Control):
    def __init__(self, state: State, worker: Worker) -> None:
        super().__init__(state, worker)
        self._pictures: list[Picture] = []
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        state.watch(self, self._forget, "recording", "run_picture")
        state.watch(self, self._follow_playing, "playing")
        self.placing = PlacingControl(state, worker, lambda: self.go_to(0))

    @property
    def step(self) -> int:
        """The last step is the result itself."""
        return len(self.state.recording) if self.state.replay_step is None else self.state.replay_step

    def toggle(self) -> None:
        if self.state.playing:
            self.state.update(playing=False)
        else:
            self.go_to(self.state.replay_step or 0, play=True)

    def go_to(self, step: int, play: bool = False) -> None:
        state, recording, final = self.state, self.state.recording, self.state.run_picture
        if not recording or final is None or state.running:
            return
        if not self._pictures:

            def finish(pictures: list[Picture]) -> None:
                self._pictures = pictures
                self.go_to(step, play)

            self.worker.start("replay", lambda job: replay_pictures(recording, final), finish)
            return
        step = min(max(step, 0), len(recording))
        at_end = step == len(recording)
        state.update(
            picture=self._pictures[step], replay_step=None if at_end else step, playing=play and not at_end
        )

    def _advance(self) -> None:
        self.go_to(self.step + 1, play=True)

    def _follow_playing(self) -> None:
        recording, (quickest, slowest) = self.state.recording, _TRUE_STEP_MS
        if not self.state.playing or not recording:
            self._timer.stop()
        elif recording[0].step is None:
            self._timer.start(min(_SLOWEST_STEP_MS, _WHOLE_REPLAY_MS // len(recording)))
        else:
            self._timer.start(min(max(quickest, _WHOLE_STEPS_MS // len(recording)), slowest))

    def _forget(self) -> None:
        self.worker.cancel("replay")
        self._pictures = []
