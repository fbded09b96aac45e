"""The bend in a falling curve."""

from collections.abc import Sequence

import numpy as np


def elbow_k(ks: Sequence[int], errors: Sequence[float | None]) -> int | None:
    """The k whose error lies farthest below the straight line between the ends of the curve."""
    heights = np.array(errors, np.float64)
    drops = np.linspace(heights[0], heights[-1], len(ks)) - heights
    return ks[int(drops.argmax())] if drops.max() > 0 else None
