"""Long calls into the libraries that parse files, which do not obey Stop."""

import io
import json
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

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


def read_apart(task: str, data: bytes, **settings: Any) -> tuple[pl.DataFrame, dict[str, Any]]:
    """One of the tasks of reader_process.py. Raises ValueError if it fails, in whatever way."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("reader_process.py"))]
    request = json.dumps({"task": task, **settings}).encode() + b"\n" + data
    pipe, no_window = subprocess.PIPE, getattr(subprocess, "CREATE_NO_WINDOW", 0)
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, creationflags=no_window)
    try:
        answer, complaint = call_library(lambda: process.communicate(request))
    finally:
        process.kill()
    if process.returncode:
        raise MemoryError if b"MemoryError" in complaint else ValueError(complaint[-300:])
    stream = io.BytesIO(answer)
    facts = json.loads(stream.readline())
    return pl.read_ipc(stream.read()), facts
