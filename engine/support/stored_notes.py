"""Notes as JSON and back."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, cast

from engine.support.documents import Section
from engine.support.notes import Level, Note, Remedy, as_notes


def note_entries(notes: Iterable[str]) -> list[dict[str, Any]]:
    return [
        {"text": str(note), **vars(note), "remedies": [asdict(remedy) for remedy in note.remedies]}
        for note in as_notes(notes)
    ]


def read_notes(parent: Section, key: str = "notes") -> tuple[Note, ...]:
    return tuple(
        Note(
            section.text("text"),
            section.text("code", ""),
            cast(Level, section.choice("level", ("info", "check"), "info")),
            values=section.section("values").entries,
            column=section.text("column", ""),
            rows=section.wholes("rows"),
            remedies=map(_read_remedy, section.sections("remedies")),
        )
        for section in parent.sections(key)
    )


def _read_remedy(section: Section) -> Remedy:
    columns = section.section("columns")
    return Remedy(
        section.text("label"),
        section.section("reading").entries,
        section.section("steps").entries,
        {name: columns.section(name).entries for name in columns.entries},
        section.text("method", ""),
        section.section("settings").entries,
    )
