"""Rows laid out on a plane."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.distances.pca import Components, leading_components
from engine.distances.space import Space
from engine.errors import InputError
from engine.jobs import report_progress
from engine.support.arrays import Floats, Ints
from engine.support.sampling import sample_rows
from engine.support.threads import serial_blas

UMAP_ROWS = 50_000
"""Any others are put beside their nearest of these."""
_UMAP_MESSAGE = "Laying out UMAP"
_PLACING_AXES = 8
_ANCHORS = 3
_METRICS = {
    "braycurtis": "Bray-Curtis",
    "precomputed": "the given",
    "cosine": "cosine",
    "correlation": "correlation",
}


@dataclass(frozen=True, eq=False)
class Projection:
    points: Floats
    """Rows x 2."""
    axis_names: tuple[str, str]
    components: Components | None = None
    """Where the plane is a flat cut through the coordinates."""
    note: str = ""
    """What a reader should know, such as that a sample was used."""


def principal_plane(space: Space) -> Projection:
    """The flat picture that keeps the distances best. Without a second direction, that coordinate is 0."""
    if space.metric == "euclidean":
        components = leading_components(space.vectors, 2)
        return Projection(components.place(space.vectors), _names("component", components.shares), components)
    points, shares = space.principal_coordinates(2)
    missing = 2 - len(shares)
    name = _METRICS.get(space.metric, space.metric.title())
    note = f"Points lie as nearly as a plane allows at {name} distances from each other."
    return Projection(
        np.pad(points, ((0, 0), (0, missing))), _names("coordinate", np.pad(shares, (0, missing))), note=note
    )


def umap_plane(
    space: Space, watch: Callable[[Callable[[], Projection]], object] = lambda _: None
) -> Projection:
    """After each round, `watch` is given what makes the picture so far."""
    report_progress(_UMAP_MESSAGE, 0.0)
    rows = sample_rows(len(space), UMAP_ROWS)
    note = "UMAP keeps neighbours together. The sizes of groups and the gaps between them mean little."
    if len(rows) < len(space):
        note += (
            f" The map was made from {len(rows):,} rows; the others are placed by their nearest neighbours."
        )
    plane = Projection(np.empty((0, 2)), ("UMAP 1", "UMAP 2"), note=note)

    def so_far() -> Projection:
        points = np.full((len(space), 2), np.nan)
        points[rows] = places
        return replace(plane, points=points)

    with serial_blas():
        for done, places in _rounds(space.take(rows) if len(rows) < len(space) else space):  # noqa: B007
            report_progress(_UMAP_MESSAGE, done)
            watch(so_far)
        plane = so_far()
        if len(rows) < len(space):
            report_progress("Placing the other rows", 1)
            _place_others(space.vectors, rows, plane.points)
    return plane


def _rounds(space: Space) -> Iterator[tuple[float, Floats]]:
    from engine.analysis.umap import NEIGHBOURS, settle  # the principal plane must not load the compiler

    start = principal_plane(space).points
    if len(space) <= _ANCHORS or not np.ptp(start, axis=0).any():
        raise InputError("UMAP needs at least 4 rows that are not all the same. Use principal components.")
    return settle(*space.neighbours(min(NEIGHBOURS, len(space) - 1)), start)


def _place_others(vectors: Floats, rows: Ints, points: Floats) -> None:
    """In place. A row whose neighbours were torn apart stays by the nearest, not in the gap between them."""
    from engine.distances.neighbours import nearest_neighbours

    others, positions = np.flatnonzero(np.isnan(points[:, 0])), points[rows]
    if vectors.shape[1] > _PLACING_AXES:
        vectors = leading_components(vectors[rows], _PLACING_AXES).place(vectors)
    vectors = np.asarray(vectors, np.float64)
    reach = 2 * np.median(nearest_neighbours(positions, _ANCHORS + 1)[1][:, -1])
    nearest, distances = nearest_neighbours(vectors[rows], _ANCHORS, queries=vectors[others])
    weights = np.divide(distances[:, :1], distances, out=np.ones_like(distances), where=distances > 0)
    home = positions[nearest[:, 0]]
    pulls = positions[nearest] - home[:, None]
    weights *= reach / np.maximum(np.hypot(pulls[..., 0], pulls[..., 1]), reach or 1) + 1e-12
    points[others] = home + np.einsum("ij,ijk->ik", weights, pulls) / weights.sum(axis=1)[:, None]


def _names(kind: str, shares: Floats) -> tuple[str, str]:
    return f"Principal {kind} 1 ({shares[0]:.0%})", f"Principal {kind} 2 ({shares[1]:.0%})"
