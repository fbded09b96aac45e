"""Whether the data has any cluster structure at all."""

from engine.analysis.geometry import Geometry
from engine.arrays import Floats


def structure_warning(matrix: Floats, geometry: Geometry) -> str:
    weak = geometry.divided and geometry.silhouettes[1].mean() < 0.25
    return "The data shows no real cluster structure." if weak else ""
