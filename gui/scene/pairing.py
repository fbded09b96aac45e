"""Two runs side by side."""

from dataclasses import dataclass, replace

import numpy as np

from engine.analysis.comparison import Comparison, agreement_matrix, compare
from engine.analysis.run import Run
from engine.results import PENDING
from engine.support.arrays import Floats
from gui.scene.colours import inherited_colours, run_colours
from gui.scene.picture import Picture

_MOST_RUNS = 20


@dataclass(frozen=True, eq=False)
class Pairing:
    run: Run
    other: Run
    comparison: Comparison
    other_picture: Picture
    """The other run's clusters on the rows of this one, in matched colours."""
    latest_runs: tuple[Run, ...]
    agreement: Floats

    def in_grey(self) -> "Pairing":
        return replace(self, other_picture=self.other_picture.in_grey())


def pairing_of(run: Run, other: Run, runs: tuple[Run, ...]) -> Pairing:
    comparison = compare(run, other)
    labels = np.full(len(run.result.labels), PENDING, np.int32)
    labels[comparison.shared_rows] = other.result.labels[comparison.other_shared_rows]
    colours = inherited_colours(comparison.slots.tolist(), run_colours(run))
    picture = Picture(run.dataset, labels, colours, other.names)
    latest = runs[-_MOST_RUNS:]
    return Pairing(run, other, comparison, picture, latest, agreement_matrix(latest))
