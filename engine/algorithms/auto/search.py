"""Going through the views and the values of k, and what comes of it."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeAlias

import numpy as np

from engine.algorithms.auto.candidates import LeadProposer, Proposal, Proposer, ThoroughProposer, renumbered
from engine.algorithms.auto.criteria import Judge, Judged
from engine.algorithms.auto.far_rows import SMALL_SHARE
from engine.algorithms.auto.lenses import WIDE, View, plain_view, views_of
from engine.algorithms.auto.partitions import consensus_of
from engine.algorithms.auto.ranking import Entry, ranked
from engine.algorithms.auto.sampling import FEWEST_ROWS, Drawn
from engine.algorithms.auto.scoring import MOST_SEGMENTS, Levels, scores_of
from engine.algorithms.auto.small_kmeans import small_kmeans
from engine.algorithms.auto.spaces import Sample, view_sample
from engine.algorithms.auto.typed_candidates import CommunityProposer, TypedProposer
from engine.algorithms.spectral.graph import NEIGHBOURS
from engine.distances.space import Space
from engine.measures.silhouette import silhouette_values
from engine.results import Frame, Snapshot
from engine.support.arrays import Floats, Labels
from engine.support.checks import distinct_rows
from engine.support.threads import map_tasks

ALWAYS_TRIED = 6
_LOOK_AHEAD = 4
_FAR_ENOUGH = 11
LARGEST_K = 50
_ROWS_PER_CLUSTER = 5
SHOWN = 4
_BATCH = 2
_FIRST_GUESS = 3
_FEW_SEGMENTS = 4

Picture: TypeAlias = Callable[[list[Entry]], Snapshot]
Filter: TypeAlias = Callable[[Proposal], bool]


@dataclass(frozen=True, eq=False)
class Outcome:
    entries: list[Entry]
    """Best first."""
    views: dict[str, View]
    samples: dict[str, Sample]
    """By view. Empty if there were too few rows to need them."""
    proposals: list[Proposal]
    """All that were tried."""
    levels: Levels = field(default_factory=dict)

    def among(self, groupings: tuple[str, ...], is_wanted: Filter, listed: int) -> "Outcome":
        """The ranking had only these methods competed."""
        levels = {
            k: kept
            for k, judged in self.levels.items()
            if (kept := [each for each in judged if each.proposal.grouping in groupings])
        }
        return replace(self, entries=ranked(levels, is_wanted, listed) or self.entries)

    def with_undivided_first(self) -> "Outcome":
        if self.entries[0].proposal.k == 1:
            return self
        first = self.entries[0]
        whole = replace(first.proposal, labels=np.zeros_like(first.proposal.labels))
        return replace(self, entries=[Entry(whole, dict.fromkeys(first.criteria)), *self.entries[:-1]])


class _Contest:
    """The proposers of all views, and their one judge."""

    def __init__(self, drawn: Drawn, views: list[View], most: int, seed: int) -> None:
        samples = map_tasks(lambda view: view_sample(view.points, view.steps, seed), views)
        self.samples = {view.name: sample for view, sample in zip(views, samples, strict=True)}
        self.first = (ThoroughProposer if drawn.matrix.shape[1] < WIDE else LeadProposer)(
            samples[0], most, seed
        )
        others = (Proposer(sample, most, seed) for sample in samples[1:])
        self.proposers = dict(zip(self.samples, (self.first, *others), strict=True))
        clouds = next((self.samples[name] for name in reversed(self.samples) if name != "all"), samples[0])
        is_coded = drawn.layout.numbers < drawn.layout.categories < WIDE
        is_reduced = views[-1].lens.axes.size > 0 and not is_coded
        columns = (samples[-1].reduced, drawn.codes[:, :0]) if is_reduced else (drawn.numbers, drawn.codes)
        self._judge = Judge(samples, clouds, *columns, _view_weights(drawn, views))
        is_first = np.append(True, (drawn.matrix[1:] != drawn.matrix[:-1]).any(axis=1))
        self._first_copy = np.flatnonzero(is_first)[np.cumsum(is_first) - 1]
        self._seed = seed
        self._typed: list[TypedProposer | CommunityProposer] = []
        if TypedProposer.suits(drawn):
            self._typed.append(TypedProposer(drawn, seed))
        if drawn.is_community:
            self._typed.append(CommunityProposer(drawn))

    def level(self, k: int, is_wanted: Filter) -> tuple[list[Proposal], list[Judged]]:
        """Only partitions with exactly `k` clusters count."""
        found = map_tasks(lambda proposer: proposer.propose(k), self.proposers.values())
        proposals = [
            self._proposal(grouping, view, labels)
            for view, own in zip(self.proposers, found, strict=True)
            for grouping, labels in own.items()
        ]
        last = proposals[-1].view
        for typed in self._typed:
            proposals += [self._proposal(name, last, each) for name, each in typed.propose(k).items()]
        proposals = [each for each in proposals if each.k == k]
        consensus = consensus_of(np.array([each.labels for each in proposals]), self._seed)
        proposals += [each for each in [self._proposal("consensus", last, consensus)] if each.k == k]
        return proposals, self._judge.judge(sorted(proposals, key=lambda each: not is_wanted(each)))

    def _proposal(self, grouping: str, view: str, labels: Labels) -> Proposal:
        return Proposal(grouping, view, renumbered(labels[self._first_copy]))


def _view_weights(drawn: Drawn, views: list[View]) -> Floats:
    """The views of the numbers alone together count for the numbers' share of the columns, or half."""
    layout, weights = drawn.layout, np.ones(len(views))
    if layout.categories and len(views) > 1 and views[-1].name == "all":
        weights[:-1] = min(1, 2 * layout.numbers / (layout.numbers + layout.categories)) / (len(views) - 1)
    return weights


