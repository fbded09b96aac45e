"""Saving and reading the prepared data of a run."""

from typing import Any

import numpy as np

from engine.documents import Section
from engine.prepare.dataset import Dataset, prepare
from engine.prepare.settings import Preparation
from engine.project.archive import ArchiveReader, ArchiveWriter
from engine.project.arrays import Arrays
from engine.tables.table import Table


def dataset_entries(dataset: Dataset, archive: ArchiveWriter) -> dict[str, Any]:
    return {"rows": archive.add_array(dataset.rows)}


def read_dataset(section: Section, archive: ArchiveReader, table: Table, preparation: Preparation) -> Dataset:
    arrays = Arrays(section, archive)
    rows = arrays.required("rows", np.int64, (None,), (0, table.row_count - 1))
    dataset = prepare(table, preparation)
    arrays.check("rows", np.array_equal(rows, dataset.rows), "does not match the table")
    return dataset
