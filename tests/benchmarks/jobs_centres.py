"""K-means, fuzzy c-means and the silhouette."""

from functools import partial

import numpy as np

from tests.benchmarks.harness import Job, blobs, same_partition

KMEANS_STEPS = 50
FUZZY_STEPS = 20


def with_start(rows, columns, k):
    matrix = blobs(rows, columns, k)
    return matrix, matrix[:k].copy()


def with_labels(rows, columns, k):
    from engine.distances.centres import nearest_centre

    matrix, start = with_start(rows, columns, k)
    return matrix, nearest_centre(matrix, start)[0]


def run_ours(matrix, method, **settings):
    import engine

    return engine.cluster(matrix, method, **settings)


def our_kmeans(data):
    return run_ours(data[0], "kmeans", init=data[1], max_iter=KMEANS_STEPS, tol=0).labels


def sklearn_kmeans(data, algorithm="lloyd"):
    from sklearn.cluster import KMeans

    return _fitted_labels(partial(KMeans, algorithm=algorithm), *data)


def intel_kmeans(data):
    from sklearnex.cluster import KMeans

    return _fitted_labels(KMeans, *data)


def _fitted_labels(estimator, matrix, start):
    return estimator(len(start), init=start, n_init=1, max_iter=KMEANS_STEPS, tol=0).fit(matrix).labels_


def faiss_kmeans(data):
    """In float32, which is all it has, and on every row where it would take a sample."""
    import faiss

    matrix, start = (part.astype(np.float32) for part in data)
    limits = {"min_points_per_centroid": 1, "max_points_per_centroid": len(matrix)}
    model = faiss.Kmeans(matrix.shape[1], len(start), niter=KMEANS_STEPS, **limits)
    model.train(matrix, init_centroids=start)
    return model.assign(matrix)[1]


def our_default_inertia(matrix, k):
    return run_ours(matrix, "kmeans", k=k).statistics["inertia"]


def sklearn_default_inertia(matrix, k):
    from sklearn.cluster import KMeans

    return KMeans(k, n_init=10, random_state=0).fit(matrix).inertia_


def intel_default_inertia(matrix, k):
    from sklearnex.cluster import KMeans

    return KMeans(k, n_init=10, random_state=0).fit(matrix).inertia_


def with_memberships(rows, columns, k, m):
    """scikit-fuzzy starts from memberships, so it is given those of our starting centres."""
    from engine.algorithms.kmeans.cmeans import fuzzy_memberships

    matrix, start = with_start(rows, columns, k)
    return matrix, start, fuzzy_memberships(matrix, start, m)


def our_fuzzy(data, m):
    return run_ours(data[0], "fuzzy", init=data[1], m=m, max_iter=FUZZY_STEPS, tol=0).centers


def scikit_fuzzy(data, m):
    from skfuzzy import cmeans

    matrix, start, memberships = data
    return cmeans(matrix.T, len(start), m, 0, FUZZY_STEPS, init=np.ascontiguousarray(memberships.T))[0]


def same_centres(ours, theirs):
    return np.allclose(np.sort(ours, axis=0), np.sort(theirs, axis=0), atol=1e-6)


def our_silhouettes(data):
    from engine.measures.silhouette import silhouette_values

    return silhouette_values(*data)


def sklearn_silhouettes(data):
    from sklearn.metrics import silhouette_samples

    return silhouette_samples(*data)


def kmeans_job(rows, columns, k, target):
    peers = {"scikit-learn": sklearn_kmeans, "sklearnex": intel_kmeans, "faiss": faiss_kmeans}
    if columns > 8:  # its bounds lose to plain Lloyd in few dimensions
        peers["scikit-learn (Elkan)"] = partial(sklearn_kmeans, algorithm="elkan")
    name, data = f"K-means {rows:,} x {columns}, k {k}", partial(with_start, rows, columns, k)
    return Job(name, target, data, our_kmeans, peers, partial(same_partition, least=0.99))


def default_kmeans_job(rows, columns, k):
    peers = {"scikit-learn": sklearn_default_inertia, "sklearnex": intel_default_inertia}
    return Job(
        f"K-means {rows:,} x {columns}, k {k}, 10 starts",
        2,
        partial(blobs, rows, columns, k),
        partial(our_default_inertia, k=k),
        {name: partial(peer, k=k) for name, peer in peers.items()},
        lambda ours, theirs: ours <= theirs * (1 + 1e-6),
    )


def fuzzy_job(rows, columns, k, m, target):
    name, data = f"Fuzzy {rows:,} x {columns}, k {k}, m {m}", partial(with_memberships, rows, columns, k, m)
    return Job(
        name,
        target,
        data,
        partial(our_fuzzy, m=m),
        {"scikit-fuzzy": partial(scikit_fuzzy, m=m)},
        same_centres,
    )


def memory_job(label, method):
    """Two short starts hold as much at once as ten long ones."""
    rows, columns, k = 10_000_000, 4, 8
    return Job(
        f"{label} {rows:,} x {columns}, k {k}",
        None,
        partial(blobs, rows, columns, k),
        lambda matrix: run_ours(matrix, method, k=k, restarts=2, max_iter=20).cluster_count,
        {},
        np.array_equal,
        memory_limit=6 * rows * columns * 8,
    )


JOBS = [
    kmeans_job(1_000_000, 2, 10, target=2),
    kmeans_job(200_000, 16, 50, target=2),
    kmeans_job(50_000, 128, 100, target=1.5),
    default_kmeans_job(100_000, 16, 20),
    fuzzy_job(500_000, 2, 8, m=2, target=15),
    fuzzy_job(100_000, 16, 10, m=2, target=15),
    fuzzy_job(500_000, 2, 8, m=1.5, target=8),
    fuzzy_job(100_000, 16, 10, m=1.5, target=8),
    Job(
        "Exact silhouette 20,000 x 16",
        5,
        partial(with_labels, 20_000, 16, 10),
        our_silhouettes,
        {"scikit-learn": sklearn_silhouettes},
        np.allclose,
    ),
    memory_job("K-means", "kmeans"),
    memory_job("Fuzzy", "fuzzy"),
]
