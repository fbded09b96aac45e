"""Hierarchical clustering and HDBSCAN beside their peers. Trees agree when all their heights do."""

from dataclasses import replace
from functools import partial

import numpy as np

from tests.benchmarks.harness import Job, blobs, same_partition
from tests.benchmarks.jobs_wide_centres import embeddings

GROUPS = 10
MIN_SIZE, MIN_POINTS = 100, 10


def our_heights(linkage, matrix):
    import engine

    return engine.cluster(matrix, "hierarchical", linkage=linkage, k=GROUPS).linkage[:, 2]


def quitefastmst_heights(matrix):
    import quitefastmst

    return quitefastmst.mst_euclid(matrix)[0]


def fastcluster_heights(function, linkage, matrix):
    import fastcluster

    return getattr(fastcluster, function)(matrix, linkage)[:, 2]


def genieclust_labels(matrix):
    import genieclust

    return genieclust.Genie(GROUPS, gini_threshold=0.3).fit_predict(matrix)


def our_labels(method, matrix, **settings):
    import engine

    return engine.cluster(matrix, method, **settings).labels


def fast_hdbscan_labels(matrix):
    import fast_hdbscan

    # Its count of neighbours leaves out the row itself.
    return fast_hdbscan.HDBSCAN(min_cluster_size=MIN_SIZE, min_samples=MIN_POINTS - 1).fit_predict(matrix)


def same_heights(ours, theirs):
    return np.allclose(ours, np.sort(theirs), rtol=1e-9, atol=0)


def no_further_from_exact(ours, theirs):
    """On wide tables neither side is exact, so each is compared with the exact clusters."""
    from sklearn.metrics import adjusted_rand_score

    settings = {"min_size": MIN_SIZE, "min_points": MIN_POINTS, "exact_rows": len(ours)}
    exact = our_labels("hdbscan", embeddings(len(ours)), **settings)
    return adjusted_rand_score(exact, ours) >= adjusted_rand_score(exact, theirs)


def tree_job(linkage, rows, columns, target, **options):
    if linkage == "single":
        peers = {"quitefastmst": quitefastmst_heights}
    else:
        function = "linkage_vector" if linkage == "ward" else "linkage"
        peers = {"fastcluster": partial(fastcluster_heights, function, linkage)}
    name = f"{linkage.capitalize()} linkage {rows:,} x {columns}"
    data = partial(blobs, rows, columns, GROUPS)
    return Job(name, target, data, partial(our_heights, linkage), peers, same_heights, **options)


JOBS = (
    tree_job("single", 1_000_000, 2, 2),
    tree_job("single", 600_000, 3, 2),
    tree_job("single", 200_000, 8, 2),
    tree_job("single", 20_000, 32, None),
    tree_job("average", 15_000, 8, 3, memory_target=0.5),
    tree_job("complete", 15_000, 8, 3, memory_target=0.5),
    tree_job("ward", 15_000, 8, 2),
    tree_job("ward", 50_000, 2, 5),
    tree_job("ward", 60_000, 8, 10),
    replace(tree_job("ward", 1_000_000, 8, None), peers={}),  # fastcluster would take about an hour
    Job(
        "Genie 200,000 x 4",
        None,
        partial(blobs, 200_000, 4, GROUPS),
        partial(our_labels, "hierarchical", linkage="genie", k=GROUPS),
        {"genieclust": genieclust_labels},
        same_partition,
    ),
    Job(
        "HDBSCAN 200,000 x 4",
        2,
        partial(blobs, 200_000, 4, GROUPS),
        partial(our_labels, "hdbscan", min_size=MIN_SIZE, min_points=MIN_POINTS),
        {"fast_hdbscan": fast_hdbscan_labels},
        partial(same_partition, least=0.99),
    ),
    Job(
        "HDBSCAN 50,000 x 384",
        2,
        partial(embeddings, 50_000),
        partial(our_labels, "hdbscan", min_size=MIN_SIZE, min_points=MIN_POINTS),
        {"fast_hdbscan": fast_hdbscan_labels},
        no_further_from_exact,
    ),
)
