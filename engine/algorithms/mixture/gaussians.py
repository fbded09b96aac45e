"""One round of expectation-maximisation for Gaussian clusters, in a single pass over the rows."""

import math
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from engine.compiling.compiler import inline_kernel, kernel, vector_kernel
from engine.support.arrays import Array, Floats, Labels
from engine.support.threads import map_chunks

_BLOCK = 128
_NEGLIGIBLE = -20.0
"""A cluster this far below a row's best one, in log density, has no share of the row."""


class Gaussians(NamedTuple):
    weights: Floats
    means: Floats
    factors: Floats
    """Lower Cholesky factors, k x d x d; or standard deviations, k x d x 1, if columns are independent."""


class Moments(NamedTuple):
    """Sums over rows, weighted by membership and taken about the current means."""

    log_likelihood: float
    sizes: Floats
    sums: Floats
    squares: Floats
    """Shaped as the factors; only the lower triangle is filled."""


@vector_kernel
def _log_densities(block: Floats, mean: Floats, factor: Floats, whitened: Floats, out: Floats) -> None:
    """Subtract half the squared Mahalanobis distance from `out`. `block` is columns x rows."""
    columns, width = block.shape
    if factor.shape[1] == 1:
        for i in range(columns):
            centre, scale = mean[i], 0.5 / factor[i, 0] ** 2
            for r in range(width):
                out[r] -= scale * (block[i, r] - centre) ** 2
        return
    for first in range(0, columns, 4):
        last = min(first + 4, columns)
        for i in range(first, last):
            centre = mean[i]
            for r in range(width):
                whitened[i, r] = block[i, r] - centre
        solved = first if last == first + 4 else 0
        for j in range(0, solved, 4):
            _eliminate(factor, whitened[j : j + 4], whitened[first:last], first, j)
        for i in range(first, last):
            line = whitened[i]
            for j in range(solved, i):
                weight, earlier = factor[i, j], whitened[j]
                for r in range(width):
                    line[r] -= weight * earlier[r]
            inverse = 1.0 / factor[i, i]
            for r in range(width):
                value = line[r] * inverse
                line[r] = value
                out[r] -= 0.5 * value * value


@inline_kernel
def _eliminate(factor: Floats, known: Floats, lines: Floats, i: int, j: int) -> None:
    """One four-by-four tile of forward substitution: each value loaded is used four times."""
    a = (factor[i, j], factor[i, j + 1], factor[i, j + 2], factor[i, j + 3])
    b = (factor[i + 1, j], factor[i + 1, j + 1], factor[i + 1, j + 2], factor[i + 1, j + 3])
    c = (factor[i + 2, j], factor[i + 2, j + 1], factor[i + 2, j + 2], factor[i + 2, j + 3])
    d = (factor[i + 3, j], factor[i + 3, j + 1], factor[i + 3, j + 2], factor[i + 3, j + 3])
    source, target = known.ravel(), lines.ravel()
    for r in range(_BLOCK):
        p, q, s, t = source[r], source[r + _BLOCK], source[r + 2 * _BLOCK], source[r + 3 * _BLOCK]
        target[r] -= a[0] * p + a[1] * q + a[2] * s + a[3] * t
        target[r + _BLOCK] -= b[0] * p + b[1] * q + b[2] * s + b[3] * t
        target[r + 2 * _BLOCK] -= c[0] * p + c[1] * q + c[2] * s + c[3] * t
        target[r + 3 * _BLOCK] -= d[0] * p + d[1] * q + d[2] * s + d[3] * t


@kernel
def _normalise(shares: Floats, count: int, best: Floats, total: Floats) -> float:
    """Turn log densities, clusters x rows, into memberships. Returns the log likelihood of the rows."""
    for r in range(count):
        best[r], total[r] = shares[0, r], 0.0
    for c in range(1, len(shares)):
        for r in range(count):
            best[r] = max(best[r], shares[c, r])
    for c in range(len(shares)):
        for r in range(count):
            gap = shares[c, r] - best[r]
            shares[c, r] = 0.0 if gap < _NEGLIGIBLE else math.exp(gap) if gap < 0 else 1.0
            total[r] += shares[c, r]
    likelihood, product = 0.0, 1.0
    for r in range(count):
        likelihood += best[r]
        product *= total[r]
        if product > 1e200:
            likelihood, product = likelihood + math.log(product), 1.0
        total[r] = 1.0 / total[r]
    for c in range(len(shares)):
        for r in range(count):
            shares[c, r] *= total[r]
    return likelihood + math.log(product)


