"""What preparation did, in words: notes for the window and a passage for a methods section."""

import numpy as np

from engine.prepare.settings import Preparation
from engine.prepare.steps import Steps
from engine.support.arrays import Floats, Ints
from engine.support.wording import counted, percent_text
from engine.tables.source import some_of

_FILLED = {"nearest": "from the nearest rows", "median": "with the median"}
_SCALED = {
    "zscore": "standardised to z-scores",
    "minmax": "scaled to run from 0 to 1",
    "robust": "centred on the median and divided by the interquartile range",
    "none": "left in their original units",
}
_USUAL_CODES = (-99, -777, -888, -999, -9999, -99999, 999, 9999, 99999, 999999)


def gap_sentences(gaps: Ints, rows: Ints, rule: str) -> list[str]:
    """`gaps` counts the missing features of every source row; `rows` are those that were used."""
    sentences = []
    if left_out := len(gaps) - len(rows):
        cause = "having a missing value" if rule == "drop" else "lacking most of the features"
        sentences.append(f"{counted(left_out, 'row')} {_was(left_out)} left out for {cause}.")
    if cells := int(gaps[rows].sum() if left_out else gaps.sum()):
        affected = counted(int(np.count_nonzero(gaps[rows])), "row")
        sentences.append(
            f"{counted(cells, 'missing value')} in {affected} {_was(cells)} filled {_FILLED[rule]}."
        )
    return sentences


def step_sentences(steps: Steps) -> list[str]:
    sentences = []
    if logged := [steps.features.numeric[position] for position in steps.logs.positions]:
        shifted = ", after adding a small constant where there are zeros" * bool(steps.logs.shifts.any())
        sentences.append(f"Being skewed, {some_of(logged)} {_was(len(logged))} log-transformed{shifted}.")
    if categories := list(steps.features.categories):
        sentences.append(
            f"The categories of {some_of(categories)} were coded as 0/1 indicators, weighted so that "
            "a column counts as much as one numeric feature."
        )
    if steps.reduction is not None:
        components = counted(steps.reduction.axes.shape[1], "principal component")
        share = percent_text(round(steps.reduction.share, 9))
        sentences.append(f"The features were reduced to {components}, with {share} of the variance.")
    return sentences


def description(steps: Steps, preparation: Preparation, gaps: Ints, rows: Ints) -> str:
    names = steps.features.names
    shown = ", ".join(names) if len(names) <= 15 else some_of(names)
    sentences = [
        f"The analysis used {counted(len(rows), 'row')} and {counted(len(names), 'feature')} ({shown})."
    ]
    sentences += gap_sentences(gaps, rows, preparation.missing)
    others = step_sentences(steps)
    if steps.features.numeric:
        others.insert(bool(steps.logs.positions), f"Numeric features were {_SCALED[preparation.scale]}.")
    return " ".join([*sentences, *others])


def warnings(steps: Steps, preparation: Preparation, lines: Floats) -> list[str]:
    """What the user may want to change."""
    names, notes = steps.features.numeric, []
    low, high = lines[: len(names)].min(axis=1), lines[: len(names)].max(axis=1)
    if lines.shape[1] > 1 and (flat := [names[index] for index in np.flatnonzero(low == high)]):
        notes.append(f"The rows in use do not differ in {some_of(flat)}, which cannot tell clusters apart.")
    if preparation.log_skewed and not steps.logs.positions:
        notes.append("No log was taken: no feature is both skewed to the right and free of negative values.")
    suspects = [
        f"{code:.0f} in {names[index]}"
        for ends in (low, high)
        for index in np.flatnonzero(np.isin(ends, _USUAL_CODES))
        if _stands_apart(code := ends[index], lines[index])
    ]
    if suspects:
        notes.append(f'{some_of(suspects)} may mean "missing". If so, declare it as a missing-value code.')
    return notes


def _stands_apart(code: float, values: Floats) -> bool:
    rest = values[values != code]
    if len(rest) < 3:
        return False
    return bool((code < 0 <= rest.min()) or np.abs(rest - code).min() > rest.max() - rest.min())


def _was(count: int) -> str:
    return "was" if count == 1 else "were"
