"""Changing a result by hand. Each edit makes a child run, in which the other clusters stay as they were."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, cast

import numpy as np

from engine.analysis.inheritance import as_shown, with_clusters
from engine.analysis.run import Cluster, Edit, Operation, Run, make_run
from engine.distances.space import Space
from engine.errors import InputError
from engine.methods import DEFAULT_METHOD, get_method
from engine.prepare.dataset import Dataset
from engine.results import NOISE, Result
from engine.running import run_method
from engine.support.arrays import Ints, Labels
from engine.support.documents import Section
from engine.support.notes import Note
from engine.support.wording import counted, listed

_OPERATIONS = ("merge", "split", "leave out")


def merge(run: Run, labels: Iterable[int]) -> Run:
    return edited(run, Edit("merge", tuple(sorted(set(labels)))))


def split(run: Run, label: int, k: int | None = None) -> Run:
    """Cluster the rows of one cluster further, as they are prepared; into `k` parts, if that is given."""
    return edited(run, Edit("split", (label,), k))


def leave_out(run: Run, label: int) -> Run:
    """`label` may be that of noise."""
    return edited(run, Edit("leave out", (label,)))


def replayed(base: Run, edits: Iterable[Edit]) -> Run:
    """A split is run anew only if it holds no result."""
    for edit in edits:
        base = edited(base, edit)
    return base


def edited(run: Run, edit: Edit) -> Run:
    _check(run, edit)
    if edit.operation == "split" and edit.result is None:
        edit = replace(edit, result=_clustered_further(run, edit))
    return _applied(run, replace(edit, sentence=edit.sentence or _sentence(run, edit)))


def carried_over(run: Run, assigned: Run, place: Callable[[Space, Result, Space], Result]) -> Run:
    """The edits of `run`, made to new rows that have been `assigned` to its base."""
    fitted, notes = run.base, assigned.result.notes
    for edit in run.edits:
        new_edit = edit
        if edit.result is not None and len(rows := _rows_of(assigned, edit)):
            space = fitted.dataset.space.take(_rows_of(fitted, edit))
            new_edit = replace(edit, result=place(space, edit.result, assigned.dataset.space.take(rows)))
        elif edit.result is not None:
            new_edit = replace(edit, result=Result(labels=np.empty(0, np.int32)))
        before, fitted = len(fitted.clusters), _applied(fitted, edit)
        assigned = _applied(assigned, new_edit, parts=len(fitted.clusters) - before + 1)
    result = replace(assigned.result, notes=(*notes, *assigned.result.notes))
    return replace(make_run(assigned.dataset, result, run.given, run, "assign"), clusters=run.clusters)


def edit_entries(edits: Iterable[Edit]) -> list[dict[str, Any]]:
    """For JSON, with clusters counted from 1 and noise as 0. A split's result is not among the entries."""
    return [
        {"operation": edit.operation, "clusters": [label + 1 for label in edit.labels], "k": edit.k}
        for edit in edits
    ]


def read_edits(parent: Section) -> tuple[Edit, ...]:
    return tuple(
        Edit(
            cast(Operation, section.choice("operation", _OPERATIONS)),
            tuple(sorted({number - 1 for number in section.wholes("clusters")})),
            section.whole("k", minimum=2) if section.has("k") else None,
            sentence=section.text("sentence", ""),
        )
        for section in parent.sections("edits")
    )


def _check(run: Run, edit: Edit) -> None:
    for label in edit.labels:
        if label == NOISE and edit.operation != "leave out":
            raise InputError("Noise can only be left out.")
        if not NOISE <= label < len(run.clusters):
            raise InputError(f"There is no cluster {label + 1}.")
    if edit.operation == "merge" and len(edit.labels) < 2:
        raise InputError("Choose at least two clusters to merge.")
    if edit.operation != "merge" and len(edit.labels) != 1:
        raise InputError("Choose one cluster.")
    if edit.result is not None and len(edit.result.labels) != len(_rows_of(run, edit)):
        raise InputError("The parts of a cluster do not match its rows.")


def _rows_of(run: Run, edit: Edit) -> Ints:
    return np.flatnonzero(np.isin(run.result.labels, edit.labels))


def _clustered_further(run: Run, edit: Edit) -> Result:
    """By the run's own method, unless that takes no k and so would find the same cluster again."""
    space, name = run.dataset.space.take(_rows_of(run, edit)), run.cluster_name(edit.labels[0])
    method = get_method(run.result.method)
    pickers = {key for candidate in run.base.result.candidates for key in candidate.settings}
    given = {
        parameter.name: value
        for parameter in method.parameters
        if np.isscalar(value := run.given.get(parameter.name))
        and parameter.name not in ("k", *pickers)
        and parameter.instead_of != "k"
    }
    if method.parameter("k") is None:
        method = get_method(DEFAULT_METHOD)
        given = {key: value for key, value in given.items() if method.parameter(key)}
    if len(space) < (edit.k or 2):
        raise InputError(f"{name} has only {counted(len(space), 'row')}, too few to divide.")
    for k in (edit.k, 2):
        try:
            result = run_method(space, method.name, given | {"k": k})
        except InputError as error:
            raise InputError(f"{name} cannot be clustered further. {error}") from None
        if result.cluster_count > 1:
            return result
    raise InputError(f"{name} cannot be clustered further: its rows are too alike.")


