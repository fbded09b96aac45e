"""Orders found by sorting plain integers, which NumPy does far faster than it finds an order."""

import numpy as np

from engine.support.arrays import Array, Floats, Ints
from engine.support.threads import take_rows


def rising_order(values: Floats) -> Ints:
    """A stable argsort, several times faster than NumPy's where none is negative and few nearly tie."""
    order = rough_order(np.add(values, 0.0, dtype=np.float64).view(np.uint64))  # makes -0 equal to 0
    in_order = take_rows(values, order)
    if (in_order[1:] < in_order[:-1]).any():
        order = order.take(np.argsort(in_order, kind="stable"))
    return order


def rough_order(keys: Array) -> Ints:
    """Sort unsigned `keys` in place by their high bits, with the low bits replaced by their indices."""
    index_bits = np.uint64(2 ** len(keys).bit_length() - 1)
    keys &= ~index_bits
    keys |= np.arange(len(keys), dtype=np.uint64)
    keys.sort()
    order: Ints = (keys & index_bits).view(np.int64)
    return order
