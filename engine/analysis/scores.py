"""The scores of one result. Every view and export reads them from here, so each has one value."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.analysis.structure import structure_warning
from engine.measures.agreement import Overlap, overlap
from engine.measures.cross_table import CrossTable, cross_table
from engine.measures.geometry import Geometry
from engine.measures.indexes import INDEXES, METHOD_SCORES
from engine.prepare.dataset import Dataset
from engine.results import Result
from engine.support.arrays import Floats, Ints
from engine.support.wording import counted, score_text

_KNOWN_GROUP_SCORES = (
    (
        "ari",
        "Adjusted Rand index (ARI)",
        "Agreement with the known group: 1 is perfect, and 0 is no better than chance.",
        Overlap.adjusted_rand,
    ),
    (
        "nmi",
        "Normalised mutual information (NMI)",
        "How much the clusters tell about the known group, from 0 (nothing) to 1 (everything).",
        Overlap.nmi,
    ),
    (
        "f_measure",
        "F-measure",
        "How well each known group is caught by its best cluster, from 0 to 1.",
        Overlap.f_measure,
    ),
    (
        "fowlkes_mallows",
        "Fowlkes-Mallows",
        "How often rows that belong together are put together, and only those, from 0 to 1.",
        Overlap.fowlkes_mallows,
    ),
    (
        "accuracy",
        "Accuracy",
        "The share of rows placed rightly when each cluster stands for one known group.",
        Overlap.accuracy,
    ),
)


@dataclass(frozen=True, eq=False)
class ScoreEntry:
    key: str
    label: str
    value: float | None
    reading: str
    """One line on how to read it."""
    group: Literal["known", "features", "method"]
    """What it is measured against: the known group, the features, or the method's own model."""
    sampled: bool = False

    @property
    def text(self) -> str:
        """As shown everywhere: "0.798", "0.798 (sampled)" or "not defined"."""
        return score_text(self.value) + (" (sampled)" if self.sampled else "")


@dataclass(frozen=True, eq=False, kw_only=True)
class Scores:
    entries: tuple[ScoreEntry, ...]
    """The known group's scores, if there is one, then the indexes, then the method's own."""
    values: Mapping[str, float | None]
    """By key. `ari`, `nmi` and their kin are always present: None without a known group."""
    silhouette_rows: Ints
    """The rows of the dataset that have a silhouette, rising: all but noise, a sample of those, or none."""
    silhouette_values: Floats
    """Their mean is `values["silhouette"]`."""
    cluster_silhouettes: Floats
    """The mean for each cluster; NaN for one that has none of `silhouette_rows`."""
    cross_table: CrossTable | None
    """Known groups (lines) x clusters (columns)."""
    structure_warning: str
    """Empty unless the data shows no real cluster structure."""
    notes: tuple[str, ...]
    """Sentences on noise, samples and undefined scores."""

    def entry(self, key: str) -> ScoreEntry | None:
        return next((entry for entry in self.entries if entry.key == key), None)


def evaluate(dataset: Dataset, result: Result, geometry: Geometry | None = None) -> Scores:
    geometry = geometry or Geometry(dataset.matrix, result.labels)
    cells = None
    if dataset.known is not None and (has_group := dataset.known >= 0).any():
        cells = overlap(dataset.known[has_group], result.labels[has_group])
    entries = [
        ScoreEntry(key, label, score(cells) if cells and geometry.count else None, reading, "known")
        for key, label, reading, score in _KNOWN_GROUP_SCORES
        if dataset.known is not None
    ]
    for index in INDEXES.values():
        value = index.value(geometry)
        sampled = value is not None and index.sampled(geometry)
        entries.append(ScoreEntry(index.key, index.label, value, index.reading, "features", sampled))
    for score in METHOD_SCORES.values():
        if score.key in result.statistics:
            entries.append(ScoreEntry(score.key, score.label, score.value(result), score.reading, "method"))
    values = dict.fromkeys(key for key, *_ in _KNOWN_GROUP_SCORES) | {e.key: e.value for e in entries}

    places, silhouettes = geometry.silhouettes if geometry.divided else (np.empty(0, np.int64), np.empty(0))
    rows = geometry.rows[places]
    labels, count = result.labels[rows], result.cluster_count
    sizes = np.bincount(labels, minlength=count)
    return Scores(
        entries=tuple(entries),
        values=values,
        silhouette_rows=rows,
        silhouette_values=silhouettes,
        cluster_silhouettes=np.bincount(labels, silhouettes, count) / np.where(sizes > 0, sizes, np.nan),
        cross_table=cross_table(cells) if cells else None,
        structure_warning=structure_warning(dataset.matrix, geometry),
        notes=tuple(_notes(result, geometry, cells)),
    )


def _notes(result: Result, geometry: Geometry, cells: Overlap | None) -> Iterator[str]:
    if not geometry.count:
        yield "Every row is noise, so no score is defined."
        return
    if geometry.count == 1:
        yield "With one cluster, the scores that compare clusters are not defined."
    elif geometry.count == geometry.row_count:
        yield "With one row in each cluster, the scores that compare clusters are not defined."
    if noise := geometry.noise:
        known = " Against the known group, noise counts as one more cluster." if cells else ""
        yield f"The silhouette and the other indexes leave out {counted(noise, 'row')} of noise.{known}"
    if cells and (missing := len(result.labels) - cells.total):
        yield f"The scores against the known group leave out {counted(missing, 'row')} without one."
    if geometry.divided and geometry.pairs_sampled:
        yield (
            f"The silhouette comes from a sample of {len(geometry.silhouettes[0]):,} of "
            f"{geometry.row_count:,} rows. Dunn's index is sampled too, which makes it read high."
        )
    if geometry.divided and result.settings.get("metric", "euclidean") != "euclidean":
        yield "Scores use Euclidean distance, whatever the method used, so that all runs can be compared."
