"""How a point is drawn."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np


class Shape(IntEnum):
    DOT = 0
    RING = 1
    CROSS = 2


class Marker(NamedTuple):
    colour: str
    shape: Shape = Shape.DOT


def marker_radius(count: int) -> float:
    """In pixels. Points shrink as more of them are in view."""
    return round(float(np.interp(np.log10(count + 1), [2, 3, 4, 5, 6], [4.0, 3.0, 2.0, 1.2, 0.8])), 1)


def marker_opacity(count: int) -> float:
    return float(np.interp(np.log10(count + 1), [2, 4, 6], [0.85, 0.7, 0.45]))
