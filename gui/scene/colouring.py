"""Which marker each point gets, and the key that explains it."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from engine.analysis.palette import PALETTE
from engine.prepare.dataset import Dataset
from engine.prepare.specs import typed
from engine.results import NOISE
from engine.support.arrays import Array, Floats, Labels
from gui.scene.colours import GREY_SHADES, NOISE_COLOUR, ORDERED_COLOURS, PENDING_COLOUR
from gui.scene.markers import Marker, Shape, grey_marker, outline_of
from gui.scene.picture import Picture
from gui.scene.plane import LEVELLED, column_values, value_range

ColourBy: TypeAlias = Literal["cluster", "confidence"] | int
"""A number is a column of the table."""

_LEVELS = 32
_MISSING = Marker(NOISE_COLOUR, Shape.CROSS)


@dataclass(frozen=True)
class Key:
    """Either a list of markers, or a bar of colours from `low` to `high`."""

    title: str = ""
    entries: tuple[tuple[str, Marker], ...] = ()
    bar: tuple[str, ...] = ()
    low: float = 0
    high: float = 1
    more: tuple["Key", ...] = ()
    """Those that follow it, where a plot needs several."""


@dataclass(frozen=True, eq=False)
class Colouring:
    dataset: Dataset
    codes: Labels
    """Each row's place in `markers`; negative ones count from the end."""
    markers: list[Marker]
    key: Key

    def in_grey(self) -> "Colouring":
        """The last two markers, for other rows and for gaps, are grey already."""
        if self.key.bar:
            shades = GREY_SHADES
            return replace(self, markers=_scale_markers(shades), key=replace(self.key, bar=shades))
        greys = {marker: grey_marker(place) for place, marker in enumerate(self.markers[:-2])}
        entries = tuple((text, greys.get(marker, marker)) for text, marker in self.key.entries)
        markers = [greys.get(marker, marker) for marker in self.markers]
        return replace(self, markers=markers, key=replace(self.key, entries=entries))


def cluster_colouring(picture: Picture, name_clusters: bool) -> Colouring:
    """Core rows are dots, border rows rings and noise crosses."""
    labels, count = picture.labels, len(picture.colours)
    markers = [picture.marker(label) for label in range(count)]
    entries = cluster_entries(picture) if name_clusters else []
    codes = labels
    if picture.core is not None:
        markers += [outline_of(marker) for marker in markers]
        codes = labels + np.int32(count) * ((labels >= 0) & ~picture.core)
        entries[:0] = [("Core", Marker(NOISE_COLOUR)), ("Border", Marker(NOISE_COLOUR, Shape.RING))]
    if picture.core is not None or (not picture.caption and (labels == NOISE).any()):
        entries.insert(0 if picture.core is None else 2, ("Noise", _MISSING))
    markers += [Marker(PENDING_COLOUR), _MISSING]
    return Colouring(picture.dataset, codes, markers, Key(entries=tuple(entries)))


def cluster_entries(picture: Picture) -> list[tuple[str, Marker]]:
    """A name follows its number, which is what the plot itself shows."""
    name_of = picture.short_name if any(picture.names) else picture.name
    return [(name_of(label), picture.marker(label)) for label in range(len(picture.colours))]


def area_entries(picture: Picture) -> tuple[tuple[str, Marker], ...]:
    """For plots that fill areas."""
    pairs = zip(cluster_entries(picture), picture.colours, strict=True)
    return tuple((name, Marker(colour, Shape.SQUARE)) for (name, _), colour in pairs)


def column_colouring(dataset: Dataset, index: int) -> Colouring:
    spec = dataset.preparation.columns[index]
    column = typed(dataset.table.columns[index], spec)
    if column.numbers is not None and spec.role != "known" and spec.type not in LEVELLED:
        values = column_values(dataset, index)
        return scale_colouring(dataset, column.name, values, *value_range(values))
    codes, names = column.categories()
    codes = codes[dataset.rows]
    sizes = np.bincount(codes[codes >= 0], minlength=len(names))
    commonest = np.sort(np.argsort(-sizes, kind="stable")[: len(PALETTE)])
    place = np.full(len(names) + 1, -2, np.int32)
    place[commonest], place[-1] = np.arange(len(commonest)), -1
    markers = [*map(Marker, PALETTE), Marker(PENDING_COLOUR), _MISSING]
    entries = [(names[code], marker) for code, marker in zip(commonest, markers, strict=False)]
    entries += [("All others", markers[-2])] * (len(names) > len(commonest))
    entries += [("Missing", _MISSING)] * bool((codes < 0).any())
    return Colouring(dataset, place[codes], markers, Key(column.name, tuple(entries)))


def scale_colouring(dataset: Dataset, title: str, values: Floats, low: float, high: float) -> Colouring:
    levels = ((values - low) / ((high - low) or 1) * (_LEVELS - 1)).round()
    codes = np.where(np.isfinite(levels), levels.clip(0, _LEVELS - 1), -1).astype(np.int32)
    return Colouring(
        dataset, codes, _scale_markers(ORDERED_COLOURS), Key(title, (), ORDERED_COLOURS, low, high)
    )


def _scale_markers(shades: tuple[str, ...]) -> list[Marker]:
    return [*(Marker(f"#{shade & 0xFFFFFF:06x}") for shade in blend(shades, _LEVELS).tolist()), _MISSING]


def blend(colours: tuple[str, ...], count: int) -> Array:
    """`count` opaque ARGB values that pass evenly through `colours`."""
    stops = np.array([int(colour[1:], 16) for colour in colours])
    places = np.linspace(0, len(stops) - 1, count)
    blended = np.full(count, 0xFF000000, np.uint32)
    for shift in (0, 8, 16):
        blended |= (
            np.interp(places, range(len(stops)), stops >> shift & 255).round().astype(np.uint32) << shift
        )
    return blended
