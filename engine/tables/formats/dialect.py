"""Finding the separator of a text table from its first lines."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

import polars as pl

from engine.tables.inference.header import TOP_ROWS
from engine.tables.numerals import is_number

if TYPE_CHECKING:
    from _csv import Reader

WHITESPACE = " "
NO_SEPARATOR = "\x1f"
SEPARATORS = {
    ",": "Comma",
    ";": "Semicolon",
    "\t": "Tab",
    "|": "Vertical bar",
    WHITESPACE: "Spaces",
    NO_SEPARATOR: "None (one column)",
}
_SAMPLE_LETTERS = 200_000
_TABS_PREFERRED = 1.1
_SEPARATOR_LINE = re.compile(r'"?sep=([,;\t|])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_BACKSLASHED_QUOTE = '\\"'
_STRAY_SEPARATOR = r"[,;\t|]"

csv.field_size_limit(2**31 - 1)  # or a cell of 131,072 letters would pass for a quote that is not closed


@dataclass(frozen=True)
class Dialect:
    separator: str
    padded: bool = False
    """Whether spaces stand between a separator and an opening quote."""
    backslashed: bool = False
    """Whether a backslash marks a quote inside quotes, as R's write.table has it."""

    def tidied(self, text: str) -> str:
        """As plain CSV: inner quotes doubled, and a run of white space one separator, except in quotes."""
        if self.backslashed:
            text = text.replace(_BACKSLASHED_QUOTE, '""')
        if self.separator != WHITESPACE:
            return text
        lines = pl.Series([text]).str.replace_all(r"\t" if self.padded else r"[ \t]{2,}|\t", " ")
        return str(lines.str.replace_all(r"(?mR)^ +| +$", "")[0])

    def reader(self, text: str, *, strict: bool = False) -> "Reader":
        lines = io.StringIO(text, newline="")
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=self.padded, strict=strict)

    def first_rows(self, text: str, *, whole: bool = False) -> list[list[str]]:
        rows: list[list[str]] = []
        with suppress(csv.Error):  # the full reading will name the line
            reader = self.reader(self.tidied(text if whole else _first_lines(text)))
            rows.extend(islice(reader, None if whole else TOP_ROWS))
        return rows


def find_dialect(pieces: list[str], separator: str | None) -> Dialect:
    """`separator` is the user's choice, if any."""
    text, backslashed = pieces[0], _has_backslashed_quotes(pieces, separator or ",")
    if separator is None and (declared := _SEPARATOR_LINE.match(text)):
        separator = declared[1]
    if separator is not None:
        return _with_padding(text, separator, backslashed)[0]
    sample = _first_lines(text)
    present = [mark for mark in "\t;,|" if mark in sample] + [WHITESPACE] * (" " in sample or "\t" in sample)
    tried = dict(_with_padding(sample, mark, backslashed) for mark in present)
    scores = {dialect: _score(dialect, rows) for dialect, rows in tried.items()}
    tabs = max((score for dialect, score in scores.items() if dialect.separator == "\t"), default=(0, 0))
    # Tabs that only align the columns split the rows far less evenly than white space does.
    least = min(tabs[0] * _TABS_PREFERRED, 1)
    usable = [d for d, score in scores.items() if score[0] > (least if d.separator == WHITESPACE else 0)]
    if usable:
        return max(usable, key=lambda dialect: sum(scores[dialect]))
    splits = any(len(row) > 1 for dialect, rows in tried.items() if dialect.separator == "," for row in rows)
    return Dialect(NO_SEPARATOR if splits else ",", backslashed=backslashed)


def usual_width(rows: list[list[str]]) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=lambda width: (widths[width], width), default=1)


def _first_lines(text: str) -> str:
    """Whole lines, and at least a few however long they are."""
    end = 0
    for _ in range(6):
        end = text.find("\n", end) + 1 or len(text)
    return text[: text.find("\n", max(end - 1, _SAMPLE_LETTERS)) + 1 or len(text)]


def _has_backslashed_quotes(pieces: list[str], separator: str) -> bool:
    """Whether the quotes pair up better so. A folder's name may end in a backslash too."""
    piece = next((piece for piece in pieces if '"' in piece and _BACKSLASHED_QUOTE in piece), None)
    if piece is None:
        return False
    texts = pl.Series([piece, *(line for line in piece.splitlines() if _BACKSLASHED_QUOTE in line)])
    marks = rf",;|\s\x{ord(separator):02x}"
    paired = rf'^(?:(?:(?:"[^"]*")+|[^"{marks}]*)(?:[{marks}]|$))*$'
    doubled = texts.str.replace_all(_BACKSLASHED_QUOTE, '""', literal=True)
    return doubled.str.contains(paired).sum() > texts.str.contains(paired).sum()


def _with_padding(text: str, separator: str, backslashed: bool) -> tuple[Dialect, list[list[str]]]:
    dialect = Dialect(separator, padded=separator == WHITESPACE and '"' in text, backslashed=backslashed)
    rows = dialect.first_rows(text)
    if f'{separator} "' in text and any(
        f'{separator} "' in line and not line.count('"', 0, line.index(f'{separator} "')) % 2
        for line in _first_lines(text).splitlines()
    ):
        dialect = replace(dialect, padded=True)
        rows = dialect.first_rows(text)
    return dialect, rows


def _score(dialect: Dialect, rows: list[list[str]]) -> tuple[float, float]:
    """How evenly the lines split, and how clean the cells come out. Zero for what is no separator."""
    if dialect.separator == "," and _is_one_column_of_decimals(rows):
        return 0, 0
    rows = [row for row in rows if any(map(str.strip, row))]
    rows = [row for row in rows if not row[0].startswith(("# ", "```"))] or rows
    width = usual_width(rows)
    start = next((at for at, row in enumerate(rows) if len(row) == width), 0)  # past any preamble
    later = rows[(len(rows) + (start if start < len(rows) - 3 else 0)) // 2 :]
    split = sum(len(row) > 1 for row in later)
    if width == 1 or (split < len(later) / 2 and (dialect.separator == WHITESPACE or len(rows[0]) == 1)):
        return 0, 0
    cells = pl.Series([cell for row in later[:40] for cell in row[:50]], dtype=pl.String)
    numbers = is_number(cells)
    if dialect.separator == WHITESPACE and not numbers.any():
        return 0, 0
    unclean = cells.str.contains(_STRAY_SEPARATOR).to_numpy() & ~numbers
    evenness = sum(len(row) == width for row in rows) / (len(rows) - start)
    return evenness, 0.5 * (1 - unclean.mean()) + 0.1 * numbers.mean()


def _is_one_column_of_decimals(rows: list[list[str]]) -> bool:
    """One name, straight above lines such as 1,5."""
    named = len(rows) > 1 and len(rows[0]) == 1 and bool(rows[1]) and not rows[0][0].startswith("#")
    return named and all(re.fullmatch(r"-?[\d.]+(,\d+)?|[A-Za-z?/]*", ",".join(row)) for row in rows[1:])
