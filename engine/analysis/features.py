"""The centre, spread and quantiles of each numeric feature in each cluster, in the original units."""

from typing import NamedTuple

import numpy as np

from engine.distances.centres import cluster_means
from engine.distances.summaries import cluster_scatter
from engine.jobs import check_cancelled
from engine.support.arrays import Floats, Ints, Labels
from engine.support.sampling import order_by_label, sample_runs, starts_of

QUANTILE_LEVELS = (0.0, 0.05, 0.25, 0.5, 0.75, 0.95, 1.0)
_EXACT_CELLS = 2**21
_LEAST_SAMPLE = 1000


class FeatureSummary(NamedTuple):
    """The fields of Profiles that have the same names."""

    means: Floats
    spreads: Floats
    overall_means: Floats
    overall_spreads: Floats
    z_scores: Floats
    separation: Floats
    quantiles: Floats
    quantiles_sampled: bool


def summarise_features(values: Floats, labels: Labels, count: int) -> FeatureSummary:
    """Noise is one more group while the sums are made, so that "overall" means all used rows."""
    groups = labels + np.int32(1)
    sizes = np.bincount(groups, minlength=count + 1)
    filled = sizes > 0
    if not values.shape[1]:
        empty, none = np.empty((count, 0)), np.empty(0)
        quantiles = np.empty((count, 0, len(QUANTILE_LEVELS)))
        return FeatureSummary(empty, empty, none, none, empty, none, quantiles, False)

    quota = max(_LEAST_SAMPLE, _EXACT_CELLS // (values.shape[1] * int(filled.sum())))
    taken = sizes if values.size <= _EXACT_CELLS else np.minimum(sizes, quota)
    quantiles = _quantiles(values, order_by_label(groups)[sample_runs(sizes, taken)], taken)
    # Sums of squares are kept in units of each feature's size, so that they cannot overflow.
    units = np.abs(quantiles[filled][..., [0, -1]]).max(axis=(0, 2))
    units[units < 1e-300] = 1
    means = cluster_means(values, groups, count + 1)
    squares, least, most = cluster_scatter(values, means, groups, units)
    means = np.where(filled[:, None], np.clip(means, least, most), np.nan)
    squares[least == most] = 0
    quantiles[filled, :, 0], quantiles[filled, :, -1] = least[filled], most[filled]

    overall, scatter = _pooled(means[filled], squares[filled], sizes[filled], units)
    overall_spreads = np.sqrt(scatter / max(1, len(values) - 1)) * units
    z_scores = (means - overall) / np.where(overall_spreads > 0, overall_spreads, np.inf)
    spreads = np.sqrt(squares / np.maximum(sizes - 1, 1)[:, None]) * units
    spreads[~filled] = np.nan

    filled[0] = False
    separation = np.zeros(values.shape[1])
    if filled.sum() > 1:
        scatter = _pooled(means[filled], squares[filled], sizes[filled], units)[1]
        separation = (scatter - squares[filled].sum(axis=0)) / np.where(scatter > 0, scatter, 1)
    sampled = bool((taken < sizes)[1:].any())
    return FeatureSummary(
        means[1:], spreads[1:], overall, overall_spreads, z_scores[1:], separation, quantiles[1:], sampled
    )


def _pooled(means: Floats, squares: Floats, sizes: Ints, units: Floats) -> tuple[Floats, Floats]:
    """The mean and the sum of squares of several groups taken together."""
    mean = means[0] + np.average(means - means[0], axis=0, weights=sizes)
    return mean, (squares + sizes[:, None] * np.square((means - mean) / units)).sum(axis=0)


def _quantiles(values: Floats, rows: Ints, sizes: Ints) -> Floats:
    """`rows` lie group by group. Groups of one size are sorted together, as there may be thousands."""
    quantiles = np.full((len(sizes), values.shape[1], len(QUANTILE_LEVELS)), np.nan)
    starts = starts_of(sizes)
    for size in np.unique(sizes[sizes > 0]):
        check_cancelled()
        groups = np.flatnonzero(sizes == size)
        block = values.take(rows[starts[groups, None] + np.arange(size)], axis=0).transpose(0, 2, 1).copy()
        block.sort()
        below, part = np.divmod(np.multiply(QUANTILE_LEVELS, size - 1), 1)
        low = block[..., below.astype(np.int64)]
        quantiles[groups] = low + part * (block[..., np.minimum(below + 1, size - 1).astype(np.int64)] - low)
    return quantiles
