"""The best of several starts, for any method that moves centres step by step."""

from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, Protocol, TypeAlias, TypeVar

import numpy as np

from engine.jobs import check_cancelled
from engine.results import Frame, Snapshot
from engine.support.arrays import Floats, Labels
from engine.support.threads import map_tasks

_THREAD_WORK = 1_000_000
"""Below this work a step, threads cost more than they save."""
_LIVE_WORK = 30_000_000
"""From this work a step, a search lasts long enough to watch, and each step can use every core."""
_USUAL_RUNS = 15
_TIE = 1e-9
_BEST_START = "Best start"


class Descent(Protocol):
    centers: Floats
    iterations: int

    @property
    def cost(self) -> float: ...

    @property
    def finished(self) -> bool: ...

    def step(self) -> None: ...


Run = TypeVar("Run", bound=Descent)
Answer = TypeVar("Answer")
Told = TypeVar("Told")


@dataclass(frozen=True)
class Position:
    """Centres worth showing."""

    stage: str
    iteration: int
    """The steps since the centres were placed or made to jump."""
    progress: float
    centers: Floats
    labels: Labels | None = None
    """If the run has them at hand. They change with its next step."""
    lift: Callable[[Floats], Floats] | None = None
    """Puts the centres in the table's coordinates, if the search has others."""


Steps: TypeAlias = Generator[Position, None, Answer]
_Path: TypeAlias = list[tuple[str, int, Floats]]


class Search(Generic[Run]):
    """Keeps the best run. A long search shows each step as it happens; a short one, the winner's path."""

    best: Run

    def __init__(self, begin: Callable[[Floats], Run], planned_runs: int, step_work: int) -> None:
        self._work = step_work
        self._is_live = step_work * max(1, planned_runs / _USUAL_RUNS) >= _LIVE_WORK or planned_runs == 1
        self._begin, self._planned_runs, self._runs = begin, planned_runs, 0
        self._path: _Path = []
        self._progress, self._earlier_iterations = 0.0, 0

    @property
    def iterations(self) -> int:
        """Steps on the way to the best centres."""
        return self._earlier_iterations + self.best.iterations

    def try_starts(self, starts: Sequence[Floats]) -> Steps[None]:
        if not self._is_live:
            is_threaded = self._work >= _THREAD_WORK
            outcomes = map_tasks(self._descend, starts) if is_threaded else map(self._descend, starts)
            for run, path in outcomes:
                if self._offer(run):
                    self._path = path
            return
        for number, start in enumerate(starts, 1):
            run = self._begin(_in_order_of(start, self.best.centers) if self._runs else start)
            yield from self._follow(run, f"Start {number} of {len(starts)}" if len(starts) > 1 else "Start")
            self._offer(run)
            del run

    def try_change(self, centers: Floats, stage: str) -> Steps[None]:
        """Run on from a changed copy of the best centres."""
        run, path = self._begin(centers), _Path()
        yield from self._follow(run, stage, path)
        iterations = self.iterations
        if self._offer(run):
            self._path += path
            self._earlier_iterations = iterations

    def continue_best(self, stage: str) -> Steps[None]:
        path: _Path = []
        yield from self._follow(self.best, stage, path)
        self._path += path[1:]

    def replay(self) -> Steps[None]:
        """The path to the best centres, unless it has been shown."""
        for number, (stage, iteration, centers) in enumerate(self._path, 1):
            yield Position(stage, iteration, number / len(self._path), centers)

    def _descend(self, start: Floats) -> tuple[Run, _Path]:
        run, path = self._begin(start), [(_BEST_START, 0, start)]
        while not run.finished:
            run.step()
            path.append((_BEST_START, run.iterations, run.centers))
        return run, path

    def _follow(self, run: Run, stage: str, path: _Path | None = None) -> Steps[None]:
        while True:
            if self._is_live:
                done = self._runs + run.iterations / (run.iterations + 20)
                self._progress = max(self._progress, done / max(self._planned_runs, self._runs + 1))
                yield Position(
                    stage, run.iterations, self._progress, run.centers, getattr(run, "labels", None)
                )
            elif path is not None:
                path.append((stage, run.iterations, run.centers))
            if run.finished:
                return
            run.step()

    def _offer(self, run: Run) -> bool:
        is_better = not self._runs or run.cost < self.best.cost * (1 - _TIE)
        if is_better:
            self.best = run
        self._runs += 1
        return is_better


def retold(steps: Steps[Answer], tell: Callable[[Position], Iterable[Told]]) -> Generator[Told, None, Answer]:
    """The same search, which yields what `tell` makes of each of its positions."""
    while True:
        try:
            position = next(steps)
        except StopIteration as end:
            answer: Answer = end.value
            return answer
        yield from tell(position)


def as_frames(
    steps: Steps[Answer], picture: Callable[[Position], Snapshot]
) -> Generator[Frame, None, Answer]:
    return retold(
        steps, lambda at: [Frame(f"{at.stage}, step {at.iteration}", at.progress, partial(picture, at))]
    )


def _in_order_of(start: Floats, previous: Floats) -> Floats:
    """Number a start's centres after nearby earlier ones, so that colours stay in their places."""
    free, order = list(range(len(start))), []
    for centre in previous[: len(start)]:
        check_cancelled()
        order.append(free.pop(int(np.square(start[free] - centre).sum(axis=1).argmin())))
    return start[order + free]
