"""One round of expectation-maximisation for Gaussian clusters, in a single pass over the rows."""

import math
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Labels
from engine.kernels.compiler import kernel, vector_kernel
from engine.kernels.pool import map_chunks

_BLOCK = 128
_NEGLIGIBLE = -25.0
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
    width = block.shape[1]
    for i in range(len(mean)):
        line, centre = whitened[i], mean[i]
        for r in range(width):
            line[r] = block[i, r] - centre
        earlier = i if factor.shape[1] > 1 else 0
        for j in range(0, earlier - 3, 4):
            a, b, c, d = factor[i, j], factor[i, j + 1], factor[i, j + 2], factor[i, j + 3]
            p, q, s, t = whitened[j], whitened[j + 1], whitened[j + 2], whitened[j + 3]
            for r in range(width):
                line[r] -= a * p[r] + b * q[r] + c * s[r] + d * t[r]
        for j in range(earlier - earlier % 4, earlier):
            a, p = factor[i, j], whitened[j]
            for r in range(width):
                line[r] -= a * p[r]
        inverse = 1.0 / factor[i, earlier]
        for r in range(width):
            value = line[r] * inverse
            line[r] = value
            out[r] -= 0.5 * value * value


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
    rows: Floats, share: Floats, mean: Floats, scratch: Floats, sums: Floats, squares: Floats
) -> float:
    """Add the rows that have a share in one cluster to its moments. Returns their total share."""
    columns, held, size = len(mean), 0, 0.0
    kept, weighted = scratch[columns], scratch[columns + 1]
    for r in range(len(rows)):
        if share[r] > 0:
            for i in range(columns):
                scratch[i, held] = rows[r, i] - mean[i]
            kept[held] = share[r]
            size += share[r]
            held += 1
    for i in range(columns if held else 0):
        line, first, second = scratch[i], 0.0, 0.0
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
    shares, likelihood = np.zeros((k, _BLOCK)), 0.0
    for start in range(0, len(rows), _BLOCK):
        part = rows[start : start + _BLOCK]
        if len(labels):
            for c in range(k):
                for r in range(len(part)):
                    shares[c, r] = labels[start + r] == c
        else:
            for r in range(len(part)):
                for i in range(columns):
                    block[i, r] = part[r, i]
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
                sizes[c] += _add_moments(part, shares[c], means[c], scratch, sums[c], squares[c])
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
            parts = [Moments(*(sum(values) for values in zip(*parts, strict=True)))]
    return parts[0]


def memberships_in(model: Gaussians, matrix: Floats) -> Floats:
    memberships = np.empty((len(matrix), len(model.weights)))
    gather_moments(matrix, model, memberships=memberships)
    return memberships
