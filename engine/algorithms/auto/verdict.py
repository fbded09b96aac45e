"""Auto's choice in plain words."""

from engine.algorithms.auto.scoring import Judged
from engine.algorithms.auto.search import Outcome
from engine.algorithms.auto.separation import AGREED, Clarity
from engine.support.wording import counted, percent_text

_CLOSE_SCORES = 0.1

_OPENINGS = {
    "clear": "These {k} clusters are clearly separated.",
    "fair": "These {k} clusters are fairly distinct, though they touch or overlap.",
    "weak": "There are no clear clusters: the rows shade into each other. These {k} groups are a way to "
    "divide them, with no gaps between.",
    "none": "There are no clear clusters: the rows form one cloud or are evenly spread. These {k} groups "
    "are an arbitrary division.",
}
_OPENINGS_UNLESS_BEST = {"weak": "These {k} groups are not clear clusters: some shade into each other."}
"""A runner-up, or a k that the user set, says nothing of the clusters that the data may have."""
_OPENINGS_FOR_FEW = {
    "fair": "These {k} clusters stand apart.",
    "weak": "There are no clear clusters, though these {k} groups are somewhat apart.",
    "none": "There are no clear clusters. These {k} groups are an arbitrary division.",
}


def verdict(outcome: Outcome, rank: int, k: int | None) -> str:
    """What was returned, why, and how sure that is. `rank` counts from 1."""
    entry = outcome.entries[rank - 1]
    if entry.k == 1:
        return "All rows are in one cluster, as asked." if k else _undivided(outcome)
    clarity = outcome.clarity(entry)
    place = "came first" if rank == 1 else f"is number {rank} in the ranking"
    if entry.judged is None:
        return (
            f"{_OPENINGS_FOR_FEW[clarity.level].format(k=entry.k)} With so few distinct rows only k-means "
            f"was tried, and no grouping is certain. This one {place}, with a silhouette of "
            f"{entry.criteria['Silhouette']:.2f}."
        )
    sentences = (
        (_OPENINGS | _OPENINGS_UNLESS_BEST if k or rank > 1 else _OPENINGS)[clarity.level].format(k=entry.k),
        f"“{entry.proposal.name}” {place} of {counted(outcome.tried, 'grouping')} tried.",
        _links(entry.judged, clarity),
        _support(entry.judged),
        _rival(outcome) if rank == 1 and not k else "",
    )
    return " ".join(filter(None, sentences))


def _undivided(outcome: Outcome) -> str:
    if outcome.tried == 0:
        return "There are no clear clusters, since no two rows differ."
    return (
        "There are no clear clusters, so all rows are in one group. They form one cloud or are evenly "
        f"spread, as far as {counted(outcome.tried, 'grouping')} tried can tell. To divide them anyway, "
        "pick a runner-up or set k."
    )


def _links(judged: Judged, clarity: Clarity) -> str:
    share = "none" if judged.leak < 1e-5 else percent_text(judged.leak)
    return (
        f"Of the links between neighbouring rows, {share} leave a cluster, against "
        f"{percent_text(clarity.even_leak or 0)} in evenly spread data."
    )


def _support(judged: Judged) -> str:
    if judged.agreement >= AGREED:
        return "Several other methods found nearly the same clusters."
    if judged.agreement >= 0.65:
        return "Other methods found similar clusters, but placed some rows differently."
    return "Other methods divided the rows differently, so this choice is less sure."


def _rival(outcome: Outcome) -> str:
    winner, *others = outcome.entries
    rival = next((other for other in others if other.k != winner.k), None)
    if rival is None:
        return ""
    if (winner.criteria["Score"] or 0) - (rival.criteria["Score"] or 0) < _CLOSE_SCORES:
        return f"The number of clusters is a close call: {rival.k} would do nearly as well."
    return f"The next best number of clusters is {rival.k}."
