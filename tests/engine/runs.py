"""Small tables and runs for the tests of the analysis."""

import numpy as np
import polars as pl

from engine.analysis.run import make_run
from engine.prepare.dataset import prepare
from engine.prepare.settings import Preparation
from engine.prepare.specs import column_specs
from engine.results import Result
from engine.running import run_method
from engine.tables.reading import read_pasted
from engine.tables.table import ReadOptions


def table_of(columns):
    if isinstance(columns, np.ndarray):
        columns = {f"x{place + 1}": values for place, values in enumerate(columns.T)}
    text = pl.DataFrame({"row": range(len(next(iter(columns.values())))), **columns}).write_csv()
    return read_pasted(text, ReadOptions(separator=",", decimal=".", header_row=1))


def dataset_of(columns, roles=None, scale="none", **steps):
    table = table_of(columns)
    roles = {"row": "ignored", **(roles or {})}
    return prepare(
        table,
        Preparation(
            column_specs(table, [roles.get(c.name, "feature") for c in table.columns]), scale, **steps
        ),
    )


def labelled_run(dataset, labels, **fields):
    return make_run(dataset, Result(labels=np.array(labels, np.int32), method="kmeans", **fields), {})


def clustered_run(dataset, method, **settings):
    return make_run(dataset, run_method(dataset.matrix, method, settings), settings)


def blobs(rows=240, columns=3, count=4, spread=1.0, seed=0):
    """Groups at fixed places, so that another seed gives more rows of the same groups."""
    random = np.random.default_rng(seed)
    labels = random.permutation(rows).astype(np.int32) % count
    centers = 20 * np.vstack([np.zeros(columns), np.eye(columns)])[:count]
    return centers[labels] + spread * random.normal(size=(rows, columns)), labels
