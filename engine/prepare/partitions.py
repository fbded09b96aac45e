"""Partitions that the user brings as columns of the table."""

from typing import Any

import numpy as np

from engine.declaration import Settings
from engine.prepare.dataset import Dataset
from engine.support.arrays import Labels
from engine.tables.column_names import find_columns


def partition_columns(settings: Settings) -> dict[str, list[str]]:
    """The settings that hold a list of column names. No other kind of setting is a list of texts."""
    return {
        key: list(value)
        for key, value in settings.items()
        if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)
    }


def with_partitions(dataset: Dataset, settings: Settings) -> dict[str, Any]:
    """The settings, with each list of column names made an array of used rows x partitions."""
    filled = dict(settings)
    for key, names in partition_columns(settings).items():
        partitions = [_partition(dataset, index) for index in find_columns(dataset.table, names)]
        filled[key] = np.column_stack(partitions) if partitions else None
    return filled


def _partition(dataset: Dataset, index: int) -> Labels:
    """-1 marks an empty cell."""
    return dataset.table.columns[index].categories()[0][dataset.rows]
