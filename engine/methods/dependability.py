"""Evidence accumulation in which a cluster counts for less the more the other members split it."""

from dataclasses import replace
from typing import Any

from engine.algorithms.ensemble.consensus import lifetime_power
from engine.algorithms.ensemble.member_set import assemble_panel
from engine.algorithms.ensemble.result import after_cut, by_weight, tree_consensus
from engine.declaration import Method, Parameter
from engine.methods.ensemble_parameters import LIGHTER, THETA, ensemble_memory, ensemble_parameters
from engine.results import Frames
from engine.support.arrays import Floats


def run(matrix: Floats, *, weights: str, theta: float, **settings: Any) -> Frames:
    panel = yield from assemble_panel(matrix, settings)
    if weights == "exponential":
        values, power = panel.overlaps.exponential_weights(theta), lifetime_power(theta)
    else:
        values, power = panel.overlaps.normalised_weights(), 1.0
    ensemble = replace(panel.ensemble(), cluster_weights=values, weight_name="Dependability")
    return (yield from tree_consensus(panel, ensemble, by_weight, settings["k"], power=power))


METHOD = Method(
    name="dependability",
    label="Dependability ensemble",
    summary="Combines many clusterings and trusts the clusters they agree on; the first ensemble to try.",
    explanation="It clusters the rows many times; each result is a member. A member's cluster is dependable "
    "if the other members leave it whole. Two rows are alike if dependable clusters hold them "
    "both, and a tree built on that likeness is cut into clusters.",
    citation="Najafi, Parvin, Mirzaie, Nejatian and Rezaie (2020). Dependability-based cluster weighting in "
    "clustering ensemble; Huang, Wang and Lai (2018). Locally weighted ensemble clustering.",
    parameters=ensemble_parameters(
        Parameter(
            name="weights",
            label="Weighting",
            help="Exponential weights favour dependable clusters strongly, normalised weights only a little.",
            kind="choice",
            default="exponential",
            choices={"exponential": "Exponential", "normalised": "Normalised"},
        ),
        replace(THETA, only_when=("weights", ("exponential",))),
    ),
    run=run,
    memory=ensemble_memory,
    lighter=LIGHTER,
    after_cut=after_cut(by_weight),
)
