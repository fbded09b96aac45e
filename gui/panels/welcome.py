"""The page shown while nothing is open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from gui.system import preferences
from gui.widgets.basic import (
    GAP,
    Paragraph,
    button,
    label,
    menu_text,
    quiet_button,
    row,
    scrolling,
    stack,
    styled,
)
from gui.widgets.link import Link
from resources import SAMPLES

_WIDTH, _TILES_A_LINE = 860, 4


class Welcome(QWidget):
    def __init__(
        self, browse: Callable[[], None], open_path: Callable[[Path], None], compare: Callable[[], None]
    ) -> None:
        super().__init__()
        self.tiles = {
            sample.name: _tile(sample.title, sample.description, partial(open_path, sample.path))
            for sample in SAMPLES
        }
        grid = QGridLayout()
        grid.setSpacing(GAP)
        for index, tile in enumerate(self.tiles.values()):
            grid.addWidget(tile, *divmod(index, _TILES_A_LINE))
        column = QWidget()
        column.setFixedWidth(_WIDTH)
        layout = stack(QVBoxLayout(column), None, self._drop_zone(browse))
        layout.addSpacing(14)
        self.compare = Link("Compare methods…", "Run many methods on many tables", compare)
        layout.addLayout(row(label("Or try a sample", "title"), None, self.compare))
        layout.addLayout(grid)
        if recent := preferences.recent_files()[:4]:
            links = [
                quiet_button(menu_text(path.name[:28]), str(path), partial(open_path, path))
                for path in recent
            ]
            layout.addSpacing(14)
            layout.addLayout(row(label("Recent", "title"), *links, None))
        layout.addStretch(1)
        stack(QHBoxLayout(self), scrolling(row(None, column, None)))
        layout.setContentsMargins(0, GAP, 0, GAP)

    def _drop_zone(self, browse: Callable[[], None]) -> QFrame:
        mark = QLabel()
        mark.setPixmap(self.windowIcon().pixmap(56))
        self.open_button = button("Open a file…", browse, "primary")
        zone = styled(QFrame(), "drop")
        layout = stack(QVBoxLayout(zone), margin=30)
        for widget in (
            mark,
            label("Drop a table here to find its groups", "headline"),
            label(
                "CSV, Excel, SPSS, Stata, SAS, Parquet and more, or paste cells from a spreadsheet", "muted"
            ),
            self.open_button,
        ):
            layout.addWidget(widget, alignment=Qt.AlignmentFlag.AlignHCenter)
        layout.insertSpacing(3, GAP)
        return zone


def _tile(title: str, text: str, action: Callable[[], None]) -> QPushButton:
    tile = button("", action, "tile")
    tile.setAccessibleName(f"Sample: {title}")
    tile.setCursor(Qt.CursorShape.PointingHandCursor)
    description = Paragraph(text=text)
    description.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    stack(QVBoxLayout(tile), label(title, "title"), description, None, margin=12).setSpacing(2)
    tile.setMinimumHeight(4 * tile.fontMetrics().height() + 36)
    return tile
