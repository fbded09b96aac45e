"""Build the Linux bundle into `dist`, on Debian: `python -m resources.packaging.linux`."""

import os
import shutil
from pathlib import Path

from engine.support.version import VERSION
from gui.system.libraries import X11_LIBRARIES
from resources.packaging.contents import add_licences, add_program, add_wheels
from resources.packaging.tools import (
    HERE,
    PROJECT,
    PYTHON,
    WORK,
    call,
    conda_packages,
    fresh_folder,
    remove,
    require_packages,
)

ARCHIVE = PROJECT / "dist" / f"ClusterStudio-{VERSION}-linux-x86_64.tar.gz"

_LIBRARY = "lib/python" + PYTHON.rpartition(".")[0]
_UNUSED = (
    *(
        "include",
        "share",
        "man",
        "ssl",
        "sbin",
        "compiler_compat",
        "x86_64-conda*",
        "bin/[!p]*",
        "bin/pip*",
        "bin/p[!y]*",
    ),
    *(
        "lib/*.a",
        "lib/pkgconfig",
        "lib/cmake",
        "lib/*tcl*",
        "lib/*tk*",
        "lib/tdbc*",
        "lib/terminfo",
        "lib/icu",
    ),
    *("lib/lib[ahlt]san*", "lib/libreadline*", "lib/libhistory*", "lib/libpython*", "lib/libicu*"),
    *(f"{_LIBRARY}/lib-dynload/{name}*" for name in ("readline", "_tkinter", "_test", "_sqlite3")),
    f"{_LIBRARY}/config-*",
)
_ON_EVERY_DESKTOP = ("libX11-xcb.so.1", "libxkbcommon-x11.so.0")
"""These must match the system's own libX11 and libxkbcommon."""


def build() -> Path:
    carried = {name: package for name, package in X11_LIBRARIES.items() if name not in _ON_EVERY_DESKTOP}
    require_packages(*carried.values())
    program = fresh_folder(WORK / "linux") / "ClusterStudio"
    conda_packages(python := program / "python", "linux-64", f"python={PYTHON}")
    remove(python, _UNUSED)
    add_wheels(python / _LIBRARY, "x86_64-manylinux_2_34")
    (libraries := program / "libraries").mkdir()
    for name in carried:
        shutil.copy(Path("/usr/lib/x86_64-linux-gnu", name), libraries)
    plain = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
    add_program(
        program,
        lambda words, more: call(
            python / "bin/python", *words, folder=program / "app", variables={**plain, **more}
        ),
    )
    notices = {package: Path("/usr/share/doc", package, "copyright") for package in carried.values()}
    add_licences(program, python / _LIBRARY, notices)
    remove(python, ["conda-meta"])
    for script in ("cluster-studio", "add-to-menu"):
        Path(shutil.copy(HERE / f"{script}.sh", program / script)).chmod(0o755)
    ARCHIVE.parent.mkdir(exist_ok=True)
    call("tar", "--owner=0", "--group=0", "-czf", ARCHIVE, program.name, folder=program.parent)
    print(f"{ARCHIVE} ({ARCHIVE.stat().st_size / 1e6:.0f} MB)")
    return ARCHIVE


if __name__ == "__main__":
    build()
