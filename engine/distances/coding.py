"""Typed columns as the points that Gower, Jaccard, Bray-Curtis and haversine distances are measured on."""

import numpy as np

from engine.distances.columns import TypedColumns
from engine.distances.metrics import EARTH_RADIUS
from engine.errors import InputError
from engine.support.arrays import Floats
from engine.support.wording import counted

_FLATTENED = 10
"""A wild value that stretches its column's range this many times would wipe the column out, so it is held."""


def gower_coding(columns: TypedColumns) -> tuple[Floats, Floats, Floats]:
    """Values, with the weight and range of each coordinate. Two categories are at least a range apart.

    A place counts as one column, which its three axes share in proportion to their extent.
    """
    values, weights = columns.values, np.asarray(columns.weights, np.float64)
    if columns.limits is not None:
        held = columns.held
        values = np.where(_ranges(values) > _FLATTENED * _ranges(held), held, values)
    ranges = np.where(np.array(columns.types) == "category", 1.0, _ranges(values))
    if place := columns.place:
        axes = on_globe(values[:, place])
        extents = _ranges(axes)
        shares = extents / extents.sum() if extents.sum() else np.full(3, 1 / 3)
        values = np.column_stack([np.delete(values, place, axis=1), axes])
        weights = np.concatenate([np.delete(weights, place), weights[place[0]] * shares])
        ranges = np.concatenate([np.delete(ranges, place), extents])
    return values, weights, np.where(ranges > 0, ranges, 1.0)


def amounts(columns: TypedColumns, presence: bool) -> tuple[Floats, Floats]:
    """Amounts, or only whether they are there, with their weights. A category is a 1 under its level."""
    parts = []
    for line, name, kind, levels in zip(
        columns.values.T, columns.names, columns.types, columns.levels, strict=True
    ):
        if kind == "category":
            parts.append(np.where(np.isnan(line)[:, None], np.nan, line[:, None] == np.arange(len(levels))))
        elif (line < 0).any() and not presence:
            raise InputError(
                f"Bray-Curtis compares amounts, which cannot be negative, and {name} holds "
                f"{np.nanmin(line):g}. Choose another distance, or leave that column out."
            )
        else:
            parts.append(np.abs(np.sign(line[:, None])) if presence else line[:, None])
    return np.hstack(parts), np.repeat(columns.weights, [part.shape[1] for part in parts]).astype(np.float64)


def degrees_of(columns: TypedColumns) -> Floats:
    """Each row's latitude and longitude. Two plain numbers are taken in that order."""
    if not columns.place and columns.types != ("number", "number"):
        raise InputError(
            "Distance on the globe needs a latitude and a longitude among the features. Give two columns "
            "those types, or choose another distance."
        )
    place = columns.place or [0, 1]
    degrees = columns.values[:, place]
    for line, column, most in zip(degrees.T, place, (90, 360), strict=True):
        if (beyond := line[np.abs(line) > most]).size:
            kind = "latitude" if most == 90 else "longitude"
            raise InputError(
                f"A {kind} lies between -{most} and {most} degrees, and {columns.names[column]} holds "
                f"{beyond[0]:g}."
            )
    if gaps := int(np.isnan(degrees).any(axis=1).sum()):
        raise InputError(
            f"The latitude or longitude is missing in {counted(gaps, 'row')}. Leave out rows with gaps."
        )
    return degrees


def on_globe(degrees: Floats) -> Floats:
    """Places in km from the middle of the Earth."""
    north, east = np.radians(degrees[:, 0]), np.radians((degrees[:, 1] + 180) % 360 - 180)
    ring = np.cos(north)
    places: Floats = EARTH_RADIUS * np.column_stack([ring * np.cos(east), ring * np.sin(east), np.sin(north)])
    return places


def _ranges(values: Floats) -> Floats:
    ranges: Floats = np.nan_to_num(np.fmax.reduce(values) - np.fmin.reduce(values))
    return ranges
