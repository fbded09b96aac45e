"""Distances from some coded rows to many: the one path that serves every distance."""

import numpy as np

from engine.compiling.compiler import kernel
from engine.support.arrays import Floats, Ints

SQUARES, ROOT_OF_SQUARES, SIZES, GOWER, GOWER_WITH_GAPS, BRAY_CURTIS, JACCARD = range(7)

_SPAN = 512


@kernel
def fill_distances(formula: int, weights: Floats, rows: Floats, targets: Floats, out: Floats) -> None:
    """`targets` has a line for each column, so that the loops along it vectorise. NaN is a gap."""
    above, below = np.empty(_SPAN), np.empty(_SPAN)
    for start in range(0, targets.shape[1], _SPAN):
        count = min(_SPAN, targets.shape[1] - start)
        for row in range(len(rows)):
            for i in range(count):
                above[i] = below[i] = 0.0
            for column in range(len(targets)):
                value, weight, line = rows[row, column], weights[column], targets[column, start:]
                if formula <= ROOT_OF_SQUARES:
                    for i in range(count):
                        above[i] += (value - line[i]) ** 2
                elif formula == SIZES:
                    for i in range(count):
                        above[i] += abs(value - line[i])
                elif formula == GOWER:
                    for i in range(count):
                        apart = abs(value - line[i])
                        above[i] += weight * (apart if apart < 1.0 else 1.0)
                elif formula == GOWER_WITH_GAPS:
                    for i in range(count):
                        apart = abs(value - line[i])
                        counted = weight if apart == apart else 0.0
                        above[i] += counted * (apart if apart < 1.0 else 1.0)
                        below[i] += counted
                else:
                    for i in range(count):
                        apart = abs(value - line[i])
                        above[i] += weight * apart if apart == apart else 0.0
                        below[i] += weight * (value + line[i]) if apart == apart else 0.0
            found, total = out[row, start:], weights.sum() if formula == GOWER else 1.0
            if formula == ROOT_OF_SQUARES:
                for i in range(count):
                    found[i] = np.sqrt(above[i])
            elif formula <= GOWER:
                for i in range(count):
                    found[i] = above[i] / total
            elif formula == GOWER_WITH_GAPS:
                for i in range(count):
                    found[i] = above[i] / below[i] if below[i] > 0 else 1.0
            else:
                shared = 0.5 if formula == JACCARD else 0.0
                for i in range(count):
                    either = (1 - shared) * below[i] + shared * above[i]
                    found[i] = above[i] / either if either > 0 else 0.0


@kernel
def looked_up(table: Floats, rows: Floats, columns: Ints) -> Floats:
    found = np.empty((len(rows), len(columns)))
    for row in range(len(rows)):
        line = table[int(rows[row, 0])]
        for i in range(len(columns)):
            found[row, i] = line[np.uint64(columns[i])]
    return found


@kernel
def keep_nearest(block: Floats, nearest: Ints, distances: Floats) -> None:
    """The least of each line of `block`, rising. Of equal ones, the first."""
    last = nearest.shape[1] - 1
    for row in range(len(block)):
        line, kept, found = block[row], distances[row], nearest[row]
        for place in range(last + 1):
            kept[place] = np.inf
        for column in range(len(line)):
            if line[column] < kept[last]:
                place = last
                while place > 0 and line[column] < kept[place - 1]:
                    kept[place], found[place] = kept[place - 1], found[place - 1]
                    place -= 1
                kept[place], found[place] = line[column], column
