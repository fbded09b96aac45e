"""The prepared data of a run, with its fitted steps: stored whole, so that no release works it out anew."""

from typing import Any

import numpy as np

from engine.prepare.dataset import Dataset
from engine.prepare.features import Features
from engine.prepare.reduction import Reduction
from engine.prepare.scaling import Logs, Scaling
from engine.prepare.settings import Preparation
from engine.prepare.steps import Filler, Steps
from engine.prepare.stored import upgrade_preparation
from engine.project.archive import ArchiveReader
from engine.project.arrays import FINITE, POSITIVE, Arrays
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
        "matrix": dataset.matrix,
        "values": dataset.values,
        "known": dataset.known,
        "known_names": dataset.known_names,
        "notes": note_entries(dataset.notes),
        "description": dataset.description,
        "features": steps.features.names,
        "categories": steps.features.categories,
        "logs": {**vars(steps.logs), "positions": np.array(steps.logs.positions, np.int64)},
        "scaling": vars(steps.scaling),
        "reduction": steps.reduction and vars(steps.reduction),
    }


def upgrade_dataset(section: Section) -> dict[str, Any]:
    """From version 1."""
    return {
        **upgrade_notes(section).entries,
        "preparation": upgrade_preparation(section.section("preparation")),
    }


def upgrade_notes(section: Section) -> Section:
    notes = section.entries.get("notes")
    if isinstance(notes, list):
        notes = [{"text": note} if isinstance(note, str) else note for note in notes]
    return Section({**section.entries, "notes": notes}, section.place)


def read_dataset(section: Section, archive: ArchiveReader, table: Table, preparation: Preparation) -> Dataset:
    arrays = Arrays(section, archive)
    rows = arrays.required("rows", np.int64, (None,), (0, table.row_count - 1))
    arrays.check("rows", len(rows) and (rows[1:] > rows[:-1]).all(), "is not a rising list of rows")
    features = _read_features(section)
    positions = find_columns(table, features.names)
    columns = {name: table.columns[at] for name, at in zip(features.names, positions, strict=True)}
    width = len(features.line_names)
    steps = Steps(
        Filler(preparation.missing, features, columns, rows),
        _read_logs(Arrays(section.section("logs"), archive), len(features.numeric)),
        _read_scaling(Arrays(section.section("scaling"), archive), width),
        _read_reduction(Arrays(section.section("reduction"), archive), width)
        if section.has("reduction")
        else None,
    )
    known_names = section.texts("known_names")
    return Dataset(
        table=table,
        preparation=preparation,
        matrix=arrays.required("matrix", np.float64, (len(rows), len(steps.matrix_names)), _CLUSTERABLE),
        rows=rows,
        feature_names=features.names,
        matrix_names=steps.matrix_names,
        values=arrays.required("values", np.float64, (len(rows), len(features.numeric)), FINITE),
        value_names=features.numeric,
        known=arrays.optional("known", np.int32, (len(rows),), (-1, len(known_names) - 1)),
        known_names=known_names,
        notes=read_notes(upgrade_notes(section)),
        description=section.text("description"),
        steps=steps,
    )


def _read_features(section: Section) -> Features:
    names, listed = section.texts("features"), section.section("categories")
    categories = {name: listed.texts(name) for name in listed.entries}
    if not names or len(set(names)) < len(names):
        raise section.refusal("features", "a list of different columns")
    if not (categories.keys() <= set(names) and all(categories.values())):
        raise section.refusal("categories", "the categories of some of the features")
    return Features(names, tuple(name for name in names if name not in categories), categories)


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
