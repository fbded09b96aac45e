"""The partitions that unlike methods propose for any k. Trees and spectra are built once for all k."""

from dataclasses import dataclass

import numpy as np

from engine.algorithms.auto.small_kmeans import by_direction, small_kmeans
from engine.algorithms.auto.spaces import Sample
from engine.algorithms.hierarchy.linkage_matrix import cut_tree
from engine.algorithms.hierarchy.spanning import spanning_tree
from engine.algorithms.mixture.em import fit_mixture
from engine.algorithms.spectral.cut_weights import leaks, merged_groups
from engine.algorithms.spectral.graph import spectrum
from engine.distances.centres import cluster_means
from engine.distances.ruler import EUCLIDEAN
from engine.support.arrays import Array, Floats, Labels
from engine.support.threads import map_tasks

GROUPINGS = {
    "kmeans": "K-means",
    "mixture": "Mixture",
    "tied": "Mixture, shared shape",
    "spectral": "Spectral",
    "rescaled": "Spectral, rescaled",
    "mixture-ward": "Mixture from Ward",
    "mixture-whitened": "Mixture from decorrelated k-means",
    "mixture-spectral": "Mixture from spectral",
    "genie": "Genie",
    "genie-uneven": "Genie, uneven sizes",
    "pieces": "Linked pieces",
    "latent": "Latent classes",
    "gower": "K-medoids, Gower",
    "braycurtis": "Ward, Bray-Curtis",
    "consensus": "Consensus",
}
"""The plainer come first, and so win ties."""
CUT_SEEKERS = ("genie", "genie-uneven", "pieces")
"""These cut wherever the rows are thinnest, so they leak little even where that is chance."""
DIVIDERS = ("kmeans", "tied", "braycurtis", "consensus")
CATEGORY_DIVIDERS = ("latent", "gower")
"""These give compact clusters, which are the useful ones where there are no groups to follow."""
_PIECES = 100
_THIN = 0.05
_PEAK = 1.05
_PLAIN_KS = 7
_STARTS = 3
_SPECTRUM_STEP = 14


@dataclass(frozen=True, eq=False)
class Proposal:
    grouping: str
    view: str
    labels: Labels
    """For the sample, numbered in order of first row, so that equal partitions have equal labels."""

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1


