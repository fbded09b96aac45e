"""The one decorator that compiles a loop, and where its machine code is kept."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be regrouped and fused, so that they vectorise; infinities and NaN keep their meaning.
_VECTOR_MATH = {"reassoc", "contract", "nsz", "arcp"}
_configuring = Lock()


def kernel(function: Function) -> Function:
    """Compile `function` on first use, to run without the GIL, with strict IEEE arithmetic."""
    return _compile(function)


def vector_kernel(function: Function) -> Function:
    """As `kernel`, but the compiler may reorder floating-point sums."""
    return _compile(function, fastmath=_VECTOR_MATH)


def inline_kernel(function: Function) -> Function:
    """A small helper that is pasted into the kernels that call it."""
    return _compile(function, inline="always")


def warmed_marker() -> Path | None:
    """A file that stands for "all kernels of this installation are compiled"; None without a cache."""
    root = _cache_root()
    stamps = sorted((str(path), path.stat().st_mtime) for path in Path(__file__).parent.glob("*.py"))
    digest = hashlib.sha256(repr((stamps, sys.version, numba.__version__)).encode()).hexdigest()[:16]
    return root and root / f"warmed-{digest}"


def _compile(function: Function, **options: object) -> Function:
    root = _cache_root()
    with _configuring:
        previous = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(root / _imports_digest(function.__module__)) if root else previous
        try:
            compiled = numba.njit(nogil=True, cache=root is not None, error_model="numpy", **options)(
                function
            )
        finally:
            numba.config.CACHE_DIR = previous
    return cast(Function, compiled)


@cache
def _cache_root() -> Path | None:
    """A folder of the user's own: cached code is executed, so a shared one will not do."""
    root = (
        Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("cluster-studio")) / "kernels"
    )
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:
        return None
    return root


@cache
def _imports_digest(module_name: str) -> str:
    """Numba notices only changes to a kernel's own file, so name its folder after those it imports."""
    digest = hashlib.sha256(Path(__file__).read_bytes())
    sources = {getattr(value, "__module__", None) for value in vars(sys.modules[module_name]).values()}
    for name in sorted(name for name in sources if isinstance(name, str) and name != module_name):
        if name.startswith("engine.kernels.") and name not in (__name__, "engine.kernels.pool"):
            digest.update(Path(str(sys.modules[name].__file__)).read_bytes())
            digest.update(_imports_digest(name).encode())
    return digest.hexdigest()[:16]
