"""Compiling the kernels ahead of need. Other processes do it, so that the window stays fluid."""

import sys

from PySide6.QtCore import QProcess

from engine.compiling.cache import warmed_marker
from engine.support.threads import core_count
from gui.control.base import Control
from gui.system.theme import RESOURCES

_MESSAGE = "Preparing fast code for this computer; the first runs take longer"


class WarmUp(Control):
    def start(self) -> None:
        marker = warmed_marker()
        if marker is not None and not marker.exists():
            self.state.update(compiling=_MESSAGE)
            if core_count() > 1:
                self._rehearse("from-the-other-end")
            process = self._rehearse()
            process.finished.connect(self._done)
            process.errorOccurred.connect(self._done)
        elif marker is not None:
            self.worker.start("rehearsal", _load_default_method, lambda _: None)

    def stop(self) -> None:
        for process in self.findChildren(QProcess):
            process.kill()
            process.waitForFinished()

    def _rehearse(self, *arguments: str) -> QProcess:
        process = QProcess(self)
        process.setWorkingDirectory(str(RESOURCES.parent))
        process.start(sys.executable, ["-m", "gui.control.precompile", *arguments])
        return process

    def _done(self) -> None:
        self.state.update(compiling="")


def _load_default_method(job: object) -> None:
    """Even compiled kernels take a moment to load."""
    from gui.control.precompile import rehearse_default

    rehearse_default()
