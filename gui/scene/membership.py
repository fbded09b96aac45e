"""The membership heatmap, binned so that its size does not depend on the rows."""

from dataclasses import dataclass

import numpy as np

from engine.results import Snapshot
from engine.support.arrays import Floats, Ints, Labels
from engine.support.sampling import sample_rows

_COLUMNS = 1200
_ROWS_A_COLUMN = 4
_LIVE_ROWS = 5000


@dataclass(frozen=True, eq=False)
class MembershipMap:
    image: Floats
    """Clusters x columns."""
    column_labels: Labels
    order: Ints
    """The rows from left to right: by cluster, surest first. A sample, while a method runs."""


def membership_map(snapshot: Snapshot, all_rows: bool) -> MembershipMap | None:
    memberships, labels = snapshot.memberships, snapshot.labels
    if memberships is None or not memberships.size:
        return None
    rows = sample_rows(len(labels), len(labels) if all_rows else _LIVE_ROWS)
    own = labels[rows]
    order = rows[
        np.argsort(2.0 * np.where(own < 0, memberships.shape[1], own) - memberships[rows, own.clip(0)])
    ]
    columns = min(len(order), _COLUMNS)
    depth = min(_ROWS_A_COLUMN, len(order) // columns)
    shown = order[np.linspace(0, len(order) - 1, columns * depth).round().astype(np.int64)]
    image = memberships[shown].reshape(columns, depth, -1).mean(axis=1).T
    return MembershipMap(image, labels[shown[::depth]], order)
