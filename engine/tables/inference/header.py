"""Finding the header among title rows, comments and units, from the top of a grid of text."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from engine.support.arrays import Flags, Floats
from engine.tables.inference.stand_ins import is_stand_in
from engine.tables.numerals import is_error, is_missing_mark, read_numbers

TOP_ROWS = 300
_TOP_COLUMNS = 100
_HEADING = re.compile(
    r"(\w+[ _])?(id|name)|(gene|probe|sample|species|country|item|product)s?([ _][a-z]+)*", re.IGNORECASE
)
_DURATION = r"^(?:1899-12-31 |1900-\d\d-\d\d )?(\d+):(\d\d)(?::(\d\d))?(?:\.\d+)?$"  # a workbook's has a date
_RULE_OR_UNIT = re.compile(r"[-–—=:_\s]*|[(\[].*[)\]]|units?:?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Top:
    """The top left of a grid, with each cell known as a number, a word or neither."""

    texts: list[list[str]]
    values: Floats
    filled: Flags
    words: Flags
    even: bool
    """Whether rows of data fill every column, as they must where spaces separate the cells."""

    @classmethod
    def of(cls, grid: pl.DataFrame, even: bool) -> "Top":
        corner = grid[:TOP_ROWS, :_TOP_COLUMNS]
        flat = pl.concat(corner.get_columns(), rechunk=True).fill_null("").str.strip_chars()
        measures = flat.str.replace(r"^[<>≤≥]=?", "").str.replace(_DURATION, "${1}${2}${3}")
        values = read_numbers(measures, ".")
        rest = np.flatnonzero(np.isnan(values))
        values[rest] = read_numbers(measures.gather(rest), ",")
        words = np.isnan(values) & ~is_missing_mark(flat) & ~is_error(flat) & ~is_stand_in(flat)
        shape = corner.width, corner.height
        texts = np.array(flat.to_list(), object).reshape(shape).T
        return cls(texts.tolist(), values.reshape(shape).T, texts != "", words.reshape(shape).T, even)

    @cached_property
    def numbers(self) -> Flags:
        return ~np.isnan(self.values)

    @cached_property
    def rows(self) -> list[int]:
        """Those that are not blank."""
        return [int(row) for row in np.flatnonzero(self.filled.any(axis=1))]

    @cached_property
    def body(self) -> list[int]:
        """The rows that are most surely data."""
        rows = [row for row in self.rows if not self.is_comment(row)] or self.rows
        return rows[len(rows) // 2 :]

    @cached_property
    def numeric(self) -> Flags:
        """The columns of numbers."""
        numbers, words = self.numbers[self.body].sum(axis=0), self.words[self.body].sum(axis=0)
        return np.asarray((numbers > 0) & (numbers >= words))

    @cached_property
    def usual_fill(self) -> float:
        return float(np.median(self.filled[self.body].sum(axis=1)))

    def below(self, row: int) -> list[int]:
        return [other for other in self.rows if other > row]

    def fill(self, row: int) -> int:
        return int(self.filled[row].sum())

    def is_comment(self, row: int) -> bool:
        first = self.texts[row][0]
        return (
            first.startswith(("#", "```", "//", "%"))
            and (self.even or len(first) > 1)
            and not self._looks_like_data(row)
        )

    def is_remark(self, row: int) -> bool:
        """Whether a row falls into more cells than the data has, being a sentence."""
        if not (self.even or self.is_comment(row)):
            return False
        return self.fill(row) > int(self.filled[self.body].any(axis=0).sum())

    def is_full(self, row: int) -> bool:
        return self.fill(row) > self.usual_fill / 2

    def has_names(self, row: int) -> bool:
        """Whether words stand above the numbers."""
        if self.is_remark(row):
            return False
        named = self.words[row, self.numeric].sum() > self.numeric.sum() / 2
        return bool(named and (self.is_full(row) or not self.filled[row, 0]))

    def is_units(self, row: int) -> bool:
        """Whether a row just below the header holds units, or is a ruled line."""
        if row >= len(self.texts) or self.numbers[row].any() or not self.numeric.any():
            return False
        plain = np.array([bool(_RULE_OR_UNIT.fullmatch(text)) for text in self.texts[row]])
        if plain.all():
            return self.fill(row) > 1 or bool(self.words[row].any())
        return bool(plain[~self.numeric].all() and self.words[row].any() and len(plain) > 1)

    def describes_columns(self, row: int) -> bool:
        """Whether a row just below the header holds units, or more words such as a survey's questions."""
        if self.is_units(row) or any('"ImportId"' in cells[0] for cells in self.texts[row : row + 2]):
            return True  # Qualtrics has a row of questions, then one of its own codes
        if row >= len(self.texts) or row >= self.body[0] or self.numbers[row].any():
            return False
        words = {text for text, at in zip(self.texts[row], self.words[row] & self.numeric, strict=True) if at}
        return len(words) > 1 and self.has_names(row)

    def completes_names(self, row: int) -> bool:
        """Whether a row names the options of the questions above it, as SurveyMonkey's second row does."""
        if (
            not 0 < row < min(len(self.texts), self.body[0])
            or self.filled[row, 0]
            or not self.words[row - 1, 0]
        ):
            return False
        if not self.filled[self.body, 0].all() or self.fill(row - 1) < 2:  # a lone cell is a title
            return False
        unnamed = ~self.filled[row - 1] & self.filled[row + 1 :].any(axis=0)
        says_so = {"Response", "Open-Ended Response"} & set(self.texts[row])
        return bool(says_so or (unnamed.any() and self.words[row, unnamed].all()))

    def is_sparse_header(self, row: int) -> bool:
        """Whether a row has a few names spread over the table, each for the columns up to the next."""
        named, width = np.flatnonzero(self.filled[row]), int(self.filled[self.body].any(axis=0).sum())
        if len(named) < 2 or named.tolist() == [0, 1]:  # a title, or a detail such as "Source, Census"
            return False
        spread = named[-1] + 1 > width / 3
        return bool(spread and self.words[row, named].all() and not self.is_remark(row))

    def _looks_like_data(self, row: int) -> bool:
        return bool(self.numbers[row].sum() >= max(1, self.words[row].sum() - 1))


