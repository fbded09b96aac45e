"""The numbers behind the plots. Each is None where its plot does not apply."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from engine.analysis.ensemble_numbers import coassociation_order
from engine.analysis.run import Run
from engine.analysis.tree_numbers import cophenetic
from engine.distances.pca import leading_components
from engine.support.arrays import Array, Ints
from gui.scene.grid import Grid
from gui.scene.plane import Axes, Plane, offered_axes, run_plane

_MOST_COMPONENTS = 10
_MOST_LOADINGS_SHOWN = 200


def row_frame(run: Run, columns: Mapping[str, Array], rows: Ints | None = None) -> pl.DataFrame:
    """`columns` after the name and the cluster of each of `rows`, which are among the run's."""
    dataset, labels = run.dataset, run.result.labels
    rows = np.arange(len(labels)) if rows is None else rows
    clusters = pl.Series([run.cluster_name(label) for label in range(-1, run.result.cluster_count)])
    leading = {"Row": pl.Series(dataset.rows[rows] + 1), "Cluster": clusters.gather(labels[rows] + 1)}
    if "name" in (roles := dataset.preparation.roles):
        leading["Name"] = dataset.table.columns[roles.index("name")].cells.gather(dataset.rows[rows])
    return pl.DataFrame(
        {**{name + "_" * (name in columns): cells for name, cells in leading.items()}, **columns}
    )


def plane_frame(run: Run, axes: Axes | None = None) -> pl.DataFrame:
    plane = run_plane(run, axes)
    shown = zip(plane.names, (plane.x, plane.y), plane.levels, strict=True)
    return row_frame(
        run, {name: np.array(levels)[v.round().astype(int)] if levels else v for name, v, levels in shown}
    )


def silhouette_frame(run: Run) -> pl.DataFrame | None:
    rows = run.scores.silhouette_rows
    return row_frame(run, {"Silhouette": run.scores.silhouette_values}, rows) if len(rows) else None


def membership_frame(run: Run) -> pl.DataFrame | None:
    shares = run.result.memberships
    if shares is None or not shares.size:
        return None
    return row_frame(run, {f"Membership of {run.cluster_name(at)}": own for at, own in enumerate(shares.T)})


def coassociation_rows(run: Run, options: object = None) -> Ints | None:
    """In the order of the image."""
    ensemble = run.result.ensemble
    return None if ensemble is None or ensemble.coassociation is None else coassociation_order(run.result)


def lifetime_frame(run: Run) -> pl.DataFrame | None:
    ensemble = run.result.ensemble
    if ensemble is None or ensemble.lifetimes is None:
        return None
    return pl.DataFrame({"k": np.arange(len(ensemble.lifetimes)), "Lifetime": ensemble.lifetimes})[2:]


def cophenetic_frame(run: Run) -> pl.DataFrame | None:
    found = cophenetic(run)
    return None if found is None else pl.DataFrame({"Cophenetic correlation": [found]})


def loading_frame(run: Run) -> pl.DataFrame | None:
    """Each prepared feature's weight in the leading components. The squares of a column add to 1."""
    dataset = run.dataset
    if "biplot" not in offered_axes(dataset):
        return None
    found = leading_components(dataset.matrix, min(_MOST_COMPONENTS, *dataset.matrix.shape))
    names = (f"Component {at + 1} ({share:.1%})" for at, share in enumerate(found.shares))
    return pl.DataFrame({"Feature": dataset.matrix_names, **dict(zip(names, found.axes.T, strict=True))})


def strongest_loadings(plane: Plane, most: int) -> Ints:
    assert plane.cut is not None
    return np.argsort(-np.hypot(*plane.cut.directions), kind="stable")[:most]


def loading_grid(plane: Plane | None) -> Grid | None:
    """Of the two components of a biplot."""
    if plane is None or plane.axes != "biplot" or plane.cut is None:
        return None
    order, weights, names = (
        strongest_loadings(plane, _MOST_LOADINGS_SHOWN),
        plane.cut.directions,
        plane.dataset.matrix_names,
    )

    def cell(line: int, column: int) -> str:
        return f"{weights[column - 1, order[line]]:.3f}" if column else names[order[line]]

    grid = Grid(("Feature", "Component 1", "Component 2"), len(order), cell)
    return replace(grid, note=f"The strongest {len(order)} of {len(names):,}." * (len(order) < len(names)))
