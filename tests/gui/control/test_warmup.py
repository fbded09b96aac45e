"""The processes that compile in the background."""

import subprocess
import sys

import psutil
from PySide6.QtCore import QProcess

from tests.engine.cli.command_line import ROOT


def test_the_warm_up_shows_progress_and_ends_with_the_window(user, monkeypatch):
    monkeypatch.setattr("gui.control.warmup.warmed_marker", lambda: user.folder / "warmed")
    user.window.commands.begin(None)
    user.wait_until(lambda: user.state.compiling and not user.state.compiling.endswith(" 0%"))
    children = [psutil.Process(each.processId()) for each in user.window.findChildren(QProcess)]
    assert children
    user.leave()
    assert not psutil.wait_procs(children, 10)[1] and not (user.folder / "warmed").exists()
    user.launch()


def test_the_warm_up_ends_when_the_program_is_killed():
    parent = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    command = [sys.executable, "-m", "gui.control.precompile", str(parent.pid), "0", "1"]
    with parent, subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as child:
        assert float(child.stdout.readline()) < 1
        parent.kill()
        parent.wait()
        assert child.wait(30) == 1
