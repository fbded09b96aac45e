"""The smallest and largest distances within and between clusters, without a table of all pairs."""

from collections.abc import Callable

import numpy as np

from engine.compiling.compiler import kernel
from engine.compiling.simd import WIDTH, gather, if_less, repeat, repeat_at, smaller, store
from engine.distances.ruler import EUCLIDEAN, Ruler
from engine.distances.tiles import four_distances, row_work, tiled
from engine.support.arrays import Floats, Ints, Labels
from engine.support.sampling import order_by_label, starts_of
from engine.support.threads import map_chunks

_WORK_PER_CHUNK = 2**25


def gap_and_diameter(points: Floats, labels: Labels, ruler: Ruler = EUCLIDEAN) -> tuple[float, float]:
    """The smallest distance between two clusters, and the largest within one. No cluster may be empty."""
    if ruler.metric != "euclidean":
        starts = starts_of(np.bincount(labels))

        def extremes(rows: slice, block: Floats) -> tuple[float, float]:
            own = np.arange(len(block)), labels[rows]
            least = np.minimum.reduceat(block, starts, axis=1)
            least[own] = np.inf
            return float(least.min()), float(np.maximum.reduceat(block, starts, axis=1)[own].max())

        found = np.array(ruler.map_blocks(extremes, points, points[order_by_label(labels)]))
        return float(found[:, 0].min()), float(found[:, 1].max())
    gaps, diameters, _ = _over_tiles(_gap_and_diameter, points, labels[:, None].astype(np.float64))
    return float(gaps.min()), float(diameters.max())


def centre_extremes(centers: Floats, radii: Floats) -> tuple[float, float, Floats]:
    """The least and greatest distance of two centres, and each one's worst ratio of radii to distance."""
    nearest, farthest, worst = _over_tiles(
        _centre_extremes, centers, np.column_stack([np.arange(len(radii)), radii])
    )
    return float(nearest.min()), float(farthest.max()), worst


def _over_tiles(
    measure: Callable[[Floats, Floats, Ints, Floats], None], points: Floats, facts: Floats
) -> Floats:
    """The roots of the three lines that `measure` fills, with a place for each point."""
    found = np.zeros((3, len(points) + WIDTH))
    size = WIDTH * max(1, _WORK_PER_CHUNK // (WIDTH * row_work(points.shape[1], len(points))))
    map_chunks(lambda start, stop: measure(points, facts, np.arange(start, stop), found), len(points), size)
    return np.sqrt(found[:, : len(points)])


@kernel
def _gap_and_diameter(points: Floats, labels: Floats, rows: Ints, found: Floats) -> None:
    """Each tile is measured against the points from its own on, which covers every pair."""
    tiles, half = tiled(points, rows), repeat(0.5)
    for place in range(0, len(rows), WIDTH):
        tile, own = tiles[place * points.shape[1] :], gather(labels, rows, place, 0)
        least, most = repeat(np.inf), repeat(0.0)
        for first in range(rows[place], len(points), 4):
            other = first
            for squared in four_distances(tile, points, first):
                apart = own - repeat_at(labels, other)
                least = if_less(apart * apart, half, least, smaller(least, squared))
                most = if_less(apart * apart, half, if_less(most, squared, squared, most), most)
                other = min(other + 1, len(points) - 1)
        store(found[0], rows[place], least)
        store(found[1], rows[place], most)


@kernel
def _centre_extremes(centers: Floats, numbers_and_radii: Floats, rows: Ints, found: Floats) -> None:
    tiles, half = tiled(centers, rows), repeat(0.5)
    for place in range(0, len(rows), WIDTH):
        tile = tiles[place * centers.shape[1] :]
        own, radius = gather(numbers_and_radii, rows, place, 0), gather(numbers_and_radii, rows, place, 1)
        least, most, worst = repeat(np.inf), repeat(0.0), repeat(0.0)
        for first in range(0, len(centers), 4):
            other = first
            for squared in four_distances(tile, centers, first):
                apart = own - repeat_at(numbers_and_radii, 2 * other)
                reach = radius + repeat_at(numbers_and_radii, 2 * other + 1)
                to_another = if_less(apart * apart, half, repeat(np.inf), squared)
                ratio = reach * reach / to_another
                least, most = smaller(least, to_another), if_less(most, squared, squared, most)
                worst = if_less(worst, ratio, ratio, worst)
                other = min(other + 1, len(centers) - 1)
        store(found[0], rows[place], least)
        store(found[1], rows[place], most)
        store(found[2], rows[place], worst)
