"""A contingency table small enough to show."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.measures.agreement import Overlap
from engine.support.arrays import Array, Ints

LONGEST_SIDE = 250
OTHERS = -3
"""The label of the line or column that pools the smallest groups when there are too many."""


@dataclass(frozen=True, eq=False)
class CrossTable:
    """Only groups that hold rows appear. Noise (-1) and then OTHERS come after the rest."""

    counts: Ints
    """Lines x columns."""
    line_labels: Ints
    column_labels: Ints

    def line_names(self, name_of: Callable[[int], str]) -> tuple[str, ...]:
        """`name_of` is a run's `cluster_name`, or `dataset.known_names.__getitem__`."""
        return _names(self.line_labels, name_of)

    def column_names(self, name_of: Callable[[int], str]) -> tuple[str, ...]:
        return _names(self.column_labels, name_of)


def cross_table(cells: Overlap) -> CrossTable:
    line_labels, lines = _side(cells.first_labels, cells.first_sizes)
    column_labels, columns = _side(cells.second_labels, cells.second_sizes)
    counts = np.zeros((len(line_labels), len(column_labels)), np.int64)
    np.add.at(counts, (lines[cells.first], columns[cells.second]), cells.counts)
    return CrossTable(counts, line_labels, column_labels)


def _side(labels: Array, sizes: Ints) -> tuple[Ints, Ints]:
    """The labels to show, and where each of `labels` goes among them."""
    kept = np.lexsort((-sizes, labels >= 0))[:LONGEST_SIDE]
    kept = kept[np.lexsort((labels[kept], labels[kept] < 0))]
    places = np.full(len(labels), len(kept))
    places[kept] = np.arange(len(kept))
    shown = labels[kept].astype(np.int64)
    return (np.append(shown, OTHERS) if len(kept) < len(labels) else shown), places


def _names(labels: Ints, name_of: Callable[[int], str]) -> tuple[str, ...]:
    return tuple("All others" if label == OTHERS else name_of(label) for label in labels.tolist())