class Proposer:
    """The methods that are tried in every view. What it gives for one k does not depend on the others."""

    def __init__(self, sample: Sample, most: int, seed: int) -> None:
        """`most` is the largest k that may be asked for."""
        self._sample, self._most, self._seed = sample, most, seed
        self._spectra: dict[int, list[Floats]] = {}

    def prepare(self, k: int) -> None:
        """Call this before `propose`, which may then run on any thread."""
        if (count := self._spectrum_size(k)) not in self._spectra:
            graphs = (self._sample.plain.graph, self._sample.local.graph)
            self._spectra[count] = map_tasks(lambda graph: spectrum(graph, count, self._seed)[1], graphs)

    def _spectrum_size(self, k: int) -> int:
        return min(self._most, -(-(k + 2) // _SPECTRUM_STEP) * _SPECTRUM_STEP)

    def propose(self, k: int) -> dict[str, Labels]:
        kmeans = self._kmeans(k)
        plain, local = self._spectra[self._spectrum_size(k)]
        return {
            "kmeans": kmeans,
            "mixture": self._mixture(kmeans),
            "tied": self._mixture(kmeans, "tied"),
            "spectral": by_direction(plain, k, self._seed, _STARTS),
            "rescaled": by_direction(local, k, self._seed, _STARTS),
        }

    def _kmeans(self, k: int) -> Labels:
        return small_kmeans(self._sample.rows, k, self._seed, _STARTS).labels

    def _mixture(self, start: Labels, covariance: str = "full") -> Labels:
        rows, floor, k = self._sample.reduced, self._sample.floor, int(start.max()) + 1
        fit = fit_mixture(
            rows,
            k,
            covariance=covariance,
            start=start,
            floor=floor,
            pooling=rows.shape[1],
            max_iter=15,
            tol=3e-3,
        )
        return fit.share_out(rows)[1]


class LeadProposer(Proposer):
    """That of the plainest view. Ward's tree gives its k-means a good start, and points to a large k."""

    def __init__(self, sample: Sample, most: int, seed: int) -> None:
        super().__init__(sample, most, seed)
        rows = sample.reduced
        cells = small_kmeans(rows, max(most, min(_PIECES, len(rows) // 2)), seed, 1, rounds=3)
        self._cells, self._ward = cells.labels, _ward_cuts(cells.centres, np.bincount(cells.labels))

    def _ward_labels(self, k: int) -> Labels:
        return renumbered(self._ward[min(k, len(self._ward) - 1)][self._cells])

    def _kmeans(self, k: int) -> Labels:
        rows, ward = self._sample.rows, self._ward_labels(k)
        return small_kmeans(
            rows, k, self._seed, _STARTS - 1, cluster_means(rows, ward, ward.max() + 1)
        ).labels

    def hints(self) -> set[int]:
        """Values of k that quick methods favour, so that a large k is found without trying every one."""
        rows, counts, roundness = self._sample.reduced, range(2, self._most + 1), []
        places = np.arange(len(rows))
        for k in counts:
            labels = self._ward_labels(k)
            distances = EUCLIDEAN.between(rows, cluster_means(rows, labels, labels.max() + 1))
            own = distances[places, labels]
            distances[places, labels] = np.inf
            other = distances.min(axis=1)
            roundness.append(np.mean(1 - own / np.maximum(np.maximum(own, other), 1e-300)))
        # Roundness creeps up with k in any data, so only a peak is a hint.
        is_peak = max(roundness) > _PEAK * max(roundness[-1], *roundness[:_PLAIN_KS])
        return {counts[int(np.argmax(roundness))]} if is_peak else set()


class ThoroughProposer(LeadProposer):
    """Adds the methods that follow thin shapes, which hundreds of columns never show."""

    def __init__(self, sample: Sample, most: int, seed: int) -> None:
        super().__init__(sample, most, seed)
        self._whitened, plain = _whitened(sample.reduced), sample.plain
        tree, count = spanning_tree(plain.points), len(plain.points)
        self._genies = {"genie": tree.genie(0.3), "genie-uneven": tree.genie(0.5)}
        self._pieces = cut_tree(self._genies["genie"], count, max(most, min(_PIECES, count // 8)))
        self._merged = merged_groups(plain.graph, self._pieces)

    def hints(self) -> set[int]:
        graph, counts, hints = self._sample.plain.graph, range(2, self._most + 1), super().hints()
        leak = [leaks(graph, self._merged[k][self._pieces]).max() for k in counts]
        jumps = np.diff(np.sqrt(leak), append=0)
        sharpest = int(np.argmax(jumps))
        if leak[sharpest] < _THIN < jumps[sharpest]:
            hints.add(counts[sharpest])
        return hints

    def propose(self, k: int) -> dict[str, Labels]:
        found, count = super().propose(k), len(self._sample.rows)
        whitened = small_kmeans(self._whitened, k, self._seed, _STARTS).labels
        return found | {
            "mixture-ward": self._mixture(self._ward_labels(k)),
            "mixture-whitened": self._mixture(whitened),
            "mixture-spectral": self._mixture(found["rescaled"]),
            **{name: cut_tree(tree, count, k) for name, tree in self._genies.items()},
            "pieces": self._merged[k][self._pieces],
        }


def renumbered(labels: Labels) -> Labels:
    """The labels in order of first row."""
    first = np.full(labels.max() + 1, len(labels))
    first[labels[::-1]] = np.arange(len(labels))[::-1]
    return np.argsort(np.argsort(first)).astype(np.int32)[labels]


def _ward_cuts(centres: Floats, counts: Array) -> Labels:
    """Line k gives each small cell's cluster when Ward's merging has left k."""
    sizes, groups = counts.astype(np.float64), np.arange(len(centres), dtype=np.int32)
    centres, cuts = centres.copy(), np.tile(groups, (len(centres) + 1, 1))

    def costs_of(group: int) -> Floats:
        costs = ((centres - centres[group]) ** 2).sum(axis=1) * sizes * sizes[group] / (sizes + sizes[group])
        return np.where((sizes > 0) & (groups != group), costs, np.inf)

    costs = np.array([costs_of(group) for group in range(len(groups))])
    for left in range(len(centres) - 1, 0, -1):
        kept, gone = divmod(int(costs.argmin()), len(centres))
        centres[kept] += (centres[gone] - centres[kept]) * sizes[gone] / (sizes[kept] + sizes[gone])
        sizes[kept], sizes[gone] = sizes[kept] + sizes[gone], 0
        costs[gone] = costs[:, gone] = np.inf
        costs[kept] = costs[:, kept] = costs_of(kept)
        cuts[left] = np.where(cuts[left + 1] == gone, kept, cuts[left + 1])
    return cuts


def _whitened(rows: Floats) -> Floats:
    variances, directions = np.linalg.eigh(np.atleast_2d(np.cov(rows.T)))
    whitened: Floats = rows @ (directions / np.sqrt(variances + 0.02 * variances.mean()))
    return whitened
