"""From a clean CSV file to a matrix that is ready to cluster, against only reading the file."""

import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.harness import Job, blobs


class CsvFile:
    """Goes when the measuring process ends."""

    def __init__(self, rows, columns):
        import polars as pl

        self._folder = tempfile.TemporaryDirectory()
        self.path = Path(self._folder.name) / "table.csv"
        pl.DataFrame(blobs(rows, columns, 8).round(6), orient="row").write_csv(self.path)


def ready_to_cluster(file):
    from engine.prepare.dataset import prepare
    from engine.prepare.settings import Preparation
    from engine.prepare.specs import column_specs
    from engine.tables.reading import read_table

    table = read_table(file.path)
    values = prepare(table, Preparation(column_specs(table))).values
    return values.shape, values[-1].copy()


def polars_read_csv(file):
    import polars as pl

    frame = pl.read_csv(file.path)
    return frame.shape, np.array(frame.row(-1))


def reading_job(rows, columns, target):
    return Job(
        f"CSV ready to cluster, {rows:,} x {columns:,}",
        target,
        lambda: CsvFile(rows, columns),
        ready_to_cluster,
        {"polars.read_csv": polars_read_csv},
        lambda ours, theirs: ours[0] == theirs[0] and np.array_equal(ours[1], theirs[1]),
        warm_up=lambda _: CsvFile(100, 10),
    )


JOBS = [reading_job(1_000_000, 10, target=1 / 4), reading_job(200, 20_000, target=None)]
