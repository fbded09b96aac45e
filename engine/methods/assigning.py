"""Ways for new rows to join the clusters of a result, which several methods share."""

import numpy as np

from engine.distances.space import Space
from engine.results import NOISE, Result

_VOTERS = 5


def by_neighbours(space: Space, result: Result, new: Space) -> tuple[Result, str]:
    """Votes fall off with the square of distance, so a copy of an original row gets that row's label."""
    nearest, distances = space.neighbours(min(_VOTERS, len(space)), new)
    voters = result.labels[nearest]
    weights = np.divide(distances[:, :1], distances, out=np.ones_like(distances), where=distances > 0) ** 2
    support = np.column_stack([(weights * (voters == voter[:, None])).sum(axis=1) for voter in voters.T])
    labels = voters[np.arange(len(new)), support.argmax(axis=1)]
    confidence = np.where(labels == NOISE, 0.0, support.max(axis=1) / weights.sum(axis=1))
    noise = ", or became noise if they are noise" if (result.labels == NOISE).any() else ""
    return Result(labels=labels, confidence=confidence), f"each joined the cluster of its nearest rows{noise}"
