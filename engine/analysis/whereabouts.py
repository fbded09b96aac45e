"""Where each cluster lies, for places on the globe and for a table of distances."""

from collections.abc import Sequence

import numpy as np

from engine.analysis.column_profile import ColumnProfile, Grouping, Trait
from engine.distances.metrics import EARTH_RADIUS
from engine.jobs import check_cancelled
from engine.prepare.dataset import Dataset
from engine.support.arrays import Floats, Ints
from engine.support.sampling import starts_of
from engine.support.wording import number_text

_SAMPLE = 400
_COMPASS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")
_CENTRAL = 0.4
"""From the middle of all rows, as a share of their median distance from it."""


def on_the_globe(
    dataset: Dataset, latitude: ColumnProfile, longitude: ColumnProfile, typical: Sequence[Ints]
) -> list[list[Trait]]:
    def points_of(rows: Ints) -> Floats:
        assert latitude.column.numbers is not None and longitude.column.numbers is not None
        up, around = np.radians(latitude.column.numbers[rows]), np.radians(longitude.column.numbers[rows])
        points = np.column_stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])
        return points.compress(np.isfinite(points).all(axis=1), axis=0)

    everyone = points_of(latitude.grouping.sample_of_all(10 * _SAMPLE))
    traits: list[list[Trait]] = [[] for _ in typical]
    if not len(everyone):
        return traits
    middle, usual_reach = _centre_and_reach(everyone)
    for cluster, rows in enumerate(_samples(latitude.grouping, 5 * _SAMPLE)):
        if not len(points := points_of(rows)):
            continue
        centre, reach = _centre_and_reach(points)
        side = _side(middle, centre) if _km(centre, middle) > _CENTRAL * usual_reach else "middle"
        row, place = dataset.row_name(int(typical[cluster][0])), dataset.rows[typical[cluster][:1]]
        if named := row != f"Row {place[0] + 1}" and len(points_of(place)) > 0:
            centre = points_of(place)[0]
            reach = float(np.median(_km(points, centre)))
        position = _position(centre, max(reach, usual_reach / 10))
        words = f"in the {side}, around " + (f"{row} ({position})" if named else position)
        if reach >= 0.001:
            words += f", with half of its rows within {number_text(reach, reach / 10)} km"
        traits[cluster] = [Trait(words, side), Trait("", f"around {row if named else position}")]
    return traits


def among_distances(dataset: Dataset, grouping: Grouping, typical: Sequence[Ints]) -> list[list[Trait]]:
    def apart(table_rows: Ints) -> float:
        rows = np.searchsorted(dataset.rows, table_rows)
        return float(dataset.space.distances(rows, rows).sum() / max(1, len(rows) * (len(rows) - 1)))

    overall = apart(grouping.sample_of_all(_SAMPLE))
    traits: list[list[Trait]] = []
    for table_rows in _samples(grouping, _SAMPLE):
        if not len(table_rows):
            traits.append([])
            continue
        first, *others = map(dataset.row_name, typical[len(traits)][:4])
        if not others:
            traits.append([Trait(f"only {first}", first)])
            continue
        more = int(grouping.sizes[len(traits)]) - len(others) - 1
        *leading, last = [*others, f"{more:,} more"] if more else others
        company = f"{', '.join(leading)} and {last}" if leading else last
        own, usual = (number_text(each, overall / 50) for each in (apart(table_rows), overall))
        words = f"around {first}, with {company}: {own} apart on average, against {usual} overall"
        traits.append([Trait(words, f"around {first}")])
    return traits


def _samples(grouping: Grouping, quota: int) -> list[Ints]:
    check_cancelled()
    rows, taken = grouping.sample(quota)
    return np.split(rows, starts_of(taken)[1:])[: grouping.count]


def _centre_and_reach(points: Floats) -> tuple[Floats, float]:
    total = points.sum(axis=0)
    centre = total / (np.linalg.norm(total) or 1)
    return centre, float(np.median(_km(points, centre)))


def _km(points: Floats, other: Floats) -> Floats:
    km: Floats = 2 * EARTH_RADIUS * np.arcsin(np.minimum(np.linalg.norm(points - other, axis=-1) / 2, 1))
    return km


def _side(middle: Floats, centre: Floats) -> str:
    east = np.cross([0, 0, 1], middle)
    bearing = np.arctan2(centre @ east, centre @ np.cross(middle, east))
    return _COMPASS[round(float(bearing) / (np.pi / 4)) % 8]


def _position(point: Floats, reach_km: float) -> str:
    up, around = np.degrees([np.arcsin(np.clip(point[2], -1, 1)), np.arctan2(point[1], point[0])])
    step = min(max(reach_km / 111 / 5, 1e-5), 0.1)
    north, east = number_text(abs(up), step), number_text(abs(around), step)
    return f"{north}° {'NS'[int(up < 0)]}, {east}° {'EW'[int(around < 0)]}"
