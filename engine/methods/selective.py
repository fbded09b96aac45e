"""A weighted ensemble of the members that are both near a good reference and unlike the others."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from engine.algorithms.ensemble.graph_cuts import graph_consensus, similarity_cut
from engine.algorithms.ensemble.member_set import assemble_panel
from engine.algorithms.ensemble.own_partitions import MOST_MEMBERS
from engine.algorithms.ensemble.selection import best, best_first
from engine.declaration import Parameter, Settings
from engine.distances.space import Space
from engine.measures.geometry import Geometry
from engine.methods import citations
from engine.methods.ensemble_parameters import ensemble_method
from engine.results import Frames
from engine.support.arrays import Array, Floats
from engine.support.notes import Note
from engine.support.sampling import sample_rows
from engine.support.threads import map_tasks

_SCORED_ROWS = 100_000


def run(space: Space, *, keep: int | None, balance: float, **settings: Any) -> Frames:
    panel = yield from assemble_panel(space, settings)
    matrix = space.vectors
    diversity = panel.diversity
    if matrix.shape[1]:
        rows = sample_rows(len(matrix), _SCORED_ROWS)
        scored = matrix[rows]
        reference = int(np.argmin(map_tasks(lambda labels: _looseness(scored, labels), panel.labels(rows))))
        reason = "its clusters are the tightest for their distance apart"
    else:
        reference = int(best_first(-diversity)[0])
        reason = "it agrees most with the others, and there are no features to judge by"
    quality = panel.overlaps.member_nmi()[reference]
    fitness = np.maximum(balance * quality + (1 - balance) * diversity, 1e-12)
    kept = best(fitness, keep or math.ceil(len(fitness) / 2))
    ensemble = panel.ensemble(kept)
    shares = fitness[panel.votes.member_of_cluster] / fitness[kept].sum() * np.asarray(ensemble.cluster_kept)
    ensemble = replace(ensemble, cluster_weights=shares, weight_name="Member's weight")
    result = yield from graph_consensus(panel, ensemble, shares, similarity_cut, settings)
    assert result.ensemble is not None
    note = (
        f"{kept.sum()} of {len(kept)} members were kept. The reference is member {reference + 1}: {reason}."
    )
    note = Note(note, "members_kept", values={"kept": int(kept.sum()), "reference": reference + 1})
    return replace(result, ensemble=replace(result.ensemble, quality=quality), notes=(*result.notes, note))


def _looseness(matrix: Floats, labels: Array) -> float:
    """The mean squared distance to the own centre over the smallest squared distance between centres."""
    geometry = Geometry(matrix, labels)
    gap = geometry.centre_extremes[0] if geometry.divided else 0.0
    return geometry.within / geometry.row_count / gap / gap if gap > 0 else math.inf


def _consensus(settings: Settings) -> str:
    return (
        "Following the steps of Liu and Fan (2012), members were selected and weighted by their agreement "
        f"with a reference and their diversity (lambda = {settings['balance']:g}), and combined by a "
        "spectral form of CSPA (Strehl and Ghosh 2002). The formulas are this program's reconstruction."
    )


METHOD = ensemble_method(
    Parameter(
        name="keep",
        label="Members to keep",
        help="How many of the members take part in the consensus.",
        kind="int",
        minimum=1,
        maximum=MOST_MEMBERS,
        unset="Half",
    ),
    Parameter(
        name="balance",
        label="Quality against diversity (lambda)",
        help="At 1 members are chosen only for quality, and at 0 only for being unlike the others.",
        kind="float",
        default=0.5,
        maximum=1,
        advanced=True,
    ),
    name="selective",
    label="Selective ensemble",
    summary="Combines only the clusterings that are both good and varied; for when many of them are poor.",
    explanation="It clusters the rows many times and takes the most compact result as a reference. Results "
    "that are close to the reference, yet unlike the rest, are kept and weighted. The graph of "
    "their votes is then cut into clusters.",
    citation=citations.cited(
        citations.LIU, citations.STREHL, "The formulas are reconstructed from the paper's outline."
    ),
    run=run,
    consensus=_consensus,
)
