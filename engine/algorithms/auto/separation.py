"""Whether a partition is any better than what data without clusters would give."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from engine.algorithms.auto.scoring import Judged
from engine.algorithms.auto.spaces import Sample, View, view_of
from engine.algorithms.mixture.em import fit_mixture
from engine.algorithms.spectral.cut_weights import leaks
from engine.algorithms.spectral.graph import spectral_labels, spectrum
from engine.support.threads import map_tasks

Level: TypeAlias = Literal["clear", "fair", "weak", "none"]

CLEAR = 5.0
FAIR = 2.5
"""How many times fewer links must leave the clusters than in evenly spread data."""
AGREED = 0.9
"""Clusters without gaps are still fair if methods agree this well, and one cloud will not do."""


@dataclass(frozen=True)
class Clarity:
    level: Level
    even_leak: float | None = None
    """The leak of as many clusters in evenly spread data of the same size and proportions."""


def clarity_of(sample: Sample, judged: Judged, featureless: bool, seed: int) -> Clarity:
    even = map_tasks(lambda view: _even_leak(view, judged.k, seed), (sample.plain, sample.local))
    # Each is raised by a few links' worth, since the thinnest place in a small sample is partly luck.
    slack = 1e-3 + 0.5 / len(sample.rows)
    ratio = math.sqrt(math.prod((a + slack) / (b + slack) for a, b in zip(even, judged.leaks, strict=True)))
    level: Level = "none" if featureless else "fair" if judged.agreement >= AGREED else "weak"
    if ratio >= FAIR:
        level = "clear" if ratio >= CLEAR else "fair"
    return Clarity(level, sum(even) / 2)


def _even_leak(view: View, k: int, seed: int) -> float:
    centred = view.points - view.points.mean(axis=0)
    products = centred.T @ centred if len(centred) > centred.shape[1] else centred @ centred.T
    sides = np.sqrt(np.maximum(np.linalg.eigvalsh(products), 0))
    graph = view_of(
        np.random.default_rng(seed).random((len(centred), len(sides))) * sides, view.dense_share
    ).graph
    return float(leaks(graph, spectral_labels(spectrum(graph, k, seed)[1], k, seed)).mean())


def is_featureless(sample: Sample, partitions: list[Judged]) -> bool:
    """Whether one Gaussian cloud, or an evenly filled box, describes the rows as well as any partition."""
    rows, (count, columns) = sample.reduced, sample.reduced.shape
    cloud = fit_mixture(rows, 1, floor=sample.floor).log_likelihood / count
    pair = fit_mixture(rows, 2, floor=sample.floor, pooling=columns).log_likelihood / count
    box = -float(np.log(np.ptp(rows, axis=0) + 2 * sample.floor).sum())
    # Each further cloud is charged as by BIC for its mean and weight, and as by AIC for its shape.
    charge = ((columns + 1) * math.log(count) + columns * (columns + 1)) / (2 * count)
    divided = max(pair - charge, *(each.log_likelihood - (each.k - 1) * charge for each in partitions))
    return bool(divided <= max(cloud, box))
