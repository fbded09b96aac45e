"""Places on a flat map whose proportions are true at its middle latitude."""

import math

import numpy as np

from engine.support.arrays import Floats
from engine.support.wording import number_text

KM_A_DEGREE = 111.195
_WIDEST_STRETCH = 0.1


def unbroken(longitudes: Floats) -> Floats:
    """The map is cut in the widest gap between the places, so that the date line does not part neighbours."""
    wrapped = (longitudes + 180) % 360 - 180
    ordered = np.sort(wrapped[np.isfinite(wrapped)])
    gaps = np.diff(ordered, prepend=ordered[-1:] - 360)
    widest = int(gaps.argmax()) if len(gaps) and gaps.max() > gaps[0] + 20 else 0  # else the usual world map
    return np.where(wrapped < ordered[widest], wrapped + 360, wrapped) if widest else wrapped


def narrowing(latitude: float) -> float:
    """A degree of longitude, in degrees of latitude."""
    return max(math.cos(math.radians(latitude)), _WIDEST_STRETCH)


def longitude_text(value: float, step: float) -> str:
    return _degrees((value + 180) % 360 - 180, step, "EW")


def latitude_text(value: float, step: float) -> str:
    return _degrees(value, step, "NS") if abs(value) <= 90 else ""


def ring(longitude: float, latitude: float, km: float, angles: Floats) -> Floats:
    """The longitude and latitude of places `km` away."""
    arc, north = math.radians(km / KM_A_DEGREE), math.radians(latitude)
    sines = math.sin(north) * math.cos(arc) + math.cos(north) * math.sin(arc) * np.cos(angles)
    east = np.arctan2(
        np.sin(angles) * math.sin(arc) * math.cos(north), math.cos(arc) - math.sin(north) * sines
    )
    return np.column_stack([longitude + np.degrees(east), np.degrees(np.arcsin(sines.clip(-1, 1)))])


def _degrees(value: float, step: float, sides: str) -> str:
    is_border = min(abs(value), abs(abs(value) - 180)) < step / 1000
    return f"{number_text(abs(value), step)}°" + ("" if is_border else sides[value < 0])
