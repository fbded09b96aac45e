"""For each pattern outside a sample, the sampled pattern that most members agree with."""

import numpy as np

from engine.compiling.compiler import vector_kernel
from engine.support.arrays import Array, Ints
from engine.support.sampling import order_by_label
from engine.support.threads import map_chunks, take_rows

_MOST_COMPARED = 400
"""A pattern is compared with about this many at most: those that the finest members put with it."""
_LINE = 32


def stand_ins(patterns: Array, sample: Ints, rest: Ints) -> Ints:
    """`patterns` is members x patterns. A place in `sample` for each of `rest`, or -1 if none is near."""
    spans = patterns.max(axis=1).astype(np.int64) + 1
    cell = np.zeros(patterns.shape[1], np.int64)
    for member in np.argsort(-spans, kind="stable"):
        cell = cell * spans[member] + patterns[member]
        cell = (np.cumsum(np.bincount(cell) > 0) - 1)[cell]
        sizes = np.bincount(cell[sample], minlength=cell.max() + 1)
        if sizes @ sizes <= _MOST_COMPARED * len(sample):
            break
    lines = np.zeros((patterns.shape[1], -(-len(patterns) // _LINE) * _LINE), np.int16)

    def turn(start: int, stop: int) -> None:
        lines[start:stop, : len(patterns)] = patterns[:, start:stop].T

    map_chunks(turn, len(lines), 4096)
    order, bounds = order_by_label(cell[sample]), np.append(0, np.cumsum(sizes))
    targets, found = take_rows(lines, sample[order]), np.empty(len(rest), np.int64)
    map_chunks(
        lambda start, stop: _most_agreed(lines, rest[start:stop], cell, bounds, targets, found[start:stop]),
        len(rest),
        8192,
    )
    return np.where(found < 0, -1, order[found])


@vector_kernel
def _most_agreed(lines: Array, asked: Ints, cell: Ints, bounds: Ints, targets: Array, found: Ints) -> None:
    """`lines` and `targets` hold a pattern a line, padded with zeros. The targets lie cell after cell."""
    for place in range(len(asked)):
        pattern, best, most = np.uint64(asked[place]), -1, -1
        for target in range(bounds[cell[pattern]], bounds[cell[pattern] + 1]):
            agreed = 0
            for first in range(0, lines.shape[1], _LINE):
                part = np.int16(0)
                for member in range(_LINE):  # of fixed length, so that it becomes a few vector operations
                    at = np.uint64(first + member)
                    part = np.int16(part + (targets[np.uint64(target), at] == lines[pattern, at]))
                agreed += int(part)
            if agreed > most:
                best, most = target, agreed
        found[place] = best
