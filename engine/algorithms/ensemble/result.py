"""From a panel and a way of weighing it to the result: the last steps of every ensemble method."""

from collections.abc import Callable, Generator
from dataclasses import replace
from functools import cache, partial
from typing import TypeAlias

import numpy as np

from engine.algorithms.ensemble.coassociation import Association
from engine.algorithms.ensemble.consensus import (
    THETA_DEFAULT,
    ConsensusTree,
    build_tree,
    grow_tree,
    lifetime_power,
    memberships,
)
from engine.algorithms.ensemble.frames import (
    coassociation_image,
    member_quality,
    rows_in_image,
    sketched,
)
from engine.algorithms.ensemble.member_set import Panel, votes_of
from engine.algorithms.ensemble.strays import cut_past_strays, real_clusters
from engine.algorithms.ensemble.votes import EXACT_PATTERNS, MEMBERS_DONE, Votes
from engine.algorithms.hierarchy.linkage_matrix import partition_so_far
from engine.declaration import Settings
from engine.errors import InputError
from engine.jobs import check_cancelled
from engine.results import Ensemble, Frame, Frames, Result, Snapshot
from engine.support.arrays import Flags, Floats, Labels
from engine.support.chosen import chosen_k, k_at_limit
from engine.support.memory import require_memory
from engine.support.notes import Note

Weighing: TypeAlias = Callable[[Votes, Ensemble], Association]
"""How a method turns the weights and choices that its result records into co-associations."""

_TREE_FRAMES = 20


def equally(votes: Votes, ensemble: Ensemble) -> Association:
    return votes.association(ensemble.cluster_kept)


def by_weight(votes: Votes, ensemble: Ensemble) -> Association:
    assert ensemble.cluster_weights is not None and ensemble.cluster_kept is not None
    return votes.association(ensemble.cluster_weights * ensemble.cluster_kept)


def by_voices(votes: Votes, ensemble: Ensemble) -> Association:
    """As shares of all the voices. In a saved run without weights, each member has one."""
    if (voices := ensemble.cluster_weights) is None:
        return equally(votes, ensemble)
    usual = voices[votes.first_cluster[:-1][ensemble.kept]].mean()
    return by_weight(votes, replace(ensemble, cluster_weights=voices / usual))


def by_extended_evidence(votes: Votes, ensemble: Ensemble) -> Association:
    return votes.association(ensemble.cluster_kept, extended=True)


def tree_consensus(
    panel: Panel,
    ensemble: Ensemble,
    weighing: Weighing,
    settings: Settings,
    link: str = "average",
    power: float = 1.0,
) -> Frames:
    tree = yield from tree_frames(panel.votes, ensemble, weighing(panel.votes, ensemble), link)
    return tree_result(panel, ensemble, replace(tree, lifetime_power=power), settings["k"], settings)


def guided_consensus(
    panel: Panel, ensemble: Ensemble, weighing: Weighing, settings: Settings, used: Flags
) -> Frames:
    """As `tree_consensus`, but an unset `k` comes from the dependability tree of the `used` clusters."""
    if settings["k"] is not None:
        return (yield from tree_consensus(panel, ensemble, weighing, settings))
    k, lifetimes, notes = yield from dependable_count(panel, used, settings)
    ensemble = replace(ensemble, lifetimes=lifetimes)
    tree = yield from tree_frames(panel.votes, ensemble, weighing(panel.votes, ensemble))
    result = tree_result(panel, ensemble, tree, min(k, tree.leaf_count), settings)
    return replace(result, notes=(*notes, *result.notes))


def tree_frames(
    votes: Votes, ensemble: Ensemble, association: Association, link: str = "average"
) -> Generator[Frame, None, ConsensusTree]:
    shown, sketch = -1, cache(partial(sketched, ensemble))
    for tree in grow_tree(votes, association, link):
        done = len(tree.merges.first) / tree.leaf_count
        if int(done * _TREE_FRAMES) > shown:
            shown = int(done * _TREE_FRAMES)
            progress = MEMBERS_DONE + 0.25 * done
            yield Frame(
                "Joining the rows that the members put together", progress, partial(_growing, tree, sketch)
            )
        check_cancelled()
    return tree


