"""A decorator for the small functions that inner loops call."""

from engine.kernels.compiler import Function, _compile


def helper_kernel(function: Function) -> Function:
    """As `kernel`, but merged into its callers and unable to make arrays.

    It counts no references to the arrays that it is given, which would take longer than its work. Only
    kernels may call it: leaving out the entry from Python saves a quarter of the time to compile.
    """
    return _compile(
        function, _nrt=False, forceinline=True, fastmath=False, no_cpython_wrapper=True, no_cfunc_wrapper=True
    )
