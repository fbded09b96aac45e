"""Wisdom of crowds: evidence accumulation over members that are independent, diverse and of many kinds."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.algorithms.ensemble.crowd import Thresholds, gather_crowd, sift_partitions
from engine.algorithms.ensemble.member_set import assemble_panel, reused_for
from engine.algorithms.ensemble.members import member_space, plan_members
from engine.algorithms.ensemble.result import by_voices, guided_consensus
from engine.algorithms.kmeans.quick_k import quick_k
from engine.declaration import Parameter, Settings
from engine.distances.space import Space
from engine.methods import citations
from engine.methods.ensemble_parameters import ensemble_method
from engine.results import Frames


def run(space: Space, *, independence: float, diversity: float, **settings: Any) -> Frames:
    k, thresholds = settings["k"], Thresholds(independence, diversity)
    if settings["members"] is None:
        space = member_space(space)
        expected = k or quick_k(space.vectors, settings["seed"])
        plan = plan_members(space, settings, (expected, 2 * expected))
        panel = yield from reused_for(
            space, plan, thresholds, lambda: gather_crowd(space, plan, thresholds, k)
        )
    else:
        panel = sift_partitions((yield from assemble_panel(space, settings)), thresholds)
    assert panel.voices is not None
    # A refused partition speaks for the rows that no other labels.
    weights = np.maximum(panel.voices, 1.0)[panel.votes.member_of_cluster]
    ensemble = replace(panel.ensemble(panel.voices > 0), cluster_weights=weights, weight_name="Voices")
    return (
        yield from guided_consensus(panel, ensemble, by_voices, settings, np.asarray(ensemble.cluster_kept))
    )


def _consensus(settings: Settings) -> str:
    return (
        "After Alizadeh, Yousefnezhad and Minaei-Bidgoli (2015), a member was admitted only with an "
        f"independence of {settings['independence']:g} and a diversity of {settings['diversity']:g}, and "
        "those admitted were combined by evidence accumulation (Fred and Jain 2005), each "
        "weighted by the candidates that repeated it. That weighting, and the formulas for independence and "
        "diversity, are this program's reconstruction."
    )


METHOD = ensemble_method(
    Parameter(
        name="independence",
        label="Least independence",
        help="A candidate must have been made this differently from the crowd: by another method or start.",
        kind="float",
        default=0.2,
        maximum=1,
    ),
    Parameter(
        name="diversity",
        label="Least diversity",
        help="A candidate's clusters must differ this much from those of the crowd.",
        kind="float",
        default=0.05,
        maximum=1,
    ),
    name="crowd",
    label="Wisdom of crowds",
    summary="Combines several different methods, admitting only those that add a new opinion.",
    explanation="It tries clusterings by several methods, and admits one to the crowd only if it was made "
    "independently and differs from those already there. The crowd then votes on which rows "
    "belong together.",
    citation=citations.cited(
        citations.ALIZADEH_CROWDS, citations.FRED, "The formulas are reconstructed from the paper's outline."
    ),
    run=run,
    consensus=_consensus,
    weighing=by_voices,
    varied=True,
    heavy=True,
)
