"""A decorator for the small functions that inner loops call."""

from engine.kernels.compiler import Function, _compile


def helper_kernel(function: Function) -> Function:
    """As `kernel`, but merged into its callers and unable to make arrays.

    It therefore counts no references to the arrays that it is given, which would take longer than its work.
    """
    return _compile(function, _nrt=False, forceinline=True, fastmath=False)
