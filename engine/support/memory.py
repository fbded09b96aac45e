"""Refusing a job that cannot fit, before it starts."""

import sys
from contextlib import suppress
from pathlib import Path

import psutil

from engine.errors import InputError

_ALWAYS_FITS = 32 * 2**20


def available_memory() -> int:
    """Bytes that this process can still take, under any cap set on it or its container."""
    free = [int(psutil.virtual_memory().available)]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for limit, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            cap = process.rlimit(limit)[0]
            if cap != psutil.RLIM_INFINITY:
                free.append(cap - taken)
        with suppress(OSError, ValueError):
            free.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - used.rss)
    return max(0, min(free))


def require_memory(needed: int, job_name: str, alternative: str) -> None:
    if needed > _ALWAYS_FITS and needed > (free := available_memory()):
        raise InputError(
            f"{job_name} needs about {size_in_words(needed)} of memory, and {size_in_words(free)} is free. "
            f"{alternative}"
        )


def size_in_words(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"
