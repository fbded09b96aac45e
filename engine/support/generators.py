"""Running a generator to its end."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from typing import TypeVar

from engine.jobs import check_cancelled

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def last(items: Iterable[Item]) -> Item:
    return deque(items, maxlen=1)[0]


def outcome(steps: Generator[Item, None, Answer], watch: Callable[[Item], None] | None = None) -> Answer:
    """What `steps` returns. Each step is handed to `watch`, and Stop is obeyed between them."""
    with closing(steps):
        while True:
            check_cancelled()
            try:
                step = next(steps)
            except StopIteration as end:
                answer: Answer = end.value
                return answer
            if watch is not None:
                watch(step)
