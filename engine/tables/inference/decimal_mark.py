"""Whether a file's decimal mark is the point or the comma."""

import numpy as np
import polars as pl

from engine.tables.cells import spread_sample
from engine.tables.numerals import OTHER_DECIMAL, find_decimal, read_numbers
from engine.tables.source import Source


def choose_decimal(source: Source) -> tuple[str, bool]:
    """The decimal mark, and whether it is more than a guess."""
    if source.options.decimal is not None:
        return source.options.decimal, True
    columns = source.columns[:: 1 + len(source.columns) // 200]
    samples = [spread_sample(column.cells, 300) for column in columns if column.cells.dtype == pl.String]
    sample = pl.concat([pl.Series(dtype=pl.String), *samples], rechunk=True)
    if found := find_decimal(sample):
        return found, True
    # Only numbers like 1,234 or 1.234 are left. Commas are decimal where semicolons separate.
    semicolons = source.options.separator == ";"
    marks = [mark for mark in ",." if sample.str.contains(rf"^\W*\d+[{mark}]\d{{3}}\W*$").any()]
    if len(marks) == 1 and source.options.header_row is not None:
        fewest = 1 if semicolons == (marks == ["."]) else 2
        if any(_hundreds_beside_thousands(cells, marks[0]) >= fewest for cells in samples):
            return OTHER_DECIMAL[marks[0]], True
    if "," in marks:
        is_money = not semicolons and sample.str.contains(r"^\W*[$£¥]\W*\d+,\d{3}\W*$").any()
        return "," if semicolons else ".", is_money
    return ".", not semicolons


def _hundreds_beside_thousands(cells: pl.Series, mark: str) -> int:
    """How many values such as 796 show that 1.430 in the same column is 1430."""
    marked = cells.str.contains(mark, literal=True).fill_null(False).to_numpy()
    values = np.abs(read_numbers(cells, mark))
    small, bare = values[marked & ~np.isnan(values)], values[~marked & (values > 0)]
    if not len(small) or not len(bare) or bare.max() >= 1000:
        return 0
    return len(set(bare[(bare >= 3 * small.min()) & (bare >= 30)].tolist()) - {99, 999})
