"""How the categories of a column are shared among the clusters."""

from dataclasses import dataclass

import numpy as np

from engine.jobs import check_cancelled
from engine.measures.agreement import overlap
from engine.prepare.dataset import Dataset
from engine.support.arrays import Floats, Labels
from engine.tables.table import Column

MOST_CATEGORIES = 20
MOST_FEATURE_COLUMNS = 500
MOST_OTHER_COLUMNS = 12


@dataclass(frozen=True, eq=False)
class CategoryShares:
    name: str
    is_feature: bool
    categories: tuple[str, ...]
    """Commonest first. Empty cells are "(empty)"; past MOST_CATEGORIES the rest are "All others"."""
    shares: Floats
    """Clusters x categories; each line adds to 1, or to 0 for a cluster without rows."""
    overall: Floats
    """The share of each category among all used rows."""
    separation: float
    """0 to 1: the share of the column's variation that the clusters explain (Goodman and Kruskal's tau)."""
    telling: dict[int, tuple[str, float, float]]
    """For a feature: the category that most marks each cluster out, with its share there and overall."""


def category_shares(dataset: Dataset, labels: Labels, count: int) -> tuple[CategoryShares, ...]:
    """For the category features, then the known group, then the table's other category columns."""
    features, known, others = [], [], []
    feature_names = set(dataset.feature_names) - set(dataset.value_names)
    for column, role in zip(dataset.table.columns, dataset.preparation.roles, strict=True):
        if column.name in feature_names:
            features.append(column)
        elif role == "known":
            known.append(column)
        elif column.kind == "category" and role != "name":
            others.append(column)
    return tuple(
        _shares(column, column.name in feature_names, dataset, labels, count)
        for column in features[:MOST_FEATURE_COLUMNS] + (known + others)[:MOST_OTHER_COLUMNS]
    )


def _shares(column: Column, is_feature: bool, dataset: Dataset, labels: Labels, count: int) -> CategoryShares:
    check_cancelled()
    codes, names = column.categories()
    cells = overlap(labels, codes if len(codes) == len(labels) else codes.take(dataset.rows))
    overall = cells.second_sizes / len(labels)
    clustered = cells.first_labels[cells.first] >= 0
    line, category, counts = cells.first[clustered], cells.second[clustered], cells.counts[clustered]
    cluster, share = cells.first_labels[line], counts / cells.first_sizes[line]

    def name_of(place: int) -> str:
        return names[code] if (code := cells.second_labels[place]) >= 0 else "(empty)"

    shown = np.argsort(-overall, kind="stable")[:MOST_CATEGORIES]
    places = np.full(len(overall), len(shown))
    places[shown] = np.arange(len(shown))
    pooled = ("All others",) if len(shown) < len(overall) else ()
    shares = np.zeros((count, len(shown) + len(pooled)))
    np.add.at(shares, (cluster, places[category]), share)

    separation = 0.0
    if len(counts):
        total = counts.sum()
        chance = np.square(np.bincount(category, counts) / total).sum()
        separation = max(0.0, ((counts * share).sum() / total - chance) / (1 - chance)) if chance < 1 else 0.0

    telling = {}
    if is_feature:
        by_gain = np.lexsort((overall[category] - share, cluster))
        for cell in by_gain[np.diff(cluster[by_gain], prepend=-1) > 0]:
            place = category[cell]
            telling[int(cluster[cell])] = (name_of(place), float(share[cell]), float(overall[place]))
    categories = (*map(name_of, shown), *pooled)
    overall_shares = np.bincount(places, overall).astype(np.float64)
    return CategoryShares(
        column.name, is_feature, categories, shares, overall_shares, float(separation), telling
    )
