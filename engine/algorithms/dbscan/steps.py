"""DBSCAN a row at a time, as its authors describe it, for watching on small tables."""

from collections import deque
from collections.abc import Iterator
from functools import partial

import numpy as np

from engine.distances.ruler import Ruler
from engine.results import NOISE, PENDING, Frame, Snapshot, Step
from engine.support.arrays import Floats, Ints
from engine.support.wording import counted

MOST_ROWS = 1_000


def true_steps(
    ruler: Ruler, points: Floats, radius: float, epsilon: float, min_points: int
) -> Iterator[Frame]:
    """A frame for each row that is visited. `radius` is `epsilon` as the scans take it."""
    table = ruler.as_searched.between(points, points)  # the very sums that the fast search compares
    limit = radius if ruler.as_searched is ruler else radius * radius
    walk = _Walk(table, limit, min_points, np.lexsort(points.T[::-1]))
    for start in range(len(points)):
        if not walk.met[start]:
            walk.frontier.append(start)
        while walk.frontier:
            row = walk.frontier.popleft()
            near, sentence = walk.visit(row)
            step = Step(
                visited=row, radius=epsilon, neighbours=near, frontier=np.array(walk.frontier, np.int64)
            )
            picture = partial(Snapshot, labels=walk.labels.copy(), core=walk.core.copy())
            yield Frame(sentence, walk.visits / len(points), picture, step)


class _Walk:
    def __init__(self, table: Floats, radius: float, min_points: int, order: Ints) -> None:
        count = len(table)
        self._table, self._radius, self._min_points = table, radius, min_points
        self._rank = np.argsort(order)
        self._claim, self._claimant = np.full(count, np.inf), np.zeros(count, np.int64)
        self.labels = np.full(count, PENDING, np.int32)
        self.core, self.met = np.zeros(count, np.bool_), np.zeros(count, np.bool_)
        self.frontier: deque[int] = deque()
        self.visits = self._clusters = 0

    def visit(self, row: int) -> tuple[Ints, str]:
        """The rows within Epsilon, and what became of them."""
        near = np.flatnonzero(self._table[row] <= self._radius)
        is_new, self.met[row] = not self.met[row], True
        self.visits += 1
        found = f"This row has {counted(len(near), 'row')} within Epsilon, itself included"
        if len(near) < self._min_points:
            if is_new:
                self.labels[row] = NOISE
            fate = "it is noise for now" if is_new else "it is a border row, and the cluster ends here"
            return near, f"{found}, fewer than MinPts ({self._min_points:,}), so {fate}."
        self._clusters += is_new
        self.core[row], self.labels[row] = True, self._clusters - 1
        fate = "starts a new cluster" if is_new else "the cluster grows from it"
        effects = "".join(f"; {effect}" for effect in self._take_in(row, near[~self.core[near]]))
        return near, f"{found}, and MinPts is {self._min_points:,}, so it is a core row and {fate}{effects}."

    def _take_in(self, row: int, near: Ints) -> Iterator[str]:
        """A row that is not core belongs to the nearest core row so far."""
        lengths, claims, label = self._table[row, near], self._claim[near], self.labels[row]
        won = near[(lengths < claims) | ((lengths == claims) & (self._rank[row] < self._claimant[near]))]
        before = self.labels[won]
        self.labels[won], self._claim[won], self._claimant[won] = (
            label,
            self._table[row, won],
            self._rank[row],
        )
        waiting = near[~self.met[near]]
        self.met[waiting] = True
        self.frontier.extend(waiting.tolist())
        if len(waiting):
            yield f"the frontier gains {counted(len(waiting), 'row')}"
        if rescued := int((before == NOISE).sum()):
            yield f"noise becomes border in {counted(rescued, 'row')}"
        if moved := int(((before >= 0) & (before != label)).sum()):
            yield f"it is nearer to {counted(moved, 'border row')} of another cluster, and takes over"
