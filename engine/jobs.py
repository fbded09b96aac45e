"""Stopping and progress for whatever job the calling thread is working on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import TypeAlias

from engine.errors import Cancelled

ProgressListener: TypeAlias = Callable[[str, float], None]

_stop: ContextVar[Event | None] = ContextVar("stop", default=None)
_listener: ContextVar[ProgressListener | None] = ContextVar("listener", default=None)


@contextmanager
def job(stop: Event, listener: ProgressListener | None = None) -> Iterator[None]:
    """Make the work inside, pool tasks included, obey `stop` and report to `listener`."""
    stop_token, listener_token = _stop.set(stop), _listener.set(listener)
    try:
        yield
    finally:
        _stop.reset(stop_token)
        _listener.reset(listener_token)


def check_cancelled() -> None:
    """Raise Cancelled if the job was stopped. Long work calls this at least every 0.1 s."""
    stop = _stop.get()
    if stop is not None and stop.is_set():
        raise Cancelled


def report_progress(message: str, fraction: float) -> None:
    """Tell the user how far a job without frames has come, and obey Stop."""
    check_cancelled()
    listener = _listener.get()
    if listener is not None:
        listener(message, fraction)


@contextmanager
def unreported() -> Iterator[None]:
    """The work inside obeys Stop, but leaves the telling of progress to the larger job round it."""
    token = _listener.set(None)
    try:
        yield
    finally:
        _listener.reset(token)
