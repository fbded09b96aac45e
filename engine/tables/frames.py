"""Tables and columns from data that is already in memory."""

from dataclasses import replace
from typing import Any

import polars as pl

from engine.errors import InputError
from engine.tables.categories import in_order
from engine.tables.inference.assembly import assemble, interpret
from engine.tables.limits import check_shape
from engine.tables.source import RawColumn, Source
from engine.tables.table import Column, ReadOptions, Table


def table_from_frame(frame: Any, name: str = "The data frame") -> Table:
    """A polars or pandas frame, read as a file would be. Ordered categories keep their order."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if not all(frame.shape):
        raise InputError(f"{name} is empty.")
    check_shape(*frame.shape)
    if isinstance(frame, pl.DataFrame):
        raw = [RawColumn(cells.name, cells) for cells in frame]
    else:
        raw = [RawColumn(str(heading), _series(values)) for heading, values in frame.items()]
        if frame.index.nlevels == 1 and frame.index.dtype.kind == "O":
            raw.insert(0, RawColumn(str(frame.index.name or ""), _series(frame.index.to_series()), "name"))
    table = assemble(Source(raw, ReadOptions(), ("A data frame",)), name, None, None)
    return replace(table, columns=tuple(map(_with_declared_order, table.columns)))


def column_from(name: str, cells: pl.Series) -> Column:
    """For values that were worked out, among which 999 is no code."""
    options = ReadOptions(decimal=".", keep_codes=True, dash_is_zero=False)
    (column,), _ = interpret([RawColumn(name, cells)], options, decimal_is_sure=True)
    return _with_declared_order(replace(column, name=name))


def _series(values: Any) -> pl.Series:
    """polars' own conversion needs pyarrow."""
    if getattr(values.dtype, "tz", None):
        values = values.dt.tz_localize(None)
    if values.dtype.kind in "mM":
        return pl.Series(values.to_numpy().astype(f"{values.dtype.kind}8[us]"))
    if values.dtype.kind in "biuf" and not values.hasnans:
        return pl.Series(values.to_numpy())
    if values.dtype.kind in "iuf":
        return pl.Series(values.to_numpy("float64", na_value=float("nan")), nan_to_null=True)
    pairs = zip(values.tolist(), values.isna().tolist(), strict=True)
    texts = pl.Series([None if absent else str(value) for value, absent in pairs], dtype=pl.String)
    if values.dtype.name != "category":
        return texts
    names = list(dict.fromkeys(map(str, values.dtype.categories)))
    return texts.cast(pl.Enum(names) if values.dtype.ordered else pl.Categorical)


def _with_declared_order(column: Column) -> Column:
    kind = column.cells.dtype
    if not isinstance(kind, pl.Enum):
        return (
            replace(column, kind="category") if kind == pl.Categorical and column.kind == "text" else column
        )
    coding = in_order(*replace(column, numbers=None, coding=None).categories(), kind.categories.to_list())
    missing = int((coding[0] < 0).sum())
    return replace(column, kind="category", numbers=None, missing=missing, levels=coding[1], coding=coding)
