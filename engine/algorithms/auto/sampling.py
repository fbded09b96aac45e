"""The bounded sample that Auto works on."""

import numpy as np

from engine.algorithms.mixture.em import column_steps
from engine.algorithms.spectral.graph import NEIGHBOURS, landmarks_of
from engine.distances.duplicates import distinct_points
from engine.distances.neighbours import nearest_neighbours, neighbour_distance
from engine.support.arrays import Floats
from engine.support.checks import distinct_rows
from engine.support.sampling import sample_rows

FEWEST_ROWS = 20
"""Below this, neighbour graphs and covariances say nothing, and k-means is judged by its silhouette."""
_STRAY = 2.5
"""A stray's second neighbour is this many times farther than nine in ten rows' tenth."""


def sample_size(columns: int, k: int | None) -> int:
    """A narrow table is cheap and may hold thin shapes, so it gets more rows; a very wide one gets fewer."""
    usual = max(4_000, 30_000 // max(columns, 3))
    return max(min(usual, 2_000_000 // columns), 1_000, 20 * (k or 0))


def draw_rows(matrix: Floats, k: int | None, seed: int) -> Floats:
    """Rows in an order that depends only on their values.

    Copies are kept if the data lies on a grid, where they are the only sign of density, or has very few
    distinct rows. Elsewhere the copies of each row would pass for a tight cluster.
    """
    size = sample_size(matrix.shape[1], k)
    points = landmarks_of(matrix, size, k or 1, seed)
    rows = matrix[sample_rows(len(matrix), size, seed)]
    if len(points) >= len(rows) or not (len(points) <= NEIGHBOURS or _is_grid(points)):
        return points
    distinct, _, point_of_row = distinct_points(np.vstack([points, rows]))
    return np.repeat(distinct, np.maximum(np.bincount(point_of_row) - 1, 1), axis=0)


def _is_grid(points: Floats) -> bool:
    """Whether the usual point has a neighbour within about one step in each column."""
    cell = np.linalg.norm(column_steps(points))
    return bool(np.median(neighbour_distance(points, 2)) <= 1.5 * cell)


def without_strays(drawn: Floats, k: int | None) -> Floats:
    """Leaves out lone rows and pairs far from all others, which would stretch clouds or become clusters."""
    if len(drawn) <= 2 * FEWEST_ROWS:
        return drawn
    distances = nearest_neighbours(drawn, NEIGHBOURS + 1)[1]
    limit = _STRAY * np.quantile(distances[:, -1], 0.9)
    kept = drawn[distances[:, 2] <= limit]
    return (
        kept if limit > 0 and distinct_rows(kept, (k or 1) + NEIGHBOURS) == (k or 1) + NEIGHBOURS else drawn
    )
