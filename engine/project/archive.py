"""The zip of a project: named blocks of bytes and .npy arrays, moved in pieces so that Stop is seen."""

import io
import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import IO

import numpy as np
from numpy.lib import format as npy

from engine.errors import InputError
from engine.jobs import check_cancelled, report_progress
from engine.support.arrays import Array
from engine.support.documents import quoted
from engine.support.memory import require_memory, size_in_words

LARGEST_UNPACKED = 200 * 10**9
MOST_PARTS = 100_000

DAMAGED = "It is cut off or damaged, or is not a project. Try an earlier copy."

_PIECE = 2**20
_NUMBER_TYPES = frozenset(
    np.dtype(code) for code in ("?", "i1", "u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<f4", "<f8")
)


class ArchiveWriter:
    def __init__(self) -> None:
        self._parts: dict[str, tuple[bytes, Array | None]] = {}
        self._arrays: dict[bytes, dict[str, Array]] = {}  # by their first bytes, then by name

    def add_bytes(self, name: str, data: bytes) -> str:
        self._parts[name] = (data, None)
        return name

    def add_array(self, array: Array) -> str:
        """The array's name in the zip. Equal arrays, such as a tree that was cut twice, are stored once."""
        header = io.BytesIO()
        npy.write_array_header_1_0(
            header, {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
        )
        alike = self._arrays.setdefault(header.getvalue() + array.flat[:32].tobytes(), {})
        for name, other in alike.items():
            check_cancelled()
            if other is array or np.array_equal(other, array):
                return name
        name = f"arrays/{len(self._parts)}.npy"
        alike[name], self._parts[name] = array, (header.getvalue(), array)
        return name

    def write(self, path: Path) -> None:
        sizes = [len(head) + (0 if array is None else array.nbytes) for head, array in self._parts.values()]
        _check_limits(len(sizes), sum(sizes))
        progress = _Progress("Saving the project", sum(sizes))
        with zipfile.ZipFile(path, "w", compresslevel=1) as archive:
            for (name, (head, array)), size in zip(self._parts.items(), sizes, strict=True):
                # Parquet is packed already, and fractions pack slowly and hardly at all.
                packs = name.endswith(".json") if array is None else array.dtype.kind != "f"
                archive.compression = zipfile.ZIP_DEFLATED if packs else zipfile.ZIP_STORED
                with archive.open(name, "w", force_zip64=size > 2**30) as part:
                    for block in (memoryview(head), *([] if array is None else [_bytes_of(array)])):
                        for piece in progress.pieces(block):
                            part.write(piece)


class ArchiveReader:
    def __init__(self, file: IO[bytes]) -> None:
        with _damage_explained():
            self._zip = zipfile.ZipFile(file)
        parts = self._zip.infolist()
        self.unpacked_size = sum(part.file_size for part in parts)
        _check_limits(len(parts), self.unpacked_size)
        if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
            raise InputError(DAMAGED)  # other packings unpack without a bound
        require_memory(self.unpacked_size, "It", "Close other programs, or open it on a larger computer.")
        self._progress = _Progress("Opening the project", self.unpacked_size)
        self._arrays: dict[str, Array] = {}

    def read_bytes(self, name: str, largest: float = math.inf) -> bytes:
        with self._part(name) as (part, size):
            if size > largest:
                raise InputError(f"Its part {quoted(name)} is larger than {size_in_words(int(largest))}.")
            data = bytearray(size)
            self._fill(memoryview(data), part)
        return bytes(data)

    def read_array(self, name: str) -> Array:
        """The header is checked before any memory is taken. Only numbers are read, so never a pickle."""
        if name not in self._arrays:
            with self._part(name) as (part, size):
                if npy.read_magic(part) != (1, 0):
                    raise InputError(DAMAGED)
                shape, by_column, dtype = npy.read_array_header_1_0(part)
                if (
                    by_column
                    or dtype not in _NUMBER_TYPES
                    or math.prod(shape) * dtype.itemsize != size - part.tell()
                ):
                    raise InputError(f"Its part {quoted(name)} is not a whole array of plain numbers.")
                array = np.empty(shape, dtype)
                self._fill(_bytes_of(array), part)
            self._arrays[name] = array
        return self._arrays[name]

    @contextmanager
    def _part(self, name: str) -> Iterator[tuple[IO[bytes], int]]:
        if name not in self._zip.NameToInfo:
            raise InputError(f"It is damaged, or is not a project: the part {quoted(name)} is missing.")
        with _damage_explained(), self._zip.open(name) as part:
            yield part, self._zip.getinfo(name).file_size

    def _fill(self, block: memoryview, part: IO[bytes]) -> None:
        for piece in self._progress.pieces(block):
            piece[:] = part.read(len(piece))  # the zip checks its checksum on reaching the end


class _Progress:
    def __init__(self, message: str, total: int) -> None:
        self._message, self._total, self._done = message, max(total, 1), 0

    def pieces(self, block: memoryview) -> Iterator[memoryview]:
        for start in range(0, len(block), _PIECE):
            report_progress(self._message, min(self._done / self._total, 1))
            piece = block[start : start + _PIECE]
            self._done += len(piece)
            yield piece


def _bytes_of(array: Array) -> memoryview:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data


def _check_limits(part_count: int, unpacked_size: int) -> None:
    if part_count > MOST_PARTS or unpacked_size > LARGEST_UNPACKED:
        raise InputError(
            f"A project may hold {size_in_words(LARGEST_UNPACKED)} in {MOST_PARTS:,} parts, and this one has "
            f"{size_in_words(unpacked_size)} in {part_count:,}."
        )


@contextmanager
def _damage_explained() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        ValueError,
        TypeError,
        RuntimeError,
        SyntaxError,
        TokenError,
        OverflowError,
    ):
        raise InputError(DAMAGED) from None
