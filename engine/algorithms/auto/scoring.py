"""Auto's one rule, under which all views, methods and numbers of clusters compete."""

import math
from collections.abc import Mapping

import numpy as np

from engine.algorithms.auto.criteria import Judged
from engine.algorithms.auto.far_rows import SMALL_SHARE
from engine.support.arrays import Floats

MOST_SEGMENTS = 8
"""More clusters than this must have gaps between them, or be much better."""
_GAP = 0.02
"""A cluster that leaks less than this has a gap round it."""
_NO_LEAK = 1e-4
_MERIT_TO_SCORE = 0.25
"""Places a k's other partitions in the list. It has no say in which one wins."""


def scores_of(levels: Mapping[int, list[Judged]]) -> dict[Judged, float]:
    """Each k's best partition has that k's score; the others fall short of it as they do in merit.

    A k is scored only once its successor has been judged, unless it is the only one.
    """
    scores = {}
    for k, judged in levels.items():
        if k + 1 in levels or len(levels) == 1:
            merits = _merits(judged)
            score = _score_of_k(judged[int(np.argmax(merits))], levels)
            scores |= dict(
                zip(judged, (score + _MERIT_TO_SCORE * (merits - merits.max())).tolist(), strict=True)
            )
    return scores


def _merits(judged: list[Judged]) -> Floats:
    """Among partitions with one k: close fit, few links cut, categories accounted for, and agreement."""
    most_shared = max(each.shared for each in judged)
    return np.array(
        [
            6 * each.fit
            - each.view_weights @ np.log(each.leaks + _NO_LEAK).sum(axis=1)
            - 10 * each.category_share * math.sqrt(most_shared - each.shared)
            # In few columns the round methods would outvote those that follow a shape.
            + 3 * min(1, (each.columns - 1) / 6) * each.agreement
            - 3 * _has_sliver(each)
            for each in judged
        ]
    )


def _score_of_k(best: Judged, levels: Mapping[int, list[Judged]]) -> float:
    """A good k is one on which methods agree, after which a further cut must go through many more links,
    and whose fit more clusters would not improve."""
    k = best.proposal.k
    following = np.min([_thickness(each) for each in levels.get(k + 1, [best])], axis=0)
    jump = best.view_weights @ (following - _thickness(best))
    if best.is_restated:  # the gaps between the levels of a category are no finding
        jump = min(jump, 0)
    fits = {count: max(each.fit for each in judged) for count, judged in levels.items()}
    near = max(fit for count, fit in fits.items() if count <= k + 2)
    shortfall = math.sqrt(near - best.fit) + math.sqrt(max(fits.values()) - best.fit)
    # A curve always fits better in pieces, so fit counts less given clean gaps in few columns.
    doubt = min(1.0, best.columns / 20 + 10 * _thickness(best).mean())
    excess = max(0.0, math.log(k / MOST_SEGMENTS)) * (best.own_leaks.max() > _GAP)
    return float(best.agreement + 11 * jump - 1.4 * doubt * shortfall - excess - _has_sliver(best))


def _thickness(judged: Judged) -> Floats:
    return np.asarray(np.sqrt(judged.leaks.mean(axis=1)))


def _has_sliver(judged: Judged) -> bool:
    """Whether a cluster is too small to use, and has no gap to show that it is a real rare group."""
    least = min(SMALL_SHARE, 0.25 / judged.proposal.k) * judged.sizes.sum()
    return bool(((judged.sizes < max(least, 2)) & (judged.own_leaks > _GAP)).any())
