"""Auto against a sweep of k-means and EVoC, and mixtures and spectral clustering against scikit-learn's."""

from functools import partial

import numpy as np

from tests.benchmarks.harness import Job, blobs, same_partition
from tests.benchmarks.jobs_wide_centres import embeddings

GROUPS = 8
ROUNDS = 20
EMBEDDED = 50_000


def our_labels(matrix, method, **settings):
    import engine

    return engine.cluster(matrix, method, **settings).labels


def kmeans_sweep(matrix):
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    partitions = (KMeans(k, random_state=0).fit_predict(matrix) for k in range(2, 21))
    return max(partitions, key=lambda labels: silhouette_score(matrix, labels))


def evoc_labels(matrix):
    from evoc import EVoC

    return EVoC().fit_predict(matrix)


def is_no_worse_on_embeddings(ours, theirs):
    """The peer's noise rows are not held against it."""
    from sklearn.metrics import adjusted_rand_score

    embeddings(EMBEDDED, known=(known := []))
    known, kept = np.array(known), theirs >= 0
    return adjusted_rand_score(known[kept], ours[kept]) >= adjusted_rand_score(known[kept], theirs[kept])


def our_mixture(matrix, k, covariance):
    import engine

    result = engine.cluster(matrix, "mixture", k=k, covariance=covariance, max_iter=ROUNDS, tol=0)
    return result.statistics["log_likelihood"] / len(matrix)


def peer_mixture(matrix, k, covariance):
    import warnings

    from sklearn.mixture import GaussianMixture

    kind = "diag" if covariance == "diagonal" else covariance
    with warnings.catch_warnings(action="ignore"):  # it objects to a fixed number of rounds
        return (
            GaussianMixture(k, covariance_type=kind, max_iter=ROUNDS, tol=0, random_state=0)
            .fit(matrix)
            .lower_bound_
        )


def peer_spectral(matrix, k, solver):
    from sklearn.cluster import SpectralClustering

    return SpectralClustering(
        k, affinity="nearest_neighbors", eigen_solver=solver, random_state=0
    ).fit_predict(matrix)


def mixture_job(rows, columns, k, covariance):
    return Job(
        f"Mixture, {covariance}, {rows:,} x {columns}, k {k}",
        2,
        partial(blobs, rows, columns, k),
        partial(our_mixture, k=k, covariance=covariance),
        {"scikit-learn": partial(peer_mixture, k=k, covariance=covariance)},
        lambda ours, theirs: (
            ours > theirs - 0.02
        ),  # the starts differ, so ours must fit about as well or better
    )


def spectral_job(rows, columns, k):
    return Job(
        f"Spectral {rows:,} x {columns}, k {k}",
        2,
        partial(blobs, rows, columns, k),
        partial(our_labels, method="spectral", k=k),
        {f"scikit-learn ({name})": partial(peer_spectral, k=k, solver=name) for name in ("arpack", "lobpcg")},
        partial(same_partition, least=0.85),
    )


JOBS = [
    Job(
        "Auto 10,000 x 16",
        1,
        partial(blobs, 10_000, 16, GROUPS),
        partial(our_labels, method="auto"),
        {"scikit-learn's k-means sweep": kmeans_sweep},
        lambda ours, theirs: ours.max() + 1 == GROUPS,  # the sweep need not find them all
    ),
    Job(
        f"Auto {EMBEDDED:,} x 384",
        2,
        partial(embeddings, EMBEDDED),
        partial(our_labels, method="auto"),
        {"EVoC": evoc_labels},
        is_no_worse_on_embeddings,
    ),
    mixture_job(1_000_000, 2, 8, "full"),
    mixture_job(100_000, 16, 10, "full"),
    mixture_job(100_000, 16, 10, "diagonal"),
    mixture_job(10_000, 100, 5, "full"),
    spectral_job(5_000, 16, 8),
]
