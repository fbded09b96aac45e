"""Evidence accumulation in which a cluster counts for less the more the other members split it."""

from dataclasses import replace
from typing import Any

from engine.algorithms.ensemble.consensus import lifetime_power
from engine.algorithms.ensemble.member_set import assemble_panel
from engine.algorithms.ensemble.result import by_weight, tree_consensus
from engine.declaration import Parameter, Settings
from engine.distances.space import Space
from engine.methods import citations
from engine.methods.ensemble_parameters import THETA, ensemble_method
from engine.results import Frames


def run(space: Space, *, weights: str, theta: float, **settings: Any) -> Frames:
    panel = yield from assemble_panel(space, settings)
    if weights == "exponential":
        values, power = panel.overlaps.exponential_weights(theta), lifetime_power(theta)
    else:
        values, power = panel.overlaps.normalised_weights(), 1.0
    ensemble = replace(panel.ensemble(), cluster_weights=values, weight_name="Dependability")
    return (yield from tree_consensus(panel, ensemble, by_weight, settings, power=power))


def _consensus(settings: Settings) -> str:
    weights = (
        f"the exponential weights of Huang, Wang and Lai (2018), with theta = {settings['theta']:g}"
        if settings["weights"] == "exponential"
        else "normalised entropy weights, a formula that this program reconstructed"
    )
    return (
        f"Following the outline of Najafi and others (2020), each cluster was weighted by its dependability: "
        f"{weights}. Average linkage then cut the weighted co-associations."
    )


METHOD = ensemble_method(
    Parameter(
        name="weights",
        label="Weighting",
        help="Exponential weights favour dependable clusters strongly, normalised weights only a little.",
        kind="choice",
        default="exponential",
        choices={"exponential": "Exponential", "normalised": "Normalised"},
    ),
    replace(THETA, only_when=("weights", ("exponential",))),
    name="dependability",
    label="Dependability ensemble",
    summary="Combines many clusterings and trusts the clusters they agree on; the first ensemble to try.",
    explanation="It clusters the rows many times; each result is a member. A member's cluster is dependable "
    "if the other members leave it whole. Two rows are alike if dependable clusters hold them "
    "both, and a tree built on that likeness is cut into clusters.",
    citation=citations.cited(
        citations.NAJAFI,
        citations.HUANG,
        "The exponential weights are Huang's; the normalised ones are reconstructed.",
    ),
    run=run,
    consensus=_consensus,
    weighing=by_weight,
)
