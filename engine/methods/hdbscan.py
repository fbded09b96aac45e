"""HDBSCAN: of the dense groups at every level of density, keep those that last longest."""

import math
from collections.abc import Generator

import numpy as np

from engine.algorithms.hierarchy.frames import groups_so_far, replay_frames, search_frames
from engine.algorithms.hierarchy.hdbscan import core_distances, dense_clusters
from engine.algorithms.hierarchy.leaves import Leaves, distinct_leaves
from engine.algorithms.hierarchy.limits import EXACT_ROWS, affordable_leaves, sampling_notes, tree_memory
from engine.algorithms.hierarchy.linkage_matrix import Merges
from engine.algorithms.hierarchy.near_graph import near_graph_tree, suits_near_graph
from engine.algorithms.hierarchy.spanning import spanning_edges
from engine.declaration import Method, Parameter
from engine.distances.space import Space
from engine.methods.parameters import METRIC, distance_name
from engine.results import NOISE, Frame, Frames, Result, Snapshot
from engine.support.arrays import Floats, Labels
from engine.support.notes import Note

_LEAST_SUGGESTION = 5
_MOST_SUGGESTED_POINTS = 500

_APPROXIMATE = Note(
    "The table is long and wide, so each row's neighbours were sought only in the regions nearest to it, and "
    f"are approximate. For exact ones, set {EXACT_ROWS.label} under Advanced to the number of rows.",
    "approximate_neighbours",
)

_MIN_SIZE = Parameter(
    name="min_size",
    label="Smallest cluster (rows)",
    help="A dense group with fewer rows than this is noise, or part of a larger cluster.",
    kind="int",
    minimum=2,
    maximum=100_000_000,
    unset="Suggested",
)
_MIN_POINTS = Parameter(
    name="min_points",
    label="MinPts",
    help="Density is judged by the distance to this many rows, the row itself included. A larger value "
    "smooths the clusters and leaves more noise. If you set only the smallest cluster, this follows it.",
    kind="int",
    minimum=1,
    maximum=10_000,
    unset="Suggested",
)


def _run(
    space: Space, *, min_size: int | None, min_points: int | None, metric: str, exact_rows: int | None
) -> Frames:
    size, neighbours = _suggested(len(space), min_size, min_points)
    notes = [
        Note(f"{parameter.label} was set to {value:,}.", "suggested", values={parameter.name: value})
        for parameter, given, value in ((_MIN_SIZE, min_size, size), (_MIN_POINTS, min_points, neighbours))
        if given is None
    ]
    yield Frame("Measuring the density round each row", 0.0)
    leaves = distinct_leaves(space)
    if exact_rows is None and suits_near_graph(leaves, neighbours):
        cores, edges = near_graph_tree(leaves, neighbours)
        notes.append(_APPROXIMATE)
    else:
        leaves = affordable_leaves(leaves, "single", exact_rows)
        cores = core_distances(leaves, neighbours)
        edges = yield from _tree_frames(leaves, cores, size)
    labels, confidence = dense_clusters(leaves, edges, cores, size)
    repeated = int(leaves.sizes[leaves.sizes >= max(size, neighbours)].sum()) if not cores.all() else 0
    return Result(
        labels=labels,
        confidence=confidence,
        notes=(
            *notes,
            *sampling_notes(leaves),
            *(Note(text, "advice") for text in _advice(labels, size, repeated)),
        ),
        settings={"min_size": size, "min_points": neighbours},
    )


def _tree_frames(leaves: Leaves, cores: Floats, size: int) -> Generator[Frame, None, Merges]:
    def picture(edges: Merges, merged: int | None = None) -> Snapshot:
        return Snapshot(labels=groups_so_far(leaves, leaves.linkage(edges)[:merged], 2, size))

    edges = yield from search_frames(leaves, spanning_edges(leaves, cores), picture)
    yield from replay_frames(leaves, lambda merged: picture(edges, merged))
    return edges


def _suggested(rows: int, min_size: int | None, min_points: int | None) -> tuple[int, int]:
    """Both settings. By custom, MinPts equals a smallest cluster that the user gave."""
    if min_size is not None:
        return min_size, min_points or min(min_size, _MOST_SUGGESTED_POINTS)
    most = max(2, rows // 3)  # so that a tiny table can still split
    size = min(most, max(_LEAST_SUGGESTION, math.isqrt(rows), rows // 100))
    return size, min_points or min(most, max(_LEAST_SUGGESTION, round(math.log(rows))))


def _advice(labels: Labels, min_size: int, repeated: int) -> tuple[str, ...]:
    rows, noise = len(labels), int(np.count_nonzero(labels == NOISE))
    if noise == rows:
        return (
            f"Every row is noise: the rows do not part into dense groups of {min_size:,} or more. They may "
            "form one group. Lower the smallest cluster or MinPts to look for finer ones.",
        )
    if 2 * noise > rows:
        return (f"Most rows ({noise:,} of {rows:,}) are noise. Lower MinPts to take in more.",)
    if 2 * repeated > rows and labels.any():
        return (
            "Most rows have many exact copies, and each set of copies is a cluster of its own. Raise the "
            "smallest cluster to join them.",
        )
    return ()


def _account(result: Result) -> str:
    distances = distance_name(result.settings["metric"])
    return (
        f"HDBSCAN (Campello, Moulavi and Sander 2013) was run on {distances}, and clusters were "
        "chosen by excess of mass. MinPts counts the row itself."
    )


METHOD = Method(
    name="hdbscan",
    label="HDBSCAN",
    summary="Finds groups of any shape and differing density, and sets noise aside, with no k or Epsilon.",
    explanation="It follows the dense groups that DBSCAN would find at every Epsilon, and keeps those that "
    "last longest as the distance shrinks. Rows outside them are noise. It needs gaps between "
    "the groups, so one even cloud is all noise.",
    citation="Campello, Moulavi and Sander (2013). Density-based clustering based on hierarchical density "
    "estimates. Advances in Knowledge Discovery and Data Mining (PAKDD 2013), Lecture Notes in Computer "
    "Science 7819, 160-172.",
    parameters=(_MIN_SIZE, _MIN_POINTS, METRIC, EXACT_ROWS),
    run=_run,
    needs="space",
    account=_account,
    memory=lambda rows, columns, settings: tree_memory(rows, columns),
)
