"""Writing the source's cells back, with added columns."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from engine.arrays import Ints
from engine.tables.table import Table
from engine.writing import atomic_write


def export_table(
    path: Path | str, table: Table, added: Mapping[str, pl.Series], only_rows: Ints | None = None
) -> tuple[str, ...]:
    frame = pl.DataFrame({**{column.name: column.cells for column in table.columns}, **added})
    with atomic_write(path) as temporary:
        (frame if only_rows is None else frame[only_rows]).write_csv(temporary, include_bom=True)
    return ()
