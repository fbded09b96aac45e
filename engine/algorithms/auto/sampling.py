"""The bounded sample that Auto works on. It is the same whatever the order of the rows and columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.algorithms.auto.far_rows import FarRows, find_far_rows
from engine.algorithms.auto.layout import Layout, lay_out, level_codes
from engine.algorithms.mixture.em import column_steps
from engine.algorithms.spectral.graph import NEIGHBOURS
from engine.distances.neighbours import neighbour_distance
from engine.distances.space import Space
from engine.support.arrays import Floats, Ints
from engine.support.sampling import sample_rows
from engine.support.threads import map_chunks

FEWEST_ROWS = 25
"""Below this, neighbour graphs and covariances say nothing, and k-means is judged by its silhouette."""
_CELLS_PER_CHUNK = 2**17


@dataclass(frozen=True, eq=False)
class Drawn:
    space: Space
    rows: Ints
    """Their places in the table. Far rows are not among them."""
    layout: Layout
    origin: Floats
    matrix: Floats
    """The layout's coordinates of those rows, less `origin`."""
    far: FarRows
    is_whole: bool

    @property
    def numbers(self) -> Floats:
        return self.matrix[:, : self.layout.numbers]

    @property
    def is_community(self) -> bool:
        """Whether the table is one of sites by species, or the like."""
        return self.space.default_metric == "braycurtis"

    @cached_property
    def codes(self) -> Ints:
        return level_codes(self.matrix[:, self.layout.numbers :], self.layout.blocks)


def sample_size(columns: int, k: int | None) -> int:
    """A narrow table is cheap and may hold thin shapes, so it gets more rows; a very wide one gets fewer."""
    usual = max(30_000 // max(columns, 3), min(4_000, 64_000 // columns), 2_000)
    return max(min(usual, 2_000_000 // columns), 1_000, 20 * (k or 0))


def draw(space: Space, k: int | None, seed: int) -> Drawn:
    vectors = space.vectors
    origin = vectors.mean(axis=0, dtype=np.float64)
    keys = _row_keys(vectors, origin)
    order, size = np.argsort(keys), sample_size(vectors.shape[1], k)
    if space.columns is not None and {"category", "yesno"} & set(space.columns.types):
        size = max(min(size, 2_000), 20 * (k or 0))  # there are more views to try, and no thin shapes
    rows = order[sample_rows(len(order), size, seed)]
    if np.count_nonzero(np.diff(keys[rows])) < max(NEIGHBOURS, k or 0):  # nearly all are copies of a few
        others = order[np.flatnonzero(np.diff(keys[order], prepend=-np.inf))]
        rows = np.union1d(rows, others[sample_rows(len(others), size, seed)])
    sample = _without_rounding_errors(vectors[rows] - origin)
    layout = lay_out(space, sample, keys[rows])
    sample = sample[:, layout.coordinates]
    ranks = np.lexsort(((sample * np.sin(np.arange(1, sample.shape[1] + 1))).sum(axis=1), keys[rows]))
    rows, sample = rows[ranks], sample[ranks]
    is_first = np.append(True, (sample[1:] != sample[:-1]).any(axis=1))
    if not (is_first.all() or _copies_count(sample[is_first], layout)):
        rows, sample = rows[is_first], sample[is_first]
    far = find_far_rows(vectors, rows, layout, k)
    kept = ~far.unusual[rows] & (far.rare[rows] < 0)
    is_whole = len(vectors) <= size
    matrix = np.ascontiguousarray(sample[kept])
    return Drawn(space, rows[kept], layout, origin[layout.coordinates], matrix, far, is_whole)


def _row_keys(vectors: Floats, origin: Floats) -> Floats:
    """A number for each row that treats all columns alike, and is seldom the same for unlike rows."""

    def sums(start: int, stop: int) -> Floats:
        rows = vectors[start:stop] - origin
        return np.array([np.einsum("ij,ij->i", rows, rows), rows @ np.ones(len(origin))])

    squares, totals = np.hstack(map_chunks(sums, len(vectors), _CELLS_PER_CHUNK // len(origin)))
    keys = np.sqrt(squares) + totals / (np.e * len(origin))
    return _without_rounding_errors(keys)


def _without_rounding_errors(values: Floats) -> Floats:
    """Keeps nine digits, so that another unit or order of adding gives the very same numbers."""
    top = np.abs(values).max(axis=0)
    unit = np.ldexp(1.0, np.frexp(top * np.e)[1] - 32)
    return np.asarray(np.round(values / unit) * unit)


def _copies_count(points: Floats, layout: Layout) -> bool:
    """On a grid, copies are the only sign of density. Elsewhere they would pass for tight clusters."""
    if len(points) <= NEIGHBOURS or not layout.smooth.any():
        return True
    points = np.ascontiguousarray(points[:, : layout.numbers])
    return bool(np.median(neighbour_distance(points, 2)) <= 1.5 * np.linalg.norm(column_steps(points)))
