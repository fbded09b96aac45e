"""The light and dark looks."""

from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QWidget

import resources

RESOURCES = Path(resources.__file__).parent


@dataclass(frozen=True)
class Theme:
    window: str
    card: str
    border: str
    line: str
    text: str
    muted: str
    faint: str
    accent: str
    button: str
    focus: str
    highlight: str
    hover: str
    note: str
    note_text: str
    error: str
    error_text: str
    shades: tuple[str, ...]
    """From 0 to 1 in a heatmap."""


LIGHT = Theme(
    window="#f3f5f8",
    card="#ffffff",
    border="#dde2e9",
    line="#c2c9d3",
    text="#1c2533",
    muted="#586374",
    faint="#8a94a3",
    accent="#1f62c9",
    button="#1f62c9",
    focus="#164a9c",
    highlight="#e1ebfb",
    hover="#eef2f7",
    note="#fff6dd",
    note_text="#644d00",
    error="#fdeaea",
    error_text="#96201c",
    shades=("#f3f6fa", "#7fa1cf", "#123a78"),
)
DARK = Theme(
    window="#15181d",
    card="#20242b",
    border="#323842",
    line="#4b5360",
    text="#e6eaf0",
    muted="#a6afbd",
    faint="#7b8594",
    accent="#7db1ff",
    button="#2f6fd6",
    focus="#7db1ff",
    highlight="#283c5c",
    hover="#2a3039",
    note="#3a3219",
    note_text="#f2dc9b",
    error="#452526",
    error_text="#ffc0bb",
    shades=("#262c36", "#3f73b8", "#cfe4ff"),
)
THEME_CHOICES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}


def theme_for(choice: str) -> Theme:
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    return DARK if choice == "dark" or (choice == "system" and system_is_dark) else LIGHT


def apply_theme(window: QWidget, theme: Theme) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.card), QColor(theme.window))
    for colour, roles in (
        (theme.card, (role.Base, role.Button, role.ToolTipBase)),
        (theme.hover, (role.AlternateBase,)),
        (theme.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText, role.HighlightedText)),
        (theme.highlight, (role.Highlight,)),
        (theme.accent, (role.Link, role.Accent)),
        (theme.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    QGuiApplication.setPalette(palette)
    sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    window.setStyleSheet(sheet.substitute(asdict(theme), icons=(RESOURCES / "icons").as_posix()))
