"""The ranked list of distinct partitions that the user sees."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from engine.algorithms.auto.candidates import Proposal
from engine.algorithms.auto.scoring import Judged, scores_of_k
from engine.measures.agreement import adjusted_rand

LISTED = 10
_SAME = 0.95
"""Two partitions with one k and an adjusted Rand index above this are listed once."""
_PER_K = 2
_MERIT_TO_SCORE = 0.25
"""Places a k's second partition in the list. It has no say in which one wins."""


@dataclass(frozen=True, eq=False)
class Entry:
    proposal: Proposal
    criteria: Mapping[str, float | None]
    judged: Judged | None = None

    @property
    def k(self) -> int:
        return int(self.proposal.labels.max()) + 1


def ranked(levels: Mapping[int, list[Judged]]) -> list[Entry]:
    """Each k's best partition has that k's score; the others fall short of it as they do in merit."""
    scores = scores_of_k(levels) or {k: judged[0].agreement for k, judged in levels.items()}
    scored = [
        (scores[k] - (levels[k][0].merit - each.merit) * _MERIT_TO_SCORE, each)
        for k in scores
        for each in levels[k]
    ]
    entries = (
        Entry(each.proposal, {"Score": score, "Agreement": each.agreement, "Separation": 1 - each.leak}, each)
        for score, each in sorted(scored, key=lambda pair: -pair[0])
    )
    return _distinct(entries, _PER_K if len(scores) > 1 else LISTED)


def _distinct(entries: Iterable[Entry], per_k: int) -> list[Entry]:
    kept: list[Entry] = []
    for entry in entries:
        rivals = [other.proposal.labels for other in kept if other.k == entry.k]
        if len(rivals) < per_k and all(adjusted_rand(entry.proposal.labels, each) < _SAME for each in rivals):
            kept.append(entry)
            if len(kept) == LISTED:
                break
    return kept
