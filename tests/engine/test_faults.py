"""A killed process, a full disk, a read-only home and a memory cap lose nothing, and say what is wrong."""

import errno
import json
import os
import shutil
import sys

import numpy as np
import pytest

from engine.project import load_project
from tests.engine.cli.command_line import ROOT, in_own_process, refusal_of, summary_of, write_groups

KMEANS = ("--method", "kmeans", "--set", "k=3")
OUTPUTS = [("--save-project", "work.cstudio"), ("--save-recipe", "work.json"), ("--out", "work.csv")]
RUN = "sys.exit(main.main())"


@pytest.fixture
def source(tmp_path):
    return write_groups(tmp_path / "in.csv")


def test_a_process_killed_during_a_save_leaves_the_earlier_project(source):
    path = source.with_name("work.cstudio")
    summary_of(source, *KMEANS, "--save-project", path)
    before = path.read_bytes()
    code = """
import psutil, threading
from engine.jobs import job
from engine.project import load_project, save_project
project = load_project(sys.argv[1])
with job(threading.Event(), lambda _, fraction: fraction > 0.5 and psutil.Process().kill()):
    save_project(sys.argv[1], project)
"""
    done = in_own_process(code, path)
    assert done.returncode != 0 and done.stderr == b""
    assert path.read_bytes() == before and load_project(path).runs[0].result.cluster_count == 3


@pytest.mark.parametrize(("option", "name"), OUTPUTS)
def test_a_full_disk_leaves_the_earlier_file(source, monkeypatch, option, name):
    def no_room(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = source.with_name(name)
    path.write_text("earlier")
    monkeypatch.setattr(os, "fsync", no_room)
    assert "the disk is full" in refusal_of(source, *KMEANS, option, path)
    assert path.read_text() == "earlier" and set(source.parent.iterdir()) == {source, path}


@pytest.mark.parametrize(("option", "name"), OUTPUTS)
def test_room_that_runs_out_half_way_leaves_the_earlier_file(source, option, name):
    resource = pytest.importorskip("resource", reason="Windows has no limit on file size to set.")
    path = source.with_name(name)
    summary_of(source, *KMEANS, option, path)
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2, limits[1]))
    try:
        message = refusal_of(source, *KMEANS, option, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert f"{name} was not written" in message
    assert path.read_bytes() == before and set(source.parent.iterdir()) == {source, path}


def test_it_runs_with_a_read_only_home_and_install_folder(source, tmp_path):
    install = tmp_path / "install"
    shutil.copytree(ROOT / "engine", install / "engine", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "main.py", install)
    installed = {install, *install.rglob("*")}
    home = str(source / "home")  # not even an administrator can write below a file
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "USERPROFILE", "LOCALAPPDATA"], home)
    # Nothing can be cached, so this is a job with little to compile.
    code = "import engine\nprint(engine.cluster([[0], [1], [9]], 'medoids', k=2).labels.tolist())"
    for path in installed:
        path.chmod(0o555)
    try:
        done = in_own_process(
            code, folder=install, NUMBA_CACHE_DIR="", PYTHONDONTWRITEBYTECODE="1", **folders
        )
    finally:
        for path in installed:
            path.chmod(0o755)
    assert (done.returncode, done.stderr) == (0, b"")
    assert json.loads(done.stdout) == [0, 0, 1]
    assert {install, *install.rglob("*")} == installed


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces this cap.")
def test_a_job_too_large_for_a_memory_cap_is_refused_with_an_alternative(tmp_path):
    np.save(tmp_path / "large.npy", np.random.default_rng(0).normal(size=(60_000, 2)))
    code = f"import resource\nresource.setrlimit(resource.RLIMIT_DATA, (3 * 10**9, 3 * 10**9))\n{RUN}"
    words = ("run", tmp_path / "large.npy", "--method", "fuzzy", "--set", "k=9000")
    done = in_own_process(
        code, *words, POLARS_MAX_THREADS="2", OPENBLAS_NUM_THREADS="1", CLUSTER_STUDIO_THREADS="2"
    )
    (message,) = done.stderr.decode().splitlines()
    assert done.returncode == 2 and "GB of memory" in message and "is free. " in message
