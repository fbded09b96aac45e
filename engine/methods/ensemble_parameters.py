"""What the declarations of all ensemble methods share."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from engine.algorithms.ensemble import base_methods
from engine.algorithms.ensemble.consensus import THETA_DEFAULT
from engine.algorithms.ensemble.members import FITTED_ROWS
from engine.algorithms.ensemble.own_partitions import MOST_GROUPS, MOST_MEMBERS
from engine.algorithms.ensemble.result import Weighing, after_cut, by_weight
from engine.algorithms.ensemble.votes import EXACT_PATTERNS
from engine.declaration import Method, Parameter, Settings
from engine.distances.space import Space
from engine.methods.parameters import CLUSTER_COUNT, METRIC, SEED
from engine.results import Frames, Result
from engine.support.wording import counted, listed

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
    help="The methods that take turns to make the members, each time with a random k. Left automatic, they "
    "are those that suit the columns and the distance.",
    kind="choices",
    choices={name: algorithm.label for name, algorithm in base_methods.ALGORITHMS.items()},
    aliases={"mixed": ",".join(base_methods.MIXED)},
    unset="Automatic",
    advanced=True,
)

KEEP_STRAYS = Parameter(
    name="keep_strays",
    label="Let stray rows be a cluster",
    help="Otherwise a few stray rows join another cluster, so that all k clusters are real ones.",
    kind="flag",
    default=False,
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


MEMBER_SETTINGS = ("size", "algorithms", "metric", "min_k", "max_k", "row_share", "feature_share")
"""With k and the seed, these decide the members."""


def ensemble_method(
    *own: Parameter,
    run: Callable[..., Frames],
    consensus: Callable[[Settings], str],
    weighing: Weighing | None = None,
    varied: bool = False,
    heavy: bool = False,
    **texts: Any,
) -> Method:
    """`consensus` words that step for a report. A method with a `weighing` has a tree to cut again."""

    def with_members(space: Space, **settings: Any) -> Frames:
        made_by = None
        if settings["members"] is None:
            made_by = settings["algorithms"] or ",".join(base_methods.usual_algorithms(space, varied))
        result = yield from run(space, **settings | {"algorithms": made_by})
        return replace(result, settings={**result.settings, "algorithms": made_by})

    weights = ("ensemble.cluster_weights",) * (weighing is by_weight)
    return Method(
        parameters=(K, SIZE, *own, ALGORITHMS, METRIC, KEEP_STRAYS, *MEMBER_OPTIONS),
        run=with_members,
        needs="space",
        holds=("ensemble", "ensemble.cluster_kept", *weights) if weighing else ("ensemble",),
        model_fits=lambda result, rows, columns: all(
            each.dtype == np.int64 for each in result.model.values()
        ),
        account=lambda result: f"{_members_in_words(result)} {consensus(result.settings)}",
        memory=lambda *size: (2 + heavy) * ensemble_memory(*size) // 2,
        lighter="Use fewer members, fewer clusters or fewer rows.",
        after_cut=weighing and after_cut(weighing),
        **texts,
    )


def _members_in_words(result: Result) -> str:
    assert result.ensemble is not None
    names, counts = result.ensemble.member_names, result.ensemble.members.max(axis=1) + 1
    if not all(", k = " in name for name in names):
        return f"The members were {counted(len(names), 'partition')} that the user gave."
    methods = listed(list(dict.fromkeys(name.split(",")[0] for name in names)))
    return (
        f"{counted(len(names), 'member')} were made by {methods}, with k from {counts.min()} to "
        f"{counts.max()}."
    )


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
