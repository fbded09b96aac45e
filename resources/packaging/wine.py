"""A Wine that stands in for Windows 10, on a virtual screen: `python -m resources.packaging.wine ARGS`.

As a command it runs the Python of the last Windows build in this checkout, with pytest at hand.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from resources.packaging.tools import PROJECT, WORK, call, conda_packages, install_wheels, require_packages

PLATFORM = "x86_64-pc-windows-msvc"
PROGRAM = WORK / "windows/program"
PREFIX = WORK / "wine"
_ICU = 78
_SETTINGS = {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    "LC_ALL": "C.UTF-8",
    # No prompts for Mono or Gecko, no menu entries on this machine, no debugger to hang in after a crash.
    # Wine's own C runtime lacks a function that NumPy calls.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase,mscms=n,b",
}


class Wine:
    def __init__(self, display: str) -> None:
        inherited = {key: value for key, value in os.environ.items() if not key.startswith(("QT_", "PYTHON"))}
        self.variables = inherited | _SETTINGS | {"DISPLAY": display}

    def run(self, *words: object, folder: Path | None = None, more: Mapping[str, str] | None = None) -> str:
        return call("wine", *words, folder=folder, variables={**self.variables, **(more or {})})

    def start(self, *words: object) -> subprocess.Popen[bytes]:
        silent = subprocess.DEVNULL
        command = ["wine", *map(str, words)]
        return subprocess.Popen(command, env=self.variables, stdin=silent, stdout=silent, stderr=silent)


@contextmanager
def running_wine() -> Iterator[Wine]:
    require_packages("wine", "wine64", "xvfb", "binutils", "fonts-dejavu-core")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
        assert screen.stdout is not None
        wine = Wine(f":{screen.stdout.readline().strip()}")
        try:
            # The services are started, and kept, apart from any program whose output is read: they would
            # inherit its pipes and hold them open.
            PREFIX.mkdir(parents=True, exist_ok=True)
            subprocess.run(["wineserver", "--persistent"], env=wine.variables)
            wine.start("wineboot").wait()
            if not (PREFIX / "ready").exists():
                _make_like_windows_10(wine)
                (PREFIX / "ready").touch()
            yield wine
        finally:
            subprocess.run(["wineserver", "--kill"], env=wine.variables)
            screen.terminate()


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def _make_like_windows_10(wine: Wine) -> None:
    """Wine 8 lacks three libraries: one for Rust's random numbers, and two that Qt links to."""
    fonts = r"HKLM\Software\Microsoft\Windows NT\CurrentVersion\FontSubstitutes"
    wine.run("reg", "add", r"HKCU\Software\Wine", "/v", "Version", "/d", "win10", "/f")
    wine.run("reg", "add", fonts, "/v", "MS Shell Dlg", "/d", "DejaVu Sans", "/f")
    shutil.copytree("/usr/share/fonts/truetype/dejavu", PREFIX / "drive_c/windows/Fonts", dirs_exist_ok=True)
    qt, system = PROGRAM / "python/Lib/site-packages/PySide6", PREFIX / "drive_c/windows/system32"
    conda_packages(WORK / "icu", "win-64", "--no-deps", f"icu={_ICU}")
    for part in ("uc", "dt"):
        shutil.copy(WORK / f"icu/Library/bin/icu{part}{_ICU}.dll", system)
    _forwarder(system, "bcryptprimitives", {"ProcessPrng": "advapi32.SystemFunction036"})
    unicode = _imported(qt / "Qt6Core.dll", "icuuc")
    _forwarder(system, "icuuc", {name: f"icuuc{_ICU}.{name}_{_ICU}" for name in unicode})
    colour = _imported(qt / "plugins/platforms/qwindows.dll", "mscms")
    _forwarder(system, "mscms", dict.fromkeys(colour, "kernel32.IsDebuggerPresent"))  # it answers 0: failure


def _imported(library: Path, source: str) -> list[str]:
    listing = call("objdump", "-p", library).partition(f"DLL Name: {source}")[2].partition("\n\n")[0]
    return re.findall(r"^\s+[0-9a-f]+\s+\d+\s+(\w+)", listing, re.MULTILINE)


def _forwarder(system: Path, name: str, targets: Mapping[str, str]) -> None:
    exports = "".join(f"{function} = {target}\n" for function, target in targets.items())
    (definition := WORK / f"{name}.def").write_text(f"LIBRARY {name}.dll\nEXPORTS\n{exports}")
    (library := system / f"{name}.dll").unlink(missing_ok=True)
    call("ld", "-m", "i386pep", "--shared", "-e", "0", "-o", library, definition)


def main(words: list[str]) -> int:
    if not (tools := WORK / "test-tools").exists():
        install_wheels(
            tools,
            PLATFORM,
            "--group",
            f"{PROJECT / 'pyproject.toml'}:test",
            "-c",
            PROJECT / "resources/packaging/pins.txt",
        )
    (tools / "sitecustomize.py").write_text("import _winapi\ndel _winapi.CopyFile2  # Wine 8 lacks it\n")
    with running_wine() as wine:
        paths = ";".join(map(windows_path, (PROJECT, PROGRAM / "python/Lib/site-packages", tools)))
        variables = wine.variables | {"PYTHONPATH": paths, "PYTHONPYCACHEPREFIX": r"C:\compiled"}
        command = ["wine", str(PROGRAM / "python/python.exe"), *words]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, cwd=PROJECT, env=variables, **pipes) as python:  # type: ignore[call-overload]
            python.stdin.close()
            while block := python.stdout.read1():
                os.write(1, block)
        return int(python.returncode)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
