"""The members' labels, reduced to the distinct ways in which they label a row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Array, Flags, Floats, Ints, Labels
from engine.ensemble.association import Association, associate, associate_extended
from engine.ensemble.linking import nearest_finder
from engine.jobs import check_cancelled, report_progress

EXACT_PATTERNS = 100_000
"""With more patterns than this, the consensus is built on a sample of this many rows."""


@dataclass(frozen=True, eq=False)
class Votes:
    """A pattern is one label from each member. Patterns are sorted, so the order of the rows is forgotten."""

    members: Array
    """Members x rows; each member's labels run from 0."""
    patterns: Array
    """Members x patterns."""
    pattern_of_row: Labels
    sampled: bool = False
    """Rows outside a sample stand with the pattern that most members agree they are like."""

    @cached_property
    def counts(self) -> Floats:
        return np.bincount(self.pattern_of_row).astype(np.float64)

    @cached_property
    def first_cluster(self) -> Ints:
        """Where each member's clusters begin among those of all members, and where the last end."""
        return np.concatenate([[0], np.cumsum(self.members.max(axis=1).astype(np.int64) + 1)])

    @cached_property
    def member_of_cluster(self) -> Labels:
        return np.repeat(np.arange(len(self.members), dtype=np.int32), np.diff(self.first_cluster))

    @cached_property
    def cluster_sizes(self) -> Floats:
        members = zip(self.patterns, np.diff(self.first_cluster), strict=True)
        return np.concatenate([np.bincount(labels, self.counts, width) for labels, width in members])

    @cached_property
    def clusters(self) -> Labels:
        """Patterns x members, numbered through all the members."""
        return self.numbered(self.patterns)

    def numbered(self, labels: Array) -> Labels:
        return np.add(labels.T, self.first_cluster[:-1], dtype=np.int32, order="C", casting="unsafe")

    def association(self, weights: Floats | Flags | None = None, extended: bool = False) -> Association:
        """With a weight for each cluster. Members whose clusters all weigh nothing are not counted."""
        owner = self.member_of_cluster
        weights = np.ones(len(owner)) if weights is None else weights
        if extended:
            return associate_extended(self.clusters, owner, weights > 0)
        return associate(self.clusters, owner, weights / max(1, len(np.unique(owner[weights > 0]))))


def gather_votes(members: Array, limit: int = EXACT_PATTERNS) -> Votes:
    found = distinct_columns(members, limit)
    if found is not None:
        return Votes(members, members[:, found[0]], found[1])
    row_count = members.shape[1]
    sample = np.sort(np.random.default_rng(0).choice(row_count, limit, replace=False))
    pattern_of_row = np.full(row_count, -1, np.int32)
    votes = _votes_of_rows(members, sample, pattern_of_row)
    plain = votes.association()
    find = nearest_finder(plain)
    rest = np.flatnonzero(pattern_of_row < 0)
    for start in range(0, len(rest), 20_000):
        report_progress("Placing the rows outside the sample", start / len(rest))
        rows = rest[start : start + 20_000]
        queries = associate(votes.numbered(members[:, rows]), votes.member_of_cluster, plain.coupling.data)
        pattern_of_row[rows] = find(queries)
    strangers = np.flatnonzero(pattern_of_row < 0)
    if not len(strangers):
        return votes
    own = _votes_of_rows(members, strangers, pattern_of_row)
    pattern_of_row[strangers] += votes.patterns.shape[1]
    return Votes(members, np.hstack([votes.patterns, own.patterns]), pattern_of_row, sampled=True)


def _votes_of_rows(members: Array, rows: Ints, pattern_of_row: Labels) -> Votes:
    """The patterns of `rows`, which are also noted in `pattern_of_row`."""
    part = gather_votes(members[:, rows], len(rows))
    pattern_of_row[rows] = part.pattern_of_row
    return Votes(members, part.patterns, pattern_of_row, sampled=True)


def distinct_columns(labels: Array, limit: int) -> tuple[Ints, Labels] | None:
    """One column of each kind, in sorted order, and each column's kind. None if there are over `limit`."""
    column_count = labels.shape[1]
    if column_count > 4 * limit and distinct_columns(labels[:, : 2 * limit], limit) is None:
        return None
    spans = labels.max(axis=1).astype(np.int64) + 1
    keys, span = np.zeros(column_count, np.int64), 1
    lines = list(np.argsort(spans, kind="stable"))  # coarse members first, so that like rows lie together
    while lines:
        while lines and span * int(spans[lines[0]]) < 2**63:
            check_cancelled()
            line = lines.pop(0)
            keys *= spans[line]
            keys += labels[line]
            span *= int(spans[line])
        kinds, keys = np.unique(keys, return_inverse=True)
        span = len(kinds)
        if span > limit:
            return None
    examples = np.empty(span, np.int64)
    examples[keys] = np.arange(column_count)
    return examples, keys.astype(np.int32)
