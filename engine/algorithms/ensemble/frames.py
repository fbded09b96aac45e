"""What the window draws of an ensemble, worked out on few enough rows to be quick at any size."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from engine.algorithms.ensemble.coassociation import Association, grouping
from engine.algorithms.ensemble.consensus import build_tree
from engine.algorithms.ensemble.overlaps import diversity_of, measure_overlaps
from engine.algorithms.ensemble.votes import MEMBERS_DONE, gather_votes
from engine.algorithms.hierarchy.linkage_matrix import tree_layout
from engine.measures.agreement import nmi
from engine.results import Ensemble, Frame, Result, Snapshot
from engine.support.arrays import Array, Floats, Ints, Labels
from engine.support.labels import by_falling_size
from engine.support.sampling import order_by_label, sample_rows

_PIXELS = 256
_IMAGE_ROWS = 16 * _PIXELS
_SKETCH_ROWS = 768
_QUALITY_ROWS = 20_000


def member_frames(
    members: Array, names: tuple[str, ...], first: int, size: int, k: int | None
) -> Iterator[Frame]:
    """A frame for each member from `first` on. They share one sketch of the consensus so far."""
    sketch = cache(partial(sketched, Ensemble(members=members, member_names=names), k))

    def snapshot(index: int) -> Snapshot:
        return Snapshot(labels=members[index].astype(np.int32), ensemble=sketch())

    for index in range(first, len(members)):
        message = f"Member {index + 1} of {size}: {names[index]}"
        yield Frame(message, MEMBERS_DONE * (index + 1) / size, partial(snapshot, index))


def coassociation_image(association: Association, patterns: Array) -> Floats:
    """The mean co-association between stretches of rows, given the pattern of each row in turn."""
    shown = association.among(patterns[sample_rows(len(patterns), _IMAGE_ROWS)])
    count = shown.indicator.shape[0]
    pixel = np.arange(count) * min(count, _PIXELS) // count
    means = grouping(pixel, 1 / np.bincount(pixel)[pixel]) @ shown.indicator
    return np.asarray(np.clip((means @ shown.coupling @ means.T).toarray(), 0, 1))


def rows_in_image(result: Result) -> Ints:
    """By cluster, and within one as the tree has them, or else by falling membership."""
    labels = result.labels
    if result.linkage is not None:
        return rows_by_cluster(labels, rows_by_leaf(result.linkage, result.leaf_of_row))
    if result.memberships is None:
        return rows_by_cluster(labels, np.arange(len(labels)))
    return rows_by_cluster(labels, np.argsort(-result.memberships[np.arange(len(labels)), labels]))


def rows_by_cluster(labels: Labels, within: Ints) -> Ints:
    """The rows in the order in which the result numbers the clusters, and in each as in `within`."""
    rank = np.argsort(by_falling_size(labels, int(labels.max()) + 1))
    return within[order_by_label(rank[labels[within]])]


def rows_by_leaf(linkage: Floats, leaf_of_row: Labels | None) -> Ints:
    order, x, _ = tree_layout(linkage, len(linkage) + 1)
    return order if leaf_of_row is None else np.argsort(x[leaf_of_row])


def member_quality(members: Array, labels: Labels) -> Floats:
    """Each member's agreement (NMI) with the consensus."""
    rows = sample_rows(len(labels), _QUALITY_ROWS)
    consensus = labels[rows]
    return np.array([nmi(member[rows], consensus, "geometric") for member in members])


def sketched(ensemble: Ensemble, k: int | None = None) -> Ensemble:
    """The ensemble with a rough image, quality and diversity, from the plain consensus of a few rows."""
    votes = gather_votes(ensemble.members[:, sample_rows(ensemble.members.shape[1], _SKETCH_ROWS)])
    tree = build_tree(votes, votes.association())
    labels = tree.cut(k or tree.longest_lived())
    rows = rows_by_cluster(labels, rows_by_leaf(tree.linkage, tree.leaf_of_row))
    return replace(
        ensemble,
        quality=member_quality(votes.members, labels),
        diversity=diversity_of(measure_overlaps(votes).member_nmi()),
        coassociation=coassociation_image(tree.association, votes.pattern_of_row[rows]),
    )
