"""Consensus by cutting a graph of the rows and the members' clusters."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.algorithms.ensemble.graph_cuts import (
    graph_consensus,
    meta_cluster_cut,
    similarity_cut,
    transfer_cut,
)
from engine.algorithms.ensemble.member_set import assemble_panel
from engine.declaration import Parameter, Settings
from engine.distances.space import Space
from engine.methods import citations
from engine.methods.ensemble_parameters import THETA, ensemble_method
from engine.results import Frames

_CUTS = {"lwgp": transfer_cut, "hbgf": transfer_cut, "cspa": similarity_cut, "mcla": meta_cluster_cut}


def run(space: Space, *, function: str, theta: float, **settings: Any) -> Frames:
    panel = yield from assemble_panel(space, settings)
    ensemble, weights = panel.ensemble(), panel.labelled.astype(np.float64)
    if function == "lwgp":
        dependability = panel.overlaps.exponential_weights(theta)
        ensemble = replace(ensemble, cluster_weights=dependability, weight_name="Dependability")
        weights *= dependability
    return (yield from graph_consensus(panel, ensemble, weights, _CUTS[function], settings))


def _consensus(settings: Settings) -> str:
    spectral = "with a spectral cut in place of its METIS partitioning, so clusters may differ in size"
    function = {
        "lwgp": (
            "locally weighted graph partitioning (Huang, Wang and Lai 2018), with theta = "
            f"{settings['theta']:g}"
        ),
        "hbgf": "a spectral cut of the graph of rows and clusters (HBGF; Fern and Brodley 2004)",
        "cspa": f"CSPA (Strehl and Ghosh 2002), {spectral}",
        "mcla": f"MCLA (Strehl and Ghosh 2002), {spectral}",
    }
    return f"They were combined by {function[settings['function']]}."


METHOD = ensemble_method(
    Parameter(
        name="function",
        label="Graph",
        help="Which graph is cut: rows with their clusters, rows with rows, or clusters with clusters.",
        kind="choice",
        default="lwgp",
        choices={
            "lwgp": "Rows and weighted clusters (LWGP)",
            "hbgf": "Rows and clusters (HBGF)",
            "cspa": "Rows (CSPA)",
            "mcla": "Clusters (MCLA)",
        },
    ),
    replace(THETA, only_when=("function", ("lwgp",))),
    name="graph",
    label="Graph ensemble",
    summary="Combines many clusterings by cutting a graph of them; good when clusters are of similar size.",
    explanation="It clusters the rows many times, and builds a graph that links rows with the clusters that "
    "hold them. Cutting this graph at its weakest links gives the result. It has no tree, and "
    "rarely leaves tiny stray clusters.",
    citation=citations.cited(
        citations.STREHL,
        citations.FERN,
        citations.HUANG,
        "CSPA and MCLA are cut spectrally here, not by METIS.",
    ),
    run=run,
    consensus=_consensus,
)
