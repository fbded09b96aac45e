"""Telling that the processor is too old, before polars would end the program without a word."""

import platform
from importlib import import_module


def processor_problem() -> str:
    """One sentence; empty if the program can run."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return ""
    if import_module("numpy._core._multiarray_umath").__cpu_features__["AVX2"]:
        return ""
    return (
        "Cluster Studio cannot run on this computer, because its processor lacks AVX2, which most "
        "processors made since 2015 have."
    )
