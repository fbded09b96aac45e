"""Reduction to the leading principal components."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.jobs import report_progress
from engine.kernels.pool import map_chunks, map_tasks, serial_blas

_EXACT_UP_TO = 600  # features or rows
_REFINEMENTS = 8
_BLOCK_WORK = 10**8


@dataclass(frozen=True, eq=False)
class Reduction:
    centre: Floats
    axes: Floats
    """Features x components."""
    share: float
    """Of the variance that is kept."""

    @classmethod
    def fit(cls, matrix: Floats, count: int) -> "Reduction":
        rows, width = matrix.shape
        count = min(count, width, max(1, rows - 1))
        unit = np.ldexp(0.5, np.frexp(max(matrix.max(), -matrix.min()))[1])
        centred = matrix / unit
        centre = centred.mean(axis=0)
        centred -= centre
        with serial_blas():
            tall = centred if width <= rows else centred.T
            variances, axes = _leading(tall, count)
            if width > rows:
                axes = np.linalg.qr(_times(tall, axes))[0]
        axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(count)])
        total = np.einsum("ij,ij->", centred, centred)
        return cls(centre * unit, axes, min(1.0, float(variances.sum() / total)) if total else 1.0)

    def apply(self, matrix: Floats) -> Floats:
        with serial_blas():
            return _times(matrix - self.centre, self.axes)


def _times(matrix: Floats, axes: Floats) -> Floats:
    size = 1 + min(_BLOCK_WORK // axes.size, 2**14)
    return np.vstack(map_chunks(lambda start, stop: matrix[start:stop] @ axes, len(matrix), size))


def _scatter(tall: Floats, basis: Floats | None) -> Floats:
    """tall' tall, times `basis` if there is one."""
    width = tall.shape[1]
    size = min(max(32, _BLOCK_WORK // (width * (width if basis is None else basis.shape[1]))), 2**14)

    def part(start: int) -> Floats:
        block = tall[start : start + size]
        return block.T @ (block if basis is None else block @ basis)

    total = np.zeros((width, width) if basis is None else basis.shape)
    for first in range(0, len(tall), 8 * size):  # in rounds, so that few partial sums are held
        report_progress("Finding the principal components", first / len(tall))
        total += sum(map_tasks(part, range(first, min(first + 8 * size, len(tall)), size)))
    return total


def _leading(tall: Floats, count: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues of tall' tall and their vectors; by subspace iteration if it is large."""
    width, size = tall.shape[1], 2 * count + 30
    if width <= max(_EXACT_UP_TO, 4 * size):
        values, vectors = np.linalg.eigh(_scatter(tall, None))
    else:
        basis = np.random.default_rng(0).normal(size=(width, size))
        for _ in range(_REFINEMENTS):
            basis = np.linalg.qr(_scatter(tall, basis))[0]
        values, turn = np.linalg.eigh(basis.T @ _scatter(tall, basis))
        vectors = basis @ turn
    return values[::-1][:count], np.ascontiguousarray(vectors[:, ::-1][:, :count])
