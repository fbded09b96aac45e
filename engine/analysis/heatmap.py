"""The numbers of a clustered heatmap: scaled values, with like rows and like features side by side."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from engine.algorithms.hierarchy.linkage import build_linkage
from engine.analysis.run import Run
from engine.distances.pca import leading_components
from engine.jobs import report_progress
from engine.prepare.dataset import Dataset
from engine.prepare.specs import typed
from engine.support.arrays import Array, Floats, Ints
from engine.support.sampling import sample_rows
from engine.support.threads import serial_blas

Scaling: TypeAlias = Literal["features", "rows", "none"]

MOST_ROWS, MOST_CELLS = 50_000, 40_000_000
"""A larger table is shown by a sample of its rows."""
_MOST_LEVELS = 12
_EXACT_WORK = 2e9
"""Up to this many differences, a tree is built on the values themselves; beyond, on their main axes."""
_MAIN_AXES, _AXES_FROM = 12, 2000


@dataclass(frozen=True, eq=False)
class Branch:
    """Some of the rows or features, with their tree in SciPy's format."""

    members: Ints
    linkage: Floats


@dataclass(frozen=True, eq=False)
class HeatValues:
    rows: Ints
    """Among the run's rows."""
    names: tuple[str, ...]
    values: Array
    """Rows x features, scaled."""
    scaling: Scaling
    row_branches: tuple[Branch, ...]
    """The run's own tree, or else one for each cluster."""
    feature_branches: tuple[Branch, ...]


def heat_values(run: Run, scaling: Scaling | None = None) -> HeatValues:
    """A table of distances is shown as itself, in the same order both ways."""
    dataset, result, is_square = run.dataset, run.result, bool(run.dataset.preparation.matrix)
    report_progress("Ordering the heatmap", 0)
    width = len(dataset.rows) if is_square else max(len(dataset.feature_names), dataset.matrix.shape[1])
    rows = sample_rows(len(result.labels), min(MOST_ROWS, MOST_CELLS // width))
    if is_square:
        names, values = tuple(map(dataset.row_name, rows)), dataset.space.distances(rows, rows)
    else:
        names, values = _feature_values(dataset, rows)
    scaling = scaling or ("none" if is_square else "features")
    if scaling != "none":
        _standardise(values, 0 if scaling == "features" else 1)
    with serial_blas():
        if result.linkage is not None and len(result.linkage) == len(rows) - 1 and result.leaf_of_row is None:
            branches: tuple[Branch, ...] = (Branch(np.arange(len(rows)), result.linkage),)
        else:
            branches = _cluster_branches(
                dataset.matrix[rows] if is_square else _compact(values), result.labels[rows]
            )
        report_progress("Ordering the heatmap", 0.7)
        features = branches if is_square else (_branch(_compact(values.T), np.arange(len(names))),)
    return HeatValues(rows, names, values, scaling, branches, features)


def _feature_values(dataset: Dataset, rows: Ints) -> tuple[tuple[str, ...], Floats]:
    """The numeric features in their own units, then a 0 or 1 for each common level of each category."""
    names, parts = list(dataset.value_names), [np.asarray(dataset.values[rows], np.float64)]
    categories = set(dataset.feature_names) - set(names)
    pairs = zip(dataset.table.columns, dataset.preparation.columns, strict=True)
    for column in (typed(column, spec) for column, spec in pairs if column.name in categories):
        codes, levels = column.categories()
        codes = codes[dataset.rows[rows]]
        sizes = np.bincount(codes[codes >= 0], minlength=len(levels))
        common = np.sort(np.argsort(-sizes, kind="stable")[: min(_MOST_LEVELS, np.count_nonzero(sizes))])
        names += [f"{column.name}: {levels[code]}" for code in common]
        parts.append(codes[:, None] == common)
    return tuple(names), np.hstack(parts) if categories else parts[0]


def _standardise(values: Floats, axis: int) -> None:
    """In place. What does not vary becomes 0."""
    values -= values[:1].copy() if axis == 0 else values[:, :1].copy()
    values -= values.mean(axis=axis, keepdims=True)
    squares = np.einsum("ij,ij->j" if axis == 0 else "ij,ij->i", values, values)
    spreads = np.sqrt(squares / max(1, values.shape[axis] - 1))
    values /= np.expand_dims(np.where(spreads > 0, spreads, 1), axis)


def _compact(points: Floats) -> Floats:
    count, width = points.shape
    if width <= _MAIN_AXES or count * count * width <= 2 * _EXACT_WORK:
        return points
    sample = points[sample_rows(count, _AXES_FROM)]
    if count <= _AXES_FROM:  # few and long: these coordinates keep every distance
        centred = points - points.mean(axis=0)
        sizes, directions = np.linalg.eigh(centred @ centred.T)
        return np.asarray(directions * np.sqrt(sizes.clip(0)))
    return leading_components(sample, _MAIN_AXES).place(points)


def _cluster_branches(points: Floats, labels: Array) -> tuple[Branch, ...]:
    """Noise comes last."""
    places = np.where(labels < 0, labels.max() + 1, labels)
    order = np.argsort(places, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(places[order])) + 1)
    return tuple(_branch(points[members], members) for members in groups)


def _branch(points: Floats, members: Ints) -> Branch:
    if len(members) < 2:
        return Branch(members, np.empty((0, 4)))
    return Branch(members, build_linkage(np.ascontiguousarray(points), "ward"))
