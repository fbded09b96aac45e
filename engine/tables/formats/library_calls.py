"""Long calls into the libraries that parse and write files, which do not obey Stop."""

import io
import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from engine.jobs import check_cancelled

Answer = TypeVar("Answer")

_NO_MEMORY = re.compile(rb"MemoryError|memory allocation of \d+ bytes failed")


def call_library(call: Callable[[], Answer]) -> Answer:
    """On Stop, the call is left to finish unseen, so it must change nothing."""
    check_cancelled()
    helper = ThreadPoolExecutor(1, thread_name_prefix="reading")
    answer = helper.submit(copy_context().run, call)
    helper.shutdown(wait=False)
    while not wait([answer], timeout=0.02).done:
        check_cancelled()
    return answer.result()


def call_apart(script: str, request: Iterable[bytes]) -> bytes:
    """What a script of this folder answers. If it fails, raises ValueError with all that it complained of."""
    command = [sys.executable, "-P", str(Path(__file__).with_name(script))]
    pipe, no_window = subprocess.PIPE, getattr(subprocess, "CREATE_NO_WINDOW", 0)
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, creationflags=no_window)
    feed, process.stdin = process.stdin, None  # `communicate` would want the whole request at once

    def talk() -> tuple[bytes, bytes]:
        assert feed is not None
        with ThreadPoolExecutor(1, thread_name_prefix="listening") as listener:
            ending = listener.submit(process.communicate)
            with suppress(OSError), feed:  # a process that has failed takes no more
                feed.writelines(request)
            return ending.result()

    try:
        answer, complaint = call_library(talk)
    finally:
        process.kill()
    if process.returncode:
        raise MemoryError if _NO_MEMORY.search(complaint) else ValueError(complaint.decode(errors="replace"))
    return answer


def read_apart(task: str, data: bytes, **settings: Any) -> tuple[pl.DataFrame, dict[str, Any]]:
    """One of the tasks of reader_process.py."""
    heading = json.dumps({"task": task, **settings}).encode() + b"\n"
    stream = io.BytesIO(call_apart("reader_process.py", [heading, data]))
    facts = json.loads(stream.readline())
    return pl.read_ipc(stream.read()), facts
