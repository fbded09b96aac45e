"""Small tables, prepared as the window would."""

import polars as pl

from engine.prepare.choices import suggested, with_columns, with_remedy, with_steps
from engine.prepare.dataset import prepare
from engine.tables.reading import read_pasted
from engine.tables.table import ReadOptions


def table_from(**columns):
    text = pl.DataFrame(columns, strict=False, nan_to_null=True).write_csv()
    return read_pasted(text, ReadOptions(separator=",", decimal=".", header_row=1))


def opened(table, columns=None, **steps):
    working, preparation = with_steps(table, suggested(table), **steps)
    return prepare(working, with_columns(working.table, preparation, columns or {}))


def checks_of(dataset):
    return {note.code: note for note in dataset.notes if note.level == "check"}


def mended(dataset, note, label):
    (remedy,) = (remedy for remedy in note.remedies if remedy.label.startswith(label))
    return prepare(*with_remedy(dataset.working, dataset.preparation, remedy))
