"""The boxes of a k-d tree's leaves, laid out so that one point meets a whole branch's at once.

With several columns a point comes near many leaves, but other leaves than the points beside it do. Walking
down to each with all those points wastes most lanes. The boxes are in the screen's single precision.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiling.compiler import helper_kernel, kernel
from engine.compiling.simd import (
    LANES,
    Lanes,
    aligned_blocks,
    larger,
    load_leaf,
    multiply_add,
    repeat_leaf,
    smaller,
    widened,
)
from engine.distances.kdtree import KdTree
from engine.distances.prefilter import NEGLIGIBLE, ROUNDING, Screen
from engine.support.arrays import Ints

_FEWEST_COLUMNS = 6
_FEWEST_ROWS_A_CORNER = 16
_FARTHEST = 1e16


class Fans(NamedTuple):
    """A fan is a largest branch of at most LANES leaves."""

    of_node: Ints
    """The fan that a node is the top of, or -1."""
    places: Ints
    """Where each leaf's box is, as fan x LANES + lane. Empty if there are no fans."""
    low: NDArray[np.float32]
    """With `high`: fans x columns x lanes. A lane without a leaf is infinitely far away."""
    high: NDArray[np.float32]


def fans_pay(rows: int, columns: int) -> bool:
    """With few columns the tree's own walk is short; with too many for the rows, boxes rule out little."""
    return columns >= _FEWEST_COLUMNS and rows >> columns >= _FEWEST_ROWS_A_CORNER


def make_fans(tree: KdTree, screen: Screen, wanted: bool) -> Fans:
    columns, of_node = screen.rows.shape[1], np.full(len(tree.start), -1)
    if not wanted:
        return Fans(of_node, np.empty(0, np.int64), screen.blocks[:0], screen.blocks[:0])
    is_large = tree.stop - tree.start > LANES * LANES
    tops = np.sort(np.concatenate(([0], tree.left[is_large], tree.right[is_large])))
    tops = tops[~is_large[tops]]
    of_node[tops], firsts = np.arange(len(tops)), tree.start[tops] // LANES
    counts = np.diff(firsts, append=len(tree.leaves))
    places = np.arange(len(tree.leaves)) + np.repeat(of_node[tops] * LANES - firsts, counts)
    fans = Fans(of_node, places, *(aligned_blocks(len(tops) * LANES, columns, np.float32) for _ in range(2)))
    fans.low[:] = fans.high[:] = np.inf
    copy_boxes(tree, screen, fans, 0, len(places))
    return fans


@kernel
def copy_boxes(tree: KdTree, screen: Screen, fans: Fans, first: int, end: int) -> None:
    """Bring these leaves' boxes up to date with the tree."""
    for leaf in range(first, end):
        node, fan, lane = tree.leaves[leaf], fans.places[leaf] // LANES, fans.places[leaf] % LANES
        for column in range(len(screen.origin)):
            low = (tree.low[node, column] - screen.origin[column]) * screen.scale
            high = (tree.high[node, column] - screen.origin[column]) * screen.scale
            fans.low[fan, column, lane] = min(max(low, -_FARTHEST), _FARTHEST)
            fans.high[fan, column, lane] = min(max(high, -_FARTHEST), _FARTHEST)


@helper_kernel
def fan_gaps(fans: Fans, fan: int, asking: Screen, position: int) -> Lanes:
    """For each leaf of the fan, no more than the squared distance from a screen's row to its box."""
    columns, row = asking.rows.shape[1], np.uint64(position)
    total = repeat_leaf(np.float32(0))
    for column in range(columns):
        place, value = (fan * columns + column) * LANES, repeat_leaf(asking.rows[row, column])
        gap = smaller(larger(value, load_leaf(fans.low, place)), load_leaf(fans.high, place)) - value
        total = multiply_add(gap, gap, total)
    error, unit = (columns + 8) * ROUNDING, 1 / (asking.scale * asking.scale)
    slack = min(error * abs(asking.half_squares[row]) + NEGLIGIBLE, _FARTHEST**2 * 1e3)
    return (widened(total) - repeat_leaf(slack)) * repeat_leaf((1 - error) * unit)
