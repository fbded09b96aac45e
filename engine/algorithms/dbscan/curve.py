"""The rising curve of each row's distance to its MinPts-th nearest row, and the default MinPts."""

import numpy as np

from engine.declaration import Settings
from engine.distances.metrics import to_metric_distance
from engine.distances.ruler import Ruler
from engine.distances.space import Space, as_space
from engine.support.arrays import Floats
from engine.support.sorting import rising_order

CURVE_ROWS = 4_096
"""Past this many rows the curve is drawn from a sample of them, measured against all."""

_USUAL_MIN_POINTS = 5
_MOST_NEIGHBOURS = 256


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
    queries = even_sample(space.points, CURVE_ROWS)
    curve = distance_curve(space.points, queries, space.ruler, chosen_min_points(space, settings))
    return to_metric_distance(curve, space.metric)


def distance_curve(points: Floats, queries: Floats, ruler: Ruler, min_points: int) -> Floats:
    rows, count = thinned_size(len(points), min(min_points, len(points)), _MOST_NEIGHBOURS)
    asking = None if len(queries) == len(points) else queries
    return np.sort(ruler.reach(even_sample(points, rows), count, asking))


def thinned_size(rows: int, min_points: int, wanted_min_points: int) -> tuple[int, int]:
    """Fewer rows, and MinPts lowered in step with them, which keeps the meaning of Epsilon."""
    kept = min(rows, max(CURVE_ROWS, rows * wanted_min_points // min_points))
    return kept, max(1, round(min_points * kept / rows))


def even_sample(points: Floats, count: int) -> Floats:
    """Rows at even ranks along a fixed oblique direction, so that the order of the rows plays no part."""
    if count >= len(points):
        return points
    direction = np.random.default_rng(0).standard_normal(points.shape[1])
    ranked = rising_order(np.nan_to_num(np.einsum("ij,j->i", points, direction)))
    return points[ranked[(2 * np.arange(count) + 1) * len(points) // (2 * count)]]
