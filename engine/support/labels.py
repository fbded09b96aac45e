"""The order in which a result numbers its clusters."""

import numpy as np

from engine.jobs import check_cancelled
from engine.support.arrays import Ints, Labels


def by_falling_size(labels: Labels, slots: int) -> Ints:
    """The labels below `slots`, largest cluster first; of equal ones, that with the earlier row."""
    check_cancelled()
    sizes = np.bincount(labels + 1, minlength=slots + 1)[1:]
    tie_breaks = np.arange(slots + 1)
    if not np.diff(np.sort(sizes)).all():
        check_cancelled()
        np.minimum.at(tie_breaks, labels, np.arange(-len(labels), 0))  # each cluster's first row
    check_cancelled()
    return np.argsort(tie_breaks[:slots] - sizes * (len(labels) + slots))
