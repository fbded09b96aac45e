"""Reading a saved run: the method's result, the edits made to it, and its clusters."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast, get_args

import numpy as np

from engine.algorithms.auto.structure import KINDS, Kind, Structure
from engine.analysis.edits import edited, read_edits
from engine.analysis.run import Cluster, Operation, Run, make_run
from engine.errors import InputError
from engine.prepare.dataset import Dataset
from engine.project.archive import ArchiveReader
from engine.project.results import read_result
from engine.recipe import checked_settings
from engine.support.documents import Section

_COLOUR = re.compile("|#[0-9a-fA-F]{6}")


def read_run(section: Section, archive: ArchiveReader, datasets: list[Dataset]) -> Run:
    dataset = datasets[section.whole("dataset", maximum=len(datasets) - 1)]
    edits, base = read_edits(section), section.section("unedited")
    clusters, operation = _clusters(base if edits else section), _operation(base if edits else section)
    result = read_result(
        section.section("result"), archive, dataset, len(dataset.rows), len(clusters), operation
    )
    run = make_run(dataset, result, usable_settings(result.method, section.section("given")))
    run = replace(run, clusters=clusters, operation=operation)
    for edit, entry in zip(edits, section.sections("edits"), strict=True):
        if edit.operation == "split":
            rows = int(np.isin(run.result.labels, edit.labels).sum())
            edit = replace(
                edit, result=read_result(entry.section("result"), archive, dataset, rows, rows, "run")
            )
        run = edited(run, edit)
    if len(clusters := _clusters(section)) != len(run.clusters):
        raise section.refusal("clusters", "one for each cluster that the edits leave")
    parent = section.text("parent") if section.has("parent") else None
    if section.has("structure"):  # testing it again would take longer than all the rest
        run.findings.structure = _structure(section.section("structure"))
    return replace(
        run, clusters=clusters, id=section.text("id"), parent=parent, operation=_operation(section)
    )


def _structure(section: Section) -> Structure:
    return Structure.worded(cast(Kind, section.choice("kind", KINDS)), section.text("text"))


def usable_settings(method: str, section: Section) -> dict[str, Any]:
    """A setting that this release would refuse is dropped: it is no reason to lose the work."""
    settings: dict[str, Any] = {}
    for key, value in section.entries.items():
        with suppress(InputError):
            settings |= checked_settings(method, {key: value})
    return settings


def _operation(section: Section) -> Operation:
    return cast(Operation, section.choice("operation", get_args(Operation)))


def _clusters(section: Section) -> tuple[Cluster, ...]:
    entries = section.sections("clusters")
    for entry in entries:
        if not _COLOUR.fullmatch(entry.text("colour")):
            raise entry.refusal("colour", "a colour like #1f77b4")
    return tuple(Cluster(entry.text("id"), entry.text("name"), entry.text("colour")) for entry in entries)
