"""The ensembles' lines of the speed table."""

import numpy as np

import engine
from engine.algorithms.ensemble.members import draw_drafts, make_members, plan_members
from engine.distances.space import Space
from engine.methods import get_method
from tests.benchmarks.harness import Job, blobs, same_partition

GROUPS = 10
SIZE = 20


def plan_for(matrix, seed=0):
    return plan_members(
        Space(matrix),
        get_method("dependability").checked(
            {"k": GROUPS, "size": SIZE, "algorithms": "kmeans", "seed": seed}
        ),
    )


def members_of(matrix, seed=0):
    return np.array(
        [labels for batch in make_members(Space(matrix), plan_for(matrix, seed)) for _, labels in batch]
    )


def sparse_consensus(members):
    return engine.cluster(None, "dependability", k=GROUPS, members=members).labels


def dense_consensus(members):
    """The weights, the condensed co-association matrix by matrix products, and fastcluster's average link."""
    import fastcluster
    from scipy import sparse
    from scipy.cluster.hierarchy import fcluster

    rows, size = members.shape
    clusters = members + np.cumsum(members.max(axis=0) + 1) - members.max(axis=0) - 1
    table = sparse.csr_array((np.ones(members.size), clusters.ravel(), np.arange(0, members.size + 1, size)))
    shared = (table.T @ table).toarray()
    shares = shared / np.maximum(np.diag(shared), 1)[:, None]
    entropy = -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=1)
    weighted = table.multiply(np.exp(-entropy / (0.4 * size)) / size).tocsr()
    distances, filled = np.empty(rows * (rows - 1) // 2), 0
    for start in range(0, rows, 256):
        block = (weighted[start:] @ table[start : start + 256].T.toarray(order="C")).T
        for offset, line in enumerate(block):
            later = line[offset + 1 :]
            np.subtract(1, later, out=distances[filled : filled + len(later)])
            filled += len(later)
    return fcluster(fastcluster.linkage(distances, "average", preserve_input=False), GROUPS, "maxclust")


def whole_ensemble(matrix):
    """Returns the number of clusters of each member, which is all that the peer's answer can be held to."""
    members = engine.cluster(matrix, "dependability", k=GROUPS, size=SIZE).ensemble.members
    return sorted(int(count) for count in members.max(axis=1) + 1)


def scikit_learn_members(matrix):
    from sklearn.cluster import KMeans

    plan = plan_for(matrix)
    fits = [
        KMeans(draft.k, n_init=1, max_iter=100, random_state=draft.seed).fit(matrix)
        for draft, _ in zip(draw_drafts(plan), range(SIZE), strict=False)
    ]
    return sorted(len(fit.cluster_centers_) for fit in fits)


def long_job(method):
    """The peer does only part of the work: it fits the members' k-means runs, and combines nothing."""
    return Job(
        f"{method.capitalize()} ensemble 1,000,000 x 8",
        1,
        lambda: blobs(1_000_000, 8, 5),
        lambda matrix: engine.cluster(matrix, method, k=5).cluster_count,
        {"scikit-learn, members alone": sampled_members},
        lambda ours, theirs: ours == 5,
    )


def sampled_members(matrix):
    from sklearn.cluster import KMeans

    plan = plan_for(matrix)
    for draft, _ in zip(draw_drafts(plan), range(30), strict=False):
        sample = matrix[: max(20_000, 100 * draft.k)]
        KMeans(draft.k, n_init=1, max_iter=100, random_state=draft.seed).fit(sample).predict(matrix)


JOBS = [
    long_job("dependability"),
    long_job("evidence"),
    Job(
        "Ensemble consensus 20,000 rows, 20 members",
        15,
        lambda: members_of(blobs(20_000, 16, GROUPS)).T.copy(),
        sparse_consensus,
        {"dense matrix and fastcluster": dense_consensus},
        same_partition,
    ),
    Job(
        "Whole ensemble 100,000 x 16, 20 members",
        1,
        lambda: blobs(100_000, 16, GROUPS),
        whole_ensemble,
        {"scikit-learn, members alone": scikit_learn_members},
        lambda ours, theirs: ours == theirs,
        memory_limit=1_500_000_000,
    ),
]
