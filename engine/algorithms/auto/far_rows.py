"""Rows far from the bulk of a table: lone ones, which are unusual, and rare groups, which are clusters."""

from dataclasses import dataclass

import numpy as np

from engine.algorithms.auto.layout import Layout, log_shifts
from engine.algorithms.auto.small_kmeans import small_kmeans
from engine.algorithms.spectral.graph import NEIGHBOURS
from engine.distances.centres import nearest_centre
from engine.distances.components import connected_pieces
from engine.distances.neighbours import nearest_neighbours, neighbour_distance
from engine.support.arrays import Flags, Floats, Ints, Labels
from engine.support.sampling import sample_rows

SMALL_SHARE = 0.03
"""A cluster with less of the rows is of no use, unless there is a gap round it."""
_FEWEST_ROWS = 40
_STRAY = 2.5
"""A stray's nearest few are this many times farther than nine in ten rows' tenth neighbour."""
_OUTSIDE = 1.5
_SUSPECTS = 2_000
_COARSE_CENTRES = 16
_RARE_ROWS = 10
_MOST_TRIED = 12
_MOST_COLUMNS = 100


@dataclass(frozen=True, eq=False)
class FarRows:
    unusual: Flags
    rare: Labels
    """Each row's rare group, or -1."""
    coordinates: Ints
    balls: Floats
    """A line for each rare group: its centre in `coordinates`, then its radius."""


def in_balls(vectors: Floats, coordinates: Ints, balls: Floats) -> Labels:
    labels = np.full(len(vectors), -1, np.int32)
    for group, ball in enumerate(balls):
        labels[_distances(vectors, coordinates, ball[:-1]) <= ball[-1]] = group
    return labels


def find_far_rows(vectors: Floats, drawn: Ints, layout: Layout, k: int | None) -> FarRows:
    """Looks at the `drawn` rows and at the farthest of the rest, by the numbers that have many values."""
    smooth = np.flatnonzero(layout.smooth)[:_MOST_COLUMNS]
    coordinates, unusual = layout.coordinates[smooth], np.zeros(len(vectors), bool)
    balls = np.empty((0, len(smooth) + 1))
    if len(drawn) > max(_FEWEST_ROWS, 2 * (k or 0)) and len(smooth):
        rows = np.concatenate([drawn, _suspects(vectors, drawn)])
        points = np.asarray(vectors[np.ix_(rows, coordinates)], np.float64)
        unusual[rows] = _are_strays(points, len(drawn), layout.amounts[smooth])
        balls = _far_balls(vectors, coordinates, points, len(drawn))
    rare = in_balls(vectors, coordinates, balls)
    sizes = np.bincount(rare + 1, minlength=len(balls) + 1)[1:]
    kept = np.argsort(-sizes, kind="stable")[: k and k - 1]
    kept = kept[sizes[kept] >= min(_RARE_ROWS, max(4, SMALL_SHARE * len(vectors)))]
    places = np.full(len(balls) + 1, -1, np.int32)
    places[kept] = np.arange(len(kept))
    return FarRows((unusual | (rare >= 0)) & (places[rare] < 0), places[rare], coordinates, balls[kept])


def _suspects(vectors: Floats, drawn: Ints) -> Ints:
    """The rows outside the sample that lie farthest from its well-filled places."""
    if len(drawn) == len(vectors):
        return drawn[:0]
    fit = small_kmeans(vectors[drawn[sample_rows(len(drawn), 1_000)]], _COARSE_CENTRES, 0, 1, rounds=5)
    distances = nearest_centre(vectors, fit.centres[np.bincount(fit.labels) >= len(fit.labels) / 50])[1]
    distances[drawn] = -1
    count = min(_SUSPECTS, len(vectors) // 20, len(vectors) - len(drawn))
    farthest = np.argpartition(-distances, count)[:count]
    return np.asarray(farthest[np.argsort(-distances[farthest])])


def _are_strays(points: Floats, drawn: int, amounts: Flags) -> Flags:
    """Skewed amounts are taken as logs, since a long tail is not unusual in itself."""
    points = points - points[:drawn].min(axis=0)
    shifts = log_shifts(points[:drawn], amounts)
    logged = ~np.isnan(shifts)
    logs = np.log(np.maximum(points[:, logged], 0) + shifts[logged])
    points[:, logged] = logs * (points[:drawn, logged].std(axis=0) / logs[:drawn].std(axis=0))
    distances = nearest_neighbours(points[:drawn], NEIGHBOURS + 1, queries=points)[1]
    limit = _STRAY * np.quantile(distances[:drawn, -1], 0.9)
    return np.asarray((distances[:, 2 if drawn < 200 else 4] > limit) & (limit > 0))


def _far_balls(vectors: Floats, coordinates: Ints, points: Floats, drawn: int) -> Floats:
    """Balls round small groups of outlying rows, each inside a shell that is nearly empty."""
    bulk = points[sample_rows(drawn, round(NEIGHBOURS / SMALL_SHARE))]
    reach = neighbour_distance(bulk, NEIGHBOURS + 1, queries=points)
    usual = np.quantile(reach[:drawn], 0.8)
    middle = bulk.mean(axis=0)
    extent = np.quantile(np.linalg.norm(bulk - middle, axis=1), 0.95)
    balls: list[Floats] = []
    outlying = points[reach > _OUTSIDE * usual]
    for group in _linked_groups(outlying) if usual > 0 else ():
        centre, radius, shell = _ball_round(group, usual)
        members = outlying[np.linalg.norm(outlying - centre, axis=1) <= shell]  # links can miss a part
        centre, radius, shell = _ball_round(members, usual)
        is_far = np.linalg.norm(centre - middle) > _OUTSIDE * extent
        is_new = all(np.linalg.norm(centre - ball[:-1]) > ball[-1] for ball in balls)
        is_alone = (np.linalg.norm(points - centre, axis=1) <= shell).sum() <= 1.5 * len(members)
        if is_far and is_new and is_alone:
            distances = _distances(vectors, coordinates, centre)
            if (distances <= shell).sum() <= 1.1 * (distances <= radius).sum():
                balls.append(np.append(centre, (radius + shell) / 2))
    return np.reshape(balls, (len(balls), len(coordinates) + 1))


def _ball_round(members: Floats, spacing: float) -> tuple[Floats, float, float]:
    """Its centre, its radius, and that of the shell round it."""
    centre = members.mean(axis=0)
    radius = 1.25 * max(np.quantile(np.linalg.norm(members - centre, axis=1), 0.95), spacing / 2)
    return centre, radius, radius * max(4 ** (1 / len(centre)), 1.25)


def _linked_groups(points: Floats) -> list[Floats]:
    """The largest sets of points that are joined by links, each short for both of its ends."""
    if len(points) < 4:
        return []
    nearest, distances = nearest_neighbours(points, min(NEIGHBOURS, len(points)))
    reach = distances[:, 3]
    first, place = np.nonzero(distances <= 2 * np.minimum(reach[:, None], reach[nearest]))
    group = connected_pieces(len(points), first, nearest[first, place])
    sizes = np.bincount(group)
    largest = np.argsort(-sizes, kind="stable")[:_MOST_TRIED]
    return [points[group == each] for each in largest if sizes[each] >= 4]


def _distances(vectors: Floats, coordinates: Ints, centre: Floats) -> Floats:
    offsets = vectors[:, coordinates] - centre
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", offsets, offsets)))
