"""Making the members of an ensemble: single runs of the plain methods, varied at random."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from engine.algorithms.ensemble.base_methods import ALGORITHMS, Algorithm, Fitter
from engine.algorithms.kmeans.quick_k import guess_k
from engine.declaration import Settings
from engine.distances.centres import cluster_means
from engine.distances.columns import TypedColumns
from engine.distances.metrics import ANGULAR_METRICS
from engine.distances.space import Space
from engine.errors import InputError
from engine.measures.agreement import compact
from engine.support.arrays import Array, Floats, Ints
from engine.support.sampling import sample_rows
from engine.support.threads import core_count, map_tasks

FITTED_ROWS = ALGORITHMS["kmeans"].most_rows
_LEAST_SAMPLE, _SAMPLE_PER_CLUSTER = 20_000, 100
_LANDMARKS = 10_000
_MANY_CLUSTERS = 10
_ALWAYS_FINE = 150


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
    labels: Callable[[Ints | None], Array]
    """Labels some rows, or all for None, from 0 and without gaps."""


def plan_members(space: Space, settings: Settings, usual: tuple[int, int] | None = None) -> Plan:
    """The members' k runs over `usual` unless the user says otherwise."""
    low, high, algorithms = settings["min_k"], settings["max_k"], tuple(settings["algorithms"].split(","))
    if low and high and low > high:
        raise InputError(f"The members' fewest clusters ({low:,}) is above their most ({high:,}).")
    if space.metric == "precomputed" and "latent" in algorithms:
        raise InputError("Latent classes need columns, and this table holds only distances. Untick them.")
    usual = usual or (2, high or _usual_most(space, settings))
    low = low or usual[0]
    high = high or max(usual[1], low)
    return Plan(
        size=settings["size"],
        algorithms=algorithms,
        min_k=min(low, high, len(space)),
        max_k=min(high, len(space)),
        row_share=settings["row_share"],
        feature_share=settings["feature_share"],
        seed=settings["seed"],
    )


def _usual_most(space: Space, settings: Settings) -> int:
    """The root of the rows; but members that cannot tell the clusters apart cannot vote for them."""
    root, expected = math.isqrt(min(len(space), FITTED_ROWS)), settings["k"]
    if not expected and root < _ALWAYS_FINE:
        guess = guess_k(space.vectors, settings["seed"])
        expected = guess.k if guess.is_clear and guess.k >= _MANY_CLUSTERS else 1
    return max(root, 2 * (expected or 1))


def member_space(space: Space) -> Space:
    """Under cosine and correlation, methods that need coordinates get those that the distance compares."""
    return Space(space.points, space.columns) if space.metric in ANGULAR_METRICS else space


def draw_drafts(plan: Plan) -> Iterator[Draft]:
    """Each k is uniform over its range, and every `size` of them cover it evenly: a steadier result."""
    random, algorithms = np.random.default_rng(plan.seed), cycle(plan.algorithms)
    while True:
        places = (random.permutation(plan.size) + random.random(plan.size)) / plan.size
        for k in plan.min_k + (places * (plan.max_k + 1 - plan.min_k)).astype(int):
            yield Draft(next(algorithms), int(k), int(random.integers(2**31)))


def make_members(space: Space, plan: Plan) -> Iterator[list[tuple[str, Array]]]:
    """Names and labels, a batch at a time. Sorted by k, a batch's members take about equally long."""
    labeller = labeller_for(space, plan)
    shared: dict[str, Fitter] = {}

    def make(draft: Draft) -> tuple[str, Array]:
        member = fit_member(space, plan, draft, shared)
        return member.name, labeller(member)

    drafts = sorted(islice(draw_drafts(plan), plan.size), key=lambda draft: draft.k)
    batch = max(2 * core_count(), plan.size // 4 if space.vectors.size < 50_000 else 0)
    for start in range(0, len(drafts), batch):
        yield map_tasks(make, drafts[start : start + batch])


def labeller_for(space: Space, plan: Plan) -> Callable[[Member], Array]:
    """Gives a member's labels of all rows.

    On a long table, a method that saw few rows labels some landmarks, and each row follows the nearest.
    """
    if len(space) <= FITTED_ROWS or plan.algorithms == ("kmeans",):
        return lambda member: member.labels(None)
    landmarks = sample_rows(len(space), _LANDMARKS, plan.seed)
    nearest = space.take(landmarks).neighbours(1, space)[0][:, 0]

    def labels(member: Member) -> Array:
        if member.algorithm == "kmeans":
            return member.labels(None)
        return compact(member.labels(landmarks).astype(np.int16).take(nearest))[1]

    return labels


def fit_member(space: Space, plan: Plan, draft: Draft, shared: dict[str, Fitter]) -> Member:
    """`shared` keeps each algorithm's work on the whole table, such as a tree, for the next member."""
    algorithm, row_count = ALGORITHMS[draft.algorithm], len(space)
    most = algorithm.most_rows
    if row_count > most:
        most = min(most, max(_LEAST_SAMPLE, _SAMPLE_PER_CLUSTER * draft.k))
    wanted = max(min(math.ceil(plan.row_share * row_count), max(most, 4 * draft.k)), draft.k)
    sample = sample_rows(row_count, wanted, draft.seed) if wanted < row_count else None

    def seen(rows: Ints | None) -> Space:
        return _as_seen(space, rows, algorithm, plan.feature_share, draft.seed)

    sees_all = sample is None and plan.feature_share == 1
    fitter = (shared.get(draft.algorithm) if sees_all else None) or algorithm.fitter(seen(sample))
    if sees_all:
        shared[draft.algorithm] = fitter
    fit = fitter(draft.k, draft.seed)
    _, own_labels, sizes = compact(fit.labels)

    def start() -> Floats:
        if fit.start is not None and plan.feature_share == 1:
            return fit.start
        part = space.vectors if sample is None else space.vectors[sample]
        return cluster_means(part, own_labels.astype(np.int32), len(sizes))

    def labels(rows: Ints | None) -> Array:
        return own_labels if rows is None and sample is None else compact(fit.assign(seen(rows)))[1]

    return Member(f"{algorithm.label}, k = {len(sizes)}", draft.algorithm, start, labels)


def _as_seen(space: Space, rows: Ints | None, algorithm: Algorithm, share: float, seed: int) -> Space:
    """Some rows, with only what `algorithm` reads of them, and a random `share` of their features."""

    def chosen(count: int) -> Ints:
        return np.sort(np.random.default_rng(seed).choice(count, math.ceil(share * count), replace=False))

    if algorithm.reads == "vectors" or (algorithm.reads == "distances" and space.metric == "euclidean"):
        vectors = space.vectors if rows is None else space.vectors.take(rows, axis=0)
        return Space(vectors if share == 1 else vectors.take(chosen(vectors.shape[1]), axis=1))
    if share < 1 and space.metric not in ("precomputed", "haversine"):
        vectors, columns = space.vectors.take(chosen(space.vectors.shape[1]), axis=1), space.columns
        if columns is not None:
            columns = _some_columns(columns, chosen(len(columns.names)))
        space = Space(vectors, columns).with_metric(space.metric)
    return space if rows is None else space.take(rows)


def _some_columns(columns: TypedColumns, places: Ints) -> TypedColumns:
    names, types = (tuple(each[int(at)] for at in places) for each in (columns.names, columns.types))
    levels = tuple(columns.levels[int(at)] for at in places)
    return TypedColumns(columns.held.take(places, axis=1), names, types, levels, columns.weights[places])
