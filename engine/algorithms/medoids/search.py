"""Finding medoids: several starts on a sample, then swaps on all the rows from the best of them."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from engine.algorithms.medoids.swaps import BATCH, Medoids
from engine.distances.duplicates import distinct_points
from engine.distances.ruler import Ruler
from engine.distances.space import Space
from engine.errors import InputError
from engine.measures.cluster_count import Rank, best_by_silhouette, is_few_and_repeated
from engine.measures.silhouette import silhouette_values
from engine.results import Frame, Snapshot
from engine.support.arrays import Floats, Ints, Labels
from engine.support.generators import outcome
from engine.support.labels import by_falling_size
from engine.support.threads import map_tasks

RESTARTS = 8
EXACT_ROWS = 20_000

_SAMPLE = 1_000
_SAMPLE_PER_CLUSTER = 4
_LEADERS = 4
_NEAR_EACH = 24
_LEAST_CANDIDATES = 4 * BATCH
_START_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class MedoidFit:
    labels: Labels
    """Numbered by falling size."""
    medoids: Ints
    """Each cluster's row."""
    loss: float
    """The sum of the distances from each row to its medoid."""
    tried: int
    """How many distinct rows were tried as a medoid."""


class DistinctRows:
    """The points of a Space in an order that its rows' order plays no part in. Any start is a fair sample."""

    def __init__(self, space: Space) -> None:
        self.space, self.ruler = space, space.ruler
        self.points, self.first_rows, point_of_row = distinct_points(space.points)
        self.weights = np.bincount(point_of_row).astype(np.float64)

    def sample(self, k: int) -> tuple[Ruler, Floats, Floats]:
        """The first points, with their distances stored, and their weights."""
        size = min(len(self.points), max(_SAMPLE, _SAMPLE_PER_CLUSTER * k))
        if size > _SAMPLE:
            return self.ruler, self.points[:size], self.weights[:size]
        return *self._stored, self.weights[:size]

    @cached_property
    def _stored(self) -> tuple[Ruler, Floats]:
        return self.ruler.stored(self.points[:_SAMPLE])


def fit_medoids(space: Space, k: int, seed: int = 0, restarts: int = RESTARTS) -> MedoidFit:
    """There are fewer than `k` only if there are fewer distinct rows."""
    rows = DistinctRows(space)
    return outcome(search_medoids(rows, min(k, len(rows.points)), seed, restarts, EXACT_ROWS))


