"""All the distances between a few thousand wide rows.

Measuring from one row reads the whole matrix from memory. Tiles stay in the cache and share out over the
cores, which is worth the table's memory where rows are long and few.
"""

from functools import partial

import numpy as np

from engine.compiling.compiler import kernel
from engine.compiling.simd import LANES, store
from engine.distances.leaf_search import WORK_PER_CALL, leaf_blocks, point_distances
from engine.support.arrays import Floats
from engine.support.threads import map_chunks

_FEWEST_FEATURES = 48
_MOST_POINTS = 8_000
_POINTS_PER_FEATURE = 100


def table_bytes(count: int, features: int) -> int:
    """0 where a table does not pay."""
    pays = features >= _FEWEST_FEATURES and count <= min(_MOST_POINTS, _POINTS_PER_FEATURE * features)
    return 8 * (count + LANES) ** 2 if pays else 0


def pair_table(points: Floats, manhattan: bool) -> Floats:
    """Manhattan or squared distances, padded to whole tiles. It is empty where it does not pay."""
    if not table_bytes(*points.shape):
        return np.empty((0, 0))
    blocks = leaf_blocks(points)
    table = np.empty((len(blocks) * LANES,) * 2)
    tiles_per_task = WORK_PER_CALL // (LANES * points.shape[1])
    map_chunks(partial(_fill_tiles, points, blocks, manhattan, table), len(blocks) ** 2, tiles_per_task)
    return table


@kernel
def _fill_tiles(points: Floats, blocks: Floats, manhattan: bool, table: Floats, first: int, end: int) -> None:
    for tile in range(first, end):
        down, across = divmod(tile, len(blocks))
        if across <= down:
            for row in range(down * LANES, min(len(points), (down + 1) * LANES)):
                distances = point_distances(blocks, across, points, row, manhattan, np.inf)
                store(table, row * len(table) + across * LANES, distances)
                for column in range(across * LANES, (across + 1) * LANES if across < down else 0):
                    table[column, row] = table[row, column]