def find_start(top: Top) -> tuple[int, bool]:
    """The first row of the table, and whether it is a header."""
    if not top.rows:
        return 0, False
    if _has_blank_corner(top, top.rows[0]) or top.completes_names(top.rows[0] + 1):
        return top.rows[0], True
    if top.numeric.any() and (named := _row_of_names(top)) is not None:
        return named, True
    rows = [row for row in top.rows if not top.is_comment(row) and not top.is_remark(row)] or top.rows
    start = next((row for row in rows if top.is_full(row)), rows[0])
    for row in rows[rows.index(start) + 1 :][:10]:  # details such as "Source, ..." can fill a narrow table
        if top.fill(start) < top.usual_fill <= top.fill(row) and _numbers_are_names(top, row):
            start = row
    if _is_header(top, start):
        return start, True
    if start and top.is_sparse_header(start - 1):
        return start - 1, True
    while start and top.filled[start - 1].any() and not top.words[start - 1].any():
        start -= 1  # a first row with many gaps is data too
    return start, False


def _has_blank_corner(top: Top, row: int) -> bool:
    """As R and pandas write a table: nothing above the row names, and a name of its own above all else."""
    below, names = top.below(row), top.texts[row][1 : int(top.usual_fill)]
    if top.filled[row, 0] or not below or not names or len(set(names) - {""}) < len(names):
        return False
    if len({top.texts[other][0] for other in below} - {""}) < len(below) or top.has_names(below[0]):
        return False
    if not top.numbers[row].any():
        return True
    if top.numeric[0]:  # numbers for names, above numbers for row names: those must count the rows
        counts = top.values[below, 0] - np.arange(len(below))
        return bool((counts == 0).all() or (counts == 1).all())
    values = top.values[row, 1 : len(names) + 1]
    return _is_ordered(values) or bool(len(values) > 2 and (values == np.rint(values)).all())


