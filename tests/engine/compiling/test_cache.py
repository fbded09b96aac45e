"""The cache of compiled kernels never gives stale or damaged code."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import engine

CALL = """
from numba.core.event import install_recorder
from engine.second.outer import outer
with install_recorder("numba:compile") as compiled:
    print(outer(1), bool(compiled.buffer))
"""
HEAD = "from engine.compiling.compiler import kernel\n"


@pytest.fixture
def tree(tmp_path):
    """A little engine, with a kernel that calls one in another folder."""
    package = tmp_path / "source" / "engine"
    shutil.copytree(Path(engine.__file__).with_name("compiling"), package / "compiling")
    for folder in ("first", "second"):
        (package / folder).mkdir()
    (package / "__init__.py").touch()
    (package / "first/inner.py").write_text(f"{HEAD}@kernel\ndef inner(x):\n    return x + 1\n")
    outer = f"{HEAD}from engine.first.inner import inner\n@kernel\ndef outer(x):\n    return 10 * inner(x)\n"
    (package / "second/outer.py").write_text(outer)
    return package.parent


def call(tree):
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tree.parent / "cache")}
    command = [sys.executable, "-B", "-c", CALL]
    return subprocess.run(
        command, cwd=tree, env=variables, capture_output=True, text=True, check=True
    ).stdout.strip()


def test_an_entry_outlives_a_move_but_not_an_edit_or_damage(tree):
    assert call(tree) == "20 True"
    tree = tree.rename(tree.with_name("moved"))
    assert call(tree) == "20 False"
    inner = tree / "engine/first/inner.py"
    inner.write_text(inner.read_text().replace("+ 1", "+ 2"))
    assert call(tree) == "30 True"
    for keep, entry in enumerate(tree.parent.glob("cache/kernels/*.bin")):
        entry.write_bytes(entry.read_bytes()[: 500 * keep])
    assert call(tree) == "30 True"
    assert call(tree) == "30 False"
