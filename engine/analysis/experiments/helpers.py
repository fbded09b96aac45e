"""Sharing tasks with other processes. Runs on small tables hold the GIL, so threads cannot share them."""

import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Generic, TypeVar

from engine.jobs import check_cancelled

Task = TypeVar("Task")
Answer = TypeVar("Answer")

_POLL_SECONDS = 0.05


class Crew(Generic[Task, Answer]):
    """The calling thread, and any helpers that it hires. Each takes a whole batch at a time.

    The caller rests once all the helpers are at work, which leaves its interpreter to the window. A helper
    that does not start, or that dies, only leaves its tasks to the others.
    """

    def __init__(self, work: Callable[[Task], Answer], batches: Iterable[Iterable[Task]]) -> None:
        self._work = work
        self._waiting = deque(map(deque, batches))
        self._left = sum(map(len, self._waiting))
        self._answers: SimpleQueue[tuple[Task, Answer]] = SimpleQueue()
        self._helpers: list[tuple[subprocess.Popen[bytes], Thread]] = []
        self._ready: set[int] = set()
        self._wanted = 1

    @property
    def size(self) -> int:
        """How many work at once."""
        return min(self._wanted, 1 + sum(thread.is_alive() for _, thread in self._helpers))

    def hire(self, count: int, work: Callable[[Task], Answer]) -> None:
        """Each helper gets a pickled copy of `work`."""
        self._wanted = count
        with suppress(OSError):
            for _ in range(min(count, len(self._waiting))):
                process = _started()
                thread = Thread(target=self._direct, args=(process, work), name="helper", daemon=True)
                self._helpers.append((process, thread))
                thread.start()

    def answers(self) -> Generator[tuple[Task, Answer], None, None]:
        """In the order in which they are found. The helpers end when this does."""
        own: deque[Task] = deque()
        try:
            while self._left:
                check_cancelled()
                if not own and len(self._ready) < self._wanted:
                    own = self._next_batch()
                try:
                    answered = self._answers.get(block=not own, timeout=_POLL_SECONDS)
                except Empty:
                    if not own:
                        continue
                    answered = (task := own.popleft()), self._work(task)
                self._left -= 1
                yield answered
        finally:
            for process, thread in self._helpers:
                process.kill()
                thread.join()

    def _next_batch(self) -> deque[Task]:
        try:
            return self._waiting.popleft()
        except IndexError:
            return deque()

    def _direct(self, process: subprocess.Popen[bytes], work: Callable[[Task], Answer]) -> None:
        assert process.stdin is not None and process.stdout is not None
        batch: deque[Task] = deque()
        try:
            with suppress(OSError, EOFError, pickle.UnpicklingError), process:
                _send(work, process.stdin)
                pickle.load(process.stdout)  # no task waits for a helper that is still starting
                self._ready.add(process.pid)
                while batch := batch or self._next_batch():
                    _send(batch[0], process.stdin)
                    answer = pickle.load(process.stdout)
                    self._answers.put((batch.popleft(), answer))
        finally:
            self._ready.discard(process.pid)
            if batch:
                self._waiting.appendleft(batch)


def _started() -> subprocess.Popen[bytes]:
    isolation = ["-E"] * sys.flags.ignore_environment + ["-s"] * sys.flags.no_user_site
    return subprocess.Popen(
        [sys.executable, *isolation, "-m", __name__],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"CLUSTER_STUDIO_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _serve() -> None:
    """Until the pipes close, as they do however the caller ends."""
    gc.set_threshold(50_000)
    requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    with suppress(EOFError, OSError):
        work = pickle.load(requests)
        _send("ready", replies)
        while True:
            _send(work(pickle.load(requests)), replies)
    os._exit(0)


if __name__ == "__main__":
    _serve()
