"""Compiling the kernels ahead of need. Other processes do it, so that the window stays fluid."""

import os
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QProcess, QTimer

from engine.compiling.cache import warmed_marker
from engine.support.threads import core_count
from gui.control.base import Control
from gui.system.theme import RESOURCES

_MOST_PROCESSES = 4
_OPENING_MS = 2000
"""A file that was named at launch, and a run that follows at once, go before the rehearsal."""


class WarmUp(Control):
    def start(self, is_opening: bool) -> None:
        marker = warmed_marker()
        if marker is not None and marker.exists():
            QTimer.singleShot(_OPENING_MS * is_opening, self, self._rehearse)
        elif marker is not None:
            parts = min(max(core_count() - 1, 1), _MOST_PROCESSES)  # a core is left for the user's run
            self._shares = {QProcess(self): 0.0 for _ in range(parts)}
            self._show_progress()
            for part, process in enumerate(self._shares):
                process.readyReadStandardOutput.connect(partial(self._read, process))
                process.stateChanged.connect(partial(self._check_for_the_end, marker))
                process.setWorkingDirectory(str(RESOURCES.parent))
                process.start(
                    sys.executable, ["-m", "gui.control.precompile", *map(str, (os.getpid(), part, parts))]
                )

    def stop(self) -> None:
        for process in self.findChildren(QProcess):
            process.blockSignals(True)
            process.kill()
            process.waitForFinished()

    def _rehearse(self) -> None:
        if not (self.state.running or self.state.runs):
            self.worker.start("rehearsal", _load_default_method, lambda _: None)

    def _read(self, process: QProcess) -> None:
        while process.canReadLine():
            self._shares[process] = float(bytes(process.readLine().data()))
        self._show_progress()

    def _show_progress(self) -> None:
        share = sum(self._shares.values()) / len(self._shares)
        self.state.update(compiling=f"Preparing fast code for this computer, once: {share:.0%}")

    def _check_for_the_end(self, marker: Path, _: object) -> None:
        if all(process.state() == QProcess.ProcessState.NotRunning for process in self._shares):
            self.state.update(compiling="")
            if min(self._shares.values()) == 1:
                with suppress(OSError):
                    marker.touch()


def _load_default_method(job: object) -> None:
    """Even compiled kernels take a moment to load."""
    from gui.control.precompile import rehearse_default

    rehearse_default()
