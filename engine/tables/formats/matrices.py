"""Formats that store typed values: Parquet, NumPy's .npy and MATLAB's .mat."""

import io
import math
import re
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from engine.errors import InputError
from engine.jobs import check_cancelled
from engine.support.arrays import Array
from engine.support.wording import excerpt
from engine.tables.formats.library_calls import call_library
from engine.tables.formats.matlab_check import check_matlab
from engine.tables.limits import MOST_COLUMNS, check_shape
from engine.tables.source import RawColumn, Source, chosen_sheet, self_described
from engine.tables.table import Hint, ReadOptions

_LABEL_NAME = re.compile(
    r"(.*[._])?(gt|gnd|y|truth|.*labels?|class(es)?|targets?|groups?|species)", re.IGNORECASE
)


def read_parquet(
    data: bytes, options: ReadOptions, row_limit: int | None, most_columns: int = MOST_COLUMNS
) -> Source:
    scan = pl.scan_parquet(io.BytesIO(data))
    height, width = call_library(lambda: (scan.select(pl.len()).collect().item(), len(scan.collect_schema())))
    check_shape(min(height, row_limit or height), width, most_columns)
    frame = call_library(scan.head(row_limit or height).collect)
    columns = [RawColumn(cells.name, cells) for cells in frame]
    return Source(columns, self_described(options), ("Parquet",))


def read_npy(data: bytes, options: ReadOptions) -> Source:
    if b"|O" in data[:4096].partition(b"\n")[0]:
        raise InputError("It holds Python objects, which are not safe to load. Save plain numbers, or CSV.")
    array = call_library(lambda: np.load(io.BytesIO(data), allow_pickle=False))
    if array.ndim not in (1, 2) or (array.dtype.names and array.ndim > 1):
        raise InputError(f"It has {array.ndim} dimensions. Save an array of rows and columns.")
    if array.dtype.names:
        columns = [RawColumn(name, _series(array[name])) for name in array.dtype.names]
    else:
        columns = [RawColumn(None, cells) for cells in _columns(array if array.ndim == 2 else array[:, None])]
    return Source(columns, self_described(options), ("NumPy array",))


def read_matlab(data: bytes, options: ReadOptions) -> Source:
    """The largest matrix, with every vector that has a value for each of its rows."""
    from scipy.io import loadmat

    if data.startswith(b"MATLAB 7.3"):
        raise InputError("It is in MATLAB's format 7.3. Save it again with save(..., '-v7'), or as CSV.")
    check_matlab(data)
    variables = _variables(call_library(lambda: loadmat(io.BytesIO(data), simplify_cells=True)))
    vectors = {name: value for name, value in variables.items() if value.ndim == 1}
    sizes = {name: math.prod(value.shape) for name, value in variables.items() if value.ndim == 2}
    sizes = sizes or {name: len(value) for name, value in vectors.items()}
    if not sizes:
        raise InputError("It holds no matrix of numbers. Save the data as a matrix, or as CSV.")
    chosen = chosen_sheet(options, list(sizes)) or max(sizes, key=sizes.__getitem__)
    matrix, assumed = variables[chosen], [f"MATLAB variable {excerpt(chosen)}"]
    lengths = {len(vector) for name, vector in vectors.items() if _LABEL_NAME.fullmatch(name)}
    if matrix.ndim == 2 and matrix.shape[1] in lengths - {matrix.shape[0]} and not options.transpose:
        matrix = matrix.T
        assumed.append("turned to match its labels")
    columns = []
    if matrix.ndim == 2:
        columns = [RawColumn(f"{chosen} {at}", cells) for at, cells in enumerate(_columns(matrix), 1)]
    for name, vector in vectors.items():
        if len(vector) == matrix.shape[0] and not (options.transpose and matrix.ndim == 2):
            # Beside a matrix, a vector describes the rows. On their own, vectors are the data.
            role: Hint = "known" if _LABEL_NAME.fullmatch(name) else "ignored"
            columns.append(RawColumn(name, _series(vector), role if matrix.ndim == 2 else ""))
    return Source(columns, replace(self_described(options), sheet=chosen), tuple(assumed), (), tuple(sizes))


def _variables(group: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Matrices and vectors by name, those inside structures included."""
    found = {}
    for name, value in group.items():
        if isinstance(value, dict):
            found.update(_variables(value, f"{prefix}{name}."))
        elif getattr(value, "ndim", 0) in (1, 2) and not name.startswith("__") and 0 not in value.shape:
            if value.dtype.kind in "biuf":
                found[prefix + name] = value
            elif value.ndim == 1 and all(isinstance(item, str) for item in value):
                found[prefix + name] = np.char.rstrip(value.astype(str))
    return found


def _columns(matrix: Any) -> list[pl.Series]:
    check_shape(*matrix.shape)
    if hasattr(matrix, "toarray"):
        matrix = matrix.tocsc()
        matrix.check_format()
        matrix = matrix.toarray(order="F")
    return [_series(values) for values in matrix.T]


def _series(values: Array) -> pl.Series:
    check_cancelled()
    if values.dtype.kind not in "biufUSM" or values.ndim != 1:
        raise InputError(f"It holds values of type {values.dtype.name}. Save real numbers or text.")
    if values.dtype.kind in "SM":
        return pl.Series(values.astype(str))
    plain = (
        np.float64
        if values.dtype.kind == "f" and values.itemsize not in (4, 8)
        else values.dtype.newbyteorder("=")
    )
    return pl.Series(np.ascontiguousarray(values, plain))
