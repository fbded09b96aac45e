"""Trying a range of k, and recommending one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.algorithms.hierarchy.linkage_matrix import cut_tree
from engine.analysis.recommendation import Curve, best_k, recommend, shaped_k
from engine.analysis.structure import structure_of
from engine.declaration import Method, Settings
from engine.distances.space import Space
from engine.errors import InputError
from engine.jobs import report_progress
from engine.measures.agreement import adjusted_rand
from engine.measures.elbow import elbow_k
from engine.measures.geometry import Geometry
from engine.measures.indexes import INDEXES, METHOD_SCORES
from engine.methods import get_method
from engine.results import Result
from engine.running import measured_for, run_method, space_for
from engine.support.arrays import Floats, Ints, Labels
from engine.support.checks import distinct_rows
from engine.support.notes import Note, as_notes
from engine.support.sampling import sample_rows

__all__ = ["MOST_KS", "Curve", "Sweep", "sweep_k"]

MOST_KS = 200
SWEEP_ROWS = 3_000
_ROWS_PER_CLUSTER = 20
_RESAMPLES = 5
_RESAMPLE_SHARE = 0.8
_INDEX_CURVES = ("silhouette", "calinski_harabasz", "davies_bouldin")
_METHOD_CURVES = ("xie_beni", "bic")
_ELBOW_READING = "The sum of squared errors always falls as k grows. Look for the bend where it levels off."
_STABILITY_READING = (
    "How well the same clusters come back when a fifth of the rows is left out. 1 is always; above 0.8 is "
    "stable."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Sweep:
    ks: tuple[int, ...]
    """Rising. It ends early where the data has too few distinct rows."""
    curves: Mapping[str, Curve]
    """`elbow`, `silhouette`, `calinski_harabasz`, `davies_bouldin`, `stability`; `xie_beni` or `bic`."""
    recommended: int
    reason: str
    """Why, in a sentence or two."""
    at_edge: bool
    """Whether a better k may lie outside the range. A note says so too."""
    notes: tuple[Note, ...]
    """Sentences on the edge, on a sample, and on data without structure."""


def sweep_k(data: Floats | Space, method: str, settings: Settings, low: int = 2, high: int = 10) -> Sweep:
    """Run `method` with `settings` for each k from `low` to `high`. Reports progress and obeys Stop."""
    declared = get_method(method)
    settings = _settings_for_any_k(declared, settings, low, high)
    space = space_for(declared, data, settings)
    rows = sample_rows(len(space), max(SWEEP_ROWS, _ROWS_PER_CLUSTER * high), settings.get("seed", 0))
    sample = space.take(rows)
    most = min(distinct_rows(sample.points, high), len(rows) - 1)
    if most < max(low, 2):
        raise InputError(f"There are too few distinct rows to compare {max(low, 2):,} or more clusters.")
    ks = tuple(range(low, most + 1))

    trials = _Trials(space, declared, settings, ks)
    results = trials.run(rows, "Trying")
    geometries = [Geometry(measured_for(sample, result), result.labels) for result in results]
    errors = tuple(INDEXES["sse"].value(geometry) for geometry in geometries)
    curves = {"elbow": Curve("Elbow", errors, _ELBOW_READING, elbow_k(ks, errors))}
    for index in (INDEXES[key] for key in _INDEX_CURVES):
        values = tuple(index.value(geometry) for geometry in geometries)
        curves[index.key] = Curve(index.label, values, index.reading, best_k(ks, values, index.direction))
    values = _stability(trials, rows, [result.labels for result in results])
    curves["stability"] = Curve("Stability", values, _STABILITY_READING, best_k(ks, values, 1))
    for score in (METHOD_SCORES[key] for key in _METHOD_CURVES):
        if all(score.key in result.statistics for result in results):
            values = tuple(score.value(result) for result in results)
            curves[score.key] = Curve(score.label, values, score.reading, best_k(ks, values, score.direction))

    recommended, reason = recommend(ks, curves, shaped_k(ks, geometries))
    structure = structure_of(sample, results[ks.index(recommended)])
    edge = _edge_note(recommended, low, high)
    sampled = f"The curves come from a sample of {len(rows):,} of {len(space):,} rows."
    notes = (
        structure.sentence if structure.kind == "none" else "",
        Note(edge, "k_at_edge"),
        Note(f"The rows allow no more than {most:,} clusters to be compared." * (most < high), "few_rows"),
        Note(sampled * (len(rows) < len(space)), "sampled"),
    )
    return Sweep(
        ks=ks,
        curves=curves,
        recommended=recommended,
        reason=reason,
        at_edge=bool(edge),
        notes=as_notes(notes),
    )


def _settings_for_any_k(method: Method, given: Settings, low: int, high: int) -> dict[str, Any]:
    k = method.parameter("k")
    if k is None:
        raise InputError(f"{method.label} finds the number of clusters itself, so there is no k to suggest.")
    if not 0 < k.checked(high) - k.checked(low) < MOST_KS:
        raise InputError(f"The range must run upwards and hold 2 to {MOST_KS} values of k.")
    settings = method.checked({name: value for name, value in given.items() if name not in ("k", "height")})
    for parameter in method.parameters:
        if parameter.accepts_array and not isinstance(settings[parameter.name], str):
            settings[parameter.name] = parameter.default  # given centres suit one k only
    return settings


@dataclass(eq=False)
class _Trials:
    """Runs the method at every k on one set of rows after another."""

    space: Space
    method: Method
    settings: Settings
    ks: tuple[int, ...]
    rounds_done: int = 0

    def run(self, rows: Ints, doing: str) -> list[Result]:
        """Of the arrays, only labels are kept. The list ends at the most clusters that can be formed."""
        data, settings = self.space.take(rows), dict(self.settings)
        for parameter in self.method.parameters:
            if parameter.kind == "partitions" and settings[parameter.name] is not None:
                settings[parameter.name] = np.asarray(settings[parameter.name])[rows]
        most = distinct_rows(data.points, self.ks[-1])
        results: list[Result] = []
        tree = None
        for done, k in enumerate(k for k in reversed(self.ks) if k <= most):
            report_progress(f"{doing} k = {k}", (self.rounds_done + done / len(self.ks)) / (_RESAMPLES + 1))
            if tree is not None:
                results.append(Result(labels=_cut(tree, k), settings=tree.settings))
                continue
            result = run_method(data, self.method.name, {**settings, "k": k})
            results.append(
                Result(labels=result.labels, statistics=result.statistics, settings=result.settings)
            )
            if result.linkage is not None and not result.candidates:  # another k may pick another candidate
                tree = result
        self.rounds_done += 1
        return results[::-1]


def _cut(tree: Result, k: int) -> Labels:
    assert tree.linkage is not None
    labels = cut_tree(tree.linkage, tree.leaf_count, min(k, tree.leaf_count))
    return labels if tree.leaf_of_row is None else labels[tree.leaf_of_row]


def _stability(trials: _Trials, rows: Ints, partitions: list[Labels]) -> tuple[float | None, ...]:
    """For each k, the mean ARI between its partition and those found afresh on parts of the rows."""
    random = np.random.default_rng(trials.settings.get("seed", 0))
    agreements: list[list[float]] = [[] for _ in partitions]
    for _ in range(_RESAMPLES):
        kept = np.sort(random.permutation(len(rows))[: round(_RESAMPLE_SHARE * len(rows))])
        results = trials.run(rows[kept], "Checking the stability of")
        for found, labels, result in zip(agreements, partitions, results, strict=False):
            found.append(adjusted_rand(labels[kept], result.labels))
    return tuple(
        float(np.mean(found)) if found and k > 1 else None
        for k, found in zip(trials.ks, agreements, strict=True)
    )


def _edge_note(recommended: int, low: int, high: int) -> str:
    if recommended == high:
        return f"{high:,} is the largest k that was tried, so a larger one may be better. Widen the range."
    if recommended == low > 2:
        return f"{low:,} is the smallest k that was tried, so a smaller one may be better. Widen the range."
    if recommended == low == 2:
        return "2 is the smallest k that was tried. Scores often favour it, so look at the next peak too."
    return ""
