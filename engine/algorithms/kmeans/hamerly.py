"""One run of Lloyd's iteration, which looks again only at rows that may have changed cluster.

After Hamerly (2010), with his two bounds folded into one number a row. `drift[c]` adds up how far centre
c has moved and how far the fastest other centre has; a row is safe until that has used up its margin.
"""

import numpy as np

from engine.compiling.compiler import kernel, vector_kernel
from engine.distances.centres import (
    SIZE,
    SQUARES,
    as_floats,
    enter_row,
    nearest_centre,
    shares_for,
    tally_rows,
)
from engine.distances.nearest_centre import nearest_with_margin
from engine.distances.tiles import typical_row
from engine.jobs import check_cancelled
from engine.support.arrays import Floats, Labels

_WORN = 1e-4
"""A running sum that has fallen to this share of its peak has lost digits, and is counted afresh."""
_MOST_SPREAD = 100
"""Far outliers must not loosen the tolerance, so the variance counts up to this many times the error."""


class LloydRun:
    """Labels always match `centers`, which is a new array after each step.

    With a `least_gain`, it also ends when moving the centres would save less than that share of the error.
    """

    centers: Floats
    _tally: Floats
    _peaks: Floats
    _drift: Floats
    _has_empty: bool
    _is_fixed: bool

    def __init__(
        self, matrix: Floats, start: Floats, max_iter: int, tol: float, least_gain: float = 0
    ) -> None:
        self._least_gain = least_gain
        self.matrix, self.start, self.max_iter, self.tol = matrix, start, max_iter, tol
        self.labels: Labels = np.full(len(matrix), -1, np.int32)
        self.iterations = 0
        self.converged = False
        self._origin = as_floats(typical_row(matrix))
        self._shares = shares_for(matrix, len(start))
        self._safe_until = np.empty(len(matrix))
        self._changes = np.zeros(self._shares.count, np.int64)
        self._total_squares: float | None = None
        self._restart_from(start)
        self._assign()
        self.converged = self._gains_little() and not self._has_empty

    @property
    def finished(self) -> bool:
        return self.converged or self.iterations >= self.max_iter

    @property
    def cost(self) -> float:
        """The sum of squared distances to the centres."""
        return max(0.0, float(self._tally[:, SQUARES].sum()))

    def step(self) -> None:
        """Move each centre to the mean of its rows, then each row to its nearest centre."""
        before = self.centers
        if self._has_empty:
            before = self._refill()
        while True:
            self.centers = self.centers.copy()
            shift, error, is_worn = _move(self.centers, before, self._tally, self._peaks, self._drift)
            if not is_worn:
                break
            self._recount()
        if self._total_squares is None:
            self._total_squares = error + _squares_between(self.centers, self._tally)
        self._is_fixed = not self._assign()
        self.iterations += 1
        is_still = shift * self.matrix.size <= self.tol * min(self._total_squares, _MOST_SPREAD * error)
        self.converged = (self._is_fixed or is_still or self._gains_little()) and not self._has_empty
        while self._has_empty and self.finished:
            self._refill()
            self._assign()

    def tighten(self) -> None:
        """From here on, stop only when no row changes cluster."""
        self.tol, self.converged = 0.0, self._is_fixed

    def _gains_little(self) -> bool:
        if not self._least_gain:
            return False
        tally = self._tally
        gain = np.square(tally[:, :SQUARES]).sum(axis=1) @ (1 / np.maximum(tally[:, SIZE], 1))
        return bool(gain <= self._least_gain * self.cost)

    def _restart_from(self, centers: Floats) -> None:
        """Forget the bounds, since centres have jumped."""
        self.centers = centers
        self._safe_until.fill(-np.inf)
        self._drift, self._peaks = np.zeros(len(centers)), np.zeros(len(centers))
        self._tally = np.zeros((len(centers), centers.shape[1] + 2))
        self._updates = np.zeros((self._shares.count, *self._tally.shape))

    def _recount(self) -> None:
        self._tally = tally_rows(self.matrix, self.centers, self.labels)
        self._peaks.fill(0)

    def _assign(self) -> bool:
        """Whether any row changed cluster."""
        self._changes.fill(0)
        self._shares.run(self._assign_part)
        self._has_empty = _collect(self._updates, self._tally, self._peaks)
        return bool(np.count_nonzero(self._changes))

    def _assign_part(self, share: int, start: int, stop: int) -> None:
        self._changes[share] += _reassign(
            self.matrix[start:stop].astype(np.float64, copy=False),
            self.centers,
            self._origin,
            self._drift,
            self.labels[start:stop],
            self._safe_until[start:stop],
            self._updates[share],
        )

    def _refill(self) -> Floats:
        """Give each empty cluster a worst-fitted row, or drop it if all fit. Returns the old centres."""
        errors = nearest_centre(self.matrix, self.centers)[1]
        sizes, before, centers = self._tally[:, SIZE].copy(), self.centers, self.centers.copy()
        for cluster in np.flatnonzero(sizes == 0):
            while not sizes[cluster] and errors[row := errors.argmax()] > 0:
                check_cancelled()
                donor = self.labels[row]
                errors[(errors == errors[row]) & (self.labels == donor)] = 0  # its copies go with it
                if sizes[donor] > 1:
                    sizes[donor] -= 1
                    self.labels[row], centers[cluster], sizes[cluster] = cluster, self.matrix[row], 1
        kept = sizes > 0
        if not kept.all() and np.array_equal(centers, before):
            self.labels = (np.cumsum(kept, dtype=np.int32) - 1)[self.labels]
            before = centers = centers[kept]
        self._restart_from(centers)
        self._recount()
        return before