def tree_result(
    panel: Panel, ensemble: Ensemble, tree: ConsensusTree, k: int | None, settings: Settings
) -> Result:
    chosen, notes = (k, ()) if k else _lasting_count(tree, "consensus", settings)
    require_distinct_patterns(tree.leaf_count, chosen)
    if 1 < chosen < tree.leaf_count and tree.merges.similarity[-chosen] == tree.merges.similarity[1 - chosen]:
        text = f"The tree has a tie at this cut, so other sets of {chosen:,} clusters fit equally well."
        notes += (Note(text, "tied_cut", values={"k": chosen}),)
    on_rows = len(panel.votes.pattern_of_row) <= EXACT_PATTERNS
    result = Result(
        labels=tree.cut(chosen),
        linkage=tree.row_linkage() if on_rows else tree.linkage,
        leaf_of_row=None if on_rows else tree.leaf_of_row,
        ensemble=replace(ensemble, lifetimes=tree.lifetimes()) if ensemble.lifetimes is None else ensemble,
        notes=(*notes, *panel_notes(panel, tree.association)),
        model={"blanks": panel.blanks} if len(panel.blanks) else {},
        settings={"k": chosen},
    )
    if not settings["keep_strays"]:
        result = cut_past_strays(result, panel.votes)
    return described(result, panel.votes, tree.association)


def dependable_count(
    panel: Panel, used: Flags, settings: Settings
) -> Generator[Frame, None, tuple[int, Floats, tuple[str, ...]]]:
    """For a consensus without useful lifetimes of its own: k, the lifetimes behind it, and a note."""
    weights = panel.overlaps.exponential_weights(THETA_DEFAULT) * used
    yield Frame("Choosing the number of clusters", MEMBERS_DONE)
    tree = build_tree(panel.votes, panel.votes.association(weights))
    tree = replace(tree, lifetime_power=lifetime_power(THETA_DEFAULT))
    k, notes = _lasting_count(tree, "dependability", settings)
    return k, tree.lifetimes(), notes


def _lasting_count(tree: ConsensusTree, name: str, settings: Settings) -> tuple[int, tuple[str, ...]]:
    """The number of clusters that lasts longest, not counting stray ones, and notes that say so."""
    k = tree.longest_lived()
    if k == 1:
        return k, (chosen_k(k, "as no member tells the rows apart"),)
    if not settings["keep_strays"]:
        k = max(2, int(real_clusters(tree.cut(k), k).sum()))
    at_limit = k == len(tree.lifetimes()) - 1 and 2 < k < tree.leaf_count
    return k, (chosen_k(k, f"the number that lasts longest in the {name} tree"), *[k_at_limit(k)] * at_limit)


def require_distinct_patterns(found: int, k: int) -> None:
    if found < k:
        groups = "1 distinct group" if found == 1 else f"{found:,} distinct groups"
        raise InputError(
            f"The members make only {groups} of rows, too few for {k:,} clusters. "
            "Choose a smaller k, or use more members."
        )


def panel_notes(panel: Panel, association: Association) -> tuple[str, ...]:
    notes, votes = list(panel.notes), panel.votes
    if votes.sampled:
        text = (
            f"The consensus was built on a sample of {votes.sampled:,} rows. Each other row went with the "
            "sampled row that the members put it with most often."
        )
        notes.append(Note(text, "sampled", values={"rows": votes.sampled}))
    if unplaced := int(votes.counts[np.diff(association.indicator.indptr) == 0].sum()):
        text = f"No member in use labels {unplaced:,} of the rows, so their cluster means little."
        notes.append(Note(text, "unplaced_rows", "check", values={"rows": unplaced}))
    return tuple(notes)


def described(result: Result, votes: Votes, association: Association) -> Result:
    """The result with all that follows from its labels: memberships, the image and the members' quality."""
    labels = result.labels
    needed = 24 * len(labels) * result.cluster_count
    require_memory(needed, "The table of memberships", "Choose a smaller k.")
    result = replace(result, memberships=memberships(votes, association, labels))
    check_cancelled()
    # The image shows plain shares of the members in use, however the consensus weighed their clusters.
    ensemble, counted = result.ensemble, np.ones(len(votes.member_of_cluster), bool)
    assert ensemble is not None
    if ensemble.kept is not None:
        counted = ensemble.kept[votes.member_of_cluster]
    counted &= ~np.isin(np.arange(len(counted)), result.model.get("blanks", []))
    image = coassociation_image(votes.association(counted), votes.pattern_of_row[rows_in_image(result)])
    quality = member_quality(votes.members, labels)
    return replace(result, ensemble=replace(ensemble, coassociation=image, quality=quality))


def after_cut(weighing: Weighing) -> Callable[[Result, Labels, Floats], Result]:
    def rebuild(result: Result, labels: Labels, matrix: Floats) -> Result:
        assert result.ensemble is not None
        votes = votes_of(result.ensemble.members)
        association = weighing(votes, result.ensemble)
        return described(
            result if result.settings.get("keep_strays") else cut_past_strays(result, votes),
            votes,
            association,
        )

    return rebuild


def _growing(tree: ConsensusTree, sketch: Callable[[], Ensemble]) -> Snapshot:
    linkage, leaf_of_row = tree.linkage, tree.leaf_of_row
    labels = partition_so_far(linkage, tree.leaf_count)[leaf_of_row]
    return Snapshot(labels=labels, linkage=linkage, leaf_of_row=leaf_of_row, ensemble=sketch())
