"""Partitions that the user brings, checked and turned into members."""

import numpy as np

from engine.errors import InputError
from engine.jobs import check_cancelled
from engine.measures.agreement import compact
from engine.support.arrays import Array, Flags

MOST_MEMBERS = 500
MOST_GROUPS = 10_000

_SHAPE = "Own partitions (members) must be a table with a line for each row and a column for each partition."


def given_members(partitions: object, row_count: int) -> tuple[Array, Flags]:
    """Members x rows, with labels from 0, and a flag for each cluster: False if it holds unlabelled rows."""
    try:
        table = np.asarray(partitions)
    except (TypeError, ValueError):
        raise InputError(_SHAPE) from None
    if table.ndim not in (1, 2) or table.size == 0 or table.dtype.kind not in "biufUSO":
        raise InputError(_SHAPE)
    table = table.reshape(len(table), -1)
    if len(table) != row_count:
        raise InputError(
            f"The partitions have {len(table):,} rows and the data has {row_count:,}. "
            "Give each partition as a column."
        )
    if table.shape[1] > MOST_MEMBERS:
        raise InputError(f"There are {table.shape[1]:,} partitions, and the limit is {MOST_MEMBERS}.")
    members, labelled = np.empty(table.shape[::-1], np.int16), []
    for index, column in enumerate(table.T):
        check_cancelled()
        members[index], flags = _coded(column, f"Partition {index + 1}")
        labelled.append(flags)
    return members, np.concatenate(labelled)


def _coded(column: Array, name: str) -> tuple[Array, Flags]:
    if column.dtype.kind == "O":
        column = _as_text(column)
    labels, codes, _ = compact(np.ascontiguousarray(column))
    if len(labels) > MOST_GROUPS:
        raise InputError(f"{name} has {len(labels):,} groups, and the limit is {MOST_GROUPS:,}.")
    if labels.dtype.kind in "US":
        labelled = np.strings.str_len(labels) > 0
    else:
        labelled = ~np.isnan(labels)
        if labels.dtype.kind == "f" and not all(value.is_integer() for value in labels[labelled].tolist()):
            raise InputError(f"{name} holds fractions. A partition's labels are whole numbers or text.")
        # -1 marks noise or an empty cell, unless it is plainly one code among others.
        if (labels < 0).sum() == 1 and labels.tolist() != [-1, 1]:
            labelled &= labels != -1
    if not labelled.any():
        raise InputError(f"{name} is empty.")
    return codes, labelled


def _as_text(column: Array) -> Array:
    return np.array(["" if cell is None or cell != cell else str(cell) for cell in column])