@vector_kernel
def _add_moments(
    block: Floats, share: Floats, mean: Floats, places: Array, scratch: Floats, sums: Floats, squares: Floats
) -> float:
    """Add the rows that have a share in one cluster to its moments. Returns their total share."""
    columns, held, size = len(mean), 0, 0.0
    kept, weighted = scratch[columns], scratch[columns + 1]
    for r in range(len(share)):
        places[held], kept[held] = r, share[r]
        held += share[r] > 0
    if held > len(share) // 2:  # picking them out would cost more than it saves
        held = len(share)
        for r in range(held):
            kept[r] = share[r]
    for r in range(held):
        size += kept[r]
    for i in range(columns if held else 0):
        line, centre, first, second = scratch[i], mean[i], 0.0, 0.0
        if held == len(share):
            for r in range(held):
                line[r] = block[i, r] - centre
        else:
            for r in range(held):
                line[r] = block[i, places[r]] - centre
        for r in range(held):
            value = kept[r] * line[r]
            weighted[r] = value
            first += value
            second += value * line[r]
        earlier = i if squares.shape[1] > 1 else 0
        sums[i] += first
        squares[i, earlier] += second
        for j in range(0, earlier, 4):
            # Lines past the diagonal are read but not stored; `scratch` has two to spare.
            p, q, s, t = scratch[j], scratch[j + 1], scratch[j + 2], scratch[j + 3]
            a = b = c = d = 0.0
            for r in range(held):
                a += weighted[r] * p[r]
                b += weighted[r] * q[r]
                c += weighted[r] * s[r]
                d += weighted[r] * t[r]
            for step, value in enumerate((a, b, c, d)):
                if j + step < earlier:
                    squares[i, j + step] += value
    return size


@kernel
def _pass_over_rows(
    rows: Floats,
    labels: Labels,
    levels: Floats,
    means: Floats,
    factors: Floats,
    sizes: Floats,
    sums: Floats,
    squares: Floats,
    memberships: Floats,
) -> float:
    """Shares come from `labels` unless it is empty. Fills `memberships`, or the moments if that is empty."""
    k, columns = means.shape
    block, scratch = np.zeros((columns, _BLOCK)), np.zeros((columns + 2, _BLOCK))
    shares, places, likelihood = np.zeros((k, _BLOCK)), np.zeros(_BLOCK, np.uint32), 0.0
    for start in range(0, len(rows), _BLOCK):
        part = rows[start : start + _BLOCK]
        for r in range(len(part)):
            for i in range(columns):
                block[i, r] = part[r, i]
        if len(labels):
            for c in range(k):
                for r in range(len(part)):
                    shares[c, r] = labels[start + r] == c
        else:
            for c in range(k):
                for r in range(_BLOCK):
                    shares[c, r] = levels[c]
                _log_densities(block, means[c], factors[c], scratch, shares[c])
            likelihood += _normalise(shares, len(part), scratch[0], scratch[1])
        if len(memberships):
            for r in range(len(part)):
                for c in range(k):
                    memberships[start + r, c] = shares[c, r]
        else:
            for c in range(k):
                share = shares[c, : len(part)]
                sizes[c] += _add_moments(block, share, means[c], places, scratch, sums[c], squares[c])
    return likelihood


_NO_LABELS = np.empty(0, np.int32)
_NO_MEMBERSHIPS = np.empty((0, 0))


def gather_moments(
    matrix: Floats, model: Gaussians, labels: Labels = _NO_LABELS, memberships: Floats = _NO_MEMBERSHIPS
) -> Moments:
    """The moments of each cluster, with rows shared out by `model`, or wholly by `labels` if given.

    If `memberships` is given it is filled instead, and only the log likelihood is meaningful.
    """
    weights, means, factors = model
    spreads = factors[:, :, 0] if factors.shape[2] == 1 else factors.diagonal(axis1=1, axis2=2)
    levels = np.log(weights) - np.log(spreads).sum(axis=1) - 0.5 * means.shape[1] * math.log(2 * math.pi)

    def gather(start: int, stop: int) -> Moments:
        sizes, sums, squares = np.zeros(len(means)), np.zeros(means.shape), np.zeros(factors.shape)
        rows, own, out = matrix[start:stop], labels[start:stop], memberships[start:stop]
        likelihood = _pass_over_rows(rows, own, levels, means, factors, sizes, sums, squares, out)
        return Moments(likelihood, sizes, sums, squares)

    chunk = _BLOCK * max(1, 200_000 // (factors.size + 40 * len(means)))
    # Chunks are added up a batch at a time, since each one's moments are as large as the model.
    batch = chunk * max(8, 2**22 // factors.size)
    parts: list[Moments] = []
    for first in range(0, len(matrix), batch):
        count = min(batch, len(matrix) - first)
        parts += map_chunks(lambda start, stop, at=first: gather(at + start, at + stop), count, chunk)  # type: ignore[misc]
        if len(parts) > 1:
            parts = [Moments(*(reduce(add, values) for values in zip(*parts, strict=True)))]
    return parts[0]


def memberships_in(model: Gaussians, matrix: Floats) -> Floats:
    memberships = np.empty((len(matrix), len(model.weights)))
    gather_moments(matrix, model, memberships=memberships)
    return memberships
