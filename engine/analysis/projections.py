"""Rows laid out on a plane."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from types import FrameType

import numpy as np

from engine.distances.pca import leading_components
from engine.errors import InputError
from engine.jobs import report_progress
from engine.support.arrays import Floats
from engine.support.sampling import sample_rows
from engine.support.threads import map_chunks, serial_blas

TSNE_ROWS = 3_000
_TSNE_FEATURES = 50
_TSNE_ROUNDS = 600
_TSNE_MESSAGE = "Laying out the t-SNE map"
_ANCHORS = 3


@dataclass(frozen=True, eq=False)
class Projection:
    points: Floats
    """Rows x 2."""
    axis_names: tuple[str, str]
    place: Callable[[Floats], Floats]
    """Puts points of the matrix's space, such as centres, on the same plane: k x 2."""
    note: str = ""
    """What a reader should know, such as that a sample was used."""


def principal_plane(matrix: Floats) -> Projection:
    """The two directions of greatest variance. Where there is no second one, its coordinate is 0."""
    components = leading_components(matrix, 2)
    first, second = (
        f"Principal component {number} ({share:.0%})"
        for number, share in enumerate(components.shares, start=1)
    )
    return Projection(components.place(matrix), (first, second), components.place)


def tsne_plane(matrix: Floats, seed: int = 0) -> Projection:
    """scikit-learn's t-SNE of at most TSNE_ROWS rows. Any others are put beside their nearest of those."""
    report_progress(_TSNE_MESSAGE, 0.0)
    rows = sample_rows(len(matrix), TSNE_ROWS, seed)
    sample = matrix[rows]
    if len(sample) <= _ANCHORS or not (sample != sample[0]).any():
        raise InputError("t-SNE needs at least 4 rows that are not all the same. Use principal components.")
    with serial_blas():
        components = leading_components(sample, min(_TSNE_FEATURES, max(2, matrix.shape[1])))
        anchors = components.place(sample)
        positions = _tsne(anchors / anchors[:, 0].std(), seed)

    from engine.distances.neighbours import (
        nearest_neighbours,  # the principal plane must not load the compiler
    )

    # A row whose neighbours were torn apart on the map stays by the nearest, not in the gap between them.
    reach = 2 * np.median(nearest_neighbours(positions, _ANCHORS + 1)[1][:, -1])

    def place(others: Floats) -> Floats:
        nearest, distances = nearest_neighbours(anchors, _ANCHORS, queries=components.place(others))
        weights = np.divide(distances[:, :1], distances, out=np.ones_like(distances), where=distances > 0)
        home = positions[nearest[:, 0]]
        pulls = positions[nearest] - home[:, None]
        weights *= reach / np.maximum(np.hypot(pulls[..., 0], pulls[..., 1]), reach or 1) + 1e-12
        placed: Floats = home + np.einsum("ij,ijk->ik", weights, pulls) / weights.sum(axis=1)[:, None]
        return placed

    note = "t-SNE keeps neighbours together. The sizes of groups and the gaps between them mean little."
    if len(rows) == len(matrix):
        return Projection(positions, ("t-SNE 1", "t-SNE 2"), place, note)
    report_progress("Placing the other rows on the t-SNE map", 0.9)
    size = 2**19 // matrix.shape[1]
    points = np.concatenate(map_chunks(lambda start, stop: place(matrix[start:stop]), len(matrix), size))
    points[rows] = positions
    note += f" The map was made from {len(rows):,} rows; the others are placed by their nearest neighbours."
    return Projection(points, ("t-SNE 1", "t-SNE 2"), place, note)


def _tsne(points: Floats, seed: int) -> Floats:
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    # The trace of noise parts identical rows, and gives a single feature a second direction to spread in.
    start = 1e-4 * points[:, :2] + np.random.default_rng(seed).normal(0, 1e-7, (len(points), 2))
    perplexity = min(30.0, (len(points) - 1) / 3)
    model = TSNE(
        perplexity=perplexity, max_iter=_TSNE_ROUNDS, init=start.astype(np.float32), random_state=seed
    )
    with threadpool_limits(1, "openmp"), _reporting_rounds():  # more threads would change the order of sums
        return np.ascontiguousarray(model.fit_transform(points), np.float64)


@contextmanager
def _reporting_rounds() -> Iterator[None]:
    """TSNE has no callback, so watch this thread for the function that it calls once a round."""
    rounds = count()

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and frame.f_code.co_name.startswith("_kl_divergence"):
            report_progress(_TSNE_MESSAGE, 0.9 * next(rounds) / _TSNE_ROUNDS)

    previous = sys.getprofile()
    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(previous)
