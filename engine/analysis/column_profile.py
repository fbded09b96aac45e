"""What every column's profile holds, whatever its type."""

from dataclasses import dataclass
from functools import cached_property
from textwrap import shorten
from typing import NamedTuple

import numpy as np
import polars as pl

from engine.support.arrays import Floats, Ints, Labels
from engine.support.sampling import order_by_label, sample_rows, sample_runs
from engine.tables.table import Column

ALL = -1
"""Arrays have a place for each cluster, and this last one for all used rows, noise too."""

UNUSED = -1
_LONGEST_LABEL = 60


class Grouping:
    """The cluster of each row of the table. Noise is `count`, and a row that was left out is UNUSED."""

    def __init__(self, labels: Labels, count: int, rows: Ints, row_count: int) -> None:
        self.count, self.rows = count, rows
        self._of_used = np.where(labels < 0, np.int32(count), labels)
        self.sizes = np.bincount(self._of_used, minlength=count + 1)
        self.of_row = self._of_used
        if len(rows) < row_count:
            self.of_row = np.full(row_count, UNUSED, np.int32)
            self.of_row[rows] = self._of_used

    def sample(self, quota: int) -> tuple[Ints, Ints]:
        """Up to `quota` rows of each cluster, cluster by cluster, and how many each gave."""
        taken = np.minimum(self.sizes[:-1], quota)
        return self._by_cluster[sample_runs(self.sizes[:-1], taken)], taken

    def sample_of_all(self, size: int) -> Ints:
        return self.rows[sample_rows(len(self.rows), size)]

    @cached_property
    def _by_cluster(self) -> Ints:
        return self.rows[order_by_label(self._of_used)]


class Trait(NamedTuple):
    words: str
    """With its figures, for a sentence."""
    short: str
    """For a name."""


class Difference(NamedTuple):
    """A test of whether a column differs between the clusters."""

    test: str
    p: float
    rough: bool
    """Whether there are too few rows for `p` to be exact."""

    @property
    def p_text(self) -> str:
        return ("<0.001" if self.p < 0.001 else f"{self.p:.3f}") + " (rough)" * self.rough

    @property
    def words(self) -> str:
        return f"p {'=' if self.p >= 0.001 else '<'} {max(self.p, 0.001):.3f}{', rough' * self.rough}"


@dataclass(eq=False, kw_only=True)  # not frozen, which makes thousands of them slow to build
class ColumnProfile:
    """One column by cluster. Gaps are left out, so a cluster without a value holds NaN."""

    column: Column
    """As its type reads it."""
    type: str
    is_feature: bool
    is_ingredient: bool = False
    """Whether a feature was derived from it."""
    grouping: Grouping
    counts: Ints
    """The rows that have a value."""
    statistic: str
    """What `figures` are: "mean", "median", or the category whose share they are."""
    figures: Floats
    contrasts: Floats
    """How far each cluster's figure lies above that of all rows, in standard deviations of all rows."""
    strengths: Floats
    """How far each cluster stands out by its `trait`, likewise."""
    separation: float
    """0 to 1: the share of the column's variation that the clusters explain."""

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def called(self) -> str:
        """For a sentence, in which a name such as 15 would pass for a figure."""
        return self.name if any(map(str.isalpha, self.name)) else f"“{self.name}”"

    @property
    def titled(self) -> str:
        """With the question or the variable label, where the name is only a code such as Q3."""
        label = self.column.label
        if not label or label.casefold() in self.name.casefold():
            return self.called
        return f"{self.called} “{shorten(label, _LONGEST_LABEL, placeholder='…')}”"

    @cached_property
    def difference(self) -> Difference | None:
        """None for a feature: the clusters were made to differ in it, so a test would prove nothing."""
        is_built_in = self.is_feature or self.is_ingredient
        return None if is_built_in or np.count_nonzero(self.counts[:ALL]) < 2 else self._tested()

    @property
    def varies(self) -> bool:
        raise NotImplementedError

    @property
    def histogram(self) -> Floats | None:
        """The share of each cluster in each bin or level, for a column that has an order."""
        return None

    def text(self, figure: float) -> str:
        raise NotImplementedError

    def spread_text(self, cluster: int) -> str:
        return ""

    def trait(self, cluster: int) -> Trait:
        raise NotImplementedError

    def _tested(self) -> Difference | None:
        """Kruskal and Wallis's test, which holds for orders and for skewed amounts alike."""
        values, groups = self.column.numbers, self.grouping.of_row
        assert values is not None
        rows = np.flatnonzero((groups != UNUSED) & (groups < self.grouping.count) & ~np.isnan(values))
        ranks = pl.Series(values[rows]).rank().to_numpy() - (len(rows) + 1) / 2
        sizes, total = np.bincount(groups[rows]), np.square(ranks).sum()
        if not total:
            return None
        between = (np.square(np.bincount(groups[rows], ranks)) / np.maximum(sizes, 1)).sum()
        p = chi_square_tail((len(rows) - 1) * between / total, int(np.count_nonzero(sizes)) - 1)
        return Difference("Kruskal-Wallis", p, bool(sizes[sizes > 0].min() < 5))


def chi_square_tail(value: float, freedom: int) -> float:
    from scipy.special import chdtrc  # slow to load, and most runs test nothing

    return float(chdtrc(freedom, value))


def explained(counts: Floats | Ints, means: Floats, within: Floats) -> Floats:
    """The share of the variance that lies between clusters, which run along the last axis."""
    means = np.where(counts > 0, means, 0)
    middle = (counts * means).sum(axis=-1, keepdims=True) / np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    between = (counts * np.square(means - middle)).sum(axis=-1)
    shares: Floats = between / np.where(between > 0, between + within, 1)
    return shares
