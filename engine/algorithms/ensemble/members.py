"""Making the members of an ensemble: single runs of the plain methods, varied at random."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from engine.algorithms.ensemble.base_methods import ALGORITHMS
from engine.declaration import Settings
from engine.distances.centres import cluster_means
from engine.errors import InputError
from engine.measures.agreement import compact
from engine.support.arrays import Array, Floats, Ints
from engine.support.sampling import sample_rows
from engine.support.threads import core_count, map_tasks

FITTED_ROWS = ALGORITHMS["kmeans"].most_rows


@dataclass(frozen=True)
class Plan:
    """Everything that the members depend on, beside the data."""

    size: int
    algorithms: tuple[str, ...]
    min_k: int
    max_k: int
    row_share: float
    feature_share: float
    seed: int


@dataclass(frozen=True)
class Draft:
    algorithm: str
    k: int
    seed: int


@dataclass(frozen=True, eq=False)
class Member:
    name: str
    algorithm: str
    start: Callable[[], Floats]
    """Its starting centres, or its final ones if it had no random start in the whole feature space."""
    labels: Callable[[Floats], Array]
    """Labels any rows, from 0 and without gaps."""


def plan_members(row_count: int, settings: Settings, usual: tuple[int, int] | None = None) -> Plan:
    """The members' k runs over `usual` unless the user says otherwise: by default, 2 to the rows' root."""
    low, high = settings["min_k"], settings["max_k"]
    if low and high and low > high:
        raise InputError(f"The members' fewest clusters ({low:,}) is above their most ({high:,}).")
    usual = usual or (2, max(math.isqrt(min(row_count, FITTED_ROWS)), 2 * (settings["k"] or 1)))
    low = low or usual[0]
    high = high or max(usual[1], low)
    return Plan(
        size=settings["size"],
        algorithms=tuple(ALGORITHMS) if settings["algorithms"] == "mixed" else ("kmeans",),
        min_k=min(low, high, row_count),
        max_k=min(high, row_count),
        row_share=settings["row_share"],
        feature_share=settings["feature_share"],
        seed=settings["seed"],
    )


def draw_drafts(plan: Plan) -> Iterator[Draft]:
    """Each k is uniform over its range, and every `size` of them cover it evenly: a steadier result."""
    random, algorithms = np.random.default_rng(plan.seed), cycle(plan.algorithms)
    while True:
        places = (random.permutation(plan.size) + random.random(plan.size)) / plan.size
        for k in plan.min_k + (places * (plan.max_k + 1 - plan.min_k)).astype(int):
            yield Draft(next(algorithms), int(k), int(random.integers(2**31)))


def make_members(matrix: Floats, plan: Plan) -> Iterator[list[tuple[str, Array]]]:
    """Names and labels, a batch at a time. Sorted by k, a batch's members take about equally long."""

    def make(draft: Draft) -> tuple[str, Array]:
        member = fit_member(matrix, plan, draft)
        return member.name, member.labels(matrix)

    drafts = sorted(islice(draw_drafts(plan), plan.size), key=lambda draft: draft.k)
    batch = max(2 * core_count(), plan.size // 4 if matrix.size < 50_000 else 0)
    for start in range(0, len(drafts), batch):
        yield map_tasks(make, drafts[start : start + batch])


def fit_member(matrix: Floats, plan: Plan, draft: Draft) -> Member:
    algorithm, (row_count, column_count) = ALGORITHMS[draft.algorithm], matrix.shape
    wanted = min(math.ceil(plan.row_share * row_count), max(algorithm.most_rows, 4 * draft.k))
    part = matrix
    if max(wanted, draft.k) < row_count:
        part = matrix.take(sample_rows(row_count, max(wanted, draft.k), draft.seed), axis=0)
    columns: Ints | None = None
    if (width := math.ceil(plan.feature_share * column_count)) < column_count:
        columns = np.sort(np.random.default_rng(draft.seed).choice(column_count, width, replace=False))

    def seen(rows: Floats) -> Floats:
        return rows if columns is None else rows.take(columns, axis=1)

    fit = algorithm.fit(seen(part), draft.k, draft.seed)
    _, own_labels, sizes = compact(fit.labels)

    def start() -> Floats:
        if fit.start is not None and columns is None:
            return fit.start
        return cluster_means(part, own_labels.astype(np.int32), len(sizes))

    def labels(rows: Floats) -> Array:
        return own_labels if rows is part else compact(fit.assign(seen(rows)))[1]

    return Member(f"{algorithm.label}, k = {len(sizes)}", draft.algorithm, start, labels)
