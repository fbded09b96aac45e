"""SPSS, Stata and SAS files, with their labels and their declared missing values."""

import re
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from engine.jobs import check_cancelled, report_progress
from engine.tables.formats.library_calls import read_apart
from engine.tables.limits import check_shape, most_cells
from engine.tables.source import RawColumn, Source, self_described
from engine.tables.table import Codebook, ReadOptions


@dataclass(frozen=True)
class Package:
    name: str
    start: bytes
    """A pattern for the first bytes of its files."""
    reader: str


_MOST_CELLS_IN_A_BYTE = 2000  # more than any packing holds
_PACKAGES = (
    Package("SPSS", rb"\$FL[23]@\(#\)", "read_sav"),
    Package("SPSS", rb".{0,200}ASCII SPSS PORT FILE", "read_por"),
    Package("Stata", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00", "read_dta"),
    Package("SAS", rb"\x00{12}\xc2\xea\x81\x60", "read_sas7bdat"),
    Package("SAS", rb"HEADER RECORD\*{7}LIB", "read_xport"),
)


def statistics_package(data: bytes) -> Package | None:
    return next((package for package in _PACKAGES if re.match(package.start, data, re.DOTALL)), None)


def read_statistics(data: bytes, package: Package, options: ReadOptions, row_limit: int | None) -> Source:
    settings: dict[str, Any] = {"reader": package.reader, "row_limit": row_limit or 0}
    if package.reader == "read_sav":  # the codes themselves, so that an export keeps them
        settings["user_missing"] = True
    if options.encoding and package.reader != "read_por":
        settings["encoding"] = options.encoding
    if package.reader == "read_xport" and len(data) % 80:  # it gives no count of rows, but is made of cards
        raise ValueError
    report_progress("Reading the rows", 0.2)
    could_hold = _MOST_CELLS_IN_A_BYTE * len(data)
    frame, about = read_apart("statistics", data, most_cells=min(could_hold, most_cells()), **settings)
    rows, width = about["shape"]
    if rows * width <= could_hold:
        check_shape(rows, width)
    if frame.height < rows:
        raise ValueError
    columns = [
        RawColumn(
            cells.name,
            _narrowed(cells),
            label=about["column_names_to_labels"].get(cells.name) or "",
            codebook=_codebook(about, cells.name, is_spss=package.name == "SPSS"),
        )
        for cells in frame
    ]
    return Source(
        columns, replace(self_described(options), encoding=options.encoding), (f"{package.name} file",)
    )


def _narrowed(cells: pl.Series) -> pl.Series:
    check_cancelled()
    if cells.dtype == pl.String:
        return cells.replace("", None)
    return cells.cast(pl.Float64) if cells.dtype == pl.Null else cells


def _codebook(about: Any, name: str, *, is_spss: bool) -> Codebook:
    labels = about["labels"].get(name, ())
    return Codebook(
        labels=tuple((_text(value), str(words)) for value, words in labels if words),
        missing=tuple((_text(ends["lo"]), _text(ends["hi"])) for ends in about["missing"].get(name, ())),
        measure=about["variable_measure"].get(name, "").replace("unknown", ""),
        display=(about["original_variable_types"].get(name) or "") if is_spss else "",
    )


def _text(value: object) -> str:
    return str(value).strip() if isinstance(value, str) else str(value).removesuffix(".0")
