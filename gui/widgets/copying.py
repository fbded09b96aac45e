"""Copying a grid so that it pastes into Word and Excel."""

from dataclasses import replace

import polars as pl
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from engine.tables.formats.text_export import disarm_formulas
from gui.scene.grid import Grid

_EXCEL_TEXT = r"mso-number-format:'\@'"
"""Without it, Excel makes a date of a name such as 1-2 or MARCH1."""


def copy_grid(grid: Grid) -> None:
    if not (columns := range(len(grid.headings))):
        return
    texts, _ = disarm_formulas(
        pl.Series([" ".join(text.split()) for line in grid.lines(columns) for text in line])
    )
    headings, *lines = texts.reshape((-1, len(columns))).to_list()
    content = QMimeData()
    content.setText("\n".join("\t".join(map(_quoted, line)) for line in (headings, *lines)))
    safe = replace(grid, headings=headings, cell=lambda line, column: lines[line][column])
    content.setHtml(f'<meta charset="utf-8">{safe.as_html(columns, text_style=_EXCEL_TEXT)}')
    QGuiApplication.clipboard().setMimeData(content)


def _quoted(text: str) -> str:
    """A spreadsheet takes an opening quote to start a field that runs on through tabs."""
    return '"{}"'.format(text.replace('"', '""')) if text.startswith('"') else text
