"""Gathering a crowd: a candidate joins only if it is independent of, and differs from, those already in.

One that would pass, but only repeats a member, gives that member another voice.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice

import numpy as np

from engine.algorithms.ensemble.base_methods import ALGORITHMS, Fitter
from engine.algorithms.ensemble.frames import member_frames
from engine.algorithms.ensemble.member_set import Panel, PanelFrames
from engine.algorithms.ensemble.members import Draft, Member, Plan, draw_drafts, fit_member, labeller_for
from engine.algorithms.ensemble.overlaps import Overlaps, measure_overlaps
from engine.algorithms.ensemble.votes import MEMBERS_DONE, gather_votes
from engine.distances.ruler import EUCLIDEAN
from engine.distances.space import Space
from engine.jobs import check_cancelled
from engine.results import Frame
from engine.support.arrays import Array, Floats, Ints
from engine.support.notes import Note
from engine.support.sampling import sample_rows
from engine.support.threads import map_tasks
from engine.support.wording import counted

TRIES_PER_PLACE = 20
_COMPARED_ROWS = 2_000
_BATCH = 12
_PATIENCE = 96
"""The search also ends when this many candidates in a row are turned away."""


@dataclass(frozen=True)
class Thresholds:
    independence: float
    diversity: float


@dataclass(frozen=True, eq=False)
class _Applicant:
    member: Member
    start: Floats
    labels: Array
    """Of the rows on which candidates are compared."""


def gather_crowd(space: Space, plan: Plan, thresholds: Thresholds, k: int | None) -> PanelFrames:
    """The crowd, followed by the first few candidates that were turned away."""
    compared = None if len(space) <= _COMPARED_ROWS else sample_rows(len(space), _COMPARED_ROWS)
    drafts = islice(draw_drafts(plan), TRIES_PER_PLACE * plan.size)
    members = np.empty((plan.size + plan.size // 2, len(space)), np.int16)
    crowd: list[_Applicant] = []
    refused: list[_Applicant] = []
    shared: dict[str, Fitter] = {}
    voices, labeller = np.empty(0, np.int64), labeller_for(space, plan)

    def fitted(draft: Draft) -> _Applicant:
        member = fit_member(space, plan, draft, shared)
        return _Applicant(member, member.start(), member.labels(compared))

    fitted_once = cache(fitted)

    def applicant(draft: Draft) -> _Applicant:
        algorithm = ALGORITHMS[draft.algorithm]
        sees_all = plan.row_share == plan.feature_share == 1 and len(space) <= algorithm.most_rows
        return (
            fitted_once(replace(draft, seed=plan.seed))
            if sees_all and not algorithm.random_start
            else fitted(draft)
        )

    tried = last_heard = heard = 0
    while heard < plan.size and tried - last_heard < _PATIENCE and (batch := list(islice(drafts, _BATCH))):
        yield Frame(f"Trying candidate {tried + 1}", MEMBERS_DONE * len(crowd) / plan.size)
        # A candidate that only divides the crowd's clusters has no diversity, so the finest go first.
        everyone = crowd + sorted(map_tasks(applicant, batch), key=_pairs_together)
        overlaps = measure_overlaps(gather_votes(np.array([each.labels for each in everyone])))
        before = len(crowd)
        verdicts = _admit(overlaps, partial(_independence, everyone), thresholds, voices, plan.size)
        tried += len(verdicts) - before
        crowd = [each for each, count in zip(everyone, verdicts, strict=False) if count]
        refused += [each for each, count in zip(everyone, verdicts, strict=False) if not count]
        voices = verdicts[verdicts > 0]
        if voices.sum() > heard:
            heard, last_heard = int(voices.sum()), tried
        del refused[plan.size // 2 :]
        _fill(members[before:], crowd[before:], labeller)
        yield from member_frames(members[: len(crowd)], _names(crowd), before, plan.size, k)
    _fill(members[len(crowd) :], refused, labeller)
    return Panel(
        gather_votes(members[: len(crowd) + len(refused)]),
        _names(crowd + refused),
        voices=np.pad(voices, (0, len(refused))),
        notes=(_admissions(voices, tried, "candidates", plan.size),),
    )


def sift_partitions(panel: Panel, thresholds: Thresholds) -> Panel:
    """The user's own partitions, taken in turn. Their origin is unknown, so all count as independent."""
    count = len(panel.names)
    voices = _admit(panel.overlaps, lambda first, second: 1.0, thresholds, np.empty(0, np.int64), count)
    return replace(panel, voices=voices, notes=(*panel.notes, _admissions(voices, count, "partitions")))


def _admissions(voices: Ints, tried: int, kind: str, wanted: int = 0) -> Note:
    admitted, heard = int(np.count_nonzero(voices)), int(voices.sum())
    text = f"{admitted} of {tried:,} {kind} were admitted to the crowd."
    if heard > admitted:
        text += f" {counted(heard - admitted, 'other')} repeated a member, and added to its weight."
    if heard < wanted:
        text += f" It is short of the {wanted} asked for, as the rest were too like those already in."
    return Note(text, "crowd", values={"admitted": admitted, "tried": tried})


def start_independence(first: Floats, second: Floats) -> float:
    """The mean distance between greedily matched centres, over the largest such distance."""
    distances = EUCLIDEAN.between(first, second)
    matched = []
    for _ in range(min(distances.shape)):
        one, other = np.unravel_index(distances.argmin(), distances.shape)
        matched.append(distances[one, other])
        distances[one], distances[:, other] = np.inf, np.inf
    return float(np.mean(matched) / matched[-1]) if matched[-1] > 0 else 0.0


def _independence(everyone: list[_Applicant], first: int, second: int) -> float:
    one, other = everyone[first], everyone[second]
    return (
        start_independence(one.start, other.start) if one.member.algorithm == other.member.algorithm else 1.0
    )


def _admit(
    overlaps: Overlaps,
    independence: Callable[[int, int], float],
    least: Thresholds,
    already_in: Ints,
    size: int,
) -> Ints:
    """The voices of each member in turn, 0 if it is not admitted, until the crowd has `size` voices.

    A candidate must differ from the crowd on average, and from its nearest member: that which holds its
    clusters whole, and whose clusters it holds whole. A repeat is not admitted under any threshold.
    """
    likeness = overlaps.member_means(overlaps.apmm())
    apart = 1 - np.minimum(likeness, likeness.T)
    voices = already_in.tolist() or [1]
    for candidate in range(len(voices), len(likeness)):
        check_cancelled()
        if sum(voices) == size:
            break
        crowd = np.flatnonzero(voices)
        voices.append(0)
        if (
            1 - likeness[candidate, crowd].mean() >= least.diversity - 1e-12
            and np.mean([independence(candidate, int(other)) for other in crowd]) >= least.independence
        ):
            nearest = crowd[apart[candidate, crowd].argmin()]
            is_new = apart[candidate, nearest] >= max(least.diversity - 1e-12, 1e-9)
            voices[candidate if is_new else nearest] += 1
    return np.array(voices, np.int64)


def _fill(members: Array, applicants: list[_Applicant], labeller: Callable[[Member], Array]) -> None:
    def label(index: int) -> None:
        each = applicants[index]
        members[index] = each.labels if len(each.labels) == members.shape[1] else labeller(each.member)

    map_tasks(label, range(len(applicants)))


def _pairs_together(applicant: _Applicant) -> int:
    return int(np.square(np.bincount(applicant.labels)).sum())


def _names(applicants: list[_Applicant]) -> tuple[str, ...]:
    return tuple(each.member.name for each in applicants)
