"""Keeping the scatter plot's plane and colours, and the comparison, in step with what is shown."""

from gui.control.base import Control
from gui.scene.colouring import Colouring, column_colouring, scale_colouring
from gui.scene.pairing import pairing_of
from gui.scene.plane import plane_of
from gui.state import Notice, State
from gui.worker import Job, Worker


class ViewControl(Control):
    def __init__(self, state: State, worker: Worker) -> None:
        super().__init__(state, worker)
        self._wanted: dict[str, object] = {}
        state.watch(self, self._follow_plane, "picture", "axes")
        state.watch(self, self._follow_colouring, "picture", "colour_by")
        state.watch(self, self._follow_pairing, "run", "runs", "compared", "tab")

    def _is_new(self, lane: str, *wanted: object) -> bool:
        """Live frames come many times a second, and need nothing worked out again."""
        if self._wanted.get(lane) == wanted:
            return False
        self._wanted[lane] = wanted
        self.worker.cancel(lane)
        return True

    def _follow_plane(self) -> None:
        state, axes = self.state, self.state.axes
        dataset = state.picture.dataset if state.picture else None
        if not self._is_new("plane", dataset, axes) or dataset is None:
            return

        def give_up(notice: Notice | None = None) -> None:
            state.update(axes=None, notice=notice)

        self.worker.start(
            "plane",
            lambda job: plane_of(dataset, axes),
            lambda plane: state.update(plane=plane),
            title="Laying out t-SNE" if axes == "tsne" else "",
            failed=give_up,
            stopped=give_up,
        )

    def _follow_colouring(self) -> None:
        state, by = self.state, self.state.colour_by
        dataset = state.picture.dataset if state.picture else None
        result = state.run.result if state.run and state.picture is state.run_picture else None
        if not self._is_new("colouring", dataset, by, result if by == "confidence" else None):
            return
        confidence = None if result is None else result.confidence
        if dataset is None or by == "cluster" or (by == "confidence" and confidence is None):
            state.update(colouring=None)
            return

        def work(job: Job) -> Colouring:
            if isinstance(by, int):
                return column_colouring(dataset, by)
            assert confidence is not None
            return scale_colouring(dataset, "Confidence", confidence, 0, 1)

        self.worker.start("colouring", work, lambda colouring: state.update(colouring=colouring))

    def _follow_pairing(self) -> None:
        state, run, runs = self.state, self.state.run, self.state.runs
        others = [each for each in runs if each is not run]
        other = state.compared if state.compared in others else others[-1] if others else None
        if run is None or other is None or state.tab != "Compare":
            self._is_new("pairing")
            state.update(pairing=None)
        elif self._is_new("pairing", run, other, runs):
            self.worker.start(
                "pairing", lambda job: pairing_of(run, other, runs), lambda made: state.update(pairing=made)
            )
