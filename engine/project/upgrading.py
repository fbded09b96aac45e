"""The one step that turns an older project's index into today's. Nothing else knows the older form."""

from typing import Any

from engine.analysis.run import new_id
from engine.prepare.stored import upgrade_preparation
from engine.project.datasets import upgrade_dataset
from engine.support.documents import Section
from engine.tables.storing import upgrade_description

# Version 1 kept notes as bare sentences. These are how the ones that the program acts on began.
_CODES = {"These rows were assigned to the clusters of": "assigned", "Clusters (k) was set to": "chosen_k"}


def upgraded(index: Section) -> Section:
    if index.whole("version") > 1:
        return index
    return _changed(
        index,
        tables=[
            {**each.entries, "description": upgrade_description(dict(each.section("description").entries))}
            for each in index.sections("tables")
        ],
        preparation=upgrade_preparation(index.section("preparation")),
        datasets=[upgrade_dataset(each) for each in index.sections("datasets")],
        runs=[_run(each) for each in index.sections("runs")],
    )


def _run(run: Section) -> dict[str, Any]:
    names, colours, notes = run.texts("names"), run.texts("colours"), _notes(run.section("result"))
    if len(colours) != len(names):
        raise run.refusal("colours", "a colour like #1f77b4 for each cluster")
    return {
        **run.entries,
        "id": new_id(),
        "operation": "assign" if any(note["code"] == "assigned" for note in notes) else "run",
        "clusters": [
            {"id": new_id(), "name": name, "colour": colour}
            for name, colour in zip(names, colours, strict=True)
        ],
        "result": {**run.section("result").entries, "notes": notes},
    }


def _notes(parent: Section) -> list[dict[str, str]]:
    return [
        {"text": text, "code": next((code for start, code in _CODES.items() if text.startswith(start)), "")}
        for text in parent.texts("notes")
    ]


def _changed(section: Section, **entries: Any) -> Section:
    return Section({**section.entries, **entries}, section.place)
