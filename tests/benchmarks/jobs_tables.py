"""From a clean CSV file to a matrix that is ready to cluster, and from a table to a workbook."""

import re
import tempfile
import zipfile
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


class OpenTable(CsvFile):
    """As each side holds the file once it has read it."""

    def __init__(self, rows, columns):
        import polars as pl

        from engine.tables.reading import read_table

        super().__init__(rows, columns)
        self.table, self.frame = read_table(self.path), pl.read_csv(self.path)


def export_workbook(data):
    from engine.tables.export import export_table

    export_table(path := data.path.with_name("ours.xlsx"), data.table, {})
    return last_cell(path)


def rustpy_workbook(data):
    from rustpy_xlsxwriter import write_worksheet

    write_worksheet(data.frame, str(path := data.path.with_name("theirs.xlsx")), autofit=False)
    return last_cell(path)


def last_cell(path):
    with zipfile.ZipFile(path) as archive, archive.open("xl/worksheets/sheet1.xml") as sheet:
        return re.search(rb'<dimension ref="([^"]+)"', sheet.read(2000))[1]


JOBS = [
    reading_job(1_000_000, 10, target=1 / 3),
    reading_job(200, 20_000, target=None),
    Job(
        "Write xlsx, 300,000 x 9",
        1,
        lambda: OpenTable(300_000, 9),
        export_workbook,
        {"rustpy-xlsxwriter": rustpy_workbook},
        lambda ours, theirs: ours == theirs,
        warm_up=lambda _: OpenTable(100, 9),
    ),
]
