"""Working out how stable the clusters on show are, while the user reads about them."""

from PySide6.QtCore import QTimer

from engine.analysis.stability import stability_of
from gui.control.base import Control
from gui.state import State
from gui.worker import Worker

_QUIET_MS = 1200
_QUICK_RUN_SECONDS = 3
"""A slower run would keep the computer busy for minutes, so its stability waits for the Quality page."""


class StabilityControl(Control):
    def __init__(self, state: State, worker: Worker) -> None:
        super().__init__(state, worker)
        self._findings: object = None
        self._timer = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._timer.timeout.connect(self._start)
        state.watch(self, self._follow, "run", "running")
        state.watch(self, self._tell, "worked")

    def _follow(self) -> None:
        state = self.state
        findings = None if state.run is None or state.running else state.run.findings
        if findings is not self._findings:
            self._findings = findings
            self.worker.cancel("stability")
            self._timer.start()

    def _start(self) -> None:
        run, is_quick = self.state.run, self.state.run_seconds < _QUICK_RUN_SECONDS
        if self.worker.is_busy():
            self._timer.start()
        elif is_quick and run is not None and run.result.cluster_count > 1:
            self.worker.start(
                "stability", lambda job: stability_of(run), lambda _: self._tell(), failed=lambda notice: None
            )

    def _tell(self) -> None:
        if (run := self.state.run) is not None and run.findings.stability is not None:
            self.state.update(stable=run.findings)
