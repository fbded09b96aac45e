"""Telling the time spent on compiling from that spent on the work."""

from collections.abc import Iterator
from contextlib import contextmanager

from numba.core.event import install_timer


@contextmanager
def compiling_time() -> Iterator[list[float]]:
    """On leaving, the list holds the seconds that went into compiling and loading kernels, if any did."""
    seconds: list[float] = []
    with install_timer("numba:compiler_lock", seconds.append):
        yield seconds
