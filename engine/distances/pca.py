"""The leading principal components, with numpy alone so that the first picture waits for no compiler."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.support.arrays import Floats
from engine.support.threads import map_chunks

_CELLS_PER_CHUNK = 2**17
_EXACT_SIDE = 500
"""Up to this many rows or features, the whole eigenproblem is solved."""
_SPARE_DIRECTIONS = 10
_MOST_ROUNDS = 12


@dataclass(frozen=True, eq=False)
class Components:
    origin: Floats
    axes: Floats
    """Features x components. A direction that the data lacks is all zeros."""
    shares: Floats
    """Of the total variance."""

    def place(self, rows: Floats) -> Floats:
        points = np.empty((len(rows), self.axes.shape[1]))
        map_chunks(
            lambda start, stop: np.matmul(rows[start:stop] - self.origin, self.axes, out=points[start:stop]),
            len(rows),
            _CELLS_PER_CHUNK // max(1, rows.shape[1]),
        )
        return points


def leading_components(matrix: Floats, count: int) -> Components:
    """The largest loading of each component is positive, so that the picture never flips."""
    axes, shares = np.zeros((matrix.shape[1], count)), np.zeros(count)
    if not matrix.size:
        return Components(np.zeros(matrix.shape[1]), axes, shares)
    first = matrix[0]
    origin = first + _summed(matrix, first, lambda block: np.ones(len(block)) @ block) / len(matrix)
    variances, directions, total = _eigenpairs(matrix, origin, count)
    found = int((variances[:count] > 1e-14 * total).sum()) if total > 0 else 0
    for index in range(found):
        direction = directions[:, index] / np.abs(directions[:, index]).max()
        leader = np.argmax(np.abs(direction) > 1 - 1e-6)  # the first of equals, whatever the rounding
        axes[:, index] = direction * np.sign(direction[leader]) / np.linalg.norm(direction)
        shares[index] = variances[index] / total
    return Components(origin, axes, shares)


def _eigenpairs(matrix: Floats, origin: Floats, count: int) -> tuple[Floats, Floats, float]:
    """Falling sums of squares, their directions as columns of any length, and the total sum of squares."""
    rows, columns = matrix.shape
    if columns <= min(rows, _EXACT_SIDE):
        scatter = _summed(matrix, origin, lambda block: block.T @ block)
        variances, directions = np.linalg.eigh(scatter)
        return variances[::-1], directions[:, ::-1], float(scatter.trace())
    if rows <= _EXACT_SIDE:
        centred = matrix - origin
        products = centred @ centred.T
        variances, weights = np.linalg.eigh(products)
        return variances[::-1], centred.T @ weights[:, : -count - 1 : -1], float(products.trace())

    # Block Krylov iteration: each round is one pass over the data.
    total = float(_summed(matrix, origin, lambda block: np.einsum("ij,ij->j", block, block)).sum())
    step = np.random.default_rng(0).standard_normal((columns, count + _SPARE_DIRECTIONS))
    basis = images = np.empty((columns, 0))
    captured = 0.0
    for _ in range(_MOST_ROUNDS):
        fresh = np.linalg.qr(np.hstack([basis, step]))[0][:, basis.shape[1] :]
        step = _scatter_times(matrix, origin, fresh) / (total or 1)
        basis, images = np.hstack([basis, fresh]), np.hstack([images, step])
        shares, weights = np.linalg.eigh(basis.T @ images)
        before, captured = captured, shares[-count:].sum()
        if captured - before <= 1e-8 * captured:
            break
    return shares[::-1] * total, basis @ weights[:, ::-1], total


def _scatter_times(matrix: Floats, origin: Floats, directions: Floats) -> Floats:
    return _summed(matrix, origin, lambda block: block.T @ (block @ directions))


def _summed(matrix: Floats, origin: Floats, term: Callable[[Floats], Floats]) -> Floats:
    """The sum of `term` over blocks of rows measured from `origin`. Blocks stay in the cache."""
    size = max(32, _CELLS_PER_CHUNK // matrix.shape[1])

    def part(start: int, stop: int) -> Floats:
        total = term(matrix[start : min(start + size, stop)] - origin)
        for begin in range(start + size, stop, size):
            total += term(matrix[begin : min(begin + size, stop)] - origin)
        return total

    total: Floats = np.sum(map_chunks(part, len(matrix), 16 * size), axis=0)
    return total
