"""Consensus by cutting a graph. The graph that is solved has a node for each cluster, not for each row."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import scipy  # its parts load when first used, and so do not delay the start

from engine.algorithms.ensemble.coassociation import Sparse, grouping, indicator_of
from engine.algorithms.ensemble.member_set import Panel
from engine.algorithms.ensemble.result import (
    dependable_count,
    described,
    panel_notes,
    require_distinct_patterns,
)
from engine.algorithms.ensemble.strays import homes_of, real_clusters, with_strays_noted
from engine.algorithms.ensemble.votes import Votes
from engine.algorithms.kmeans.notes import fewer_clusters
from engine.algorithms.spectral.eigenvectors import Graph
from engine.algorithms.spectral.graph import spectral_labels, spectrum
from engine.declaration import Settings
from engine.measures.agreement import compact
from engine.results import Ensemble, Frame, Frames, Result
from engine.support.arrays import Flags, Floats, Labels
from engine.support.threads import map_chunks, map_tasks

Cut = Callable[[Votes, Floats, int, int], Labels]
"""Takes the votes, a weight for each cluster, k and a seed, and labels the patterns."""

_RESTARTS = 10
_MOST_ROUNDS = 30
_MOST_RECUTS = 4
_KMEANS_ROWS = 100_000


def graph_consensus(
    panel: Panel, ensemble: Ensemble, weights: Floats, cut: Cut, settings: Settings
) -> Frames:
    votes, k, notes = panel.votes, settings["k"], tuple[str, ...]()
    if k is None:
        k, lifetimes, notes = yield from dependable_count(panel, weights > 0, settings)
        ensemble = replace(ensemble, lifetimes=lifetimes)
    require_distinct_patterns(len(votes.counts), k)
    yield Frame("Cutting the graph", 0.95)
    labels, strays = _cut_past_strays(
        votes, lambda count: cut(votes, weights, count, settings["seed"]), k, settings
    )
    if (found := int(labels.max()) + 1) < k:
        notes += (fewer_clusters(found, k),)
    association = votes.association(weights)
    notes += panel_notes(panel, association)
    model = {"blanks": panel.blanks} if len(panel.blanks) else {}
    result = Result(labels=labels, ensemble=ensemble, model=model, notes=notes, settings={"k": k})
    return described(result if strays is None else with_strays_noted(result, strays), votes, association)


def _cut_past_strays(
    votes: Votes, cut: Callable[[int], Labels], k: int, settings: Settings
) -> tuple[Labels, Flags | None]:
    """Each row's cluster, and the stray rows if the graph had to be cut into more parts to pass them."""

    def parts(count: int) -> Labels:
        return np.asarray(compact(cut(count))[1], np.int32)[votes.pattern_of_row]

    first, count = parts(k), k
    if settings["keep_strays"] or (is_real := real_clusters(first, k)).all():
        return first, None
    for _ in range(_MOST_RECUTS):
        count += k - int(is_real.sum())
        if is_real.sum() > k or count > len(votes.counts):
            break
        is_real = real_clusters(labels := parts(count), k)
        if is_real.sum() == k and not is_real.all():
            return compact(homes_of(votes, labels, is_real)[labels])[1].astype(np.int32), ~is_real[labels]
    return first, None


def transfer_cut(votes: Votes, weights: Floats, k: int, seed: int) -> Labels:
    """The normalised cut of the graph that links each row with its clusters (HBGF and LWGP)."""
    share = min(1.0, _KMEANS_ROWS / len(votes.pattern_of_row))
    rows = np.repeat(np.arange(len(votes.counts)), np.ceil(share * votes.counts).astype(np.int64))
    restarts = _RESTARTS if len(rows) * k < 10**6 else 3
    labels = np.empty(len(votes.counts), np.int32)
    labels[rows] = spectral_labels(transfer_embedding(votes, weights, k, seed)[rows], k, seed, restarts)
    return labels


