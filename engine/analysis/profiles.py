"""What each cluster is like, in the units of the user's own table."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.categories import CategoryShares, category_shares
from engine.analysis.features import summarise_features
from engine.analysis.sentences import cluster_sentences
from engine.distances.summaries import lowest_rows
from engine.measures.geometry import Geometry
from engine.prepare.dataset import Dataset
from engine.results import Result
from engine.support.arrays import Floats, Ints

EXAMPLE_ROWS = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class Profiles:
    """Tables are clusters x numeric features, in the order of `feature_names`. Either side may be 0.

    A cluster without rows, which a second file can have, holds NaN. "Overall" is all used rows, noise too.
    """

    sizes: Ints
    noise: int
    feature_names: tuple[str, ...]
    """The numeric features."""
    means: Floats
    spreads: Floats
    """Sample standard deviations; 0 for a cluster of one row."""
    overall_means: Floats
    overall_spreads: Floats
    z_scores: Floats
    """How many overall standard deviations each mean lies above the overall mean: the profile heatmap."""
    separation: Floats
    """For each feature, 0 to 1: the share of its variance that the clusters explain."""
    feature_order: Ints
    """The positions of the numeric features, best separating first."""
    ranking: tuple[tuple[str, float], ...]
    """The name and separation of numeric and category features together, best first."""
    quantiles: Floats
    """Clusters x features x 7: least, 5%, 25%, median, 75%, 95%, greatest."""
    quantiles_sampled: bool
    """Whether the inner five come from a sample of each large cluster."""
    categories: tuple[CategoryShares, ...]
    typical_rows: tuple[Ints, ...]
    """For each cluster, up to EXAMPLE_ROWS rows of the dataset, nearest to its centre first."""
    doubtful_rows: tuple[Ints, ...]
    """Likewise, least sure first."""
    doubt_rule: str
    """A sentence on how the doubtful rows were found."""
    sentences: tuple[str, ...]


def describe(dataset: Dataset, result: Result, geometry: Geometry | None = None) -> Profiles:
    geometry = geometry or Geometry(dataset.matrix, result.labels)
    count, noise = result.cluster_count, geometry.noise
    sizes = np.zeros(count, np.int64)
    sizes[geometry.clusters] = geometry.sizes
    summary = summarise_features(dataset.values, result.labels, count)
    categories = category_shares(dataset, result.labels, count)
    ranking = [
        *zip(dataset.value_names, summary.separation.tolist(), strict=True),
        *((column.name, column.separation) for column in categories if column.is_feature),
    ]
    distances = geometry.own if geometry.matrix.size else np.zeros(geometry.row_count)
    sureness, doubt_rule = _sureness(result, geometry, distances)
    return Profiles(
        sizes=sizes,
        noise=noise,
        feature_names=dataset.value_names,
        **summary._asdict(),
        feature_order=np.argsort(-summary.separation, kind="stable"),
        ranking=tuple(sorted(ranking, key=lambda entry: -entry[1])),
        categories=categories,
        typical_rows=_examples(distances, geometry, count),
        doubtful_rows=_examples(sureness, geometry, count),
        doubt_rule=doubt_rule,
        sentences=cluster_sentences(dataset.value_names, summary, categories, sizes, noise),
    )


def _sureness(result: Result, geometry: Geometry, distances: Floats) -> tuple[Floats, str]:
    if result.confidence is not None and geometry.row_count:
        confidence = result.confidence[geometry.rows]
        if confidence.min() < confidence.max():
            # Distance settles the ties of a cluster whose rows are all equally sure.
            tie_break = 1e-9 * distances / (distances.max() or 1)
            return confidence - tie_break, "Doubtful rows are those with the lowest confidence."
    if geometry.divided and not geometry.pairs_sampled:
        return geometry.silhouettes[1], "Doubtful rows are those with the lowest silhouette."
    if geometry.divided and not geometry.margins_sampled:
        return geometry.centre_silhouettes, "Doubtful rows are those with the lowest simplified silhouette."
    return -distances, "Doubtful rows are those farthest from their cluster's centre."


def _examples(keys: Floats, geometry: Geometry, count: int) -> tuple[Ints, ...]:
    lowest = geometry.rows[lowest_rows(keys, geometry.labels, geometry.count, EXAMPLE_ROWS)]
    examples = [np.empty(0, np.int64)] * count
    for cluster, rows, size in zip(geometry.clusters, lowest, geometry.sizes, strict=True):
        examples[cluster] = rows[:size]
    return tuple(examples)
