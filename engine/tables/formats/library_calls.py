"""Long calls into the libraries that parse files, which do not obey Stop."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import TypeVar

from engine.jobs import check_cancelled

Answer = TypeVar("Answer")


def call_library(call: Callable[[], Answer]) -> Answer:
    """On Stop, the call is left to finish unseen, so it must change nothing."""
    check_cancelled()
    helper = ThreadPoolExecutor(1, thread_name_prefix="reading")
    answer = helper.submit(copy_context().run, call)
    helper.shutdown(wait=False)
    while not wait([answer], timeout=0.02).done:
        check_cancelled()
    return answer.result()
