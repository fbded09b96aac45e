"""Hierarchical clustering: merge the two nearest clusters until one is left, then cut the tree."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from engine.algorithms.hierarchy.cutting import k_by_gap, k_by_silhouette
from engine.algorithms.hierarchy.frames import groups_so_far, replay_frames, search_frames
from engine.algorithms.hierarchy.leaves import Leaves, centred_leaves, distinct_leaves, sampled_leaves
from engine.algorithms.hierarchy.limits import (
    EXACT_ROWS,
    SAMPLE_ROWS,
    affordable_leaves,
    sampling_notes,
    tree_memory,
)
from engine.algorithms.hierarchy.linkage import (
    LINKAGES,
    growing_merges,
    linkage_so_far,
    needs_rows,
    require_fitting_metric,
    stores_rows,
)
from engine.algorithms.hierarchy.linkage_matrix import Merges, cut_tree
from engine.algorithms.hierarchy.nn_chain import most_row_bytes
from engine.algorithms.hierarchy.pair_table import table_bytes
from engine.algorithms.hierarchy.spanning import GINI_THRESHOLD, genie_edges, in_metric
from engine.declaration import Method, Parameter, Settings
from engine.distances.space import Space
from engine.errors import InputError
from engine.measures.cluster_count import MOST_CLUSTERS
from engine.methods.parameters import CLUSTER_COUNT, METRIC, distance_name
from engine.results import Frame, Frames, Result, Snapshot
from engine.support.arrays import Floats
from engine.support.chosen import chosen_k, k_at_limit


def _run(
    space: Space,
    *,
    k: int | None,
    height: float | None,
    linkage: str,
    metric: str,
    gini: float,
    exact_rows: int | None,
) -> Frames:
    if k is not None and height is not None:
        raise InputError("Give either the number of clusters (k) or a cut height, not both.")
    require_fitting_metric(linkage, metric)
    yield Frame("Sorting the rows", 0.0)
    leaves = affordable_leaves(distinct_leaves(space), linkage, exact_rows)
    if linkage == "ward" and space.ruler.indexed and leaves.leaf_of_row is not None:
        leaves = centred_leaves(leaves, space.points)
    try:
        merges = yield from _search(leaves, linkage, gini, k)
    except MemoryError:
        if not needs_rows(linkage, metric) or len(leaves.points) <= SAMPLE_ROWS:
            raise
        leaves = sampled_leaves(leaves, SAMPLE_ROWS)
        merges = yield from _search(leaves, linkage, gini, k)
    tree = linkage_so_far(leaves, merges, linkage, gini)

    notes = sampling_notes(leaves)
    if height is not None:
        count = leaves.leaf_count - int(np.searchsorted(tree[:, 2], height, "right"))
        _require_few_clusters(count, tree)
    elif k is None:
        count, reason = _chosen_k(leaves, merges, tree, linkage, gini)
        notes += (chosen_k(count, reason, "Drag the tree's cut line to try others."),)
        notes += (k_at_limit(count),) * (count == MOST_CLUSTERS)
    else:
        count = k
    yield from replay_frames(leaves, lambda merged: _picture(leaves, tree[:merged], count))
    labels = leaves.by_row(cut_tree(tree, leaves.leaf_count, count))
    return Result(
        labels=labels,
        linkage=tree,
        leaf_of_row=leaves.leaf_of_row,
        notes=notes,
        settings={"k": count} if height is None else {},
    )


def _search(leaves: Leaves, linkage: str, gini: float, k: int | None) -> Generator[Frame, None, Merges]:
    if k is not None and k > len(leaves.points):
        kind = "distinct rows under this distance" if leaves.leaf_of_row is None else "groups of rows"
        raise InputError(f"The tree has too few {kind} ({len(leaves.points):,}) for {k:,} clusters.")
    return search_frames(
        leaves,
        growing_merges(leaves, linkage),
        lambda merges: _picture(leaves, linkage_so_far(leaves, merges, linkage, gini), k or 2),
    )


def _picture(leaves: Leaves, tree: Floats, k: int) -> Snapshot:
    return Snapshot(labels=groups_so_far(leaves, tree, k), linkage=tree, leaf_of_row=leaves.leaf_of_row)


def _require_few_clusters(count: int, tree: Floats) -> None:
    most = int(CLUSTER_COUNT.maximum)
    if count > most:
        raise InputError(
            f"This cut height gives {count:,} clusters, and the limit is {most:,}. Choose a height between "
            f"{tree[-most, 2]:.6g} and {tree[-1, 2]:.6g}."
        )


def _chosen_k(leaves: Leaves, merges: Merges, tree: Floats, linkage: str, gini: float) -> tuple[int, str]:
    """The k, and why. The silhouette prefers round clusters, so it cannot judge those of a spanning tree."""
    if len(leaves.points) == 1:
        return 1, "since no two rows differ"
    if linkage not in ("single", "genie"):
        return k_by_silhouette(leaves, tree), "the cut with the best silhouette"
    lengths = (
        tree[:, 2] if linkage == "single" else genie_edges(leaves, in_metric(leaves, merges), gini).heights
    )
    return k_by_gap(leaves, tree, lengths), "the cut with the clearest gaps"


def _suggested_metric(space: Space, settings: Settings) -> str:
    """Ward's sums of squares are exact, and need no stored distances, on the fair coding of mixed columns."""
    is_coded = settings["linkage"] == "ward" and space.default_metric in ("gower", "jaccard")
    return "euclidean" if is_coded else space.default_metric


