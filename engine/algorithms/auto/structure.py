"""The one verdict on a partition: gaps between its groups, groups without gaps, or no natural groups.

Both questions are put to the user's table and to surrogates of it in the same way.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.random import Generator, default_rng

from engine.algorithms.auto.classes import classes_beyond_chance
from engine.algorithms.auto.layout import value_counts
from engine.algorithms.auto.lenses import WIDE, View, plain_view, views_of
from engine.algorithms.auto.sampling import FEWEST_ROWS, Drawn, draw
from engine.algorithms.auto.small_kmeans import by_direction, small_kmeans
from engine.algorithms.auto.surrogates import Surrogates
from engine.algorithms.hierarchy.linkage_matrix import cut_tree
from engine.algorithms.hierarchy.spanning import spanning_tree
from engine.algorithms.spectral.cut_weights import leaks
from engine.algorithms.spectral.graph import (
    NEIGHBOURS,
    nearest_labels,
    neighbour_graph,
    spectrum,
)
from engine.distances.centres import cluster_means
from engine.distances.pca import leading_components
from engine.distances.space import Space
from engine.measures.agreement import adjusted_rand
from engine.measures.silhouette import silhouette_values
from engine.support.arrays import Floats, Labels
from engine.support.notes import Note
from engine.support.sampling import sample_rows
from engine.support.threads import map_tasks

Kind: TypeAlias = Literal["separated", "overlapping", "none"]
KINDS = get_args(Kind)

BEYOND_CHANCE = 6.5
"""How far three signs of clumping at one k must together exceed the surrogates', in standard deviations."""
GAP = 4.0
"""How many times fewer links must leave each cluster than leave those of a surrogate."""
_MOST_LEAK = 0.05
_BORDER = 0.25
"""A row is on a border if it lies less than this share of the way from there to its centre."""
_PROBED_ROWS = 1_000
_PROBED_AXES = 8
_PROBED_KS = (2, 3, 4, 6, 9)
_SLIGHT = np.array([[0.01], [0.05], [0.04]])
"""For each sign, a difference that is too small to matter, however sure it is."""
_ROUNDS = 3
_SURROGATES_PER_ROUND = 4
_COMES_BACK = 0.5
_MOST_COLUMNS = 40
_CLEAR_SILHOUETTE = 0.7

_SENTENCES: dict[str, tuple[Kind, str]] = {
    "gaps": ("separated", "These {k} clusters are separated: there are gaps between them."),
    "no gaps": (
        "overlapping",
        "These {k} clusters overlap or touch. The table has real groups, beyond what chance gives, but rows "
        "shade from one cluster into another.",
    ),
    "chance": (
        "none",
        "There are no natural groups: the rows are no more clumped than in a table without any. These {k} "
        "clusters are a useful division, not a finding.",
    ),
    "few rows": (
        "none",
        "There are too few distinct rows to show natural groups. These {k} clusters are a useful division, "
        "not a finding.",
    ),
    "no features": ("none", "Without features, nothing can show whether these groups are natural."),
    "undivided": ("none", "This run shows no natural groups: it did not divide the rows."),
}


@dataclass(frozen=True)
class Structure:
    kind: Kind
    sentence: Note

    @classmethod
    def worded(cls, kind: Kind, text: str) -> "Structure":
        return cls(kind, Note(text, "structure", values={"kind": kind}))


def structure_for(case: str, k: int = 1) -> Structure:
    kind, text = _SENTENCES[case]
    return Structure.worded(kind, text.format(k=f"{k:,}"))


class Evidence:
    """What a table shows of groups, whatever method is run on it."""

    def __init__(self, drawn: Drawn, views: list[View] | None = None) -> None:
        self._drawn = drawn
        self._is_few = len(drawn.rows) < FEWEST_ROWS or not drawn.matrix.size
        views = [] if self._is_few else views or views_of(drawn)
        views = [view for view in views if view.name != "shares"] or views  # it has no fair surrogates
        self._probes = [_Probe(drawn, view) for view in reversed(views)]
        has_logs = any(view.name == "logs" for view in views)
        self._fair = [each for each in self._probes if not (has_logs and each.name == "numbers")]

    @classmethod
    def of(cls, space: Space) -> "Evidence":
        return cls(draw(space, None, 0))

    @cached_property
    def has_groups(self) -> bool:
        """Among the rows that are not in a rare group."""
        probes = self._fair
        return any(probe.is_clumped() for probe in probes) or any(probe.has_classes() for probe in probes)

    def shows_nothing(self, labels: Labels) -> bool:
        """Whether there are no groups, and not even a hint of gaps between these clusters of the sample."""
        return all(probe.gap(labels) < GAP / 2 for probe in self._probes) and not self.has_groups

    def structure(self, labels: Labels) -> Structure:
        """`labels` are those of the whole table; noise is negative."""
        drawn, k = self._drawn, int(np.count_nonzero(np.bincount(labels + 1)[1:]))
        own, rare = labels[drawn.rows], labels[drawn.far.rare >= 0]
        present = np.unique(own[own >= 0])
        if k < 2:
            return structure_for("undivided")
        if len(present) < 2:
            is_found = len(rare) > 0 and np.mean((rare >= 0) & ~np.isin(rare, present)) > 0.9
            has_gaps = bool(is_found)
        else:
            own = np.where(own < 0, -1, np.searchsorted(present, own)).astype(np.int32)
            if self._is_few:
                return self._from_few(own, k)
            has_gaps = any(probe.gap(own) >= GAP for probe in self._probes)
        if has_gaps:
            return structure_for("gaps", k)
        if self._is_few:
            return structure_for("few rows", k)
        is_many = max(_PROBED_KS) < k <= min(_PROBED_ROWS, len(own)) // 10
        has_groups = len(rare) or self.has_groups or (is_many and self._fair[0].is_clumped((k,)))
        if not has_groups:
            return structure_for("chance", k)
        is_apart = len(present) > 1 and any(probe.has_empty_borders(own) for probe in self._probes)
        return structure_for("gaps" if is_apart else "no gaps", k)

    def _from_few(self, labels: Labels, k: int) -> Structure:
        points = plain_view(self._drawn).points[labels >= 0]
        is_apart = silhouette_values(points, labels[labels >= 0]).mean() > _CLEAR_SILHOUETTE
        return structure_for("gaps" if is_apart else "few rows", k)


