"""The settings and the memory estimate that every ensemble method shares."""

import math
from dataclasses import replace

import numpy as np

from engine.algorithms.ensemble.consensus import THETA_DEFAULT
from engine.algorithms.ensemble.members import FITTED_ROWS
from engine.algorithms.ensemble.own_partitions import MOST_GROUPS, MOST_MEMBERS
from engine.algorithms.ensemble.votes import EXACT_PATTERNS
from engine.declaration import Parameter, Settings
from engine.methods.parameters import CLUSTER_COUNT, SEED

LIGHTER = "Use fewer members, fewer clusters or fewer rows."

K = replace(
    CLUSTER_COUNT,
    help="How many clusters to form. Left automatic, it is the number that lasts longest in the tree.",
    suggest=None,
)

SIZE = Parameter(
    name="size",
    label="Ensemble size",
    help="How many clusterings, the members, to combine. More are steadier and slower.",
    kind="int",
    default=30,
    minimum=1,
    maximum=MOST_MEMBERS,
)

ALGORITHMS = Parameter(
    name="algorithms",
    label="Members made by",
    help="K-means with a random k each time, or a mix of k-means, mixtures, trees and spectral clustering.",
    kind="choice",
    default="kmeans",
    choices={"kmeans": "K-means", "mixed": "A mix of methods"},
    advanced=True,
)

THETA = Parameter(
    name="theta",
    label="Tolerance (theta)",
    help="How gently a cluster loses weight when other members split it. Values from 0.2 to 1 work well.",
    kind="float",
    default=THETA_DEFAULT,
    minimum=0.01,
    maximum=1000,
    advanced=True,
)

_MIN_K = Parameter(
    name="min_k",
    label="Members' fewest clusters",
    help="Each member draws its number of clusters at random, from this number up.",
    kind="int",
    minimum=1,
    maximum=MOST_GROUPS,
    unset="Automatic",
    advanced=True,
)

_ROW_SHARE = Parameter(
    name="row_share",
    label="Share of rows per member",
    help="Below 1, each member is fitted to its own random sample, and then labels the other rows.",
    kind="float",
    default=1.0,
    above_minimum=True,
    maximum=1,
    advanced=True,
)

MEMBER_OPTIONS = (
    Parameter(
        name="members",
        label="Own partitions",
        help="Columns that already group the rows. They are combined in place of new members.",
        kind="partitions",
        unset="None",
        advanced=True,
    ),
    _MIN_K,
    replace(
        _MIN_K,
        name="max_k",
        label="Members' most clusters",
        help="The most clusters that a member may draw. Left automatic, it is about the root of the rows.",
    ),
    _ROW_SHARE,
    replace(
        _ROW_SHARE,
        name="feature_share",
        label="Share of features per member",
        help="Below 1, each member sees its own random choice of the features.",
    ),
    SEED,
)


def ensemble_parameters(*own: Parameter, algorithms: str = "kmeans") -> tuple[Parameter, ...]:
    return (K, SIZE, *own, replace(ALGORITHMS, default=algorithms), *MEMBER_OPTIONS)


def ensemble_memory(rows: int, columns: int, settings: Settings) -> int:
    """The labels, the sparse vectors and lists, the tables of overlaps, and the memberships."""
    size, given = settings["size"], settings["members"]
    if isinstance(given, np.ndarray) and given.ndim == 2:
        size = min(given.shape[1], MOST_MEMBERS)
    clusters = size * (settings["max_k"] or math.isqrt(min(rows, FITTED_ROWS))) // 2
    per_row = 2 * size + 16 * columns + 16 * (settings["k"] or 10) + 100
    return int(
        rows * per_row + 120 * size * min(rows, EXACT_PATTERNS) + 64 * size * min(clusters, size * rows)
    )
