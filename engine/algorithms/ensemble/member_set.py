"""A panel is the finished members of an ensemble: made, brought by the user, or found in the pool."""

import hashlib
from collections.abc import Callable, Generator, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from time import perf_counter
from typing import TypeAlias

import numpy as np

from engine.algorithms.ensemble.frames import member_frames
from engine.algorithms.ensemble.members import Plan, make_members, member_space, plan_members
from engine.algorithms.ensemble.overlaps import Overlaps, diversity_of, measure_overlaps
from engine.algorithms.ensemble.own_partitions import given_members
from engine.algorithms.ensemble.pool import current_pool
from engine.algorithms.ensemble.selection import covering
from engine.algorithms.ensemble.votes import Votes, gather_votes
from engine.declaration import Settings
from engine.distances.space import Space
from engine.jobs import check_cancelled
from engine.results import Ensemble, Frame
from engine.support.arrays import Array, Flags, Floats, Ints
from engine.support.notes import Note

_MOST_ROWS_SHOWN_AGAIN = 5000


@dataclass(frozen=True, eq=False)
class Panel:
    votes: Votes
    names: tuple[str, ...]
    blanks: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """The clusters that only collect the rows that their member leaves without a label."""
    voices: Ints | None = None
    """In a crowd, how many candidates each member speaks for: 0 if it was turned away."""
    notes: tuple[str, ...] = ()
    seconds: float = 0.0

    @cached_property
    def overlaps(self) -> Overlaps:
        return measure_overlaps(self.votes)

    @cached_property
    def diversity(self) -> Floats:
        return diversity_of(self.overlaps.member_nmi())

    @cached_property
    def labelled(self) -> Flags:
        """For each cluster, whether it is a real one and not a blank."""
        return ~np.isin(np.arange(len(self.votes.member_of_cluster)), self.blanks)

    def labels(self, rows: Ints) -> list[Array]:
        """Each member's labels of some rows, with -1 where it has none."""
        members = zip(self.votes.members, self.votes.first_cluster, strict=False)
        return [np.where(self.labelled[first:][labels[rows]], labels[rows], -1) for labels, first in members]

    def ensemble(self, kept: Flags | None = None) -> Ensemble:
        """What is known before the consensus, given which members it will use."""
        kept = np.ones(len(self.names), bool) if kept is None else kept
        cluster_kept = kept[self.votes.member_of_cluster] & self.labelled
        if len(self.blanks):  # a row that only rejected members label still needs a cluster
            cluster_kept = covering(self.votes, cluster_kept, np.zeros(len(cluster_kept)), self.labelled)
        return Ensemble(
            members=self.votes.members,
            member_names=self.names,
            diversity=self.diversity,
            kept=kept,
            cluster_kept=cluster_kept,
        )


PanelFrames: TypeAlias = Generator[Frame, None, Panel]


def assemble_panel(space: Space, settings: Settings) -> PanelFrames:
    """The user's own partitions, or members made as the settings say."""
    if settings["members"] is not None:
        members, labelled = given_members(settings["members"], len(space))
        return (yield from reused([members, labelled], None, lambda: _given_panel(members, labelled)))
    space = member_space(space)
    plan = plan_members(space, settings)
    return (yield from reused_for(space, plan, None, lambda: _made_panel(space, plan, settings["k"])))


def reused_for(space: Space, plan: Plan, choices: Hashable, make: Callable[[], PanelFrames]) -> PanelFrames:
    """As `reused`, for members that are made from `space`."""
    tables, types = [space.vectors, space.lines, space.ruler.table], None
    if space.columns is not None and (space.metric != "euclidean" or "latent" in plan.algorithms):
        columns = space.columns
        tables, types = [*tables, columns.values, columns.weights, columns.limits], columns.types
    return reused([each for each in tables if each is not None], (plan, space.metric, types, choices), make)


def reused(tables: list[Array], choices: Hashable, make: Callable[[], PanelFrames]) -> PanelFrames:
    """The panel that these `tables` and `choices` gave before, if the caller's pool holds it."""
    if (pool := current_pool()) is None:
        return (yield from make())
    key = (*map(_fingerprint, tables), choices)
    if (panel := pool.get(key)) is None:
        began = perf_counter()
        panel = yield from make()
        panel = replace(panel, seconds=perf_counter() - began)
    else:
        pool.seconds_saved += panel.seconds
        if (members := panel.votes.members).shape[1] <= _MOST_ROWS_SHOWN_AGAIN:  # for the replay
            yield from member_frames(members, panel.names, 0, len(members), None)
    pool.keep(key, panel)
    return panel


def votes_of(members: Array) -> Votes:
    """The votes behind a result's members, which are worked out again only if they are no longer kept."""
    if (pool := current_pool()) is None:
        return gather_votes(members)
    if (votes := pool.votes_of(members)) is None:
        votes = gather_votes(members)
        pool.keep(object(), Panel(votes, ()))
    return votes


def _fingerprint(table: Array) -> Hashable:
    digest, cells = hashlib.sha256(), np.ascontiguousarray(table).reshape(-1)
    for start in range(0, len(cells), 2**20):
        check_cancelled()
        digest.update(cells[start : start + 2**20].data)
    return table.shape, digest.digest()


def _given_panel(members: Array, labelled: Flags) -> PanelFrames:
    names = tuple(f"Partition {number + 1}" for number in range(len(members)))
    yield from member_frames(members, names, len(members) - 1, len(members), None)
    note = Note(
        "Where a partition has an empty cell or -1, it takes no part in placing that row.", "blank_labels"
    )
    return Panel(
        gather_votes(members), names, np.flatnonzero(~labelled), notes=() if labelled.all() else (note,)
    )


def _made_panel(space: Space, plan: Plan, k: int | None) -> PanelFrames:
    members = np.empty((plan.size, len(space)), np.int16)
    names: list[str] = []
    yield Frame("Making the members", 0.0)
    for batch in make_members(space, plan):
        before = len(names)
        for name, labels in batch:
            members[len(names)] = labels
            names.append(name)
        yield from member_frames(members[: len(names)], tuple(names), before, plan.size, k)
    return Panel(gather_votes(members), tuple(names))
