"""UMAP: a layout that keeps each row beside its nearest neighbours.

McInnes, Healy and Melville (2018), "UMAP: Uniform Manifold Approximation and Projection for Dimension
Reduction", arXiv:1802.03426. Here each row moves by the others' places of the round before, so the layout
does not depend on the number of cores.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from engine.compiling.compiler import helper_kernel, kernel
from engine.support.arrays import Array, Floats, Ints
from engine.support.threads import map_chunks

NEIGHBOURS = 15
_A, _B = 1.577, 0.895
"""Two rows at distance d on the plane are alike by 1 / (1 + a d^2b): the fit for a least distance of 0.1."""
_PUSHES = 5
_LONGEST_MOVE = np.float32(4)
_SIDE = 10.0
_ROWS_A_TASK = 2048
_DROPPED_BITS = 18
"""A force is looked up by the leading bits of the squared distance, which gives 32 steps to a doubling."""


class _Graph(NamedTuple):
    bounds: Ints
    others: Array
    weights: Array


def settle(
    neighbours: Ints, distances: Floats, start: Floats, seed: int = 0
) -> Iterator[tuple[float, Array]]:
    """The share of the work done and the places, after each round. A row's first neighbour is itself."""
    count = len(neighbours)
    rounds = 500 if count <= 10_000 else 200
    links = neighbour_graph(neighbours, distances)
    graph = _Graph(links.indptr.astype(np.int64), links.indices.astype(np.uint32), links.data)
    random = np.random.default_rng(seed)
    places = (start - start.min(axis=0)) * (_SIDE / (np.ptp(start, axis=0).max() or 1))
    places = np.ascontiguousarray(places + random.normal(0, 1e-3, start.shape), np.float32)
    pulls, pushes = _forces()
    for number, salt in enumerate(random.integers(2**62, size=rounds).tolist()):
        moved, rate = np.empty_like(places), 1 - number / rounds
        map_chunks(
            partial(_move, graph, pulls, pushes, places, moved, number, rate, salt), count, _ROWS_A_TASK
        )
        places = moved
        yield (number + 1) / rounds, places


def neighbour_graph(neighbours: Ints, distances: Floats) -> sparse.csr_array:
    """How surely each pair is joined. Each row has a scale of its own, so that its weights add to log2 k."""
    count, k = neighbours.shape
    nearest = np.where(distances > 0, distances, np.inf).min(axis=1, keepdims=True)
    beyond = (distances[:, 1:] - nearest).clip(0)
    beyond = (beyond / np.maximum(distances.mean(axis=1, keepdims=True), 1e-300)).astype(np.float32)
    scales, step = np.ones((count, 1), np.float32), 1e3
    for _ in range(14):  # bisection of the logarithm
        step = step**0.5
        too_wide = np.exp(-beyond / scales).sum(axis=1, keepdims=True) > np.log2(k)
        scales *= np.where(too_wide, 1 / step, step).astype(np.float32)
    weights = np.exp(-beyond / scales).astype(np.float64).ravel()
    directed = sparse.csr_array(
        (weights, neighbours[:, 1:].ravel(), np.arange(count + 1) * (k - 1)), shape=(count, count)
    )
    return sparse.csr_array(directed + directed.T - directed.multiply(directed.T))


def _forces() -> tuple[Array, Array]:
    """What to multiply the difference of two places by, for neighbours and for strangers."""
    steps = np.arange(1 << (32 - _DROPPED_BITS), dtype=np.uint32) << _DROPPED_BITS | 1 << (_DROPPED_BITS - 1)
    squares = np.nan_to_num(steps.view(np.float32)).astype(np.float64).clip(1e-20, 1e20)
    likeness = 1 / (1 + _A * squares**_B)
    pulls, pushes = -2 * _A * _B * squares ** (_B - 1) * likeness, 2 * _B / (0.001 + squares) * likeness
    return pulls.astype(np.float32), pushes.astype(np.float32)


@kernel
def _move(
    graph: _Graph,
    pulls: Array,
    pushes: Array,
    places: Array,
    moved: Array,
    number: int,
    rate: float,
    salt: int,
    first: int,
    end: int,
) -> None:
    """A link acts in that share of the rounds which its weight gives."""
    count, pace = np.uint64(len(places)), np.float32(rate)
    chance = np.uint64(salt + first)
    for row in range(first, end):
        x, y = places[row, 0], places[row, 1]
        for link in range(graph.bounds[row], graph.bounds[row + 1]):
            if int((number + 1) * graph.weights[link]) == int(number * graph.weights[link]):
                continue
            across, up = _force(pulls, x, y, places, graph.others[link])
            x, y = x + pace * across, y + pace * up
            across, up = _force(pulls, x, y, places, graph.others[link])  # as the other end of its link
            for _ in range(_PUSHES):
                chance = chance * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                stranger = np.uint32((chance >> np.uint64(32)) * count >> np.uint64(32))
                if stranger != row:
                    push = _force(pushes, x, y, places, stranger)
                    across, up = across + push[0], up + push[1]
            x, y = x + pace * across, y + pace * up
        moved[row, 0], moved[row, 1] = x, y


@helper_kernel
def _force(
    table: Array, x: np.float32, y: np.float32, places: Array, other: np.uint32
) -> tuple[np.float32, np.float32]:
    across, up = x - places[other, 0], y - places[other, 1]
    strength = table[np.float32(across * across + up * up).view(np.uint32) >> np.uint32(_DROPPED_BITS)]
    return (
        min(max(strength * across, -_LONGEST_MOVE), _LONGEST_MOVE),
        min(max(strength * up, -_LONGEST_MOVE), _LONGEST_MOVE),
    )
