"""Opening a file of any supported format as a Table. The content decides the format, not the suffix."""

import bz2
import gzip
import io
import lzma
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from engine.errors import Cancelled, InputError
from engine.jobs import report_progress
from engine.support.paths import reachable
from engine.tables.formats.arff import is_arff, read_arff
from engine.tables.formats.decoding import (
    ENCODINGS,
    PLAIN,
    decode,
    encoding_notes,
    encoding_phrase,
    find_encoding,
)
from engine.tables.formats.delimited import read_delimited
from engine.tables.formats.dialect import SEPARATORS
from engine.tables.formats.library_calls import call_library
from engine.tables.formats.matrices import read_matlab, read_npy, read_parquet
from engine.tables.formats.statistics_files import read_statistics, statistics_package
from engine.tables.formats.workbooks import read_workbook
from engine.tables.inference.assembly import assemble
from engine.tables.inference.header import TOP_ROWS
from engine.tables.limits import check_size
from engine.tables.numerals import DECIMALS
from engine.tables.options import check_options
from engine.tables.source import Source
from engine.tables.table import ReadOptions, Table

__all__ = ["DECIMALS", "ENCODINGS", "SEPARATORS", "SUFFIXES", "list_sheets", "read_pasted", "read_table"]

SUFFIXES = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".data", ".dat"), "Text table"),
    **dict.fromkeys((".gz", ".bz2", ".xz"), "Compressed text table"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls"), "Excel workbook"),
    ".ods": "OpenDocument spreadsheet",
    **dict.fromkeys((".sav", ".zsav", ".por"), "SPSS file"),
    ".dta": "Stata file",
    **dict.fromkeys((".sas7bdat", ".xpt"), "SAS file"),
    ".arff": "Weka table",
    ".mat": "MATLAB file",
    ".tab": "Orange table",
    ".parquet": "Parquet table",
    ".npy": "NumPy array",
}
_FIND_ALL = ReadOptions()
_UNPACKERS: dict[bytes, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    b"\x1f\x8b": lambda packed: gzip.GzipFile(fileobj=packed),
    b"BZh.1AY&SY": bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
}


def read_table(path: Path | str, options: ReadOptions = _FIND_ALL, row_limit: int | None = None) -> Table:
    """`row_limit` gives a quick preview. The table keeps no tie to the file, which may change or go."""
    path = Path(path)
    with _refusals(path.name or str(path)):
        check_options(options)
        source = _source(_contents(path), options, None if options.transpose else row_limit)
        return assemble(source, path.name, path, row_limit)


def read_pasted(text: str, options: ReadOptions = _FIND_ALL, row_limit: int | None = None) -> Table:
    with _refusals("The clipboard"):
        check_options(options)
        source = _text_source(decode(text.encode(errors="replace"), "utf-8"), replace(options, encoding=None))
        return assemble(replace(source, assumed=("Pasted", *source.assumed)), "Pasted cells", None, row_limit)


def list_sheets(path: Path | str) -> tuple[str, ...]:
    """The sheets of a workbook or the matrices of a MATLAB file; nothing for other formats."""
    path = Path(path)
    with _refusals(path.name):
        return _source(_contents(path), _FIND_ALL, 1).sheets


@contextmanager
def _refusals(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name} cannot be read. {error}") from None
    except MemoryError:
        raise InputError(f"{name} does not fit in memory. Save a smaller part of it.") from None


@contextmanager
def damage_reported(what: str, remedy: str = "Save or download it again.") -> Iterator[None]:
    """The libraries that parse binary formats raise errors of every type on a broken file."""
    try:
        yield
    except (InputError, Cancelled, MemoryError):
        raise
    except (Exception, pl.exceptions.PanicException) as error:
        raise InputError(f"The {what} is damaged or cut off. {remedy}") from error


def _contents(path: Path) -> bytes:
    report_progress("Opening the file", 0)
    try:
        path = reachable(path)
        details = path.stat()
        if not (stat.S_ISREG(details.st_mode) or stat.S_ISFIFO(details.st_mode)):
            raise InputError("It is a folder or a device. Choose a file.")
        check_size(details.st_size, "Its size")
        data = call_library(path.read_bytes)
    except FileNotFoundError:
        raise InputError("It does not exist. Check whether it was moved or renamed.") from None
    except PermissionError:
        raise InputError("Another program has locked it, or you may not read it. Try a copy.") from None
    except OSError as error:
        raise InputError(f"{error.strerror}.") from None
    for start, unpacker in _UNPACKERS.items():
        if re.match(start, data):
            data = _unpacked(data, unpacker)
    if not data:
        raise InputError("It is empty. Save the table again.")
    return data


def _unpacked(data: bytes, unpacker: Callable[[io.BytesIO], io.BufferedIOBase]) -> bytes:
    packed, unpacked = io.BytesIO(data), io.BytesIO()
    with damage_reported("compressed file"), unpacker(packed) as stream:
        while block := stream.read(2**22):
            unpacked.write(block)
            check_size(unpacked.tell(), "Its unpacked size")
            report_progress("Unpacking the file", 0.1 * packed.tell() / len(data))
    return unpacked.getvalue()


def _source(data: bytes, options: ReadOptions, row_limit: int | None) -> Source:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        with damage_reported("workbook", "Save it again, and without a password if it has one."):
            return read_workbook(data, options, row_limit)
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or data[4:5] == b"\x15"):
        with damage_reported("Parquet file"):
            return read_parquet(data, options, row_limit)
    if data.startswith(b"\x93NUMPY"):
        with damage_reported("NumPy file"):
            return read_npy(data, options)
    if data.startswith((b"MATLAB 5.0", b"MATLAB 7.3")):
        with damage_reported("MATLAB file"):
            return read_matlab(data, options)
    if package := statistics_package(data):
        with damage_reported(f"{package.name} file"):
            return read_statistics(data, package, options, row_limit)
    encoding = options.encoding or call_library(partial(find_encoding, data))
    pieces = decode(data, encoding)
    del data  # a large file would otherwise be held twice
    if row_limit is not None:
        pieces = _enough(pieces, row_limit + TOP_ROWS + (options.header_row or 0))
    source = _text_source(pieces, options)
    if options.encoding is None and encoding == PLAIN:  # a recipe must not fix this for other files
        return replace(source, assumed=("Plain text", *source.assumed))
    return replace(
        source,
        options=replace(source.options, encoding=encoding),
        assumed=(encoding_phrase(encoding), *source.assumed),
        notes=(*encoding_notes(pieces), *source.notes),
    )


def _text_source(pieces: list[str], options: ReadOptions) -> Source:
    return read_arff(pieces, options) if is_arff(pieces[0]) else read_delimited(pieces, options)


def _enough(pieces: list[str], lines: int) -> list[str]:
    for index, piece in enumerate(pieces):
        lines -= max(piece.count("\n"), piece.count("\r"))
        if lines < 0:
            return pieces[: index + 1]
    return pieces
