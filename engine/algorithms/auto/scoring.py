"""Auto's one rule, under which all views, methods and numbers of clusters compete."""

import math
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from engine.algorithms.auto.candidates import CUT_SEEKERS
from engine.algorithms.auto.criteria import Judged
from engine.algorithms.auto.far_rows import SMALL_SHARE
from engine.support.arrays import Floats

Levels: TypeAlias = Mapping[int, list[Judged]]

MOST_SEGMENTS = 8
"""More clusters than this must have gaps between them, or be much better and agreed on."""
AGREED = 0.45
"""With less agreement, the methods divide the rows differently."""
_GAP = 0.02
"""A cluster that leaks less than this has a gap round it."""
_EARLY_PEAK = 6
_MERIT_TO_SCORE = 0.25
"""Places a k's other partitions in the list. It has no say in which one wins."""


def scores_of(levels: Levels) -> dict[Judged, float]:
    """Each k's best partition has that k's score; the others fall short of it as they do in merit.

    A k is scored only once its successor has been judged, unless it is the only one.
    """
    scores: dict[Judged, float] = {}
    is_given = len(levels) == 1
    for k, judged in levels.items():
        if is_given or k + 1 in levels:
            merits = _merits(judged, is_given)
            score = _score_of_k(judged[int(merits.argmax())], levels)
            scores.update(
                zip(judged, (score + _MERIT_TO_SCORE * (merits - merits.max())).tolist(), strict=True)
            )
    return scores


def _merits(judged: list[Judged], is_given: bool) -> Floats:
    """Among partitions with one k: close fit, few links cut, categories accounted for, and agreement."""
    most_shared = max(each.shared for each in judged)
    luck = 1e-4 + 20 / judged[0].sizes.sum() ** 2  # among a few dozen rows, thin places come by chance
    gapless = min(1.0, 10 * np.min([*map(_thickness, judged)], axis=0).mean())
    shape = {
        each: 7 * each.fit - each.view_weights @ np.log(each.leaks + luck).sum(axis=1) for each in judged
    }
    # A cut between two levels of one column is always clean, which earns nothing beyond the best of the rest.
    fairly_best = max((shape[each] for each in judged if not each.is_restated), default=math.inf)
    return np.array(
        [
            min(shape[each], fairly_best)
            - 28 * each.category_share * (most_shared - each.shared)
            + 2 * _breadth(each) * each.agreement
            - 0.5 * gapless * (each.proposal.grouping in CUT_SEEKERS)
            - 3 * _has_sliver(each, is_given)
            for each in judged
        ]
    )


def _score_of_k(best: Judged, levels: Levels) -> float:
    """A good k is one on which methods agree, after which a further cut must go through many more links,
    and at which other numbers of clusters would account for the rows no better."""
    k = best.proposal.k
    own, following = (np.min([*map(_thickness, levels.get(count, [best]))], axis=0) for count in (k, k + 1))
    jump = float(best.view_weights @ (following - (own + _thickness(best)) / 2))
    if best.is_restated:  # the gaps between the levels of a category or a rating are no finding
        jump = min(jump, 0)
    pool = [each for judged in levels.values() for each in judged]
    near = max(each.fit for each in pool if each.proposal.k <= k + 2)
    unfitted = math.sqrt(near - best.fit) + math.sqrt(max(each.fit for each in pool) - best.fit)
    peak = max(pool, key=lambda each: each.shared)
    unshared = math.sqrt(peak.shared - best.shared)
    # A curve always fits better in pieces, so these count less given clean gaps in few columns.
    doubt = min(1.0, best.columns / 20 + 10 * _thickness(best).mean())
    # Finer slices of correlated numbers always account for more, so each doubling of k pays for that.
    slicing = 0.3 * (1 - best.category_share) * math.log(k)
    shortfall = doubt * (1.2 * unfitted + _breadth(best) * (2 * unshared + slicing))
    # Where a few clusters account for all that the columns share, fewer would hide real segments.
    too_few = 0.8 * _breadth(best) * (k < peak.proposal.k <= _EARLY_PEAK)
    # Any mix of categories has a gap round it, so their gaps are no reason for many clusters.
    crowding = (best.own_leaks.max() > _GAP) + 4 * best.category_share
    too_many = crowding * max(0.0, math.log(k / MOST_SEGMENTS))
    shares = best.sizes / best.sizes.sum()
    unevenness = 1 + shares @ np.log(shares) / math.log(k)
    is_shredded = k > MOST_SEGMENTS and best.own_leaks.max() > _GAP and best.agreement < AGREED
    unusable = too_few + too_many + unevenness + 2 * (is_shredded or _has_sliver(best, False))
    return float(1.25 * best.agreement + 13 * jump - shortfall - unusable)


def _breadth(judged: Judged) -> float:
    """From 0 for one column to 1 for seven. In few, round methods outvote those that follow a shape."""
    return min(1.0, (judged.features - 1) / 6)


def _thickness(judged: Judged) -> Floats:
    return np.asarray(np.sqrt(judged.leaks.mean(axis=1)))


def _has_sliver(judged: Judged, is_given: bool) -> bool:
    """Whether a cluster is too small to use, where there are no gaps to show that it is real."""
    has_gaps = judged.own_leaks.max() <= _GAP
    if has_gaps and judged.level_share <= 0.5:  # a few rows with rare levels always have a gap round them
        return False
    share = min(SMALL_SHARE, (0.05 if is_given or has_gaps else 0.25) / judged.proposal.k)
    return bool(judged.sizes.min() < max(share * judged.sizes.sum(), 2))
