"""What each cluster is like, in the units of the user's own table."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.analysis.amounts import AmountProfile, amount_profiles
from engine.analysis.categories import share_profiles
from engine.analysis.column_profile import ALL, ColumnProfile, Grouping
from engine.analysis.sentences import cluster_sentences, cluster_traits, suggested_names
from engine.distances.summaries import lowest_rows
from engine.errors import InputError
from engine.measures.geometry import Geometry
from engine.prepare.dataset import Dataset
from engine.prepare.expressions import columns_in
from engine.prepare.specs import typed
from engine.results import Result
from engine.running import measured_for
from engine.support.arrays import Floats, Ints
from engine.tables.table import Column

EXAMPLE_ROWS = 5
WIDE = 50
"""With this many columns of numbers, a table's clusters are read by the few columns that mark them."""
_MOST_CATEGORY_COLUMNS = 2000
_MARKED = 0.5
_LONGEST_CODE = 5
_IN_WORDS = ("category", "order", "yesno")


class Marker(NamedTuple):
    cluster: int
    profile: ColumnProfile
    difference: float
    """From the other rows, in standard deviations of all rows."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Profiles:
    sizes: Ints
    noise: int
    grouping: Grouping
    features: tuple[ColumnProfile, ...]
    """Best separating first."""
    unused: tuple[ColumnProfile, ...]
    """The columns that describe the clusters without having formed them, likewise."""
    ingredients: tuple[ColumnProfile, ...]
    """Those that features were derived from, such as the items of a scale."""
    typical_rows: tuple[Ints, ...]
    """For each cluster, up to EXAMPLE_ROWS rows of the dataset: any medoid, then the most central."""
    borderline_rows: tuple[Ints, ...]
    """Likewise, least sure first."""
    borderline_rule: str
    """A sentence on how the borderline rows were found."""
    medoids: Ints | None
    sentences: tuple[str, ...]
    brief_sentences: tuple[str, ...]
    """With two traits at most."""
    suggested_names: tuple[str, ...]
    """Short, and all different. Empty for a cluster that nothing marks out."""

    @cached_property
    def columns(self) -> dict[str, ColumnProfile]:
        return {profile.name: profile for profile in (*self.features, *self.unused, *self.ingredients)}

    @cached_property
    def markers(self) -> tuple[Marker, ...]:
        """In a wide table: each cluster with its ten highest columns, then with its five lowest."""
        amounts = [profile for profile in self.columns.values() if isinstance(profile, AmountProfile)]
        if len(amounts) < WIDE or len(self.sizes) < 2:
            return ()
        contrasts = np.array([profile.contrasts[:ALL] for profile in amounts]).T
        contrasts /= np.maximum(1 - self.sizes / len(self.grouping.rows), 1e-12)[:, None]
        lowest = 5 * (len(self.sizes) > 2)  # of two clusters, the low columns of one are high in the other
        return tuple(
            Marker(cluster, amounts[at], float(line[at]))
            for cluster, line in enumerate(contrasts)
            for signed, count in ((line, 10), (-line, lowest))
            for at in np.argsort(-signed, kind="stable")[:count]
            if signed[at] >= _MARKED
        )


def describe(dataset: Dataset, result: Result, geometry: Geometry | None = None) -> Profiles:
    geometry = geometry or Geometry(measured_for(dataset.space, result), result.labels)
    count = result.cluster_count
    grouping = Grouping(result.labels, count, dataset.rows, dataset.table.row_count)
    columns = list(_typed_columns(dataset))
    in_words = sorted((each for each in columns if each[1] in _IN_WORDS), key=lambda each: not each[2])
    profiles = [
        *amount_profiles([each for each in columns if each[1] not in _IN_WORDS], grouping),
        *share_profiles(in_words[:_MOST_CATEGORY_COLUMNS], grouping),
    ]
    profiles.sort(key=lambda profile: -round(profile.separation, 9))
    features = tuple(profile for profile in profiles if profile.is_feature)
    others = [profile for profile in profiles if not profile.is_feature and profile.varies]
    used = _with_ingredients(dataset)
    passed_over = {spec.name for spec in dataset.preparation.columns if spec.role == "feature"}
    others.sort(key=lambda profile: profile.name in passed_over)  # by "the most variable", after annotations

    distances = geometry.remoteness
    sureness, borderline_rule = _sureness(result, geometry, distances)
    if (medoids := result.model.get("medoids")) is not None:
        distances = np.where(np.isin(geometry.rows, medoids), -1, distances)
    typical = _examples(distances, geometry, count)
    traits = cluster_traits(dataset, grouping, features, typical)
    return Profiles(
        sizes=grouping.sizes[:count],
        noise=int(grouping.sizes[count]),
        grouping=grouping,
        features=features,
        unused=tuple(profile for profile in others if profile.name not in used),
        ingredients=tuple(replace(each, is_ingredient=True) for each in others if each.name in used),
        typical_rows=typical,
        borderline_rows=_examples(sureness, geometry, count),
        borderline_rule=borderline_rule,
        medoids=medoids,
        sentences=cluster_sentences(traits, grouping.sizes),
        brief_sentences=cluster_sentences([found[:2] for found in traits], grouping.sizes),
        suggested_names=suggested_names(traits),
    )


def _with_ingredients(dataset: Dataset) -> set[str]:
    """The names of the features, and of all columns that went into them."""
    names = set(dataset.feature_names)
    for name, expression in reversed(dataset.preparation.derived):
        if name in names:
            with suppress(InputError):  # one that ran before grouping names columns that are gone
                names.update(columns_in(dataset.table, expression))
    return names


def _typed_columns(dataset: Dataset) -> Iterator[tuple[Column, str, bool]]:
    """Each column that can describe a cluster, with its type and whether it is a feature."""
    if dataset.space.metric == "precomputed":
        return
    features = set(dataset.feature_names)
    for column, spec in zip(dataset.table.columns, dataset.preparation.columns, strict=True):
        type = "category" if spec.role == "known" and spec.type not in _IN_WORDS else spec.type
        if column.name in features:
            type = "category" if type == "text" else type
        elif spec.role == "name" or type == "text" or column.missing == dataset.table.row_count:
            continue
        elif type == "number" and _may_be_a_code(column):
            type = "order"
        try:
            yield (
                typed(column, spec if type == spec.type else replace(spec, type=type)),
                type,
                column.name in features,
            )
        except InputError:  # a type that does not fit matters only in a feature
            continue


def _may_be_a_code(column: Column) -> bool:
    """Such as a grade from 1 to 3, whose shares tell more than its mean."""
    if column.numbers is None:
        return False
    return all(
        bool(((values >= 0) & (values <= _LONGEST_CODE) & (values % 1 == 0) | np.isnan(values)).all())
        for values in (column.numbers[:20], column.numbers)
    )


def _sureness(result: Result, geometry: Geometry, distances: Floats) -> tuple[Floats, str]:
    if result.confidence is not None and geometry.row_count:
        confidence = result.confidence[geometry.rows]
        if confidence.min() < confidence.max():
            # Distance settles the ties of a cluster whose rows are all equally sure.
            tie_break = 1e-9 * distances / (distances.max() or 1)
            return confidence - tie_break, "Borderline rows are those with the lowest confidence."
    if geometry.divided and not geometry.pairs_sampled:
        return geometry.silhouettes[1], "Borderline rows are those with the lowest silhouette."
    if geometry.divided and not geometry.margins_sampled:
        return geometry.centre_silhouettes, "Borderline rows are those with the lowest simplified silhouette."
    return -distances, "Borderline rows are those farthest from their cluster's centre."


def _examples(keys: Floats, geometry: Geometry, count: int) -> tuple[Ints, ...]:
    lowest = geometry.rows[lowest_rows(keys, geometry.labels, geometry.count, EXAMPLE_ROWS)]
    examples = [np.empty(0, np.int64)] * count
    for cluster, rows, size in zip(geometry.clusters, lowest, geometry.sizes, strict=True):
        examples[cluster] = rows[:size]
    return tuple(examples)
