"""K-means on a small table as a teacher would show it: assigning and moving as two steps, a sentence each."""

from collections.abc import Generator, Iterator
from functools import partial

import numpy as np

from engine.algorithms.kmeans.restarts import Answer, Position, Steps, retold
from engine.algorithms.kmeans.search import ROW_MOVES, SWAP
from engine.distances.centres import nearest_centre
from engine.results import PENDING, Frame, Snapshot, Step
from engine.support.arrays import Floats, Labels
from engine.support.wording import counted

_MOST_ROWS = 1_000
_MOST_WORK = 2_000_000
_JUMPS = {
    SWAP: "The centre that helps least jumps to where it is needed more.",
    ROW_MOVES: "The centres shift for single rows that lower the error by changing cluster.",
}


def shows_true_steps(matrix: Floats, k: int) -> bool:
    return len(matrix) <= _MOST_ROWS and matrix.size * k <= _MOST_WORK


def true_steps(matrix: Floats, positions: Steps[Answer]) -> Generator[Frame, None, Answer]:
    """Two frames for each position that the centres take."""
    centers, labels = np.empty((0, 0)), np.full(len(matrix), PENDING, np.int32)

    def frames_at(position: Position) -> Iterator[Frame]:
        nonlocal centers, labels
        if position.centers is centers:
            return
        frame = partial(_frame, position)
        if not position.iteration and position.stage not in _JUMPS:
            labels = np.full(len(matrix), PENDING, np.int32)
            yield frame(
                f"{position.stage}: {counted(len(position.centers), 'centre')} to begin with.", labels, Step()
            )
        elif len(centers) == len(position.centers):
            sentence = _move_in_words(labels, len(centers)) if position.iteration else _JUMPS[position.stage]
            yield frame(sentence, labels, Step(moved_from=centers))
        centers, before, labels = position.centers, labels, nearest_centre(matrix, position.centers)[0]
        yield frame(_assigning_in_words(before, labels), labels, Step(assigned=True))

    return retold(positions, frames_at)


def _frame(position: Position, sentence: str, labels: Labels, step: Step) -> Frame:
    return Frame(
        sentence, position.progress, partial(Snapshot, labels=labels, centers=position.centers), step
    )


def _move_in_words(labels: Labels, k: int) -> str:
    refill = (
        "" if np.bincount(labels, minlength=k).all() else ", and one without rows takes the worst-fitted row"
    )
    return f"Each centre moves to the mean of its rows{refill}."


def _assigning_in_words(before: Labels, labels: Labels) -> str:
    if before[0] == PENDING:
        return "Each row goes to its nearest centre."
    changed = int(np.count_nonzero(before != labels))
    outcome = {0: "none changes cluster", 1: "1 changes cluster"}.get(changed, f"{changed:,} change cluster")
    return f"Each row goes to its nearest centre: {outcome}."
