"""Principal coordinates (Gower 1966): positions whose straight distances come closest to given ones."""

from collections.abc import Callable

import numpy as np

from engine.support.arrays import Floats

LANDMARKS = 1_000
"""The axes are found on this many rows, and the others are placed by their distances to those."""

_NEGLIGIBLE = 1e-9


def principal_axes(square: Floats, most: int) -> tuple[Callable[[Floats], Floats], Floats]:
    """A function from distances to these rows to coordinates, and the share of the spread on each axis."""
    unit = float(square.max()) or 1.0
    squares = np.square(square / unit)
    means = squares.mean(axis=0)
    values, vectors = np.linalg.eigh((means + means[:, None] - means.mean() - squares) / 2)
    values, vectors = values[::-1], vectors[:, ::-1]
    count = min(most, int((values > _NEGLIGIBLE * values[0]).sum()))
    if not count:
        return lambda distances: np.zeros((len(distances), 1)), np.zeros(1)
    axes = vectors[:, :count] / np.sqrt(values[:count])
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(count)])
    shares = values[:count] / values[values > 0].sum()
    return lambda distances: (means - np.square(distances / unit)) @ axes * (unit / 2), shares
