"""The role that a column has when it is judged by itself: a measure, an ID, a code or known groups."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.jobs import check_cancelled
from engine.prepare import vocabulary
from engine.prepare.settings import Role
from engine.support.arrays import Floats
from engine.support.wording import excerpt
from engine.tables.cells import as_text
from engine.tables.numerals import is_missing_mark, is_number
from engine.tables.retyping import is_yes_no
from engine.tables.table import Column, Table

_GLANCE = 200  # most questions are settled by the first rows
_LEADING_ZERO = re.compile(r"[0۰٠]\d{2,}")
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_MEMBERSHIP = re.compile(r"membership_\d+(_\d+)?|(confidence|silhouette|cluster_name)(_\d+)?")


@dataclass(frozen=True)
class RoleChoice:
    role: Role
    reason: str
    type: str = ""
    """Empty for the kind that the column was read as."""


FEATURE = RoleChoice("feature", "It holds measurements.")
_IDENTIFIER = RoleChoice("name", "It looks like an ID, not a measure.", "text")
_CODE = RoleChoice("ignored", "It looks like a code, not a measure.", "text")
COUNTER = RoleChoice("ignored", "It only counts the rows.", "text")
DATES = RoleChoice("ignored", "It holds dates or times.")
YEARS = RoleChoice("ignored", "It holds calendar years.")
SPARSE = RoleChoice("ignored", "Most of its cells are empty.")
_NAMES = RoleChoice("name", "It has a different text in nearly every row.", "text")
_NAMED_GROUPS = RoleChoice("known", "Its name suggests known groups.", "category")
_LIKELY_GROUPS = RoleChoice("known", "Its few values and its place suggest known groups.", "category")
CONSTANT = RoleChoice("ignored", "It has the same value in every row.")
CATEGORIES = RoleChoice("ignored", "It holds categories. Make it a feature to cluster on them too.")
NUMBERED = RoleChoice("ignored", "Its name and its few values suggest numbered categories.", "category")
_DECLARED = {
    "name": RoleChoice("name", "It holds the names of the rows.", "text"),
    "known": RoleChoice("known", "The file marks it as the known groups.", "category"),
    "ignored": RoleChoice("ignored", "The file keeps it apart from the measurements."),
    "annotation": RoleChoice("ignored", "It describes the rows, and is not one of the measurements."),
}


def column_roles(table: Table) -> tuple[RoleChoice, ...]:
    filled = [column for column in table.columns if column.missing < table.row_count]
    is_export = any(column.name == "cluster" for column in table.columns)
    choices = []
    for column in table.columns:
        check_cancelled()
        if column.missing == table.row_count:
            choices.append(RoleChoice("ignored", "It is empty."))
        elif column.hint in _DECLARED:
            choices.append(_DECLARED[column.hint])
        elif is_export and _MEMBERSHIP.fullmatch(column.name):
            choices.append(RoleChoice("ignored", "It comes from an earlier clustering."))
        elif column.numbers is None or column.kind == "date":
            choices.append(_text_role(column, filled))
        else:
            choices.append(_Numbers(column, column.numbers, filled).role())
    _keep_one(choices, "name", (_DECLARED["name"], _NAMES, _IDENTIFIER))
    _keep_one(choices, "known", (_DECLARED["known"], _NAMED_GROUPS, _LIKELY_GROUPS))
    return tuple(choices)


def _keep_one(choices: list[RoleChoice], role: Role, best_first: Sequence[RoleChoice]) -> None:
    rivals = [index for index, choice in enumerate(choices) if choice.role == role]
    rivals.sort(key=lambda index: best_first.index(choices[index]))
    for index in rivals[1:]:
        choices[index] = replace(choices[index], role="ignored")
        if role == "known":
            choices[index] = RoleChoice("ignored", "It may hold known groups, but only one column can.")


def _names_groups(words: Sequence[str]) -> bool:
    """As class, true_label and cluster_id do, and class_size does not."""
    core = [word for word in words if word not in ("id", "no", "name", "code")]
    groups = vocabulary.GROUPS | vocabulary.LONE_GROUPS if len(core) == 1 else vocabulary.GROUPS
    return bool(core) and core[-1] in groups and not vocabulary.COUNTS & set(core)


def _text_role(column: Column, filled: Sequence[Column]) -> RoleChoice:
    if column.kind == "date":
        return DATES
    if column.missing > len(column.cells) / 2:
        return SPARSE
    words = vocabulary.words_of(column.name)
    first = as_text(column.cells.head(_GLANCE)).drop_nulls()
    texts = first.str.strip_chars().to_list()
    if column.kind == "category":
        if len(set(texts)) == 1 and len(column.categories()[1]) == 1:
            return CONSTANT
        is_answer = (len(words) > 1 or words == ["classes"]) and is_yes_no(column)  # as "attends classes" is
        if _names_groups(words) and not vocabulary.is_phrase(words) and not is_answer:
            return _NAMED_GROUPS
        return _LIKELY_GROUPS if column.heading is None and column is filled[-1] else CATEGORIES
    differ = len(set(texts)) >= 0.9 * len(texts)
    if vocabulary.IDENTIFIERS & set(words) and differ:
        return _IDENTIFIER
    if (vocabulary.IDENTIFIERS | vocabulary.CODES | vocabulary.PHONES) & set(words):
        return _CODE
    numbers = is_number(first)
    if len(others := first.filter(~numbers & ~is_missing_mark(first))) and numbers.sum() > len(others) / 2:
        return RoleChoice("ignored", f"Too many of its cells are not numbers, such as {excerpt(others[0])}.")
    if vocabulary.REMARKS & set(words) or sum(len(text.split()[1:]) for text in texts) >= 4 * len(texts):
        return RoleChoice("ignored", "It holds free text.")
    return _NAMES if differ else RoleChoice("ignored", "It holds many different texts.")


@dataclass(frozen=True, eq=False)
class _Numbers:
    """Only whole numbers can be IDs or codes, and it takes more than being whole and distinct."""

    column: Column
    numbers: Floats
    filled: Sequence[Column]

    def role(self) -> RoleChoice:
        first = self._values[:_GLANCE]
        if len(self.numbers) > 1 and first[0] == first[-1] and self._is_constant():
            return CONSTANT
        whole = first[0].is_integer() and (self._values == np.rint(self._values)).all()
        choice = (self._by_name() or self._by_digits() or self._by_place()) if whole else None
        return choice or (SPARSE if self.column.missing > len(self.numbers) / 2 else FEATURE)

    @cached_property
    def _values(self) -> Floats:
        return self.numbers[~np.isnan(self.numbers)] if self.column.missing else self.numbers

    @cached_property
    def _distinct(self) -> int:
        ordered = np.sort(self._values)
        return 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))

    @property
    def _all_differ(self) -> bool:
        return self._distinct >= 0.9 * len(self._values)

    def _is_constant(self) -> bool:
        same = bool((self._values == self._values[0]).all())
        return same and (abs(self._values[0]) < 2**53 or len(self.column.categories()[1]) == 1)

    def _few_values(self, most: int) -> bool:
        return self._distinct <= min(most, len(self._values) / 2)

    def _identifier(self) -> RoleChoice:
        return _IDENTIFIER if self._all_differ or self._values.max() >= 2**53 else _CODE

    @cached_property
    def _words(self) -> list[str]:
        return vocabulary.words_of(self.column.name)

    @cached_property
    def _is_sorted(self) -> bool:
        return bool((self._values[1:] >= self._values[:-1]).all())

    @property
    def _is_first(self) -> bool:
        """Row names without a heading, as R and pandas write them, may come before it."""
        return self.column is self.filled[0] or (
            self.filled[0].heading == "" and self.column is self.filled[1]
        )

    def _by_name(self) -> RoleChoice | None:
        words = self._words
        if not words or vocabulary.COUNTS & set(words[:-1]) or words[-1] in ("count", "total"):
            return self._as_date() if words and words[0] in vocabulary.DATES else None
        if vocabulary.is_phrase(words):
            # "Minutes on phone" and "has ID" are measures; "ship to zip" is not.
            is_code = self._values.min() >= 10_000 or (words[-1] == "id" and self._distinct > 2)
            return (self._as_identifier() if is_code else None) or self._as_date()
        if _names_groups(words) and self._few_values(1000):
            return _NAMED_GROUPS
        return self._as_identifier() or self._as_date() or self._as_categories()

    def _as_identifier(self) -> RoleChoice | None:
        words, last = self._words, self._words[-1]
        ends = {words[0], last}
        low, high = self._values.min(), self._values.max()
        marks = vocabulary.IDENTIFIERS | vocabulary.CODES
        if high >= 100_000:  # smaller numbers count phones
            marks |= vocabulary.PHONES
        if (
            last in marks
            or words[0] in vocabulary.LEADERS
            or (last in vocabulary.SERIALS and marks & set(words))
        ):
            return self._identifier() if vocabulary.IDENTIFIERS & set(words) else _CODE
        if set(words) <= vocabulary.COUNTERS and self._distinct == len(self._values):
            return COUNTER
        # "Number" may as well mean a count, so the values must bear the name out.
        serial = last in vocabulary.SERIALS or words[0] == "شماره" or vocabulary.ends_in_id(last)
        thing = bool(vocabulary.THINGS & ends) and set(words) <= vocabulary.THINGS | vocabulary.SERIALS
        long_and_even = low >= 10_000 and high < 10 * low
        in_runs = self._is_sorted and self._distinct > 5
        if (serial or thing) and (long_and_even or (self._all_differ and self._is_first)):
            return self._identifier()
        if (thing and in_runs) or (vocabulary.ends_in_id(last) and (low >= 10_000 or in_runs)):
            return self._identifier()
        if (thing or (len(words) == 2 and words[0] in vocabulary.CATEGORIES)) and serial and low >= 1000:
            return self._identifier()
        abbreviated = last in ("no", "nr", "#") and self._distinct == len(self._values) >= 20
        in_series = self._is_sorted or high - low < 2 * len(self._values)  # counts lie scattered
        return _IDENTIFIER if (abbreviated or (thing and self._all_differ)) and in_series else None

    def _as_date(self) -> RoleChoice | None:
        words, last = self._words, self._words[-1]
        low, high = self._values.min(), self._values.max()
        if vocabulary.YEARS & set(words) and 1300 <= low <= high <= min(low + 400, 2200):
            return YEARS
        if len(words) == 1 and last in vocabulary.DATE_PARTS:
            names = (column.name.lower() for column in self.filled[:_GLANCE])
            if sum(name in vocabulary.DATE_PARTS for name in names) > 1 and high < 100:
                return DATES
        if vocabulary.is_phrase(words):
            return None
        if vocabulary.DATES & {words[0], last} and low >= 10_000:
            return DATES
        as_spreadsheets_count = 15_000 <= low <= high <= 55_000  # days since 1900
        if (last in vocabulary.EVENTS and as_spreadsheets_count) or (last in ("time", "at") and low >= 10**9):
            return DATES
        return None

    def _as_categories(self) -> RoleChoice | None:
        """Store type runs from 1, and miles per gallon in the city do not."""
        words = self._words[:-1] if self._words[-1] in vocabulary.SERIALS else self._words
        if not words or words[-1] not in vocabulary.CATEGORIES:
            return None
        if self._few_values(300) if len(words) == 1 else self._few_values(60) and self._values.min() <= 1:
            return NUMBERED
        return None

    def _by_digits(self) -> RoleChoice | None:
        if all(_COMPACT_DATE.fullmatch(f"{value:.0f}") for value in self._values[:_GLANCE]):
            return DATES
        low, high = self._values.min(), self._values.max()
        if low >= 10**7 and high < 1.03 * low and self._distinct == len(self._values) >= 20:
            # No measure has eight digits, of which the first hardly change.
            is_place = vocabulary.AXES & set(self._words)
            return None if is_place else _IDENTIFIER
        if self.column.cells.dtype.is_float():
            return None
        texts = [text.strip() for text in as_text(self.column.cells.head(_GLANCE)).to_list() if text]
        digits = [text for text in texts if text.isdecimal()]
        long_and_even = len(digits) == len(texts) and len(set(map(len, digits))) == 1 and len(digits[0]) > 15
        return self._identifier() if long_and_even or any(map(_LEADING_ZERO.fullmatch, digits)) else None

    def _as_numbering(self) -> RoleChoice | None:
        """1, 2, 3 down the rows, or 1, 1, 2, 2, 3, 3 where each subject has several."""
        values, low = self._values, self._values.min()
        steps = int(values.max() - low) + 1
        has_unit = bool(self.column.unit) or self.column.name.endswith((")", "]"))
        is_measure = has_unit or vocabulary.AXES & set(self._words)
        if is_measure and self.column.name != "X":  # R calls its row numbers X
            return None
        if len(values) >= 20 and self._counts_up(steps):
            return COUNTER
        if len(values) % steps:
            return None
        if steps == len(values) == self._distinct:
            from_start = low in (0, 1) and (self._is_sorted or self._is_first)
            return COUNTER if from_start or (self._is_sorted and self._is_first and low > 100) else None
        in_blocks = low == 1 and steps > 5 and self._is_first and self.column.heading
        if in_blocks and np.array_equal(values, 1 + np.arange(len(values)) // (len(values) // steps)):
            return RoleChoice("ignored", "It only numbers blocks of rows.", "text")
        return None

    def _counts_up(self, steps: int) -> bool:
        """By one in any column; or mostly by one in the first, as after some rows were deleted."""
        first = np.diff(self._values[:_GLANCE])
        if steps == len(self._values):
            return abs(first[0]) == 1 and bool((first == first[0]).all()) and self._distinct == steps
        rising = self._is_first and (first > 0).all() and (first == 1).mean() > 0.5
        return bool(rising and self._is_sorted and self._distinct == len(self._values))

    def _by_place(self) -> RoleChoice | None:
        values, count = self._values, len(self._values)
        is_first, is_last = self.column is self.filled[0], self.column is self.filled[-1]
        unnamed = not (self.column.heading or "").strip()
        low = values.min()
        if count >= (4 if unnamed else 10) and (numbering := self._as_numbering()):
            return numbering
        if is_first and unnamed and self.column.heading is not None and self._distinct == count:
            return _IDENTIFIER
        if self.column.heading is not None or len(self.filled) < 3 or count < 20 or not (is_first or is_last):
            return None
        # With no header to go by, the ends of a table often hold a sample number or a class.
        inner = [column.numbers for column in self.filled[1:-1][:20] if column.numbers is not None]
        if (
            is_first
            and self._all_differ
            and low >= 10**4
            and all(np.nanmax(other) < low / 100 for other in inner)
        ):
            return _IDENTIFIER
        richer = all(len(np.unique(other[:5000])) > 2 * self._distinct for other in inner[-3:])
        grouped = is_last or self._is_sorted
        return _LIKELY_GROUPS if inner and richer and grouped and self._few_values(12) else None
