"""Going through the values of k, and what comes of it."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.algorithms.auto.candidates import Proposal, Proposer
from engine.algorithms.auto.ranking import LISTED, Entry, ranked
from engine.algorithms.auto.sampling import FEWEST_ROWS
from engine.algorithms.auto.scoring import Judged, judge, scores_of_k
from engine.algorithms.auto.separation import Clarity, Level, clarity_of, is_featureless
from engine.algorithms.auto.spaces import Sample, view_sample
from engine.algorithms.kmeans.search import fit_kmeans
from engine.algorithms.spectral.graph import NEIGHBOURS
from engine.measures.silhouette import silhouette_values
from engine.results import Frame, Snapshot
from engine.support.arrays import Floats
from engine.support.checks import distinct_rows
from engine.support.threads import map_tasks

ALWAYS_TRIED = 10
LARGEST_K = 50
_ROWS_PER_CLUSTER = 5
_BATCH = 2


@dataclass(frozen=True, eq=False)
class Outcome:
    entries: list[Entry]
    """Best first. The first is the undivided table if there is no sign of clusters and k was not given."""
    clarity: Callable[[Entry], Clarity]
    tried: int
    sample: Sample | None
    """None if there were too few rows to need one."""


def search(
    drawn: Floats, k: int | None, seed: int, picture: Callable[[list[Entry]], Snapshot]
) -> Generator[Frame, None, Outcome]:
    distinct = distinct_rows(drawn, max(LARGEST_K + 1, k or 0))
    if len(drawn) < max(FEWEST_ROWS, 2 * (k or 0)) or distinct <= NEIGHBOURS or k == 1:
        yield Frame("Trying k-means", 0.0)
        return _search_few(drawn, distinct, k, seed)
    yield Frame("Linking each row with its neighbours", 0.0)
    sample = view_sample(drawn, seed)
    yield Frame("Building trees", 0.05)
    most = k or min(LARGEST_K + 1, len(drawn) // _ROWS_PER_CLUSTER + 1, distinct)
    proposer = Proposer(sample, most, seed)
    hints = set() if k else {hint for hint in proposer.hints() if hint < most}
    wanted = {k} if k else {*range(2, min(most, ALWAYS_TRIED + 1) + 1), *hints, *(h + 1 for h in hints)} - {1}
    levels: dict[int, list[Judged]] = {}
    tried = 0

    def standings() -> Snapshot:
        return picture(ranked(levels))

    while waiting := sorted(wanted - set(levels)):
        proposer.prepare(max(waiting))
        batch = waiting[:_BATCH]
        found = map_tasks(partial(_level, sample, proposer), batch)
        tried += sum(count for count, _ in found)
        levels |= {count: judged for count, (_, judged) in zip(batch, found, strict=True)}
        progress = 0.1 + 0.7 * len(levels) / (len(levels) + 4)
        yield Frame(f"Tried {tried} groupings, up to k = {max(levels)}", progress, standings)
        if len(waiting) <= _BATCH and (scores := scores_of_k(levels)):
            leader = max(scores, key=scores.__getitem__)
            wanted |= set(range(max(2, leader - 2), min(most, leader + 3) + 1))
    featureless = is_featureless(sample, [each for judged in levels.values() for each in judged])
    entries = ranked(levels)
    known: dict[Entry, Clarity] = {}

    def clarity(entry: Entry) -> Clarity:
        if entry.judged is not None and entry not in known:
            known[entry] = clarity_of(sample, entry.judged, featureless, seed)
        return known.get(entry, Clarity("none"))

    if not k and clarity(entries[0]).level == "none":
        entries = [_undivided(drawn, entries), *entries[: LISTED - 1]]
    return Outcome(entries, clarity, tried, sample)


def _level(sample: Sample, proposer: Proposer, k: int) -> tuple[int, list[Judged]]:
    proposals = proposer.propose(k)
    return len(proposals), judge(sample, proposals)


def _search_few(drawn: Floats, distinct: int, k: int | None, seed: int) -> Outcome:
    entries = []
    for count in [k] if k else range(2, min(distinct, max(2, len(drawn) // 2), LISTED) + 1):
        labels = fit_kmeans(drawn, count, seed=seed, restarts=10).labels
        silhouette = float(silhouette_values(drawn, labels).mean()) if count > 1 else 0.0
        entries.append(Entry(Proposal("K-means", labels), {"Silhouette": silhouette}))
    entries.sort(key=lambda entry: -(entry.criteria["Silhouette"] or 0))
    tried = len(entries)

    def clarity(entry: Entry) -> Clarity:
        silhouette = entry.criteria.get("Silhouette") or 0
        level: Level = "fair" if silhouette > 0.7 else "weak" if silhouette > 0.5 else "none"
        return Clarity(level)

    if not k and (not entries or clarity(entries[0]).level == "none"):
        entries.insert(0, _undivided(drawn, entries))
    return Outcome(entries, clarity, tried, None)


def _undivided(drawn: Floats, rivals: list[Entry]) -> Entry:
    headings = rivals[0].criteria if rivals else ("Silhouette",)
    return Entry(Proposal("No clusters", np.zeros(len(drawn), np.int32)), dict.fromkeys(headings))
