"""The second process of a command's first run."""

import subprocess
import sys

import numba
import pytest

from engine.cli import compiling
from tests.engine.cli.command_line import ROOT


def test_the_head_start_runs_to_its_end():
    assert subprocess.run([sys.executable, "-m", "engine.analysis.head_start"], cwd=ROOT).returncode == 0


@pytest.mark.parametrize("kernels", [0, 2])
def test_one_helper_starts_only_for_compiling_and_ends_with_the_command(monkeypatch, kernels):
    started = []

    def helper():
        started.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]))
        return started[-1]

    monkeypatch.setenv("CLUSTER_STUDIO_THREADS", "2")
    monkeypatch.setattr(compiling, "_helper", helper)
    with compiling.help_with_compiling():
        for _ in range(kernels):
            numba.njit(lambda: 1)()
    assert len(started) == min(kernels, 1) and all(each.returncode for each in started)
