"""What the workbook library does not tell about a sheet: its true extent, and its error cells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

from engine.jobs import check_cancelled
from engine.support.memory import require_memory

_DECLARED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_USED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*><(?:v|f|is)')
_ERROR_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]* t="e"[^>]*>(?:<f[^>]*>(?:[^<]*</f>)?)?<v>([^<]+)')
_UNSAVED_FORMULA = re.compile(rb'<c r="\w+"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_ROW_REPEATS = re.compile(rb'number-rows-repeated="(\d{1,18})"')
_CELL_REPEATS = re.compile(rb'number-columns-repeated="(\d{1,18})"')
_BLOCK_BYTES = 2**20
_SURELY_FITS = 2 * 10**7
_BYTES_PER_CELL = 64


@dataclass(eq=False)
class Blanks:
    """The cells that the library gives as empty although they are not."""

    errors: dict[int, dict[int, str]] = field(default_factory=dict)
    """Such as #DIV/0!, by column and then by row, both counted from 0."""
    unsaved_formulas: int = 0


def check_extent(archive: ZipFile, part: str) -> None:
    """The library holds every cell up to the last in use, so one stray cell can exhaust the memory."""
    declared = _extent(_DECLARED_CORNER.findall(next(_blocks(archive, part), b"")))
    if 0 < declared[0] * declared[1] < _SURELY_FITS:  # not every program declares it
        return
    rows = columns = 0
    for block in _blocks(archive, part):  # formatting alone can stretch the declared extent
        found = _extent(_USED_CELL.findall(block))
        rows, columns = max(rows, found[0]), max(columns, found[1])
    _require_room(rows, columns)


def check_open_document_extent(archive: ZipFile) -> None:
    """An ods file says how often a row or a cell repeats, and the library spells each one out."""
    rows = columns = reached = 0
    for row in archive.read("content.xml").split(b"<table:table-row")[1:]:
        reached += 1 + sum(int(times) - 1 for times in _ROW_REPEATS.findall(row[: row.find(b">")]))
        if (last := row.rfind(b"office:value-type")) >= 0:
            used = row[: row.find(b">", last)]
            width = used.count(b"table-cell ") + sum(int(times) - 1 for times in _CELL_REPEATS.findall(used))
            rows, columns = max(rows, reached), max(columns, width)
        if b"</table:table>" in row:
            reached = 0
    _require_room(rows, columns)


def _require_room(rows: int, columns: int) -> None:
    require_memory(
        _BYTES_PER_CELL * rows * columns,
        f"A sheet that reaches row {rows:,} and column {columns:,}",
        "Delete stray cells far from the table, or save it as CSV.",
    )


def find_blanks(archive: ZipFile, sheet: str) -> Blanks:
    blanks = Blanks()
    for part in _parts_named(archive, sheet):
        for block in _blocks(archive, part):
            if b' t="e"' in block:
                for column, row, error in _ERROR_CELL.findall(block):
                    blanks.errors.setdefault(_column_number(column) - 1, {})[int(row) - 1] = error.decode()
            if b"</f>" in block:
                blanks.unsaved_formulas += len(_UNSAVED_FORMULA.findall(block))
    return blanks


def _parts_named(archive: ZipFile, sheet: str) -> list[str]:
    """The file inside the archive that holds the sheet. Workbooks other than xlsx have none."""
    index, links = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
    if not {index, links} <= set(archive.namelist()):
        return []
    entries = ElementTree.fromstring(archive.read(index)).iterfind(".//{*}sheet")
    keys = [
        value
        for entry in entries
        for attribute, value in entry.items()
        if entry.get("name") == sheet and attribute.endswith("}id")
    ]
    targets = [
        link.get("Target", "")
        for link in ElementTree.fromstring(archive.read(links))
        if link.get("Id") in keys
    ]
    parts = [target[1:] if target.startswith("/") else f"xl/{target}" for target in targets]
    return [part for part in parts if part in archive.namelist()]


def _blocks(archive: ZipFile, part: str) -> Iterator[bytes]:
    """Each ends with a whole cell."""
    with archive.open(part) as stream:
        rest = b""
        while block := stream.read(_BLOCK_BYTES):
            check_cancelled()
            whole, end, after = block.rpartition(b"</c>")
            yield rest + whole + end if end else rest + block
            rest = after if end else b""


def _extent(cells: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    """The last row and column among cells named like AB12."""
    width = max(map(_column_number, {column for column, _ in cells}), default=0)
    return max((int(row) for _, row in cells), default=0), width


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
