"""The leading eigenvectors of a sparse graph, by subspace iteration with a Chebyshev filter.

A whole block of vectors is improved at once, so repeated eigenvalues, which a graph in several pieces
has and which defeat the Lanczos method, need no special care.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.compiling.compiler import vector_kernel
from engine.support.arrays import Floats, Ints
from engine.support.threads import map_chunks

_MOST_ROUNDS = 30
_HIGHEST_DEGREE = 120


class Graph(NamedTuple):
    """Symmetric weights in compressed rows: row i's edges are starts[i] to starts[i + 1]."""

    starts: Ints
    ends: Ints
    weights: Floats

    @property
    def origins(self) -> Ints:
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    @property
    def degrees(self) -> Floats:
        return np.bincount(self.origins, self.weights, len(self.starts) - 1).astype(np.float64)


@vector_kernel
def _recur(
    starts: Ints,
    ends: Ints,
    weights: Floats,
    scale: float,
    shift: float,
    current: Floats,
    older: Floats,
    first: int,
    stop: int,
) -> None:
    """older = scale * (weights @ current) + shift * current - older, for some rows."""
    width = current.shape[1]
    for row in range(first, stop):
        out, own = older[row], current[row]
        for c in range(width):
            out[c] = shift * own[c] - out[c]
        edge, last = starts[row], starts[row + 1]
        while edge + 4 <= last:
            w0, w1, w2, w3 = weights[edge], weights[edge + 1], weights[edge + 2], weights[edge + 3]
            p, q = current[ends[edge]], current[ends[edge + 1]]
            s, t = current[ends[edge + 2]], current[ends[edge + 3]]
            for c in range(width):
                out[c] += scale * (w0 * p[c] + w1 * q[c] + w2 * s[c] + w3 * t[c])
            edge += 4
        for rest in range(edge, last):
            w0, p = scale * weights[rest], current[ends[rest]]
            for c in range(width):
                out[c] += w0 * p[c]


def _step(graph: Graph, scale: float, shift: float, current: Floats, older: Floats) -> Floats:
    chunk = 1 + 4_000_000 * len(current) // (current.shape[1] * len(graph.ends) + 1)
    map_chunks(
        lambda first, stop: _recur(*graph, scale, shift, current, older, first, stop), len(current), chunk
    )
    return older


def improve_spectrum(graph: Graph, count: int, seed: int) -> Iterator[tuple[Floats, Floats]]:
    """Ever better estimates of the `count` smallest eigenvalues of the graph's normalised Laplacian,
    rising, and of the matching eigenvectors of the random walk on it, as columns."""
    roots = np.sqrt(graph.degrees)
    normalised = graph._replace(weights=graph.weights / (roots[graph.origins] * roots[graph.ends]))
    width = min(len(roots), 8 * math.ceil((1.25 * count + 6) / 8))
    block = np.random.default_rng(seed).standard_normal((len(roots), width))
    for _ in range(_MOST_ROUNDS):
        block = _orthonormal(block)
        product = _step(normalised, 1.0, 0.0, block, np.zeros(block.shape))
        values, rotation = np.linalg.eigh(-block.T @ product)
        values, block = -values, block @ rotation
        errors = np.linalg.norm(product @ rotation[:, :count] - block[:, :count] * values[:count], axis=0)
        yield np.maximum(1 - values[:count], 0), block[:, :count] / roots[:, None]
        # An eigenvalue is off by about its squared residual over the distance to those outside the block.
        if width == len(roots) or errors.max() ** 2 < 1e-3 * (1 - values[-1]) * max(1 - values[count], 1e-12):
            return
        block = _filtered(normalised, block, min(max(values[-1], -0.5), 1 - 1e-6))


def _orthonormal(block: Floats) -> Floats:
    """By the small matrix of dot products, which is much quicker than QR on a tall block."""
    block = block / np.linalg.norm(block, axis=0)
    values, vectors = np.linalg.eigh(block.T @ block)
    basis: Floats = block @ (vectors / np.sqrt(values)) if values[0] > 1e-10 else np.linalg.qr(block)[0]
    return np.ascontiguousarray(basis)


def _filtered(graph: Graph, block: Floats, edge: float) -> Floats:
    """Damp the eigenvalues from -1 to `edge` about a thousandfold against the largest."""
    scale, shift = 2 / (1 + edge), (1 - edge) / (1 + edge)
    degree = min(_HIGHEST_DEGREE, math.ceil(8 / math.acosh(scale + shift)))
    older, current = block, _step(graph, scale, shift, block, np.zeros(block.shape))
    for _ in range(degree - 1):
        older, current = current, _step(graph, 2 * scale, 2 * shift, current, older)
    return current
