"""Where compiled kernels are kept: one checksummed file for each, named after all that it was made from.

Numba's own cache shares one index among a function's entries, which two processes can mix up. It is also
tied to the source's path, and overlooks changes to the files that a kernel imports.
"""

import hashlib
import io
import os
import pickle
import re
import sys
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.environment import Environment, _rebuild_env, lookup_environment
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from engine.compiling import SHIPPED

_PACKAGE = Path(__file__).parents[1]
_HERE = __name__.rpartition(".")[0]
_IMPORT = re.compile(rb"^from (engine\.[\w.]+) import", re.MULTILINE)
_TOOLS = (sys.implementation.cache_tag, numba.__version__)


class KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._source = _source_digest(Path(function.__code__.co_filename))

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first imports all that it needs for compiling. Finished code needs only its runtime."""
        rtsys.initialize(context)
        for folder in filter(None, (SHIPPED, _own_folder())):
            with suppress(OSError, zlib.error):  # absent or damaged, so it is compiled again
                stored = zlib.decompress((folder / self._entry(signature, context.codegen())).read_bytes())
                return CompileResult._rebuild(context, *_Loader(io.BytesIO(stored)).load())
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """On a full disk the code still runs; it is only compiled again next time."""
        folder = _own_folder()
        if folder is None or compiled.library.has_dynamic_globals:
            return
        entry = folder / self._entry(signature, compiled.codegen)
        partial = entry.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            try:
                partial.write_bytes(zlib.compress(dumps(compiled._reduce()), 1))
                partial.replace(entry)
            finally:
                partial.unlink(missing_ok=True)

    def _entry(self, signature: Any, codegen: Any) -> str:
        function = self._function
        closure = dumps([cell.cell_contents for cell in function.__closure__ or ()])
        place = (function.__module__, function.__qualname__, function.__code__.co_firstlineno)
        key = (self._source, place, closure, str(signature), codegen.magic_tuple(), _TOOLS)
        return f"{function.__name__[:40]}-{_digest(repr(key).encode())}.bin"


class _Loader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return _environment if found is _rebuild_env else found


def _environment(module: str, constants: list[object], name: str) -> Any:
    """Numba would import its array functions, and SciPy with them, for globals that no kernel reads."""
    if not module.startswith("numba.np.") or lookup_environment(name) is not None:
        return _rebuild_env(module, constants, name)
    environment = Environment._memo[name] = Environment({"__name__": module})
    environment.consts[:], environment.env_name = constants, name
    return environment


def warmed_marker() -> Path | None:
    """It exists once all kernels of this installation are compiled. None without a cache."""
    if SHIPPED.is_dir():
        return SHIPPED
    folder = _own_folder()
    stamps = sorted((str(path), path.stat().st_mtime) for path in _PACKAGE.rglob("*.py"))
    return folder and folder / f"warmed-{_digest(repr((stamps, _TOOLS)).encode())}"


@cache
def _own_folder() -> Path | None:
    """A folder of the user's own: cached code is executed, so a shared one will not do."""
    root = (
        Path(
            os.environ.get("NUMBA_CACHE_DIR")
            or platformdirs.user_cache_dir("cluster-studio", appauthor=False)
        )
        / "kernels"
    )
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:
        return None
    return root


@cache
def _source_digest(path: Path) -> str:
    """Of a file, and of every file with kernels that it imports: their code is merged into its own."""
    source = path.read_bytes()
    imported = (_PACKAGE.joinpath(*name.decode().split(".")[1:]) for name in _IMPORT.findall(source))
    followed = [file for each in imported if _holds_kernels(file := each.with_suffix(".py"))]
    return _digest(source + "".join(map(_source_digest, followed)).encode())


@cache
def _holds_kernels(path: Path) -> bool:
    if path == Path(__file__) or not path.is_file():
        return False
    return path.parent == Path(__file__).parent or f"from {_HERE}.".encode() in path.read_bytes()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]
