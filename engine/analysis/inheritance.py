"""Clusters that return in a later run keep their id, name and colour."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.analysis.comparison import shared_rows
from engine.analysis.palette import default_colour, settled_colours
from engine.analysis.run import Cluster, Run
from engine.measures.agreement import overlap

_RETURNED = 0.75
"""The Jaccard index at which Hennig (2007) counts a cluster as recovered."""


def inherit(run: Run, *earlier: Run | None) -> Run:
    """The first of `earlier` that holds a cluster gives it; after the first, only styled runs are searched.

    A cluster that the user never named or coloured takes the colour of its number, so that a run looks the
    same whatever came before it.
    """
    found: dict[int, Cluster] = {}
    for place, other in enumerate(dict.fromkeys(filter(None, earlier))):
        if place and not (any(other.names) or any(other.colours)):
            continue
        ids, names = {each.id for each in found.values()}, {each.name for each in found.values()} - {""}
        for label, old_label in _returning(run, other):
            old = other.clusters[old_label]
            if label not in found and old.id not in ids and old.name not in names:
                found[label] = as_shown(other, old_label) if old.name else old
    return with_clusters(run, [found.get(label, cluster) for label, cluster in enumerate(run.clusters)])


def as_shown(run: Run, label: int) -> Cluster:
    """The cluster with its colour spelt out, so that it keeps that under another number."""
    return replace(run.clusters[label], colour=run.clusters[label].colour or default_colour(label))


def with_clusters(run: Run, clusters: Sequence[Cluster]) -> Run:
    """Clusters without a colour get one that no other has."""
    pairs = zip(clusters, settled_colours([cluster.colour for cluster in clusters]), strict=True)
    return replace(run, clusters=tuple(replace(cluster, colour=colour) for cluster, colour in pairs))


def _returning(run: Run, earlier: Run) -> Iterator[tuple[int, int]]:
    rows, earlier_rows = shared_rows(run, earlier)
    if not len(rows):
        return
    cells = overlap(run.result.labels[rows], earlier.result.labels[earlier_rows])
    union = cells.first_sizes[cells.first] + cells.second_sizes[cells.second] - cells.counts
    new, old = cells.first_labels[cells.first], cells.second_labels[cells.second]
    returned = (cells.counts >= _RETURNED * union) & (new >= 0) & (old >= 0)
    yield from zip(new[returned].tolist(), old[returned].tolist(), strict=True)
