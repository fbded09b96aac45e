"""Working out how stable the clusters on show are, while the user reads about them."""

from PySide6.QtCore import QTimer

from engine.analysis.stability import stability_of
from gui.control.base import Control
from gui.state import State
from gui.worker import Worker

_QUIET_MS = 1200
_QUICK_RUN_SECONDS = 3
"""A slower run would keep the computer busy for minutes, so its stability waits to be asked for."""


class StabilityControl(Control):
    def __init__(self, state: State, worker: Worker) -> None:
        super().__init__(state, worker)
        self._findings: object = None
        self._timer = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._timer.timeout.connect(self._start_unasked)
        state.watch(self, self._follow, "run", "running")

    def work_out(self) -> None:
        self._start(asked=True)

    def _follow(self) -> None:
        state = self.state
        findings = None if state.run is None or state.running else state.run.findings
        if findings is not self._findings:
            self._findings = findings
            self.worker.cancel("stability")
            self._timer.start()

    def _start_unasked(self) -> None:
        if self.worker.is_busy():
            self._timer.start()
        elif self.state.run_seconds < _QUICK_RUN_SECONDS:
            self._start(asked=False)

    def _start(self, asked: bool) -> None:
        run = self.state.run
        if run is not None and run.result.cluster_count > 1 and not self.state.running:
            self.worker.start(
                "stability",
                lambda job: stability_of(run),
                lambda _: self.state.update(stable=run.findings),
                title="Resampling" * asked,
                failed=None if asked else lambda notice: None,
            )
