"""File names as Windows takes them."""

import os
import re
import sys
from pathlib import Path

_ALWAYS_SHORT_ENOUGH = 200  # Windows stops at 260, and a temporary name beside the file is longer
_FORBIDDEN = re.compile(r'[<>:"|?*\x00-\x1f]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\..*)?", re.IGNORECASE)


def reachable(path: Path | str) -> Path:
    """The same file, in the form that Windows opens however long its path is."""
    if sys.platform != "win32":
        return Path(path)
    whole = os.path.abspath(path)  # noqa: PTH100  (it takes out "..", which the long form does not know)
    if len(whole) < _ALWAYS_SHORT_ENOUGH or whole.startswith("\\\\?\\"):
        return Path(path)
    return Path("\\\\?\\UNC" + whole[1:] if whole.startswith("\\\\") else "\\\\?\\" + whole)


def followed(path: Path | str) -> Path:
    """The file that `path` stands for, which is another if it is a link."""
    path = reachable(path)
    return reachable(os.path.realpath(path)) if os.path.islink(path) else path  # noqa: PTH114  (it never raises)


def windows_name_fault(name: str) -> str:
    """Why Windows forbids a file name; empty if it does not. With a colon it would hide the data, unasked."""
    if found := _FORBIDDEN.search(name):
        return (
            f"Windows allows no {found[0] if found[0].isprintable() else 'control character'} in a file name"
        )
    if device := _DEVICE.fullmatch(name):
        return f"Windows keeps the name {device[1].upper()} for a device"
    return "Windows allows no dot or space at the end of a file name" if name.endswith((".", " ")) else ""
