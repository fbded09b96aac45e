"""Searching for the number of clusters that scores best."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from engine.support.arrays import Array
from engine.support.threads import map_tasks

USUAL_CLUSTERS = 20
MOST_CLUSTERS = 100
CLEAR_SILHOUETTE = 0.5

_LEAST_ROWS_EACH = 5
_PROBES = (28, 40, 56, 78)
_PROMISING = 0.8
_STRUCTURE = 0.25
"""A silhouette below this shows no structure."""
_MANY_GROUPS = 0.45
"""Below this, a best k of 20 or more is only a silhouette that creeps up with k."""
_DIVISIONS = 7


class Rank(NamedTuple):
    """Of one k. The greater is the better."""

    is_split: bool
    """False for a few outliers against all the rest, which score well and tell the user nothing."""
    merit: float


def best_by_silhouette(rank: Callable[[int], Rank], rows: int, least: float = _STRUCTURE) -> tuple[int, bool]:
    """The k, and whether its clusters are clear. With no peak above `least`, a usable division."""
    rank = cache(rank)
    best = best_count(rank, rows, CLEAR_SILHOUETTE)
    if rank(best).merit >= (least if best < USUAL_CLUSTERS else _MANY_GROUPS):
        return best, rank(best).merit >= CLEAR_SILHOUETTE
    coarsest = [k for k in range(2, min(USUAL_CLUSTERS, rows - 1) + 1) if rank(k).is_split][:_DIVISIONS]
    return max(coarsest or [2], key=rank), False


def best_count(rank: Callable[[int], Rank], rows: int, clear: float, smooth: bool = True) -> int:
    """The k of the highest `rank`.

    Any fine cut of a cloud is about as good as the next, so more than the usual clusters need a `clear`
    merit. A `smooth` merit is probed there, and then climbed.
    """
    ranks: dict[int, Rank] = {}

    def best_of(counts: Iterable[int]) -> int:
        counts = list(counts)
        new = [k for k in counts if k not in ranks]
        ranks.update(zip(new, map_tasks(rank, new), strict=True))
        return max(counts, key=lambda k: (ranks[k], -k))  # a finer cut may leave the sample as it was

    best = best_of(range(2, min(USUAL_CLUSTERS, rows - 1) + 1))
    most = min(MOST_CLUSTERS, rows // _LEAST_ROWS_EACH)
    if most <= USUAL_CLUSTERS:
        return best
    finer = best_of(sorted({min(k, most) for k in _PROBES}) if smooth else range(USUAL_CLUSTERS, most + 1))
    if best < USUAL_CLUSTERS and ranks[finer].merit < _PROMISING * max(clear, ranks[best].merit):
        return best
    step = finer // 4
    while step:
        nearby = best_of(k for k in (finer, finer - step, finer + step) if USUAL_CLUSTERS <= k <= most)
        finer, step = nearby, step // 2 if nearby == finer else step
    return best_of((best, finer)) if best == USUAL_CLUSTERS or ranks[finer].merit > clear else best


def is_few_and_repeated(sizes: Array) -> bool:
    """Whether distinct rows, with these numbers of copies, are best taken as a cluster each."""
    return len(sizes) < 3 or (len(sizes) <= USUAL_CLUSTERS and bool(sizes.min() > 1))
