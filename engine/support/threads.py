"""The one thread pool. Work is split the same way on any machine, so sums do not depend on the cores."""

import ctypes
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import Context, copy_context
from functools import cache
from importlib.machinery import PathFinder
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

import numpy as np

from engine.jobs import check_cancelled
from engine.support.arrays import Array

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_VALUES_PER_TAKE = 2**17

_executor = ThreadPoolExecutor(max(1, (os.cpu_count() or 1) - 1), thread_name_prefix="kernel")


def core_count() -> int:
    """The cores to use: CLUSTER_STUDIO_THREADS, or all that this process may run on."""
    chosen = os.environ.get("CLUSTER_STUDIO_THREADS", "")
    if chosen.isdecimal():
        return max(1, int(chosen))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_tasks(function: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
    """Apply `function` to each item on all cores, obeying Stop between items. Answers come in order.

    The caller works too and never waits for a helper that has not started, so calls may nest.
    """
    tasks = list(items)
    answers: list[Any] = [None] * len(tasks)
    tickets = count()
    failures: list[BaseException] = []

    def work() -> None:
        try:
            while not failures and (index := next(tickets)) < len(tasks):
                check_cancelled()
                answers[index] = function(tasks[index])
        except BaseException as failure:
            failures.append(failure)

    helper_count = min(core_count(), len(tasks)) - 1 if len(tasks) > 1 else 0
    errand = [(copy_context(), work)]
    helpers = [_executor.submit(_help_with, errand) for _ in range(helper_count)]
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    # A cancelled helper stays in the executor's queue, so it must be left holding nothing.
    errand.clear()
    if failures:
        raise failures.pop(0)
    return answers


def _help_with(errand: list[tuple[Context, Callable[[], None]]]) -> None:
    context, work = errand[0]
    context.copy().run(work)


def map_chunks(function: Callable[[int, int], Answer], total: int, size: int) -> list[Answer]:
    """Call `function(start, stop)` over 0..total in steps of `size`. Aim for 1 to 50 ms a chunk."""
    size = max(1, size)
    return map_tasks(lambda start: function(start, min(start + size, total)), range(0, total, size))


def take_rows(values: Array, rows: Array) -> Array:
    """`values[rows]` on all cores, since scattered reads mostly wait for memory. Rows wrap round."""
    taken = np.empty((len(rows), *values.shape[1:]), values.dtype)
    step = _VALUES_PER_TAKE // max(1, taken[:1].size)
    map_chunks(
        lambda start, stop: values.take(rows[start:stop], 0, taken[start:stop], "wrap"), len(rows), step
    )
    return taken


class _BlasLimit:
    """Counts the jobs under way, since the limit is global and jobs overlap."""

    lock = Lock()
    users = 0
    limiter: Any = None


@cache
def _blas_controller() -> Any:
    """Loads the BLAS of SciPy, so that it is seen too, without the slow import of `scipy.linalg`."""
    import scipy
    from threadpoolctl import ThreadpoolController

    linked = PathFinder.find_spec("cython_blas", [str(Path(scipy.__file__).with_name("linalg"))])
    assert linked is not None
    ctypes.CDLL(linked.origin)
    return ThreadpoolController()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread: its own threads would fight the pool's and change the order of sums."""
    with _BlasLimit.lock:
        if _BlasLimit.users == 0:
            _BlasLimit.limiter = _blas_controller().limit(limits=1, user_api="blas")
        _BlasLimit.users += 1
    try:
        yield
    finally:
        with _BlasLimit.lock:
            _BlasLimit.users -= 1
            if _BlasLimit.users == 0:
                _BlasLimit.limiter.restore_original_limits()