def search_medoids(
    rows: DistinctRows, k: int, seed: int, restarts: int, exact_rows: int
) -> Generator[Frame, None, MedoidFit]:
    count = len(rows.points)
    if k > count:
        raise InputError(f"Under this distance only {count:,} rows differ, too few for {k:,} clusters.")

    def frame(message: str, progress: float, medoids: Medoids) -> Frame:
        return Frame(message, progress, partial(_picture, rows.space, rows.first_rows[medoids.chosen]))

    sample = rows.sample(k)
    first = _seeded(*sample, k, (seed, 0))
    yield frame("Choosing the first medoids", 0.0, first)
    for swap, _ in enumerate(filter(None, _rounds(first, len(first.points))), 1):
        yield frame(f"Swap {swap:,}", _START_SHARE * swap / (swap + k), first)
    starts = [first.chosen, *map_tasks(lambda start: _settled(*sample, k, (seed, start)), range(1, restarts))]
    on_all = partial(Medoids, rows.ruler, rows.points, rows.weights)
    if count == len(first.points):
        return _fit(rows, min(map(on_all, starts), key=lambda medoids: medoids.loss), count)

    finds = np.unique(np.concatenate(starts))

    def polished(chosen: Ints) -> tuple[float, Ints]:
        medoids = on_all(chosen)
        _swap_nearby(medoids, finds)
        return medoids.loss, medoids.chosen

    leaders = sorted(starts, key=lambda chosen: on_all(chosen).loss)[:_LEADERS]
    best = on_all(min(map_tasks(polished, leaders), key=lambda found: found[0])[1])
    yield frame("Going on from the best start, with all the rows", _START_SHARE, best)
    tried = min(count, max(_LEAST_CANDIDATES, exact_rows**2 // count))
    for step, swapped in enumerate(_rounds(best, tried), 1):
        if swapped:
            _swap_nearby(best, finds[:0])
        progress = _START_SHARE + (1 - _START_SHARE) * step * BATCH / (step * BATCH + tried)
        yield frame(f"Trying other rows as medoids: total distance {best.loss:,.6g}", progress, best)
    return _fit(rows, best, tried)


def best_cluster_count(rows: DistinctRows, seed: int) -> int:
    """The k with the best silhouette on a sample."""
    ruler, points, weights = rows.sample(1)
    if is_few_and_repeated(weights):
        return len(points)

    def rank(k: int) -> Rank:
        labels = nearest_medoid(ruler, points, points[_settled(ruler, points, weights, k, (seed, 0))])[0]
        is_split = weights.sum() - np.bincount(labels, weights).max() >= max(2, weights.sum() // 100)
        return Rank(bool(is_split), float(silhouette_values(points, labels, ruler=ruler).mean()))

    return best_by_silhouette(rank, len(points))[0]


def nearest_medoid(ruler: Ruler, points: Floats, medoids: Floats) -> tuple[Labels, Floats]:
    """Each point's medoid and its distance. A tie goes to the lowest values, however they are numbered."""
    order = np.lexsort(medoids.T[::-1])
    labels, lengths = np.empty(len(points), np.int32), np.empty(len(points))

    def keep(rows: slice, block: Floats) -> None:
        nearest = block.argmin(axis=1)
        labels[rows], lengths[rows] = order[nearest], block[np.arange(len(block)), nearest]

    ruler.map_blocks(keep, points, medoids[order])
    return labels, lengths


def _seeded(ruler: Ruler, points: Floats, weights: Floats, k: int, seed: tuple[int, int]) -> Medoids:
    """Each medoid is drawn with odds in proportion to the distance from those before it."""
    random, measure = np.random.default_rng(seed), ruler.towards(points)
    chosen, lengths = np.empty(k, np.int64), np.full(len(points), np.inf)
    for slot in range(k):
        odds = weights * lengths if slot and lengths.any() else weights.copy()
        odds[chosen[:slot]] = 0
        chosen[slot] = (odds / random.exponential(size=len(odds))).argmax()
        lengths = np.minimum(lengths, measure(points[chosen[slot : slot + 1]])[0])
        lengths[chosen[slot]] = 0
    return Medoids(ruler, points, weights, chosen)


def _settled(ruler: Ruler, points: Floats, weights: Floats, k: int, seed: tuple[int, int]) -> Ints:
    medoids = _seeded(ruler, points, weights, k, seed)
    for _ in _rounds(medoids, len(points)):
        pass
    return medoids.chosen


def _rounds(medoids: Medoids, count: int) -> Iterator[bool]:
    """Go round the first `count` points until none brings a swap. True after a swap, False after a batch."""
    batches = np.array_split(np.arange(count), -(-count // BATCH))
    turn = quiet = 0
    while quiet < len(batches):
        quiet += 1
        for _ in medoids.swaps(batches[turn % len(batches)]):
            quiet = 0
            yield True
        turn += 1
        yield False


def _swap_nearby(medoids: Medoids, others: Ints) -> None:
    """Most swaps are with a row near a medoid. Making those first saves whole rounds."""
    loss = np.inf
    while medoids.loss < loss:
        loss = medoids.loss
        near = np.union1d(np.argpartition(medoids.reach, _NEAR_EACH)[:, :_NEAR_EACH], others)
        for batch in np.array_split(near, -(-len(near) // (2 * BATCH))):
            for _ in medoids.swaps(batch):
                pass


def _picture(space: Space, medoids: Ints | Labels) -> Snapshot:
    labels = nearest_medoid(space.ruler, space.points, space.points[medoids])[0]
    return Snapshot(labels=labels, centers=space.vectors[medoids].astype(np.float64))


def _fit(rows: DistinctRows, found: Medoids, tried: int) -> MedoidFit:
    medoids = rows.first_rows[found.chosen].astype(np.int64)
    labels = _picture(rows.space, medoids).labels
    labels[medoids] = np.arange(len(medoids))  # two medoids may be no distance apart
    order = by_falling_size(labels, len(medoids))
    return MedoidFit(np.argsort(order).astype(np.int32)[labels], medoids[order], found.loss, tried)