def _sentence(run: Run, edit: Edit) -> str:
    sizes = np.bincount(run.result.labels + 1, minlength=len(run.clusters) + 1)
    names = listed([f"{run.quoted_name(at)} ({counted(int(sizes[at + 1]), 'row')})" for at in edit.labels])
    if edit.operation == "merge":
        return f"{names} were then merged by hand."
    if edit.result is None:
        return f"{names} was then left out."
    method = get_method(edit.result.method).label
    return f"{names} was then divided into {edit.result.cluster_count:,} with the method “{method}”."


def _applied(run: Run, edit: Edit, parts: int = 0) -> Run:
    clusters = [as_shown(run, label) for label in range(len(run.clusters))]
    edits, dataset = (*run.edits, edit), run.dataset
    if edit.operation == "merge":
        result, clusters = _merged(run.result, clusters, edit.labels)
    elif edit.result is None:
        dataset, result, clusters = _without(run, clusters, edit.labels[0])
    else:
        result, clusters = _divided(run, clusters, edit, parts or edit.result.cluster_count)
    result = replace(result, notes=tuple(Note(each.sentence, "edit") for each in edits))
    child = replace(make_run(dataset, result, run.given, run, edit.operation), edits=edits, unedited=run.base)
    return with_clusters(child, clusters)


def _relabelled(result: Result, labels: Labels, rows: Ints | slice = slice(None)) -> Result:
    """What still holds of `result`. Its centres, tree and model describe other clusters, and go."""
    return Result(
        labels=labels,
        core=None if result.core is None else result.core[rows],
        unusual=None if result.unusual is None else result.unusual[rows],
        method=result.method,
        settings=result.settings,
    )


def _renumbering(cluster_count: int, gone: Sequence[int]) -> Labels:
    """Each label's new one, with that of noise last."""
    stays = ~np.isin(np.arange(cluster_count), gone)
    return np.append(np.cumsum(stays) - 1, NOISE).astype(np.int32)


def _merged(result: Result, clusters: list[Cluster], labels: tuple[int, ...]) -> tuple[Result, list[Cluster]]:
    first, *others = labels
    numbers = _renumbering(len(clusters), others)
    numbers[others] = first
    merged = _relabelled(result, numbers[result.labels])
    if result.memberships is not None:
        memberships = np.delete(result.memberships, others, axis=1)
        memberships[:, first] = result.memberships[:, labels].sum(axis=1).clip(max=1)
        own = memberships[np.arange(len(memberships)), merged.labels]
        merged = replace(merged, memberships=memberships, confidence=np.where(merged.labels == NOISE, 0, own))
    name = next((clusters[label].name for label in labels if clusters[label].name), "")
    clusters[first] = Cluster(name=name, colour=clusters[first].colour)
    return merged, [cluster for label, cluster in enumerate(clusters) if label not in others]


def _divided(run: Run, clusters: list[Cluster], edit: Edit, parts: int) -> tuple[Result, list[Cluster]]:
    """The largest part takes the cluster's number and colour, and the rest come last."""
    assert edit.result is not None
    label, labels = edit.labels[0], run.result.labels.copy()
    numbers = np.array([label, *range(len(clusters), len(clusters) + parts - 1), NOISE])
    labels[_rows_of(run, edit)] = numbers[edit.result.labels]
    whole = clusters[label]
    names = (name for number in count(1) if (name := f"{whole.name} {number}") not in run.names)
    pieces = [Cluster(name=whole.name and next(names)) for _ in range(parts)]
    clusters[label] = replace(pieces[0], colour=whole.colour)
    return _relabelled(run.result, labels), [*clusters, *pieces[1:]]


def _without(run: Run, clusters: list[Cluster], label: int) -> tuple[Dataset, Result, list[Cluster]]:
    gone = run.result.labels == label
    if gone.all():
        raise InputError(f"Every row is in {run.cluster_name(label)}, so leaving it out would leave none.")
    rows = np.flatnonzero(~gone)
    result = _relabelled(run.result, _renumbering(len(clusters), [label])[run.result.labels[rows]], rows)
    dataset = run.dataset.without(np.flatnonzero(gone), f"in {run.cluster_name(label)}")
    return dataset, result, [cluster for at, cluster in enumerate(clusters) if at != label]
