"""Evidence accumulation: rows belong together as often as the members put them together."""

from typing import Any

from engine.algorithms.ensemble.member_set import assemble_panel
from engine.algorithms.ensemble.result import after_cut, equally, tree_consensus
from engine.declaration import Method, Parameter
from engine.methods.ensemble_parameters import LIGHTER, ensemble_memory, ensemble_parameters
from engine.results import Frames
from engine.support.arrays import Floats


def run(matrix: Floats, *, linkage: str, **settings: Any) -> Frames:
    panel = yield from assemble_panel(matrix, settings)
    return (yield from tree_consensus(panel, panel.ensemble(), equally, settings["k"], linkage))


METHOD = Method(
    name="evidence",
    label="Evidence accumulation",
    summary="Lets many clusterings vote on which rows belong together; finds clusters that are not round.",
    explanation="It clusters the rows many times; each result is a member. Two rows are as alike as the "
    "share of members that put them together, and a tree built on that likeness is cut into "
    "clusters.",
    citation="Fred and Jain (2005). Combining multiple clusterings using evidence accumulation.",
    parameters=ensemble_parameters(
        Parameter(
            name="linkage",
            label="Linkage",
            help="Average suits most data. Single follows long, thin clusters, but stray rows mislead it.",
            kind="choice",
            default="average",
            choices={"average": "Average", "single": "Single"},
        ),
        algorithms="mixed",  # with k-means members alone, its automatic k does worse than plain k-means
    ),
    run=run,
    memory=ensemble_memory,
    lighter=LIGHTER,
    after_cut=after_cut(equally),
)
