"""Exact silhouettes."""

import numpy as np

from engine.arrays import Floats, Ints, Labels
from engine.kernels.centres import _squared


def silhouette_values(matrix: Floats, labels: Labels, rows: Ints | None = None) -> Floats:
    rows = np.arange(len(matrix)) if rows is None else rows
    sizes = np.bincount(labels)
    values = np.zeros(len(rows))
    for place, row in enumerate(rows):
        sums = np.bincount(labels, np.sqrt(_squared(matrix[row : row + 1], matrix)[0]))
        own = labels[row]
        others = (sizes > 0) & (np.arange(len(sizes)) != own)
        if sizes[own] > 1 and others.any():
            inside, outside = sums[own] / (sizes[own] - 1), (sums[others] / sizes[others]).min()
            values[place] = (outside - inside) / (max(inside, outside) or 1)
    return values
