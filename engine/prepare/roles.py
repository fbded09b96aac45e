"""The role and the type that each column most likely has, in the light of the whole table."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace

import numpy as np

from engine.errors import InputError
from engine.jobs import check_cancelled
from engine.prepare import vocabulary
from engine.prepare.column_roles import (
    CATEGORIES,
    CONSTANT,
    COUNTER,
    DATES,
    FEATURE,
    NUMBERED,
    SPARSE,
    YEARS,
    column_roles,
)
from engine.prepare.column_roles import RoleChoice as RoleChoice
from engine.prepare.settings import DEGREES, MOST_CATEGORIES
from engine.tables.inference.totals import TOTAL
from engine.tables.retyping import as_type, is_yes_no
from engine.tables.table import Column, Table

_GLANCE = 500
_MOST_SUGGESTED_CATEGORIES = 50
FEWEST_QUESTIONS = 5

_ANSWERS = "Categories and answers carry this table."
_FEW = "Beside the measurements, it would split the rows by itself."
_MADE = "It is a new column."


def suggest_roles(
    table: Table, *, numbers_only: bool = False, blank_is_zero: bool = False, made: Collection[str] = ()
) -> tuple[RoleChoice, ...]:
    """`made` names the columns that the user had worked out. With `numbers_only`, no type is guessed."""
    columns, choices = table.columns, list(column_roles(table))
    for at, column in enumerate(columns):
        if column.name in made and column.kind == "number" and column.missing < table.row_count:
            choices[at] = RoleChoice("feature", _MADE)
        elif (
            blank_is_zero and column.kind == "number" and column.missing and choices[at] in (SPARSE, CONSTANT)
        ):
            choices[at] = FEATURE
    if not numbers_only:
        _set_survey_tools_aside(columns, choices)
        _guess_types(columns, choices)
        _find_places(columns, choices)
        _set_outcomes_aside(columns, choices)
        _set_row_totals_aside(columns, choices)
        _weigh_categories(columns, choices)
        _set_demographics_aside(columns, choices)
    if not any(choice.role == "feature" for choice in choices):  # then a doubtful column is better than none
        doubtful = [choice.reason for choice in (COUNTER, YEARS, DATES, SPARSE)]
        for at, column in enumerate(columns):
            if column.kind == "number" and choices[at].reason in doubtful:
                choices[at] = RoleChoice("feature", "No other column could be a feature.")
    return tuple(
        replace(choice, type=column.kind if numbers_only else choice.type or column.kind)
        for column, choice in zip(columns, choices, strict=True)
    )


def questions(columns: Sequence[Column]) -> list[int]:
    """The places of the largest set of columns that are answered on one scale, if there are enough."""
    scales = [_scale(column) for column in columns]
    common = Counter(filter(None, scales)).most_common(1)
    if not common or common[0][1] < FEWEST_QUESTIONS:
        return []
    return [at for at, scale in enumerate(scales) if scale == common[0][0]]


def _scale(column: Column) -> Hashable:
    if column.levels:
        return column.levels
    if is_yes_no(column):
        return "yesno"
    if column.kind != "number" or column.numbers is None:
        return None
    first = column.numbers[:_GLANCE]
    return "ratings" if not ((first < 0) | (first > 10) | (first % 1 > 0)).any() else None


def _set_survey_tools_aside(columns: Sequence[Column], choices: list[RoleChoice]) -> None:
    own = [at for at, column in enumerate(columns) if _letters(column.name) in vocabulary.SURVEY_TOOLS]
    everyday = (
        "startdate",
        "enddate",
        "status",
        "progress",
        "firstname",
        "lastname",
        "emailaddress",
        "starttime",
    )
    if len(own) >= 3 and any(_letters(columns[at].name) not in everyday for at in own):
        own += [
            at for at, each in enumerate(columns) if _letters(each.name).endswith(vocabulary.SURVEY_TIMERS)
        ]
        for at in own:
            if choices[at].role != "name":
                choices[at] = RoleChoice("ignored", "The survey tool added it.", choices[at].type)


def _letters(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


def _guess_types(columns: Sequence[Column], choices: list[RoleChoice]) -> None:
    """Every category that could be a feature is marked as CATEGORIES, with its type."""
    flags = [
        at for at, column in enumerate(columns) if len(column.cells) >= 10 and _is_flag(column, choices[at])
    ]
    if _are_counts(columns, choices, set(flags)):
        flags = [at for at in flags if columns[at].numbers is None]
    for at in flags:
        ticks = columns[at].numbers is None and choices[at] in (CONSTANT, SPARSE)
        usable = ticks or choices[at] in (FEATURE, CATEGORIES, NUMBERED)
        choices[at] = replace(CATEGORIES if usable else choices[at], type="yesno")
    for at, (column, choice) in enumerate(zip(columns, choices, strict=True)):
        if choice.type not in ("", "category"):
            continue
        if column.levels:
            choices[at] = replace(CATEGORIES if choice == NUMBERED else choice, type="order")
        elif choice in (CATEGORIES, NUMBERED):
            check_cancelled()
            count = len(column.categories()[1])
            if count <= _MOST_SUGGESTED_CATEGORIES:
                choices[at] = replace(CATEGORIES, type="category")
            else:
                type = "text" if count > MOST_CATEGORIES else "category"
                choices[at] = RoleChoice("ignored", f"It has {count:,} different values.", type)


def _is_flag(column: Column, choice: RoleChoice) -> bool:
    if choice.type == "text" or not is_yes_no(column):
        return False
    return len(column.categories()[1]) == 2 or column.missing >= len(column.cells) / 20


def _are_counts(columns: Sequence[Column], choices: list[RoleChoice], flags: Collection[int]) -> bool:
    """Where most numbers are amounts that are often 0, a column of 0 and 1 is one of them."""
    others = [
        column.numbers[:_GLANCE]
        for at, column in enumerate(columns)
        if choices[at] == FEATURE and at not in flags and column.numbers is not None
    ][:_GLANCE]
    sparse = sum(not (first < 0).any() and (first == 0).mean() >= 0.2 for first in others)
    return sparse >= 3 and sparse > 2 / 3 * len(others)


def _find_places(columns: Sequence[Column], choices: list[RoleChoice]) -> None:
    found: dict[str, list[int]] = {"latitude": [], "longitude": []}
    for at, column in enumerate(columns[: 4 * _GLANCE]):
        free = choices[at] == FEATURE or (column.kind in ("text", "category") and choices[at].role != "known")
        if free and (type := _coordinate(column.name)) and _in_degrees(column, type):
            found[type].append(at)
    for pair in zip(*found.values(), strict=False):
        for at, type in zip(pair, found, strict=True):
            choices[at] = RoleChoice("feature", "Latitude and longitude are one place on the globe.", type)


def _coordinate(name: str) -> str:
    words = set(vocabulary.words_of(name)) or set(re.findall(r"\w+", name.lower()))
    geographic = any(word.startswith("جغراف") for word in words)
    if words & vocabulary.LATITUDES or (geographic and "عرض" in words):
        return "latitude"
    return "longitude" if words & vocabulary.LONGITUDES or (geographic and "طول" in words) else ""


def _in_degrees(column: Column, type: str) -> bool:
    try:
        typed = as_type(column, type)
    except InputError:
        return False
    assert typed.numbers is not None
    low, high = DEGREES[type]
    inside = np.count_nonzero((typed.numbers >= low) & (typed.numbers <= high))
    return bool(inside >= 0.98 * (len(typed.numbers) - column.missing))


def _set_outcomes_aside(columns: Sequence[Column], choices: list[RoleChoice]) -> None:
    def is_outcome(at: int) -> bool:
        words = [word for word in vocabulary.words_of(columns[at].name) if word not in ("is", "has", "flag")]
        if words == ["y"]:
            return at == len(columns) - 1 and choices[at].type == "yesno"
        named = 0 < len(words) <= 4 and vocabulary.OUTCOMES & {words[0], words[-1]}
        return bool(named) and len(columns[at].categories()[1]) <= 3

    outcomes = [
        at for at, choice in enumerate(choices) if choice.reason == CATEGORIES.reason and is_outcome(at)
    ]
    if len(outcomes) <= 3:  # more are a survey's responses
        for at in outcomes:
            reason = "It looks like an outcome, so it describes the clusters and does not form them."
            choices[at] = RoleChoice("ignored", reason, choices[at].type)


def _set_row_totals_aside(columns: Sequence[Column], choices: list[RoleChoice]) -> None:
    """As a pivot table's Grand Total is: it would count every other column twice."""
    features = [at for at, choice in enumerate(choices) if choice == FEATURE]
    if len(features) < 3:
        return
    for at in (features[0], features[-1]):
        if re.fullmatch(TOTAL, columns[at].name, re.IGNORECASE):
            lines = {each: np.nan_to_num(np.asarray(columns[each].numbers)[:_GLANCE]) for each in features}
            with np.errstate(over="ignore", invalid="ignore"):
                if np.allclose(2 * lines[at], sum(lines.values()), rtol=0.002):
                    choices[at] = RoleChoice("ignored", "It is the sum of the other columns.")


