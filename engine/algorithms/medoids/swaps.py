"""FasterPAM's swaps (Schubert and Rousseeuw 2021), without a table of distances.

One pass over the points prices a candidate against every medoid at once, from each point's distances to
its nearest two. A batch of candidates is priced together, so that the pass vectorises.
"""

from collections.abc import Iterator

import numpy as np

from engine.compiling.compiler import kernel
from engine.distances.pairs import keep_nearest
from engine.distances.ruler import Ruler
from engine.support.arrays import Floats, Ints
from engine.support.threads import map_chunks

BATCH = 256

_CELLS_PER_BLOCK = 2**16
_CELLS_PER_TASK = 2**19
_ROUNDING = 1e-12


class Medoids:
    """Some of the weighted `points`, which swaps improve."""

    def __init__(self, ruler: Ruler, points: Floats, weights: Floats, chosen: Ints) -> None:
        self.ruler, self.points, self.weights, self.chosen = ruler, points, weights, chosen.copy()
        self._measure = ruler.towards(points)
        self.reach = self._measure(points[chosen])
        """Medoids x points."""
        self._nearest = np.zeros((len(points), 2), np.int64)
        self._lengths = np.empty((len(points), 2))
        self._settle()

    def swaps(self, candidates: Ints) -> Iterator[None]:
        """Make the best swap with one of `candidates`, again and again while that lowers the loss."""
        while len(candidates):
            changes = self._changes(candidates)
            changes[:, (candidates == self.chosen[:, None]).any(axis=0)] = 0
            gains = changes.min(axis=0) < -_ROUNDING * self.loss
            if not gains.any():
                return
            slot, best = divmod(int(changes.argmin()), len(candidates))
            self.chosen[slot] = candidates[best]
            self.reach[slot] = self._measure(self.points[candidates[best : best + 1]])[0]
            self._settle()
            yield
            gains[best] = False
            candidates = candidates[gains]

    def _settle(self) -> None:
        keep_nearest(np.ascontiguousarray(self.reach.T), self._nearest, self._lengths)
        self.loss = float(np.einsum("i,i", self._lengths[:, 0], self.weights))

    def _changes(self, candidates: Ints) -> Floats:
        """Medoids x candidates: how each swap would change the loss."""
        measure, step = self.ruler.towards(self.points[candidates]), _CELLS_PER_BLOCK // len(candidates) + 1

        def price(start: int, stop: int) -> Floats:
            sums = np.zeros((len(self.chosen) + 1, len(candidates)))
            for first in range(start, stop, step):
                rows = slice(first, min(first + step, stop))
                block = measure(self.points[rows])
                _add_changes(block, self._nearest[rows], self._lengths[rows], self.weights[rows], sums)
            return sums

        size = max(_CELLS_PER_TASK // len(candidates), 16 * len(self.chosen))
        sums = np.sum(map_chunks(price, len(self.points), size), axis=0)
        changes: Floats = sums[:-1] + sums[-1]
        return changes


@kernel
def _add_changes(block: Floats, nearest: Ints, lengths: Floats, weights: Floats, sums: Floats) -> None:
    """The last line of `sums` is what each candidate gains; the others, what each medoid's going costs."""
    gains = sums[len(sums) - 1]
    for row in range(len(block)):
        line, costs = block[row], sums[nearest[row, 0]]
        first, second, weight = lengths[row, 0], lengths[row, 1], weights[row]
        for i in range(len(line)):
            kept = line[i] if line[i] < first else first
            gains[i] += weight * (kept - first)
            costs[i] += weight * ((line[i] if line[i] < second else second) - kept)
