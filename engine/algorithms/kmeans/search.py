"""K-means: the best of several starts, improved by moving centres that help little."""

from dataclasses import dataclass

import numpy as np

from engine.algorithms.kmeans.hamerly import LloydRun
from engine.algorithms.kmeans.hartigan import after_row_moves
from engine.algorithms.kmeans.restarts import Search, Steps
from engine.algorithms.kmeans.seeding import Seeder
from engine.distances.centres import as_floats, centre_distances
from engine.distances.tiles import row_work
from engine.support.arrays import Floats, Labels
from engine.support.generators import outcome

_FAILED_SWAPS = 3
_WORTHWHILE_GAIN = 1e-3
_SETTLING = "Settling the best"
SWAP = "Moving a spare centre"
ROW_MOVES = "Moving single rows"


@dataclass(frozen=True, eq=False)
class KMeansFit:
    labels: Labels
    centers: Floats
    inertia: float
    """The sum of squared distances from rows to their centres."""
    iterations: int
    start: Floats
    """The centres of the best start, before they moved."""
    converged: bool = True


def fit_kmeans(
    matrix: Floats,
    k: int,
    *,
    seed: int,
    restarts: int = 1,
    max_iter: int = 100,
    tol: float = 1e-4,
    init: str | Floats = "kmeans++",
) -> KMeansFit:
    """No cluster is empty, so there are fewer than k where there are fewer distinct rows."""
    return outcome(search_kmeans(as_floats(matrix), k, seed, restarts, max_iter, tol, init))


def best_of_starts(matrix: Floats, k: int, seed: int, starts: int) -> LloydRun:
    """Without the swaps and moves of `fit_kmeans`, for callers that fit many small tables."""
    search = Search(lambda start: LloydRun(matrix, start, 100, 1e-4), starts, 0)
    outcome(search.try_starts(Seeder(matrix, k, "kmeans++", np.random.default_rng(seed)).draw(starts)))
    return search.best


def search_kmeans(
    matrix: Floats,
    k: int,
    seed: int,
    restarts: int,
    max_iter: int,
    tol: float,
    init: str | Floats,
    least_gain: float = 0,
) -> Steps[KMeansFit]:
    """As `fit_kmeans`, with the steps to show. One start, or given centres, is plain Lloyd's iteration."""
    is_plain = restarts == 1 or k == 1 or not isinstance(init, str)
    planned_runs = 1 if is_plain else restarts + _FAILED_SWAPS + 2
    step_work = len(matrix) * row_work(matrix.shape[1], k)
    search = Search(lambda start: LloydRun(matrix, start, max_iter, tol, least_gain), planned_runs, step_work)
    if isinstance(init, str):
        random = np.random.default_rng(seed)
        seeder = Seeder(matrix, k, init, random)
        yield from search.try_starts(seeder.draw(1 if is_plain else restarts))
    else:
        yield from search.try_starts([as_floats(init)])
    start, converged = search.best.start, search.best.converged
    if not is_plain:
        yield from _swap_centres(search, seeder, restarts + k // 2)
        converged = search.best.converged
        if not least_gain:
            yield from _settle(search)
        yield from search.replay()
    best = search.best
    return KMeansFit(best.labels, best.centers, best.cost, search.iterations, start, converged)


def _swap_centres(search: Search[LloydRun], seeder: Seeder, most_swaps: int) -> Steps[None]:
    """Lloyd's iteration cannot carry a spare centre across a gap to two groups that share one. This does."""
    failures, ranked = 0, None
    for _ in range(most_swaps):
        best = search.best
        if failures == _FAILED_SWAPS or best.cost == 0 or len(best.centers) < 2:
            return
        if ranked is not best:
            ranked, least_useful = best, _least_useful_first(best)
        centers = best.centers.copy()
        for newcomer in seeder.add_centre(centers):
            centers[least_useful[failures % len(centers)]] = newcomer
        yield from search.try_change(centers, SWAP)
        is_gain = search.best.cost < best.cost * (1 - _WORTHWHILE_GAIN)
        failures = 0 if is_gain else failures + 1


def _settle(search: Search[LloydRun]) -> Steps[None]:
    """Run the best on until no row moves, before and after Hartigan's moves of single rows."""
    best = search.best
    best.tighten()
    yield from search.continue_best(_SETTLING)
    if best.converged and (centers := after_row_moves(best.matrix, best.centers, best.labels)) is not None:
        yield from search.try_change(centers, ROW_MOVES)
        search.best.tighten()
        yield from search.continue_best(_SETTLING)


def _least_useful_first(run: LloydRun) -> list[int]:
    """Centres by how much the error would rise without them."""
    own, other = centre_distances(run.matrix, run.centers, run.labels)
    rise = np.subtract(np.square(other, out=other), np.square(own, out=own), out=other)
    return list(np.bincount(run.labels, rise, len(run.centers)).argsort(kind="stable"))
