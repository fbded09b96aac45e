"""The report: one HTML text, saved with its figures inside it or printed to PDF."""

from base64 import b64encode
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from html import escape
from pathlib import Path

from PySide6.QtGui import QImage

from engine.analysis.narrative import methods_paragraph, references
from engine.prepare.settings import ROLES
from engine.support.version import VERSION
from engine.support.wording import counted
from gui.export.figures import Figure, png_of, report_state, write_bytes
from gui.export.pages import TEXT_WIDTH, pdf_of
from gui.plots.plot import kind_of, plots_of
from gui.scene import run_grids
from gui.scene.direction import left_to_right
from gui.scene.grid import Grid, grid_of
from gui.scene.registry import VIEWS
from gui.state import State

REPORT_SUFFIXES = {".pdf": "PDF document", ".html": "Web page"}

_COLUMNS_A_TABLE = 6
_MOST_TABLE_COLUMNS = 37
_MOST_LINES = 40
_STYLE = """
body { font-family: sans-serif; font-size: 13px; color: #1c2533; }
h1 { font-size: 24px; }
h2 { font-size: 17px; color: #1f62c9; }
h3 { font-size: 13px; }
h1, h2, h3, p { margin: 0; }
table { border-collapse: collapse; }
th, td { font-size: 12px; padding: 3px 6px; border-bottom: 1px solid #dde2e9; vertical-align: top; }
th { background-color: #f3f5f8; }
.small { font-size: 11px; color: #586374; }
.warning { background-color: #fff6dd; color: #644d00; }
"""
_WEB_STYLE = """
body { max-width: 720px; margin: 24px auto; line-height: 1.4; background: white; }
h2, h3 { margin-top: 22px; }
p, table { margin: 7px 0; }
"""


class Report:
    def __init__(self, state: State) -> None:
        """It keeps what it shows, so the user may work on while it is made."""
        assert state.run is not None and state.run_picture is not None
        self._run = state.run
        self._state = report_state(state)
        self._images: dict[str, QImage] = {}

    def steps(self, path: Path) -> Iterator[Callable[[], None] | None]:
        """Each step draws a figure, on the main thread. The last gives the work that writes `path`."""
        for view in plots_of(self._state):
            if view.caption:
                self._images[view.name] = Figure(self._state, kind_of(view), (170, view.height_mm)).image()
                yield None
        yield partial(self._write, path)

    def _write(self, path: Path) -> None:
        title = f"Cluster analysis of {self._run.dataset.table.name}"
        if path.suffix.lower() == ".pdf":
            write_bytes(path, pdf_of(self._blocks(title, str), _STYLE, self._images, title))
            return
        sources = {name: b64encode(png_of(image)).decode() for name, image in self._images.items()}
        body = "\n".join(self._blocks(title, lambda name: f"data:image/png;base64,{sources[name]}"))
        head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}{_WEB_STYLE}</style>'
        page = f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head><body>\n{body}\n</body></html>\n'
        write_bytes(path, page.encode())

    def _blocks(self, title: str, source_of: Callable[[str], str]) -> list[str]:
        run, numbers = self._run, iter(range(1, len(VIEWS) + 1))

        def figure(name: str) -> str:
            if (image := self._images.get(name)) is None:
                return ""
            height, caption = round(TEXT_WIDTH * image.height() / image.width()), VIEWS[name].caption
            size = f'width="{TEXT_WIDTH}" height="{height}"'
            picture = f'<img src="{source_of(name)}" {size} alt="{VIEWS[name].title}">'
            return f"<p>{picture}</p>{_text(f'Figure {next(numbers)}. {caption}', 'small')}"

        table, methods = run.dataset.table, methods_paragraph(run)
        size = f"{counted(table.row_count, 'row')} and {counted(len(table.columns), 'column')}"
        parts = [
            f"<h1>{escape(title)}</h1>",
            _text(f"{run.title} · {date.today():%Y-%m-%d} · Cluster Studio {VERSION}", "small"),
            "<h2>Clusters</h2>",
            _text(run.scores.structure_warning, "warning"),
            *_table(run_grids.cluster_grid(run), most_lines=250),
            figure("scatter"),
            "<h2>Method</h2>",
            _text(methods),
            "<h2>Data and preparation</h2>",
            _text(f"{table.name} has {size}."),
            _text(table.assumed),
            *(_text(note) for note in run.notes if note not in methods),
            *_table(self._column_grid()),
            *["<h2>Profiles</h2>"] * bool(run.result.cluster_count),
            figure("profiles"),
            *_table(run_grids.centre_grid(run, _MOST_LINES - 1), "Centre and spread"),
            figure("distribution"),
            *_table(run_grids.category_grid(run), "Categories"),
            *_table(run_grids.example_grid(run), "Typical and doubtful rows", repeated=3),
            "<h2>Quality</h2>",
            *_table(run_grids.score_grid(run)),
            *_table(run_grids.known_grid(run), "Known groups against clusters"),
            *(figure(name) for name in self._images if name not in ("scatter", "profiles", "distribution")),
            "<h2>References</h2>",
            *(_text(source, "small") for source in references(run)),
        ]
        return [part for part in parts if part]

    def _column_grid(self) -> Grid:
        dataset = self._run.dataset
        lines = [
            [column.name, ROLES[spec.role], f"{column.missing:,}", spec.reason.partition(". ")[0].rstrip(".")]
            for column, spec in zip(dataset.table.columns, dataset.preparation.columns, strict=True)
        ]
        return grid_of(["Column", "Role", "Missing", "Remark"], lines, 1, 3)


def _text(text: str, look: str = "") -> str:
    return f'<p class="{look}">{escape(left_to_right(text))}</p>' if text.strip() else ""


def _table(grid: Grid | None, title: str = "", repeated: int = 1, most_lines: int = _MOST_LINES) -> list[str]:
    """A wide table is split into several, each of which repeats the first columns."""
    if grid is None:
        return []
    width, lines = min(len(grid.headings), _MOST_TABLE_COLUMNS), min(grid.line_count, most_lines)
    shown = Grid(
        grid.headings, lines, lambda line, column: left_to_right(grid.cell(line, column)), grid.text_columns
    )
    tables = [
        shown.as_html([*range(repeated), *range(start, min(start + _COLUMNS_A_TABLE, width))])
        for start in range(repeated, max(width, repeated + 1), _COLUMNS_A_TABLE)
    ]
    note = grid.note
    if lines < grid.line_count:
        note += f" The first {lines} of {grid.line_count:,} lines are shown."
    if width < len(grid.headings):
        note += f" The first {width} of {len(grid.headings):,} columns are shown."
    return [f"<h3>{title}</h3>" * bool(title), *tables, _text(note, "small")]
