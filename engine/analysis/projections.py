"""Rows laid out on a plane."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.analysis.components import leading_components
from engine.arrays import Floats


@dataclass(frozen=True, eq=False)
class Projection:
    points: Floats
    """Rows x 2."""
    axis_names: tuple[str, str]
    place: Callable[[Floats], Floats]
    """Puts points of the matrix's space, such as centres, on the same plane: k x 2."""
    note: str = ""
    """What a reader should know, such as that a sample was used."""


def principal_plane(matrix: Floats) -> Projection:
    """The two directions of greatest variance. Where there is no second one, its coordinate is 0."""
    components = leading_components(matrix, 2)
    first, second = (
        f"Principal component {number} ({share:.0%})"
        for number, share in enumerate(components.shares, start=1)
    )
    return Projection(components.place(matrix), (first, second), components.place)
