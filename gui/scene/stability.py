"""The table and the numbers of a run's bootstrap stability."""

from dataclasses import replace

import numpy as np
import polars as pl

from engine.analysis.run import Run
from engine.analysis.stability import DISSOLVED, STABLE, stability_of
from engine.support.wording import NOT_DEFINED
from gui.scene.grid import Grid, grid_of

_HEADINGS = ("Cluster", "Stability", "Reading", "Dissolved", "Firm rows")
_FIRM = 0.8


def with_stability(run: Run, options: object = None) -> Run | None:
    """The slow part of these views. One cluster always comes back, which says nothing."""
    if run.result.cluster_count < 2:
        return None
    stability_of(run)
    return run


def stability_grid(run: Run) -> Grid:
    found, labels = stability_of(run), run.result.labels
    sizes = np.bincount(labels + 1, minlength=len(found.jaccard) + 1)[1:]
    firm = np.bincount(labels + 1, found.firmness >= _FIRM, len(sizes) + 1)[1:] / np.maximum(sizes, 1)
    lines = [
        (
            run.cluster_name(label),
            NOT_DEFINED if np.isnan(index) else f"{index:.2f}",
            _reading(index),
            f"{found.dissolved[label]} of {found.resamples}",
            f"{firm[label]:.0%}",
        )
        for label, index in enumerate(found.jaccard.tolist())
    ]
    sample = f" of {found.rows:,} rows" * (found.rows < len(labels))
    note = (
        f"Stability is the mean overlap (Jaccard) with its match in {found.resamples} resamples{sample}. "
        f"A firm row stayed with its cluster in at least {_FIRM:.0%} of them."
    )
    return replace(grid_of(_HEADINGS, lines, 2), note=note)


def firmness_frame(run: Run) -> pl.DataFrame | None:
    if with_stability(run) is None:
        return None
    labels = run.result.labels
    names = pl.Series([run.cluster_name(label) for label in range(-1, run.result.cluster_count)])
    firmness = stability_of(run).firmness.round(6)
    return pl.DataFrame(
        {"Row": run.dataset.rows + 1, "Cluster": names.gather(labels + 1), "Firmness": firmness}
    )


def _reading(index: float) -> str:
    if np.isnan(index):
        return ""
    return (
        "Comes back" if index >= STABLE else "Its borders move" if index > DISSOLVED else "Does not come back"
    )
