"""Compiling the kernels ahead of need. Another process does it, so that the window stays fluid."""

import sys

from PySide6.QtCore import QProcess

from engine.kernels.compiler import warmed_marker
from gui.control.base import Control
from gui.theme import RESOURCES

_MESSAGE = "Preparing fast code for this computer (first launch only)"


class WarmUp(Control):
    _process: QProcess | None = None

    def start(self) -> None:
        marker = warmed_marker()
        if marker is None or marker.exists():
            self._load()
            return
        process = self._process = QProcess(self)
        process.setWorkingDirectory(str(RESOURCES.parent))
        process.setStandardErrorFile(QProcess.nullDevice())
        process.readyReadStandardOutput.connect(self._show_progress)
        process.finished.connect(self._done)
        process.errorOccurred.connect(self._done)
        self.state.update(compiling=_MESSAGE)
        process.start(sys.executable, ["-m", "gui.scene.rehearsal"])

    def stop(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.waitForFinished()

    def _load(self) -> None:
        """Even compiled kernels take a moment to load, so load the default method's now."""
        from gui.scene.rehearsal import rehearse_default

        self.worker.start("rehearsal", lambda job: rehearse_default(), lambda _: None)

    def _show_progress(self) -> None:
        assert self._process is not None
        *_, step = ["", *bytes(self._process.readAllStandardOutput().data()).decode().splitlines()]
        self.state.update(compiling=f"{_MESSAGE}: {step}")

    def _done(self) -> None:
        self.state.update(compiling="")
