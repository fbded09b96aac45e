"""Where each row lies on the scatter plot."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from engine.analysis.own_values import own_view
from engine.analysis.projections import Projection, principal_plane, umap_plane
from engine.analysis.run import Run
from engine.distances.pca import Components
from engine.distances.space import Space
from engine.methods import get_method
from engine.prepare.dataset import Dataset
from engine.prepare.specs import typed
from engine.results import Result
from engine.support.arrays import Floats
from engine.support.sampling import sample_rows
from gui.scene.globe import narrowing, ring, unbroken

Axes: TypeAlias = Literal["components", "own", "biplot", "umap", "map"] | tuple[int, int]
"""A projection, or two columns of the table. "own" is of the rows as the run's method saw them."""

ROW_NUMBER = -1
"""Stands for a column where the table has no second one."""
RASTER_FROM = 2500
"""More points than this are drawn by a compiled loop."""
LEVELLED = ("category", "order", "yesno")
"""The types whose values are named, and shared by many rows."""
_TRIED_ROWS = 200
_PILED = 0.8
"""Points are spread a little if fewer than this share of them have a place of their own."""


@dataclass(frozen=True, eq=False)
class Cut:
    """How a plane lies among the coordinates that were clustered."""

    place: Callable[[Floats], Floats]
    """Puts points such as centres on the plane."""
    unplace: Callable[[Floats], Floats]
    """And back. What the plane does not show is taken to be average."""
    directions: Floats
    """2 x coordinates, each of length 1."""


@dataclass(frozen=True, eq=False)
class Plane:
    dataset: Dataset
    axes: Axes
    x: Floats
    y: Floats
    names: tuple[str, str]
    bounds: tuple[tuple[float, float], tuple[float, float]]
    cut: Cut | None = None
    metric: str = "euclidean"
    proportion: float | None = None
    """How long a unit across must be drawn, in units up; None if that is free."""
    levels: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())
    """The names of the whole numbers, on an axis of categories."""
    note: str = ""

    @property
    def true_proportion(self) -> float | None:
        """That which makes equal distances look equal, so that a circle is round."""
        if self.cut is None:
            return None
        middle = self.cut.unplace(np.mean(self.bounds, axis=1)[None])
        across, up = np.diagonal(self.cut.place(middle + self.cut.directions) - self.cut.place(middle))
        return float(up / across) if across > 0 and up > 0 else None

    def reach(self, row: int, radius: float) -> Floats | None:
        """The outline of all that lies within `radius` of a row, if the plane can show it truly."""
        angles = np.linspace(0, 2 * np.pi, 121)
        if self.axes == "map" and self.metric == "haversine":
            return ring(self.x[row], self.y[row], radius, angles)
        if self.cut is None or self.metric not in ("euclidean", "manhattan"):
            return None
        steps = np.column_stack([np.cos(angles), np.sin(angles)]) @ self.cut.directions
        if self.metric == "manhattan":
            steps /= np.abs(steps).sum(axis=1, keepdims=True)
        return self.cut.place(self.dataset.matrix[row] + radius * steps)


def metric_of(run: Run) -> str:
    """A method that takes no distance works on the coordinates."""
    return run.result.settings.get("metric") or "euclidean"


def run_plane(run: Run, axes: Axes | None = None) -> Plane:
    return plane_of(run.dataset, axes, metric_of(run), seen_by=seen_by(run))


def seen_by(run: Run) -> Result | None:
    """The result in whose own view the clusters are best shown, as when Auto took logs."""
    dataset, result = run.dataset, run.base.result
    some = dataset.space.take(sample_rows(len(dataset.rows), _TRIED_ROWS))
    return result if default_axes(dataset) == "components" and own_view(some, result) else None


def offered_axes(dataset: Dataset) -> list[Axes]:
    if dataset.space.metric == "precomputed":
        return ["components", "umap"]
    offered: list[Axes] = ["components", "biplot", "umap"]
    return ["map", *offered] if _place_columns(dataset) else offered


