"""The prepared data of a run, with its fitted steps: stored whole, so that no release works it out anew."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.distances.ruler import Ruler
from engine.distances.space import Space
from engine.prepare.dataset import Dataset, feature_columns
from engine.prepare.features import UNORDERED, Features
from engine.prepare.places import Place
from engine.prepare.reduction import Reduction
from engine.prepare.rows import INCOMPLETE, LACKING, Omitted
from engine.prepare.scaling import Logs, Scaling
from engine.prepare.settings import Preparation, check_preparation
from engine.prepare.steps import NO_STEPS, Filler, Steps
from engine.prepare.stored import upgrade_preparation
from engine.prepare.working import Working, working_table
from engine.project.archive import ArchiveReader
from engine.project.arrays import FINITE, POSITIVE, Arrays
from engine.support.arrays import Floats, Ints
from engine.support.checks import LARGEST_VALUE
from engine.support.documents import Section
from engine.support.stored_notes import note_entries, read_notes
from engine.tables.column_names import find_columns
from engine.tables.table import Table

_CLUSTERABLE = (-LARGEST_VALUE, LARGEST_VALUE)


def dataset_entries(dataset: Dataset) -> dict[str, Any]:
    steps = dataset.steps
    return {
        "rows": dataset.rows,
        "omitted": dataset.omitted,
        "matrix": dataset.matrix,
        "values": dataset.values,
        "notes": note_entries(dataset.notes),
        "description": dataset.description,
        "features": steps.features.names,
        "categories": {spec.name: spec.levels for spec in steps.features.specs if spec.levels},
        "limits": steps.limits,
        "logs": {**vars(steps.logs), "positions": np.array(steps.logs.positions, np.int64)},
        "scaling": vars(steps.scaling),
        "places": np.array([(*place.middle, place.is_flat, place.spread) for place in steps.places]).reshape(
            -1, 4
        ),
        "reduction": steps.reduction and vars(steps.reduction),
        **_distance_entries(dataset),
    }


def upgrade_dataset(section: Section) -> dict[str, Any]:
    """From version 1."""
    return {
        **section.entries,
        "notes": [{"text": text} for text in section.texts("notes")],
        "preparation": upgrade_preparation(section.section("preparation")),
    }


def read_dataset(
    section: Section, archive: ArchiveReader, source: Table | Working, preparation: Preparation
) -> Dataset:
    working, arrays = working_table(source, preparation), Arrays(section, archive)
    table = working.table
    check_preparation(preparation, len(table.columns))
    rows = arrays.required("rows", np.int64, (None,), (0, table.row_count - 1))
    arrays.check("rows", len(rows) and (rows[1:] > rows[:-1]).all(), "is not a rising list of rows")
    steps = NO_STEPS if preparation.matrix else _read_steps(arrays, table, preparation, rows)
    width = None if preparation.matrix else len(steps.matrix_names)
    matrix = arrays.required("matrix", np.float64, (len(rows), width), _CLUSTERABLE)
    return Dataset(
        working=working,
        preparation=preparation,
        matrix=matrix,
        rows=rows,
        omitted=_read_omitted(arrays, table, preparation, rows),
        values=arrays.required("values", np.float64, (len(rows), len(steps.features.numeric)), FINITE),
        notes=read_notes(section),
        description=section.text("description"),
        steps=steps,
        given_space=_read_distances(arrays, matrix) if preparation.matrix else None,
    )


def _distance_entries(dataset: Dataset) -> dict[str, Any]:
    if not dataset.preparation.matrix:
        return {}
    return {"distances": dataset.space.ruler.table, "lines": dataset.space.lines}


def _read_distances(arrays: Arrays, vectors: Floats) -> Space:
    table = arrays.required("distances", np.float64, (None, None), (0, LARGEST_VALUE))
    lines = arrays.required("lines", np.int64, (len(vectors),), (0, len(table) - 1))
    return Space(vectors, ruler=Ruler("precomputed", table=table), lines=lines)


def _read_omitted(arrays: Arrays, table: Table, preparation: Preparation, rows: Ints) -> Omitted:
    """Rows without a stated reason were left out for their gaps."""
    listed = Arrays(arrays.section.section("omitted"), arrays.archive)
    omitted = {
        key: listed.required(key, np.int64, (None,), (0, table.row_count - 1))
        for key in listed.section.entries
    }
    if not omitted and len(rows) < table.row_count:
        return {
            INCOMPLETE if preparation.missing == "drop" else LACKING: np.delete(
                np.arange(table.row_count), rows
            )
        }
    return omitted


def _read_steps(arrays: Arrays, table: Table, preparation: Preparation, rows: Ints) -> Steps:
    def part(key: str) -> Arrays:
        return Arrays(arrays.section.section(key), arrays.archive)

    features = _read_features(arrays.section, table, preparation)
    count = len(features.numeric)
    limits = arrays.optional("limits", np.float64, (2, count), (-np.inf, np.inf))
    steps = Steps(
        Filler(
            preparation.missing, features, feature_columns(table, features.specs, preparation), rows, limits
        ),
        _read_logs(part("logs"), count),
        _read_scaling(part("scaling"), len(features.line_names)),
        places=_read_places(arrays, features),
    )
    if arrays.section.has("reduction"):
        return replace(steps, reduction=_read_reduction(part("reduction"), len(steps.matrix_names)))
    return steps


def _read_features(section: Section, table: Table, preparation: Preparation) -> Features:
    names, listed = section.texts("features"), section.section("categories")
    if not names or len(set(names)) < len(names):
        raise section.refusal("features", "a list of different columns")
    specs = []
    for name, at in zip(names, find_columns(table, names), strict=True):
        spec = replace(preparation.columns[at], name=name, levels=listed.texts(name))
        if bool(spec.levels) != (spec.type in (*UNORDERED, "order", "yesno")) or len(set(spec.levels)) < len(
            spec.levels
        ):
            raise section.refusal("categories", "the categories of each feature that has them")
        specs.append(spec)
    return Features(tuple(specs))


def _read_places(arrays: Arrays, features: Features) -> tuple[Place, ...]:
    if not features.places:
        return ()
    stored = arrays.required("places", np.float64, (len(features.places), 4), FINITE)
    arrays.check("places", (stored[:, 3] > 0).all(), "holds values that are out of range")
    return tuple(
        Place(lines, (latitude, longitude), bool(is_flat), spread)
        for lines, (latitude, longitude, is_flat, spread) in zip(
            features.places, stored.tolist(), strict=True
        )
    )


def _read_logs(arrays: Arrays, numeric_count: int) -> Logs:
    positions = arrays.required("positions", np.int64, (None,), (0, numeric_count - 1))
    return Logs(
        positions=positions.tolist(),
        shifts=arrays.required("shifts", np.float64, positions.shape, FINITE),
        floors=arrays.required("floors", np.float64, positions.shape, POSITIVE),
    )


def _read_scaling(arrays: Arrays, width: int) -> Scaling:
    return Scaling(
        unit=arrays.required("unit", np.float64, (width,), POSITIVE),
        centre=arrays.required("centre", np.float64, (width,), FINITE),
        spread=arrays.required("spread", np.float64, (width,), POSITIVE),
        variance=arrays.required("variance", np.float64, (width,)),
    )


def _read_reduction(arrays: Arrays, width: int) -> Reduction:
    return Reduction(
        centre=arrays.required("centre", np.float64, (width,), FINITE),
        axes=arrays.required("axes", np.float64, (width, None), FINITE),
        share=arrays.section.number("share"),
    )
