"""Short ways for tests to go from text to a table or a dataset."""

import numpy as np

from engine.prepare.dataset import prepare
from engine.prepare.roles import suggest_roles
from engine.prepare.settings import Preparation
from engine.prepare.specs import column_specs
from engine.tables.reading import read_pasted, read_table
from engine.tables.table import ReadOptions


def opened(folder, content, name="table.csv", **options):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, ReadOptions(**options))


def table_of(**columns):
    rows = zip(*columns.values(), strict=True)
    lines = [
        list(columns),
        *(["" if cell is None or cell != cell else str(cell) for cell in row] for row in rows),
    ]
    return read_pasted(
        "".join("\t".join(line) + "\n" for line in lines), ReadOptions(separator="\t", header_row=1)
    )


def roles_of(table):
    return {
        column.name: choice.role for column, choice in zip(table.columns, suggest_roles(table), strict=True)
    }


def prepared(table, roles=None, **settings):
    chosen = {**roles_of(table), **roles}.values() if roles else None
    return prepare(table, Preparation(column_specs(table, chosen), **settings))


def cells_of(table):
    return [[column.text(row) for column in table.columns] for row in range(table.row_count)]


def numbers_of(table):
    return np.column_stack([column.numbers for column in table.columns if column.kind == "number"])
