"""How many distinct rows get an exact tree, and what stands in for more."""

import math

from engine.algorithms.hierarchy.leaves import Leaves, sampled_leaves
from engine.algorithms.hierarchy.linkage import needs_rows, row_memory
from engine.algorithms.hierarchy.nn_chain import most_row_bytes
from engine.declaration import Parameter
from engine.support.notes import Note

ALWAYS_EXACT = 50_000
SAMPLE_ROWS = 10_000

_WARD_WORK = 1e11
_PRIM_WORK = 1e11
_SPANNING_WORK = 6e11
"""Rows x rows measured for each x features: about a minute or two of one core at worst."""

EXACT_ROWS = Parameter(
    name="exact_rows",
    label="Largest exact tree (rows)",
    help="With more distinct rows than this, the tree is built on this many small groups of rows. Left "
    "automatic, the tree is exact as far as time and memory allow.",
    kind="int",
    minimum=10,
    maximum=100_000_000,
    unset="Automatic",
    advanced=True,
)


def affordable_leaves(leaves: Leaves, linkage: str, exact_rows: int | None) -> Leaves:
    count, features = leaves.points.shape
    if exact_rows is not None:
        return leaves if count <= exact_rows else sampled_leaves(leaves, exact_rows)
    if count <= ALWAYS_EXACT:
        return leaves
    if needs_rows(linkage, leaves.ruler.metric):
        is_affordable = most_row_bytes(count) <= row_memory()
    elif not leaves.ruler.indexed:
        is_affordable = count * count * (features + 8) <= _PRIM_WORK
    else:
        measured = min(count, 32 * math.pow(1.8, min(features, 64)))  # what the k-d tree fails to rule out
        is_affordable = count * measured * features <= (_WARD_WORK if linkage == "ward" else _SPANNING_WORK)
    return leaves if is_affordable else sampled_leaves(leaves, SAMPLE_ROWS)


def sampling_notes(leaves: Leaves) -> tuple[Note, ...]:
    if leaves.leaf_of_row is None:
        return ()
    text = (
        f"The tree stands on {leaves.leaf_count:,} small groups of neighbouring rows, not on all "
        f"{len(leaves.point_of_row):,} rows, so it is approximate. For more detail, raise "
        f"{EXACT_ROWS.label} under Advanced."
    )
    return (Note(text, "sampled", values={"rows": leaves.leaf_count}),)


def tree_memory(rows: int, columns: int) -> int:
    """The distinct points, the k-d tree's two copies and boxes, a rebuilt tree, and some numbers a row."""
    return rows * (56 * columns + 220)
