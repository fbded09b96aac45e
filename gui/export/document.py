"""What a report holds, whichever way it is written. All text is plain, and each writer escapes it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias
from unicodedata import east_asian_width

from PySide6.QtGui import QImage

from gui.scene.grid import Grid

TEXT_WIDTH_MM = 170
_LINE_LENGTH, _TIGHT_LINE_LENGTH = 88, 104
_WRAPPED = 16
"""Characters: those that fit across a table, likewise in small print, and those that longer texts need."""
_MOST_COLUMNS = 45
_SHORT = 12


def printed_length(text: str) -> int:
    """In Latin letters, of which a Chinese or Japanese character takes two."""
    return len(text) + sum(east_asian_width(letter) in "WF" for letter in text)


def unbroken_length(heading: str, texts: Sequence[str]) -> int:
    """Of the longest piece in a column that must stay on one line: a word, or a short cell."""
    pieces = (piece for text in texts for piece in (text.split() if len(text) > _SHORT else [text]))
    return max(map(printed_length, (*heading.split(), *pieces)), default=1)


@dataclass(frozen=True)
class Heading:
    text: str
    level: Literal[1, 2] = 1


@dataclass(frozen=True)
class Text:
    text: str
    look: Literal["plain", "small", "lead", "bullet", "code"] = "plain"


@dataclass(frozen=True)
class Table:
    grid: Grid
    caption: str
    repeated: int = 1
    """A wide table is split into parts, each of which repeats this many first columns."""
    most_lines: int = 60

    @property
    def shown(self) -> Grid:
        """On paper the marked line is bold."""
        grid, marked = self.grid, self.grid.marked_line
        bold = {(marked, column) for column in range(len(grid.headings)) if marked is not None}
        return replace(grid, line_count=min(grid.line_count, self.most_lines), bold=grid.bold | bold)

    @property
    def parts(self) -> list[list[int]]:
        """The columns of each, shared out evenly."""
        rest = range(self.repeated, min(len(self.grid.headings), _MOST_COLUMNS))
        needs = self._needs
        room = max(_TIGHT_LINE_LENGTH - sum(needs[: self.repeated]), _WRAPPED)
        count = max(1, min(-(-sum(needs[self.repeated :]) // room), len(rest)))
        ends = [-(-len(rest) * part // count) for part in range(count + 1)]
        return [[*range(self.repeated), *rest[ends[part] : ends[part + 1]]] for part in range(count)]

    @property
    def is_tight(self) -> bool:
        """Whether it needs small print."""
        return any(sum(self._needs[at] for at in part) > _LINE_LENGTH for part in self.parts)

    @cached_property
    def _needs(self) -> list[int]:
        columns = range(min(len(self.grid.headings), _MOST_COLUMNS))
        lines = replace(self.grid, line_count=min(self.grid.line_count, 20)).lines(columns)
        return [2 + min(unbroken_length(first, rest), _WRAPPED) for first, *rest in zip(*lines, strict=True)]

    @property
    def note(self) -> str:
        grid, note = self.grid, self.grid.note
        if grid.line_count > self.most_lines:
            note += f" The first {self.most_lines} of {grid.line_count:,} lines are shown."
        if len(grid.headings) > _MOST_COLUMNS:
            note += f" The first {_MOST_COLUMNS} of {len(grid.headings):,} columns are shown."
        return note.strip()


@dataclass(frozen=True)
class Picture:
    image: QImage
    """It is set as wide as the text."""
    caption: str


Block: TypeAlias = Heading | Text | Table | Picture


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    blocks: Sequence[Block]

    def numbered(self) -> Iterator[tuple[Block, int]]:
        """Each block that has something to show, with its number among those of its kind."""
        counts: dict[type, int] = {}
        for block in self.blocks:
            if not isinstance(block, Text) or block.text.strip():
                counts[type(block)] = counts.get(type(block), 0) + 1
                yield block, counts[type(block)]
