"""Build the installer and try it under Wine as a user would: `python -m resources.packaging.check`.

With `--built` it takes the installer that is there. Its exports and its screenshot stay in `dist/check`.
"""

import csv
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from resources.packaging.tools import PROJECT, call, fresh_folder, remove, require_packages
from resources.packaging.windows import INSTALLER, build
from resources.packaging.wine import PREFIX, Wine, running_wine, windows_path

_PATIENCE = 90
_EXPORTS = (
    ("ctrl+e", "Export the labelled table", "segments.csv"),
    ("ctrl+shift+e", "Export the figure", "scatter.png"),
    ("ctrl+p", "Save the report", "report.docx"),
    ("ctrl+s", "Save the project", "work.cstudio"),
)
_CLASSES = r"HKCU\Software\Classes"


class Desk:
    """The keyboard and the screen."""

    def __init__(self, wine: Wine) -> None:
        self._variables = wine.variables

    def do(self, *words: object) -> str:
        return call("timeout", _PATIENCE, "xdotool", *words, variables=self._variables)

    def find(self, title: str) -> str:
        """A search fails if any window closes during it, so it is tried again."""
        command = ["xdotool", "search", "--onlyvisible", "--name", title]
        deadline = time.monotonic() + _PATIENCE
        while not (found := subprocess.run(command, env=self._variables, capture_output=True).stdout):
            if time.monotonic() > deadline:
                sys.exit(f"FAILED: no window is called {title}")
            time.sleep(0.1)
        return found.split()[-1].decode()

    def focus(self, title: str) -> None:
        window = self.find(title)
        time.sleep(0.5)
        self.do("windowfocus", "--sync", window)

    def save_as(self, title: str, target: Path) -> None:
        self.focus(title)
        self.do("key", "End", "shift+Home")  # selects the suggested name
        self.do("type", rf"C:\{target.parent.name}\{target.name}")
        self.do("key", "Return")
        wait_until(target.exists, f"{target.name} is written")

    def photograph(self, path: Path) -> None:
        call("import", "-window", "root", path, variables=self._variables)


def wait_until(holds: Callable[[], object], what: str) -> None:
    start = time.monotonic()
    while not holds():
        if time.monotonic() - start > _PATIENCE:
            sys.exit(f"FAILED: {what}")
        time.sleep(0.05)
    print(f"ok: {what}", flush=True)


def program_is_running() -> bool:
    with suppress(psutil.Error):
        return any(
            each.name() == "pythonw.exe" and each.status() != psutil.STATUS_ZOMBIE
            for each in psutil.process_iter()
        )
    return True


def use(wine: Wine, program: Path, work: Path) -> None:
    desk, start = Desk(wine), time.monotonic()
    sample = shutil.copy(program / "app/resources/samples/customers.csv", work)
    wine.start(program / "Cluster Studio.exe", rf"C:\{work.name}\{Path(sample).name}")
    try:
        desk.focus("customers.csv")
        desk.do("key", "ctrl+r")
        desk.find(r"customers.csv *\*")  # a finished run is unsaved work
        print(f"ok: the first result came {time.monotonic() - start:.1f} s after the launch")
        for keys, title, name in _EXPORTS:
            desk.focus("customers.csv")
            desk.do("key", keys)
            if name.endswith(".png"):  # its dialog shows a preview first
                desk.focus("Export figure")
                desk.do("key", "Return")
            desk.save_as(title, work / name)
    finally:
        desk.photograph(work / "window.png")
    desk.focus("work.cstudio")
    desk.do("key", "ctrl+q")
    wait_until(lambda: not program_is_running(), "the program ends")


def check() -> None:
    require_packages("xdotool", "imagemagick")
    with running_wine() as wine:
        work = fresh_folder(PREFIX / "drive_c/My work")
        # A failed check leaves work that the program would offer to recover.
        remove(PREFIX, ["drive_c/users/*/AppData/Local/cluster-studio"])
        wine.start(INSTALLER, "/S").wait()
        (home,) = PREFIX.glob("drive_c/users/*/AppData/Local/Programs/Cluster Studio")
        (shortcut,) = PREFIX.glob("drive_c/users/*/**/Start Menu/Programs/Cluster Studio.lnk")
        (stale := home / "program/left by an older release").touch()
        wine.start(INSTALLER, "/S").wait()
        wait_until(
            lambda: not stale.exists() and (home / "program/app").is_dir(),
            "it installs, and upgrades in place",
        )
        wait_until(
            lambda: "ClusterStudio.Project" in wine.run("reg", "query", rf"{_CLASSES}\.cstudio"),
            "it opens .cstudio",
        )
        wait_until(
            lambda: "ClusterStudio.Table" in wine.run("reg", "query", rf"{_CLASSES}\.csv", "/s"),
            "it offers to open .csv",
        )
        installed = set(home.rglob("*"))
        try:
            use(wine, home / "program", work)
        finally:
            shutil.copytree(work, fresh_folder(PROJECT / "dist/check"), dirs_exist_ok=True)
        with (work / "segments.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        wait_until(
            lambda: len(rows) == 1200 and len({row["cluster"] for row in rows} - {""}) == 4, "four segments"
        )
        command = (windows_path(home / "cluster-studio.cmd"), "run")
        wine.run("cmd", "/c", *command, "work.cstudio", "--out", "a.sav", "--report", "a.pdf", folder=work)
        wait_until(
            lambda: "1,200" in wine.run("cmd", "/c", *command, "a.sav", "--out", "a.xlsx", folder=work),
            "the command line reads SPSS, and writes a workbook",
        )
        wait_until(lambda: set(home.rglob("*")) == installed, "it wrote nothing among its own files")
        wine.start(home / "Uninstall.exe", "/S").wait()
        wait_until(lambda: not (home.exists() or shortcut.exists()), "it uninstalls")
        wait_until((work / "work.cstudio").exists, "the user's work stays")


if __name__ == "__main__":
    if "--built" not in sys.argv:
        build()
    check()
