"""Checking the framing of a .mat file. SciPy trusts it, and crashes the process where it is damaged."""

import struct
import zlib
from collections.abc import Iterator

from engine.jobs import check_cancelled
from engine.tables.limits import check_size

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CONTAINERS, _SPARSE = {1, 2, 3, 16, 17}, 5  # classes: cell, structure, object, function, opaque
_COMPLEX = 0x800


def check_matlab(data: bytes) -> None:
    """Raises ValueError or another error if the file is damaged."""
    order, unpacked = "<" if data[126:_HEADER_BYTES] == b"IM" else ">", 0
    for kind, content in _elements(memoryview(data)[_HEADER_BYTES:], order):
        if kind == _COMPRESSED:
            stream = zlib.decompressobj()
            kind, size = struct.unpack(f"{order}II", stream.decompress(content, 8))
            check_size(unpacked := unpacked + size, "Its unpacked size")
            content = memoryview(stream.decompress(stream.unconsumed_tail, size + 8))
            if not stream.eof:
                raise ValueError
        if kind != _MATRIX:
            raise ValueError
        _check_matrix(content, order)


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    at = 0
    while at < len(data):
        check_cancelled()
        kind, size = struct.unpack_from(f"{order}II", data, at)
        if kind >> 16:  # up to four bytes share the tag with their type and size
            kind, size, start, end = kind & 0xFFFF, kind >> 16, at + 4, at + 8
        else:
            start, end = at + 8, at + 8 + size + (0 if kind == _COMPRESSED else -size % 8)
        if start + size > min(end, len(data)):
            raise ValueError
        yield kind, data[start : start + size]
        at = end


def _check_matrix(data: memoryview, order: str) -> None:
    if not (parts := list(_elements(data, order))):
        return
    flags = struct.unpack(f"{order}II", parts[0][1])[0]
    is_container = flags & 0xFF in _CONTAINERS
    # Flags, shape and name; then the values, which a sparse matrix precedes with two lists of places.
    if not is_container and len(parts) != (6 if flags & 0xFF == _SPARSE else 4) + bool(flags & _COMPLEX):
        raise ValueError
    for kind, content in parts:
        if kind == _MATRIX and is_container:
            _check_matrix(content, order)
        elif kind not in _PLAIN_TYPES:
            raise ValueError
