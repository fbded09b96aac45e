"""The rising curve of each row's distance to its MinPts-th nearest row, and the default MinPts."""

from functools import cached_property

import numpy as np

from engine.declaration import Settings
from engine.distances.metrics import to_metric_distance
from engine.distances.ruler import Ruler
from engine.distances.space import Space, as_space
from engine.support.arrays import Floats, Ints
from engine.support.sorting import rising_order
from engine.support.threads import take_rows

CURVE_ROWS = 4_096
"""Past this many rows the curve is drawn from a sample of them, measured against all."""

_USUAL_MIN_POINTS = 5
MOST_NEIGHBOURS = 256


class EvenSamples:
    """Rows at even ranks along a fixed oblique direction, so that the order of the rows plays no part."""

    def __init__(self, points: Floats) -> None:
        self._points = points

    def __len__(self) -> int:
        return len(self._points)

    def take(self, count: int) -> Floats:
        if count >= len(self):
            return self._points
        return take_rows(self._points, self._ranked[(2 * np.arange(count) + 1) * len(self) // (2 * count)])

    @cached_property
    def _ranked(self) -> Ints:
        direction = np.random.default_rng(0).standard_normal(self._points.shape[1])
        along = np.einsum("ij,j->i", self._points, direction)
        along[np.isnan(along)] = 0
        return rising_order(along - along.min())


def chosen_min_points(rows: Floats | Space, settings: Settings) -> int:
    """The setting, or a default that grows with the rows, since more rows hold more chance clumps.

    It grows faster for one feature, where any chance gap cuts a cluster in two.
    """
    count, columns = (rows.vectors if isinstance(rows, Space) else rows).shape
    enough = round(count**0.5 if columns == 1 else count ** (1 / 3) / 2)
    return int(settings.get("min_points") or max(_USUAL_MIN_POINTS, enough))


def neighbour_distances(rows: Floats | Space, settings: Settings) -> Floats:
    """The curve in the metric's terms. The rows whose distance is at most Epsilon are the core rows."""
    space = as_space(rows).with_metric(settings.get("metric"))
    curve = distance_curve(EvenSamples(space.points), space.ruler, chosen_min_points(space, settings))
    return to_metric_distance(curve, space.metric)


def distance_curve(
    samples: EvenSamples,
    ruler: Ruler,
    min_points: int,
    most_neighbours: int = MOST_NEIGHBOURS,
    asking: int = CURVE_ROWS,
) -> Floats:
    rows, count = thinned_size(len(samples), min(min_points, len(samples)), most_neighbours)
    queries = samples.take(asking) if asking < len(samples) else None
    return np.sort(ruler.reach(samples.take(rows), count, queries))


def thinned_size(rows: int, min_points: int, wanted_min_points: int) -> tuple[int, int]:
    """Fewer rows, and MinPts lowered in step with them, which keeps the meaning of Epsilon."""
    kept = min(rows, max(CURVE_ROWS, rows * wanted_min_points // min_points))
    return kept, max(1, round(min_points * kept / rows))
