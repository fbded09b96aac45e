"""The one thread pool. Work is split the same way on any machine, so sums do not depend on the cores."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from itertools import count
from threading import Lock
from typing import Any, TypeVar

from engine.jobs import check_cancelled

Item = TypeVar("Item")
Answer = TypeVar("Answer")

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
    helpers = [_executor.submit(copy_context().run, work) for _ in range(helper_count)]
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    if failures:
        raise failures.pop(0)
    return answers


def map_chunks(function: Callable[[int, int], Answer], total: int, size: int) -> list[Answer]:
    """Call `function(start, stop)` over 0..total in steps of `size`. Aim for 1 to 50 ms a chunk."""
    size = max(1, size)
    return map_tasks(lambda start: function(start, min(start + size, total)), range(0, total, size))


class _BlasLimit:
    """Counts the jobs under way, since the limit is global and jobs overlap."""

    lock = Lock()
    users = 0
    limiter: Any = None


@cache
def _blas_controller() -> Any:
    import scipy.linalg  # noqa: F401  (loads the second BLAS, so that the controller sees it)
    from threadpoolctl import ThreadpoolController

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
