"""An ensemble of only the stable clusters, combined by extended evidence accumulation."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from engine.algorithms.ensemble.member_set import assemble_panel
from engine.algorithms.ensemble.result import by_extended_evidence, guided_consensus
from engine.algorithms.ensemble.selection import best, covering
from engine.declaration import Parameter, Settings
from engine.distances.space import Space
from engine.errors import InputError
from engine.methods import citations
from engine.methods.ensemble_parameters import ensemble_method
from engine.results import Frames
from engine.support.notes import Note


def run(
    space: Space, *, measure: str, share: float, count: int | None, threshold: float | None, **settings: Any
) -> Frames:
    if count is not None and threshold is not None:
        raise InputError("Set either the number of clusters to keep or the least stability, not both.")
    panel = yield from assemble_panel(space, settings)
    stability, allowed = panel.overlaps.stability(measure), panel.labelled
    if threshold is None:
        stable = best(np.where(allowed, stability, -1), count or math.ceil(share * allowed.sum() - 1e-9))
    else:
        stable = stability >= threshold - 1e-12
    stable &= allowed
    kept = covering(panel.votes, stable, stability, allowed)
    ensemble = replace(
        panel.ensemble(panel.overlaps.by_member(kept.astype(np.float64)) > 0),
        cluster_weights=stability,
        cluster_kept=kept,
        weight_name="Stability",
    )
    # Stable clusters are mostly small, so their own tree lives longest at far too many clusters.
    result = yield from guided_consensus(panel, ensemble, by_extended_evidence, settings, allowed)
    note = f"{stable.sum():,} of the members' {allowed.sum():,} clusters were kept as stable"
    if added := kept.sum() - stable.sum():
        note += f", and {added:,} more so that every row is in one"
    return replace(
        result, notes=(*result.notes, Note(f"{note}.", "clusters_kept", values={"kept": int(kept.sum())}))
    )


def _consensus(settings: Settings) -> str:
    return (
        "After Alizadeh, Minaei-Bidgoli and Parvin (2014), the most stable clusters by "
        f"{settings['measure'].upper()} were kept, and combined by extended evidence accumulation and "
        "average linkage. The formulas are this program's reconstruction."
    )


METHOD = ensemble_method(
    Parameter(
        name="measure",
        label="Stability measure",
        help="How a cluster is compared with the other members.",
        kind="choice",
        default="apmm",
        choices={"apmm": "APMM", "max": "MAX", "nmi": "NMI"},
    ),
    Parameter(
        name="share",
        label="Share of clusters to keep",
        help="The most stable are kept. It is used unless a number or a least stability is set.",
        kind="float",
        default=0.5,
        above_minimum=True,
        maximum=1,
    ),
    Parameter(
        name="count",
        label="Number of clusters to keep",
        help="Keeps this many of the members' clusters, in place of a share.",
        kind="int",
        minimum=1,
        maximum=10**7,
        unset="By share",
        advanced=True,
    ),
    Parameter(
        name="threshold",
        label="Least stability",
        help="Keeps every cluster that is at least this stable, in place of a share.",
        kind="float",
        maximum=1,
        unset="By share",
        advanced=True,
    ),
    name="stability",
    label="Stable clusters ensemble",
    summary="Keeps only the clusters that come up again and again; for data that is clear only in parts.",
    explanation="It clusters the rows many times, and scores each single cluster by how well the other "
    "results repeat it. Only the most stable clusters vote on which rows belong together, and a "
    "tree built on their votes is cut into clusters.",
    citation=citations.cited(
        citations.ALIZADEH_STABILITY, "The formulas are reconstructed from the paper's outline."
    ),
    run=run,
    consensus=_consensus,
    weighing=by_extended_evidence,
)
