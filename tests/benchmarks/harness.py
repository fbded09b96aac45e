"""Timing one job: every contender in a fresh process, on the same data and cores."""

import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import psutil

OURS = "Cluster Studio"
WARM_UP_ROWS = 2_000
MOST_REPEATS = 5
REPEAT_SECONDS = 1.5


@dataclass(frozen=True)
class Job:
    """One line of the table. Contenders import their libraries inside their functions."""

    name: str
    target: float | None
    """How many times faster than the fastest peer we mean to be."""
    make_data: Callable[[], Any]
    ours: Callable[[Any], Any]
    """Takes the data and returns an answer, as each peer does."""
    peers: Mapping[str, Callable[[Any], Any]]
    agree: Callable[[Any, Any], bool]
    """Takes our answer and a peer's."""
    memory_target: float | None = None
    """The most memory we mean to take, as a share of the fastest peer's."""
    memory_limit: int | None = None
    """The most memory we mean to take, in bytes."""
    warm_up: Callable[[Any], Any] | None = None
    """Makes the data for the untimed first call, if its first rows will not do."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_bytes: int
    """Of the whole process, data and libraries included."""
    answer: Any


def blobs(rows, columns, groups, seed=0):
    """Gaussian groups of unit spread whose centres lie close enough to overlap, in any dimension."""
    random = np.random.default_rng(seed)
    spread = groups ** (1 / columns) * (8 / columns) ** 0.25
    centres = random.normal(scale=spread, size=(groups, columns))
    matrix = random.standard_normal((rows, columns))
    for block in np.array_split(matrix, rows // 50_000 + 1):  # in blocks, to keep out of the peak memory
        block += centres[random.integers(groups, size=len(block))]
    return matrix


def same_partition(first, second, least=1.0):
    """Whether two sets of labels reach an adjusted Rand index of `least`."""
    from sklearn.metrics import adjusted_rand_score

    return adjusted_rand_score(first, second) >= least - 1e-12


def measure(module_name, job_name, contender):
    """The contender's Timing, or a few words on why there is none."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as process:
        try:
            return process.submit(_measure_here, module_name, job_name, contender).result()
        except ModuleNotFoundError as error:
            return f"not installed ({error.name})"
        except Exception as error:
            return f"failed ({type(error).__name__}: {' '.join(str(error).split())[:80]})"


def _measure_here(module_name, job_name, contender):
    job = next(job for job in import_module(module_name).JOBS if job.name == job_name)
    function = job.ours if contender == OURS else job.peers[contender]
    data = job.make_data()
    function((job.warm_up or _first_rows)(data))
    times = []
    while len(times) < MOST_REPEATS and sum(times) < REPEAT_SECONDS:
        answer = None  # the last answer is no part of this run's memory
        began = time.perf_counter()
        answer = function(data)
        times.append(time.perf_counter() - began)
    return Timing(min(times), _peak_bytes(), answer)


def _first_rows(data):
    """The top of a matrix. In a tuple, every array as long as the first is cut; the rest stays whole."""
    if isinstance(data, np.ndarray):
        return data[:WARM_UP_ROWS].copy()
    if isinstance(data, tuple) and isinstance(data[0], np.ndarray):
        return tuple(_first_rows(part) if np.shape(part)[:1] == data[0].shape[:1] else part for part in data)
    return data


def _peak_bytes():
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    if sys.platform == "linux":  # getrusage would start from the parent's peak
        with Path("/proc/self/status").open() as status:
            return next(int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM"))
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
