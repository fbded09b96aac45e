"""The scores of one result. Every view and export reads them from here, so each has one value."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.analysis.own_values import own_view
from engine.measures.agreement import Overlap, overlap
from engine.measures.cross_table import CrossTable, cross_table
from engine.measures.geometry import Geometry
from engine.measures.indexes import INDEXES, METHOD_SCORES
from engine.methods import get_method
from engine.methods.parameters import distance_name
from engine.prepare.dataset import Dataset
from engine.results import Result
from engine.running import measured_for
from engine.support.arrays import Floats, Ints
from engine.support.notes import Note, as_notes
from engine.support.sampling import sample_rows
from engine.support.wording import counted, score_text

_OWN_VIEW_ROWS = 2_000
_MOST_STRAY_ROWS = 10
_STRAY_SHARE = 0.02
"""Of the size of an average cluster."""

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
    notes: tuple[Note, ...]
    """Sentences on noise, samples and undefined scores."""

    def entry(self, key: str) -> ScoreEntry | None:
        return next((entry for entry in self.entries if entry.key == key), None)


def evaluate(dataset: Dataset, result: Result, geometry: Geometry | None = None) -> Scores:
    space = measured_for(dataset.space, result)
    if geometry is None or geometry.space.metric != space.metric:
        geometry = Geometry(space, result.labels)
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
    entries += _own_silhouette(dataset, result) if geometry.divided else []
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
        notes=(*_notes(result, geometry, cells), *_stray_notes(dataset, result, geometry)),
    )


def _own_silhouette(dataset: Dataset, result: Result) -> list[ScoreEntry]:
    rows = sample_rows(len(result.labels), _OWN_VIEW_ROWS)
    if (seen := own_view(dataset.space.take(rows), result)) is None:
        return []
    value = INDEXES["silhouette"].value(Geometry(seen, result.labels[rows]))
    label = f"Silhouette, as {get_method(result.method).label} saw the rows"
    reading = "In the view that it chose. The other scores take the features as prepared."
    return [ScoreEntry("own_silhouette", label, value, reading, "method", len(rows) < len(result.labels))]


def _notes(result: Result, geometry: Geometry, cells: Overlap | None) -> Iterator[Note]:
    if not geometry.count:
        yield Note("Every row is noise, so no score is defined.", "undefined_scores")
        return
    if geometry.count in (1, geometry.row_count):
        what = "one cluster" if geometry.count == 1 else "one row in each cluster"
        yield Note(f"With {what}, the scores that compare clusters are not defined.", "undefined_scores")
    if noise := geometry.noise:
        known = " Against the known group, noise counts as one more cluster." if cells else ""
        text = f"The silhouette and the other indexes leave out {counted(noise, 'row')} of noise.{known}"
        yield Note(text, "scores_without_noise", values={"rows": noise})
    if cells and (missing := len(result.labels) - cells.total):
        text = f"The scores against the known group leave out {counted(missing, 'row')} without one."
        yield Note(text, "scores_without_group", values={"rows": missing})
    if geometry.divided and geometry.pairs_sampled:
        text = (
            f"The silhouette comes from a sample of {len(geometry.silhouettes[0]):,} of "
            f"{geometry.row_count:,} rows. Dunn's index is sampled too, which makes it read high."
        )
        yield Note(text, "sampled_scores")
    if geometry.divided and geometry.space.metric != "euclidean":
        text = (
            f"The silhouette and Dunn's index use {distance_name(geometry.space.metric)}. The indexes that "
            "need centres use Euclidean distances between the rows' coordinates."
        )
        yield Note(text, "scored_by", values={"metric": geometry.space.metric})


def _stray_notes(dataset: Dataset, result: Result, geometry: Geometry) -> Iterator[Note]:
    """On clusters that hold one row, or a few among very many."""
    if not geometry.divided or any(note.code == "assigned" for note in as_notes(result.notes)):
        return
    most = min(_MOST_STRAY_ROWS, max(1, int(_STRAY_SHARE * geometry.row_count / geometry.count)))
    stray = geometry.clusters[geometry.sizes <= most]
    if not len(stray):
        return
    rows = dataset.rows[np.isin(result.labels, stray)]
    if len(stray) == 1:
        subject = f"Cluster {stray[0] + 1} holds only {counted(len(rows), 'row')}"
    else:
        subject = f"{len(stray):,} clusters hold only {counted(len(rows), 'row')} between them"
    text = (
        f"{subject}. That is more likely an unusual case than a group, and it can flatter the scores. "
        "Look at such rows, and leave them out if they do not belong."
    )
    yield Note(text, "stray_cluster", "check", values={"clusters": (stray + 1).tolist()}, rows=rows)