def _weigh_categories(columns: Sequence[Column], choices: list[RoleChoice]) -> None:
    """A category has empty space between its values, so a few of them would outdo any measurements."""
    categories = [at for at, choice in enumerate(choices) if choice.reason == CATEGORIES.reason]
    headings = Counter(columns[at].heading for at in categories)
    marks = {
        at
        for at in categories
        if columns[at].heading and headings[columns[at].heading] >= 3 and choices[at - 1] == FEATURE
    }
    count, measures = len(categories) - len(marks), sum(choice.role == "feature" for choice in choices)
    carry = not measures or (count >= 3 and 3 * count >= 2 * measures) or count >= 10
    for at in categories:
        if at in marks:
            choices[at] = RoleChoice("ignored", "It only qualifies the column before it.", choices[at].type)
        else:
            choices[at] = RoleChoice(
                "feature" if carry else "ignored", _ANSWERS if carry else _FEW, choices[at].type
            )


def _set_demographics_aside(columns: Sequence[Column], choices: list[RoleChoice]) -> None:
    features = [
        at for at, choice in enumerate(choices) if choice.role == "feature" and choice.reason != _MADE
    ]
    if len(features) > _GLANCE:
        return
    words = {at: vocabulary.words_of(columns[at].name) for at in features}
    personal = [at for at in features if len(words[at]) <= 2 and vocabulary.DEMOGRAPHICS & set(words[at])]
    others = [columns[at] for at in features if at not in personal]
    asked = {others[place].name for place in questions(others)}
    for at in features:
        if choices[at].reason == FEATURE.reason and columns[at].name in asked:
            choices[at] = replace(
                choices[at], reason=f"It is one of {len(asked):,} columns on the same small scale."
            )
    if len(asked) >= max(1, 0.8 * len(others)):
        for at in personal:
            reason = "It says who answered, so it describes the clusters that the answers form."
            choices[at] = RoleChoice("ignored", reason, choices[at].type)
