"""The strips beside a heatmap, which show each row's cluster and what else is known of it."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.palette import PALETTE
from engine.prepare.dataset import Dataset
from engine.support.arrays import Array, Ints
from engine.tables.table import Column
from gui.scene.colouring import Key, blend
from gui.scene.colours import GREY_SHADES, NOISE_COLOUR, grey_for
from gui.scene.markers import Marker, Shape
from gui.scene.picture import Picture
from gui.scene.plane import value_range

MOST_STRIPS = 10
_HUES = ("#3b2f80", "#1b6b3a", "#8a3b12", "#8c1d5b", "#0d5c6b", "#5c5410", "#222222")
_PALEST, _GAP = "#e4e4e4", "#ffffff"
_FEW_NUMBERS = 6
_MOST_LEVELS = 12
_LEVELS = 32


@dataclass(frozen=True, eq=False)
class Strip:
    codes: Array
    """Each row's place in `colours`. The last is for rows without a value."""
    colours: tuple[str, ...]
    key: Key


def cluster_strip(picture: Picture, rows: Ints) -> Strip:
    labels = picture.labels[rows].clip(-1)
    colour = _GAP if picture.is_grey else NOISE_COLOUR
    noise = (("Noise", Marker(colour, Shape.SQUARE)),) * bool((labels < 0).any())
    entries = (
        (picture.short_name(label), Marker(own, Shape.SQUARE)) for label, own in enumerate(picture.colours)
    )
    return Strip(labels, (*picture.colours, colour), Key("Cluster", (*entries, *noise)))


def strip_choices(dataset: Dataset) -> list[Column]:
    if dataset.preparation.matrix:
        return []
    pairs = zip(dataset.table.columns, dataset.preparation.roles, strict=True)
    return [
        column
        for column, role in pairs
        if role == "known" or (role not in ("feature", "name") and column.kind != "text")
    ]


def default_strips(dataset: Dataset) -> tuple[str, ...]:
    """The known groups and the file's own annotations, if they vary."""
    pairs = zip(dataset.table.columns, dataset.preparation.roles, strict=True)
    marked = (column for column, role in pairs if role == "known" or column.hint == "annotation")
    return tuple(column.name for column in marked if len(column.categories()[1]) > 1)[:MOST_STRIPS]


def column_strip(column: Column, rows: Ints, place: int, grey: bool) -> Strip:
    """Amounts and orders run from pale to a hue of the strip's own."""
    ramp = GREY_SHADES if grey else (_PALEST, _HUES[place % len(_HUES)])
    if column.numbers is not None and len(np.unique(numbers := column.numbers[rows])) > _FEW_NUMBERS + 1:
        low, high = value_range(numbers)
        codes = np.nan_to_num((numbers - low) / (high - low) * (_LEVELS - 1) + 0.5, nan=-1).astype(np.int32)
        return Strip(codes, (*_steps(ramp, _LEVELS), _GAP), Key(column.name, (), ramp, low, high))
    codes, names = column.categories()
    codes = codes[rows]
    sizes = np.bincount(codes[codes >= 0], minlength=len(names))
    shown = np.sort(np.argsort(-sizes, kind="stable")[: min(_MOST_LEVELS, np.count_nonzero(sizes))])
    if column.numbers is not None or column.levels or len(shown) <= 2:
        colours = _steps(ramp, len(shown))
    else:
        colours = [
            grey_for(at) if grey else PALETTE[(at + 6 + 3 * place) % len(PALETTE)] for at in range(len(shown))
        ]
    places = np.full(len(names) + 1, -1, np.int32)
    places[shown] = np.arange(len(shown))
    entries = tuple(
        (names[code], Marker(colour, Shape.SQUARE)) for code, colour in zip(shown, colours, strict=True)
    )
    return Strip(places[codes], (*colours, _GAP), Key(column.name, entries))


def _steps(ramp: tuple[str, ...], count: int) -> list[str]:
    return [f"#{shade & 0xFFFFFF:06x}" for shade in blend(ramp, count).tolist()]
