"""Small tables for each distance, with their distances by SciPy, scikit-learn or the textbook."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances

from engine.distances.space import Space, TypedColumns


def typed(values, types, weights=None):
    values = np.asarray(values, float)
    levels = tuple(
        tuple(map(str, range(int(np.nanmax(line)) + 1))) if kind in ("category", "order", "yesno") else ()
        for line, kind in zip(values.T, types, strict=True)
    )
    names = tuple(f"c{index}" for index in range(len(types)))
    weights = np.ones(len(types)) if weights is None else np.asarray(weights, float)
    return Space(np.nan_to_num(values), TypedColumns(values, names, tuple(types), levels, weights))


def textbook_gower(columns):
    above = below = 0
    for line, kind, weight in zip(columns.values.T, columns.types, columns.weights, strict=True):
        apart = np.abs(line[:, None] - line)
        known = ~np.isnan(apart)
        apart = apart > 0 if kind == "category" else apart / np.nanmax(apart)
        above, below = above + weight * np.where(known, apart, 0), below + weight * known
    return above / below


def example(metric, rows=120, seed=0):
    """A Space of three groups under `metric`, and its table of distances. Only Jaccard's has ties."""
    random = np.random.default_rng(seed)
    group = np.arange(rows) % 3
    numbers = np.abs(6 * np.eye(3, 5)[group] + random.normal(size=(rows, 5)))
    if metric == "gower":
        coded = np.column_stack([(group + (random.random(rows) < 0.1)) % 3, random.integers(0, 4, rows)])
        values = np.column_stack([numbers[:, :3], coded])
        values[:, 2:][random.random((rows, 3)) < 0.05] = np.nan
        space = typed(values, ["number"] * 3 + ["category", "order"], [1, 2, 1, 1.5, 0.5])
        return space.with_metric(metric), textbook_gower(space.columns)
    if metric == "haversine":
        degrees = np.array([[-17, 179.5], [60, 10], [-30, -70]])[group] + random.normal(0, 3, (rows, 2))
        degrees[:, 1] = (degrees[:, 1] + 180) % 360 - 180
        space = typed(degrees, ["latitude", "longitude"]).with_metric(metric)
        return space, 6371 * haversine_distances(np.radians(degrees))
    if metric == "precomputed":
        table = cdist(numbers, numbers, "chebyshev")
        return Space.of_distances(table), table
    if metric == "jaccard":
        numbers = 1.0 * (random.random((rows, 60)) < np.where(np.arange(60) % 3 == group[:, None], 0.8, 0.05))
    table = cdist(numbers, numbers, metric.replace("manhattan", "cityblock"))
    np.fill_diagonal(table, 0)
    return Space(numbers).with_metric(metric), table
