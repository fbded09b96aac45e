"""Reduction to the leading principal components."""

from dataclasses import dataclass

import numpy as np

from engine.distances.pca import Components, leading_components
from engine.jobs import report_progress
from engine.support.arrays import Floats
from engine.support.threads import serial_blas


@dataclass(frozen=True, eq=False)
class Reduction:
    centre: Floats
    axes: Floats
    """Features x components."""
    share: float
    """Of the variance that is kept."""

    @classmethod
    def fit(cls, matrix: Floats, count: int) -> "Reduction":
        report_progress("Finding the principal components", 0.5)
        rows, width = matrix.shape
        unit = np.ldexp(0.5, np.frexp(max(matrix.max(), -matrix.min()))[1])  # keeps the squares finite
        with serial_blas():
            found = leading_components(matrix / unit, min(count, width, max(1, rows - 1)))
        return cls(found.origin * unit, found.axes, min(1.0, float(found.shares.sum())) or 1.0)

    def apply(self, matrix: Floats) -> Floats:
        with serial_blas():
            return Components(self.centre, self.axes, np.empty(0)).place(matrix)
