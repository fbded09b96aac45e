"""Running a method: the one path that the window, the command line and Python callers share."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.declaration import Method, Settings
from engine.distances.space import Space, as_space
from engine.errors import InputError
from engine.jobs import report_progress
from engine.methods import get_method
from engine.methods.parameters import METRIC, coordinate_notes, metric_notes, suggested, with_coordinates
from engine.results import NOISE, Frame, Result
from engine.support.arrays import Floats, Ints
from engine.support.checks import checked_matrix, require_distinct_rows
from engine.support.chosen import is_about_k
from engine.support.generators import outcome
from engine.support.labels import by_falling_size
from engine.support.memory import require_memory
from engine.support.notes import Note, as_notes
from engine.support.threads import map_chunks, serial_blas, take_rows

_VALUES_PER_TASK = 2**18


def run_method(
    data: ArrayLike | Space | None,
    name: str,
    given: Settings,
    watch: Callable[[Frame], None] | None = None,
    *,
    reporting: bool = False,
) -> Result:
    """Each frame is handed to `watch`. With `reporting`, the frames are the progress of the job.

    `data` may be None for an ensemble that is given `members`.
    """

    def show(frame: Frame) -> None:
        if reporting:
            report_progress(frame.message, frame.progress)
        if watch is not None:
            watch(frame)

    method = get_method(name)
    settings = method.checked(given)
    with serial_blas():
        is_automatic = settings.get("metric") is None
        space = space_for(method, data, settings)
        notes = metric_notes(space, is_automatic) if "metric" in settings else coordinate_notes(method, space)
        if settings.get("k") and space.vectors.shape[1] and settings.get("members") is None:
            require_distinct_rows(space.vectors, settings["k"])
        rows = space if method.needs == "space" else space.vectors
        notes += _fill_suggestions(method, rows, settings)
        needed = method.memory(len(space), space.vectors.shape[1], settings)
        require_memory(needed, method.label, method.lighter)
        run = method.watched if watch and method.watched else method.run
        result = outcome(run(rows, **settings), show)
    used = {key: value for key, value in settings.items() if value is None or np.isscalar(value)}
    return _finished(
        replace(result, method=name, settings={**used, **result.settings}, notes=(*notes, *result.notes))
    )


def recut(result: Result, data: ArrayLike | Space | None, k: int) -> Result:
    """The result of cutting the same tree into `k` clusters, without a rerun."""
    from engine.algorithms.hierarchy.linkage_matrix import (
        cut_tree,  # importing the engine should not load the compiler
    )

    if result.linkage is None:
        raise InputError("This result has no tree to cut.")
    if not 1 <= k <= result.leaf_count:
        raise InputError(f"This tree can be cut into 1 to {result.leaf_count:,} clusters, not {k:,}.")
    labels = cut_tree(result.linkage, result.leaf_count, k)
    if result.leaf_of_row is not None:
        labels = labels[result.leaf_of_row]
    settings = {**result.settings, "k": k} | ({"height": None} if "height" in result.settings else {})
    notes = tuple(note for note in as_notes(result.notes) if not is_about_k(note))
    plain = replace(
        result,
        labels=labels,
        centers=None,
        memberships=None,
        confidence=None,
        settings=settings,
        notes=notes,
        verdict="",
    )
    after_cut = get_method(result.method).after_cut
    if after_cut is None:
        return _finished(plain)
    data = data.vectors if isinstance(data, Space) else data
    return _finished(
        after_cut(plain, labels, np.empty((len(labels), 0)) if data is None else checked_matrix(data))
    )


def space_for(method: Method, data: ArrayLike | Space | None, settings: dict[str, Any]) -> Space:
    """The rows as `method` measures them. An automatic distance is filled in among the checked `settings`."""
    space = _checked_space(data, settings, method.takes_float32)
    if (metric := method.parameter("metric")) is not None:
        if settings["metric"] is None and metric.suggest is not None:
            settings["metric"] = metric.suggest(space, settings)
        space = space.with_metric(settings["metric"])
        settings["metric"] = space.metric
    elif "metric" in settings:
        space = with_coordinates(method, space, METRIC.checked(settings.pop("metric")))
    return space


def measured_for(space: Space, result: Result) -> Space:
    """The rows under the distance that `result` was found with."""
    return as_space(space, None if space.lines is not None else result.settings.get("metric"))


def _checked_space(data: ArrayLike | Space | None, settings: Settings, keep_float32: bool) -> Space:
    if not isinstance(data, Space):
        return _featureless(settings) if data is None else Space(checked_matrix(data, keep_float32))
    if not data.vectors.shape[1]:
        return _featureless(settings)
    vectors = checked_matrix(data.vectors, keep_float32)
    return data if vectors is data.vectors else replace(data, vectors=vectors)


def _featureless(settings: Settings) -> Space:
    """Rows without columns, for an ensemble of the caller's own partitions."""
    members = settings.get("members")
    if not hasattr(members, "__len__") or members is None:
        raise InputError("There is no data to cluster. Only an ensemble that is given members needs none.")
    return Space(np.empty((len(members), 0)))


def _fill_suggestions(method: Method, rows: Floats | Space, settings: dict[str, Any]) -> list[Note]:
    notes = []
    for parameter in method.parameters:
        if settings[parameter.name] is None and parameter.suggest is not None:
            value = settings[parameter.name] = parameter.suggest(rows, settings)
            if value is not None:
                notes += suggested(parameter, value)
    return notes


def _finished(result: Result) -> Result:
    """Number the clusters by falling size, then by first row, and fill in the confidence."""
    labels = np.asarray(result.labels, np.int32)
    slots = max(
        int(labels.max()) + 1,
        0 if result.centers is None else len(result.centers),
        0 if result.memberships is None else result.memberships.shape[1],
    )
    order = by_falling_size(labels, slots)
    rank = np.full(slots + 1, NOISE, np.int32)  # noise, as index -1, finds itself at the end
    rank[order] = np.arange(slots)
    labels = take_rows(rank, labels)
    memberships, confidence = result.memberships, result.confidence
    if memberships is not None and (order != np.arange(slots)).any():
        memberships = _with_columns_in(order, memberships)
    if confidence is None and memberships is not None and slots:
        own = take_rows(memberships.ravel(), np.arange(0, memberships.size, slots) + np.maximum(labels, 0))
        confidence = np.where(labels == NOISE, 0.0, own)
    centers = None if result.centers is None else result.centers[order]
    return replace(result, labels=labels, centers=centers, memberships=memberships, confidence=confidence)


def _with_columns_in(order: Ints, memberships: Floats) -> Floats:
    ordered = np.empty(memberships.shape, memberships.dtype)

    def copy(start: int, stop: int) -> None:
        memberships[start:stop].take(order, 1, ordered[start:stop], "clip")

    map_chunks(copy, len(memberships), _VALUES_PER_TASK // len(order))
    return ordered