@vector_kernel
def _reassign(
    matrix: Floats,
    centers: Floats,
    origin: Floats,
    drift: Floats,
    labels: Labels,
    safe_until: Floats,
    update: Floats,
) -> int:
    """Relabel the rows whose margin is used up, note the moves in `update`, and count them."""
    rows = np.empty(len(matrix), np.int64)
    count = 0
    for row in range(len(matrix)):
        rows[np.uint64(count)] = row
        count += safe_until[row] <= drift[np.uint64(max(labels[row], 0))]
    if count == 0:
        return 0
    found = nearest_with_margin(matrix, rows[:count], centers, origin)
    changed = 0
    for place in range(count):
        row, new = rows[place], int(found[0, place])
        old = labels[np.uint64(row)]
        safe_until[np.uint64(row)] = drift[np.uint64(new)] * (1 - 1e-12) + found[1, place]
        if new != old:
            changed += 1
            labels[np.uint64(row)] = new
            enter_row(matrix, row, centers, new, 1.0, update)
            if old >= 0:
                enter_row(matrix, row, centers, old, -1.0, update)
    return changed


@kernel
def _collect(updates: Floats, tally: Floats, peaks: Floats) -> bool:
    """Empty the updates into the tally, and say whether a cluster is left without rows."""
    has_empty = False
    for cluster in range(len(tally)):
        for share in range(len(updates)):
            for column in range(tally.shape[1]):
                tally[cluster, column] += updates[share, cluster, column]
                updates[share, cluster, column] = 0
        peaks[cluster] = max(peaks[cluster], tally[cluster, SQUARES])
        has_empty |= tally[cluster, SIZE] == 0
    return has_empty


@kernel
def _move(
    centers: Floats, before: Floats, tally: Floats, peaks: Floats, drift: Floats
) -> tuple[float, float, bool]:
    """Move centres to their means. Returns the squared shift from `before`, the error, and if it is worn."""
    moves = np.empty(len(centers))
    shift = error = longest = next_longest = 0.0
    is_worn = False
    for cluster in range(len(centers)):
        size, squares, moved = tally[cluster, SIZE], tally[cluster, SQUARES], 0.0
        peaks[cluster] = max(peaks[cluster], squares)
        for column in range(centers.shape[1]):
            mean = centers[cluster, column] + tally[cluster, column] / max(size, 1.0)
            step = mean - centers[cluster, column]  # as rounded, so that the tally keeps the remainder
            squares -= step * (2 * tally[cluster, column] - size * step)
            tally[cluster, column] -= size * step
            centers[cluster, column] = mean
            moved += step * step
            shift += (mean - before[cluster, column]) * (mean - before[cluster, column])
        tally[cluster, SQUARES] = squares = max(squares, 0.0)
        error += squares
        is_worn |= squares < _WORN * peaks[cluster]
        moves[cluster] = moved = np.sqrt(moved)
        longest, next_longest = max(longest, moved), max(next_longest, min(longest, moved))
    for cluster in range(len(centers)):
        drift[cluster] += moves[cluster] + (next_longest if moves[cluster] == longest else longest)
    return shift, error, is_worn


def _squares_between(centers: Floats, tally: Floats) -> float:
    sizes, offsets = tally[:, SIZE], centers - centers[0]
    offsets -= sizes @ offsets / sizes.sum()
    return float(sizes @ np.square(offsets).sum(axis=1))
