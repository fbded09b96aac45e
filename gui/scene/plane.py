"""Where each row lies on the scatter plot."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from engine.analysis.projections import principal_plane, tsne_plane
from engine.prepare.dataset import Dataset
from engine.support.arrays import Floats
from engine.support.sampling import sample_rows

Axes: TypeAlias = Literal["components", "tsne"] | tuple[int, int]
"""A projection, or two columns of the table."""

ROW_NUMBER = -1
"""Stands for a column where the table has no second one."""
RASTER_FROM = 2500
"""More points than this are drawn by a compiled loop."""


@dataclass(frozen=True, eq=False)
class Plane:
    dataset: Dataset
    axes: Axes
    x: Floats
    y: Floats
    names: tuple[str, str]
    bounds: tuple[tuple[float, float], tuple[float, float]]
    place: Callable[[Floats], Floats] | None
    """Puts a method's centres on the plane, where that can be done."""
    note: str = ""


def default_axes(dataset: Dataset) -> Axes:
    """One or two features are shown as they are, in their own units."""
    if len(dataset.feature_names) > 2 or dataset.feature_names != dataset.value_names:
        return "components"
    return default_columns(dataset)


def default_columns(dataset: Dataset) -> tuple[int, int]:
    places = {column.name: index for index, column in enumerate(dataset.table.columns)}
    first, second, *_ = [*(places[name] for name in dataset.value_names[:2]), ROW_NUMBER, ROW_NUMBER]
    return first, second


def plane_of(dataset: Dataset, axes: Axes | None = None) -> Plane:
    axes = axes or default_axes(dataset)
    if isinstance(axes, tuple):
        (first, x), (second, y) = (_column(dataset, index) for index in axes)
        names, place, note = (first, second), _column_placer(dataset, {first: x, second: y}), ""
    else:
        projection = (tsne_plane if axes == "tsne" else principal_plane)(dataset.matrix)
        x, y = (np.array(values) for values in projection.points.T)
        names, place, note = projection.axis_names, projection.place, projection.note
    if len(x) > RASTER_FROM:
        from gui.scene.raster import compile_raster

        compile_raster()  # here, so that the main thread never waits for the compiler
    return Plane(dataset, axes, x, y, names, (value_range(x), value_range(y)), place, note)


def column_values(dataset: Dataset, index: int) -> Floats:
    """A numeric column at the rows in use, with the filled values if it is a feature."""
    column = dataset.table.columns[index]
    if column.name in dataset.value_names:
        return np.array(dataset.values[:, dataset.value_names.index(column.name)])
    assert column.numbers is not None
    return column.numbers[dataset.rows]


def value_range(values: Floats) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    return (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)


def _column(dataset: Dataset, index: int) -> tuple[str, Floats]:
    if index == ROW_NUMBER:
        return "Row number", np.array(dataset.rows + 1, np.float64)
    return dataset.table.columns[index].name, column_values(dataset, index)


def _column_placer(dataset: Dataset, shown: dict[str, Floats]) -> Callable[[Floats], Floats] | None:
    """Scaling keeps the order of a column, so a sorted sample of both forms turns one into the other."""
    if len(shown) < 2 or not shown.keys() <= set(dataset.matrix_names):
        return None
    rows = sample_rows(len(dataset.rows), 5000)
    places = [dataset.matrix_names.index(name) for name in shown]
    scales = [
        (place, np.sort(dataset.matrix[rows, place]), np.sort(values[rows]))
        for place, values in zip(places, shown.values(), strict=True)
    ]
    return lambda centers: np.column_stack([np.interp(centers[:, at], new, old) for at, new, old in scales])
