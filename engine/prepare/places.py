"""Latitude and longitude as coordinates in km, for the methods that need coordinates."""

from dataclasses import dataclass

import numpy as np

from engine.support.arrays import Floats

EARTH_RADIUS = 6371.0088  # km
_WIDEST_MAP = 0.4  # radians from the middle: within it, a flat map is true to 3%


@dataclass(frozen=True)
class Place:
    """A region is mapped east and north of its middle. The whole globe needs a third coordinate."""

    lines: tuple[int, int]
    """Those of the latitude and the longitude."""
    middle: tuple[float, float]
    is_flat: bool
    spread: float = 1.0
    """How many km a unit is."""

    @classmethod
    def fit(cls, lines: tuple[int, int], latitudes: Floats, longitudes: Floats) -> "Place":
        points = _on_sphere(latitudes, longitudes)
        x, y, z = points.mean(axis=1)
        middle = float(np.degrees(np.arctan2(z, np.hypot(x, y)))), float(np.degrees(np.arctan2(y, x)))
        return cls(lines, middle, bool((_axes(middle)[2] @ points).min() > np.cos(_WIDEST_MAP)))

    def coordinates(self, latitudes: Floats, longitudes: Floats) -> Floats:
        """East, north and perhaps up x rows."""
        turned = np.einsum("ij,jk->ik", _axes(self.middle), _on_sphere(latitudes, longitudes))
        if self.is_flat:
            aside = np.hypot(turned[0], turned[1])
            turned = turned[:2] * np.arctan2(aside, turned[2]) / np.where(aside > 0, aside, 1)
        return np.asarray(turned * (EARTH_RADIUS / self.spread))


def _on_sphere(latitudes: Floats, longitudes: Floats) -> Floats:
    north, east = np.radians(latitudes), np.radians(longitudes)
    return np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])


def _axes(middle: tuple[float, float]) -> Floats:
    latitude, longitude = middle
    return _on_sphere(
        np.array([0, latitude + 90, latitude]), np.array([longitude + 90, longitude, longitude])
    ).T
