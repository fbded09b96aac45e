"""A saved experiment: its plan, its tables, and the trials that are done. It needs no other file."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.analysis.experiments.plan import MOST_TRIALS, Plan, Source, Trial, checked_entrant
from engine.analysis.experiments.trials import Outcome
from engine.methods import METHOD_NAMES
from engine.prepare.stored import preparation_entries, read_preparation
from engine.project.archive import ArchiveReader, ArchiveWriter
from engine.project.loading import opened_archive, read_table_entry
from engine.project.saving import table_entries
from engine.support.documents import Section, document_bytes, read_document
from engine.support.version import VERSION
from engine.support.writing import atomic_write

EXPERIMENT_SUFFIX = ".cexperiment"
FORMAT_VERSION = 1
_INDEX_NAME = "experiment.json"
_LARGEST_INDEX = 400 * 10**6


def save_experiment(path: Path | str, plan: Plan, outcomes: Mapping[Trial, Outcome]) -> None:
    with atomic_write(path) as temporary:
        archive = ArchiveWriter()
        trials = dict.fromkeys(cell.trial for cell in plan.cells if cell.trial in outcomes)
        entries = {
            "saved_by": VERSION,
            **vars(replace(plan)),  # a copy, which has only the fields
            "sources": [
                {
                    **table_entries(source.table, number, archive),
                    "name": source.name,
                    "groups": source.groups,
                    "summary": source.description,
                    "preparation": preparation_entries(source.preparation),
                }
                for number, source in enumerate(plan.sources)
            ],
            "entrants": [vars(entrant) for entrant in plan.entrants],
            "trials": [_trial_entries(trial, outcomes[trial]) for trial in trials],
        }
        archive.add_bytes(_INDEX_NAME, document_bytes("experiment", FORMAT_VERSION, entries, _LARGEST_INDEX))
        archive.write(temporary)


def load_experiment(path: Path | str) -> tuple[Plan, dict[Trial, Outcome]]:
    with opened_archive(path) as archive:
        index = read_document(archive.read_bytes(_INDEX_NAME, _LARGEST_INDEX), "experiment", FORMAT_VERSION)
        plan = Plan(
            tuple(_read_source(entry, archive) for entry in index.sections("sources")),
            tuple(
                checked_entrant(entry.choice("method", METHOD_NAMES), entry.section("settings").entries)
                for entry in index.sections("entrants")
            ),
            index.whole("repeats", 1, MOST_TRIALS),
            known_k=index.flag("known_k"),
            same_members=index.flag("same_members"),
        )
        if (
            (varied := index.text("varied", ""))
            and isinstance(values := index.entries.get("values"), list)
            and values
        ):
            plan = replace(plan, varied=varied, values=plan.checked_values(varied, values))
        return plan, dict(map(_read_trial, index.sections("trials")))


def _trial_entries(trial: Trial, outcome: Outcome) -> dict[str, Any]:
    damage = trial.damage and {"kind": trial.damage[0], "share": trial.damage[1]}
    run = {"data": trial.data, "method": trial.method, "settings": trial.settings, "seed": trial.seed}
    return {**run, "damage": damage, **vars(outcome)}


def _read_source(entry: Section, archive: ArchiveReader) -> Source:
    table = read_table_entry(entry, archive)
    groups = entry.whole("groups", 1) if entry.has("groups") else None
    return Source(
        entry.text("name"),
        table,
        read_preparation(entry.section("preparation"), table),
        groups,
        entry.text("summary", ""),
    )


def _read_trial(entry: Section) -> tuple[Trial, Outcome]:
    def scores(key: str) -> dict[str, float]:
        section = entry.section(key)
        return {name: section.number(name) for name in section.entries if section.has(name)}

    damage = entry.section("damage")
    trial = Trial(
        entry.text("data"),
        entry.text("method"),
        json.dumps(entry.section("settings").entries, sort_keys=True),
        entry.whole("seed"),
        (damage.text("kind"), damage.number("share")) if entry.has("damage") else None,
    )
    return trial, Outcome(
        k=entry.whole("k") if entry.has("k") else None,
        scores=dict.fromkeys(entry.section("scores").entries) | scores("scores"),
        seconds=entry.number("seconds") if entry.has("seconds") else None,
        members_mean=scores("members_mean"),
        members_best=scores("members_best"),
        error=entry.text("error", ""),
    )
