"""K-means on wide tables, and the mixtures' searches."""

from functools import partial

import numpy as np

from tests.benchmarks.harness import Job, blobs
from tests.benchmarks.jobs_centres import run_ours

LATENT_STARTS = 16


def embeddings(rows, columns=384, groups=40, directions=36, known=None):
    """Overlapping groups in a few dozen directions, plus noise, in float32 rows of unit length.

    Each row's group is added to the list `known`, if there is one.
    """
    random = np.random.default_rng(0)
    basis = np.linalg.qr(random.normal(size=(columns, directions)))[0].T.astype(np.float32)
    centres = random.normal(scale=0.8, size=(groups, directions)).astype(np.float32)
    matrix = np.empty((rows, columns), np.float32)
    for block in np.array_split(matrix, rows // 10_000 + 1):
        places = centres[own := random.integers(groups, size=len(block))]
        if known is not None:
            known.extend(own)
        places += 0.6 * random.standard_normal(places.shape, np.float32)
        block[:] = places @ basis + 0.3 * random.standard_normal(block.shape, np.float32)
        block /= np.linalg.norm(block, axis=1, keepdims=True)
    return matrix


def our_centres(matrix, k, **settings):
    return run_ours(matrix, "kmeans", k=k, **settings).centers


def superkmeans_centres(matrix, k):
    from superkmeans import SuperKMeans

    model = SuperKMeans(k, matrix.shape[1])
    centres = model.train(matrix)
    model.assign(matrix, centres)
    return centres


def faiss_centres(matrix, k):
    """On every row, where it would take a sample."""
    import faiss

    model = faiss.Kmeans(matrix.shape[1], k, max_points_per_centroid=len(matrix))
    model.train(matrix)
    model.assign(matrix)
    return model.centroids


def sklearn_centres(matrix, k, starts):
    from sklearn.cluster import KMeans

    return KMeans(k, n_init=starts, random_state=0).fit(matrix).cluster_centers_


def error_within(slack, make_data, ours, theirs):
    from sklearn.metrics import pairwise_distances_argmin_min

    matrix = make_data()
    errors = (pairwise_distances_argmin_min(matrix, each.astype(matrix.dtype))[1] for each in (ours, theirs))
    our_error, their_error = (np.square(each, dtype=np.float64).sum() for each in errors)
    return our_error <= their_error * (1 + slack)


def wide_job(name, target, make_data, k, starts, peers, slack=1e-6):
    return Job(
        f"K-means {name}, k {k}, {starts} start{'s' * (starts > 1)}",
        target,
        make_data,
        partial(our_centres, k=k, restarts=starts),
        {label: partial(peer, k=k) for label, peer in peers.items()},
        partial(error_within, slack, make_data),
        warm_up=lambda matrix: matrix[:12_000],
    )


def our_bic(matrix):
    return run_ours(matrix, "mixture").statistics["bic"]


def sklearn_bic(matrix):
    """The same search: every shape at each k, until three values of k in a row do not lower BIC."""
    from sklearn.mixture import GaussianMixture

    scores, k = {}, 0
    while not scores or k < min(scores, key=scores.get)[0] + 3:
        k += 1
        for shape in ("full", "tied", "diag", "spherical"):
            model = GaussianMixture(k, covariance_type=shape, random_state=0).fit(matrix)
            scores[k, shape.replace("diag", "diagonal")] = model.bic(matrix)
    return min(scores.values())


def answers(rows, questions, classes):
    """Questions with four answers, from classes that overlap."""
    random = np.random.default_rng(0)
    bounds = random.dirichlet(np.full(4, 1.5), (classes, questions)).cumsum(axis=2)[:, :, :-1]
    draws = random.random((rows, questions, 1))
    return (draws > bounds[random.integers(classes, size=rows)]).sum(axis=2).astype(np.float64)


def our_likelihood(matrix, k):
    return run_ours(matrix, "latent", k=k, restarts=LATENT_STARTS).statistics["log_likelihood"]


def stepmix_likelihood(matrix, k):
    from stepmix import StepMix

    model = StepMix(k, measurement="categorical", n_init=LATENT_STARTS, random_state=0, progress_bar=0)
    return model.fit(matrix).score(matrix) * len(matrix)


EMBEDDINGS, SHORT = partial(embeddings, 100_000), partial(blobs, 200, 20_000, 5)
ONE_START, TEN_STARTS = ({"scikit-learn": partial(sklearn_centres, starts=count)} for count in (1, 10))

JOBS = [
    wide_job(
        "100,000 x 384", 1, EMBEDDINGS, 40, 1, {"SuperKMeans": superkmeans_centres, "faiss": faiss_centres}
    ),
    wide_job(
        "100,000 x 384",
        1,
        EMBEDDINGS,
        100,
        1,
        {"SuperKMeans": superkmeans_centres, "faiss": faiss_centres},
        0.002,
    ),
    wide_job("100,000 x 384", 3, EMBEDDINGS, 100, 10, TEN_STARTS, 0.005),
    wide_job("200 x 20,000", 3, SHORT, 5, 1, ONE_START),
    wide_job("200 x 20,000", 3, SHORT, 5, 10, TEN_STARTS),
    Job(
        "K-means 1,000,000 x 384 in float32, k 40",
        None,
        partial(embeddings, 1_000_000),
        partial(our_centres, k=40),
        {},
        np.array_equal,
        memory_limit=3_000_000_000,
        warm_up=lambda matrix: matrix[:12_000],
    ),
    Job(
        "Mixture, automatic k, 10,000 x 80",
        3,
        partial(blobs, 10_000, 80, 6),
        our_bic,
        {"scikit-learn": sklearn_bic},
        lambda ours, theirs: ours <= theirs + 1,
        memory_limit=350_000_000,
        warm_up=lambda matrix: matrix[:300, :14].copy(),
    ),
    Job(
        f"Latent classes 5,000 x 15, k 5, {LATENT_STARTS} starts",
        10,
        partial(answers, 5_000, 15, 5),
        partial(our_likelihood, k=5),
        {"StepMix": partial(stepmix_likelihood, k=5)},
        lambda ours, theirs: ours >= theirs - 1e-3,
        warm_up=lambda matrix: matrix[:60],
    ),
]
