"""Frames for data so small that the scan is over at once: its clusters, spreading from their middles."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from engine.results import NOISE, PENDING, Frame, Snapshot
from engine.support.arrays import Floats, Ints

_FRAME_COUNT = 30


def growth_frames(points: Floats, found: Snapshot, progress: float) -> Iterator[Frame]:
    """Reveal the clustered rows of `found`, with the bar moving on from `progress`."""
    clustered = int(np.count_nonzero(found.labels != NOISE))
    order = cache(lambda: _outward_order(points, found))

    def snapshot(count: int) -> Snapshot:
        labels, rows = np.full(len(points), PENDING, np.int32), order()[:count]
        labels[rows] = found.labels[rows]
        return Snapshot(labels=labels, core=np.logical_and(labels >= 0, np.asarray(found.core)))

    steps = min(_FRAME_COUNT, clustered)
    for step in range(1, steps + 1):
        count = clustered * step // steps
        message = f"Growing clusters: {count:,} of {len(points):,} rows"
        yield Frame(message, progress + (1 - progress) * step / steps, partial(snapshot, count))


def _outward_order(points: Floats, found: Snapshot) -> Ints:
    """The clustered rows, by their distance from the row nearest to their cluster's mean."""
    from engine.distances.centres import cluster_means

    rows = np.flatnonzero(found.labels != NOISE)
    members, labels = points[rows], found.labels[rows]
    means = cluster_means(members, labels, found.cluster_count)
    inwards = np.argsort(np.linalg.norm(members - means[labels], axis=1))
    seeds = inwards[np.unique(labels[inwards], return_index=True)[1]]
    return rows[np.argsort(np.linalg.norm(members - members[seeds[labels]], axis=1))]
