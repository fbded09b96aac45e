"""The one verdict on a run of any method: `separated`, `overlapping` or `none`."""

from collections.abc import Callable

import numpy as np

from engine.algorithms.auto.structure import KINDS, Evidence, Structure, structure_for
from engine.distances.space import Space
from engine.results import Result
from engine.support.notes import as_notes
from engine.support.threads import serial_blas

__all__ = ["Structure", "structure_of"]


def structure_of(space: Space, result: Result, shared: Callable[[], Evidence] | None = None) -> Structure:
    """Auto has made the same test already, and its answer stands. `shared` saves gathering evidence again."""
    for note in as_notes(result.notes):
        if note.code == "structure" and note == result.verdict and note.values.get("kind") in KINDS:
            return Structure(note.values["kind"], note)
    if np.count_nonzero(np.bincount(result.labels + 1)[1:]) < 2:
        return structure_for("undivided")
    if not space.vectors.shape[1]:
        return structure_for("no features")
    with serial_blas():
        return (shared() if shared else Evidence.of(space)).structure(result.labels)