def search(
    drawn: Drawn, k: int | None, seed: int, is_wanted: Filter, picture: Picture, listed: int = SHOWN
) -> Generator[Frame, None, Outcome]:
    count = len(drawn.matrix)
    distinct = distinct_rows(drawn.matrix, max(LARGEST_K + 1, k or 0)) if drawn.matrix.size else 1
    if count < max(FEWEST_ROWS, 2 * (k or 0)) or distinct <= NEIGHBOURS or k == 1:
        yield Frame("Trying k-means", 0.0)
        return _search_few(drawn, distinct, k, seed)
    views = views_of(drawn)
    views = [view for view in views if distinct_rows(view.points, max(k or 0, 11)) == max(k or 0, 11)]
    views = views or [plain_view(drawn)]
    yield Frame("A first try with k-means", 0.0, lambda: picture(_first_guess(views[-1], k, seed)))
    most = max(k or 0, min(LARGEST_K + 1, count // _ROWS_PER_CLUSTER + 1, distinct))
    contest = _Contest(drawn, views, most, seed)
    hints = set() if k else {hint for hint in contest.first.hints() if hint < most}
    wanted = {k} if k else {*range(2, min(most, ALWAYS_TRIED + 1) + 1), *hints, *(h + 1 for h in hints)} - {1}
    levels: dict[int, list[Judged]] = {}
    proposals: list[Proposal] = []

    def standings() -> Snapshot:
        return picture(ranked(levels, lambda _: True, SHOWN))

    while waiting := sorted(wanted - set(levels)):
        batch = waiting[:_BATCH]
        for proposer in contest.proposers.values():
            for each in batch:
                proposer.prepare(each)
        for each, (proposed, judged) in zip(
            batch, map_tasks(partial(contest.level, is_wanted=is_wanted), batch), strict=True
        ):
            levels[each] = judged
            proposals += proposed
        progress = 0.1 + 0.7 * len(levels) / (len(levels) + 4)
        yield Frame(f"Tried {len(proposals)} groupings, up to k = {max(levels)}", progress, standings)
        if len(waiting) <= _BATCH and not k:
            scores = scores_of(levels)
            leader = max(scores, key=scores.__getitem__).proposal.k
            ahead = max(leader + 2, min(leader + _LOOK_AHEAD, _FAR_ENOUGH))
            wanted |= set(range(max(2, leader - 1), min(most, ahead) + 1))
    entries = ranked(levels, is_wanted, listed) or ranked(levels, lambda _: True, listed)
    return Outcome(entries, {view.name: view for view in views}, contest.samples, proposals, levels)


def _first_guess(view: View, k: int | None, seed: int) -> list[Entry]:
    labels = small_kmeans(view.points, k or _FIRST_GUESS, seed, 1).labels
    return [Entry(Proposal("kmeans", view.name, labels), {"Score": None})]


def _search_few(drawn: Drawn, distinct: int, k: int | None, seed: int) -> Outcome:
    view, entries = views_of(drawn)[-1] if distinct > NEIGHBOURS else plain_view(drawn), []
    rows = view.points
    # Copies make any silhouette perfect, so each mix of a few ticks would get its own cluster.
    most = min(distinct, max(2, len(rows) // 2), MOST_SEGMENTS if drawn.layout.numbers else _FEW_SEGMENTS)
    community = CommunityProposer(drawn) if drawn.is_community and distinct > NEIGHBOURS else None
    space = community.space if community else Space(rows)
    if drawn.space.lines is not None:
        space = drawn.space.take(drawn.rows)
    for count in [k] if k else range(min(2, distinct), most + 1):
        found, silhouette = {"kmeans": np.zeros(len(rows), np.int32)}, 0.0
        if community and count > 1:
            found = community.propose(count)
        elif min(count, distinct) > 1:
            found = {"kmeans": small_kmeans(rows, count, seed, 10).labels}
        ((grouping, labels),) = found.items()
        if labels.any():
            silhouette = float(silhouette_values(space.points, labels, ruler=space.ruler).mean())
        entries.append(Entry(Proposal(grouping, view.name, labels), {"Silhouette": silhouette}))
    entries.sort(key=lambda entry: (_has_sliver(entry.proposal), -(entry.criteria["Silhouette"] or 0)))
    return Outcome(entries[:SHOWN], {view.name: view}, {}, [entry.proposal for entry in entries])


def _has_sliver(proposal: Proposal) -> bool:
    return bool(np.bincount(proposal.labels).min() < max(2, SMALL_SHARE * len(proposal.labels)))
