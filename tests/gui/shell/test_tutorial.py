import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

from docs.make_screenshots import follow_the_tutorial
from engine import methods
from gui.shell import actions

DOCS = Path(__file__).parents[3] / "docs"


def test_the_tutorial_can_be_followed_and_gives_each_of_its_pictures(user):
    follow_the_tutorial(user, user.folder)
    assert [run.result.cluster_count for run in user.state.runs] == [4, 4]
    drifting = user.state.runs[0].result.labels == user.state.runs[0].names.index("Drifting")
    left = (user.state.table.columns[-1].cells == "Yes").to_numpy()
    assert 0.2 < drifting.mean() < 0.3 and 0.4 < left[drifting].mean() < 0.5
    assert (user.folder / "segments.csv").exists() and (user.folder / "report.docx").exists()
    shown = set(re.findall(r"images/(\w+\.png)", (DOCS / "tutorial.md").read_text(encoding="utf-8")))
    assert shown == {path.name for path in user.folder.glob("*.png")}


def test_the_manual_lists_every_shortcut():
    page = (DOCS / "window.md").read_text(encoding="utf-8")
    entries = [entry for menu in actions.MENUS.values() for entry in menu if isinstance(entry, actions.Entry)]
    assert [
        entry.shortcut for entry in entries if entry.shortcut and f"| {entry.shortcut} " not in page
    ] == []


def test_the_example_of_a_new_method_works_in_the_window(user, monkeypatch):
    [source] = re.findall(
        r"```python\n(.*?)```", (DOCS / "architecture.md").read_text(encoding="utf-8"), re.S
    )
    module = ModuleType("engine.methods.slices")
    exec(source, vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setitem(methods.METHOD_GROUPS, "New", ("slices",))
    monkeypatch.setattr(methods, "METHOD_NAMES", (*methods.METHOD_NAMES, "slices"))
    user.open_sample("customers")
    assert user.run("slices", k=2).profiles.sizes == pytest.approx([600, 600], abs=30)
