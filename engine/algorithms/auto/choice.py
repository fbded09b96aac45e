"""Auto's choice in plain words."""

import numpy as np

from engine.algorithms.auto.candidates import Proposal
from engine.algorithms.auto.lenses import View
from engine.algorithms.auto.ranking import Entry
from engine.algorithms.auto.sampling import Drawn
from engine.algorithms.auto.scoring import AGREED
from engine.algorithms.auto.search import Outcome
from engine.support.wording import counted, listed

_CLOSE_SCORES = 0.1
_MOST_NAMED = 4
_HOW = {
    "kmeans": "k-means",
    "mixture": "a Gaussian mixture",
    "tied": "a Gaussian mixture",
    "spectral": "spectral clustering",
    "rescaled": "spectral clustering",
    "genie": "Genie",
    "pieces": "linking near neighbours",
    "latent": "latent classes",
    "gower": "k-medoids with Gower's distance",
}


def choice_text(drawn: Drawn, outcome: Outcome, rank: int) -> str:
    """What was done, and how it fared against the rest. `rank` counts from 1."""
    entry = outcome.entries[rank - 1]
    proposal = entry.proposal
    if proposal.k == 1:
        return "Auto kept the rows together, apart from any rare groups, since they show no other groups."
    if not outcome.samples:
        return f"{_what(drawn, outcome, proposal)} With so few distinct rows, only its silhouette was judged."
    place = "came first" if rank == 1 else f"is number {rank}"
    tried = f"It {place} of {counted(len(outcome.proposals), 'grouping')} tried."
    return " ".join(
        filter(None, (_what(drawn, outcome, proposal), tried, _support(entry), _rival(drawn, outcome, rank)))
    )


def _what(drawn: Drawn, outcome: Outcome, proposal: Proposal) -> str:
    seen = _seen(drawn, outcome.views[proposal.view])
    if proposal.grouping == "braycurtis":
        return (
            "Auto used Ward's method with the Bray-Curtis distance, which suits amounts that are often nil."
        )
    if proposal.grouping == "consensus":
        return f"Auto took the grouping that its methods agree on, looking at {seen}."
    return f"Auto used {_HOW[proposal.grouping.partition('-')[0]]} on {seen}."


def _seen(drawn: Drawn, view: View) -> str:
    layout, lens = drawn.layout, view.lens
    if drawn.space.lines is not None:
        return "a map of the rows that keeps their distances"
    axes = f"the {lens.axes.shape[1]} main axes of " * bool(lens.axes.size)
    if view.name == "variable":
        return f"{axes}the {len(view.places):,} most variable columns"
    if view.name == "shares":
        return "what each row is made of: the logs of its amounts, whatever their total"
    if axes:
        return f"{axes}all the columns"
    columns = "all the columns"
    if drawn.space.degrees is not None:
        return "the places"
    if len(view.places) < len(layout.coordinates):
        columns = f"the measurements alone ({_names(drawn, view.places)})"
    if len(logged := view.places[np.isfinite(lens.shifts)]):
        return f"{columns}, with logs of {_names(drawn, logged, 'skewed column')}"
    return f"{columns}, with far-out values drawn in" if view.name == "logs" else columns


def _names(drawn: Drawn, places: np.ndarray, noun: str = "column") -> str:
    sources, columns = np.unique(drawn.layout.sources[places]), drawn.space.columns
    if columns is None or sources[0] < 0 or len(sources) > _MOST_NAMED:
        return counted(len(places), noun)
    return listed([columns.names[source] for source in sources])


def _support(entry: Entry) -> str:
    agreement = entry.criteria["Agreement"] or 0
    if agreement >= 0.75:
        return "Most other methods found nearly the same clusters."
    if agreement >= AGREED:
        return "Other methods found similar clusters, but placed some rows differently."
    return "Other methods divided the rows differently, so this choice is less sure."


def _rival(drawn: Drawn, outcome: Outcome, rank: int) -> str:
    winner, *others = outcome.entries
    rival = next((other for other in others if other.proposal.k != winner.proposal.k), None)
    if (
        rank > 1
        or rival is None
        or (winner.criteria["Score"] or 0) - (rival.criteria["Score"] or 0) > _CLOSE_SCORES
    ):
        return ""
    other = rival.proposal.k + len(drawn.far.balls)
    return f"The number of clusters is a close call: {other} would do nearly as well."
