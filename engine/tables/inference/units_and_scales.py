"""Numbers that come with words, or as words: "172 cm", "5 - Very much", "Strongly agree"."""

import re
from collections import Counter

import polars as pl

from engine.tables.cells import spread_sample
from engine.tables.numerals import is_missing_mark

_SAMPLE_CELLS = 200
_MOST_ANSWERS = 30
# One letter straight after the digits, as in 12B, belongs to a code.
_WITH_UNIT = re.compile(r"[-+−]?\d[\d.,]*(\s+[^\W\d_]|\s*[^\W\d_]{2}|\s*°)[^\W\d_]*(/[^\W\d_]+\d?)?")
_NO_UNIT = re.compile(r"st|nd|rd|th|[ap]m", re.IGNORECASE)
_NUMBER_AHEAD = re.compile(r"[-+−]?[\d.,]+\s*")
_ANCHORED = re.compile(r"(\d\d?)(\s*[-–=:.(]\s*[^\W\d_]\D*)?")
_POLES = "agree|satisfied|likely|important"
_PROMISING = re.compile(rf"^\W*\d|{_POLES}|neutral", re.IGNORECASE)
_OPINION = re.compile(
    r"(?:(?P<strong>strongly|very|extremely|completely|totally)|(?P<mild>somewhat|slightly))?\s*"
    rf"(?P<against>dis|un)?(?:{_POLES})"
)
_NEUTRAL = re.compile(r"neutral|undecided|neither \w+ n?or \w+")
_NO_OPINION = re.compile(r"(i )?(don['’]t|do not) know|not applicable|no opinion|prefer not to (say|answer)")


def read_worded(cells: pl.Series, missing_codes: tuple[str, ...]) -> tuple[pl.Series, str, str] | None:
    """The cells as plain numerals, a sentence on how they were read, and any unit. None for other cells."""
    if not any(map(_PROMISING.search, cells.drop_nulls().head(20).to_list())):
        return None
    sample = _given(spread_sample(cells, _SAMPLE_CELLS), missing_codes)
    if unit := _shared_unit(sample):
        bare = cells.str.strip_chars().str.strip_suffix(unit)
        return bare, f"read as numbers, without the unit {unit}.", unit
    if not any(_OPINION.fullmatch(text.lower()) or _ANCHORED.fullmatch(text) for text in sample):
        return None
    distinct = cells.unique()
    if len(distinct) > _MOST_ANSWERS:
        return None
    answers = [text for text in _given(distinct, missing_codes) if not _NO_OPINION.fullmatch(text.lower())]
    if scores := _scores(answers):
        remark = "answers were scored from 1 (most against) to 5 (most in favour), with 3 for neutral."
    elif scores := _anchored_scores(answers):
        remark = "answers were read by the number that they start with."
    else:
        return None
    return cells.str.strip_chars().replace_strict(scores, default=None, return_dtype=pl.String), remark, ""


def _given(cells: pl.Series, missing_codes: tuple[str, ...]) -> list[str]:
    texts = cells.filter(~is_missing_mark(cells)).str.strip_chars().to_list()
    return [text for text in texts if text not in missing_codes]


def units_in(texts: list[str]) -> Counter[str]:
    return Counter(_NUMBER_AHEAD.sub("", text, count=1) for text in texts if _WITH_UNIT.fullmatch(text))


def _shared_unit(sample: list[str]) -> str:
    """The only unit that the cells have. A mix, as of kg and lb, is not one measure."""
    units = units_in(sample)
    if len(units) != 1 or units.total() < len(sample) / 2:
        return ""
    (unit,) = units
    return "" if _NO_UNIT.fullmatch(unit) else unit


def _scores(answers: list[str]) -> dict[str, str]:
    """Nothing unless every answer lies on a scale of opinion."""
    opinions = {text: _OPINION.fullmatch(text.lower()) for text in answers}
    found = [opinion for opinion in opinions.values() if opinion]
    if not found or not all(
        opinion or _NEUTRAL.fullmatch(text.lower()) for text, opinion in opinions.items()
    ):
        return {}
    # "Somewhat agree" is a half step only on a scale that has a plain "agree" too.
    mild = 0.5 if any(not opinion["strong"] and not opinion["mild"] for opinion in found) else 1
    scores = dict.fromkeys(answers, "3")
    for text, opinion in opinions.items():
        if opinion:
            step = 2 if opinion["strong"] else mild if opinion["mild"] else 1
            scores[text] = f"{3 - step if opinion['against'] else 3 + step:g}"
    return scores


def _anchored_scores(answers: list[str]) -> dict[str, str]:
    """A scale has bare numbers between its labelled ends, or labels of opinion. "1 - North" is a category."""
    parts = [found for text in answers if (found := _ANCHORED.fullmatch(text))]
    labels = [part[2].strip(" -–=:.()") for part in parts if part[2]]
    is_scale = len(parts) == len(answers) and (len(labels) < len(parts) or _scores(labels))
    return {part[0]: part[1] for part in parts} if is_scale else {}
