"""What both bundles hold: a Python, the pinned wheels less what is never used, the program, its kernels."""

import json
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import distributions
from pathlib import Path

from resources.packaging.tools import HERE, PROJECT, WORK, install_wheels, remove

RunPython = Callable[[list[str], Mapping[str, str]], object]

_QT_MODULES = "Core|Gui|Widgets|Svg|OpenGL|OpenGLWidgets|Test|DBus|XcbQpa|WaylandClient"
_QT_KEPT = re.compile(
    rf"(lib)?Qt6?({_QT_MODULES})\..*|(lib)?pyside6\.abi3\.(dll|so.*)|libicu.*|(msvcp|vcruntime|concrt).*"
    r"|.*\.py|support|plugins|lib|Qt"
)
_PLUGINS_KEPT = re.compile(
    r"(lib)?(q(windows|xcb|wayland.*|offscreen|svg|svgicon|ico|jpeg|xdgdesktopportal)|xdg-shell|bradient"
    r"|(compose|ibus)platforminputcontextplugin)\.(dll|so)"
)
_UNUSED_IN_WHEELS = ("**/tests", "**/*.pyi", "**/*.lib", "**/*.dll.a", "bin", "pyqtgraph/examples")
_UNUSED_IN_LIBRARY = ("test", "idlelib", "tkinter", "turtledemo", "ensurepip", "lib2to3", "site-packages/*")
_LICENCE_NAMES = re.compile("licen[cs]e|copying|notice|authors", re.IGNORECASE)
_QT_NOTICE = """\
Qt and PySide6 are used under the GNU Lesser General Public License, version 3, which follows with the GNU
General Public License that it builds on. They are unchanged, and are loaded from the PySide6 folder, where
you may replace them. Their source, with the notices of the code that Qt itself includes, is at
https://download.qt.io/official_releases/."""


def add_wheels(library: Path, platform: str) -> None:
    remove(library, _UNUSED_IN_LIBRARY)
    packages = library / "site-packages"
    install_wheels(packages, platform, "--no-deps", "-r", HERE / "pins.txt")
    remove(packages, _UNUSED_IN_WHEELS)
    qt = packages / "PySide6"
    parts = [*qt.glob("*"), *qt.glob("Qt/*"), *qt.glob("Qt/lib/*")]
    remove(qt, [str(part.relative_to(qt)) for part in parts if not _QT_KEPT.fullmatch(part.name)])
    for plugin in list(qt.glob("**/plugins/*/*")):
        if not _PLUGINS_KEPT.fullmatch(plugin.name):
            plugin.unlink()


def add_program(program: Path, run_python: RunPython) -> None:
    """`run_python` runs the bundle's own Python in `app`, with some more environment variables."""
    app = program / "app"
    for folder in ("engine", "gui", "resources"):
        shutil.copytree(
            PROJECT / folder, app / folder, ignore=shutil.ignore_patterns("__pycache__", HERE.name)
        )
    shutil.copy(PROJECT / "main.py", app)
    # Python then never writes into the installed folder, and unpacking cannot make these look stale.
    run_python(["-m", "compileall", "-qq", "-f", "--invalidation-mode", "unchecked-hash", ".."], {})
    (shipped := app / "engine/compiling/shipped").mkdir()
    shutil.rmtree(compiled := program.parent / "compiled", ignore_errors=True)
    run_python(["-m", "gui.control.precompile"], {"NUMBA_CACHE_DIR": "../../compiled"})
    for kernel in compiled.glob("kernels/*.bin"):
        shutil.copy(kernel, shipped)


def add_licences(program: Path, library: Path, more: Mapping[str, Path]) -> None:
    """One file, which About shows. Call it while `conda-meta` is still there."""
    common = Path("/usr/share/common-licenses")
    texts = [
        ("Qt and PySide6", _QT_NOTICE),
        *((name, _text(common / name)) for name in ("LGPL-3", "GPL-3", "Apache-2.0")),
        *_conda_licences(program / "python"),
        *_wheel_licences(library / "site-packages"),
        *((name, _text(path)) for name, path in more.items()),
    ]
    pages = (f"{'=' * 78}\n{title}\n{'=' * 78}\n\n{text.strip()}\n\n" for title, text in texts)
    (program / "app/resources/LICENCES.txt").write_text("".join(pages), encoding="utf-8")


def _conda_licences(python: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(python.glob("conda-meta/*.json")):
        record = json.loads(path.read_bytes())
        if any((python / file).is_file() for file in record["files"]):
            folder = Path(record.get("extracted_package_dir") or WORK / "mamba/pkgs" / path.stem)
            files = [
                file
                for file in sorted(folder.glob("info/licenses/**/*"))
                if file.is_file() and file.suffix.lower() not in (".rtf", ".docx")
            ]
            yield f"{record['name']} {record['version']}", "\n".join([record["license"], *map(_text, files)])


def _wheel_licences(packages: Path) -> Iterator[tuple[str, str]]:
    for wheel in sorted(distributions(path=[str(packages)]), key=lambda wheel: wheel.name.lower()):
        files = (packages / file for file in wheel.files or () if _LICENCE_NAMES.search(str(file)))
        texts = [_text(file) for file in files if file.is_file() and file.suffix not in (".py", ".pyc")]
        named = (wheel.metadata.get_all("License-Expression") or wheel.metadata.get_all("License") or [""])[0]
        yield f"{wheel.name} {wheel.version}", "\n".join([named[:200], *dict.fromkeys(texts)])


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
