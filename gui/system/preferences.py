"""What is remembered between launches: recent files, the theme and the sizes of panes."""

from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings

RECENT_LIMIT = 8


def stored() -> QSettings:
    path = platformdirs.user_config_path("cluster-studio", appauthor=False) / "preferences.ini"
    return QSettings(str(path), QSettings.Format.IniFormat)


def recent_files() -> list[Path]:
    names = stored().value("recent", [], list)
    return [Path(str(name)) for name in names] if isinstance(names, list) else []


def remember_file(path: Path) -> None:
    path = path.absolute()
    paths = [path, *(other for other in recent_files() if other != path)]
    stored().setValue("recent", [str(each) for each in paths[:RECENT_LIMIT]])


def last_folder() -> Path:
    return next((path.parent for path in recent_files()), Path.home())


def theme_choice() -> str:
    return str(stored().value("theme", "system"))
