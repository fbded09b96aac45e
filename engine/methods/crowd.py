"""Wisdom of crowds: evidence accumulation over members that are independent, diverse and of many kinds."""

from typing import Any

import numpy as np

from engine.algorithms.ensemble.crowd import Thresholds, gather_crowd, sift_partitions
from engine.algorithms.ensemble.member_set import assemble_panel, reused
from engine.algorithms.ensemble.members import plan_members
from engine.algorithms.ensemble.result import after_cut, equally, guided_consensus
from engine.algorithms.kmeans.quick_k import quick_k
from engine.declaration import Method, Parameter
from engine.methods.ensemble_parameters import LIGHTER, ensemble_memory, ensemble_parameters
from engine.results import Frames
from engine.support.arrays import Floats


def run(matrix: Floats, *, independence: float, diversity: float, **settings: Any) -> Frames:
    k, thresholds = settings["k"], Thresholds(independence, diversity)
    if settings["members"] is None:
        expected = k or quick_k(matrix, settings["seed"])
        plan = plan_members(len(matrix), settings, (expected, 2 * expected))
        panel = yield from reused(
            [matrix], (plan, thresholds), lambda: gather_crowd(matrix, plan, thresholds, k)
        )
    else:
        panel = sift_partitions((yield from assemble_panel(matrix, settings)), thresholds)
    ensemble = panel.ensemble(panel.admitted)
    return (yield from guided_consensus(panel, ensemble, equally, k, np.asarray(ensemble.cluster_kept)))


_PARAMETERS = ensemble_parameters(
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
    algorithms="mixed",
)

METHOD = Method(
    name="crowd",
    label="Wisdom of crowds",
    summary="Combines several different methods, admitting only those that add a new opinion.",
    explanation="It tries clusterings by several methods, and admits one to the crowd only if it was made "
    "independently and differs from those already there. The crowd then votes on which rows "
    "belong together.",
    citation="After Alizadeh, Yousefnezhad and Minaei-Bidgoli (2015)",
    parameters=_PARAMETERS,
    run=run,
    memory=lambda rows, columns, settings: 3 * ensemble_memory(rows, columns, settings) // 2,
    lighter=LIGHTER,
    after_cut=after_cut(equally),
)
