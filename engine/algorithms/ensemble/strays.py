"""Keeping an ensemble from spending a cluster on stray rows, which join the cluster that suits them best."""

from dataclasses import replace

import numpy as np

from engine.algorithms.ensemble.consensus import memberships
from engine.algorithms.ensemble.votes import Votes
from engine.algorithms.hierarchy.linkage_matrix import cut_tree, linkage_from_merges
from engine.results import Result
from engine.support.arrays import Flags, Ints, Labels
from engine.support.notes import Note, Remedy
from engine.support.wording import counted

_SHARE_OF_AVERAGE = 0.03
_MOST_ROWS = 10
"""Any more rows than this, however few of a long table, may be a rare group."""
_LEAST_AVERAGE = 5
_MOST_MOVED = 0.1
"""If the stray rows would be more than this share of all, they are what the table is made of."""


def stray_size(rows: int, k: int) -> int:
    """A cluster of at most this many rows is stray. Where most clusters must be tiny, none is."""
    return 0 if rows < _LEAST_AVERAGE * k else int(np.clip(_SHARE_OF_AVERAGE * rows / k, 1, _MOST_ROWS))


def real_clusters(labels: Labels, k: int) -> Flags:
    return np.bincount(labels) > stray_size(len(labels), k)


def homes_of(votes: Votes, labels: Labels, is_real: Flags) -> Ints:
    """For each cluster, itself if it is real, or else the real one that the members put it with most."""
    real = np.flatnonzero(is_real)
    real = real[np.argsort(-np.bincount(labels)[real], kind="stable")]  # a tie goes to the largest
    place = np.full(len(is_real), len(real), np.int32)
    place[real] = np.arange(len(real))
    strays, support = np.flatnonzero(~is_real[labels]), np.zeros((len(is_real), len(real)))
    np.add.at(support, labels[strays], memberships(votes, votes.association(), place[labels])[strays, :-1])
    return np.where(is_real, np.arange(len(is_real)), real[support.argmax(axis=1)])


def with_strays_noted(result: Result, strays: Flags) -> Result:
    strays = strays if result.unusual is None else strays | result.unusual
    text = (
        f"{counted(int(strays.sum()), 'stray row')} would have taken a cluster of their own, and joined the "
        "cluster that the members put them with most."
    )
    if strays.sum() == 1:
        text = text.replace("their", "its").replace("them", "it")
    note = Note(text, "strays_joined", remedies=[Remedy("Keep them apart", settings={"keep_strays": True})])
    others = (each for each in result.notes if getattr(each, "code", "") != note.code)
    return replace(result, unusual=strays, notes=(*others, note))


def cut_past_strays(result: Result, votes: Votes) -> Result:
    """If a cluster is stray, cut lower until as many are real, and hang the strays just below that cut."""
    k, leaves, linkage = result.cluster_count, result.leaf_count, result.linkage
    if linkage is None or real_clusters(result.labels, k).all():
        return result
    leaf_of_row = np.arange(leaves) if result.leaf_of_row is None else result.leaf_of_row
    sides, sizes = linkage[:, :2].astype(np.int64), np.bincount(leaf_of_row).tolist()
    for one, other in sides.tolist():
        sizes.append(sizes[one] + sizes[other])
    is_large = np.array(sizes) > stray_size(len(leaf_of_row), k)
    gains = is_large[sides].sum(axis=1) - is_large[leaves:]
    enough = np.flatnonzero((1 + np.cumsum(gains[::-1]) == k) & (linkage[::-1, 2] > 0))
    if not len(enough):
        return result
    below = leaves - 2 - int(enough[0])
    fine = cut_tree(linkage, leaves, leaves - below)
    is_real = real_clusters(fine[leaf_of_row], k)
    if (strays := ~is_real[fine[leaf_of_row]]).mean() > _MOST_MOVED:
        return result

    leaf_of_node = np.concatenate([np.arange(leaves), sides[:, 0]])
    while leaf_of_node.max() >= leaves:
        leaf_of_node = leaf_of_node[leaf_of_node]
    examples, moved = np.unique(fine, return_index=True)[1], np.flatnonzero(~is_real)
    homes = examples[homes_of(votes, fine[leaf_of_row], is_real)[moved]]
    height = linkage[below - 1, 2] if below else 0.0
    merges = [(one, other, height) for one, other in zip(examples[moved], homes, strict=True)]
    for merge in range(below, leaves - 1):  # above the cut, only merges of real clusters are left
        real = [leaf for leaf in leaf_of_node[sides[merge]] if is_real[fine[leaf]]]
        if len(real) == 2:
            merges.append((real[0], real[1], linkage[merge, 2]))
        if real:
            leaf_of_node[leaves + merge] = real[0]
    kept = np.column_stack([leaf_of_node[sides[:below]], linkage[:below, 2]])
    first, second, heights = np.vstack([kept, merges]).T.copy()
    linkage = linkage_from_merges(first.astype(np.int32), second.astype(np.int32), heights, leaves)
    labels = cut_tree(linkage, leaves, k)[leaf_of_row]
    return with_strays_noted(replace(result, labels=labels, linkage=linkage), strays)
