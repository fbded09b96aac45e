"""Compiling, in another process, the kernels that a first run comes to last.

The run compiles from its beginning and this from its end, so that they meet in the middle.
"""

import gc
from collections.abc import Callable

import numpy as np

from engine.algorithms.hierarchy.linkage_matrix import cut_tree
from engine.algorithms.hierarchy.spanning import spanning_tree
from engine.algorithms.mixture.em import fit_mixture
from engine.algorithms.spectral.cut_weights import merged_groups
from engine.algorithms.spectral.graph import neighbour_graph, spectrum
from engine.analysis.run import make_run
from engine.distances.centres import centre_distances, cluster_means
from engine.prepare.choices import suggested
from engine.prepare.dataset import prepare
from engine.results import Result
from engine.tables.reading import read_pasted

_LABELS = np.arange(120, dtype=np.int32) % 3
_ROWS = np.random.default_rng(0).normal(size=(len(_LABELS), 4)) + 3 * _LABELS[:, None]


def _scores() -> None:
    table = read_pasted("\n".join("\t".join(f"{value:.2f}" for value in row) for row in _ROWS))
    run = make_run(prepare(table, suggested(table)), Result(labels=_LABELS), {})
    _ = run.scores, run.profiles, run.rules
    centre_distances(_ROWS, cluster_means(_ROWS, _LABELS, 3), _LABELS)


def _graphs() -> None:
    spectrum(graph := neighbour_graph(_ROWS, 10), 14, 0)
    merged_groups(graph, _LABELS)


def _trees() -> None:
    cut_tree(spanning_tree(_ROWS).genie(), len(_ROWS), 3)


def _mixture() -> None:
    fit_mixture(_ROWS, 3, covariance="full", start=_LABELS, max_iter=2)


LAST_FIRST: tuple[Callable[[], None], ...] = (_scores, _graphs, _trees, _mixture)

if __name__ == "__main__":
    gc.disable()
    for step in LAST_FIRST:
        step()
