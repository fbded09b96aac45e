"""UMAP beside umap-learn, both warm. The layouts agree if ours keeps neighbours as well, within 0.01."""

import warnings
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from tests.benchmarks.harness import Job

ROWS, JUDGED_ROWS = 20_000, 1_000


def trustworthiness(distances, plane_distances, k=15):
    """Venna and Kaski's measure, from some rows' distances to all rows, before and after."""
    some, count = distances.shape
    ranks, near = distances.argsort(axis=1).argsort(axis=1), plane_distances.argsort(axis=1)[:, 1 : k + 1]
    return 1 - 2 * (np.take_along_axis(ranks, near, 1) - k).clip(0).sum() / (
        some * k * (2 * count - 3 * k - 1)
    )


def overlapping_groups(rows):
    random = np.random.default_rng(1)
    hidden = 1.5 * random.normal(size=(20, 12))[random.integers(20, size=rows)] + random.normal(
        size=(rows, 12)
    )
    return hidden @ random.normal(size=(12, 50)) + random.normal(size=(rows, 50))


def our_layout(matrix):
    from engine.analysis.projections import umap_plane
    from engine.distances.space import Space

    return umap_plane(Space(matrix)).points


def umap_learn_layout(matrix):
    warnings.simplefilter("ignore")
    import umap

    return umap.UMAP().fit_transform(matrix)


def as_trustworthy(ours, theirs):
    matrix = overlapping_groups(ROWS)
    distances = cdist(matrix[:JUDGED_ROWS], matrix)
    ours, theirs = (trustworthiness(distances, cdist(each[:JUDGED_ROWS], each)) for each in (ours, theirs))
    return ours >= theirs - 0.01


JOBS = [
    Job(
        f"UMAP {ROWS:,} x 50",
        3,
        partial(overlapping_groups, ROWS),
        our_layout,
        {"umap-learn": umap_learn_layout},
        as_trustworthy,
        warm_up=lambda matrix: matrix[:4_200],  # umap-learn compiles its search only above 4,096 rows
    )
]
