"""The tables of a latent class analysis, as they are shown."""

from dataclasses import replace

import numpy as np
import polars as pl

from engine.analysis.latent_numbers import answer_frame, fit_frame
from engine.analysis.run import Run
from engine.support.wording import number_text, percent_text
from gui.scene.grid import Grid, grid_of

_STANDS_OUT = 0.2


def fits_of(run: Run, options: object = None) -> pl.DataFrame | None:
    return fit_frame(run)


def fit_grid(fits: pl.DataFrame) -> Grid:
    lines = [
        (
            str(k),
            f"{likelihood:,.2f}",
            f"{parameters:,}",
            f"{aic:,.1f}",
            f"{bic:,.1f}",
            "" if entropy is None else f"{entropy:.3f}",
            percent_text(smallest),
        )
        for k, likelihood, parameters, aic, bic, entropy, smallest, _ in fits.iter_rows()
    ]
    note = (
        f"Fitted to {fits['Rows'][0]:,} rows. The marked line has the lowest BIC. Entropy is near 1 where "
        "rows belong plainly to one class."
    )
    return replace(grid_of(fits.columns[:-1], lines), note=note, marked_line=fits["BIC"].arg_min())


def answer_grid(run: Run) -> Grid | None:
    if (answers := answer_frame(run)) is None:
        return None
    lines: list[tuple[str, ...]] = []
    previous, sizes, bold = None, answers.row(0)[3:], set[tuple[int, int]]()
    for column, answer, figure, *values in answers.iter_rows():
        if figure == "share":
            texts = [percent_text(value) for value in values]
        else:
            step = 0.01 if figure == "probability" else max(map(abs, values)) / 100
            texts = [number_text(value, step) for value in values]
        if figure == "probability":
            usual = np.dot(sizes, values)
            bold |= {(len(lines), 2 + at) for at, value in enumerate(values) if value - usual >= _STANDS_OUT}
        detail = answer if figure in ("share", "probability") else figure
        lines.append(("" if column == previous else column, detail, *texts))
        previous = column
    note = (
        f"The chance of each answer in each class; in bold, {_STANDS_OUT:g} or more above that in all rows. "
        "A skewed amount shows its fitted median."
    )
    grid = grid_of(("Column", "Answer", *answers.columns[3:]), lines, 1)
    return replace(grid, note=note, bold=frozenset(bold))
