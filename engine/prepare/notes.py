"""What preparation did, in words: notes for the window and a passage for a methods section."""

import numpy as np

from engine.prepare.features import AMOUNTS
from engine.prepare.rows import Omitted
from engine.prepare.settings import Preparation, Summary
from engine.prepare.steps import Steps
from engine.prepare.working import Working
from engine.support.arrays import Ints
from engine.support.notes import Note
from engine.support.wording import counted, listed, percent_text, some_of

FILLED = {
    "nearest": "from the nearest rows",
    "median": "with the median",
    "zero": "with the median or the most common category",
}
_SCALED = {
    "auto": "standardised to z-scores",
    "zscore": "standardised to z-scores",
    "minmax": "scaled to run from 0 to 1",
    "robust": "centred on the median and divided by the interquartile range",
    "none": "left in their original units",
}
_SUMMARISED = {
    "count": "the number of rows",
    "distinct": "the number of different values of {}",
    "sum": "the sum of {}",
    "mean": "the mean of {}",
    "min": "the lowest {}",
    "max": "the highest {}",
    "since_last": "days from its last {} to the latest in the table",
    "since_first": "days from its first {} to the latest in the table",
    "shares": "the share of each {}",
}


def was(count: int) -> str:
    return "was" if count == 1 else "were"


def omitted_sentence(reason: str, count: int) -> str:
    return f"{counted(count, 'row')} {was(count)} left out {reason}."


def filled_sentence(gaps: Ints, rule: str) -> str:
    """`gaps` counts the missing features of each used row."""
    if not (cells := int(gaps.sum())):
        return ""
    affected = counted(int(np.count_nonzero(gaps)), "row")
    return f"{counted(cells, 'missing value')} in {affected} {was(cells)} filled {FILLED[rule]}."


def grouping_notes(working: Working) -> list[Note]:
    per, source = working.steps.per, working.source
    if per is None or working.group_of_row is None:
        return []
    used = int(np.count_nonzero(working.group_of_row >= 0))
    causes = [f"with {each}" for each in working.early_filters]
    causes += ["not duplicates"] * ("duplicates" in working.steps.drop)
    causes += [f"not left out {each.reason}" for each in per.left_out]
    conditions = f" (those {listed(causes)})" if causes else ""
    part = f"{used:,} of " * (used < source.row_count)
    summaries = "; ".join(_summary_text(each) for each in per.summaries if each.how != "first")
    text = (
        f"{part}{counted(source.row_count, 'row')}{conditions} {was(used)} summed up "
        f"as one row per {per.column}, {working.table.row_count:,} in all{': ' * bool(summaries)}{summaries}."
    )
    return [Note(text, "grouped", column=per.column)]


def step_notes(steps: Steps, preparation: Preparation) -> list[Note]:
    notes, features = [], steps.features
    if (count := preparation.most_variable) and preparation.roles.count("feature") > len(features.names):
        notes.append(
            Note(
                f"Of the numeric features, the {count:,} with the most variance {was(count)} kept.",
                "most_variable",
            )
        )
    if logged := [features.numeric[position] for position in steps.logs.positions]:
        shifted = ", after adding a small constant where there are zeros" * bool(steps.logs.shifts.any())
        notes.append(
            Note(f"Being skewed, {some_of(logged)} {was(len(logged))} log-transformed{shifted}.", "logs")
        )
    if steps.reduction is not None:
        components = counted(steps.reduction.axes.shape[1], "principal component")
        share = percent_text(round(steps.reduction.share, 9))
        notes.append(
            Note(f"The features were reduced to {components}, with {share} of the variance.", "components")
        )
    return notes


def description(
    working: Working, preparation: Preparation, steps: Steps, gaps: Ints | None, omitted: Omitted
) -> str:
    """`gaps` counts the missing features of each used row. None leaves out filling, logs and scaling."""
    features = steps.features
    feature_count = counted(len(features.names), "feature")
    shown = ", ".join(features.names) if len(features.names) <= 15 else some_of(features.names)
    used = working.table.row_count - sum(map(len, omitted.values()))
    sentences = [
        f"The analysis used {counted(used, 'row')} and {feature_count} ({shown}).",
        *table_sentences(working, preparation, omitted),
    ]
    if preparation.missing == "zero":
        sentences.append("A blank number counted as 0.")
    elif zeros := [spec.name for spec in features.specs if spec.blank_is_zero]:
        sentences.append(f"In {some_of(zeros)}, a blank counted as 0.")
    if marked := [f"{value:g} in {spec.name}" for spec in features.specs for value in spec.missing_values]:
        sentences.append(f"{some_of(marked)} counted as missing.")
    notes: dict[str, str] = {note.code: note for note in step_notes(steps, preparation)}
    sentences.append(notes.get("most_variable", ""))
    sentences += _meaning_sentences(steps)
    if gaps is not None:
        sentences += [filled_sentence(gaps, preparation.missing), notes.get("logs", "")]
        sentences += [*_scaling_sentences(steps, preparation), notes.get("components", "")]
    return " ".join(filter(None, sentences))


def table_sentences(working: Working, preparation: Preparation, omitted: Omitted) -> list[str]:
    """How the rows and columns came from those of the file."""
    sentences: list[str] = [*grouping_notes(working)]
    if derived := [f"{name} = {text}" for name, text in preparation.derived]:
        sentences.append(f"New columns were worked out: {'; '.join(derived)}.")
    sentences += [omitted_sentence(reason, len(rows)) for reason, rows in omitted.items()]
    reasons = " ".join(sentences)
    return sentences + [
        f"Every row met the filter {each}." for each in preparation.filters if each not in reasons
    ]


def _named(steps: Steps, *types: str) -> list[str]:
    return [spec.name for spec in steps.features.specs if spec.type in types]


def _scaling_sentences(steps: Steps, preparation: Preparation) -> list[str]:
    features, sentences = steps.features, []
    if steps.limits is not None:
        held = some_of([features.numeric[at] for at in np.flatnonzero(np.isfinite(steps.limits).any(axis=0))])
        sentences.append(
            f"Lone, far values in {held} were held at the nearest other value, "
            "and a robust spread (Qn) set the scale there."
        )
    if _named(steps, *AMOUNTS, "order"):
        sentences.append(f"Numeric features were {_SCALED[preparation.scale]}.")
    if categories := [*features.categories, *_named(steps, "yesno")]:
        sentences.append(
            f"The categories of {some_of(categories)} were coded as 0/1 indicators, weighted so that "
            "a column counts as much as one numeric feature."
        )
    return sentences


def _meaning_sentences(steps: Steps) -> list[str]:
    features, sentences = steps.features, []
    if orders := _named(steps, "order"):
        sentences.append(f"The levels of {some_of(orders)} were scored 1, 2, 3 and so on.")
    for latitude, longitude in features.places:
        sentences.append(
            f"{features.numeric[latitude]} and {features.numeric[longitude]} were one place on the globe."
        )
    if weighted := [f"{spec.name} {spec.weight:g}" for spec in features.specs if spec.weight != 1]:
        sentences.append(f"These columns had weights other than 1: {', '.join(weighted)}.")
    return sentences


def _summary_text(summary: Summary) -> str:
    return f"{summary.name} is {_SUMMARISED[summary.how].format(summary.column)}"
