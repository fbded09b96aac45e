"""Cells that stand for a number without being one: <0.01, 3+, BDL, an accountant's dash, #WERT!."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import polars as pl

from engine.support.arrays import Flags, Floats, Ints
from engine.support.notes import Note, Remedy
from engine.support.wording import counted, excerpt, some_of
from engine.tables.numerals import OTHER_DECIMAL, is_error, is_number, read_numbers
from engine.tables.table import Column

Found: TypeAlias = Mapping[str, Sequence[int]]
"""The rows of one column that hold each kind of stand-in."""

_BOUND = (
    r"(?i)^\s*(?:[<>＜＞]=?|[≤≥⩽⩾]|(?:less|more) than )\s*(.*\d.*)$|^\s*([\d.,]+)\s*(?:\+|or more"
    r"|or less|\s(?-i:UJ?|J))\s*$"  # a laboratory's U marks a limit, and its J an estimate
)
_BAND = r"\d\s*(-|–|to)\s*\p{Sc}?\d"
_UNDETECTED = (
    r"(?i)^\s*(<\s*(l?lo[dqr]|m?dl|rl|l[dq]|nwg|bg)|bdl|bl[dq]|blo[dq]|(not |un|non-?)detect(ed)?"
    r"|n\. ?n\.|未检出|不検出)\s*$"
)
_NOT_DETECTED_OR_NO_DATA = r"(?i)^\s*n\.?d\.?\s*$"
_LIKELY_NOT_DETECTED = r"^\s*N\.?D\.?\s*$"
_DASH = r"^\s*(\p{Sc}\s*)?[-–—]\s*(\p{Sc}\s*)?$"
_ACCOUNTING_DASH = r"\p{Sc}|^\s.*\s$|\s\s$"
_MONEY = r"\p{Sc}|^\s*\([\d.,]+\)\s*$"
_SIGN_BEFORE_BRACKET = r"^\s*(\p{Sc})\s*\((.*)\)\s*$"
_STAND_IN = "|".join(
    f"(?:{part})" for part in (_UNDETECTED, _LIKELY_NOT_DETECTED, _DASH, _SIGN_BEFORE_BRACKET)
)
_ANY = rf"{_STAND_IN}|(?:{_BOUND})|#|: ?5\d\d"


def is_stand_in(texts: pl.Series) -> Flags:
    """Whether each cell, though it is no numeral, can only be an amount."""
    return texts.str.contains(_STAND_IN).fill_null(False).to_numpy()


@dataclass(frozen=True)
class StandIns:
    dash_is_zero: bool | None = None

    def spelt_out(
        self, texts: pl.Series, numbers: Floats, decimal: str, missing_codes: Sequence[str]
    ) -> tuple[pl.Series, Sequence[Found]]:
        """`texts` with numerals for stand-ins. `numbers` has a line for each column, and is filled in."""
        found: list[dict[str, Sequence[int]]] = [{} for _ in numbers]
        gaps = np.flatnonzero(np.isnan(numbers))
        cells = texts.gather(gaps).fill_null("")
        odd = cells.unique()  # each pattern is tried once on each text
        if not len(gaps) or not odd.str.contains(_ANY).any():
            return texts, found
        which = cells.replace_strict(odd, np.arange(len(odd)), return_dtype=pl.Int64).to_numpy()
        owners, rows = np.divmod(gaps, numbers.shape[1])

        def matching(pattern: str) -> Flags:
            return np.take(odd.str.contains(pattern).to_numpy(), which)

        def beside(flags: Flags) -> Flags:
            """Whether the cell's column has any such cell."""
            return np.isin(owners, owners[flags])

        # "<30" beside "30-59" is a band, and a column of nothing but bounds is one of categories.
        unbracketed = odd.str.replace(_SIGN_BEFORE_BRACKET, "(${1}${2})")
        measured = ~np.asarray(np.isnan(numbers).all(axis=1))[owners] | beside(is_number(unbracketed)[which])
        free = measured & ~odd.str.strip_chars().is_in(list(missing_codes)).to_numpy()[which]
        bounds = matching(_BOUND) & free & ~beside(matching(_BAND))
        lowest = (matching(_UNDETECTED) | (matching(_NOT_DETECTED_OR_NO_DATA) & beside(bounds))) & free
        positive = ~np.asarray((numbers <= 0).any(axis=1))[owners]
        likely_lowest = matching(_LIKELY_NOT_DETECTED) & free & positive & ~lowest
        lowest |= likely_lowest
        dashes = matching(_DASH) & free

        def among(pattern: str) -> Flags:
            return np.asarray(dashes & _are_amounts(texts, numbers, owners[dashes], pattern)[owners])

        if self.dash_is_zero is None:
            sure_zeros = (dashes & matching(_ACCOUNTING_DASH)) | among(_MONEY)
            zeros = sure_zeros | among(rf"\d[ '{OTHER_DECIMAL[decimal]}]\d{{3}}\b")
        else:
            zeros = sure_zeros = dashes & self.dash_is_zero
        plain = odd.str.replace(_BOUND, "${1}${2}").gather(which)
        plain = plain.zip_with(pl.Series(bounds), unbracketed.gather(which)).set(pl.Series(zeros), "0")
        plain = plain.set(pl.Series(is_error(odd)[which] | (dashes & ~zeros) | lowest), None)
        numbers[owners, rows] = read_numbers(plain, decimal)
        numbers[owners[lowest], rows[lowest]] = np.fmin.reduce(numbers, axis=1)[owners[lowest]]
        for kind, flags in {
            "bound": bounds,
            "undetected": lowest & ~likely_lowest,
            "likely_undetected": likely_lowest,
            "zero": sure_zeros,
            "likely_zero": zeros & ~sure_zeros,
            "dash": dashes & ~zeros,
        }.items():
            present, starts = np.unique(owners[flags], return_index=True)
            for owner, part in zip(present, np.split(rows[flags], starts[1:]), strict=False):
                found[owner][kind] = part.tolist()
        return texts.rechunk().scatter(gaps, plain), found

    def notes(self, columns: Sequence[tuple[Column, Found]], missing_codes: Sequence[str]) -> list[Note]:
        notes = []
        for kind, outcome in _OUTCOMES.items():
            having = [(column, found[kind]) for column, found in columns if kind in found]
            if not having:
                continue
            names, (first, rows) = [column.name for column, _ in having], having[0]
            cells = counted(sum(len(rows) for _, rows in having), "cell")
            text = f"{some_of(names)}: {cells} such as {excerpt(first.text(rows[0]))}, taken {outcome}."
            undo = [_DASH_REMEDIES[kind]] if kind in _DASH_REMEDIES else []
            if kind == "likely_undetected":
                codes = [*missing_codes, first.text(rows[0]).strip()]
                undo = [Remedy(f"{codes[-1]} means no data", reading={"missing_codes": codes})]
            doubtful = kind.startswith("likely") or (kind == "dash" and self.dash_is_zero is None)
            notes.append(
                Note(
                    text,
                    f"{kind}_cells",
                    "check" if doubtful else "info",
                    values={"columns": names},
                    remedies=undo,
                )
            )
        return notes


_OUTCOMES = {
    "bound": "at the bound",
    "undetected": "as the column's lowest value",
    "likely_undetected": "to mean not detected, and so as the column's lowest value",
    "zero": "as 0",
    "likely_zero": "as 0",
    "dash": "as missing",
}
_DASH_REMEDIES = {
    **dict.fromkeys(("zero", "likely_zero"), Remedy("A dash is a missing value", {"dash_is_zero": False})),
    "dash": Remedy("A dash means 0", reading={"dash_is_zero": True}),
}


def _are_amounts(texts: pl.Series, numbers: Floats, asked: Ints, pattern: str) -> Flags:
    """Whether each column writes amounts in the given way, and never writes 0 as such."""
    amounts, height = np.zeros(len(numbers), bool), numbers.shape[1]
    for owner in np.unique(asked):
        written = texts.slice(int(owner) * height, min(height, 2000))
        amounts[owner] = written.str.contains(pattern).any() and not (numbers[owner] == 0).any()
    return amounts
