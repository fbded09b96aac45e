"""Spectral clustering: cutting the graph of nearest neighbours where it is weakest."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from engine.algorithms.spectral.eigenvectors import Graph, improve_spectrum
from engine.algorithms.spectral.graph import (
    LANDMARKS,
    NEIGHBOURS,
    landmarks_of,
    nearest_labels,
    neighbour_graph,
    spectral_labels,
)
from engine.declaration import Method, Parameter, Settings
from engine.distances.space import Space
from engine.errors import InputError
from engine.measures.cluster_count import MOST_CLUSTERS, USUAL_CLUSTERS
from engine.methods.parameters import CLUSTER_COUNT, METRIC, SEED, distance_name
from engine.results import PENDING, Frame, Frames, Result, Snapshot
from engine.support.arrays import Floats, Labels
from engine.support.chosen import chosen_k, k_at_limit
from engine.support.notes import Note

_LOOSE = 0.002
"""An eigenvalue below this belongs to a part that few links hold to the rest."""
_ROWS_PER_FRAME = 2**16


def _run(space: Space, k: int | None, neighbours: int, metric: str, landmarks: int, seed: int) -> Frames:
    yield Frame("Linking each row with its neighbours", 0.0)
    matrix, ruler = space.points, space.ruler
    points = landmarks_of(matrix, max(landmarks, 10 * (k or 0)), k or 2, seed)
    if k is not None and k > len(points):
        raise InputError(f"Under this distance only {len(points):,} rows differ, too few for {k:,} clusters.")
    graph = neighbour_graph(points, neighbours, ruler=ruler)
    for step, (values, vectors) in enumerate(_spectra(graph, len(points), k, seed)):
        count = k or _before_widest_gap(values)
        picture = partial(_sketch, space, points, vectors, count, seed) if len(matrix) <= landmarks else None
        yield Frame(f"Looking for weak links, round {step + 1}", 0.5 - 0.4 / (step + 1), picture)
    point_labels = spectral_labels(vectors, count, seed, restarts=10)
    labels = np.full(len(matrix), PENDING, np.int32)
    for start in range(0, len(matrix), _ROWS_PER_FRAME):
        rows = slice(start, start + _ROWS_PER_FRAME)
        labels[rows] = nearest_labels(points, point_labels, matrix[rows], ruler)
        yield Frame(
            "Labelling the rows", 0.5 + 0.5 * start / len(matrix), lambda: Snapshot(labels=labels.copy())
        )
    notes = []
    if k is None:
        notes.append(chosen_k(count, "after which the graph becomes much harder to cut"))
        notes += [k_at_limit(count)] * (count == len(values) - 1 >= USUAL_CLUSTERS)
    if len(matrix) > landmarks:
        text = f"The graph links a sample of {len(points):,} rows. Each other row joined the nearest of them."
        notes.append(Note(text, "sampled", values={"rows": len(points)}))
    return Result(labels=labels, notes=tuple(notes), settings={"k": count})


def _spectra(graph: Graph, points: int, k: int | None, seed: int) -> Iterator[tuple[Floats, Floats]]:
    """Ever better estimates. Without k, the range widens while even its last cut is nearly free."""
    most, limit = USUAL_CLUSTERS, max(2, min(MOST_CLUSTERS, points // 5))
    while True:
        for values, vectors in improve_spectrum(graph, k or min(points, min(most, limit) + 1), seed):
            yield values, vectors
        if k or most >= limit or (values[-1] > _LOOSE and _before_widest_gap(values) < most):
            return
        most *= 2


def _before_widest_gap(values: Floats) -> int:
    """The k, from 2, after which the root of the eigenvalue rises most: along a line it rises evenly."""
    return 2 + int(np.diff(np.sqrt(values[1:])).argmax()) if len(values) > 2 else len(values)


def _sketch(space: Space, points: Floats, vectors: Floats, k: int, seed: int) -> Snapshot:
    labels: Labels = spectral_labels(vectors, k, seed, restarts=1)
    return Snapshot(labels=nearest_labels(points, labels, space.points, space.ruler))


def _account(result: Result) -> str:
    distances = distance_name(result.settings.get("metric") or "euclidean")
    return (
        f"Spectral clustering (Ng, Jordan and Weiss 2001) was run on {distances}. In place of "
        f"their Gaussian kernel, each row was linked to its {result.settings['neighbours']:,} nearest, with "
        "weights scaled to its neighbourhood, and any separate pieces were joined across their shortest gaps."
    )


def _memory(rows: int, columns: int, settings: Settings) -> int:
    k = settings["k"] or MOST_CLUSTERS
    points = min(rows, max(settings["landmarks"], 10 * k))
    return int(12 * rows + 8 * points * (4 * columns + 16 * settings["neighbours"] + 8 * (k + 12)))


METHOD = Method(
    name="spectral",
    label="Spectral",
    summary="For clusters of any shape, such as rings or bands, that touch only here and there.",
    explanation="It links each row with its nearest neighbours, and cuts this graph where the links are "
    "fewest. Since only near rows are compared, a cluster can have any shape.",
    citation="Ng, Jordan and Weiss (2001). On spectral clustering: analysis and an algorithm. Advances in "
    "Neural Information Processing Systems 14, 849-856.",
    parameters=(
        replace(
            CLUSTER_COUNT,
            help="How many clusters to form. Left automatic, it is read from the gaps in the graph.",
            maximum=200,
            suggest=None,
        ),
        Parameter(
            name="neighbours",
            label="Neighbours",
            help="How many of the nearest rows each row is linked with. Fewer follow thin shapes; more "
            "smooth over noise.",
            kind="int",
            default=NEIGHBOURS,
            minimum=2,
            maximum=200,
        ),
        Parameter(
            name="landmarks",
            label="Rows in the graph",
            help="A larger table is sampled down to this many rows, and every other row joins the nearest.",
            kind="int",
            default=LANDMARKS,
            minimum=100,
            maximum=50_000,
            advanced=True,
        ),
        METRIC,
        SEED,
    ),
    run=_run,
    needs="space",
    account=_account,
    memory=_memory,
    lighter="Put fewer rows in the graph, or use k-means.",
)
