"""Bytes to text, in pieces that end with a row, so that they can be parsed side by side."""

import codecs
import re
from collections.abc import Iterator
from typing import Any

import chardet
import numpy as np

from engine.errors import InputError
from engine.jobs import report_progress
from engine.support.notes import Note

ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows-1252)",
    "cp1256": "Persian and Arabic (Windows-1256)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp850": "Western European (DOS)",
    "mac-roman": "Western European (Mac)",
    "gb18030": "Simplified Chinese (GB18030)",
    "big5": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
}
PIECE_BYTES = 2**21
_SIFTED_BYTES = 2**19
_SHOWN_BYTES = 2**16
_ONES = 0x0101010101010101
_NUMBERS_TO_BLANKS = bytes.maketrans(b"0123456789.,;-\t\r\n", b" " * 17)
_UNIT_SIGN = re.compile(
    rb"(?<![\x80-\xff])([\xb0\xba](?=[CF]\b)|\xb5(?=[gmlsLMS])|[\x80\xa3](?![\0\x80-\xff]|\w\w))"
)
"""As in °C, µg and £, which tell nothing of the language."""
PLAIN = "ascii"
_DETECTED = [PLAIN, "utf-8", "utf-8-sig", "utf-16", "gb18030", "big5", "cp932", "cp949"]
_DETECTED += [f"cp125{page}" for page in range(7)]


def find_encoding(data: bytes) -> str:
    text = _telling_part(data)
    found = chardet.detect(
        text + b"  ", max_bytes=_SHOWN_BYTES, include_encodings=_DETECTED, prefer_superset=bool(text)
    )["encoding"]
    if found is None:
        raise InputError("It is not a kind of table that can be read. Save it as CSV or xlsx.")
    return codecs.lookup(found).name.removesuffix("-sig")


def _telling_part(data: bytes) -> bytes:
    """The words whose letters differ between encodings, which a table's numbers and English would drown.

    Bytes go eight at a time, which keeps UTF-16 in step.
    """
    kept = b""
    for start in range(0, len(data), _SIFTED_BYTES):
        piece = data[start : start + _SIFTED_BYTES]
        eights = np.frombuffer(piece + b" " * (-len(piece) % 8), np.uint64)
        is_kept = ((eights - _ONES) | eights) & (_ONES << 7) != 0  # a byte is 0, or above 127
        is_kept[1:] |= is_kept[:-1]
        is_kept[:-1] |= is_kept[1:]
        kept += np.compress(is_kept, eights)[: (2 * _SHOWN_BYTES - len(kept)) // 8].tobytes()
    return _UNIT_SIGN.sub(b" ", kept).translate(_NUMBERS_TO_BLANKS)


def decode(data: bytes, encoding: str) -> list[str]:
    """A byte that the encoding does not have becomes the replacement character."""
    pieces, rest = list[str](), ""
    try:
        "".encode(encoding)  # refuses what is not an encoding of text
        for text in codecs.iterdecode(_blocks(data), encoding, "replace"):
            report_progress("Reading the text", 0.1 + 0.1 * min(1, len(pieces) * PIECE_BYTES / len(data)))
            text = rest + text if pieces or rest else text.removeprefix("\ufeff")
            end = _end_of_last_row(text)
            pieces += [text[:end]] if end else []
            rest = text[end:]
    except (LookupError, UnicodeError):
        raise InputError(f"It cannot be read as {encoding}. Choose another encoding.") from None
    return [*pieces[:-1], "".join([*pieces[-1:], rest])]


def _blocks(data: bytes) -> Iterator[Any]:
    """Views that end with a line where they can, so that most text is copied only once."""
    start = 0
    while start < len(data):
        stop = data.rfind(b"\n", start, start + PIECE_BYTES) + 1 or start + PIECE_BYTES
        yield memoryview(data)[start:stop]
        start = stop


def encoding_phrase(encoding: str) -> str:
    return ENCODINGS.get(encoding, encoding).rpartition("(")[2].rstrip(")") + " text"


def encoding_notes(pieces: list[str]) -> tuple[Note, ...]:
    damaged = sum(piece.count("\ufffd") for piece in pieces)
    text = f"Unreadable letters, shown as \ufffd: {damaged:,}. Another encoding may fit."
    return (Note(text, "unreadable_letters", "check", values={"count": damaged}),) if damaged else ()


def _end_of_last_row(text: str) -> int:
    """The last line end outside quotes. If there is none nearby, a quote is an inch sign."""
    mark = "\n" if "\n" in text else "\r"
    last = end = text.rfind(mark, 0, len(text) - (mark == "\r")) + 1
    quotes = text.count('"', 0, end) if '"' in text else 0
    for _ in range(1000):
        if quotes % 2 == 0 or not end:
            return end or last
        previous = text.rfind(mark, 0, end - 1) + 1
        quotes, end = quotes - text.count('"', previous, end), previous
    return last
