"""Long calls into the libraries that parse files, which neither obey Stop nor keep quiet."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import TypeVar

from engine.jobs import check_cancelled

Answer = TypeVar("Answer")

_STANDARD_ERROR = 2


def call_library(call: Callable[[], Answer]) -> Answer:
    """On Stop, the call is left to finish unseen, so it must change nothing."""
    check_cancelled()
    helper = ThreadPoolExecutor(1, thread_name_prefix="reading")
    with _quiet():
        answer = helper.submit(call)
        helper.shutdown(wait=False)
        while not wait([answer], timeout=0.02).done:
            check_cancelled()
    return answer.result()


class _Silence:
    """Counts the calls under way, since the stream is global and jobs overlap."""

    lock = Lock()
    users = 0
    saved: int | None = None


@contextmanager
def _quiet() -> Iterator[None]:
    """Compiled libraries print their own account of a damaged file before they raise an error."""
    with _Silence.lock:
        _Silence.users += 1
        if _Silence.users == 1:
            with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
                _Silence.saved = os.dup(_STANDARD_ERROR)  # a program without a console has no such stream
                os.dup2(nowhere.fileno(), _STANDARD_ERROR)
    try:
        yield
    finally:
        with _Silence.lock:
            _Silence.users -= 1
            if _Silence.users == 0 and _Silence.saved is not None:
                os.dup2(_Silence.saved, _STANDARD_ERROR)
                os.close(_Silence.saved)
                _Silence.saved = None
