"""Fuzzy memberships."""

import numpy as np

from engine.arrays import Floats
from engine.kernels.centres import _squared


def fuzzy_memberships(matrix: Floats, centers: Floats, m: float) -> Floats:
    squared = _squared(matrix, centers) + 1e-300
    weights = (squared.min(axis=1, keepdims=True) / squared) ** (1 / (m - 1))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