def default_axes(dataset: Dataset) -> Axes:
    """Places are a map, and one or two features are shown as they are, in their own units."""
    if len(dataset.feature_names) > 2 or dataset.space.metric == "precomputed":
        return "components"
    return "map" if dataset.space.columns and dataset.space.columns.place else default_columns(dataset)


def default_columns(dataset: Dataset) -> tuple[int, int]:
    places = {column.name: index for index, column in enumerate(dataset.table.columns)}
    names = dataset.value_names if len(dataset.value_names) > 1 else dataset.feature_names
    first, second, *_ = [*(places[name] for name in names[:2]), ROW_NUMBER, ROW_NUMBER]
    return first, second


def can_be_axis(dataset: Dataset, index: int) -> bool:
    specs = dataset.preparation.columns
    return index == ROW_NUMBER or (index < len(specs) and specs[index].type != "text")


def plane_of(
    dataset: Dataset,
    axes: Axes | None = None,
    metric: str = "euclidean",
    watch: Callable[[Callable[[], Plane]], object] = lambda _: None,
    seen_by: Result | None = None,
) -> Plane:
    """An empty `metric` is the one that suits the columns.

    While a layout settles, `watch` is given what makes the plane so far.
    """
    if len(dataset.rows) > RASTER_FROM:
        from gui.scene.raster import compile_raster

        compile_raster()  # here, so that the main thread never waits for the compiler
    space = dataset.space
    if space.metric != "precomputed" and axes != "biplot":
        space = space.with_metric(metric or None)
    if not (
        all(can_be_axis(dataset, at) for at in axes)
        if isinstance(axes, tuple)
        else axes in offered_axes(dataset)
    ):
        axes = None
    if axes is None and seen_by and (seen := own_view(space, seen_by)):
        note = f"These are the main axes of the view that {get_method(seen_by.method).label} chose."
        flat = replace(principal_plane(seen), components=None, note=note)
        return replace(_unpiled(_projected(dataset, "own", space.metric, flat)), proportion=None)
    axes = axes or ("map" if space.metric == "haversine" else default_axes(dataset))
    if isinstance(axes, tuple):
        return _column_plane(dataset, axes, space.metric)
    if axes == "map":
        return _map(dataset, space)

    def plane(projection: Projection) -> Plane:
        return _projected(dataset, axes, space.metric, projection)

    if axes == "umap":
        return plane(umap_plane(space, lambda so_far: watch(lambda: plane(so_far()))))
    return _unpiled(plane(principal_plane(space)))


def column_values(dataset: Dataset, index: int) -> Floats:
    """A numeric column at the rows in use, with the filled values if it is a feature."""
    column = dataset.table.columns[index]
    if column.name in dataset.value_names:
        return np.array(dataset.values[:, dataset.value_names.index(column.name)], np.float64)
    numbers = typed(column, dataset.preparation.columns[index]).numbers
    assert numbers is not None
    return numbers[dataset.rows]


def value_range(values: Floats) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    return (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)


def _projected(dataset: Dataset, axes: Axes, metric: str, projection: Projection) -> Plane:
    x, y = (np.array(values, np.float64) for values in projection.points.T)
    cut = None if projection.components is None else _component_cut(projection.components)
    proportion = 1 if (cut is None or axes == "biplot") and y.any() else None
    bounds = (value_range(x), value_range(y))
    return Plane(
        dataset, axes, x, y, projection.axis_names, bounds, cut, metric, proportion, note=projection.note
    )


def _component_cut(components: Components) -> Cut:
    return Cut(
        components.place, lambda points: components.origin + points @ components.axes.T, components.axes.T
    )


