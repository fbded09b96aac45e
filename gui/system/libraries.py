"""Naming the system packages that Qt lacks on Linux, where it would otherwise abort."""

import ctypes
import os
import sys
from pathlib import Path

_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def missing_libraries(needs_display: bool) -> str:
    """One line on what to install or do before Qt can start; empty if nothing."""
    if sys.platform != "linux":
        return ""
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    on_x11 = needs_display and platform == "xcb"
    if packages := _missing_packages(on_x11):
        return (
            "Qt needs system libraries that are missing. On Debian or Ubuntu, install them with: "
            f"sudo apt install {' '.join(packages)} fonts-dejavu-core"
        )
    if on_x11 and not os.environ.get("DISPLAY"):
        return "There is no display to open the window on. `cluster-studio run FILE` works without one."
    return ""


def _missing_packages(on_x11: bool) -> list[str]:
    wanted = _ALWAYS | X11_LIBRARIES if on_x11 else _ALWAYS
    return [package for library, package in wanted.items() if not _loads(library)]


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


if __name__ == "__main__":  # what the start script installs
    has_font = any(Path("/usr/share/fonts").rglob("*.[ot]tf"))
    print(*_missing_packages(on_x11=True), *([] if has_font else ["fonts-dejavu-core"]))
