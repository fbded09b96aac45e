"""A clustered heatmap, ready to draw at any size."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import polars as pl

from engine.analysis.heatmap import Branch, HeatValues, Scaling, heat_values
from engine.analysis.run import Run
from engine.results import Snapshot
from engine.support.arrays import Array, Ints
from engine.support.sampling import sample_rows
from gui.scene.numbers import row_frame
from gui.scene.tree import Tree, tree_of

SCALINGS = {"features": "each feature", "rows": "each row", "none": "none"}
_FARTHEST = 3.0
"""Standard deviations. One wild value must not take all the colour."""
_SMALLEST_SIDE = 64
READABLE = 60


@dataclass(frozen=True)
class HeatChoices:
    """What needs no new work. None leaves the choice to the table."""

    rows_across: bool | None = None
    strips: tuple[str, ...] | None = None
    found: str = ""
    """The feature that was searched for."""


@dataclass(frozen=True, eq=False)
class Side:
    """The rows or the features, in the order in which they are drawn."""

    order: Ints
    names: list[str]
    trees: list[tuple[int, Tree]]
    """Each with the place of its first leaf."""


@dataclass(frozen=True, eq=False)
class Heat:
    rows: Side
    """Its order is of the run's rows."""
    features: Side
    shades: dict[tuple[int, int], Array]
    """Rows x features, 0 to 255, by how many times the rows and the features were halved."""
    scaling: Scaling
    low: float
    high: float

    @property
    def rows_across(self) -> bool:
        """Features go down the side where their names can be read, or where they are genes."""
        return len(self.features.order) <= READABLE or len(self.features.order) > len(self.rows.order)

    def shades_for(self, rows_a_pixel: float, features_a_pixel: float) -> tuple[Array, int, int]:
        """The copy with about a cell to a pixel, and how many rows and features each of its cells holds."""
        wanted = (int(np.log2(max(1, each))) for each in (rows_a_pixel, features_a_pixel))
        down, across = map(min, wanted, max(self.shades))
        return self.shades[down, across], 2**down, 2**across


def heat_of(run: Run, scaling: Scaling | None = None) -> Heat:
    found = heat_values(run, scaling)
    (rows, row_trees), (features, feature_trees) = (
        _laid_out(*found.row_branches),
        _laid_out(*found.feature_branches),
    )
    low, high = _limits(found)
    levels = found.values
    levels -= low
    levels *= 256 / (high - low)
    shades = {(0, 0): levels.clip(0, 255, out=levels).astype(np.uint8)[rows].take(features, axis=1)}
    for down in range(_halvings(len(rows)) + 1):
        if down:
            shades[down, 0] = _halved(shades[down - 1, 0], down)
        for across in range(1, _halvings(len(features)) + 1):
            shades[down, across] = _halved(shades[down, across - 1].T, across).T
    row_order = found.rows[rows]
    return Heat(
        Side(row_order, [run.dataset.row_name(row) for row in row_order.tolist()], row_trees),
        Side(features, [found.names[feature] for feature in features], feature_trees),
        shades,
        found.scaling,
        low,
        high,
    )


def heat_frame(run: Run, scaling: Scaling | None = None) -> pl.DataFrame:
    """The scaled values, in the order of the picture."""
    found = heat_values(run, scaling)
    rows, features = _laid_out(*found.row_branches)[0], _laid_out(*found.feature_branches)[0]
    values = found.values[rows].T
    return row_frame(run, {found.names[at]: values[at] for at in features}, found.rows[rows])


def _laid_out(*branches: Branch) -> tuple[Ints, list[tuple[int, Tree]]]:
    trees = [
        tree_of(Snapshot(labels=np.zeros(len(b.members), np.int32), linkage=b.linkage)) for b in branches
    ]
    orders = [
        b.members if tree is None else b.members[tree.order] for b, tree in zip(branches, trees, strict=True)
    ]
    starts = accumulate(map(len, orders), initial=0)
    return np.concatenate(orders), [
        (at, tree) for at, tree in zip(starts, trees, strict=False) if tree is not None
    ]


def _limits(found: HeatValues) -> tuple[float, float]:
    """The middle colour is 0, unless the values have one sign."""
    sample = found.values[sample_rows(len(found.values), max(10, 200_000 // found.values.shape[1]))]
    reach = float(np.quantile(np.abs(sample), 0.99) or np.abs(sample).max() or 1)
    if found.scaling != "none":
        reach = min(float(np.ceil(2 * reach)) / 2, _FARTHEST)
    elif not sample.min() < 0 < sample.max() and sample.min() < sample.max():
        low, high = np.quantile(sample, [0.01, 0.99]).tolist()
        return (low, high) if low < high else (float(sample.min()), float(sample.max()))
    return -reach, reach


def _halvings(count: int) -> int:
    return int(np.log2(max(1, count / _SMALLEST_SIDE)))


def _halved(shades: Array, times: int) -> Array:
    """The means of pairs of lines. Halves are rounded up and down by turns, so that colours do not drift."""
    sums = shades[::2].astype(np.uint16)
    pairs = len(shades) // 2
    sums[:pairs] += shades[1::2]
    sums[pairs:] *= 2
    return ((sums + times % 2) >> 1).astype(np.uint8)
