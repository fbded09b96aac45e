"""A private copy of unsaved work, which is offered back if the program did not close properly."""

import secrets
from contextlib import suppress
from pathlib import Path

import platformdirs
from PySide6.QtCore import QLockFile, QTimer

from engine.project import SUFFIX, save_project
from gui.control.base import Control
from gui.control.opening import OpeningControl
from gui.control.storage import project_of
from gui.state import Notice, State
from gui.worker import Job, Worker

_QUIET_MS = 1500


def _folder() -> Path:
    return platformdirs.user_state_path("cluster-studio", appauthor=False) / "recovery"


def _lock_for(copy: Path) -> QLockFile:
    """Held while the program that owns `copy` is alive."""
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock


class Recovery(Control):
    def __init__(self, state: State, worker: Worker, opening: OpeningControl) -> None:
        super().__init__(state, worker)
        self._opening = opening
        self._copy = _folder() / f"{secrets.token_hex(8)}{SUFFIX}"
        self._lock = _lock_for(self._copy)
        self._timer = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._timer.timeout.connect(self.save_copy)
        state.watch(self, self._follow, "runs", "preparation", "unsaved", "running")

    def abandoned_copy(self) -> Path | None:
        """The newest copy whose program is gone."""
        with suppress(OSError):
            copies = (copy for copy in _folder().glob(f"[!.]*{SUFFIX}") if _lock_for(copy).tryLock(0))
            return max(copies, key=lambda copy: copy.stat().st_mtime, default=None)
        return None

    def restore(self, copy: Path) -> None:
        def take_over() -> None:
            with suppress(OSError):
                self._lock.tryLock(0)
                copy.replace(self._copy)

        self._opening.recover(copy, take_over)

    def save_copy(self) -> None:
        if self.state.activity is not None:
            self._timer.start()
            return
        project = project_of(self.state)

        def work(job: Job) -> None:
            save_project(self._copy, project)

        def warn(notice: Notice) -> None:
            self.state.update(status="No recovery copy could be kept, so save your project yourself")

        try:
            _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError:
            warn(Notice(""))
            return
        if self._lock.isLocked() or self._lock.tryLock(0):
            self.worker.start("recovery", work, lambda _: None, failed=warn)

    def discard(self, copy: Path | None = None) -> None:
        """Remove a copy, by default this window's, with any half-written one."""
        with suppress(OSError):
            for each in _folder().glob(f"*{(copy or self._copy).stem}*{SUFFIX}"):
                each.unlink()

    def close(self) -> None:
        self._timer.stop()
        self.discard()
        self._lock.unlock()

    def _follow(self) -> None:
        self.worker.cancel("recovery")  # it would compete with a run, and the last copy stays whole
        if self.state.unsaved:
            self._timer.start()
        else:
            self._timer.stop()
            self.discard()