def transfer_embedding(votes: Votes, weights: Floats, k: int, seed: int) -> Floats:
    """Patterns x k: the leading eigenvectors of the walk from a row to a cluster and on to a row."""
    indicator, used = _used_clusters(votes, weights)
    scale = weights[used] / weights.max()
    strength = np.maximum(indicator @ scale, 1e-150)
    links = _shared(indicator, votes.counts / strength)
    links.data *= scale[links.indices]
    links.data *= np.repeat(scale, np.diff(links.indptr))
    vectors = _leading_vectors(links, k, seed) * scale[:, None]
    parts = map_chunks(lambda start, stop: indicator[start:stop] @ vectors, len(strength), 1 + 2**19 // k)
    return np.asarray(np.vstack(parts) / strength[:, None])


def similarity_cut(votes: Votes, weights: Floats, k: int, seed: int) -> Labels:
    """A normalised cut of the co-association graph (CSPA).

    It starts from the spectral cut of rows and clusters, then moves rows by weighted kernel k-means, each
    round of which lowers the normalised cut. The graph's own eigenvectors make a poorer start, as a
    large cluster's edges outnumber those of all the small ones.
    """
    association, counts = votes.association(weights), votes.counts
    labels = compact(transfer_cut(votes, weights, k, seed))[1]
    for _ in range(_MOST_ROUNDS):
        links = association.with_groups(labels, counts)
        links *= np.bincount(labels, counts)
        degrees = np.maximum(links.sum(axis=1), 1e-150)
        volumes = np.bincount(labels, counts * degrees)
        within = np.bincount(labels, counts * links[np.arange(len(labels)), labels])
        links *= 2 / volumes
        links /= degrees[:, None]
        links -= within / volumes**2
        moved = links.argmax(axis=1)
        if (moved == labels).all() or not np.bincount(moved, minlength=len(volumes)).all():
            break
        labels = moved
    return labels.astype(np.int32)


def meta_cluster_cut(votes: Votes, weights: Floats, k: int, seed: int) -> Labels:
    """Group the clusters by their Jaccard overlap; a row joins the group that holds it most (MCLA)."""
    indicator, used = _used_clusters(votes, weights)
    links, sizes = _shared(indicator, votes.counts), votes.cluster_sizes[used]
    links.data /= sizes[links.indices] + np.repeat(sizes, np.diff(links.indptr)) - links.data
    group = spectral_labels(_leading_vectors(links, k, seed), min(k, len(used)), seed, _RESTARTS)
    shares = grouping(group, 1 / np.bincount(group)[group]).T.toarray(order="C")

    def winners(start: int, stop: int) -> Labels:
        return np.asarray((indicator[start:stop] @ shares).argmax(axis=1), np.int32)

    return np.concatenate(map_chunks(winners, len(votes.counts), 1 + 2**19 // k))


def _used_clusters(votes: Votes, weights: Floats) -> tuple[Sparse, Labels]:
    """Patterns x the clusters that have weight and rows, and which those are."""
    used = (weights > 1e-100 * weights.max()) & (votes.cluster_sizes > 0)
    position = np.cumsum(used, dtype=np.int32) - 1
    indicator = indicator_of(position[votes.clusters], used[votes.clusters], int(used.sum()))
    return indicator, np.flatnonzero(used).astype(np.int32)


def _shared(indicator: Sparse, values: Floats) -> Sparse:
    """Clusters x clusters: the sum of `values` over the patterns that both hold."""
    holders = indicator.T.tocsr()
    holders.data = values[holders.indices]
    edges = np.unique(
        np.searchsorted(holders.indptr, np.arange(0, holders.nnz, 50_000)).clip(0, holders.shape[0] - 1)
    )
    stretches = zip(edges, [*edges[1:], holders.shape[0]], strict=True)
    return scipy.sparse.vstack(
        map_tasks(lambda ends: holders[ends[0] : ends[1]] @ indicator, stretches), format="csr"
    )


def _leading_vectors(links: Sparse, k: int, seed: int) -> Floats:
    graph = Graph(links.indptr.astype(np.int64), links.indices.astype(np.int64), links.data)
    return spectrum(graph, min(k, links.shape[0]), seed)[1]
