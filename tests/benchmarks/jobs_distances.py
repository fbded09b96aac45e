"""K-medoids, and the methods under distances that no k-d tree can search."""

from functools import partial

import numpy as np

from tests.benchmarks.harness import Job, blobs
from tests.benchmarks.jobs_trees import GROUPS, same_heights


def mixed_rows(rows):
    """Ten numbers, then ten categories of four levels."""
    values = blobs(rows, 20, GROUPS)
    values[:, 10:] = np.digitize(values[:, 10:], [-1, 0, 1])
    return values


def mixed_space(values):
    from engine.distances.space import Space, TypedColumns

    types, levels = ("number",) * 10 + ("category",) * 10, ((),) * 10 + (tuple("abcd"),) * 10
    return Space(values, TypedColumns(values, tuple(map(str, range(20))), types, levels, np.ones(20)))


def counts(rows):
    return np.exp(blobs(rows, 20, GROUPS))


def places(rows):
    return blobs(rows, 2, GROUPS) * 3


def run(method, data, space=np.asarray, **settings):
    from engine.running import run_method

    return run_method(space(data), method, settings)


def our_loss(data):
    return run("medoids", data, k=GROUPS).statistics["loss"]


def fasterpam_loss(matrix):
    import kmedoids
    from sklearn.metrics import pairwise_distances

    return kmedoids.fasterpam(pairwise_distances(matrix), GROUPS, random_state=0).loss


def our_heights(metric, linkage, matrix):
    return run("hierarchical", matrix, metric=metric, linkage=linkage, k=GROUPS).linkage[:, 2]


def fastcluster_heights(metric, linkage, matrix):
    import fastcluster
    from scipy.spatial.distance import pdist
    from sklearn.metrics.pairwise import haversine_distances

    if metric != "haversine":
        return fastcluster.linkage(pdist(matrix, metric), linkage, preserve_input=False)[:, 2]
    table = 6371 * haversine_distances(np.radians(matrix))
    upper = np.concatenate([line[row + 1 :] for row, line in enumerate(table)])
    return fastcluster.linkage(upper, linkage, preserve_input=False)[:, 2]


def tree_job(metric, linkage, rows, data):
    return Job(
        f"{linkage.capitalize()} linkage {rows:,}, {metric}",
        2,
        partial(data, rows),
        partial(our_heights, metric, linkage),
        {"fastcluster": partial(fastcluster_heights, metric, linkage)},
        same_heights,
    )


def mixed_job(label, method, rows, **settings):
    ours = partial(run, method, space=mixed_space, **settings)
    return Job(
        f"{label} {rows:,} x 20, gower", None, partial(mixed_rows, rows), ours, {}, None, memory_limit=10**9
    )


JOBS = (
    Job(
        "K-medoids 10,000 x 10",
        2,
        partial(blobs, 10_000, 10, GROUPS),
        our_loss,
        {"kmedoids": fasterpam_loss},
        lambda ours, theirs: ours <= 1.001 * theirs,
    ),
    mixed_job("K-medoids", "medoids", 100_000, k=GROUPS),
    mixed_job("DBSCAN", "dbscan", 30_000),
    mixed_job("HDBSCAN", "hdbscan", 30_000),
    tree_job("braycurtis", "average", 10_000, counts),
    tree_job("braycurtis", "single", 10_000, counts),
    tree_job("haversine", "average", 8_000, places),
)
