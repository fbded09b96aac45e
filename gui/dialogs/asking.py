"""The questions that must be answered before anything goes on."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from gui.system import preferences

_Role = QMessageBox.ButtonRole


def file_to_open(parent: QWidget, title: str, kinds: Mapping[str, str]) -> Path | None:
    patterns: dict[str, list[str]] = {"Known files": []}
    for suffix, kind in kinds.items():
        for each in ("Known files", kind):
            patterns.setdefault(each, []).append(f"*{suffix}")
    filters = [f"{kind} ({' '.join(endings)})" for kind, endings in patterns.items()]
    name, _ = QFileDialog.getOpenFileName(
        parent, title, str(preferences.last_folder()), ";;".join([*filters, "All files (*)"])
    )
    return Path(name) if name else None


def file_to_save(parent: QWidget, title: str, suggestion: Path, kinds: Mapping[str, str]) -> Path | None:
    """A name without a known ending gets that of the chosen kind."""
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(suggestion), ";;".join(filters))
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() in kinds:
        return path
    path = path.with_name(path.name + filters.get(chosen, suggestion.suffix))
    answers = {"replace": ("Replace", _Role.DestructiveRole), "": ("Cancel", _Role.RejectRole)}
    return (
        path if not path.exists() or _ask(parent, f"{path.name} exists. Replace it?", "", answers) else None
    )


def about_unsaved_work(parent: QWidget) -> str:
    detail = "A project keeps the data, your steps, the runs and the names that you gave."
    return _ask(parent, "Save your work as a project first?", detail, _saving("Save project"))


def about_unsaved_experiment(parent: QWidget) -> str:
    detail = "It keeps the plan, the tables and the finished runs."
    return _ask(parent, "Save the experiment first?", detail, _saving("Save experiment"))


def about_grouped_export(parent: QWidget, key: str) -> str:
    answers = {
        "grouped": ("One row for each", _Role.AcceptRole),
        "source": ("Every original row", _Role.AcceptRole),
        "": ("Cancel", _Role.RejectRole),
    }
    detail = "You can export its summaries, or the file as it was, with the cluster on every row."
    return _ask(parent, f"Each {key} has a cluster.", detail, answers)


def about_changed_file(parent: QWidget, path: Path) -> str:
    answers = {
        "copy": ("Save a copy…", _Role.AcceptRole),
        "replace": ("Replace it", _Role.DestructiveRole),
        "": ("Cancel", _Role.RejectRole),
    }
    detail = "It may be open in another window. Replacing it would lose what was saved there."
    return _ask(parent, f"{path.name} has changed since you opened it.", detail, answers)


def about_recovery(parent: QWidget, saved: datetime) -> str:
    answers = {
        "recover": ("Recover", _Role.AcceptRole),
        "discard": ("Discard", _Role.DestructiveRole),
        "": ("Ask me next time", _Role.RejectRole),
    }
    return _ask(
        parent,
        "Cluster Studio did not close properly.",
        f"Your unsaved work of {saved:%d %B, %H:%M} can be brought back.",
        answers,
    )


def _saving(text: str) -> dict[str, tuple[str, _Role]]:
    return {
        "save": (text, _Role.AcceptRole),
        "discard": ("Discard", _Role.DestructiveRole),
        "": ("Cancel", _Role.RejectRole),
    }


def _ask(parent: QWidget, question: str, detail: str, answers: Mapping[str, tuple[str, _Role]]) -> str:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Cluster Studio", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setInformativeText(detail)
    buttons = {answer: box.addButton(text, role) for answer, (text, role) in answers.items()}
    box.setDefaultButton(next(iter(buttons.values())))
    box.exec()
    box.deleteLater()
    return next((answer for answer, button in buttons.items() if button is box.clickedButton()), "")
