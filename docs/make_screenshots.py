"""Take the manual's screenshots by working through the tutorial: `python -m docs.make_screenshots`."""

import sys
import tempfile
from pathlib import Path

import pytest

from gui.shell import actions
from tests.gui.user import User

NAMES = ("Early regulars", "Drifting", "Big spenders", "Daytime loyals")


def follow_the_tutorial(user: User, folder: Path) -> None:
    def picture(name: str) -> None:
        user.workspace.method.run_button.setFocus()
        user.settle()
        user.window.grab().save(str(folder / f"{name}.png"))

    user.window.resize(1440, 860)
    user.click(user.window.welcome.tiles["members"])
    user.click(user.workspace.data.choose)
    picture("columns")
    user.click(user.workspace.pages["Columns"].checks.lines[0].buttons["Blank means 0"])
    user.click(user.workspace.method.run_button)
    picture("auto")
    for entry, name in zip(user.workspace.result.entries, NAMES, strict=False):
        user.type(entry.name, name)
    user.go_to("Profiles")
    picture("profiles")
    user.press("Ctrl+N")
    [dialog] = user.dialogs()
    user.pick(dialog.form, "Ratio")
    for name in ("extras_spend", "months"):
        user.tick(dialog.columns, name)
    dialog.grab().save(str(folder / "ratio.png"))
    user.click(dialog.accept_button)
    user.press("Ctrl+Z")
    user.go_to("Overview")
    user.run("dependability", k=4)
    picture("overview")
    user.window.submenus[actions.THEMES].actions()[2].trigger()
    user.go_to("Compare")
    picture("compare")
    user.press("Ctrl+E", user.folder / "segments.csv")
    user.press("Ctrl+P", user.folder / "report.docx")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        reader = User(scratch, patch)
        follow_the_tutorial(reader, Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "images")
        reader.leave()
