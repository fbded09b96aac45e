"""Logarithms and powers of two, to about 14 digits, in a form that the compiler can do many at a time."""

import math

import numpy as np

from engine.compiling.compiler import inline_kernel

LOWEST_POWER = -400.0
_LOG_SERIES = tuple(2 / math.log(2) / odd for odd in range(19, 0, -2))
_EXP_SERIES = tuple(math.log(2) ** power / math.factorial(power) for power in range(12, -1, -1))
_ROOT_HALF_BITS = int(np.float64(0.5**0.5).view(np.int64))


@inline_kernel
def log_two(value: float) -> float:
    """Of a positive number."""
    bits = np.float64(value).view(np.int64)
    twos = (bits - _ROOT_HALF_BITS) >> 52
    rest = np.int64(bits - (twos << 52)).view(np.float64)
    ratio, series = (rest - 1) / (rest + 1), 0.0
    for term in _LOG_SERIES:
        series = series * (ratio * ratio) + term
    return float(np.int32(twos) + ratio * series)


@inline_kernel
def two_to_the(power: float) -> float:
    """0 from LOWEST_POWER down."""
    whole, series = np.floor(max(power, LOWEST_POWER) + 0.5), 0.0
    for term in _EXP_SERIES:
        series = series * (power - whole) + term
    scale = np.int64((np.int32(whole) + 1023) << 52).view(np.float64)
    return float(series * scale) if power > LOWEST_POWER else 0.0
