"""The decorators that compile a loop."""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

import numba
from numba.core.registry import CPUDispatcher

from engine.compiling.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be regrouped and fused, so that they vectorise; infinities and NaN keep their meaning.
_VECTOR_MATH = {"reassoc", "contract", "nsz", "arcp"}
_ALWAYS = {"nogil": True, "error_model": "numpy"}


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


def _compile(function: Function, **options: object) -> Function:
    compiled = numba.njit(function, **options, **_ALWAYS)
    compiled._cache = KernelCache(function)
    return cast(Function, compiled)
