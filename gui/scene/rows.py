"""Finding and describing the rows that the user points at."""

import numpy as np

from engine.support.arrays import Floats, Ints
from gui.scene.picture import Picture

_MOST_CELLS = 10


def row_summary(picture: Picture, row: int) -> str:
    """The row's name, its cluster, and its first features as the file has them."""
    dataset = picture.dataset
    label = int(picture.labels[row])
    kind = "" if picture.core is None or label < 0 else " (core)" if picture.core[row] else " (border)"
    shown = [
        column
        for column, role in zip(dataset.table.columns, dataset.preparation.roles, strict=True)
        if role in ("feature", "known")
    ]
    cells = [f"{column.name}: {column.text(dataset.rows[row]) or 'empty'}" for column in shown[:_MOST_CELLS]]
    heading = " · ".join(filter(None, (dataset.row_name(row), picture.name(label) + kind)))
    return "\n".join([heading, *cells, *["…"] * (len(shown) > _MOST_CELLS)])


def rows_in_outline(x: Floats, y: Floats, outline: Floats) -> Ints:
    """The points, in pixels, that lie inside a closed outline. It is filled once, so any number is quick."""
    (left, top), (right, bottom) = outline.min(axis=0), outline.max(axis=0)
    rows = np.flatnonzero((x >= left) & (x <= right) & (y >= top) & (y <= bottom))
    crossings = np.zeros((int(bottom - top) + 1, int(right - left) + 2), np.int32)
    lines = top + np.arange(len(crossings)) + 0.5
    for (x1, y1), (x2, y2) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        crossed = np.flatnonzero((y1 <= lines) != (y2 <= lines))
        at = x1 + (lines[crossed] - y1) / ((y2 - y1) or 1) * (x2 - x1)
        crossings[crossed, (at - left + 0.5).astype(np.int64)] += 1
    inside = crossings.cumsum(axis=1) % 2 == 1
    return rows.compress(inside[(y[rows] - top).astype(np.int64), (x[rows] - left).astype(np.int64)])
