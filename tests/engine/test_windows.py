"""Windows' ways with files, names and consoles. What any system can show is tested on all."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

from engine import InputError
from engine.support.paths import reachable, windows_name_fault
from engine.support.writing import atomic_write
from tests.engine.cli.command_line import ROOT, summary_of, write_groups

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="Only Windows does this.")
FORBIDDEN = ["june:final.csv", "what?.csv", 'say "x".csv', "NUL.csv", "com1.tar.csv", "end.csv.", "end.csv "]
RUN = [str(ROOT / "main.py"), "run", "--method", "kmeans", "--set", "k=3"]


def test_which_names_windows_forbids():
    assert all(map(windows_name_fault, FORBIDDEN))
    assert not any(map(windows_name_fault, ["console.csv", "com10.csv", "خوشه ۲.csv", "a.b; c (1).csv"]))


@on_windows
@pytest.mark.parametrize("name", FORBIDDEN)
def test_a_forbidden_name_is_refused_and_nothing_is_written(tmp_path, name):
    with pytest.raises(InputError, match="not written: Windows"), atomic_write(f"{tmp_path}/{name}"):
        pass
    assert not list(tmp_path.iterdir())


@on_windows
def test_a_file_that_excel_holds_open_is_kept(tmp_path):
    import _winapi

    (path := tmp_path / "segments.csv").write_text("earlier")
    only_others_may_read = 1
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    held = _winapi.CreateFile(str(path), access, only_others_may_read, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        with pytest.raises(InputError, match="open in another program"), atomic_write(path) as temporary:
            temporary.write_text("later")
    finally:
        _winapi.CloseHandle(held)
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("folder", ["Иван Петров/我的 文件", "/".join(["a long folder name"] * 16)])
def test_names_in_any_letters_and_paths_of_any_length(tmp_path, folder):
    reachable(folder := tmp_path / folder).mkdir(parents=True)
    write_groups(reachable(source := folder / "مشتری ها.csv"))
    outputs = {"--out": "結果.xlsx", "--save-project": "é 1.cstudio", "--save-recipe": "ş.json"}
    options = [word for option, name in outputs.items() for word in (option, folder / name)]
    first = summary_of(source, "--method", "kmeans", "--set", "k=3", *options)
    assert summary_of(folder / "é 1.cstudio")["sizes"] == first["sizes"]
    assert summary_of(source, "--recipe", folder / "ş.json")["sizes"] == first["sizes"]
    assert summary_of(folder / "結果.xlsx", "--method", "kmeans")["rows"] == first["rows"]


def test_a_console_in_cp1252(tmp_path):
    source = write_groups(tmp_path / "in.csv", heading="عرض,高さ,größe,kind")
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
    ended = subprocess.run([sys.executable, *RUN, source], env=variables, capture_output=True, check=True)
    assert "größe" in ended.stdout.decode("cp1252") and not ended.stderr


def test_a_launch_with_no_console(tmp_path):
    source, target = write_groups(tmp_path / "in.csv"), tmp_path / "out.csv"
    if sys.platform == "win32":
        command = [Path(sys.executable).with_name("pythonw.exe"), *RUN, source, "--out", target]
        subprocess.run(command, creationflags=subprocess.DETACHED_PROCESS, check=True)
    else:
        command = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", sys.executable, *RUN, source, "--out", target]
        subprocess.run(command, check=True)
    assert "cluster" in target.read_text(encoding="utf-8-sig").splitlines()[0]


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="AVX2 is x86's.")
def test_a_processor_without_avx2_gets_a_sentence(tmp_path):
    code = (
        "import sys, main, numpy\nnumpy._core._multiarray_umath.__cpu_features__['AVX2'] = False\n"
        "try: main.main(['run', 'a.csv'])\nfinally: print('polars' in sys.modules)"
    )
    ended = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert (ended.returncode, ended.stdout.strip()) == (2, "False") and "lacks AVX2" in ended.stderr
