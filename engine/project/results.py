"""Reading a saved result, with every part checked against the rows that it describes."""

from typing import Any

import numpy as np

from engine.analysis.run import Operation
from engine.declaration import Method
from engine.methods import METHOD_NAMES, get_method
from engine.prepare.dataset import Dataset
from engine.project.archive import ArchiveReader
from engine.project.arrays import FINITE, SHARES, Arrays, is_tree
from engine.results import NOISE, Candidate, Ensemble, Result
from engine.support.documents import Section
from engine.support.stored_notes import read_notes

_WITHOUT_DEFAULT = ("epsilon", "m", "covariance")
"""Settings that a run finds for itself, and without which its result cannot be told or applied."""


def read_result(
    section: Section, archive: ArchiveReader, dataset: Dataset, rows: int, clusters: int, operation: Operation
) -> Result:
    """For `rows` of the dataset's rows: all of them, or those of a cluster that was split."""
    columns = dataset.matrix.shape[1]
    arrays = Arrays(section, archive)
    method = get_method(section.choice("method", METHOD_NAMES))
    statistics, model = section.section("statistics"), section.section("model")
    result = Result(
        labels=arrays.required("labels", np.int32, (rows,), (NOISE, clusters - 1)),
        centers=arrays.optional("centers", np.float64, (None, columns), FINITE),
        memberships=arrays.optional("memberships", np.floating, (rows, None), SHARES),
        confidence=arrays.optional("confidence", np.floating, (rows,), SHARES),
        linkage=arrays.optional("linkage", np.float64, (None, 4)),
        leaf_of_row=arrays.optional("leaf_of_row", np.integer, (rows,), (0, rows - 1)),
        core=arrays.optional("core", np.bool_, (rows,)),
        unusual=arrays.optional("unusual", np.bool_, (rows,)),
        ensemble=_read_ensemble(section.section("ensemble"), archive, rows)
        if section.has("ensemble")
        else None,
        candidates=tuple(_read_candidate(entry, method) for entry in section.sections("candidates")),
        verdict=section.text("verdict", ""),
        notes=read_notes(section),
        statistics={key: statistics.number(key) for key in statistics.entries},
        model={key: archive.read_array(model.text(key)) for key in model.entries},
        method=method.name,
        settings=_with_defaults(_read_used_settings(section.section("settings"), method), method, dataset),
    )
    if operation in ("run", "cut") and (fault := method.fault_in(result, rows, columns)):
        arrays.check(fault, False, "is missing, or does not fit these rows")
    for name in filter(method.parameter, _WITHOUT_DEFAULT):
        arrays.check(f"settings.{name}", result.settings.get(name) is not None, "is missing")
    if result.centers is not None:
        arrays.check("centers", len(result.centers) >= result.cluster_count, "lacks a cluster")
    if result.memberships is not None:
        arrays.check("memberships", result.memberships.shape[1] >= result.cluster_count, "lacks a cluster")
    if result.linkage is not None:
        whole = len(result.linkage) == result.leaf_count - 1 and is_tree(result.linkage)
        arrays.check("linkage", whole, "is not a tree of these rows")
    return result


def _read_ensemble(section: Section, archive: ArchiveReader, rows: int) -> Ensemble:
    arrays = Arrays(section, archive)
    names = section.texts("member_names")
    members = arrays.required("members", np.integer, (len(names), rows), (0, rows - 1))
    clusters = int(members.max(axis=1).sum()) + len(names)
    ensemble = Ensemble(
        members=members,
        member_names=names,
        quality=arrays.optional("quality", np.floating, (len(names),)),
        diversity=arrays.optional("diversity", np.floating, (len(names),)),
        kept=arrays.optional("kept", np.bool_, (len(names),)),
        cluster_weights=arrays.optional("cluster_weights", np.floating, (clusters,)),
        cluster_kept=arrays.optional("cluster_kept", np.bool_, (clusters,)),
        weight_name=section.text("weight_name"),
        coassociation=arrays.optional("coassociation", np.floating, (None, None), SHARES),
        lifetimes=arrays.optional("lifetimes", np.floating, (None,)),
    )
    if ensemble.coassociation is not None:
        arrays.check("coassociation", len(set(ensemble.coassociation.shape)) == 1, "is not square")
    return ensemble


def _read_candidate(section: Section, method: Method) -> Candidate:
    criteria = section.section("criteria")
    return Candidate(
        name=section.text("name"),
        clusters=section.whole("clusters"),
        criteria={key: criteria.number(key) if criteria.has(key) else None for key in criteria.entries},
        settings=_read_used_settings(section.section("settings"), method),
        chosen=section.flag("chosen"),
    )


def _read_used_settings(section: Section, method: Method) -> dict[str, Any]:
    """A record of the past, so only types and choices are checked: today's limits may differ."""
    settings = dict(section.entries)
    for key, value in settings.items():
        parameter = method.parameter(key)
        if value is None:
            continue
        if parameter is not None and parameter.kind == "int":
            settings[key] = section.whole(key)
        elif parameter is not None and parameter.kind == "float":
            settings[key] = section.number(key)
        elif parameter is not None and parameter.kind == "choice":
            settings[key] = section.choice(key, tuple(parameter.choices))
        elif isinstance(value, list | dict):
            raise section.refusal(key, "a single value")
    return settings


def _with_defaults(settings: dict[str, Any], method: Method, dataset: Dataset) -> dict[str, Any]:
    """A later release may have a setting that the run never had."""
    defaults = {p.name: p.default for p in method.parameters if not (p.unset or p.accepts_array)}
    if method.parameter("metric"):
        defaults["metric"] = "precomputed" if dataset.preparation.matrix else "euclidean"
    return settings | {name: value for name, value in defaults.items() if settings.get(name) is None}
