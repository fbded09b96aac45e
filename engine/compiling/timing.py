"""Telling when code is compiled, and how long that takes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from numba.core.event import Event, Listener, install_listener, install_timer


@contextmanager
def compiling_time() -> Iterator[list[float]]:
    """On leaving, the list holds the seconds that went into compiling and loading kernels, if any did."""
    seconds: list[float] = []
    with install_timer("numba:compiler_lock", seconds.append):
        yield seconds


class _Listener(Listener):  # type: ignore[misc]
    def __init__(self, told: Callable[[], None]) -> None:
        self._told = told

    def on_start(self, event: Event) -> None:
        self._told()

    def on_end(self, event: Event) -> None:
        pass


@contextmanager
def before_compiling(told: Callable[[], None]) -> Iterator[None]:
    """Call `told` whenever a kernel is not in the cache."""
    with install_listener("numba:compile", _Listener(told)):
        yield
