"""Checks on the matrix that every method relies on."""

import numpy as np
from numpy.typing import ArrayLike

from engine.errors import InputError
from engine.support.arrays import Floats
from engine.support.threads import map_chunks

LARGEST_VALUE = 1e100
SMALLEST_SCALE = 1e-100

_ROUNDING = 1e-6
_LINES = 64
_CELLS_PER_PIECE = 2**18


def checked_matrix(data: ArrayLike, keep_float32: bool = False) -> Floats:
    """`data` as rows x features, in the layout that kernels are compiled for. A flat list is one feature."""
    try:
        if np.iscomplexobj(data):
            raise TypeError
        is_single = keep_float32 and getattr(data, "dtype", None) == np.float32
        matrix: Floats = np.require(data, np.float32 if is_single else np.float64, ["C", "A", "W", "E"])
    except (TypeError, ValueError, OverflowError):
        raise InputError("The data must be a table of real numbers, with rows of equal length.") from None
    if matrix.ndim == 1:
        matrix = matrix.reshape(-1, 1)
    if matrix.ndim != 2 or matrix.size == 0:
        raise InputError("The data must have at least one row and one column, and no third dimension.")
    largest = _largest_size(matrix.reshape(-1))
    if not np.isfinite(largest) or np.ma.is_masked(data):
        masked = np.ma.getmaskarray(np.ma.asarray(data))
        row, column = np.argwhere(~np.isfinite(matrix) | masked.reshape(matrix.shape))[0]
        raise InputError(f"Row {row + 1}, column {column + 1} is missing or infinite.")
    if largest > LARGEST_VALUE or 0 < largest < SMALLEST_SCALE:
        raise InputError(
            f"Values of size {largest:.0e} are too {'large' if largest > 1 else 'small'} to measure "
            "distances between. Turn scaling on, or change their unit."
        )
    return matrix


def _largest_size(cells: Floats) -> float:
    """In pieces that stay in the cache between the two passes. NaN if any cell is."""

    def largest(start: int, stop: int) -> float:
        return float(np.maximum(cells[start:stop].max(), -cells[start:stop].min()))

    return float(np.max(map_chunks(largest, len(cells), _CELLS_PER_PIECE)))


def distinct_rows(matrix: Floats, enough: int) -> int:
    """How many rows differ, counting no further than `enough`."""
    row_bytes = np.dtype((np.void, matrix.itemsize * matrix.shape[1]))
    seen: set[object] = set()
    start, size = 0, 2 * enough
    while start < len(matrix) and len(seen) < enough:
        block = matrix[start : start + size] + 0.0  # makes -0 equal to 0
        seen.update(block.view(row_bytes).ravel().tolist())
        start, size = start + size, min(4 * size, max(enough, 2**16))
    return min(len(seen), enough)


def require_distinct_rows(matrix: Floats, cluster_count: int) -> None:
    found = distinct_rows(matrix, cluster_count)
    if found < cluster_count:
        rows = "is only 1 distinct row" if found == 1 else f"are only {found:,} distinct rows"
        raise InputError(f"There {rows}, too few for {cluster_count:,} clusters. Choose a smaller k.")


def checked_distances(data: ArrayLike) -> Floats:
    """A square table of distances, with its rounding evened out. A refusal names the first faulty cell."""
    table = checked_matrix(data)
    if table.shape[0] != table.shape[1]:
        raise InputError(
            f"A table of distances must be square, and this has {table.shape[0]:,} rows and "
            f"{table.shape[1]:,} columns."
        )
    rounding, is_even = _ROUNDING * float(table.max(initial=0)), not table.diagonal().any()
    for start in range(0, len(table), _LINES):
        block = table[start : start + _LINES]
        uneven = np.abs(block - table[:, start : start + _LINES].T)
        own = np.eye(len(block), len(table), start, dtype=np.bool_)
        for faulty, fault in (
            (block < -rounding, "a distance cannot be negative"),
            (own & (block > rounding), "the distance from a row to itself must be 0"),
            (uneven > rounding, "the distance back is {:g}"),
        ):
            if faulty.any():
                row, column = np.argwhere(faulty)[0] + (start, 0)
                raise InputError(
                    f"Row {row + 1}, column {column + 1} is {table[row, column]:g}, but "
                    f"{fault.format(table[column, row])}."
                )
        is_even = is_even and not uneven.any() and block.min() >= 0
    if not is_even:
        table = np.maximum(table + table.T, 0) / 2
        np.fill_diagonal(table, 0)
    return table
