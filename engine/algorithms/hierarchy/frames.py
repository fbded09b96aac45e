"""Pictures of a tree while it builds."""

from collections.abc import Callable, Generator, Iterator
from functools import partial

import numpy as np

from engine.algorithms.hierarchy.leaves import Leaves
from engine.algorithms.hierarchy.linkage_matrix import Merges, cut_tree
from engine.results import PENDING, Frame, Snapshot
from engine.support.arrays import Floats, Labels

LIVE_ROWS = 5_000
"""From this size on, the frames show the search itself. Smaller trees are replayed once they are whole."""

_REPLAY_STEPS = 30
_MOST_GROUPS = 100
_SEARCH_SHARE = 0.3
"""Of the progress of a run that is replayed."""


def search_frames(
    leaves: Leaves, steps: Iterator[Merges], picture: Callable[[Merges], Snapshot]
) -> Generator[Frame, None, Merges]:
    """A frame for each step of a builder. Returns its last merges."""
    is_live, total = len(leaves.point_of_row) >= LIVE_ROWS, len(leaves.points)
    for merges in steps:
        left = total - len(merges.heights)
        progress = (0.95 if is_live else _SEARCH_SHARE) * (1 - left / total)
        yield Frame(_message(left), progress, partial(picture, merges) if is_live else None)
    return merges


def replay_frames(leaves: Leaves, picture: Callable[[int], Snapshot]) -> Iterator[Frame]:
    """Frames that show a small tree's first merges, in ever shorter steps. `picture` takes their number."""
    total = leaves.leaf_count
    if len(leaves.point_of_row) < LIVE_ROWS:
        lefts = np.unique(np.rint(np.linspace(1, total**0.25, _REPLAY_STEPS) ** 4).astype(int))[::-1].tolist()
        for step, left in enumerate(lefts, 1):
            progress = _SEARCH_SHARE + (1 - _SEARCH_SHARE) * step / len(lefts)
            yield Frame(_message(left), progress, partial(picture, total - left))


def groups_so_far(leaves: Leaves, linkage: Floats, k: int, least_rows: int | None = None) -> Labels:
    """Each row's group in a partial tree, cut at `k` once it gets that far. Tiny groups are PENDING."""
    labels = leaves.by_row(cut_tree(linkage, leaves.leaf_count, k))
    if least_rows is None and leaves.leaf_count - len(linkage) <= k:
        return labels
    shown = np.bincount(labels) >= max(least_rows or 3, len(labels) // _MOST_GROUPS // 2)
    return np.where(shown, np.cumsum(shown) - 1, PENDING).astype(np.int32).take(labels)


def _message(left: int) -> str:
    return "The tree is whole" if left == 1 else f"Building the tree: {left:,} groups left"
