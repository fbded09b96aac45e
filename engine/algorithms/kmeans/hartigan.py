"""Moving single rows between clusters (Hartigan and Wong 1979), which can help where Lloyd's steps end."""

import numpy as np

from engine.compiling.compiler import vector_kernel
from engine.distances.centres import as_floats, centre_distances
from engine.support.arrays import Floats, Labels

_REACH = 20
"""Rows count as near a boundary if this many rows leaving their cluster might carry it past them."""
_PASSES = 10
_PASS_WORK = 5_000_000


def after_row_moves(matrix: Floats, centers: Floats, labels: Labels) -> Floats | None:
    """The centres after every move that lowers the error, or None if there is none."""
    own, other = centre_distances(matrix, centers, labels)
    sizes = np.bincount(labels, minlength=len(centers)).astype(np.float64)
    own *= (1 + _REACH / sizes).take(labels)
    rows = np.flatnonzero(own > other)[: _PASS_WORK // (centers.size + 4 * len(centers))]
    moved = centers.copy()
    return moved if _move_rows(as_floats(matrix[rows]), labels[rows], moved, sizes) else None


@vector_kernel
def _move_rows(points: Floats, labels: Labels, centers: Floats, sizes: Floats) -> int:
    """A row's cost allows for the way it pulls the centre that it leaves or joins."""
    costs, moves = np.empty(len(centers)), 0
    for _ in range(_PASSES):
        earlier_moves = moves
        for row in range(len(points)):
            old = new = int(labels[row])
            if sizes[old] == 1:
                continue
            for cluster in range(len(centers)):
                squared = 0.0
                for column in range(points.shape[1]):
                    step = points[row, column] - centers[cluster, column]
                    squared += step * step
                costs[cluster] = squared * sizes[cluster] / (sizes[cluster] + (-1 if cluster == old else 1))
            for cluster in range(len(centers)):
                if costs[cluster] < costs[new] * (1 - 1e-9):
                    new = cluster
            if new != old:
                labels[row], moves = new, moves + 1
                sizes[old] -= 1
                sizes[new] += 1
                for column in range(points.shape[1]):
                    centers[old, column] -= (points[row, column] - centers[old, column]) / sizes[old]
                    centers[new, column] += (points[row, column] - centers[new, column]) / sizes[new]
        if moves == earlier_moves:
            break
    return moves
