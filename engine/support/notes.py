"""What the program tells the user about their data, and what can be done about it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias

from engine.errors import InputError

Level: TypeAlias = Literal["info", "check"]
"""`info` says what was done. `check` asks the user to look, and a clean table has none."""


@dataclass(frozen=True)
class Remedy:
    """A button: changes to the user's choices, in values that JSON can hold."""

    label: str
    reading: Mapping[str, Any] = field(default_factory=dict)
    """Fields of ReadOptions."""
    steps: Mapping[str, Any] = field(default_factory=dict)
    """Fields of Preparation. `filters` and `derived` are added to those that are there."""
    columns: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Fields of ColumnSpec, by the column's name."""
    method: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)


class Note(str):
    """A sentence, which is shown as any text is, and the facts behind it. Logic reads only the facts."""

    code: str
    level: Level
    values: Mapping[str, Any]
    """Plain values that JSON can hold."""
    column: str
    rows: tuple[int, ...]
    """The rows concerned, by their place in the table."""
    remedies: tuple[Remedy, ...]

    def __new__(
        cls,
        text: str,
        code: str = "",
        level: Level = "info",
        *,
        values: Mapping[str, Any] | None = None,
        column: str = "",
        rows: Iterable[int] = (),
        remedies: Iterable[Remedy] = (),
    ) -> Self:
        note = super().__new__(cls, text)
        note.code, note.level, note.values, note.column = code, level, dict(values or {}), column
        note.rows, note.remedies = tuple(map(int, rows)), tuple(remedies)
        return note

    def reworded(self, text: str) -> "Note":
        return Note(text, **vars(self))


class RemediableError(InputError):
    """A refusal that offers a way on."""

    def __init__(self, message: str, *remedies: Remedy) -> None:
        super().__init__(message)
        self.remedies = remedies


def as_notes(sentences: Iterable[str]) -> tuple[Note, ...]:
    """Without blanks or repeats. A method's plain sentence becomes a note without facts."""
    return tuple(each if isinstance(each, Note) else Note(each) for each in dict.fromkeys(sentences) if each)
