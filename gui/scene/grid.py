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
    colours: Sequence[str] = ()
    """That of each line's cluster, shown on screen as a dot."""
    section_lines: frozenset[int] = frozenset()
    """Lines whose first cell heads those below."""
    bold: frozenset[tuple[int, int]] = frozenset()
    """Cells, by line and column."""
    tint: Callable[[int, int], str] | None = None
    """A cell's colour on paper, as "#rrggbb"; empty for none."""

    def lines(self, columns: Sequence[int]) -> list[list[str]]:
        """The headings, then each line."""
        body = ([self.cell(line, column) for column in columns] for line in range(self.line_count))
        return [[self.headings[column] for column in columns], *body]

    def as_html(self, columns: Sequence[int], shown: Callable[[str], str] = str, text_style: str = "") -> str:
        """`shown` changes each text, and `text_style` is given to the cells that do not hold numbers."""
        style = f' style="{text_style}"' * bool(text_style)
        looks = [f'align="left"{style}' if at in self.text_columns else 'align="right"' for at in columns]

        def cells(line: int, texts: list[str]) -> str:
            tag, texts = "td" if line >= 0 else "th", [escape(shown(text)) for text in texts]
            if line in self.section_lines:
                return f'<td colspan="{len(columns)}" class="section"><b>{texts[0]}</b></td>'
            pairs = zip(columns, texts, strict=True)
            texts = [f"<b>{text}</b>" if (line, column) in self.bold else text for column, text in pairs]
            tints = (self.tint(line, column) if self.tint and line >= 0 else "" for column in columns)
            fills = (f' bgcolor="{tint}"' * bool(tint) for tint in tints)
            parts = zip(looks, fills, texts, strict=True)
            return "".join(f"<{tag} {look}{fill}>{text}</{tag}>" for look, fill, text in parts)

        headings, *body = (f"<tr>{cells(*line)}</tr>" for line in enumerate(self.lines(columns), start=-1))
        rows = f"<thead>{headings}</thead><tbody>{''.join(body)}</tbody>"
        return f'<table width="100%" cellspacing="0">{rows}</table>'


def grid_of(headings: Sequence[str], lines: Sequence[Sequence[str]], *text_columns: int) -> Grid:
    return Grid(headings, len(lines), lambda line, column: lines[line][column], (0, *text_columns))
