import os
import subprocess
import sys

import pytest

from engine.support import diagnostics
from tests.engine.cli.command_line import ROOT


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setattr(diagnostics, "log_path", lambda: tmp_path / "errors.log")
    return tmp_path / "errors.log"


def fail_on(cell):
    try:
        float(cell)
    except ValueError as error:
        diagnostics.log_error(error)


def test_an_error_is_logged_by_its_place_without_the_cell(log):
    fail_on("a patient's name")
    text = diagnostics.diagnostics()
    assert "ValueError" in text and "in fail_on" in text and "numpy" in text
    assert "patient" not in text + log.read_text()


def test_the_log_stays_small_and_keeps_the_newest(log, monkeypatch):
    monkeypatch.setattr(diagnostics, "LARGEST_LOG", 2000)
    for _ in range(200):
        fail_on("x")
    diagnostics.log_error(KeyError())
    assert 900 < log.stat().st_size < 2100 and log.read_text().endswith("KeyError\n")


def test_a_native_crash_is_logged(log):
    code = f"""
import faulthandler, pathlib
from engine.support import diagnostics
diagnostics.log_path = lambda: pathlib.Path({str(log)!r})
diagnostics.catch_crashes()
def doomed(): faulthandler._read_null() if hasattr(faulthandler, "_read_null") else faulthandler._sigsegv()
doomed()
"""
    assert subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, env=os.environ, capture_output=True
    ).returncode
    assert "in doomed" in log.read_text()
