"""Weka's ARFF files, dense or sparse."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import polars as pl

from engine.errors import InputError
from engine.jobs import report_progress
from engine.tables.cells import CHUNK_CELLS, frame_of_rows
from engine.tables.limits import check_shape
from engine.tables.source import RawColumn, Source, self_described
from engine.tables.table import Hint, ReadOptions

_START = re.compile(r"(?:\s|%[^\r\n]*+)*+@(?:relation|attribute)\s", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"\s*+({_QUOTED}(?=\s*+,)|[^,]*+)\s*+,")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]++")
_TABBED = re.compile(rf" *+({_QUOTED}(?= *+[\t,])|[^\t,]*+) *+[\t,]")
_BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*+")
_SPARSE_VALUE = re.compile(rf"(?<!\d)(\d++)\s++({_QUOTED}|[^,}}]*)")
_WEIGHT = re.compile(r"[,\s]\s?\{\s*+[\d.eE+-]++\s*+\}$")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    hint: Hint
    omitted: str | None
    """What a sparse row means by leaving the attribute out."""


def is_arff(text: str) -> bool:
    return bool(_START.match(text))


def read_arff(pieces: list[str], options: ReadOptions) -> Source:
    lines = _lines(pieces)
    attributes = _attributes(lines)
    check_shape(sum(piece.count("\n") for piece in pieces), len(attributes))
    frames = [frame_of_rows([], len(attributes))]
    while batch := list(islice(lines, 1 + CHUNK_CELLS // len(attributes))):
        frames.append(frame_of_rows([_row(*line, attributes) for line in batch], len(attributes)))
    hints = [attribute.hint for attribute in attributes]
    if hints[-1] == "category":  # Weka's custom: the class comes last
        hints[-1] = "known"
    columns = list(map(RawColumn, [attribute.name for attribute in attributes], pl.concat(frames), hints))
    return Source(columns, self_described(options), ("ARFF",))


def _lines(pieces: list[str]) -> Iterator[tuple[int, str]]:
    lines = ((index, line.strip()) for index, piece in enumerate(pieces) for line in io.StringIO(piece, None))
    for number, (index, line) in enumerate(lines, 1):
        if number % 2000 == 0:
            report_progress("Reading the rows", 0.2 + 0.4 * index / len(pieces))
        if line and not line.startswith("%"):
            yield number, line


def _attributes(lines: Iterator[tuple[int, str]]) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes
        if declared := _ATTRIBUTE.match(line):
            name, kind = _unquoted(declared[1]), declared[2]
            kind = _uncommented(kind) if "}" in _uncommented(kind) or "}" not in kind else kind
            parts = [kind]
            while kind.startswith("{") and "}" not in parts[-1]:  # a long list may go on for lines
                parts.append(_uncommented(next(lines, (0, "}"))[1]))
            kind = " ".join(parts)
            if kind.lower().startswith("relational"):
                raise InputError(
                    f"Line {number:,} declares a table within the table. Flatten it in Weka first."
                )
            if kind.startswith("{"):
                first = _WORD.search(kind[1:].rpartition("}")[0])
                attributes.append(_Attribute(name, "category", first and _unquoted(first[0])))
            else:
                numeric = kind.lower().startswith(("numeric", "real", "integer"))
                attributes.append(_Attribute(name, "", "0" if numeric else None))
        elif line.lower().startswith("@attribute"):
            raise InputError(f"Line {number:,} must give a name and a type. Complete it.")
    raise InputError(
        "It lacks the @attribute or @data lines of an ARFF file. It may be cut off; get it again."
    )


def _row(number: int, line: str, attributes: list[_Attribute]) -> Sequence[str | None]:
    # A per cent sign starts a comment, but people also write 12% without quotes.
    for text in (_uncommented(line), line) if "%" in line else (line,):
        text = _WEIGHT.sub("", text).rstrip(", \t") if text.endswith("}") else text
        if (
            row := _sparse_row(text, attributes)
            if text.startswith("{")
            else _dense_row(text, len(attributes))
        ):
            return row
    raise InputError(f"Line {number:,} does not fit the {len(attributes):,} attributes. Mend or remove it.")


def _uncommented(line: str) -> str:
    found = _BEFORE_COMMENT.match(line)
    return found[0].rstrip() if found else line


def _sparse_row(line: str, attributes: list[_Attribute]) -> list[str | None]:
    row = [attribute.omitted for attribute in attributes]
    given = {int(index[:9]): _unquoted(value.strip()) for index, value in _SPARSE_VALUE.findall(line)}
    if max(given, default=0) >= len(row) or not line.endswith("}"):
        return []
    for index, value in given.items():
        row[index] = value
    return row


def _dense_row(line: str, width: int) -> list[str]:
    """Commas part the values; failing that, tabs too; failing that, any white space."""
    if "'" not in line and '"' not in line and line.count(",") == width - 1:
        return [value.strip() for value in line.split(",")]
    for pattern in (_VALUE, _TABBED, _WORD):
        values = [_unquoted(value.strip()) for value in pattern.findall(line + ",")]
        if len(values) >= width and not any(values[width:]):
            return values[:width]
    return []


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])
    return value
