"""Telling that the processor is too old, before polars would end the program without a word."""

import platform


def processor_problem() -> str:
    """One sentence; empty if the program can run."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return ""
    from numpy._core._multiarray_umath import __cpu_features__

    if __cpu_features__["AVX2"]:
        return ""
    return (
        "Cluster Studio cannot run on this computer, because its processor lacks AVX2, which most "
        "processors made since 2015 have."
    )
