"""The partitions that unlike methods propose for any k. Trees and spectra are built once for all k."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.algorithms.auto.spaces import Sample
from engine.algorithms.ensemble.consensus import weighted_consensus
from engine.algorithms.hierarchy.hdbscan import core_distances, dense_clusters
from engine.algorithms.hierarchy.linkage import build_linkage
from engine.algorithms.hierarchy.linkage_matrix import cut_tree
from engine.algorithms.hierarchy.spanning import SpanningTree, spanning_edges, spanning_tree
from engine.algorithms.kmeans.search import fit_kmeans
from engine.algorithms.mixture.em import fit_mixture
from engine.algorithms.mixture.gaussians import Gaussians
from engine.algorithms.spectral.cut_weights import leaks, merged_groups
from engine.algorithms.spectral.graph import nearest_labels, spectral_labels, spectrum
from engine.distances.centres import centre_distances, cluster_means
from engine.distances.duplicates import distinct_points
from engine.support.arrays import Array, Floats, Labels
from engine.support.threads import map_tasks

_PIECES = 100
_STARTS = 3


@dataclass(frozen=True, eq=False)
class Proposal:
    name: str
    labels: Labels
    """For the sample, numbered in order of first row, so that equal partitions have equal labels."""
    model: Gaussians | None = None
    """For a mixture, the clouds that gave the labels, in the same order."""


class Proposer:
    def __init__(self, sample: Sample, most: int, seed: int) -> None:
        """`most` is the largest k that will be asked for."""
        self._sample, self._most, self._seed = sample, most, seed
        _, first_rows, point_of_row = distinct_points(sample.rows)
        self._first_copy = first_rows[point_of_row]
        self._whitened = _whitened(sample.reduced)
        self._spectra: list[Floats] = []
        map_tasks(lambda build: build(), [self._build_ward, self._build_spanning])

    def _build_ward(self) -> None:
        self._ward = build_linkage(self._sample.reduced, "ward")

    def _build_spanning(self) -> None:
        view = self._sample.plain
        tree, count = spanning_tree(view.points), len(view.points)
        self._genies = {"Genie": tree.genie(0.3), "Genie, uneven sizes": tree.genie(0.5)}
        self._pieces = cut_tree(self._genies["Genie"], count, max(self._most, min(_PIECES, count // 8)))
        self._merged = merged_groups(view.graph, self._pieces)
        self._dense = self._proposal("HDBSCAN", _dense_labels(tree, view.points))

    def hints(self) -> set[int]:
        """Values of k that quick methods favour, so that a large k is found without trying every one."""
        rows, counts = self._sample.reduced, range(2, self._most + 1)
        roundness, leak = [], []
        for k in counts:
            labels = cut_tree(self._ward, len(rows), k)
            own, other = centre_distances(rows, cluster_means(rows, labels, k), labels)
            roundness.append(np.mean(1 - own / np.maximum(np.maximum(own, other), 1e-300)))
            leak.append(leaks(self._sample.plain.graph, self._merged[k][self._pieces]).max())
        jumps = np.diff(np.sqrt(leak), append=0)
        roundest = counts[np.argmax(roundness)]
        # Roundness creeps up with k in any data, so a peak at the far end is no hint.
        peaks = {roundest} if roundest < 0.9 * self._most else set()
        return peaks | {counts[np.argmax(jumps)], int(self._dense.labels.max()) + 1}

    def prepare(self, k: int) -> None:
        """Call this before `propose` with the largest k of the calls to come."""
        if not self._spectra or self._spectra[0].shape[1] < k:
            views, count = (self._sample.plain, self._sample.local), min(self._most, k + 4)
            self._spectra = map_tasks(lambda view: spectrum(view.graph, count, self._seed)[1], views)

    def propose(self, k: int) -> list[Proposal]:
        """Only partitions with exactly `k` clusters. The plainer methods come first, and so win ties."""
        sample, seed, count = self._sample, self._seed, len(self._sample.rows)
        quick: list[Callable[[], Labels]] = [
            lambda: fit_kmeans(sample.rows, k, seed=seed, restarts=_STARTS).labels,
            lambda: fit_kmeans(self._whitened, k, seed=seed, restarts=_STARTS).labels,
            *(partial(spectral_labels, vectors, k, seed, _STARTS) for vectors in self._spectra),
        ]
        kmeans, whitened, spectral, stretched = map_tasks(lambda make: make(), quick)
        starts = [
            ("Mixture", kmeans, "full"),
            ("Mixture, shared shape", kmeans, "tied"),
            ("Mixture from Ward", cut_tree(self._ward, count, k), "full"),
            ("Mixture from decorrelated k-means", whitened, "full"),
            ("Mixture from spectral", stretched, "full"),
        ]
        found = [
            self._proposal("K-means", kmeans),
            *map_tasks(lambda start: self._mixture(*start), starts),
            self._proposal("Spectral", spectral),
            self._proposal("Spectral, rescaled", stretched),
            *(self._proposal(name, cut_tree(tree, count, k)) for name, tree in self._genies.items()),
            self._proposal("Linked pieces", self._merged[k][self._pieces]),
        ]
        consensus = weighted_consensus(np.array([proposal.labels for proposal in found]))
        found += [self._dense, self._proposal("Consensus", consensus.cut(k))]
        return [proposal for proposal in found if proposal.labels.max() == k - 1]

    def _mixture(self, name: str, start: Labels, covariance: str) -> Proposal:
        rows, floor, k = self._sample.reduced, self._sample.floor, int(start.max()) + 1
        fit = fit_mixture(
            rows, k, covariance=covariance, start=start, floor=floor, pooling=rows.shape[1], max_iter=30
        )
        labels, order = renumbered(fit.share_out(rows)[1][self._first_copy])
        return Proposal(name, labels, Gaussians(*(part[order] for part in fit.model)))

    def _proposal(self, name: str, labels: Labels) -> Proposal:
        return Proposal(name, renumbered(labels[self._first_copy])[0])


def renumbered(labels: Labels) -> tuple[Labels, Array]:
    """The labels in order of first row, and the old number of each new one."""
    first = np.full(labels.max() + 1, len(labels))
    first[labels[::-1]] = np.arange(len(labels))[::-1]
    order = np.argsort(first)
    return np.argsort(order).astype(np.int32)[labels], order[: np.count_nonzero(first < len(labels))]


def _whitened(rows: Floats) -> Floats:
    variances, directions = np.linalg.eigh(np.atleast_2d(np.cov(rows.T)))
    whitened: Floats = rows @ (directions / np.sqrt(variances + 0.02 * variances.mean()))
    return whitened


def _dense_labels(tree: SpanningTree, points: Floats) -> Labels:
    """HDBSCAN's clusters, with each noise row given to the nearest."""
    cores = core_distances(tree.leaves, 5)
    edges = deque(spanning_edges(tree.leaves, cores), maxlen=1)[0]
    labels = dense_clusters(tree.leaves, edges, cores, max(5, len(points) // 100))[0]
    if labels.max() < 1:
        return np.zeros(len(points), np.int32)
    return nearest_labels(points[labels >= 0], labels[labels >= 0], points)