def _unpiled(plane: Plane) -> Plane:
    """Rows with the same answers would hide each other, and a crowd would look like one row."""
    columns, rows = plane.dataset.space.columns, sample_rows(len(plane.x), 2000)
    if columns is None or not set(columns.types) <= set(LEVELLED):
        return plane
    if len(np.unique(plane.x[rows] + 1j * plane.y[rows])) >= _PILED * len(rows):
        return plane
    random = np.random.default_rng(0)
    x, y = (v + random.normal(0, 0.008 * (np.ptp(v) or 1), len(v)) for v in (plane.x, plane.y))
    note = f"{plane.note} Rows with the same answers are spread a little.".strip()
    return replace(plane, x=x, y=y, bounds=(value_range(x), value_range(y)), note=note)


def _place_columns(dataset: Dataset) -> list[int]:
    """The latitude and the longitude, whether or not they are features."""
    types = [spec.type for spec in dataset.preparation.columns]
    return (
        [types.index("latitude"), types.index("longitude")] if {"latitude", "longitude"} <= set(types) else []
    )


def _map(dataset: Dataset, space: Space) -> Plane:
    columns = _place_columns(dataset) or default_columns(dataset)
    y, x = (column_values(dataset, index) for index in columns)
    x = unbroken(x)
    bounds = (value_range(x), value_range(y))
    names = (dataset.table.columns[columns[1]].name, dataset.table.columns[columns[0]].name)
    return Plane(dataset, "map", x, y, names, bounds, None, space.metric, narrowing(sum(bounds[1]) / 2))


def _column_plane(dataset: Dataset, axes: tuple[int, int], metric: str) -> Plane:
    (first, x, across), (second, y, up) = (_column(dataset, index, side) for side, index in enumerate(axes))
    cut = None if across or up else _column_cut(dataset, {first: x, second: y})
    bounds = (value_range(x), value_range(y))
    note = "Rows that share a category are spread a little." * bool(across or up)
    return Plane(dataset, axes, x, y, (first, second), bounds, cut, metric, levels=(across, up), note=note)


def _column(dataset: Dataset, index: int, seed: int) -> tuple[str, Floats, tuple[str, ...]]:
    if index == ROW_NUMBER:
        return "Row number", np.array(dataset.rows + 1, np.float64), ()
    column, spec = dataset.table.columns[index], dataset.preparation.columns[index]
    if spec.type not in LEVELLED:
        return column.name, column_values(dataset, index), ()
    codes, levels = typed(column, spec).categories()
    codes = codes[dataset.rows]
    if (codes < 0).any():
        codes, levels = np.where(codes < 0, len(levels), codes), (*levels, "Missing")
    return column.name, codes + np.random.default_rng(seed).uniform(-0.3, 0.3, len(codes)), levels


def _column_cut(dataset: Dataset, shown: dict[str, Floats]) -> Cut | None:
    """Scaling keeps the order of a column, so a sorted sample of both forms turns one into the other."""
    if len(shown) < 2 or not shown.keys() <= set(dataset.matrix_names) & set(dataset.value_names):
        return None
    rows = sample_rows(len(dataset.rows), 5000)
    sample, places = dataset.matrix[rows], [dataset.matrix_names.index(name) for name in shown]
    scales = [
        (_prolonged(sample[:, place]), _prolonged(values[rows]))
        for place, values in zip(places, shown.values(), strict=True)
    ]
    middle = sample.mean(axis=0)

    def place(points: Floats) -> Floats:
        return np.column_stack(
            [np.interp(points[:, at], *scale) for at, scale in zip(places, scales, strict=True)]
        )

    def unplace(points: Floats) -> Floats:
        found = np.tile(middle, (len(points), 1))
        for at, values, (new, old) in zip(places, points.T, scales, strict=True):
            found[:, at] = np.interp(values, old, new)
        return found

    return Cut(place, unplace, (np.arange(len(middle)) == np.array(places)[:, None]).astype(np.float64))


def _prolonged(values: Floats) -> Floats:
    """Sorted, and carried on straight beyond both ends."""
    ordered = np.sort(values).astype(np.float64)
    beyond = 100 * (ordered[-1] - ordered[0])
    return np.concatenate([ordered[:1] - beyond, ordered, ordered[-1:] + beyond])
