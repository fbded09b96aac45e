"""Auto's rule: how partitions are scored without labels."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.algorithms.auto.candidates import Proposal
from engine.algorithms.auto.spaces import Sample
from engine.algorithms.mixture.em import gaussians_of
from engine.algorithms.mixture.gaussians import gather_moments
from engine.algorithms.spectral.cut_weights import leaks
from engine.measures.agreement import adjusted_rand
from engine.support.sampling import sample_rows

FIT_AGAINST_LEAK = 6.0
"""Among partitions with the same k: what a unit of fit is worth against the logarithms of the leaks."""
JUMP_WEIGHT = 6.0
SHORTFALL_WEIGHT = 1.3
"""Between values of k: the weights of the jump in leak, and of the shortfall in fit, against agreement."""
WITNESSES = 3
"""A partition's agreement is its mean adjusted Rand index with this many of the most similar others."""

_NO_LEAK = 1e-4
_COMPARED_ROWS = 1_000


@dataclass(frozen=True, eq=False)
class Judged:
    proposal: Proposal
    leaks: tuple[float, float]
    """The share of a cluster's neighbour links that leave it, on average, in each view."""
    log_likelihood: float
    """Per row, with a Gaussian cloud for each cluster."""
    fit: float
    """The log likelihood less a charge for each cluster, on a scale that suits any number of columns."""
    agreement: float
    columns: int

    @property
    def k(self) -> int:
        return int(self.proposal.labels.max()) + 1

    @property
    def leak(self) -> float:
        return sum(self.leaks) / 2

    @property
    def merit(self) -> float:
        return FIT_AGAINST_LEAK * self.fit - sum(math.log(leak + _NO_LEAK) for leak in self.leaks)


def judge(sample: Sample, proposals: list[Proposal]) -> list[Judged]:
    """The distinct partitions among proposals with one k, best first."""
    equals: dict[bytes, list[Proposal]] = {}
    for proposal in proposals:
        equals.setdefault(proposal.labels.tobytes(), []).append(proposal)
    distinct, votes = [same[0] for same in equals.values()], [len(same) for same in equals.values()]
    compared = sample_rows(len(sample.rows), _COMPARED_ROWS)
    likeness = np.eye(len(distinct))
    for a, b in zip(*np.triu_indices(len(distinct), 1), strict=True):
        pair = distinct[a].labels[compared], distinct[b].labels[compared]
        likeness[a, b] = likeness[b, a] = adjusted_rand(*pair)
    witnesses = np.sort(np.repeat(likeness, votes, axis=1), axis=1)[:, -WITNESSES - 1 : -1]
    agreements = witnesses.sum(axis=1) / WITNESSES
    judged = [_measured(sample, *pair) for pair in zip(distinct, agreements.tolist(), strict=True)]
    return sorted(judged, key=lambda each: -each.merit)


def _measured(sample: Sample, proposal: Proposal, agreement: float) -> Judged:
    labels, (count, columns) = proposal.labels, sample.reduced.shape
    model = gaussians_of(sample.reduced, labels, "full", sample.floor, pooling=columns)
    log_likelihood = gather_moments(sample.reduced, model).log_likelihood / count
    charge = len(model.weights) * (2 * columns + 1) * math.log(count) / (2 * count)
    plain, local = (float(leaks(view.graph, labels).mean()) for view in (sample.plain, sample.local))
    fit = (log_likelihood - charge) / math.sqrt(columns)
    return Judged(proposal, (plain, local), log_likelihood, fit, agreement, columns)


def scores_of_k(levels: Mapping[int, list[Judged]]) -> dict[int, float]:
    """A score for each k whose successor has been judged too. A good k is one on which methods agree, after
    which a further cut must go through many more links, and whose fit two more clusters would not improve."""
    best = {k: judged[0] for k, judged in sorted(levels.items())}
    thinnest = {k: math.sqrt(min(each.leak for each in judged)) for k, judged in levels.items()}
    scores = {}
    for k, own in best.items():
        if k + 1 in best:
            jump = thinnest[k + 1] - thinnest[k]
            shortfall = max(other.fit for count, other in best.items() if count <= k + 2) - own.fit
            # A curve always fits better in pieces, so fit counts less given clean gaps in few columns.
            doubt = min(1.0, own.columns / 20 + 10 * math.sqrt(own.leak))
            scores[k] = own.agreement + JUMP_WEIGHT * jump - SHORTFALL_WEIGHT * doubt * shortfall
    return scores