def _row_of_names(top: Top) -> int | None:
    best, data_rows, widest = None, 0, 0
    for row in top.rows:
        if top.has_names(row):
            after_gap = row > 0 and not top.filled[row - 1].any()
            if data_rows:
                better = top.fill(row) > widest or after_gap
            elif best is None or top.is_comment(best):
                better = True
            else:
                gain = len(set(top.texts[row]) - {""}) - len(set(top.texts[best]) - {""})
                better = not top.is_comment(row) and (gain > 0 or (gain == 0 and after_gap))
            if better:
                best, data_rows = row, 0
        elif (
            top.numbers[row, top.numeric].sum() > top.words[row, top.numeric].sum()
            and top.fill(row) >= top.usual_fill
        ):
            data_rows += 1
            if data_rows == 3:
                break
        widest = max(widest, top.fill(row))
    return best


def _is_header(top: Top, row: int) -> bool:
    """For a row that does not plainly name the columns of numbers."""
    below = top.below(row)
    if not below:
        return bool(top.words[row].any())
    if not top.numeric.any():
        repeats = [
            any(top.texts[other][at] == text for other in below) for at, text in enumerate(top.texts[row])
        ]
        return sum(repeats) <= len(repeats) / 2
    if (
        _numbers_are_names(top, row)
        or _numbers_are_labels(top, row)
        or (top.is_sparse_header(row) and _is_new(top, row))
    ):
        return True
    words, numbers = top.words[row, top.numeric].sum(), top.numbers[row, top.numeric].sum()
    return bool(numbers < 2 * words or _has_blank_corner(top, row))


def _numbers_are_names(top: Top, row: int) -> bool:
    """Years, wavelengths or 0, 1, 2: they run in order, as the data below them does not."""
    columns, below = top.numeric & top.numbers[row], top.below(row)
    values, data = top.values[row, columns], top.values[below][:, columns]
    if not below or not _is_ordered(values):
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        evenly = len(set(np.diff(values))) == 1
        lowest, highest = np.fmin.reduce(data), np.fmax.reduce(data)
        outside = (values < 2 * lowest - highest) | (values > 2 * highest - lowest)
    whole = (values % 1 == 0).all()
    unlike = (outside & (len(below) > 2)) | (whole & ((data % 1 > 0).mean(axis=0) > 0.5))
    years = whole and values.min() >= 1800 and values.max() <= 2200
    if years and not ((data >= 1800) & (data <= 2200)).all():
        return True
    if evenly and (len(values) > 2 or values.tolist() == [0, 1]) and unlike.mean() > 0.5:
        return True
    if len(values) > 2 and len(below) > 2 and outside.all():
        return True
    are_round = all(float(f"{value:.2g}") == value for value in values)
    beyond = len(below) >= 10 and ((values < lowest) | (values > highest)).mean() >= 0.5
    are_doses = len(values) > 3 and are_round and beyond and top.words[row, 0]
    return bool(len(values) >= 8 or are_doses) and not any(_is_ordered(other) for other in data[:10])


def _numbers_are_labels(top: Top, row: int) -> bool:
    """The numbers of samples, in any order: whole, all different, and unlike the rows below."""
    columns, below = top.numeric & top.numbers[row], top.below(row)
    values, data = top.values[row, columns], top.values[below][:, columns]
    if len(below) < 5 or len(set(values)) < max(3, len(values)) or (values % 1).any() or values.min() < 0:
        return False
    if ((values >= 1900) & (values <= 2100)).all():
        return not ((data >= 1900) & (data <= 2100)).all(axis=1).any()
    if len(values) > 4 and np.ptp(values) == len(values) - 1:  # every row of rankings is so too
        return not (np.ptp(data, axis=1) == len(values) - 1).any()
    if len(values) > 3 and (data % 1 > 0).mean() > 0.85 and (data % 1 > 0).any(axis=1).all():
        return bool(
            (data % 1 > 0).mean(axis=0).min() > 0.5 and (len(values) > 5 or values.min() > np.nanmax(data))
        )
    return bool(_HEADING.fullmatch(top.texts[row][0])) and _is_new(top, row)


def _is_new(top: Top, row: int) -> bool:
    """Whether none of a row's words comes again in its column."""
    below = top.below(row)
    return not any(
        top.texts[other][at] == top.texts[row][at] for at in np.flatnonzero(top.words[row]) for other in below
    )


def _is_ordered(values: Floats) -> bool:
    return len(values) > 1 and bool((values[1:] > values[:-1]).all() or (values[1:] < values[:-1]).all())
