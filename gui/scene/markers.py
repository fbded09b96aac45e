"""How a point is drawn."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from engine.support.arrays import Floats
from gui.scene.colours import grey_for


class Shape(IntEnum):
    DOT = 0
    RING = 1
    CROSS = 2
    TRIANGLE = 3
    SQUARE = 4
    DIAMOND = 5
    WEDGE = 6
    PLUS = 7


class Marker(NamedTuple):
    colour: str
    shape: Shape = Shape.DOT
    hollow: bool = False
    """Only the outline of a polygon."""


# The corners at radius 1, clockwise on the screen, chosen so that the shapes look equally large.
POLYGONS: dict[Shape, Floats] = {
    Shape.TRIANGLE: np.array([(0, -1.35), (1.25, 0.85), (-1.25, 0.85)]),
    Shape.SQUARE: 0.88 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]),
    Shape.DIAMOND: 1.25 * np.array([(0, -1), (1, 0), (0, 1), (-1, 0)]),
    Shape.WEDGE: np.array([(0, 1.35), (-1.25, -0.85), (1.25, -0.85)]),
}
_IN_GREY = (Shape.DOT, Shape.TRIANGLE, Shape.SQUARE, Shape.PLUS, Shape.DIAMOND, Shape.WEDGE)


def grey_marker(place: int) -> Marker:
    """Six shapes in five greys, so that thirty differ."""
    return Marker(grey_for(place), _IN_GREY[place % len(_IN_GREY)])


def outline_of(marker: Marker) -> Marker:
    return marker._replace(shape=Shape.RING) if marker.shape == Shape.DOT else marker._replace(hollow=True)


def marker_radius(count: int) -> float:
    """In pixels. Points shrink as more of them are in view."""
    return round(float(np.interp(np.log10(count + 1), [2, 3, 4, 5, 6], [4.0, 3.0, 2.0, 1.2, 0.8])), 1)


def marker_opacity(count: int) -> float:
    return float(np.interp(np.log10(count + 1), [2, 4, 6], [0.85, 0.7, 0.45]))
