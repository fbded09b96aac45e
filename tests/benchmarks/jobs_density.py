"""DBSCAN beside the `dbscan` package, scikit-learn and its Intel extension."""

from functools import partial
from typing import NamedTuple

import numpy as np

import engine
from engine.methods import get_method
from tests.benchmarks.harness import Job, blobs, same_partition

MIN_POINTS = 10


class Answer(NamedTuple):
    labels: np.ndarray
    core: np.ndarray
    slack: float = 0.0
    """The share of rows that may differ. In 5 columns the `dbscan` package misses some core rows."""


def ours(matrix, epsilon, metric):
    result = engine.cluster(matrix, "dbscan", epsilon=epsilon, min_points=MIN_POINTS, metric=metric)
    return Answer(result.labels, result.core)


def grid_package(matrix, epsilon, metric):
    from dbscan import DBSCAN

    return Answer(*DBSCAN(matrix, eps=epsilon, min_samples=MIN_POINTS), slack=0.005)


def scikit_learn(matrix, epsilon, metric):
    from sklearn.cluster import DBSCAN

    return fitted(DBSCAN, matrix, epsilon, metric)


def intel_extension(matrix, epsilon, metric):
    from sklearnex.cluster import DBSCAN

    return fitted(DBSCAN, matrix, epsilon, metric)


def fitted(estimator, matrix, epsilon, metric):
    model = estimator(eps=epsilon, min_samples=MIN_POINTS, metric=metric, n_jobs=-1).fit(matrix)
    return Answer(model.labels_, np.isin(np.arange(len(matrix)), model.core_sample_indices_))


def agree(first, second):
    """Border rows are left out, since the peers give them to whichever cluster comes first."""
    differs = (first.core != second.core) | ((first.labels < 0) != (second.labels < 0))
    core = first.core & second.core
    return differs.mean() <= second.slack and same_partition(first.labels[core], second.labels[core])


NARROW = {"dbscan": grid_package}
WIDE = {"scikit-learn": scikit_learn, "scikit-learn-intelex": intel_extension}


def job(rows, columns, epsilon, peers, target=None, *, metric="euclidean", shape="", reshape=None, **limits):
    settings = {"epsilon": epsilon, "metric": metric}
    details = [f"DBSCAN {rows:,} x {columns}", shape, "" if metric == "euclidean" else metric]
    return Job(
        name=", ".join(filter(None, details)),
        target=target,
        make_data=lambda: (reshape or np.asarray)(blobs(rows, columns, 10)),
        ours=partial(ours, **settings),
        peers={name: partial(peer, **settings) for name, peer in peers.items()},
        agree=agree,
        **limits,
    )


def suggestion_job(rows, columns):
    """The peer is our own run with the suggested Epsilon, of which the suggestion may cost half."""

    def suggested(matrix):
        return get_method("dbscan").parameter("epsilon").suggest(matrix, {})

    def with_epsilon():
        matrix = blobs(rows, columns, 10)
        return matrix, suggested(matrix)

    return Job(
        name=f"Suggest Epsilon {rows:,} x {columns}",
        target=2,
        make_data=with_epsilon,
        ours=lambda data: suggested(data[0]),
        peers={"DBSCAN itself": lambda data: engine.cluster(data[0], "dbscan", epsilon=data[1]).settings},
        agree=lambda epsilon, settings: epsilon == settings["epsilon"],
    )


JOBS = [
    job(1_000_000, 2, 0.03, NARROW, 2),
    job(200_000, 5, 0.8, NARROW | {"scikit-learn": scikit_learn}, 2),
    job(50_000, 16, 3.3, WIDE, 2),
    job(20_000, 64, 9.2, WIDE, 2),
    job(10_000_000, 4, 0.2, {}, memory_limit=6 * 10_000_000 * 4 * 8),
    job(1_000_000, 2, 0.15, NARROW, shape="many duplicates", reshape=lambda matrix: matrix.round(1)),
    job(
        1_000_000, 2, 0.03, NARROW, shape="sorted rows", reshape=lambda matrix: matrix[matrix[:, 0].argsort()]
    ),
    job(1_000_000, 2, 2.0, NARROW, shape="large Epsilon"),
    job(1_000_000, 2, 0.001, NARROW, shape="small Epsilon"),
    job(10_000, 500, 30.0, WIDE),
    job(20_000, 16, 11.0, WIDE, metric="manhattan"),
    job(20_000, 64, 0.4, WIDE, metric="cosine"),
    suggestion_job(1_000_000, 2),
    suggestion_job(200_000, 5),
    suggestion_job(50_000, 16),
]
