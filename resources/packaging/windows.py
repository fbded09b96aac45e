"""Build the Windows installer into `dist`, on Debian: `python -m resources.packaging.windows`."""

import sys
from pathlib import Path

from engine.support.version import VERSION
from resources.packaging.contents import add_licences, add_program, add_wheels
from resources.packaging.tools import (
    HERE,
    PROJECT,
    PYTHON,
    call,
    conda_packages,
    fresh_folder,
    remove,
    require_packages,
)
from resources.packaging.wine import PLATFORM, PROGRAM, running_wine

INSTALLER = PROJECT / "dist" / f"ClusterStudio-{VERSION}-setup.exe"
LARGEST = 200 * 10**6

_UNUSED = (
    *("lib", "bin", "etc", "include", "libs", "share", "Scripts", "Tools", "**/*.pdb"),
    *("Library/include", "Library/lib", "Library/share", "Library/ssl", "Library/bin/*.exe"),
    *("Library/bin/api-ms-*", "Library/bin/t[ck]*", "DLLs/_tkinter.pyd", "DLLs/_test*"),
    "DLLs/_wmi.pyd",  # Python does as well without it, and Wine cannot run it
)


def add_python() -> Path:
    python = fresh_folder(PROGRAM.parent) / PROGRAM.name / "python"
    conda_packages(python, "win-64", f"python={PYTHON}")
    remove(python, _UNUSED)
    add_wheels(python / "Lib", PLATFORM)
    return python


def build() -> Path:
    require_packages("nsis", "librsvg2-bin", "icoutils")
    python = add_python()
    with running_wine() as wine:
        add_program(
            PROGRAM,
            lambda words, more: wine.run(python / "python.exe", *words, folder=PROGRAM / "app", more=more),
        )
    add_licences(PROGRAM, python / "Lib", {"NSIS": Path("/usr/share/doc/nsis/copyright")})
    remove(python, ["conda-meta"])
    pictures = [PROGRAM.parent / f"{size}.png" for size in (16, 24, 32, 48, 64, 256)]
    for picture in pictures:
        call("rsvg-convert", "-w", picture.stem, "-o", picture, PROJECT / "resources/icons/application.svg")
    call("icotool", "--create", "-o", PROGRAM / "icon.ico", *pictures)
    INSTALLER.parent.mkdir(exist_ok=True)
    for script in ("launcher.nsi", "installer.nsi"):
        call(
            "makensis",
            f"-DVERSION={VERSION}",
            f"-DPROGRAM={PROGRAM}",
            f"-DINSTALLER={INSTALLER}",
            HERE / script,
        )
    if (size := INSTALLER.stat().st_size) > LARGEST:
        sys.exit(f"The installer takes {size / 1e6:.0f} MB, which is more than {LARGEST / 1e6:.0f} MB.")
    print(f"{INSTALLER} ({size / 1e6:.0f} MB)")
    return INSTALLER


if __name__ == "__main__":
    build()