class _Probe:
    """The table and its surrogates in one view."""

    def __init__(self, drawn: Drawn, view: View) -> None:
        self.name = view.name
        points, count = view.points, len(view.points)
        numbers = int((view.places < drawn.layout.numbers).sum())
        blocks = drawn.layout.blocks[: len(view.places) - numbers]
        codes = drawn.codes[:, : blocks.max(initial=-1) + 1]
        columns, lens = numbers + codes.shape[1], view.lens
        is_coded = numbers < codes.shape[1] and columns <= count // 2 and len(view.places) < WIDE
        if is_coded and not lens.directions.any():  # on main axes, a category's levels would pass for groups
            points = replace(lens, axes=np.empty((0, 0))).bend(drawn.matrix[:, view.places])
        elif lens.axes.size or lens.directions.any() or columns > min(_MOST_COLUMNS, count // 2):
            numbers = min(points.shape[1], _MOST_COLUMNS, max(4, count // 10))
            points, blocks, codes = (
                leading_components(points, numbers).place(points),
                blocks[:0],
                codes[:, :0],
            )
        points = points - points.mean(axis=0)
        self._points = points / np.sqrt(np.sort(points.var(axis=0))[-1])
        self._numbers, self._blocks, self._codes = numbers, blocks, codes
        steps = [_step(column) for column in self._points[:, :numbers].T]
        self._widths = np.append(steps, 0.7 * np.ptp(self._points[:, numbers:], axis=0))
        self._made: dict[int, Surrogates] = {}
        self._gaps: dict[bytes, float] = {}

    def _surrogates(self, size: int) -> Surrogates:
        rows = sample_rows(len(self._points), size)
        if len(rows) not in self._made:
            numbers, coding = np.hsplit(self._points[rows], [self._numbers])
            self._made[len(rows)] = Surrogates(numbers, coding, self._blocks, self._codes[rows])
        return self._made[len(rows)]

    def _blurred(self, table: Floats, random: Generator) -> Floats:
        """Spreads tied values over their step, so that the space between steps does not pass for a gap."""
        return np.asarray(table + random.uniform(-0.5, 0.5, table.shape) * self._widths)

    def gap(self, labels: Labels) -> float:
        """How many times fewer links leave the leakiest cluster than leave those of a surrogate."""
        if (key := labels.tobytes()) not in self._gaps:
            self._gaps[key] = self._measured_gap(labels)
        return self._gaps[key]

    def _measured_gap(self, labels: Labels) -> float:
        random, k = default_rng(0), int(labels.max()) + 1
        points = self._blurred(self._points, random)
        if labels.min() < 0:  # leaving noise out would make a gap where there is none
            labels = nearest_labels(points[labels >= 0], labels[labels >= 0], points)
        slack, widest = 1e-3 + 1 / len(points), 0.0
        for axes in (np.eye(points.shape[1]), *_rounding_axes(points, labels)):
            if widest >= GAP:
                break
            worst = leaks(neighbour_graph(points @ axes, NEIGHBOURS, 0.7), labels).max()
            if worst <= _MOST_LEAK:
                other = self._blurred(self._surrogates(len(points)).make(random), random) @ axes
                usual = _least_leak(other, nearest_labels(points @ axes, labels, other), k)
                widest = max(widest, (usual + slack) / (worst + slack))
        return widest

    def has_empty_borders(self, labels: Labels) -> bool:
        """Shows the gaps in a table that is too small for the links to show them."""
        if labels.min() < 0:
            return False
        points = self._blurred(self._points, default_rng(0))
        margins = _margins(points, cluster_means(points, labels, int(labels.max()) + 1), labels)
        return bool(np.mean(margins < _BORDER) <= 0.01)

    def is_clumped(self, ks: tuple[int, ...] = _PROBED_KS) -> bool:
        surrogates = self._surrogates(_PROBED_ROWS)
        ks = tuple(k for k in ks if k <= max(2, len(surrogates.table) // 5))
        own, partitions, points = self._signs(surrogates.table, ks, default_rng(0))
        chance: list[Floats] = []

        def of_surrogate(seed: int) -> Floats:
            random = default_rng(seed)
            return self._signs(surrogates.make(random), ks, random)[0]

        for _ in range(_ROUNDS):
            chance += map_tasks(of_surrogate, range(len(chance) + 1, len(chance) + 1 + _SURROGATES_PER_ROUND))
            variances = np.var(chance, axis=0, ddof=1)
            spreads = np.hypot(np.sqrt((variances + variances.mean(axis=1, keepdims=True)) / 2), _SLIGHT)
            excess = float(((own - np.mean(chance, axis=0)) / spreads).sum(axis=0).max())
            if not BEYOND_CHANCE / 2 < excess < 2 * BEYOND_CHANCE:
                break
        return excess > BEYOND_CHANCE and _comes_back(points, ks, partitions)

    def has_classes(self) -> bool:
        if not len(self._blocks):
            return False
        return classes_beyond_chance(self._surrogates(_PROBED_ROWS), self._numbers, self._blocks, _COMES_BACK)

    def _signs(
        self, table: Floats, ks: tuple[int, ...], random: Generator
    ) -> tuple[Floats, list[Labels], Floats]:
        points = self._blurred(table, random)
        beyond = np.maximum(np.abs(points) - 2.5, 0)
        points -= np.sign(points) * (beyond - np.tanh(beyond))
        if points.shape[1] > _PROBED_AXES:
            points = leading_components(points, _PROBED_AXES).place(points)
        return *_clumping(points, ks), points


def _least_leak(points: Floats, alike: Labels, k: int) -> float:
    """With the table's own borders, or others if those are thinner: any cloud has thin places by chance."""
    graph, genie = neighbour_graph(points, NEIGHBOURS, 0.7), spanning_tree(points).genie(0.3)
    rivals = alike, small_kmeans(points, k, 0, 1).labels, cut_tree(genie, len(points), k)
    return float(
        min(leaks(graph, np.unique(each, return_inverse=True)[1].astype(np.int32)).mean() for each in rivals)
    )


def _clumping(points: Floats, ks: tuple[int, ...]) -> tuple[Floats, list[Labels]]:
    """For each k, three signs: tight clusters, few links between them, and few rows on their borders.

    Also the partitions that were found, two for each k.
    """
    graph, total = neighbour_graph(points, NEIGHBOURS), points.var(axis=0).sum() * len(points)
    vectors = spectrum(graph, max(ks), 0)[1]
    signs, partitions = [], []
    for k in ks:
        fit = small_kmeans(points, k, 0, 4)
        partitions += [fit.labels, by_direction(vectors, k, 0, 2)]
        leak = min(leaks(graph, labels).mean() for labels in partitions[-2:])
        border = np.exp(-((_margins(points, fit.centres, fit.labels) / 0.4) ** 2)).mean()
        signs.append([np.sqrt(fit.error / total), leak + 0.003 + 2 / len(points), border + 0.01])
    return -np.log(np.transpose(signs)), partitions


def _margins(points: Floats, centres: Floats, labels: Labels) -> Floats:
    """Where each row lies on the line to the next centre: 1 at its own centre, and 0 halfway."""
    squares, rows = (centres**2).sum(axis=1) - 2 * points @ centres.T, np.arange(len(points))
    own = squares[rows, labels]
    squares[rows, labels] = np.inf
    following = squares.argmin(axis=1)
    between = ((centres[labels] - centres[following]) ** 2).sum(axis=1)
    return np.asarray((squares[rows, following] - own) / np.maximum(between, 1e-300))


def _comes_back(points: Floats, ks: tuple[int, ...], partitions: list[Labels]) -> bool:
    """Whether any of the partitions is found again in both of two resamples."""

    def likeness(seed: int) -> list[float]:
        rows = np.unique(default_rng(seed).integers(len(points), size=len(points)))
        again = _clumping(points[rows], ks)[1]
        return [adjusted_rand(first[rows], second) for first, second in zip(partitions, again, strict=True)]

    return bool(np.min(map_tasks(likeness, (1, 2)), axis=0).max() >= _COMES_BACK)


def _rounding_axes(points: Floats, labels: Labels) -> list[Floats]:
    """Axes in which the clusters are round, if there are enough rows to trust them."""
    if not 1 < points.shape[1] <= len(points) / 30:
        return []
    within = points - cluster_means(points, labels, int(labels.max()) + 1)[labels]
    variances, directions = np.linalg.eigh(within.T @ within)
    return [directions / np.sqrt(variances + 0.03 * variances.mean())]


def _step(values: Floats) -> float:
    """The usual gap between a value and the nearest other one."""
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) < 2:
        return 0.0
    gaps = np.diff(levels)
    nearest = np.minimum(np.append(np.inf, gaps), np.append(gaps, np.inf))
    return float(np.median(nearest if value_counts(values[:, None])[1][0] else np.repeat(nearest, counts)))
