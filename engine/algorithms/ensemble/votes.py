"""The members' labels, reduced to the distinct ways in which they label a row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.algorithms.ensemble.coassociation import Association, associate, associate_extended
from engine.algorithms.ensemble.linking import nearest_finder
from engine.algorithms.ensemble.stand_ins import stand_ins
from engine.jobs import check_cancelled, report_progress
from engine.support.arrays import Array, Flags, Floats, Ints, Labels
from engine.support.sampling import sample_rows
from engine.support.threads import map_tasks

MEMBERS_DONE = 0.7
"""The share of the progress bar that making the members takes."""
EXACT_PATTERNS = 100_000
"""With more patterns than this, the consensus is built on a sample of the rows."""
_SAMPLED_SHARE = 0.4
_USUAL_CROWDING = 0.6
"""The mean number of clusters that two rows share under the default members."""


@dataclass(frozen=True, eq=False)
class Votes:
    """A pattern is one label from each member. Patterns are sorted, so the order of the rows is forgotten."""

    members: Array
    """Members x rows; each member's labels run from 0."""
    patterns: Array
    """Members x patterns."""
    pattern_of_row: Labels
    sampled: int = 0
    """The rows in the sample, if there is one. Each other row stands with the sampled one most like it."""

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
        counts, members = self.counts, zip(self.patterns, np.diff(self.first_cluster), strict=True)
        return np.concatenate(map_tasks(lambda member: np.bincount(member[0], counts, member[1]), members))

    @cached_property
    def clusters(self) -> Labels:
        """Patterns x members, numbered through all the members."""
        return self.numbered(self.patterns)

    def rows_in(self, group_of_pattern: Array) -> Floats:
        return np.asarray(np.bincount(group_of_pattern, self.counts), np.float64)

    def numbered(self, labels: Array) -> Labels:
        return np.add(labels.T, self.first_cluster[:-1], dtype=np.int32, order="C", casting="unsafe")

    def association(self, weights: Floats | Flags | None = None, extended: bool = False) -> Association:
        """With a weight for each cluster. Members whose clusters all weigh nothing are not counted."""
        owner = self.member_of_cluster
        weights = np.ones(len(owner)) if weights is None else weights
        if extended:
            return associate_extended(self.clusters, owner, weights > 0)
        return associate(self.clusters, owner, weights / max(1, len(np.unique(owner[weights > 0]))))


def gather_votes(members: Array, limit: int | None = None) -> Votes:
    limit = limit or EXACT_PATTERNS
    examples, pattern_of_row = distinct_columns(members)
    votes = Votes(members, np.array(map_tasks(lambda labels: labels[examples], members)), pattern_of_row)
    return votes if len(examples) <= limit else _thinned(votes, limit)


def distinct_columns(labels: Array) -> tuple[Ints, Labels]:
    """One column of each kind, in sorted order, and each column's kind."""
    column_count = labels.shape[1]
    spans = labels.max(axis=1).astype(np.int64) + 1
    keys, span = np.zeros(column_count, np.int64), 1
    lines = list(np.argsort(spans, kind="stable"))  # coarse members first, so that like rows lie together
    while lines and span < column_count:
        while lines and span * int(spans[lines[0]]) < 2**63:
            line = lines.pop(0)
            keys *= spans[line]
            keys += labels[line]
            span *= int(spans[line])
        check_cancelled()
        kinds, keys = np.unique(keys, return_inverse=True)
        check_cancelled()
        span = len(kinds)
    examples = np.empty(span, np.int64)
    examples[keys] = np.arange(column_count)
    return examples, keys.astype(np.int32)


def _thinned(votes: Votes, limit: int) -> Votes:
    """Only the patterns of a sample of rows, and any that share no cluster with those.

    Large clusters make every search long, but fewer rows outline them, so their sample is smaller.
    """
    crowding = np.square(votes.cluster_sizes / len(votes.pattern_of_row)).sum()
    size = int(_SAMPLED_SHARE * limit * np.clip(round(_USUAL_CROWDING / crowding, 1), 0.5, 1))
    ends = np.cumsum(votes.counts)
    kept = np.zeros(len(ends), bool)
    kept[np.searchsorted(ends, sample_rows(len(votes.pattern_of_row), size), side="right")] = True
    sample, rest = np.flatnonzero(kept), np.flatnonzero(~kept)
    weights = np.ones(len(votes.member_of_cluster))

    def association(patterns: Ints) -> Association:
        check_cancelled()
        clusters = votes.numbered(votes.patterns.take(patterns, axis=1))
        check_cancelled()
        return associate(clusters, votes.member_of_cluster, weights)

    stand_in, near = np.arange(len(kept)), stand_ins(votes.patterns, sample, rest)
    stand_in[rest], rest = sample[near], rest[near < 0]
    find = nearest_finder(association(sample))
    for start in range(0, len(rest), 20_000):
        report_progress("Placing the rows outside the sample", MEMBERS_DONE)
        patterns = rest[start : start + 20_000]
        nearest = find(association(patterns))
        stand_in[patterns] = np.where(nearest < 0, patterns, sample[nearest])
    kept[stand_in] = True
    position = np.cumsum(kept, dtype=np.int32) - 1
    return Votes(
        votes.members, votes.patterns[:, kept], position[stand_in][votes.pattern_of_row], sampled=size
    )
