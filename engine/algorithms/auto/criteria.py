"""What is measured of each partition, without labels. Every partition is measured in every view."""

import math
from dataclasses import dataclass

import numpy as np

from engine.algorithms.auto.candidates import Proposal
from engine.algorithms.auto.layout import BINS, binned, value_counts
from engine.algorithms.auto.partitions import indicators, rand_indexes
from engine.algorithms.auto.spaces import Sample
from engine.algorithms.mixture.em import gaussians_of
from engine.algorithms.mixture.gaussians import gather_moments
from engine.algorithms.spectral.cut_weights import leaks
from engine.support.arrays import Floats, Ints, Labels
from engine.support.sampling import sample_rows, starts_of

_COMPARED_ROWS = 1_000
_RESTATED = 0.95


@dataclass(frozen=True, eq=False)
class Judged:
    proposal: Proposal
    leaks: Floats
    """Views x 2 graphs: the share of a cluster's neighbour links that leave it, on average."""
    fit: float
    """The log likelihood of a Gaussian cloud for each cluster, less a charge for each."""
    shared: float
    """What the columns tell of the clusters, beyond the most that one column alone could tell."""
    is_restated: bool
    """Whether the clusters only repeat one category or rating, or all but one are each a category's level."""
    agreement: float
    """The mean adjusted Rand index with the other partitions of the same k."""
    sizes: Ints
    own_leaks: Floats
    """For each cluster, its leak in the view that parts it least."""
    columns: int
    """Of the Gaussian clouds."""
    features: int
    category_share: float
    level_share: float
    """Of the features: the categories, and the ratings and counts that have few values."""
    view_weights: Floats


class Judge:
    def __init__(
        self, samples: list[Sample], clouds: Sample, numbers: Floats, codes: Ints, view_weights: Floats
    ) -> None:
        """Gaussians are fitted in `clouds`. `numbers` and `codes` are the sample's columns."""
        self._graphs = [linked.graph for sample in samples for linked in (sample.plain, sample.local)]
        self._clouds, self._view_weights = clouds, view_weights / view_weights.sum()
        self._columns = numbers.shape[1] + codes.shape[1]
        self._category_share = codes.shape[1] / self._columns
        answers, self._numbers = np.vstack([binned(numbers).T, codes.T]), numbers.shape[1]
        self._answers, self._starts = indicators(answers), starts_of(answers.max(axis=1) + 1)
        counts, smooth = value_counts(numbers)
        self._has_levels = np.append(counts <= BINS, np.ones(codes.shape[1], bool))
        self._level_share = 1 - float(smooth.sum()) / self._columns
        self._compared = sample_rows(len(numbers), _COMPARED_ROWS)

    def judge(self, proposals: list[Proposal]) -> list[Judged]:
        """The distinct partitions among proposals with one k."""
        likeness = rand_indexes(np.array([each.labels[self._compared] for each in proposals]))
        np.fill_diagonal(likeness, 0)
        voters = np.array([each.grouping != "consensus" for each in proposals])
        agreements = likeness[:, voters].sum(axis=1) / np.maximum(voters.sum() - voters, 1)
        distinct: dict[bytes, Judged] = {}
        for proposal, agreement in zip(proposals, agreements.tolist(), strict=True):
            if (key := proposal.labels.tobytes()) not in distinct:
                distinct[key] = self._measured(proposal, agreement)
        return list(distinct.values())

    def _measured(self, proposal: Proposal, agreement: float) -> Judged:
        labels, clouds = proposal.labels, self._clouds
        each = np.array([leaks(graph, labels) for graph in self._graphs])
        count, columns = clouds.reduced.shape
        model = gaussians_of(clouds.reduced, labels, "full", clouds.floor, pooling=columns)
        charge = proposal.k * (2 * columns + 1) * math.log(count) / 2
        fit = (gather_moments(clouds.reduced, model).log_likelihood - charge) / count / math.sqrt(columns)
        sizes, mean_leaks = np.bincount(labels), each.mean(axis=1).reshape(-1, 2)
        return Judged(
            proposal,
            mean_leaks,
            fit,
            *self._shared(labels),
            agreement,
            sizes,
            each.reshape(-1, 2, proposal.k).min(axis=1).max(axis=0),
            columns,
            self._columns,
            self._category_share,
            self._level_share,
            self._view_weights,
        )

    def _shared(self, labels: Labels) -> tuple[float, bool]:
        """The columns' mutual information with the clusters, less the clusters' own entropy and a charge.

        That is how much of the dependence between the columns the clusters explain.
        """
        count, sizes = len(labels), np.bincount(labels)
        cells = (indicators(labels[None]).T @ self._answers).astype(np.float64)
        expected = np.outer(sizes / count, cells.sum(axis=0))
        information = np.add.reduceat(
            (cells * np.log((cells + 1e-9) / (expected + 1e-9))).sum(axis=0), self._starts
        )
        entropy = -(sizes * np.log(sizes / count)).sum()
        charge = (len(sizes) - 1) * (cells.shape[1] - self._columns) * math.log(count) / 2
        levels = cells[:, np.append(self._starts, cells.shape[1])[self._numbers] :]
        is_level = (levels > _RESTATED * (sizes[:, None] + levels.sum(axis=0) - levels)).any(axis=1)
        is_restated = (~is_level).sum() <= 1 or (information[self._has_levels] > _RESTATED * entropy).any()
        shared = float(information.sum() - entropy - charge) / count / math.sqrt(self._columns)
        return shared, bool(is_restated)