def _account(result: Result) -> str:
    linkage, metric = result.settings["linkage"], result.settings["metric"]
    rule = {
        "ward": "Ward's linkage (Ward 1963; R's ward.D2)",
        "genie": "the Genie linkage (Gagolewski, Bartoszuk and Cena 2016)",
    }.get(linkage, f"{linkage} linkage")
    distances = distance_name(metric)
    if linkage == "ward" and metric == "haversine":
        distances = "straight lines between the places, in km"
    text = f"An agglomerative tree was built with {rule} on {distances}."
    if linkage == "ward" and needs_rows(linkage, metric):
        text += " Ward's update was applied to their squares (Murtagh and Legendre 2014)."
    return text


def _memory(rows: int, columns: int, settings: Settings) -> int:
    """Average and complete linkage take what room there is, but always need that of a sample."""
    linkage, metric = settings["linkage"], settings["metric"] or "euclidean"
    count = min(rows, settings["exact_rows"] or rows, SAMPLE_ROWS if needs_rows(linkage, metric) else rows)
    stored = (
        most_row_bytes(count) + table_bytes(count, columns)
        if stores_rows(linkage, metric, count, columns)
        else 0
    )
    return tree_memory(rows, columns) + stored


METHOD = Method(
    name="hierarchical",
    label="Hierarchical",
    summary="Builds a tree of nested groups that you can cut at any level; use it to see how groups relate.",
    explanation="Every row starts as its own cluster, and the two closest clusters merge until one is left. "
    "The linkage says what closest means. The dendrogram shows every merge, and cutting it at "
    "any height gives clusters.",
    citation="Ward (1963). Hierarchical grouping to optimize an objective function. Journal of the American "
    "Statistical Association 58(301), 236-244. Murtagh and Legendre (2014). Ward's hierarchical "
    "agglomerative clustering method: which algorithms implement Ward's criterion? Journal of "
    "Classification 31(3), 274-295. Gagolewski, Bartoszuk and Cena (2016). Genie: a new, fast, and "
    "outlier-resistant hierarchical clustering algorithm. Information Sciences 363, 8-23.",
    parameters=(
        replace(CLUSTER_COUNT, suggest=None),
        Parameter(
            name="linkage",
            label="Linkage",
            help="How the distance between clusters is measured. Ward and Complete give compact groups, and "
            "Average sets outliers apart. Single follows any shape if the gaps are clean; Genie does so "
            "even with outliers.",
            kind="choice",
            default="ward",
            choices=LINKAGES,
        ),
        Parameter(
            name="height",
            label="Cut height",
            help="Cut the tree at this height, in place of a number of clusters. Merges up to it are kept.",
            kind="float",
            unset="Not used",
            instead_of="k",
            advanced=True,
        ),
        replace(METRIC, suggest=_suggested_metric),
        Parameter(
            name="gini",
            label="Gini threshold",
            help="How unequal the clusters' sizes may become. Low values even them out; 1 is single linkage.",
            kind="float",
            default=GINI_THRESHOLD,
            maximum=1,
            advanced=True,
            only_when=("linkage", ("genie",)),
        ),
        EXACT_ROWS,
    ),
    run=_run,
    needs="space",
    account=_account,
    memory=_memory,
)
