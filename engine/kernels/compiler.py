"""The decorators that compile a loop, and where its machine code is kept."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, NoReturn, TypeVar, cast

import numba
import platformdirs
from numba.core.caching import FunctionCache
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be regrouped and fused, so that they vectorise; infinities and NaN keep their meaning.
_VECTOR_MATH = {"reassoc", "contract", "nsz", "arcp"}
_ALWAYS = {"nogil": True, "error_model": "numpy"}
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


def helper_kernel(function: Function) -> Function:
    """As `kernel`, but merged into its callers and unable to make arrays. Only kernels may call it.

    It counts no references to the arrays that it is given, which would take longer than its work. Leaving
    out the entry from Python saves a quarter of the time to compile. Its code is cached with its callers'.
    """
    no_entry = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    helper = numba.njit(function, _nrt=False, forceinline=True, fastmath=False, **no_entry, **_ALWAYS)
    helper.__class__ = _Helper
    return cast(Function, helper)


class _Helper(CPUDispatcher):  # type: ignore[misc]
    def __call__(self, *arguments: object, **named: object) -> NoReturn:
        """Numba would jump to the missing entry, and so end the process."""
        raise TypeError(f"{self.__name__} is a helper kernel, which only other kernels can call.")


def warmed_marker() -> Path | None:
    """A file that stands for "all kernels of this installation are compiled"; None without a cache."""
    root = _cache_root()
    stamps = sorted((str(path), path.stat().st_mtime) for path in Path(__file__).parent.glob("*.py"))
    digest = hashlib.sha256(repr((stamps, sys.version, numba.__version__)).encode()).hexdigest()[:16]
    return root and root / f"warmed-{digest}"


def _compile(function: Function, **options: object) -> Function:
    compiled = numba.njit(function, **options, **_ALWAYS)
    if root := _cache_root():
        with _configuring:
            previous = numba.config.CACHE_DIR
            numba.config.CACHE_DIR = str(root / _imports_digest(function.__module__))
            try:
                compiled._cache = _QuickCache(function)
            finally:
                numba.config.CACHE_DIR = previous
    return cast(Function, compiled)


class _QuickCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first imports all that it needs for compiling. Finished code needs only its runtime."""
        rtsys.initialize(context)
        with suppress(OSError):
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """On a full disk the code still runs; it is only compiled again next time."""
        with suppress(OSError):
            super().save_overload(signature, compiled)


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
