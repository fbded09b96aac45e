"""A balanced k-d tree whose leaves are full, built on all cores."""

from typing import NamedTuple

import numpy as np

from engine.compiling.compiler import helper_kernel, kernel
from engine.support.arrays import Floats, Ints
from engine.support.threads import map_tasks

STACK_SIZE = 128
"""Room for the waiting nodes of any depth-first walk."""

_SPREAD_SAMPLE = 24
_PIVOT_SAMPLE = 31
_VALUES_PER_TASK = 2**16


class KdTree(NamedTuple):
    """Node 0 is the root, and children come after their parent, so a falling loop runs bottom-up.

    A position is an index into `points`. Leaf i starts at position i * leaf_size; only the last is short.
    """

    points: Floats
    """The rows, reordered so that each node holds the positions `start[node]:stop[node]`."""
    order: Ints
    """The source row at each position."""
    start: Ints
    stop: Ints
    left: Ints
    """The first child, which is node + 1; or -1 for a leaf."""
    right: Ints
    low: Floats
    """With `high`, the tight box round each node's points: nodes x columns."""
    high: Floats
    leaves: Ints
    """The node of each leaf, by rising position."""


def build_tree(points: Floats, leaf_size: int = 32) -> KdTree:
    """Halve the rows again and again, along the column in which they are most spread out."""
    rows, columns = points.shape
    leaf_count = -(-rows // leaf_size)
    start, stop, left, right = np.empty((4, 2 * leaf_count - 1), np.int64)
    low, high = np.empty((2, len(start), columns))
    order, leaves, keys = np.arange(rows, dtype=np.int64), np.empty(leaf_count, np.int64), np.empty(rows)
    ordered = np.empty((rows, columns))
    _lay_out(rows, leaf_size, start, stop, left, right, leaves)

    def advance(node: int) -> tuple[int, ...]:
        """Finish a small subtree, or split a large one and return its children."""
        size = int(stop[node] - start[node])
        is_small = size <= max(leaf_size, _VALUES_PER_TASK // columns)
        end = node + (2 * -(-size // leaf_size) - 1 if is_small else 1)
        _split_nodes(points, order, keys, start, stop, right, node, end)
        if not is_small:
            return int(left[node]), int(right[node])
        _fit_boxes(points, order, ordered, start, stop, right, low, high, node, end)
        return ()

    level, large = [0], []
    while level:
        children = map_tasks(advance, level)
        large += [node for node, pair in zip(level, children, strict=True) if pair]
        level = [child for pair in children for child in pair]
    for node in reversed(large):
        _fit_boxes(points, order, ordered, start, stop, right, low, high, node, node + 1)
    return KdTree(ordered, order, start, stop, left, right, low, high, leaves)


@kernel
def _lay_out(
    rows: int, leaf_size: int, start: Ints, stop: Ints, left: Ints, right: Ints, leaves: Ints
) -> None:
    """The tree's shape, which depends only on the number of rows."""
    start[0], stop[0] = 0, rows
    for node in range(len(start)):
        left_leaves = (stop[node] - start[node] + leaf_size - 1) // leaf_size // 2
        if left_leaves == 0:
            left[node] = right[node] = -1
            leaves[start[node] // leaf_size] = node
        else:
            left[node], right[node] = node + 1, node + 2 * left_leaves
            start[node + 1], stop[right[node]] = start[node], stop[node]
            stop[node + 1] = start[right[node]] = start[node] + left_leaves * leaf_size


@kernel
def _split_nodes(
    points: Floats, order: Ints, keys: Floats, start: Ints, stop: Ints, right: Ints, first: int, end: int
) -> None:
    for node in range(first, end):
        if right[node] >= 0:
            column = _widest_column(points, order, start[node], stop[node])
            for position in range(np.uint64(start[node]), np.uint64(stop[node])):
                keys[position] = points[np.uint64(order[position]), column]
            _select(keys, order, start[node], stop[node], start[right[node]])


@helper_kernel
def _widest_column(points: Floats, order: Ints, start: int, stop: int) -> np.uint64:
    """The column of greatest variance in an evenly spaced sample of the positions."""
    count = min(stop - start, _SPREAD_SAMPLE + (stop - start) // 256, 16 * _SPREAD_SAMPLE)
    step = (stop - start) // count
    widest, greatest = 0, 0.0
    for column in range(points.shape[1]):
        origin, total, squares = points[order[stop - 1], column], 0.0, 0.0
        for index in range(count):
            offset = points[np.uint64(order[np.uint64(start + index * step)]), column] - origin
            total += offset
            squares += offset * offset
        spread = squares - total * total / (count + 1)
        if spread > greatest:
            widest, greatest = column, spread
    return np.uint64(widest)


@helper_kernel
def _select(keys: Floats, order: Ints, start: int, stop: int, middle: int) -> None:
    """Rearrange until no key before `middle` exceeds one from there on."""
    while start < middle < stop:
        pivot = _pivot(keys, start, stop, middle)
        boundary = _partition(keys, order, start, stop, pivot)
        if boundary == start:  # the pivot is the least key: set aside all that tie with it
            start = max(start + 1, _partition(keys, order, start, stop, np.nextafter(pivot, np.inf)))
        elif boundary <= middle:
            start = boundary
        else:
            stop = boundary


@helper_kernel
def _pivot(keys: Floats, start: int, stop: int, middle: int) -> float:
    """A key whose rank in a sample is about that of `middle` in the range."""
    size = stop - start
    first, second, third = keys[start + size // 4], keys[start + size // 2], keys[stop - 1]
    pivot: float = max(min(first, second), min(max(first, second), third))
    if size > 1024:
        step, wanted = size // _PIVOT_SAMPLE, 1 + (middle - start) * (_PIVOT_SAMPLE - 2) // size
        pivot = -np.inf
        for index in range(_PIVOT_SAMPLE):
            key, rank = keys[start + index * step], 0
            for other in range(_PIVOT_SAMPLE):
                rank += keys[start + other * step] < key
            if rank <= wanted:
                pivot = max(pivot, key)
    return pivot


@helper_kernel
def _partition(keys: Floats, order: Ints, start: int, stop: int, pivot: float) -> int:
    """Move the keys below `pivot` to the front. Always swapping is faster than a branch that guesses."""
    boundary = np.uint64(start)  # unsigned indexes skip the test for counting from the end
    for position in range(np.uint64(start), np.uint64(stop)):
        key, row = keys[position], order[position]
        keys[position], order[position] = keys[boundary], order[boundary]
        keys[boundary], order[boundary] = key, row
        boundary += np.uint64(key < pivot)
    return np.int64(boundary)  # type: ignore[return-value]


@kernel
def _fit_boxes(
    points: Floats,
    order: Ints,
    ordered: Floats,
    start: Ints,
    stop: Ints,
    right: Ints,
    low: Floats,
    high: Floats,
    first: int,
    end: int,
) -> None:
    """Copy the leaves' rows into place and find the boxes, children first."""
    for node in range(end - 1, first - 1, -1):
        for column in range(points.shape[1]):
            if right[node] >= 0:
                least = min(low[node + 1, column], low[right[node], column])
                most = max(high[node + 1, column], high[right[node], column])
            else:
                least, most = np.inf, -np.inf
                for position in range(np.uint64(start[node]), np.uint64(stop[node])):
                    value = ordered[position, column] = points[np.uint64(order[position]), column]
                    least, most = min(least, value), max(most, value)
            low[node, column], high[node, column] = least, most
