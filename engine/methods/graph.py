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
from engine.declaration import Method, Parameter
from engine.methods.ensemble_parameters import LIGHTER, THETA, ensemble_memory, ensemble_parameters
from engine.results import Frames
from engine.support.arrays import Floats

_CUTS = {"lwgp": transfer_cut, "hbgf": transfer_cut, "cspa": similarity_cut, "mcla": meta_cluster_cut}


def run(matrix: Floats, *, function: str, theta: float, **settings: Any) -> Frames:
    panel = yield from assemble_panel(matrix, settings)
    ensemble, weights = panel.ensemble(), panel.labelled.astype(np.float64)
    if function == "lwgp":
        dependability = panel.overlaps.exponential_weights(theta)
        ensemble = replace(ensemble, cluster_weights=dependability, weight_name="Dependability")
        weights *= dependability
    return (
        yield from graph_consensus(panel, ensemble, weights, _CUTS[function], settings["k"], settings["seed"])
    )


METHOD = Method(
    name="graph",
    label="Graph ensemble",
    summary="Combines many clusterings by cutting a graph of them; good when clusters are of similar size.",
    explanation="It clusters the rows many times, and builds a graph that links rows with the clusters that "
    "hold them. Cutting this graph at its weakest links gives the result. It has no tree, and "
    "rarely leaves tiny stray clusters.",
    citation="Strehl and Ghosh (2002). Cluster ensembles: a knowledge reuse framework for combining "
    "multiple partitions; Huang, Wang and Lai (2018). Locally weighted ensemble clustering.",
    parameters=ensemble_parameters(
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
    ),
    run=run,
    memory=ensemble_memory,
    lighter=LIGHTER,
)
