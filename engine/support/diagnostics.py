"""A log to send when the program fails. It holds places in the code, and never a value or a message."""

import faulthandler
import platform
import sys
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import BinaryIO

import platformdirs

from engine.support.version import VERSION

LARGEST_LOG = 200_000
_LIBRARIES = ("numpy", "scipy", "numba", "polars", "PySide6-Essentials", "pyqtgraph")


def log_path() -> Path:
    return platformdirs.user_log_path("cluster-studio", appauthor=False) / "errors.log"


def catch_crashes() -> None:
    """From here on, a crash in native code writes where each thread was."""
    if (log := _opened(log_path())) is not None:
        _write(f"Started {VERSION}\n")
        faulthandler.enable(log)


def log_error(error: BaseException) -> None:
    """The message is left out, since it may quote a cell."""
    places = (
        f"  {'/'.join(Path(frame.filename).parts[-3:])}, line {frame.lineno}, in {frame.name}\n"
        for frame in traceback.extract_tb(error.__traceback__, limit=-40)
    )
    _write(f"{type(error).__name__}\n{''.join(places)}")


def diagnostics() -> str:
    from importlib.metadata import version

    import psutil

    lines = [
        f"Cluster Studio {VERSION}",
        f"{platform.platform()}, {psutil.cpu_count()} cores, {psutil.virtual_memory().total / 1e9:.0f} GB",
        f"Python {sys.version.split()[0]}, " + ", ".join(f"{name} {version(name)}" for name in _LIBRARIES),
    ]
    with suppress(OSError):
        lines += ["", log_path().read_bytes()[-LARGEST_LOG // 10 :].decode(errors="replace")]
    # A crash names files in full, and with them the user.
    return "\n".join(lines).replace(str(Path.home()), "~")


def _write(entry: str) -> None:
    if (log := _opened(log_path())) is not None:
        with suppress(OSError):
            if log.seek(0, 2) + len(entry) > LARGEST_LOG:
                log.seek(-LARGEST_LOG // 2, 2)
                newer_half = log.read()
                log.truncate(0)
                log.write(newer_half)
            log.write(f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} {entry}".encode(errors="replace"))


@cache
def _opened(path: Path) -> BinaryIO | None:
    """It stays open, since a crash cannot open a file."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("a+b", buffering=0)
    except OSError:
        return None
