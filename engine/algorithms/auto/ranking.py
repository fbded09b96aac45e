"""The ranked list that the user sees: the winner, and runners-up that really differ."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from engine.algorithms.auto.candidates import GROUPINGS, Proposal
from engine.algorithms.auto.criteria import Judged
from engine.algorithms.auto.scoring import scores_of
from engine.measures.agreement import adjusted_rand

LISTED = 10
_ALIKE = 0.8
"""Partitions with an adjusted Rand index above this tell one story, so only the better is listed."""
_VIEW_WORDS = {
    "logs": ", on logs",
    "shares": ", on shares",
    "all": ", all columns",
    "variable": ", most variable columns",
}


@dataclass(frozen=True, eq=False)
class Entry:
    proposal: Proposal
    criteria: Mapping[str, float | None]

    @property
    def name(self) -> str:
        """Such as "Mixture, on logs"."""
        if self.proposal.k == 1:
            return "Undivided"
        view = "" if self.proposal.grouping == "braycurtis" else _VIEW_WORDS.get(self.proposal.view, "")
        return GROUPINGS[self.proposal.grouping] + view


def ranked(
    levels: Mapping[int, list[Judged]], is_wanted: Callable[[Proposal], bool], count: int
) -> list[Entry]:
    """At most `count`, best first. No k is listed more than twice while there are others to choose from."""
    scores = scores_of(levels)
    kept: list[Judged] = []
    for each in sorted(scores, key=lambda each: -scores[each]):
        labels, k = each.proposal.labels, each.proposal.k
        is_crowded = len(levels) > 1 and sum(other.proposal.k == k for other in kept) > 1
        if (
            is_wanted(each.proposal)
            and not is_crowded
            and all(adjusted_rand(labels, other.proposal.labels) < _ALIKE for other in kept)
        ):
            kept.append(each)
            if len(kept) == count:
                break
    return [
        Entry(
            each.proposal,
            {"Score": scores[each], "Agreement": each.agreement, "Separation": 1 - float(each.leaks.mean())},
        )
        for each in kept
    ]
