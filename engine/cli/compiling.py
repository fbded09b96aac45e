"""A second process that helps a command through its first, slow run."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.compiling import SHIPPED
from engine.compiling.timing import before_compiling
from engine.jobs import report_progress
from engine.support.threads import core_count


@contextmanager
def help_with_compiling() -> Iterator[None]:
    """It starts only if something has to be compiled, and ends with the command."""
    helpers: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        report_progress("Preparing fast code for this computer, once", 0)
        if not helpers and core_count() > 1 and not SHIPPED.is_dir():
            with suppress(OSError):
                helpers.append(_helper())

    try:
        with before_compiling(start):
            yield
    finally:
        for helper in helpers:
            helper.kill()
            helper.wait()


def _helper() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-m", "engine.analysis.head_start"],
        cwd=Path(__file__).parents[2],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
