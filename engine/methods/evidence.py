"""Evidence accumulation: rows belong together as often as the members put them together."""

from dataclasses import replace
from typing import Any

from engine.algorithms.ensemble.member_set import assemble_panel
from engine.algorithms.ensemble.result import equally, tree_consensus
from engine.declaration import Parameter, Settings
from engine.distances.space import Space
from engine.methods import citations
from engine.methods.ensemble_parameters import ensemble_method
from engine.results import Frames


def run(space: Space, *, linkage: str, **settings: Any) -> Frames:
    panel = yield from assemble_panel(space, settings)
    # Single link is asked for by those who want its chains and their stray ends as they are.
    kept = {"keep_strays": settings["keep_strays"] or linkage == "single"}
    result = yield from tree_consensus(panel, panel.ensemble(), equally, settings | kept, linkage)
    return replace(result, settings={**result.settings, **kept})


def _consensus(settings: Settings) -> str:
    return (
        f"They were combined by evidence accumulation (Fred and Jain 2005): {settings['linkage']} "
        "linkage on the share of members that put two rows together."
    )


METHOD = ensemble_method(
    Parameter(
        name="linkage",
        label="Linkage",
        help="Average suits most data. Single follows long, thin clusters, but stray rows mislead it.",
        kind="choice",
        default="average",
        choices={"average": "Average", "single": "Single"},
    ),
    name="evidence",
    label="Evidence accumulation",
    summary="Lets many clusterings vote on which rows belong together; finds clusters that are not round.",
    explanation="It clusters the rows many times; each result is a member. Two rows are as alike as the "
    "share of members that put them together, and a tree built on that likeness is cut into "
    "clusters.",
    citation=citations.cited(citations.FRED),
    run=run,
    consensus=_consensus,
    weighing=equally,
    varied=True,  # with k-means members alone, its automatic k does worse than plain k-means
)
