"""A table as it was read: the source's own cells, and the numbers that they stand for."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from engine.arrays import Floats, Labels

Kind: TypeAlias = Literal["number", "category", "text", "date"]


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None means that the reader finds it out."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None  # counted from 1; 0 means that there is no header
    sheet: str | None = None
    transpose: bool = False
    missing_codes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: pl.Series
    kind: Kind
    numbers: Floats | None
    missing: int

    def text(self, row: int) -> str:
        value = self.cells[int(row)]
        return "" if value is None else str(value)

    def categories(self) -> tuple[Labels, tuple[str, ...]]:
        return self._categories

    @cached_property
    def _categories(self) -> tuple[Labels, tuple[str, ...]]:
        values = self.cells if self.numbers is None else pl.Series(self.numbers, nan_to_null=True)
        codes = np.array(values.rank("dense").fill_null(0).to_numpy(), np.int32) - 1
        return codes, tuple(str(name).removesuffix(".0") for name in values.drop_nulls().unique().sort())


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    path: Path | None
    columns: tuple[Column, ...]
    row_count: int
    options: ReadOptions = field(default_factory=ReadOptions)
    sheets: tuple[str, ...] = ()
    assumed: str = ""
    notes: tuple[str, ...] = ()
