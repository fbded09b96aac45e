"""Disjoint sets that several threads may join at once. A set's root is always its smallest member."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from engine.compiling.compiler import kernel
from engine.support.arrays import Ints, Labels


def new_sets(count: int) -> Ints:
    """The `parents` of `count` sets of one member each."""
    return np.arange(count, dtype=np.int64)


@intrinsic  # type: ignore[untyped-decorator]
def _attach_if_root(_: Any, parents: Any, root: Any, parent: Any) -> Any:
    """Set `parents[root]` to `parent` in one atomic step, unless another thread attached it first."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(parents)(context, builder, arguments[0]).data
        outcome = builder.cmpxchg(builder.gep(data, [arguments[1]]), *arguments[1:], "acq_rel", "acquire")
        return builder.extract_value(outcome, 1)

    return types.boolean(parents, parents.dtype, parents.dtype), generate


@kernel
def find(parents: Ints | Labels, member: int) -> int:
    """The root of the member's set. The path to it is halved on the way."""
    parent: int = parents[member]
    while parent != parents[parent]:
        above = parents[parent]
        parents[member] = above
        member, parent = above, parents[above]
    return parent


@kernel
def union(parents: Ints, first: int, second: int) -> bool:
    """Join the sets of two members, and say whether they were apart."""
    while True:
        first, second = find(parents, first), find(parents, second)
        if first == second:
            return False
        if _attach_if_root(parents, max(first, second), min(first, second)):
            return True


@kernel
def number_sets(parents: Ints, numbers: Ints) -> int:
    """Write each member's set into `numbers`, counting from 0 by smallest member. Returns how many."""
    count = 0
    for member in range(len(parents)):
        if parents[member] == member:
            numbers[member] = count
            count += 1
        else:
            numbers[member] = numbers[parents[member]]
    return count
