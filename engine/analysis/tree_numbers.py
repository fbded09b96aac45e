"""A run's tree for other programs, and how faithful it is to the distances."""

import re

import numpy as np
import polars as pl

from engine.algorithms.hierarchy.linkage_matrix import tree_layout
from engine.analysis.run import Run
from engine.errors import InputError
from engine.running import measured_for
from engine.support.arrays import Floats
from engine.support.sampling import sample_rows

COPHENETIC_ROWS = 3_000
"""With more rows, the cophenetic correlation comes from a sample of this many."""

_COPHENETIC_WORK = 10**9
_PLAIN_NAME = re.compile(r"[A-Za-z0-9.+-]+")


def merge_frame(run: Run) -> pl.DataFrame | None:
    """A line for each merge. Each side is a named leaf, or the number of an earlier merge."""
    if (tree := run.result.linkage) is None:
        return None
    leaves = run.result.leaf_count
    names = pl.Series([*_leaf_names(run), None], dtype=pl.String)
    columns = {"Merge": pl.Series(np.arange(1, leaves))}
    for side, nodes in zip(("First", "Second"), tree[:, :2].astype(np.int64).T, strict=True):
        columns[f"{side} leaf"] = names.gather(np.minimum(nodes, leaves))
        columns[f"{side} merge"] = pl.Series(np.maximum(nodes - leaves + 1, 0)).replace(0, None)
    unit = measured_for(run.dataset.space, run.result).unit
    columns[f"Height ({unit})" if unit else "Height"] = pl.Series(tree[:, 2])
    return pl.DataFrame(columns | {"Leaves": pl.Series(tree[:, 3].astype(np.int64))})


def newick(run: Run) -> str:
    """The branches from a leaf up to a merge add up to that merge's height."""
    if (tree := run.result.linkage) is None:
        raise InputError("This run has no tree.")
    names, children = _leaf_names(run), tree[:, :2].astype(np.int64).tolist()
    heights = [0.0] * len(names) + tree[:, 2].tolist()
    parts: list[str] = []
    waiting: list[int | str] = [";\n", len(heights) - 1]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            parts.append(node)
        elif node < len(names):
            name = names[node]
            parts.append(name if _PLAIN_NAME.fullmatch(name) else "'" + name.replace("'", "''") + "'")
        else:
            left, right = children[node - len(names)]
            to_left, to_right = (f":{heights[node] - heights[child]:.12g}" for child in (left, right))
            waiting += [to_right + ")", right, to_left + ",", left, "("]
    return "".join(parts)


def cophenetic(run: Run) -> float | None:
    """The correlation of rows' distances with the heights at which they join (Sokal and Rohlf 1962)."""
    result, width = run.result, run.dataset.space.vectors.shape[1]
    if result.linkage is None or not width or len(result.labels) < 3:
        return None
    rows = sample_rows(
        len(result.labels), min(COPHENETIC_ROWS, max(300, int((_COPHENETIC_WORK / width) ** 0.5)))
    )
    _, _, first_position = tree_layout(result.linkage, result.leaf_count)
    steps = np.zeros(result.leaf_count + 1)  # the height at which each leaf joins that on its left
    steps[first_position[result.linkage[:, 1].astype(np.int64)]] = result.linkage[:, 2]
    positions = first_position[rows if result.leaf_of_row is None else result.leaf_of_row[rows]]
    order = np.argsort(positions)
    rows, positions = rows[order], positions[order]
    between = np.maximum.reduceat(steps, positions + 1)[:-1] * (np.diff(positions) > 0)
    table = measured_for(run.dataset.space, result).take(rows).distances()
    return _correlation(
        np.concatenate([table[row, row + 1 :] for row in range(len(between))]),
        np.concatenate([np.maximum.accumulate(between[row:]) for row in range(len(between))]),
    )


def _correlation(first: Floats, second: Floats) -> float | None:
    if not (np.ptp(first) and np.ptp(second)):
        return None
    return float(np.corrcoef(first / first.max(), second / second.max())[0, 1])


def _leaf_names(run: Run) -> list[str]:
    """A leaf that stands for several rows takes the name of the first."""
    if run.result.leaf_of_row is None:
        return [run.dataset.row_name(row) for row in range(run.result.leaf_count)]
    _, rows, sizes = np.unique(run.result.leaf_of_row, return_index=True, return_counts=True)
    return [
        run.dataset.row_name(row) + f" and {size - 1} more" * (size > 1)
        for row, size in zip(rows.tolist(), sizes.tolist(), strict=True)
    ]
