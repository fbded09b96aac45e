"""The two tables of a latent class analysis: the fit of each k, and what each class answers."""

import numpy as np
import polars as pl

from engine.analysis.run import Run
from engine.distances.columns import TypedColumns, plain_columns
from engine.support.arrays import Floats
from engine.support.threads import map_tasks

_FEWER, _MORE = 6, 2
"""A k that the user set is compared with this many below and above it."""


def has_classes(run: Run) -> bool:
    return "fits" in run.result.model and len(run.result.model["sums"].T) == run.result.cluster_count


def fit_frame(run: Run) -> pl.DataFrame | None:
    """A line for each k. Where the user set k, its neighbours are fitted here, which takes some time."""
    if not has_classes(run):
        return None
    from engine.algorithms.mixture.latent import COMPARED_PATTERNS, fit_latent
    from engine.algorithms.mixture.latent_coding import coded
    from engine.algorithms.mixture.latent_model import FIT_HEADINGS

    fits, settings = run.result.model["fits"], run.result.settings
    if len(fits) == 1:
        k, rows = int(fits[0, 0]), coded(_columns(run)).sample(COMPARED_PATTERNS)
        options = {
            "starts": settings["restarts"],
            **{key: settings[key] for key in ("seed", "tol", "max_iter")},
        }
        counts = range(max(1, k - _FEWER), min(k + _MORE, len(rows.counts)) + 1)
        fits = np.array(map_tasks(lambda count: fit_latent(rows, count, **options).figures, counts))
    frame = pl.DataFrame(fits.round(6), schema=FIT_HEADINGS, orient="row").fill_nan(None)
    return frame.cast({"Classes": pl.Int64, "Parameters": pl.Int64, "Rows": pl.Int64})


def answer_frame(run: Run) -> pl.DataFrame | None:
    """Each class's size, its probability of each answer, and its typical value of each number.

    `Figure` says which a line holds: share, probability, mean, median or standard deviation.
    """
    if not has_classes(run):
        return None
    from engine.algorithms.mixture import latent_coding as families
    from engine.algorithms.mixture.latent_model import read_model

    (coding, sums), columns = read_model(run.result.model), _columns(run)
    sizes = sums[families.EVERY_ROW]
    lines: list[tuple[str, str, str, Floats]] = [("Class size", "", "share", sizes / sizes.sum())]
    for column, (name, family) in enumerate(zip(columns.names, coding.family, strict=False)):
        slots, levels = slice(*coding.first[column : column + 2]), columns.levels[column]
        if coding.is_answered[column]:
            chances = sums[slots] / np.maximum(sums[slots].sum(axis=0), 1e-300)
            for answer, chance in zip(coding.answer[slots], chances, strict=True):
                text = levels[int(answer)] if 0 <= answer < len(levels) else f"{answer:g}"
                lines.append((name, text, "probability", chance))
            continue
        mean, square = sums[slots][1:] / np.maximum(sums[slots][0], 1e-300)
        typical = "median" if family == families.AMOUNT else "mean"
        lines.append((name, "", typical, families.in_own_units(coding, column, mean)))
        if family == families.NUMBER:
            spread = np.sqrt(np.maximum(square - mean**2, 0)) * coding.scale[column]
            lines.append((name, "", "standard deviation", spread))
    *texts, values = zip(*lines, strict=True)
    frame = dict(zip(("Column", "Answer", "Figure"), map(pl.Series, texts), strict=True))
    for label, figures in enumerate(np.array(values).T):
        name = run.cluster_name(label)
        frame[f"{name} ({label + 1})" if name in frame else name] = pl.Series(figures.round(6))
    return pl.DataFrame(frame)


def _columns(run: Run) -> TypedColumns:
    return run.dataset.space.columns or plain_columns(run.dataset.matrix)
