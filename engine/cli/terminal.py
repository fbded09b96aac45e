"""Ctrl+C and a line of progress, for a job in a terminal."""

import shutil
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

from engine.jobs import job

_FIRST_UPDATE = 1.0
_BETWEEN_UPDATES = 0.1


@contextmanager
def terminal_job() -> Iterator[None]:
    """Ctrl+C acts as Stop does, on every thread. A second one does not wait for the work to notice."""
    stop = Event()

    def interrupt(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    line = _ProgressLine()
    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        with job(stop, line.show if sys.stderr is not None and sys.stderr.isatty() else None):
            yield
    finally:
        signal.signal(signal.SIGINT, previous)
        line.clear()


class _ProgressLine:
    def __init__(self) -> None:
        self._due = time.monotonic() + _FIRST_UPDATE
        self._width = 0

    def show(self, message: str, fraction: float) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _BETWEEN_UPDATES
            self._write(f"{fraction:4.0%} {message}"[: shutil.get_terminal_size().columns - 1])

    def clear(self) -> None:
        if self._width:
            self._write("")

    def _write(self, text: str) -> None:
        print(text.ljust(self._width), end="\r", file=sys.stderr, flush=True)
        self._width = len(text)
