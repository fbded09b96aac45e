"""A table of text, for the screen, the clipboard and the report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape


@dataclass(frozen=True, eq=False)
class Grid:
    headings: Sequence[str]
    line_count: int
    cell: Callable[[int, int], str]
    """The text at a line and column, made only when it is needed."""
    text_columns: tuple[int, ...] = (0,)
    """The others hold numbers, and are aligned to the right."""
    note: str = ""
    marked_line: int | None = None
    explain: Callable[[int], str] | None = None
    """A line's tooltip."""
    faded_lines: frozenset[int] = frozenset()

    def lines(self, columns: Sequence[int]) -> list[list[str]]:
        """The headings, then each line."""
        body = ([self.cell(line, column) for column in columns] for line in range(self.line_count))
        return [[self.headings[column] for column in columns], *body]

    def as_html(self, columns: Sequence[int]) -> str:
        sides = ["left" if column in self.text_columns else "right" for column in columns]

        def line(texts: list[str], tag: str) -> str:
            pairs = zip(sides, texts, strict=True)
            cells = (f'<{tag} align="{side}">{escape(text)}</{tag}>' for side, text in pairs)
            return f"<tr>{''.join(cells)}</tr>"

        headings, *body = self.lines(columns)
        return (
            f'<table width="100%" cellspacing="0"><thead>{line(headings, "th")}</thead>'
            f"<tbody>{''.join(line(texts, 'td') for texts in body)}</tbody></table>"
        )


def grid_of(headings: Sequence[str], lines: Sequence[Sequence[str]], *text_columns: int) -> Grid:
    return Grid(headings, len(lines), lambda line, column: lines[line][column], (0, *text_columns))
