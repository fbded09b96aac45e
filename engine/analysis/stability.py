"""How well a run's clusters come back when its rows are drawn again (Hennig, 2007)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.algorithms.spectral.graph import nearest_labels
from engine.errors import InputError
from engine.jobs import report_progress
from engine.methods import get_method
from engine.prepare.partitions import partition_columns, with_partitions
from engine.running import run_method
from engine.support.arrays import Floats, Ints, Labels
from engine.support.sampling import order_by_label, sample_runs

if TYPE_CHECKING:
    from engine.analysis.run import Run

RESAMPLES = 20
STABLE = 0.75
DISSOLVED = 0.5
"""Hennig's marks for a cluster's Jaccard index."""
_MOST_ROWS = 10_000
_LEAST_PER_CLUSTER = 50


@dataclass(frozen=True, eq=False)
class Stability:
    jaccard: Floats
    """For each cluster, its mean overlap with the most similar cluster of a resample, from 0 to 1."""
    dissolved: Ints
    """For each cluster, the resamples in which that overlap was a half or less."""
    firmness: Floats
    """For each row, the share of resamples in which it stayed with its cluster, or stayed noise."""
    resamples: int
    rows: int
    """How many rows the resamples were drawn from."""


def stability_of(run: "Run") -> Stability:
    """Runs the method again on each bootstrap resample, so it belongs in a job. The run keeps the answer."""
    if run.findings.stability is None:
        run.findings.stability = _resampled(run)
    return run.findings.stability


def _resampled(run: "Run") -> Stability:
    labels, k, settings = run.result.labels, run.result.cluster_count, _settings(run)
    pool = _pool(labels) if settings.get("k") else np.arange(len(labels))  # density needs all the rows
    overlaps, stayed, seen = [], np.zeros(len(labels)), np.zeros(len(labels))
    random, refusal = np.random.default_rng(0), None
    for place in range(RESAMPLES):
        report_progress(f"Resample {place + 1} of {RESAMPLES}", place / RESAMPLES)
        rows = np.sort(random.choice(pool, len(pool)))
        own = {name: np.asarray(settings[name])[rows] for name in partition_columns(run.given)}
        try:
            found = run_method(run.dataset.space.take(rows), run.result.method, settings | own).labels
        except InputError as error:  # such as too few distinct rows in this resample
            refusal = error
            continue
        rows, first = np.unique(rows, return_index=True)
        overlap, is_kept = _matched(labels[rows], found[first], k, bool(run.edits))
        overlaps.append(overlap)
        stayed[rows] += is_kept
        seen[rows] += 1
    if not overlaps:
        raise InputError(f"The rows cannot be resampled. {refusal}")
    firmness, known = stayed / np.maximum(seen, 1), np.flatnonzero(seen)
    vectors = run.dataset.space.vectors
    if len(unseen := np.flatnonzero(seen == 0)) and vectors.shape[1]:
        firmness[unseen] = firmness[nearest_labels(vectors[known], known.astype(np.int32), vectors[unseen])]
    counts = np.isfinite(overlaps).sum(axis=0)
    jaccard = np.nansum(overlaps, axis=0) / np.where(counts, counts, np.nan)
    return Stability(
        jaccard, (np.array(overlaps) <= DISSOLVED).sum(axis=0), firmness, len(overlaps), len(pool)
    )


def _settings(run: "Run") -> dict[str, Any]:
    """What the method chose for itself is held fixed, so that only the rows change."""
    base, method = run.base.result, get_method(run.result.method)
    settings = {name: value for name, value in base.settings.items() if method.parameter(name)}
    for note in run.base.notes:
        if note.code == "auto_choice":
            settings |= note.values
    is_cut_at_height = any(each.instead_of == "k" and settings.get(each.name) for each in method.parameters)
    if method.parameter("k") and not is_cut_at_height:
        settings["k"] = max(base.cluster_count, run.result.cluster_count)
    return settings | with_partitions(run.dataset, partition_columns(run.given))


def _pool(labels: Labels) -> Ints:
    """A sample of a large table in which small clusters still have enough rows to be found."""
    sizes = np.bincount(labels + 1)
    quotas = np.maximum(sizes * min(_MOST_ROWS, len(labels)) // len(labels), _LEAST_PER_CLUSTER)
    return np.sort(order_by_label(labels + 1)[sample_runs(sizes, quotas)])


def _matched(own: Labels, found: Labels, k: int, is_edited: bool) -> tuple[Floats, np.ndarray]:
    """Each cluster's best Jaccard index, NaN if it was not drawn, and the rows that are in that match."""
    from scipy.sparse import coo_array

    if is_edited and found.max() >= 0:  # a merged cluster comes back as its parts
        homes = coo_array((np.ones(len(own)), (found + 1, own + 1))).tocsr().argmax(axis=1).ravel() - 1
        found = np.where(found < 0, found, homes[found + 1])
    is_shared, width = (own >= 0) & (found >= 0), int(found.max()) + 2
    pairs, shared = np.unique(own[is_shared].astype(np.int64) * width + found[is_shared], return_counts=True)
    cluster, other = np.divmod(pairs, width)
    sizes, other_sizes = np.bincount(own + 1, minlength=k + 1)[1:], np.bincount(found + 1)[1:]
    indexes = shared / (sizes[cluster] + other_sizes[other] - shared)
    best, match = np.where(sizes > 0, 0.0, np.nan), np.append(np.full(k, -2), -1)
    rising = np.argsort(indexes, kind="stable")
    best[cluster[rising]], match[cluster[rising]] = indexes[rising], other[rising]
    return best, match[own] == found
